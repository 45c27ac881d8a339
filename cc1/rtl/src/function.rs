//! A function's instructions, and the operations on them that every pass shares.

use crate::code::VARIADIC;
use crate::constants::Constants;
use crate::debug::DebugInfo;
use crate::{
    Asm, AsmData, Behavior, Block, BlockData, Call, CallData, Code, Globals, Insn, Operand, Pattern, Properties,
    Signature, Special, Symbol, Value, id,
};
use cranelift_entity::PrimaryMap;
use rucc_modes::Mode;
use rucc_options::FunctionOptions;
use rucc_tokens::{Loc, Message};
use std::ops::{Index, IndexMut};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Form {
    Generic,
    Selected,
    Allocated,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct FunctionFlags: u16 {
        const DECLARED_INLINE = 1 << 0;
        const ALWAYS_INLINE = 1 << 1;
        /// By attribute, or because it depends on a frame of its own or takes a label's address.
        const NEVER_INLINE = 1 << 2;
        /// Callers may learn nothing from its body, nor it from theirs.
        const OPAQUE = 1 << 3;
        const FLATTEN = 1 << 4;
        /// Control can come back to a `setjmp`, `receiver` or `landing_pad` by an edge that the CFG lacks. So every
        /// slot counts as escaped, and the allocator gives each value that is live there a slot of its own.
        const RESUMES = 1 << 5;
        const HOT = 1 << 6;
        /// It has no prologue or epilogue.
        const NAKED = 1 << 7;
        /// Its callers may leave the stack aligned to only 8 bytes.
        const REALIGNS_STACK = 1 << 8;
        /// It calls neither `mcount` nor the hooks of `-finstrument-functions`.
        const NO_HOOKS = 1 << 9;
        /// It gets no profile counters.
        const NO_COUNTERS = 1 << 10;
    }
}

id!(Slot, "slot");

#[derive(Clone, Copy, Debug)]
pub struct SlotData {
    pub size: u64,
    /// At most 16 after lowering.
    pub align: u32,
    /// It is or holds an array, which the stack protector guards.
    pub has_array: bool,
}

impl SlotData {
    pub fn of(mode: Mode) -> Self {
        Self { size: mode.size().into(), align: mode.alignment().min(16), has_array: false }
    }
}

id!(Switch, "switch");

/// Bounds are sign-extended from the operand's mode, which is at most DI. Cases are disjoint and in signed order.
#[derive(Clone, Copy, Debug)]
pub struct Case {
    pub low: i64,
    pub high: i64,
    /// An index into the block's successors.
    pub successor: u32,
}

id!(JumpTable, "table");

/// What the frame must provide. Lowering works it out.
#[derive(Clone, Copy, Debug, Default)]
pub struct FrameNeeds {
    pub outgoing_size: u32,
    /// Above 16, the prologue aligns the stack pointer to it, and so must each `alloca`.
    pub outgoing_align: u32,
    /// The stack pointer moves after the prologue.
    pub is_dynamic: bool,
    /// The code reads the frame pointer.
    pub exposes_frame_pointer: bool,
    /// The stack protector's slot, which lies above the others.
    pub guard: Option<Slot>,
}

#[derive(Clone, Copy)]
struct Position {
    block: Block,
    loc: Loc,
}

#[derive(Clone)]
pub struct Function {
    pub symbol: Symbol,
    pub signature: Signature,
    pub options: FunctionOptions,
    pub flags: FunctionFlags,
    pub form: Form,
    /// From a profile: how often it is called, where 1 is often enough to be hot.
    pub heat: Option<f32>,
    pub loc: Loc,
    pub blocks: PrimaryMap<Block, BlockData>,
    pub slots: PrimaryMap<Slot, SlotData>,
    pub calls: PrimaryMap<Call, CallData>,
    pub asms: PrimaryMap<Asm, AsmData>,
    pub switches: PrimaryMap<Switch, Vec<Case>>,
    /// Each entry is an index into the successors of the block that jumps by the table.
    pub jump_tables: PrimaryMap<JumpTable, Vec<u32>>,
    pub library_names: Vec<&'static str>,
    /// The symbols of its address-taken labels. Those whose block is gone are defined at its start.
    pub labels: Vec<Symbol>,
    pub frame: FrameNeeds,
    /// The registers of global register variables, which are neither allocated nor saved.
    pub reserved: crate::RegSet,
    /// The blocks in the order of output, once that is decided.
    pub layout: Vec<Block>,
    /// What passes have to tell the user. After an error, no further pass runs.
    pub messages: Vec<Message>,
    /// The target's instructions, from selection on.
    pub patterns: &'static [Pattern],
    /// With `-g`.
    pub debug: Option<Box<DebugInfo>>,
    insns: PrimaryMap<Value, Insn>,
    positions: Vec<Position>,
    pub(crate) value_pool: Vec<Value>,
    pub(crate) constants: Constants,
    pub(crate) operand_pool: Vec<Operand>,
    pub(crate) pseudo_modes: Vec<Mode>,
    pub(crate) specials: Vec<Special>,
}

