//! Puts BI values in the flags. Each reader gets a comparison of its own, right before it.

use super::Selector;
use crate::condition::Condition;
use crate::md::{self, id};
use rucc_modes::Mode;
use rucc_options::Flag;
use rucc_rtl::{Code, Properties, Reg, Value};

/// How far an addition or the like may move down, to set the flags that test it.
const MAX_SINK_DISTANCE: usize = 12;

/// A BI value, with what was wrapped around it taken off.
struct Test {
    value: Value,
    is_reversed: bool,
    /// Something else uses it too.
    is_shared: bool,
}

impl Selector<'_> {
    pub(super) fn condition(&mut self, value: Value) -> Condition {
        self.test(value, false)
    }

    /// It may be one that takes two jumps.
    pub(super) fn branch_condition(&mut self, value: Value) -> Condition {
        self.test(value, true)
    }

    fn test(&mut self, value: Value, is_branch: bool) -> Condition {
        let Test { value, is_reversed, is_shared } = self.unwrap_test(value);
        let folded_loads = std::mem::replace(&mut self.folds_loads, !is_shared);
        let condition = match self.comparison(value, is_branch) {
            Some((code, args)) if let Some(condition) = self.test_intrinsic(code, args) => condition,
            Some((code, args)) => self.compare(code, args, Some(value).filter(|_| !is_shared)),
            None => {
                let zero = self.function.int(Mode::BI, 0);
                self.compare(Code::Ne, [value, zero], None)
            }
        };
        self.folds_loads = folded_loads;
        condition.reversed_if(is_reversed)
    }

    fn unwrap_test(&self, value: Value) -> Test {
        let mut test = Test { value, is_reversed: false, is_shared: false };
        loop {
            let (value, code) = (test.value, self.code(test.value));
            test.is_shared |= !self.has_one_user(value);
            let (mut inner, reverses) = match code {
                Code::Not => (self.arg(value, 0), true),
                Code::Xor if self.int(self.arg(value, 1)) == Some(1) => (self.arg(value, 0), true),
                Code::Eq | Code::Ne if self.int(self.arg(value, 1)) == Some(0) => {
                    (self.arg(value, 0), code == Code::Eq)
                }
                _ => return test,
            };
            let mut is_shared = false;
            while self.code(inner) == Code::ZeroExtend {
                is_shared |= !self.has_one_user(inner);
                inner = self.arg(inner, 0);
            }
            if self.mode(inner) != Mode::BI {
                return test;
            }
            test = Test {
                value: inner,
                is_reversed: test.is_reversed != reverses,
                is_shared: test.is_shared || is_shared,
            };
        }
    }

    /// The comparison to do here for `value`, unless it is better to test its register.
    fn comparison(&mut self, value: Value, is_branch: bool) -> Option<(Code, [Value; 2])> {
        use Code::*;
        let code = self.code(value);
        if !code.is(Properties::COMPARISON | Properties::OVERFLOW) {
            return None;
        }
        let [left, right] = self.args(value);
        // Comparing here keeps the operands live instead of the result.
        let is_near = self.is_local(value) || self.function.is_constant(right) || self.is_only_for_here(value);
        if !is_near || self.mode(left) == Mode::BI {
            return None;
        }
        let swapped = (code.swapped(), [right, left]);
        if self.mode(left).is_float() {
            return match code {
                Eq | Ne if self.function.options.has(Flag::FiniteMathOnly) => {
                    Some((if code == Eq { Uneq } else { Ltgt }, [left, right]))
                }
                Eq | Ne if !is_branch => None,
                Lt | Le | Ungt | Unge => Some(swapped),
                _ => Some((code, [left, right])),
            };
        }
        let (code, [left, right]) = match (self.int(left), self.int(right)) {
            (Some(_), None) if code != MinusOverflow => swapped,
            // The carry flag alone is cheaper to test.
            (None, None) if matches!(code, Gtu | Leu) => swapped,
            _ => (code, [left, right]),
        };
        let against_zero = match (code, self.int(right)) {
            (Lt, Some(1)) => Le,
            (Ge, Some(1)) => Gt,
            (Gt, Some(-1)) => Ge,
            (Le, Some(-1)) => Lt,
            (Ltu, Some(1)) | (Leu, Some(0)) => Eq,
            (Geu, Some(1)) | (Gtu, Some(0)) => Ne,
            _ => return Some((code, [left, right])),
        };
        Some((against_zero, [left, self.function.int(self.mode(left), 0)]))
    }

    pub(super) fn is_carry(&self, value: Value) -> bool {
        let is_ordered = match self.code(value) {
            Code::Ltu => true,
            Code::Gtu => self.int(self.arg(value, 1)).is_none(),
            _ => false,
        };
        is_ordered && self.is_local(value)
    }

    pub(super) fn carry(&mut self, value: Value) -> Condition {
        let [left, right] = self.args(value);
        let args = if self.code(value) == Code::Ltu { [left, right] } else { [right, left] };
        let only_here = Some(value).filter(|&value| self.has_one_user(value));
        let folded_loads = std::mem::replace(&mut self.folds_loads, only_here.is_some());
        let condition = self.compare(Code::Ltu, args, only_here);
        self.folds_loads = folded_loads;
        condition
    }

    /// `only_here` is the comparison, if it will be computed nowhere else.
    fn compare(&mut self, code: Code, args: [Value; 2], only_here: Option<Value>) -> Condition {
        let only_here = only_here.filter(|_| self.optimizes);
        let test_with_arithmetic = |here| self.test_update(code, args).or_else(|| self.count_down(code, args, here));
        if let Some(condition) = only_here.and_then(test_with_arithmetic) {
            return condition;
        }
        let fused = only_here.and_then(|comparison| self.fuse(code, args, comparison));
        let (tested, args, result) = fused.unwrap_or((code, args, None));
        let Some(condition) = md::compare(self, tested, args, [result, None]) else {
            panic!("the machine description cannot test {}:{}", code.name(), self.mode(args[0]));
        };
        match code {
            Code::Geu => condition.reversed_if(tested != code),
            Code::Lt | Code::Ge if self.int(args[1]) == Some(0) => condition.against_zero(),
            _ => condition,
        }
    }

    /// If the comparison tests what the latest store put back in memory, as in `--*count == 0`, moves that update here
    /// to set the flags.
    fn test_update(&mut self, code: Code, [result, zero]: [Value; 2]) -> Option<Condition> {
        use Code::*;
        let state = self.state(result);
        let is_candidate = matches!(code, Eq | Ne | Lt | Ge)
            && self.int(zero) == Some(0)
            && matches!(self.code(result), Plus | Minus)
            && (state.uses, state.reg) == (2, None)
            && self.is_local(result);
        let is_ordered = |&value: &Value| !self.code(value).is(Properties::PURE);
        let store =
            is_candidate.then(|| self.todo.iter().rev().take(MAX_SINK_DISTANCE).copied().find(is_ordered))??;
        if self.code(store) != Store || self.arg(store, 1) != result || self.state(store).is_covered {
            return None;
        }
        let ([load, amount], address) = (self.args(result), self.arg(store, 0));
        let root = std::mem::replace(&mut self.root, store);
        let is_update = self.code(load) == Mem && self.arg(load, 0) == address && self.is_foldable_load(load);
        if is_update {
            self.state_mut(store).is_covered = true;
            self.emit(update_pattern(self.code(result), self.mode(result)), [None; 2], &[address, amount]);
        }
        self.root = root;
        Condition::after(Mode::CC, code).filter(|_| is_update).map(Condition::against_zero)
    }

    /// If the comparison tests the overflow or carry of an operation nearby, moves that here to set the flags.
    fn fuse(&mut self, code: Code, args: [Value; 2], comparison: Value) -> Option<(Code, [Value; 2], Option<Reg>)> {
        let [left, right] = args;
        let (tested, operation, args) = match code {
            Code::PlusOverflow => (code, Code::Plus, args),
            Code::MinusOverflow => (code, Code::Minus, args),
            Code::MultOverflow | Code::UmultOverflow => (code, Code::Mult, args),
            Code::Ltu | Code::Geu if self.code(left) == Code::Plus && self.args::<2>(left).contains(&right) => {
                (Code::Plus, Code::Plus, self.ordered_args(left))
            }
            Code::Ltu | Code::Geu => (Code::Minus, Code::Minus, args),
            _ => return None,
        };
        Some((tested, args, self.sink(operation, args, comparison)?))
    }

    /// Tests a counter's old value against zero by the subtraction that steps it, as in `while (count--)`.
    fn count_down(&mut self, code: Code, [tested, bound]: [Value; 2], comparison: Value) -> Option<Condition> {
        let counter = match (self.code(tested), self.int(bound)?) {
            (Code::Phi, 0) => tested,
            (Code::Plus, -1) if matches!(code, Code::Eq | Code::Ne) && self.arg(tested, 1) == bound => {
                self.arg(tested, 0)
            }
            _ => return None,
        };
        let against_one = match code {
            Code::Eq => Code::Ltu,
            Code::Ne => Code::Geu,
            Code::Le => Code::Lt,
            Code::Gt => Code::Ge,
            _ => return None,
        };
        let mode = self.mode(counter);
        let pattern = match mode {
            Mode::SI => id::SUB_CARRYSI,
            Mode::DI => id::SUB_CARRYDI,
            _ => return None,
        };
        let [minus_one, one] = [-1, 1].map(|int| self.function.int(mode, int));
        let result = self.sink(Code::Plus, [counter, minus_one], comparison)?;
        self.emit(pattern, [result, None], &[counter, one]);
        Condition::after(Mode::CC, against_one)
    }

    /// Takes over an operation from just before, if nothing since has used it. Returns its register.
    fn sink(&mut self, operation: Code, args: [Value; 2], comparison: Value) -> Option<Option<Reg>> {
        let before = || self.todo.iter().rev().take(MAX_SINK_DISTANCE).copied();
        let sunk = before().find(|&value| self.computes(value, operation, args))?;
        let may_use_it = |value| self.code(value) == Code::Machine || self.function.args(value).any(|arg| arg == sunk);
        if before().take_while(|&value| value != sunk).any(|value| value != comparison && may_use_it(value)) {
            return None;
        }
        self.state_mut(sunk).is_covered = true;
        Some(self.state(sunk).reg)
    }
}

fn update_pattern(code: Code, mode: Mode) -> u16 {
    let by_size = match code {
        Code::Plus => [id::ADD_MEMORYQI, id::ADD_MEMORYHI, id::ADD_MEMORYSI, id::ADD_MEMORYDI],
        _ => [id::SUB_MEMORYQI, id::SUB_MEMORYHI, id::SUB_MEMORYSI, id::SUB_MEMORYDI],
    };
    by_size[mode.size().ilog2() as usize]
}
