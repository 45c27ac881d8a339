//! Replaces loads by what memory is known to hold, and drops stores that would not change it.

use super::Walk;
use crate::alias::Location;
use crate::available::{Start, moved_value};
use crate::bytes;
use crate::edit::{Values, access_mode, split_offset};
use rucc_modes::Mode;
use rucc_rtl::{Code, Value};

impl Walk<'_> {
    pub(super) fn visit_load(&mut self, load: Value) {
        match self.loaded_value(load) {
            Some(value) => self.simplifier.replace_insn(load, value),
            None => self.simplifier.keep(load),
        }
    }

    pub(super) fn visit_store(&mut self, store: Value) {
        let s = &mut self.simplifier;
        let value = s.arg(store, 1);
        if s[store].facts.is_plain() {
            if s.code(value) == Code::Undefined || self.is_already_stored(store, value) {
                return self.simplifier.delete(store);
            }
            // Storing the bits needs no move between register files.
            let s = &mut self.simplifier;
            if s.code(value) == Code::Subreg && s.mode(value).size() <= 8 {
                let original = s.arg(value, 0);
                s.args_mut(store)[1] = original;
            }
        }
        self.simplifier.keep(store);
    }

    pub(super) fn visit_block_operation(&mut self, insn: Value) {
        if let Some(accesses) = self.simplifier.scalarize_block(insn) {
            self.pending.extend(accesses.into_iter().rev());
            return self.simplifier.delete(insn);
        }
        if let Some(written) = self.aliases.as_ref().map(|aliases| aliases.block(&self.simplifier, insn, 0)) {
            self.note_access(&written);
        }
        self.simplifier.keep(insn);
    }

    /// Returns whether any of these bytes may have been accessed through the same base before.
    fn note_access(&mut self, location: &Location) -> bool {
        let words = (location.offset as u64 % 4 + location.size).div_ceil(4).min(64) as u32;
        let bits = u64::MAX.unbounded_shr(64 - words).rotate_left((location.offset >> 2) as u32);
        let before = self.accessed[location.base];
        self.accessed[location.base] |= bits;
        before & bits != 0
    }

    fn search_from(&mut self, access: Value, location: &Location) -> bool {
        let (function, block) = (&*self.simplifier, self.simplifier.out.block);
        let start =
            Start { block, before: &function[block].insns, after_reversed: &self.pending, access: Some(access) };
        let search = |aliases| self.search.run(function, aliases, location, &start, |block| self.is_visited[block]);
        self.aliases.as_ref().is_some_and(search)
    }

    fn is_already_stored(&mut self, store: Value, value: Value) -> bool {
        let Some(location) = self.aliases.as_ref().map(|aliases| aliases.accessed(&self.simplifier, store)) else {
            return false;
        };
        let is_worth_asking = self.simplifier.code(value) == Code::Mem || self.simplifier.is_constant(value);
        if !(self.note_access(&location) && is_worth_asking && self.search_from(store, &location.retypable())) {
            return false;
        }
        // A store also gives the memory its type.
        let function = &*self.simplifier;
        self.search.sources.iter().all(|&(_, source)| {
            moved_value(function, source, function.mode(value)) == Some(value)
                && function[source].aux() == function[store].aux()
        })
    }

    fn loaded_value(&mut self, load: Value) -> Option<Value> {
        let s = &mut self.simplifier;
        let (mode, (base, offset)) = (s.mode(load), split_offset(s, s.arg(load, 0)));
        if !s[load].facts.is_plain() {
            return None;
        }
        if let Some(constant) = s.constant_at(base, offset, mode) {
            return Some(constant);
        }
        let location = self.aliases.as_ref()?.accessed(&self.simplifier, load);
        if !(self.note_access(&location) && self.search_from(load, &location)) {
            return None;
        }
        let mut others = self.search.sources.iter().map(|&(_, source)| source).filter(|&source| source != load);
        if let (only, None) = (others.next()?, others.next())
            && self.is_visited[self.simplifier.block_of(only)]
                | (self.search.sources.len() == 1 && self.simplifier.block_of(only) == self.simplifier.out.block)
        {
            return self.read_from(only, &location, mode, true);
        }
        let sources: Values = self.search.sources.iter().map(|&(_, source)| source).collect();
        let values = sources
            .into_iter()
            .map(|source| self.read_from(source, &location, mode, false))
            .collect::<Option<Values>>()?;
        Some(self.search.merge(&mut self.simplifier, mode, &values)).filter(|&merged| merged != load)
    }

    /// What `source` tells of a location that it covers. Unless `may_emit`, that must be an existing value or a constant.
    fn read_from(&mut self, source: Value, location: &Location, mode: Mode, may_emit: bool) -> Option<Value> {
        let s = &mut self.simplifier;
        if let Some(value) = moved_value(s, source, mode) {
            return Some(value);
        }
        let position = location.offset.wrapping_sub(split_offset(s, s.arg(source, 0)).1);
        match s.code(source) {
            Code::BlockSet => {
                let byte = s.arg(source, 1);
                s.is_constant(byte).then(|| bytes::repeat(&mut s.out, byte, mode))
            }
            Code::BlockCopy => {
                let (base, offset) = split_offset(s, s.arg(source, 1));
                may_emit.then(|| s.constant_at(base, offset.wrapping_add(position), mode)).flatten()
            }
            _ => {
                let whole = moved_value(s, source, access_mode(s, source))?;
                let is_possible = may_emit && bytes::can_extract(s.mode(whole), position as u32, mode);
                is_possible.then(|| s.emitting(|out| bytes::extract(out, whole, position as u32, mode)))
            }
        }
    }
}
