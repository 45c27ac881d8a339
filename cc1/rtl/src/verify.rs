//! Checks that a function is well formed: its CFG, that definitions dominate uses, and the rules of its form.

use crate::*;
use cranelift_entity::EntityRef;
use rucc_modes::Mode;

type Check = Result<(), String>;

fn require(holds: bool, rule: &str) -> Check {
    if holds { Ok(()) } else { Err(rule.into()) }
}

pub fn verify(function: &Function, globals: &Globals) -> Check {
    for block in function.live_blocks() {
        edges(function, block).map_err(|error| format!("{block}: {error}"))?;
    }
    let mut verifier = Verifier {
        function,
        globals,
        dominators: Dominators::new(function),
        positions: vec![None; function.value_count()],
        definitions: vec![None; function.reg_count()],
    };
    let describe =
        |block: Block, insn: Value, error| format!("{block}: {insn} ({}): {error}", function.code(insn).name());
    for block in function.live_blocks() {
        require(verifier.dominators.is_reachable(block), &format!("{block} is unreachable"))?;
        for (position, insn) in function[block].all_insns().enumerate() {
            verifier.record(block, position, insn).map_err(|error| describe(block, insn, error))?;
        }
    }
    for block in function.live_blocks() {
        for insn in function[block].all_insns() {
            let checked = if function.form == Form::Generic { verifier.generic(insn) } else { verifier.machine(insn) };
            checked.map_err(|error| describe(block, insn, error))?;
        }
    }
    Ok(())
}

fn edges(function: &Function, block: Block) -> Check {
    let data = &function[block];
    require(block != Block::ENTRY || data.preds.is_empty(), "the entry block has a predecessor")?;
    for (index, edge) in data.succs.iter().enumerate() {
        let back = function[edge.block].preds.get(edge.index as usize);
        require(!function[edge.block].is_removed(), "a successor was removed")?;
        require(back == Some(&Predecessor { block, index: index as u32 }), "a successor does not link back")?;
    }
    for (index, edge) in data.preds.iter().enumerate() {
        let forth = function[edge.block].succs.get(edge.index as usize);
        let agrees = forth.is_some_and(|forth| forth.block == block && forth.index as usize == index);
        require(agrees, "a predecessor does not link here")?;
    }
    let count = data.succs.len();
    let suits = match function.code(data.terminator) {
        Code::Jump => count == 1,
        Code::Branch => count == 2,
        Code::Switch | Code::TableJump => count > 0,
        Code::IndirectJump => {
            data.succ_blocks().all(|to| function[to].label.is_some() && function[to].preds.len() == 1)
        }
        Code::Machine => match function.shape(data.terminator).flow {
            Flow::Branch => count == 2,
            Flow::Indirect => true,
            Flow::Leave | Flow::Stop => count == 0,
            Flow::Next | Flow::Call => false,
        },
        code => code.is(Properties::TERMINATOR) && count == 0,
    };
    require(suits, "the successors do not suit the terminator")
}

struct Verifier<'a> {
    function: &'a Function,
    globals: &'a Globals,
    dominators: Dominators,
    /// Of each instruction within its block.
    positions: Vec<Option<usize>>,
    /// Of each pseudo register.
    definitions: Vec<Option<Value>>,
}

impl<'a> Verifier<'a> {
    fn record(&mut self, block: Block, position: usize, insn: Value) -> Check {
        let (function, code) = (self.function, self.function.code(insn));
        require(self.positions[insn.index()].replace(position).is_none(), "it is listed twice")?;
        require(function.block_of(insn) == block, "it names another block as its own")?;
        require((code == Code::Phi) == (position < function[block].phis.len()), "phis have a list of their own")?;
        require(!code.is(Properties::TERMINATOR) || insn == function[block].terminator, "it does not end its block")?;
        let is_machine = matches!(code, Code::Machine | Code::Copy | Code::Unwind);
        let belongs = match function.form {
            Form::Generic => {
                !is_machine && !code.is(Properties::FLOATING) && !matches!(code, Code::Alias | Code::Deleted)
            }
            form => {
                is_machine
                    || matches!(code, Code::Jump | Code::Unreachable)
                    || (code, form) == (Code::Phi, Form::Selected)
            }
        };
        require(belongs, "it has no place in a block of this form")?;
        if function.form == Form::Selected {
            for (index, operand) in self.operands(insn).iter().enumerate() {
                if let (&Operand::Reg(reg), true) = (operand, self.is_definition(insn, index)) {
                    let earlier = self.definitions[reg.index()].replace(insn);
                    require(reg.hard().is_some() || earlier.is_none(), &format!("{reg} is defined twice"))?;
                }
            }
        }
        Ok(())
    }

