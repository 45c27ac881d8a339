//! Which memory an instruction may read or write.
//!
//! An address is a base plus a constant offset, and may have a *root*: the slot, symbol, allocation or parameter that it
//! was derived from. A root *escapes* if an address derived from it is used for anything but accesses, comparisons and
//! further addresses; otherwise no other pointer leads to its object. The answers stay right while a pass replaces
//! values by equal ones, and are cautious about values made since.

use crate::edit::{access_mode, access_size, block_size, constant_operand, split_offset};
use cranelift_entity::EntityRef;
use rucc_builtins::{Builtin, Library};
use rucc_modes::Mode;
use rucc_options::Flag;
use rucc_rtl::{
    AliasSet, Asm, Behavior, Binding, Block, Code, Definition, Facts, Function, FunctionFlags, Globals, Order, Place,
    Properties, SymbolFlags, Value,
};

/// How many instructions are followed to learn that an operand of a loop's phi derives from the phi.
const DERIVATION_BUDGET: u32 = 24;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Origin {
    Root(Value),
    /// It leads to no root that stays private.
    Exposed,
    Any,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    /// Made during this call of the function.
    Local,
    Symbol,
    Restricted,
    Argument,
    Exposed,
    Any,
}

/// Some bytes of memory.
#[derive(Clone, Copy, Debug)]
pub struct Location {
    pub base: Value,
    pub offset: i64,
    /// `UNBOUNDED` if unknown.
    pub size: u64,
    pub alias_set: AliasSet,
    origin: Origin,
    kind: Kind,
    /// Only addresses with its root lead to it.
    is_private: bool,
    is_read_only: bool,
}

impl Location {
    pub const UNBOUNDED: u64 = 1 << 62;

    pub fn root(&self) -> Option<Value> {
        if let Origin::Root(root) = self.origin { Some(root) } else { None }
    }

    /// No other function or thread can reach it.
    pub fn is_local(&self) -> bool {
        self.is_private && self.kind == Kind::Local
    }

    /// For asking whether an access may pass a later store, which can give allocated memory a new type (C17 6.5).
    pub fn retypable(self) -> Self {
        if self.kind == Kind::Symbol { self } else { Self { alias_set: AliasSet::ANY, ..self } }
    }

    pub fn is_read_only(&self) -> bool {
        self.is_read_only
    }

    /// Where `inner` starts within these bytes, if they are known to hold all of it.
    pub fn position_of(&self, inner: &Location) -> Option<u64> {
        let position = inner.offset.wrapping_sub(self.offset) as u64;
        let is_inside = self.size < Self::UNBOUNDED && position <= self.size && inner.size <= self.size - position;
        (self.base == inner.base && is_inside).then_some(position)
    }
}

pub struct Aliases<'g> {
    globals: &'g Globals,
    origins: Vec<Origin>,
    escapes: Vec<bool>,
    is_strict: bool,
}

impl<'g> Aliases<'g> {
    /// `order` has the blocks with each after its dominators.
    pub fn new(function: &Function, globals: &'g Globals, order: &[Block]) -> Self {
        let origins = (0..function.value_count()).map(Value::new).map(|value| match function.code(value) {
            Code::SlotRef | Code::SymbolRef | Code::Param | Code::Alloca => Origin::Root(value),
            Code::Plus | Code::Phi | Code::IfThenElse => Origin::Any,
            _ => Origin::Exposed,
        });
        let escapes = vec![function.flags.contains(FunctionFlags::RESUMES); function.value_count()];
        let mut aliases = Self {
            globals,
            origins: origins.collect(),
            escapes,
            is_strict: function.options.has(Flag::StrictAliasing),
        };
        for &block in order {
            for insn in function[block].all_insns() {
                aliases.derive(function, insn);
                if function.code(insn) != Code::Phi {
                    aliases.note_escapes(function, insn);
                }
            }
        }
        order.iter().flat_map(|&block| &function[block].phis).for_each(|&phi| aliases.note_escapes(function, phi));
        aliases
    }