impl Index<Value> for Function {
    type Output = Insn;

    #[inline]
    fn index(&self, value: Value) -> &Insn {
        &self.insns[value]
    }
}

/// A floating value must never be changed, as it is shared.
impl IndexMut<Value> for Function {
    #[inline]
    fn index_mut(&mut self, value: Value) -> &mut Insn {
        &mut self.insns[value]
    }
}

impl Function {
    /// A function with an entry block that ends in `unreachable`.
    pub fn new(symbol: Symbol, signature: Signature, options: FunctionOptions, loc: Loc) -> Self {
        let mut function = Self {
            symbol,
            signature,
            options,
            flags: FunctionFlags::empty(),
            form: Form::Generic,
            heat: None,
            loc,
            blocks: PrimaryMap::new(),
            slots: PrimaryMap::new(),
            calls: PrimaryMap::new(),
            asms: PrimaryMap::new(),
            switches: PrimaryMap::new(),
            jump_tables: PrimaryMap::new(),
            library_names: Vec::new(),
            labels: Vec::new(),
            frame: FrameNeeds::default(),
            reserved: crate::RegSet::EMPTY,
            layout: Vec::new(),
            messages: Vec::new(),
            patterns: &[],
            debug: None,
            insns: PrimaryMap::new(),
            positions: Vec::new(),
            value_pool: Vec::new(),
            constants: Constants::default(),
            operand_pool: Vec::new(),
            pseudo_modes: Vec::new(),
            specials: Vec::new(),
        };
        function.new_block();
        function
    }

    /// The size for a table indexed by `Value`.
    #[inline]
    pub fn value_count(&self) -> usize {
        self.insns.len()
    }

    /// Makes an instruction of `block`, which the caller must then put in one of that block's lists.
    #[inline]
    pub fn create(&mut self, block: Block, insn: Insn, loc: Loc) -> Value {
        self.positions.push(Position { block, loc });
        self.insns.push(insn)
    }

    /// Adds an instruction to the end of `block`, before its terminator. To insert elsewhere, take the block's list,
    /// and `push` or `append` as you walk it.
    #[inline]
    pub fn push(&mut self, block: Block, insn: Insn, loc: Loc) -> Value {
        let value = self.create(block, insn, loc);
        self[block].insns.push(value);
        value
    }

    /// Puts an instruction that is in no list at the end of `block`.
    #[inline]
    pub fn append(&mut self, block: Block, value: Value) {
        self.set_block_of(value, block);
        self[block].insns.push(value);
    }

    /// A floating value counts as being in the entry block.
    #[inline]
    pub fn block_of(&self, value: Value) -> Block {
        self.positions[value.as_u32() as usize].block
    }

    #[inline]
    pub fn set_block_of(&mut self, value: Value, block: Block) {
        self.positions[value.as_u32() as usize].block = block;
    }

    /// To pass on to other instructions, or to a message. Anything else needs `source_loc` of it.
    #[inline]
    pub fn loc_of(&self, value: Value) -> Loc {
        self.positions[value.as_u32() as usize].loc
    }

    pub fn set_loc_of(&mut self, value: Value, loc: Loc) {
        self.positions[value.as_u32() as usize].loc = loc;
    }

    #[inline]
    pub fn code(&self, value: Value) -> Code {
        self[value].code
    }

    #[inline]
    pub fn mode(&self, value: Value) -> Mode {
        self[value].mode
    }

    /// Makes an instruction of a code that takes any number of operands.
    pub fn variadic(&mut self, code: Code, mode: Mode, operands: &[Value]) -> Insn {
        debug_assert_eq!(code.arity(), None);
        let (start, count) = (self.value_pool.len() as u32, operands.len() as u32);
        self.value_pool.extend_from_slice(operands);
        // A phi's aux is the room that it has in the pool.
        Insn::from_words(code, mode, [start, count, if code == Code::Phi { count } else { 0 }])
    }