    /// Whether `definition` has run before operand `index` of `user` is read; a phi counts its predecessors so.
    fn reaches(&self, definition: Value, user: Value, index: usize) -> bool {
        let (from, to) = (self.function.block_of(definition), self.function.block_of(user));
        let Some(position) = self.positions[definition.index()] else { return false };
        if self.function.code(user) == Code::Phi {
            self.dominators.dominates(from, self.function[to].preds[index].block)
        } else if from == to {
            Some(position) < self.positions[user.index()]
        } else {
            self.dominators.dominates(from, to)
        }
    }

    fn generic(&self, insn: Value) -> Check {
        let (function, args) = (self.function, self.function.raw_args(insn));
        let block = &function[function.block_of(insn)];
        require(function.code(insn) != Code::Phi || args.len() == block.preds.len(), "it needs one operand per edge")?;
        for (index, &arg) in args.iter().enumerate() {
            if !function.code(arg).is(Properties::FLOATING) && !self.reaches(arg, insn, index) {
                return Err(format!("operand {arg} ({}) does not dominate it", function.code(arg).name()));
            }
            let is_known = |symbol| self.globals.symbols.is_valid(symbol);
            require(function.symbol_value(arg).is_none_or(is_known), "it names an unknown symbol")?;
            require(function.slot_value(arg).is_none_or(|slot| function.slots.is_valid(slot)), "its slot is unknown")?;
        }
        let modes: Vec<Mode> = args.iter().map(|&arg| function.mode(arg)).collect();
        if !self.modes_agree(insn, &modes) {
            return Err(format!("mode {} does not go with operands {modes:?}", function.mode(insn)));
        }
        self.placement(insn)
    }

    /// The rules on where an instruction stands, and on what its aux refers to.
    fn placement(&self, insn: Value) -> Check {
        let function = self.function;
        let block = &function[function.block_of(insn)];
        let position = self.positions[insn.index()].and_then(|position| position.checked_sub(block.phis.len() + 1));
        let previous = position.map(|position| block.insns[position]);
        let is_successor = |&index: &u32| (index as usize) < block.succs.len();
        match function.code(insn) {
            Code::Param => {
                let is_first = previous.is_none_or(|previous| function.code(previous) == Code::Param);
                require(function.block_of(insn) == Block::ENTRY && is_first, "parameters come first")
            }
            Code::Result => {
                let source = |value| if function.code(value) == Code::Result { function.arg(value, 0) } else { value };
                require(previous.map(source) == Some(source(insn)), "it does not follow its call or asm")
            }
            Code::Switch => {
                let cases = &function.switches[Switch::from_u32(function[insn].aux())];
                require(cases.iter().all(|case| case.low <= case.high && is_successor(&case.successor)), "bad case")?;
                require(cases.is_sorted_by(|first, second| first.high < second.low), "its cases are out of order")
            }
            Code::TableJump => {
                let table = &function.jump_tables[JumpTable::from_u32(function[insn].aux())];
                require(table.iter().all(is_successor), "an entry is no successor")
            }
            _ => Ok(()),
        }
    }

