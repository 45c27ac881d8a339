//! Instruction selection: one backward pass, from lowered generic RTL to selected RTL.
//!
//! Blocks are visited in postorder and instructions last first, so a value's users come before it. An instruction is
//! selected only if it has effects or some user has asked for its register. A value that its users all folded into
//! their own patterns, or that is dead, is thereby skipped. Use counts only guide folding: folding a pure operation
//! is always right, and so is folding a plain load while nothing has written memory.
//!
//! Keeps: the CFG.

mod address;
mod asm;
mod calls;
mod constants;
mod flags;
mod intrinsics;
mod lanes;
mod operands;
mod prepare;
mod queries;
mod registers;
mod shuffles;

pub use intrinsics::Alternative;
pub use queries::{lea_factor, odd_part};

use crate::md::{self, PATTERNS, id};
use constants::Constants;
use cranelift_entity::EntityRef;
use registers::Extension;
use rucc_modes::Mode;
use rucc_options::{Flag, Isa, OptLevel};
use rucc_rtl::{
    Address, Anchor, Base, Block, Code, Form, Function, Globals, Insn, JumpTable, Operand, Properties, Reg, Slot, Value,
};
use rucc_tokens::{Message, Severity};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// How far back an instruction's twin may be.
const MAX_TWIN_DISTANCE: usize = 24;

/// The registers for a pattern's first and second `set`. One that is `None` is not wanted.
pub type Outputs = [Option<Reg>; 2];

#[derive(Clone, Copy, Default)]
struct State {
    /// Set once a user needs the value in a register of its own.
    reg: Option<Reg>,
    uses: u32,
    /// Two instructions of one epoch are in one block, with nothing between them that writes memory.
    epoch: u32,
    /// Another instruction's pattern computes it.
    is_covered: bool,
    feeds_phi: bool,
    /// It feeds a phi that is also its first operand.
    is_step: bool,
    extension: Extension,
}

pub struct Selector<'a> {
    pub function: &'a mut Function,
    pub isa: Isa,
    globals: &'a Globals,
    optimizes: bool,
    has_highpart: bool,
    states: Vec<State>,
    block: Block,
    /// The instruction being selected.
    root: Value,
    /// The block's instructions before `root`.
    todo: Vec<Value>,
    /// The machine instructions for `root`, in order.
    pending: Vec<Value>,
    /// Those for the rest of the block, last first.
    selected: Vec<Value>,
    /// Off while matching something that is computed more than once.
    folds_loads: bool,
    /// Pairs of an instruction in `todo` and a later one, which one pattern will compute together.
    twins: Vec<(Value, Value)>,
    /// The wanted results, by number, of the call or asm that comes next in `todo`.
    results: SmallVec<[(u32, Reg); 2]>,
    params: SmallVec<[(u32, Reg); 6]>,
    /// The patterns and inputs of the `machine` values that expansions make, by their aux.
    applied: Vec<(u16, SmallVec<[Value; 3]>)>,
    /// By phi and predecessor.
    phi_registers: FxHashMap<(Value, u32), Reg>,
    is_selected: Vec<bool>,
    constants: Constants,
    scratch_slot: Option<Slot>,
}

/// From lowered generic RTL to selected RTL. Block frequencies are set, except at -O0.
pub fn select(function: &mut Function, globals: &Globals) {
    let order = function.postorder();
    if order.len() != function.live_blocks().count() {
        function.remove_unreachable_blocks();
    }
    function.patterns = &PATTERNS;
    let optimizes = function.options.level > OptLevel::O0;
    let mut selector = Selector {
        isa: function.options.isa,
        globals,
        optimizes,
        has_highpart: false,
        states: vec![State::default(); function.value_count()],
        block: Block::ENTRY,
        root: function[Block::ENTRY].terminator,
        todo: Vec::new(),
        pending: Vec::new(),
        selected: Vec::new(),
        folds_loads: true,
        twins: Vec::new(),
        results: SmallVec::new(),
        params: SmallVec::new(),
        applied: Vec::new(),
        phi_registers: FxHashMap::default(),
        is_selected: vec![false; function.blocks.len()],
        constants: Constants::new(function, &order, optimizes),
        scratch_slot: None,
        function,
    };
    selector.prepare(&order);
    for &block in &order {
        selector.select_block(block);
    }
    for &block in &order {
        selector.finish_phis(block);
    }
    selector.note_pseudos();
    function.form = Form::Selected;
}

