//! `_Atomic` objects and the atomic builtins. Up to 8 bytes they are inline; beyond that they call libatomic.

use crate::expr::Update;
use crate::function::Expander;
use crate::objects::{Object, Operand, Shape, Typed};
use rucc_builtins::{AtomicOp as UpdateOp, Builtin};
use rucc_modes::Mode;
use rucc_rtl::{Access, AliasSet, AtomicOp, Code, Facts, Insn, Order, SlotData, Value};
use rucc_tree::{BinaryOp, Expr, Type, TypeKind};

/// `__ATOMIC_SEQ_CST`, for libatomic, which is always asked for the strongest order.
const SEQUENTIAL: i64 = 5;

fn facts(mode: Mode, order: Order) -> Facts {
    Facts::empty().with_align(mode.size()).with_order(order)
}

fn access(mode: Mode, order: Order) -> Access {
    Access { facts: facts(mode, order), alias_set: AliasSet::ANY }
}

impl Expander<'_, '_> {
    fn call_libatomic(
        &mut self,
        name: &'static str,
        arguments: &[Value],
        orders: usize,
        result: Option<Mode>,
    ) -> Option<Value> {
        let order = self.rtl.int(Mode::SI, SEQUENTIAL);
        let arguments: Vec<Value> = arguments.iter().copied().chain(std::iter::repeat_n(order, orders)).collect();
        self.call_library(name, &arguments, result)
    }

    fn atomic_load(&mut self, address: Value, mode: Mode, order: Order) -> Value {
        let called = (mode == Mode::TI).then(|| self.call_libatomic("__atomic_load_16", &[address], 1, Some(mode)));
        called.flatten().unwrap_or_else(|| self.rtl.load(mode, address, access(mode, order)))
    }

    fn atomic_store(&mut self, address: Value, value: Value, order: Order) {
        match self.rtl.mode(value) {
            Mode::TI => drop(self.call_libatomic("__atomic_store_16", &[address, value], 1, None)),
            mode => drop(self.rtl.store(address, value, access(mode, order))),
        }
    }

    /// Gives the old value.
    fn atomic_fetch(&mut self, op: AtomicOp, address: Value, value: Value, order: Order) -> Value {
        let mode = self.rtl.mode(value);
        let name = match op {
            AtomicOp::Exchange => "__atomic_exchange_16",
            AtomicOp::Add => "__atomic_fetch_add_16",
            AtomicOp::And => "__atomic_fetch_and_16",
            AtomicOp::Ior => "__atomic_fetch_or_16",
            AtomicOp::Xor => "__atomic_fetch_xor_16",
            AtomicOp::Nand => "__atomic_fetch_nand_16",
        };
        let called = (mode == Mode::TI).then(|| self.call_libatomic(name, &[address, value], 1, Some(mode)));
        let insn = Insn::new(Code::AtomicFetch, mode, &[address, value]).with_aux(op as u32);
        called.flatten().unwrap_or_else(|| self.rtl.emit(insn.with_facts(facts(mode, order))))
    }

    /// Gives the old value.
    fn compare_and_swap(&mut self, address: Value, expected: Value, desired: Value) -> Value {
        let mode = self.rtl.mode(desired);
        if mode != Mode::TI {
            let insn = Insn::new(Code::CompareAndSwap, mode, &[address, expected, desired]);
            return self.rtl.emit(insn.with_facts(facts(mode, Order::Sequential)));
        }
        if self.rtl.options.isa.contains(rucc_options::Isa::CX16) {
            return self.compare_and_swap_pair(address, expected, desired);
        }
        let seen = self.slot(SlotData::of(mode));
        self.store(seen, expected);
        self.call_libatomic("__atomic_compare_exchange_16", &[address, seen.base, desired], 2, None);
        self.load(seen, mode)
    }

    /// Gives the old value and the new one.
    fn atomic_update(&mut self, op: UpdateOp, address: Value, value: Value, order: Order) -> [Value; 2] {
        let value = if op == UpdateOp::Subtract { self.rtl.unary(Code::Neg, value) } else { value };
        let (fetch, code) = match op {
            UpdateOp::Add | UpdateOp::Subtract => (AtomicOp::Add, Code::Plus),
            UpdateOp::And => (AtomicOp::And, Code::And),
            UpdateOp::Or => (AtomicOp::Ior, Code::Ior),
            UpdateOp::Xor => (AtomicOp::Xor, Code::Xor),
            UpdateOp::Nand => (AtomicOp::Nand, Code::And),
        };
        let old = self.atomic_fetch(fetch, address, value, order);
        let new = self.rtl.binary(code, old, value);
        [old, if op == UpdateOp::Nand { self.rtl.unary(Code::Not, new) } else { new }]
    }