    /// The operands as stored, some of which may be aliases.
    #[inline]
    pub fn raw_args(&self, value: Value) -> &[Value] {
        let insn = &self.insns[value];
        match insn.code.raw_arity() {
            VARIADIC => &self.value_pool[insn.pool_range()],
            count => &insn.words[..usize::from(count)],
        }
    }

    #[inline]
    pub fn args_mut(&mut self, value: Value) -> &mut [Value] {
        let insn = &mut self.insns[value];
        match insn.code.raw_arity() {
            VARIADIC => &mut self.value_pool[insn.pool_range()],
            count => &mut insn.words[..usize::from(count)],
        }
    }

    #[inline]
    pub fn args(&self, value: Value) -> impl ExactSizeIterator<Item = Value> + DoubleEndedIterator {
        self.raw_args(value).iter().map(|&arg| self.resolve(arg))
    }

    #[inline]
    pub fn arg(&self, value: Value, index: usize) -> Value {
        self.resolve(self.raw_args(value)[index])
    }

    /// The value that now stands for `value`.
    #[inline]
    pub fn resolve(&self, mut value: Value) -> Value {
        while self[value].code == Code::Alias {
            value = self[value].words[0];
        }
        value
    }

    /// Rewrites an instruction's operands so that none is an alias.
    #[inline]
    pub fn resolve_args(&mut self, value: Value) {
        for index in 0..self.raw_args(value).len() {
            let mut stored = self.raw_args(value)[index];
            if self[stored].code == Code::Alias {
                let resolved = self.resolve(stored);
                self.args_mut(value)[index] = resolved;
                while stored != resolved {
                    stored = std::mem::replace(&mut self[stored].words[0], resolved);
                }
            }
        }
    }

    /// Makes every use of `old` a use of `new`. It stays in its block, as an alias, until `sweep`.
    #[inline]
    pub fn replace(&mut self, old: Value, new: Value) {
        let new = self.resolve(new);
        debug_assert!(old != new && self.mode(old) == self.mode(new) && !self.code(old).is(Properties::FLOATING));
        self[old] = Insn::new(Code::Alias, self.mode(old), &[new]);
    }

    /// Removes an instruction that nothing will use. It stays in its block, as `deleted`, until `sweep`.
    #[inline]
    pub fn delete(&mut self, value: Value) {
        self[value] = Insn::new(Code::Deleted, self.mode(value), &[]);
    }

    /// Drops aliases and deleted instructions from the blocks and from operands. No pass may leave any behind.
    pub fn sweep(&mut self) {
        for block in self.block_ids() {
            let (data, insns) = (&mut self.blocks[block], &self.insns);
            let is_live = |value: &Value| !matches!(insns[*value].code, Code::Alias | Code::Deleted);
            data.phis.retain(is_live);
            data.insns.retain(is_live);
            if self.form == Form::Generic && !data.is_removed() {
                for index in 0..self[block].phis.len() {
                    self.resolve_args(self[block].phis[index]);
                }
                for index in 0..self[block].insns.len() {
                    self.resolve_args(self[block].insns[index]);
                }
                self.resolve_args(self[block].terminator);
            }
        }
    }

    /// How many operands name each value, in generic RTL.
    pub fn use_counts(&self) -> Vec<u32> {
        let mut counts = vec![0; self.value_count()];
        for block in self.live_blocks() {
            for arg in self[block].all_insns().flat_map(|insn| self.args(insn)) {
                counts[arg.as_u32() as usize] += 1;
            }
        }
        counts
    }

    /// Of a `call` or `sibcall`.
    pub fn call_data(&self, call: Value) -> &CallData {
        &self.calls[Call::from_u32(self[call].aux())]
    }

    pub fn direct_callee(&self, call: Value) -> Option<Symbol> {
        self.symbol_value(self.arg(call, 0))
    }

    pub fn call_behavior(&self, call: Value, globals: &Globals) -> Behavior {
        let declared = self.direct_callee(call).map_or(Behavior::empty(), |callee| globals.symbols[callee].behavior);
        self.call_data(call).behavior | declared
    }

    /// Whether a generic instruction must run even if its value is unused.
    pub fn has_effects(&self, value: Value, globals: &Globals) -> bool {
        let insn = &self[value];
        match insn.code {
            Code::Mem => !insn.facts.is_plain(),
            Code::Call => !self.call_behavior(value, globals).intersects(Behavior::CONST | Behavior::PURE),
            Code::Asm => {
                let asm = &self.asms[Asm::from_u32(insn.aux())];
                asm.is_volatile || asm.touches_memory
            }
            Code::StackSave => false,
            code => code.is(Properties::WRITES | Properties::EFFECT | Properties::TERMINATOR),
        }
    }
}
