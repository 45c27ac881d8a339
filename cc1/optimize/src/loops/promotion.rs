//! Keeps memory at an invariant address in a register during an innermost loop, and stores it on the way out.
//!
//! C11 forbids inventing a store that another thread could see, so the loop must be certain to store there, unless
//! the object is private to the call.

use super::invariants::Entry;
use super::nest::Shape;
use crate::alias::{Aliases, Location};
use crate::edit::{Values, access_mode, blank_phi, only_pred};
use rucc_rtl::{Access, AliasSet, Block, Builder, Code, Function, Globals, Predecessor, Properties, Value};
use rustc_hash::FxHashMap;

/// Loops with more instructions that touch memory, or more blocks or exits, are left alone.
const MAX_ACCESSES: usize = 64;
const MAX_BLOCKS: usize = 64;
const MAX_EXITS: usize = 8;
/// Each takes a register.
const MAX_PROMOTIONS: usize = 6;

struct Store {
    exit: Predecessor,
    address: Value,
    value: Value,
    access: Access,
    /// One of the stores that it replaces.
    original: Value,
}

/// The changes that wait until all loops are done: they alter the CFG, and outer loops must still see the stores.
#[derive(Default)]
pub struct Promotions {
    added: Vec<Store>,
    removed: Vec<Value>,
}

impl Promotions {
    pub fn promote(
        &mut self,
        function: &mut Function,
        globals: &Globals,
        aliases: &Aliases,
        shape: &Shape,
        entry: &Entry,
    ) {
        let accesses: Values = shape
            .insns(function)
            .filter(|&insn| function.code(insn).is(Properties::READS | Properties::WRITES))
            .collect();
        let exits: Vec<_> = shape.exits(function).collect();
        let is_computed = |exit: &Predecessor| function.code(function[exit.block].terminator) == Code::IndirectJump;
        let is_large = accesses.len() > MAX_ACCESSES || shape.blocks().len() > MAX_BLOCKS || exits.len() > MAX_EXITS;
        if is_large || exits.is_empty() || exits.iter().any(is_computed) {
            return;
        }
        let mut done: Vec<Location> = Vec::new();
        for &store in &accesses {
            if function.code(store) != Code::Store || done.len() == MAX_PROMOTIONS {
                continue;
            }
            let location = aliases.accessed(function, store);
            let is_safe =
                entry.is_certain(store) || location.is_local() && entry.can_load(function, globals, store, &location);
            if !is_safe
                || shape.defines(function, location.base)
                || done.iter().any(|it| it.position_of(&location).is_some())
            {
                continue;
            }
            if let Some(members) = sole_accesses(function, aliases, &accesses, store, location) {
                let sinks = is_stored_last(function, aliases, &accesses, &members, location);
                self.rewrite(function, shape, &members, &location, sinks.then_some(&exits));
                done.push(location);
            }
        }
    }

    /// Without `exits`, the stores stay in the loop and only the loads go.
    fn rewrite(
        &mut self,
        function: &mut Function,
        shape: &Shape,
        members: &[Value],
        location: &Location,
        exits: Option<&[Predecessor]>,
    ) {
        let (original, mode) = (members[0], access_mode(function, members[0]));
        let access = Access { alias_set: common_alias_set(function, members), ..function[original].access() };
        let builder = &mut shape.before(function);
        let address = builder.offset(location.base, location.offset);
        let mut at_exit: FxHashMap<Block, Value> = FxHashMap::default();
        at_exit.insert(shape.preheader, builder.load(mode, address, access));

        let mut phis = Values::new();
        for &block in shape.blocks() {
            let mut current = only_pred(function, block).map(|pred| at_exit[&pred.block]).unwrap_or_else(|| {
                phis.push(blank_phi(function, block, mode));
                phis[phis.len() - 1]
            });
            for &member in members {
                match function.code(member) {
                    _ if function.block_of(member) != block => {}
                    Code::Mem => function.replace(member, current),
                    _ => {
                        current = function.arg(member, 1);
                        self.removed.extend(exits.map(|_| member));
                    }
                }
            }
            at_exit.insert(block, current);
        }
        for phi in phis {
            for (index, pred) in function[function.block_of(phi)].preds.clone().into_iter().enumerate() {
                function.args_mut(phi)[index] = at_exit[&pred.block];
            }
        }
        self.added.extend(exits.into_iter().flatten().map(|&exit| Store {
            exit,
            address,
            value: at_exit[&exit.block],
            access,
            original,
        }));
    }

    pub fn finish(self, function: &mut Function) {
        for Store { exit, address, value, access, original } in self.added {
            let (block, loc) = (function.split_edge(exit.block, exit.index as usize), function.loc_of(original));
            Builder::new(function, block, loc).store(address, value, access);
        }
        self.removed.into_iter().for_each(|store| function.delete(store));
    }
}

/// Whether a store among `members` follows, in its block, each write that only its type tells apart from them.
fn is_stored_last(
    function: &Function,
    aliases: &Aliases,
    accesses: &[Value],
    members: &[Value],
    location: Location,
) -> bool {
    let mut stored_in = None;
    accesses.iter().rev().all(|&access| {
        let block = Some(function.block_of(access));
        if members.contains(&access) {
            stored_in = if function.code(access) == Code::Store { block } else { stored_in };
            return true;
        }
        stored_in == block || !aliases.may_write(function, access, &location.retypable())
    })
}

fn common_alias_set(function: &Function, accesses: &[Value]) -> AliasSet {
    let alias_set = |&access: &Value| function[access].access().alias_set;
    let first = alias_set(&accesses[0]);
    if accesses.iter().map(alias_set).all(|other| other == first) { first } else { AliasSet::ANY }
}

/// The plain loads and stores of exactly what `store` writes, in order, if nothing else in the loop may touch that.
fn sole_accesses(
    function: &Function,
    aliases: &Aliases,
    accesses: &[Value],
    store: Value,
    mut location: Location,
) -> Option<Values> {
    let (members, others): (Values, Values) = accesses.iter().copied().partition(|&access| {
        matches!(function.code(access), Code::Mem | Code::Store)
            && function[access].facts.is_plain()
            && access_mode(function, access) == access_mode(function, store)
            && location.position_of(&aliases.accessed(function, access)) == Some(0)
    });
    if !members.contains(&store) {
        return None;
    }
    location.alias_set = common_alias_set(function, &members);
    let interferes =
        |&other: &Value| aliases.may_read(function, other, &location) || aliases.may_write(function, other, &location);
    (!others.iter().any(interferes)).then_some(members)
}