    /// The integer mode in which an object of the type is accessed, if it has one.
    fn atomic_mode(&self, ty: Type) -> Option<Mode> {
        Mode::int_of_size(self.fixed_size(ty))
    }

    fn bits_of(&mut self, operand: Typed, mode: Mode) -> Value {
        match operand.value {
            Operand::Scalar(value) if self.rtl.mode(value) != Mode::XF => self.rtl.reinterpret(value, mode),
            _ => {
                let object = self.in_memory(operand);
                self.load(object, mode)
            }
        }
    }

    fn value_of_bits(&mut self, bits: Value, ty: Type) -> Operand {
        match self.shape(ty) {
            Shape::Scalar(mode) if mode != Mode::XF => {
                let value = self.rtl.reinterpret(bits, mode);
                Operand::Scalar(self.wrap(value, ty))
            }
            _ => {
                let object = self.temporary(ty);
                self.store(object, bits);
                self.read(object, ty.unqualified())
            }
        }
    }

    /// Copies an atomic object to a temporary.
    fn atomic_snapshot(&mut self, address: Value, ty: Type) -> Object {
        let copy = self.temporary(ty);
        if let Some(mode) = self.atomic_mode(ty) {
            let bits = self.atomic_load(address, mode, Order::Sequential);
            self.store(copy, bits);
        } else {
            let size = self.size_of(ty);
            self.call_libatomic("__atomic_load", &[size, address, copy.base], 1, None);
        }
        copy
    }

    pub fn read_atomic(&mut self, object: Object, ty: Type) -> Operand {
        let address = self.address(object);
        if let Some(mode) = self.atomic_mode(ty) {
            let bits = self.atomic_load(address, mode, Order::Sequential);
            return self.value_of_bits(bits, ty);
        }
        let copy = self.atomic_snapshot(address, ty);
        self.read(copy, ty.unqualified())
    }

    pub fn write_atomic(&mut self, object: Object, ty: Type, value: Operand) {
        let (address, operand) = (self.address(object), Typed { value, ty });
        if let Some(mode) = self.atomic_mode(ty) {
            let bits = self.bits_of(operand, mode);
            return self.atomic_store(address, bits, Order::Sequential);
        }
        let source = self.in_memory(operand);
        let arguments = [self.size_of(ty), address, self.address(source)];
        self.call_libatomic("__atomic_store", &arguments, 1, None);
    }

    /// The operation and operand, if one instruction can do the update.
    fn as_fetch(&mut self, ty: Type, update: Update) -> Option<(UpdateOp, Value)> {
        let (mode, Operand::Scalar(operand)) = (self.types.mode(ty), update.operand.value) else { return None };
        let wraps_in_mode = !matches!(self.types.kind(ty), TypeKind::Bool | TypeKind::BitInt { .. });
        if !mode.is_int() || !self.types.mode(update.work).is_int() || !wraps_in_mode {
            return None;
        }
        let op = match update.op {
            BinaryOp::PointerAdd | BinaryOp::PointerSubtract => {
                return Some((UpdateOp::Add, self.pointer_step(update.op, operand, ty)));
            }
            BinaryOp::Add => UpdateOp::Add,
            BinaryOp::Subtract => UpdateOp::Subtract,
            BinaryOp::And => UpdateOp::And,
            BinaryOp::Or => UpdateOp::Or,
            BinaryOp::Xor => UpdateOp::Xor,
            _ => return None,
        };
        Some((op, self.rtl.resize(operand, mode, false)))
    }

