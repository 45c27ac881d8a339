//! Replaces the phis that merge nothing, or the same as another.

use super::Walk;
use crate::edit::{Values, is_floating, live_phis};
use rucc_rtl::{Block, Code, Function, Value};
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::hash::BuildHasher;

/// How many phis that feed one another are searched for the single value that enters them.
const MAX_WEB: usize = 12;

impl Walk<'_> {
    pub(super) fn visit_phis(&mut self, block: Block) {
        let phis: Values = live_phis(&self.simplifier, block).collect();
        let mut by_operands = FxHashMap::default();
        for &phi in &phis {
            let s = &mut self.simplifier;
            let constant =
                s.knowledge.learned_constant(phi).map(|number| s.out.function.int(s.out.function.mode(phi), number));
            let simpler = constant.or_else(|| self.only_input(phi)).or_else(|| {
                let function = &*self.simplifier;
                let hash = FxBuildHasher.hash_one(operands(function, phi).collect::<smallvec::SmallVec<[_; 8]>>());
                let other = *by_operands.entry(hash).or_insert(phi);
                (other != phi
                    && function.mode(other) == function.mode(phi)
                    && operands(function, other).eq(operands(function, phi)))
                .then_some(other)
            });
            if let Some(simpler) = simpler {
                self.simplifier.replace_insn(phi, simpler);
            }
        }
    }

    /// The one defined value that a phi can have, if it is available there.
    fn only_input(&self, phi: Value) -> Option<Value> {
        let (function, block) = (&*self.simplifier, self.simplifier.out.block);
        let (mut web, mut next) = (Values::from_slice(&[phi]), 0);
        let (mut input, mut has_undefined) = (None, false);
        while let Some(&member) = web.get(next) {
            next += 1;
            for arg in function.args(member) {
                match function.code(arg) {
                    _ if web.contains(&arg) => {}
                    Code::Undefined => has_undefined = true,
                    Code::Phi if !self.is_visited[function.block_of(arg)] && web.len() < MAX_WEB => web.push(arg),
                    _ if *input.get_or_insert(arg) != arg => return None,
                    _ => {}
                }
            }
        }
        let Some(input) = input else { return function.args(phi).find(|&arg| function.code(arg) == Code::Undefined) };
        let home = function.block_of(input);
        let is_available =
            self.is_visited[home] && (!has_undefined || self.simplifier.dominators.dominates(home, block));
        (is_floating(function, input) || is_available).then_some(input)
    }
}

/// With `None` for the phi itself.
fn operands(function: &Function, phi: Value) -> impl Iterator<Item = Option<Value>> {
    function.args(phi).map(move |arg| Some(arg).filter(|&arg| arg != phi))
}