    fn derive(&mut self, function: &Function, insn: Value) {
        let origin = |arg: Value| self.origins[arg.index()];
        self.origins[insn.index()] = match function.code(insn) {
            Code::Plus | Code::Phi | Code::IfThenElse if function.mode(insn) != Mode::POINTER => Origin::Exposed,
            Code::Plus => pointer_operand(function, insn).map_or(Origin::Exposed, origin),
            Code::IfThenElse => common(function.args(insn).skip(1).map(origin)),
            Code::Phi => {
                let mut budget = DERIVATION_BUDGET;
                let mut is_cyclic = |arg| origin(arg) == Origin::Any && derives_from(function, arg, insn, &mut budget);
                common(function.args(insn).filter(|&arg| !is_cyclic(arg)).map(origin))
            }
            Code::Call if function.call_behavior(insn, self.globals).contains(Behavior::MALLOC) => Origin::Root(insn),
            _ => return,
        };
    }

    fn note_escapes(&mut self, function: &Function, user: Value) {
        for (index, arg) in function.args(user).enumerate() {
            let origin @ Origin::Root(root) = self.origins[arg.index()] else { continue };
            let is_harmless = match (function.code(user), index) {
                (Code::Mem | Code::Store | Code::BlockSet | Code::Prefetch, 0) | (Code::BlockCopy, 0 | 1) => true,
                (Code::Plus, 0) | (Code::Phi | Code::IfThenElse, _) => self.origins[user.index()] == origin,
                (Code::Minus, _) => function.args(user).all(|arg| self.origins[arg.index()] == origin),
                (code, _) => code.is(Properties::COMPARISON) || code == Code::ObjectSize,
            };
            self.escapes[root.index()] |= !is_harmless;
        }
    }

    fn origin(&self, function: &Function, mut address: Value) -> Origin {
        loop {
            if let Some(&origin) = self.origins.get(address.index()) {
                return origin;
            }
            match (function.code(address), pointer_operand(function, address)) {
                (_, Some(pointer)) => address = pointer,
                (Code::Mem, _) => return Origin::Exposed,
                _ => return Origin::Any,
            }
        }
    }

    pub fn escapes(&self, root: Value) -> bool {
        self.escapes.get(root.index()).copied().unwrap_or(true)
    }

    pub fn location(&self, function: &Function, address: Value, size: u64, alias_set: AliasSet) -> Location {
        let (base, offset) = split_offset(function, address);
        let origin = self.origin(function, base);
        let (mut is_private, mut is_read_only) = (false, false);
        let kind = match origin {
            Origin::Exposed => Kind::Exposed,
            Origin::Any => Kind::Any,
            Origin::Root(root) => {
                is_private = !self.escapes(root);
                match function.symbol_value(root) {
                    Some(symbol) => {
                        let flags = self.globals.symbols[symbol].flags;
                        is_private &= flags.contains(SymbolFlags::UNEXPOSED);
                        is_read_only = flags.contains(SymbolFlags::READ_ONLY);
                        if flags.contains(SymbolFlags::ALIASED) { Kind::Any } else { Kind::Symbol }
                    }
                    None => kind_of(function, root),
                }
            }
        };
        is_private &= kind != Kind::Argument;
        Location {
            base,
            offset,
            size: size.min(Location::UNBOUNDED),
            alias_set,
            origin,
            kind,
            is_private,
            is_read_only,
        }
    }

    /// What a `mem` or `store` accesses.
    pub fn accessed(&self, function: &Function, access: Value) -> Location {
        let size = access_size(access_mode(function, access));
        let mut location = self.location(function, function.arg(access, 0), size, function[access].access().alias_set);
        location.is_read_only |= function[access].facts.contains(Facts::INVARIANT);
        location
    }