    pub fn update_atomic(&mut self, object: Object, ty: Type, update: Update) -> Operand {
        let address = self.address(object);
        if let Some((op, operand)) = self.as_fetch(ty, update) {
            let [old, new] = self.atomic_update(op, address, operand, Order::Sequential);
            return Operand::Scalar(if update.yields_old_value { old } else { new });
        }
        let (expected, [retry, done]) = (self.atomic_snapshot(address, ty), self.new_blocks());
        let state = self.types.is_float(self.types.component(update.work)).then(|| self.save_float_state(update.work));
        self.start(retry);
        let old = Typed { value: self.read(expected, ty.unqualified()), ty };
        let new = Typed { value: self.apply(update, old), ty };
        let has_stored = if let Some(mode) = self.atomic_mode(ty) {
            let desired = self.bits_of(new, mode);
            self.compare_exchange(address, expected, desired)
        } else {
            let desired = self.in_memory(new);
            let arguments = [self.size_of(ty), address, expected.base, self.address(desired)];
            let result = self.call_libatomic("__atomic_compare_exchange", &arguments, 2, Some(Mode::QI));
            self.rtl.compare_int(Code::Ne, result.expect("a result was asked for"), 0)
        };
        let failed = self.rtl.new_block();
        self.branch(has_stored, done, failed, None);
        self.enter(failed);
        // C11 6.5.16.2: the exceptions of a discarded result are discarded too.
        if let Some((state, restore)) = state {
            self.instruction_on(restore, state);
        }
        self.jump(retry);
        self.enter(done);
        if update.yields_old_value { old.value } else { new.value }
    }

    /// The flags of the unit that computes in the type, and the instruction that restores them.
    fn save_float_state(&mut self, ty: Type) -> (Object, &'static str) {
        let state = self.slot(SlotData { size: 32, align: 4, has_array: false });
        let is_x87 = self.types.mode(ty).component() == Mode::XF;
        self.instruction_on(if is_x87 { "fnstenv " } else { "stmxcsr " }, state);
        // Saving the x87's state also masks its exceptions.
        if is_x87 {
            self.instruction_on("fldcw ", state);
        }
        (state, if is_x87 { "fldenv " } else { "ldmxcsr " })
    }

    /// Gives whether it stored. If not, `expected` gets the value that was seen.
    fn compare_exchange(&mut self, address: Value, expected: Object, desired: Value) -> Value {
        let awaited = self.load(expected, self.rtl.mode(desired));
        let seen = self.compare_and_swap(address, awaited, desired);
        let has_failed = self.rtl.compare(Code::Ne, seen, awaited);
        self.when(has_failed, None, |this| this.store(expected, seen));
        self.rtl.compare(Code::Eq, seen, awaited)
    }

    /// An order that is not constant is taken as the strongest.
    fn order(&self, value: Value) -> Order {
        match self.rtl.int_value(value).map(|order| order & 0xffff) {
            Some(0) => Order::Relaxed,
            Some(1 | 2) => Order::Acquire,
            Some(3) => Order::Release,
            Some(4) => Order::AcquireRelease,
            _ => Order::Sequential,
        }
    }

    pub fn atomic_builtin(&mut self, builtin: Builtin, args: &[Expr], ty: Type) -> Operand {
        let values: Vec<Value> = args.iter().map(|&arg| self.scalar(arg)).collect();
        let (address, order) = (values[0], self.order(values[values.len() - 1]));
        let fence = |order| Insn::new(Code::Fence, Mode::VOID, &[]).with_facts(Facts::empty().with_order(order));
        Operand::Scalar(match builtin {
            Builtin::AtomicLoad => {
                let is_valid = !matches!(order, Order::Release | Order::AcquireRelease);
                self.atomic_load(address, self.types.mode(ty), if is_valid { order } else { Order::Sequential })
            }
            Builtin::AtomicStore => {
                let is_valid = !matches!(order, Order::Acquire | Order::AcquireRelease);
                self.atomic_store(address, values[1], if is_valid { order } else { Order::Sequential });
                return Operand::Void;
            }
            Builtin::AtomicExchange => self.atomic_fetch(AtomicOp::Exchange, address, values[1], order),
            Builtin::AtomicUpdate { op, yields_old_value } => {
                self.atomic_update(op, address, values[1], order)[usize::from(!yields_old_value)]
            }
            Builtin::AtomicCompareExchange => {
                let has_stored = self.compare_exchange(address, Object::untyped(values[1], 1), values[2]);
                return self.truth_value(has_stored, ty);
            }
            Builtin::CompareAndSwap { yields_old_value: true } => self.compare_and_swap(address, values[1], values[2]),
            Builtin::CompareAndSwap { yields_old_value: false } => {
                let seen = self.compare_and_swap(address, values[1], values[2]);
                let has_stored = self.rtl.compare(Code::Eq, seen, values[1]);
                return self.truth_value(has_stored, ty);
            }
            _ => {
                self.rtl.emit(fence(if builtin == Builtin::ThreadFence { order } else { Order::Relaxed }));
                return Operand::Void;
            }
        })
    }
}
