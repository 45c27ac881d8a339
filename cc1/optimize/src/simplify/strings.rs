//! Folds the C library's functions that write strings and blocks, and their fortified forms.

use super::library::string_at;
use super::{Simplifier, Stage};
use crate::edit::Values;
use rucc_builtins::Library;
use rucc_modes::Mode;
use rucc_rtl::{Behavior, Builder, CallData, Code, Facts, Insn, Value};

fn block(out: &mut Builder, code: Code, operands: [Value; 3], facts: Facts) {
    out.emit(Insn::new(code, Mode::VOID, &operands).with_facts(facts));
}

fn copy(out: &mut Builder, to: Value, from: Value, size: i64) {
    let size = out.int(Mode::DI, size);
    block(out, Code::BlockCopy, [to, from, size], Facts::empty());
}

/// Calls a function whose parameters are the first few of `model`'s, with a result of the same mode.
fn call_like(out: &mut Builder, model: Value, name: &'static str, arguments: &[Value], behavior: Behavior) -> Value {
    let mut signature = out.call_data(model).signature.clone();
    signature.params.truncate(arguments.len());
    let (callee, behavior) = (out.library_ref(name), behavior | Behavior::NOTHROW | Behavior::LEAF);
    out.call(callee, arguments, CallData { signature, behavior, ..CallData::default() })[0]
}

impl Simplifier<'_> {
    fn replacement(&mut self, emit: impl FnOnce(&mut Builder) -> Value) -> Option<(Value, Values)> {
        let mut result = None;
        let work = self.detached(|out| result = Some(emit(out)));
        Some((result?, work))
    }

    fn length_of(&self, text: Value) -> Option<i64> {
        string_at(self, self.globals, text).map(|bytes| bytes.len() as i64 - 1)
    }

    /// Drops a check that cannot fail.
    pub(super) fn fold_fortified(&mut self, call: Value, function: Library, args: &[Value]) -> Option<(Value, Values)> {
        use Library::*;
        let (&room, args) = args.split_last().filter(|(room, _)| self.mode(**room) == Mode::DI)?;
        let (name, written) = match (function, args) {
            (Memcpy | Memmove | Mempcpy | Memset, &[_, _, size]) => (None, Some(size)),
            (Strncpy, &[_, _, size]) => (Some("strncpy"), Some(size)),
            (Stpncpy, &[_, _, size]) => (Some("stpncpy"), Some(size)),
            (Strcpy | Stpcpy, &[_, text]) => {
                let size = self.length_of(text).map(|length| self.int(Mode::DI, length + 1));
                (Some(if function == Strcpy { "strcpy" } else { "stpcpy" }), size)
            }
            (Strcat, [_, _]) => (Some("strcat"), None),
            (Strncat, [_, _, _]) => (Some("strncat"), None),
            _ => return None,
        };
        let fits = |size| self.mode(size) == Mode::DI && self.holds(Code::Leu, size, room);
        if self.int_value(room) != Some(-1) && !written.is_some_and(fits) {
            return None;
        }
        self.fold_copy(call, function, args).or_else(|| {
            // Inlining may yet show the string.
            let name = name.filter(|_| self.stage > Stage::Early)?;
            self.replacement(|out| call_like(out, call, name, args, Behavior::empty()))
        })
    }

    pub(super) fn fold_copy(&mut self, call: Value, function: Library, args: &[Value]) -> Option<(Value, Values)> {
        use {Library::*, Mode::*};
        let modes: Vec<Mode> = args.iter().map(|&arg| self.mode(arg)).collect();
        let (&to, &from) = (args.first()?, args.get(1)?);
        match (function, &modes[..], self.mode(call)) {
            (Memcpy | Memmove | Mempcpy, [DI, DI, DI], DI) => self.replacement(|out| {
                let facts = if function == Memmove { Facts::MAY_OVERLAP } else { Facts::empty() };
                block(out, Code::BlockCopy, [to, from, args[2]], facts);
                if function == Mempcpy { out.binary(Code::Plus, to, args[2]) } else { to }
            }),
            (Memset, [DI, SI, DI], DI) => self.replacement(|out| {
                let byte = out.resize(from, QI, false);
                block(out, Code::BlockSet, [to, byte, args[2]], Facts::empty());
                to
            }),
            (Strncpy | Strncat, [DI, DI, DI], DI) if self.int_value(args[2]) == Some(0) => Some((to, Values::new())),
            _ if self.options.for_size => None,
            (Strcpy | Stpcpy, [DI, DI], DI) => {
                let length = self.length_of(from)?;
                self.replacement(|out| {
                    copy(out, to, from, length + 1);
                    out.offset(to, if function == Stpcpy { length } else { 0 })
                })
            }
            (Strncpy, [DI, DI, DI], DI) => {
                let size = self.int_value(args[2]).filter(|&size| size > 0)?;
                let copied = size.min(self.length_of(from)? + 1);
                self.replacement(|out| {
                    copy(out, to, from, copied);
                    let padding = [out.offset(to, copied), out.int(QI, 0), out.int(DI, size - copied)];
                    block(out, Code::BlockSet, padding, Facts::empty());
                    to
                })
            }
            (Strcat, [DI, DI], DI) | (Strncat, [DI, DI, DI], DI) => {
                let length = self.length_of(from)?;
                if args.get(2).is_some_and(|&limit| self.int_value(limit).is_none_or(|limit| limit < length)) {
                    return None;
                }
                self.replacement(|out| {
                    if length > 0 {
                        let used = call_like(out, call, "strlen", &[to], Behavior::PURE);
                        let end = out.binary(Code::Plus, to, used);
                        copy(out, end, from, length + 1);
                    }
                    to
                })
            }
            (Sprintf, [DI, DI] | [DI, DI, DI], SI) => {
                let text = match (&string_at(self, self.globals, from)?[..], args.get(2)) {
                    (b"%s\0", Some(&text)) => text,
                    (format, None) if !format.contains(&b'%') => from,
                    _ => return None,
                };
                let length = self.length_of(text)?;
                self.replacement(|out| {
                    copy(out, to, text, length + 1);
                    out.int(SI, length)
                })
            }
            _ => None,
        }
    }
}