    /// All that a `mem` or `store` could access if its address moved within its object, as in a loop.
    pub fn swept(&self, function: &Function, access: Value) -> Location {
        Location { size: Location::UNBOUNDED, ..self.accessed(function, access) }
    }

    /// The destination (operand 0) or source (operand 1) of a `block_copy` or `block_set`.
    pub fn block(&self, function: &Function, insn: Value, operand: usize) -> Location {
        let size = block_size(function, insn).unwrap_or(Location::UNBOUNDED);
        self.location(function, function.arg(insn, operand), size, AliasSet::ANY)
    }

    /// What a `store`, `block_copy` or `block_set` writes.
    pub fn written(&self, function: &Function, insn: Value) -> Option<Location> {
        match function.code(insn) {
            Code::Store => Some(self.accessed(function, insn)),
            Code::BlockCopy | Code::BlockSet => Some(self.block(function, insn, 0)),
            _ => None,
        }
    }

    /// What a `mem` or `block_copy` reads.
    pub fn read(&self, function: &Function, insn: Value) -> Option<Location> {
        match function.code(insn) {
            Code::Mem => Some(self.accessed(function, insn)),
            Code::BlockCopy => Some(self.block(function, insn, 1)),
            _ => None,
        }
    }

    pub fn may_overlap(&self, first: &Location, second: &Location) -> bool {
        if first.base == second.base {
            let distance = second.offset.wrapping_sub(first.offset);
            return distance.unsigned_abs() < if distance < 0 { second.size } else { first.size };
        }
        let objects_may_overlap = match (first.kind, second.kind) {
            (Kind::Any, _) | (_, Kind::Any) => true,
            _ if first.origin == second.origin => true,
            _ if first.is_private || second.is_private => false,
            (Kind::Exposed, _) | (_, Kind::Exposed) => true,
            (Kind::Argument, Kind::Argument | Kind::Symbol) | (Kind::Symbol, Kind::Argument) => true,
            _ => false,
        };
        objects_may_overlap && (!self.is_strict || self.globals.alias_sets.conflict(first.alias_set, second.alias_set))
    }

    /// Whether `location` may hold something else after `insn`, be it by another thread's doing.
    pub fn may_write(&self, function: &Function, insn: Value, location: &Location) -> bool {
        let data = &function[insn];
        if data.code == Code::Mem {
            return data.facts.order() > Order::Relaxed && !location.is_local() && !location.is_read_only;
        }
        if !data.code.is(Properties::WRITES) || location.is_read_only {
            return false;
        }
        if let Some(written) = self.written(function, insn) {
            return self.may_overlap(&written, location)
                || (data.facts.order() > Order::Relaxed && !location.is_local());
        }
        match data.code {
            Code::Call | Code::Sibcall => {
                let behavior = function.call_behavior(insn, self.globals);
                if behavior.intersects(Behavior::CONST | Behavior::PURE | Behavior::WRITES_NOTHING) {
                    return false;
                }
                if self.only_sets_errno(function, insn) {
                    return location.size <= 4 && matches!(location.kind, Kind::Argument | Kind::Exposed | Kind::Any);
                }
                call_reaches(behavior, location)
            }
            _ => touches_unknown_memory(function, insn, location),
        }
    }

    /// Whether `insn`, or another thread that it signals, may look at `location`.
    pub fn may_read(&self, function: &Function, insn: Value, location: &Location) -> bool {
        let data = &function[insn];
        let synchronizes = || data.facts.order() > Order::Relaxed && !location.is_local();
        match data.code {
            Code::Mem => synchronizes() || self.may_overlap(&self.accessed(function, insn), location),
            Code::Store => synchronizes(),
            Code::BlockCopy => self.may_overlap(&self.block(function, insn, 1), location),
            Code::Call | Code::Sibcall => {
                let behavior = function.call_behavior(insn, self.globals);
                (!behavior.contains(Behavior::CONST) || has_memory_arguments(function, insn))
                    && call_reaches(behavior, location)
            }
            code => code.is(Properties::READS) && touches_unknown_memory(function, insn, location),
        }
    }