impl Selector<'_> {
    #[inline]
    fn state(&self, value: Value) -> State {
        self.states.get(value.index()).copied().unwrap_or_default()
    }

    #[inline]
    fn state_mut(&mut self, value: Value) -> &mut State {
        &mut self.states[value.index()]
    }

    fn drop_use(&mut self, value: Value) {
        let uses = &mut self.state_mut(value).uses;
        *uses = uses.saturating_sub(1);
    }

    /// Gives a state to each value made since the last call.
    #[inline]
    fn track_new_values(&mut self) {
        self.states.resize(self.function.value_count(), State::default());
    }

    fn select_block(&mut self, block: Block) {
        let terminator = self.function[block].terminator;
        (self.block, self.root) = (block, terminator);
        self.todo = std::mem::take(&mut self.function[block].insns);
        self.constants.forget_recent();
        self.request_phi_operands();
        self.select_terminator(terminator);
        self.selected.extend(self.constants.take_hoisted(block));
        while let Some(value) = self.todo.pop() {
            self.root = value;
            self.visit(value);
            self.flush();
        }
        if block == Block::ENTRY {
            self.define_params();
            self.flush();
        }
        let mut insns = std::mem::take(&mut self.todo);
        insns.extend(self.selected.drain(..).rev().filter(|&insn| self.function.code(insn) != Code::Deleted));
        self.function[block].insns = insns;
        self.is_selected[block.index()] = true;
    }

    fn flush(&mut self) {
        self.selected.extend(self.pending.drain(..).rev());
    }

    fn select_terminator(&mut self, terminator: Value) {
        match self.code(terminator) {
            Code::Jump | Code::Unreachable => return,
            Code::Branch => {
                let condition = self.branch_condition(self.arg(terminator, 0));
                self.push(id::BRANCH, &[Operand::Condition(condition.0)]);
            }
            Code::TableJump => self.table_jump(terminator),
            Code::Return => self.return_(terminator),
            Code::Sibcall => self.call(terminator, None),
            _ => self.select(terminator, [None; 2]),
        }
        if let Some(last) = self.pending.pop() {
            self.function[terminator] = self.function[last];
        }
        self.flush();
    }

    fn visit(&mut self, value: Value) {
        let State { reg, is_covered, .. } = self.state(value);
        if is_covered {
            return self.select_twins(value);
        }
        if reg.is_none() && self.results.is_empty() && !self.function.has_effects(value, self.globals) {
            return;
        }
        match self.code(value) {
            Code::Param => self.params.extend(reg.map(|reg| (self.aux(value), reg))),
            Code::Result => self.results.extend(reg.map(|reg| (self.aux(value), reg))),
            Code::Call => self.call(value, reg),
            Code::Asm => self.asm(value, reg),
            Code::Unspec | Code::UnspecVolatile => self.intrinsic(value, reg),
            Code::Alloca => self.alloca(value, reg),
            _ if self.waits_for_twin(value) => {}
            _ => self.select(value, [reg, None]),
        }
    }

    fn select(&mut self, value: Value, outputs: Outputs) {
        if self.code(value) == Code::Machine {
            let index = self.aux(value) as usize;
            let (pattern, inputs) = std::mem::take(&mut self.applied[index]);
            self.emit(pattern, outputs, &inputs);
        } else if !md::select(self, value, outputs) {
            let (name, mode) = (self.code(value).name(), self.mode(value));
            let operands: Vec<_> = self.function.args(value).map(|arg| self.mode(arg).name()).collect();
            panic!("the machine description has no pattern for {name}:{mode} of {operands:?}");
        }
    }

    /// If an earlier instruction has the other result of a division or a widening multiplication, leaves both to it.
    fn waits_for_twin(&mut self, value: Value) -> bool {
        let codes: &[Code] = match self.code(value) {
            Code::Div => &[Code::Mod],
            Code::Mod => &[Code::Div],
            Code::Udiv => &[Code::Umod],
            Code::Umod => &[Code::Udiv],
            Code::SmulHighpart | Code::UmulHighpart => &[Code::Mult],
            Code::Mult if self.has_highpart => &[Code::SmulHighpart, Code::UmulHighpart],
            _ => return false,
        };
        if !matches!(self.mode(value), Mode::SI | Mode::DI) {
            return false;
        }
        let args = self.args(value);
        let mut nearby = self.todo.iter().rev().take(MAX_TWIN_DISTANCE).copied();
        let Some(twin) = nearby.find(|&other| codes.iter().any(|&code| self.computes(other, code, args))) else {
            return false;
        };
        self.state_mut(twin).is_covered = true;
        self.twins.push((twin, value));
        args.into_iter().for_each(|arg| self.drop_use(arg));
        true
    }

    /// Whether `value` is this operation, and is still to be selected.
    fn computes(&self, value: Value, code: Code, [left, right]: [Value; 2]) -> bool {
        self.code(value) == code
            && !self.state(value).is_covered
            && (self.args(value) == [left, right]
                || self.function[value].commutes() && self.args(value) == [right, left])
    }

    fn select_twins(&mut self, earlier: Value) {
        let Some(index) = self.twins.iter().position(|&(first, _)| first == earlier) else { return };
        let (_, later) = self.twins.swap_remove(index);
        let (main, other) = if self.code(earlier) == Code::Mult { (later, earlier) } else { (earlier, later) };
        self.select(main, [self.state(main).reg, self.state(other).reg]);
    }

    fn table_jump(&mut self, jump: Value) {
        let table =
            Operand::Addr(Address { anchor: Anchor::Table(JumpTable::from_u32(self.aux(jump))), ..Address::default() });
        let index = self.register(self.arg(jump, 0));
        let base = self.constant_register(jump, false, |this| {
            let base = this.function.new_pseudo(Mode::POINTER);
            let lea = this.function.machine(id::FIXED_ADDRESS, &[Operand::Reg(base), table]);
            this.push_insn(lea.rematerializable());
            base
        });
        let scratch = self.function.new_pseudo(Mode::POINTER);
        self.push(id::TABLE_JUMP, &[Operand::Reg(index), Operand::Reg(base), table, Operand::Reg(scratch)]);
    }

    fn alloca(&mut self, alloca: Value, result: Option<Reg>) {
        let probes = self.function.options.has(Flag::StackClashProtection);
        self.emit(if probes { id::GROW_STACK_PROBING } else { id::GROW_STACK }, [None; 2], &[self.arg(alloca, 0)]);
        if let Some(result) = result {
            self.push(id::LEADI, &[Operand::Reg(result), Operand::Addr(Address::at(Base::Dynamic, 0))]);
        }
    }

    fn push(&mut self, pattern: u16, operands: &[Operand]) {
        let insn = self.function.machine(pattern, operands);
        self.push_insn(insn);
    }

    fn push_insn(&mut self, insn: Insn) {
        let loc = self.function.loc_of(self.root);
        self.pending.push(self.function.create(self.block, insn, loc));
    }

    fn error(&mut self, text: impl Into<String>) {
        let message = Message::new(Severity::Error, self.function.loc_of(self.root), text);
        self.function.messages.push(message);
    }
}

