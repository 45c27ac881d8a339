//! The `__atomic` and `__sync` builtins.

use super::calls::{Call, Checked};
use crate::prelude::*;
use rucc_builtins::{Builtin, Rewrite};

// The values of `__ATOMIC_ACQUIRE` and so on.
const ACQUIRE: i128 = 2;
const RELEASE: i128 = 3;
const SEQUENTIAL: i128 = 5;

/// What follows the pointer among the arguments of an operation.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Value,
    Expected,
    Weak,
    Order,
}

fn roles(builtin: Builtin) -> &'static [Role] {
    use Role::*;
    match builtin {
        Builtin::AtomicLoad => &[Order],
        Builtin::AtomicCompareExchange => &[Expected, Value, Weak, Order, Order],
        Builtin::CompareAndSwap { .. } => &[Value, Value],
        _ => &[Value, Order],
    }
}

impl Parser<'_> {
    pub(super) fn atomic(&mut self, builtin: Builtin, call: &Call) -> Checked {
        let (roles, loc) = (roles(builtin), call.loc);
        // The `__sync` functions may also list variables to protect, which gcc ignores.
        let may_have_more = call.function.row.name.starts_with("__sync");
        if call.arguments.len() <= roles.len() || call.arguments.len() > roles.len() + 1 && !may_have_more {
            self.report_argument_count(call.arguments.len() <= roles.len(), Some(call.name), loc);
            return None;
        }
        let ty = self.atomic_object_type(builtin, call)?;
        let pointer = self.unit.types.pointer_to(ty);
        let mut operands = SmallVec::<[Expr; 6]>::from_slice(&[self.convert(call.arguments[0], pointer)]);
        for (&role, &argument) in roles.iter().zip(&call.arguments[1..]) {
            let to = match role {
                Role::Value => ty,
                Role::Expected => pointer,
                Role::Weak => Type::BOOL,
                Role::Order => Type::INT,
            };
            if self.types().is_pointer(to) && self.types().is_integer(self.type_of(argument)) {
                operands.push(self.convert(argument, to));
            } else {
                operands.push(self.cast(argument, to, loc));
            }
        }
        let result = match builtin {
            Builtin::AtomicStore => Type::VOID,
            Builtin::AtomicCompareExchange | Builtin::CompareAndSwap { yields_old_value: false } => Type::BOOL,
            _ => ty,
        };
        Some(self.effectful_builtin(builtin, &operands, result, loc))
    }

    fn atomic_object_type(&mut self, builtin: Builtin, call: &Call) -> Checked<Type> {
        let types = self.types();
        let target = types.pointee(self.type_of(call.arguments[0]));
        if let (Some(_), Ok(size)) = (target, call.function.suffix.trim_start_matches('_').parse()) {
            return Type::integer_of_size(size, false);
        }
        let is_arithmetic = matches!(builtin, Builtin::AtomicUpdate { .. });
        let is_suited = |&ty: &Type| {
            (types.is_pointer(ty) || types.is_integer(ty))
                && types.mode(ty).is_int()
                && !(is_arithmetic && types.canonical(ty) == Type::BOOL)
        };
        match target.filter(is_suited) {
            Some(ty) => Some(ty.unqualified()),
            None => self.misuse(call, "argument 1 must point to an integer or a pointer"),
        }
    }

    /// The operation with other arguments.
    fn atomic_with(&mut self, builtin: Builtin, call: &Call, arguments: &[Expr]) -> Checked {
        self.atomic(builtin, &Call { arguments, ..*call })
    }

    pub(super) fn rewritten_atomic(&mut self, rewrite: Rewrite, call: &Call) -> Checked {
        let &Call { arguments, loc, .. } = call;
        let [zero, one, acquire, release, sequential] =
            [0, 1, ACQUIRE, RELEASE, SEQUENTIAL].map(|value| self.integer(value, Type::INT, loc));
        match (rewrite, arguments) {
            (Rewrite::AtomicByAddress(builtin), _) if call.function.suffix.is_empty() => {
                self.atomic_by_address(builtin, call)
            }
            (Rewrite::AtomicByAddress(builtin), _) => self.atomic(builtin, call),
            (Rewrite::AtomicTestAndSet | Rewrite::AtomicClear, &[flag, order]) => {
                let byte = self.pointer_to_bits(flag, Type::UNSIGNED_CHAR);
                let (builtin, value) = if rewrite == Rewrite::AtomicClear {
                    (Builtin::AtomicStore, zero)
                } else {
                    (Builtin::AtomicExchange, one)
                };
                let old = self.atomic_with(builtin, call, &[byte, value, order])?;
                Some(self.convert(old, call.result))
            }
            (Rewrite::LockFree { is_always }, &[size, pointer]) => Some(match self.folded_integer(size) {
                Some(1 | 2 | 4 | 8) => self.integer(1, Type::BOOL, loc),
                Some(_) if is_always => self.integer(0, Type::BOOL, loc),
                None if is_always => return self.misuse(call, "the size must be constant"),
                _ => self.call_runtime(
                    "__atomic_is_lock_free",
                    "bool(size_t, const volatile void*)",
                    &mut [size, pointer],
                    loc,
                ),
            }),
            (Rewrite::SyncUpdate { op, yields_old_value }, &[pointer, value, ..]) => {
                self.atomic_with(Builtin::AtomicUpdate { op, yields_old_value }, call, &[pointer, value, sequential])
            }
            (Rewrite::SyncLock, &[pointer, value, ..]) => {
                self.atomic_with(Builtin::AtomicExchange, call, &[pointer, value, acquire])
            }
            (Rewrite::SyncUnlock, &[pointer, ..]) => {
                self.atomic_with(Builtin::AtomicStore, call, &[pointer, zero, release])
            }
            (Rewrite::SyncFence, _) => {
                Some(self.effectful_builtin(Builtin::ThreadFence, &[sequential], Type::VOID, loc))
            }
            _ => {
                self.report_argument_count(true, Some(call.name), loc);
                None
            }
        }
    }

    fn pointer_to_bits(&mut self, pointer: Expr, bits: Type) -> Expr {
        let bits = self.unit.types.aliasing_anything(bits);
        let ty = self.unit.types.pointer_to(bits);
        self.convert(pointer, ty)
    }

    /// Objects of an integer's size are moved as that integer, and others by libatomic.
    fn atomic_by_address(&mut self, builtin: Builtin, call: &Call) -> Checked {
        let &Call { arguments, loc, .. } = call;
        let (pointers, count, prototype) = match builtin {
            Builtin::AtomicLoad | Builtin::AtomicStore => {
                (2, 3, "void(size_t, const volatile void*, const volatile void*, int)")
            }
            Builtin::AtomicExchange => {
                (3, 4, "void(size_t, volatile void*, const volatile void*, volatile void*, int)")
            }
            _ => (3, 6, "bool(size_t, volatile void*, volatile void*, const volatile void*, int, int)"),
        };
        if arguments.len() != count {
            self.report_argument_count(arguments.len() < count, Some(call.name), loc);
            return None;
        }
        let size_at = |&pointer: &Expr| {
            self.types()
                .pointee(self.type_of(pointer))
                .filter(|&ty| !self.types().is_void(ty))
                .and_then(|ty| self.types().size(ty))
        };
        let Some(size) = size_at(&arguments[0])
            .filter(|&size| size > 0 && arguments[..pointers].iter().all(|pointer| size_at(pointer) == Some(size)))
        else {
            return self.misuse(call, "the pointers must be to objects of one nonzero size");
        };
        let mut operands = arguments.to_vec();
        let Some(bits) = Type::integer_of_size(size, false) else {
            if builtin == Builtin::AtomicCompareExchange {
                operands.remove(3);
            }
            operands.insert(0, self.size_constant(size, loc));
            return Some(self.call_runtime(call.function.row.name, prototype, &mut operands, loc));
        };
        operands[..pointers].iter_mut().for_each(|pointer| *pointer = self.pointer_to_bits(*pointer, bits));
        let result =
            matches!(builtin, Builtin::AtomicLoad | Builtin::AtomicExchange).then(|| operands.remove(pointers - 1));
        if let Some(index) = roles(builtin).iter().position(|&role| role == Role::Value) {
            operands[index + 1] = self.dereference(operands[index + 1], loc);
        }
        let value = self.atomic_with(builtin, call, &operands)?;
        let Some(result) = result else { return Some(value) };
        let target = self.dereference(result, loc);
        let assignment = self.assign(target, value, loc);
        Some(self.convert(assignment, Type::VOID))
    }
}