    fn only_sets_errno(&self, function: &Function, call: Value) -> bool {
        use Library::*;
        let callee = library_function(function, self.globals, call);
        matches!(callee, Some(Malloc | Calloc | AlignedAlloc | Sqrt | Pow | Ldexp))
    }
}

fn call_reaches(behavior: Behavior, location: &Location) -> bool {
    let is_hidden_symbol = location.is_private && location.kind == Kind::Symbol;
    !(location.is_local() || (is_hidden_symbol && behavior.contains(Behavior::LEAF)))
}

fn touches_unknown_memory(function: &Function, insn: Value, location: &Location) -> bool {
    match function.code(insn) {
        Code::Asm => function.asms[Asm::from_u32(function[insn].aux())].touches_memory && !location.is_local(),
        _ => !location.is_local(),
    }
}

pub fn has_memory_arguments(function: &Function, call: Value) -> bool {
    function.call_data(call).signature.params.iter().any(|part| matches!(part.place, Place::Memory { .. }))
}

/// The function of the C library that `call` calls.
pub fn library_function(function: &Function, globals: &Globals, call: Value) -> Option<Library> {
    let symbol = &globals.symbols[function.direct_callee(call)?];
    match (symbol.builtin?, &symbol.definition) {
        (Builtin::Library(library), Definition::External) => Some(library),
        _ => None,
    }
}

/// Whether loading `size` bytes at `address` can never fault.
pub fn is_dereferenceable(function: &Function, globals: &Globals, address: Value, size: u64) -> bool {
    let (base, offset) = split_offset(function, address);
    let end = u64::try_from(offset).ok().and_then(|offset| offset.checked_add(size));
    end.zip(object_size(function, globals, base)).is_some_and(|(end, size)| end <= size)
}

/// The size of the slot or the existing symbol whose address is `base`.
pub fn object_size(function: &Function, globals: &Globals, base: Value) -> Option<u64> {
    if let Some(slot) = function.slot_value(base) {
        return Some(function.slots[slot].size);
    }
    let symbol = &globals.symbols[function.symbol_value(base)?];
    symbol.size.filter(|_| symbol.binding != Binding::Weak && !matches!(symbol.definition, Definition::WeakRef(_)))
}

fn kind_of(function: &Function, root: Value) -> Kind {
    if function.code(root) != Code::Param {
        return Kind::Local;
    }
    let part = function.signature.params[function[root].aux() as usize];
    match part.place {
        Place::Memory { .. } => Kind::Local,
        _ if part.is_unaliased => Kind::Restricted,
        _ => Kind::Argument,
    }
}

/// The operand of a sum that leads to the same object.
#[inline]
fn pointer_operand(function: &Function, sum: Value) -> Option<Value> {
    let stays_inside = function[sum].facts.contains(Facts::IN_BOUNDS);
    (function.code(sum) == Code::Plus && (stays_inside || constant_operand(function, sum, Code::Plus).is_some()))
        .then(|| function.arg(sum, 0))
}

fn common(mut origins: impl Iterator<Item = Origin>) -> Origin {
    let first = origins.next().filter(|&first| first != Origin::Any);
    first.filter(|&first| origins.all(|origin| origin == first)).unwrap_or(Origin::Exposed)
}

fn derives_from(function: &Function, value: Value, phi: Value, budget: &mut u32) -> bool {
    if value == phi {
        return true;
    }
    let Some(rest) = budget.checked_sub(1) else { return false };
    *budget = rest;
    match function.code(value) {
        Code::Phi => function.args(value).all(|arg| derives_from(function, arg, phi, budget)),
        _ => pointer_operand(function, value).is_some_and(|pointer| derives_from(function, pointer, phi, budget)),
    }
}