    fn modes_agree(&self, insn: Value, modes: &[Mode]) -> bool {
        use Code::*;
        const ADDRESS: Mode = Mode::POINTER;
        let (function, Insn { code, mode, .. }) = (self.function, self.function[insn]);
        let aux = function[insn].aux() as usize;
        let match_parts = |parts: &[Part], modes: &[Mode]| parts.iter().map(|part| &part.mode).eq(modes);
        let (is_int, is_float) = (|mode: Mode| mode.component().is_int(), |mode: Mode| mode.component().is_float());
        let converts = |from: Mode, to: Mode| from.lanes() == to.lanes() && from.bits() < to.bits();
        match (code, modes) {
            (Param, _) => function.signature.params.get(aux).is_some_and(|part| part.mode == mode),
            (Return, _) => match_parts(&function.signature.results, modes),
            (Call | Sibcall, [ADDRESS, arguments @ ..]) => {
                let signature = &function.call_data(insn).signature;
                let result = signature.results.first().map_or(Mode::VOID, |part| part.mode);
                match_parts(&signature.params, arguments) && (code == Sibcall || mode == result)
            }
            (Result, _) => matches!(function.code(function.arg(insn, 0)), Call | Asm) && aux > 0,
            (Ashift | Ashiftrt | Lshiftrt | Rotate | Rotatert, &[value, count]) => {
                value == mode && is_int(mode) && (count == Mode::QI || (mode.is_vector() && count == mode))
            }
            (_, &[left, right]) if code.is(Properties::COMPARISON | Properties::OVERFLOW) => {
                left == right
                    && if left.is_vector() { is_int(mode) && mode.lanes() == left.lanes() } else { mode == Mode::BI }
            }
            (IfThenElse, &[condition, if_true, if_false]) => {
                let is_mask = mode.is_vector() && is_int(condition) && condition.lanes() == mode.lanes();
                (condition == Mode::BI || is_mask) && if_true == mode && if_false == mode
            }
            (ZeroExtend | SignExtend, &[from]) => is_int(from) && is_int(mode) && converts(from, mode),
            (Truncate, &[from]) => is_int(from) && is_int(mode) && converts(mode, from) && mode != Mode::BI,
            (FloatExtend, &[from]) => is_float(from) && is_float(mode) && converts(from, mode),
            (FloatTruncate, &[from]) => is_float(from) && is_float(mode) && converts(mode, from),
            (Float | UnsignedFloat, &[from]) => is_int(from) && is_float(mode) && from.component().size() >= 4,
            (Fix | UnsignedFix, &[from]) => is_float(from) && is_int(mode) && mode.component().size() >= 4,
            (Subreg, &[from]) => from.size() == mode.size(),
            (VecExtractLo | VecExtractHi, &[from]) => {
                from.component() == mode.component() && from.size() == 2 * mode.size()
            }
            (_, &[first, ..]) if code.is(Properties::VECTORIZER) => {
                mode.is_vector() && first.size() == mode.size() && modes.iter().all(|&it| it == first)
            }
            (VecDuplicate, &[lane]) => mode.is_vector() && lane == mode.component(),
            (VecSelect, &[vector]) => vector.component() == mode && aux < vector.lanes() as usize,
            (VecSet, &[vector, lane]) => vector == mode && lane == mode.component() && aux < mode.lanes() as usize,
            (VecPerm, &[first, second, indices]) => first == mode && second == mode && indices.lanes() == mode.lanes(),
            (Mem, [ADDRESS]) => mode != Mode::VOID && mode != Mode::BI,
            (Store, &[ADDRESS, value]) => mode == Mode::VOID && value != Mode::VOID && value != Mode::BI,
            (AtomicFetch | CompareAndSwap, [ADDRESS, values @ ..]) => values.iter().all(|&value| value == mode),
            (BlockCopy, [ADDRESS, ADDRESS, ADDRESS]) | (BlockSet, [ADDRESS, Mode::QI, ADDRESS]) => true,
            (Prefetch | Alloca | StackRestore | Receiver | ObjectSize, [ADDRESS]) => true,
            (TableJump | IndirectJump | NonlocalJump, [ADDRESS])
            | (Branch, [Mode::BI])
            | (Asm | Unspec | UnspecVolatile, _) => true,
            (Switch, [value]) => value.is_int() && value.size() <= 8,
            (ConstantP, _) => mode == Mode::BI,
            _ => (code.is(Properties::PURE) || code == Phi || modes.is_empty()) && modes.iter().all(|&it| it == mode),
        }
    }

    fn operands(&self, insn: Value) -> &'a [Operand] {
        let has_operands = matches!(self.function.code(insn), Code::Machine | Code::Copy | Code::Phi);
        if has_operands { self.function.operands(insn) } else { &[] }
    }

    fn constraint(&self, insn: Value, index: usize) -> Option<&Constraint> {
        (self.function.code(insn) == Code::Machine).then(|| self.function.shape(insn).constraints.get(index)).flatten()
    }

    fn is_definition(&self, insn: Value, index: usize) -> bool {
        self.constraint(insn, index).map_or(index == 0, |constraint| constraint.role != Role::Use)
    }

    fn machine(&self, insn: Value) -> Check {
        let (function, operands) = (self.function, self.operands(insn));
        let expected = match function.code(insn) {
            Code::Machine => function.shape(insn).constraints.len(),
            Code::Phi => function[function.block_of(insn)].preds.len() + 1,
            Code::Copy => 2,
            _ => 0,
        };
        require(operands.len() == expected, "it has the wrong number of operands")?;
        for (index, &operand) in operands.iter().enumerate() {
            for reg in operand.registers().filter(|reg| reg.hard().is_none()) {
                require(function.form == Form::Selected, &format!("{reg} was not allocated"))?;
                let definition = self.definitions[reg.index()];
                let is_defined = definition.is_some_and(|it| self.reaches(it, insn, index.saturating_sub(1)));
                let is_result = operand == Operand::Reg(reg) && self.is_definition(insn, index);
                require(is_defined || is_result, &format!("no definition of {reg} dominates it"))?;
            }
            let tied = self.constraint(insn, index).and_then(|constraint| constraint.tied);
            if let (Some(tied), Form::Allocated) = (tied, function.form) {
                require(operands[usize::from(tied)] == operand, "tied operands differ")?;
            }
        }
        Ok(())
    }
}