/// What expansions build their replacements with.
impl Selector<'_> {
    /// Makes a generic instruction just before the one being selected.
    pub fn derive(&mut self, code: Code, mode: Mode, args: &[Value]) -> Value {
        self.insert(Insn::new(code, mode, args), args)
    }

    /// Likewise, for the result of an instruction of the description.
    pub fn apply(&mut self, pattern: u16, inputs: &[Value]) -> Value {
        let mode = PATTERNS[usize::from(pattern)].shape.constraints[0].mode;
        self.applied.push((pattern, inputs.into()));
        self.insert(Insn::new(Code::Machine, mode, &[]).with_aux(self.applied.len() as u32 - 1), inputs)
    }

    fn insert(&mut self, insn: Insn, args: &[Value]) -> Value {
        let value = self.function.create(self.block, insn, self.function.loc_of(self.root));
        self.track_new_values();
        self.state_mut(value).epoch = self.state(self.root).epoch;
        args.iter().for_each(|&arg| self.state_mut(arg).uses += 1);
        self.todo.push(value);
        value
    }

    /// Selects `root` anew as `newest`, the last value made. The old pattern no longer uses its `leaves`.
    pub fn replace(&mut self, root: Value, newest: Value, leaves: &[Value], outputs: Outputs) {
        debug_assert!(self.todo.last() == Some(&newest) && !self.code(root).is(Properties::FLOATING));
        self.todo.pop();
        self.function[root] = self.function[newest];
        leaves.iter().for_each(|&leaf| self.drop_use(leaf));
        self.select(root, outputs);
    }
}
