//! Checks calls of the builtins that are operations, and rewrites those that the tree has no node for.

use crate::prelude::*;
use rucc_builtins::{Builtin, BuiltinFunction, Meaning, OverflowOp, Rewrite};
use rucc_options::{CpuFeature, CpuModel, OptLevel};
use rucc_tree::constant::{AddressBase, evaluate, evaluate_node};
use std::ops::RangeInclusive;

/// What `alloca` aligns to, in bytes.
const STACK_ALIGNMENT: u64 = 16;
/// The deepest caller whose frame may be asked for.
const DEEPEST_FRAME: i128 = 0xffff;

pub(super) struct Call<'a> {
    pub function: BuiltinFunction,
    pub name: Name,
    /// Converted, if the builtin has a prototype, and else values.
    pub arguments: &'a [Expr],
    /// What the prototype gives.
    pub result: Type,
    pub loc: Loc,
}

/// What a check gives. `None` comes after an error.
pub(super) type Checked<T = Expr> = Option<T>;

impl Parser<'_> {
    pub(super) fn builtin_call(
        &mut self,
        function: BuiltinFunction,
        name: Name,
        arguments: &mut [Expr],
        loc: Loc,
    ) -> Expr {
        self.check_absolute_value(function, name, arguments, loc);
        let ty = self.builtin_type(function);
        let is_valid = match ty {
            Some(ty) => self.convert_arguments(ty, arguments, Some(name), loc),
            None => {
                let keeps_last = matches!(
                    function.row.meaning,
                    Meaning::Rewritten(Rewrite::OverflowPredicate(_)) | Meaning::Is(Builtin::VaStart)
                );
                let values = arguments.len().saturating_sub(usize::from(keeps_last)).max(arguments.len().min(1));
                arguments[..values].iter_mut().for_each(|argument| *argument = self.rvalue(*argument));
                !arguments.iter().any(|&argument| self.is_erroneous(argument))
            }
        };
        let result = ty.and_then(|ty| self.types().prototype(ty)).map_or(Type::INT, |prototype| prototype.result);
        let call = Call { function, name, arguments, result, loc };
        let value = match function.row.meaning {
            _ if !is_valid => None,
            Meaning::Is(builtin) => self.operation(builtin, &call),
            Meaning::Rewritten(rewrite) => self.rewritten(rewrite, &call),
            Meaning::Syntax => self.misuse(&call, "invalid use"),
        };
        let value = value.unwrap_or_else(|| self.error_node(loc));
        self.with_traits(value, Traits::CALL_RESULT)
    }

    pub(super) fn misuse<T>(&mut self, call: &Call, problem: &str) -> Checked<T> {
        error!(self, call.loc, "{problem} in call to '{}'", self.text(call.name));
        None
    }

    pub(super) fn exactly<const N: usize>(&mut self, call: &Call) -> Checked<[Expr; N]> {
        call.arguments
            .try_into()
            .inspect_err(|_| self.report_argument_count(call.arguments.len() < N, Some(call.name), call.loc))
            .ok()
    }

    pub(super) fn constant_argument(
        &mut self,
        call: &Call,
        index: usize,
        range: RangeInclusive<i128>,
    ) -> Checked<i128> {
        match evaluate(&self.unit, call.arguments[index]) {
            Some(Constant::Integer(value)) if range.contains(&value) => Some(value),
            _ => self.misuse(
                call,
                &format!("argument {} must be a constant from {} to {}", index + 1, range.start(), range.end()),
            ),
        }
    }

    /// An operation that only computes a value.
    pub(super) fn pure_builtin(&mut self, builtin: Builtin, arguments: &[Expr], ty: Type, loc: Loc) -> Expr {
        let list = self.list_of(arguments);
        let value = self.folded(ExprKind::Builtin(builtin, list), ty, loc);
        if self.is_literal(value) && self.types().is_integer(ty) {
            self.without_traits(value, Traits::NOT_INTEGER_CONSTANT)
        } else {
            value
        }
    }

    pub(super) fn effectful_builtin(&mut self, builtin: Builtin, arguments: &[Expr], ty: Type, loc: Loc) -> Expr {
        let list = self.list_of(arguments);
        let value = self.node(ExprKind::Builtin(builtin, list), ty, loc);
        self.with_traits(value, Traits::EFFECTS | Traits::VARIABLE)
    }

    fn operation(&mut self, builtin: Builtin, call: &Call) -> Checked {
        use Builtin::*;
        let &Call { arguments, result, loc, .. } = call;
        let mut operands = SmallVec::<[Expr; 4]>::from_slice(arguments);
        match builtin {
            CountBits(_) | ByteSwap | Abs | Fabs | Copysign => {
                return Some(self.pure_builtin(builtin, arguments, result, loc));
            }
            Expect => return self.expectation_builtin(call),
            ConstantP => return self.constant_test(call),
            ObjectSize { .. } => return self.object_size(builtin, call),
            Overflow(op) => return self.overflow(op, call),
            TestFloat(_) | CompareQuietly(_) => return self.float_predicate(builtin, call),
            Shuffle => return self.shuffle(call),
            VaStart => return self.va_start(call),
            AssociationBarrier => {
                let [value] = self.exactly(call)?;
                return Some(self.effectful_builtin(builtin, arguments, self.type_of(value), loc));
            }

            ClearPadding => {
                let [pointer] = self.exactly(call)?;
                let target = self.types().pointee(self.type_of(pointer));
                if !target.is_some_and(|ty| self.types().is_complete(ty) && !ty.is_const() && !ty.is_atomic()) {
                    return self.misuse(call, "the argument must point to a modifiable object of a complete type");
                }
                return Some(self.effectful_builtin(builtin, arguments, Type::VOID, loc));
            }
            VaCopy => {
                let [to, from] = self.exactly(call)?;
                let lists = [self.va_list_address(to)?, self.va_list_address(from)?];
                return Some(self.effectful_builtin(builtin, &lists, Type::VOID, loc));
            }
            CallWithStaticChain => {
                let [inner, chain] = self.exactly(call)?;
                if !matches!(self.expr_kind(inner), ExprKind::Call(..)) || !self.types().is_pointer(self.type_of(chain))
                {
                    return self.misuse(call, "the arguments must be a call and a pointer");
                }
                return Some(self.effectful_builtin(builtin, arguments, self.type_of(inner), loc));
            }
            AtomicLoad
            | AtomicStore
            | AtomicExchange
            | AtomicCompareExchange
            | CompareAndSwap { .. }
            | AtomicUpdate { .. } => return self.atomic(builtin, call),
            AssumeAligned
                if arguments.len() > 3 || !self.types().is_integer(self.type_of(arguments[arguments.len() - 1])) =>
            {
                return self.misuse(call, "the offset must be one integer");
            }
            AssumeAligned => operands[1..].iter_mut().for_each(|operand| *operand = self.convert(*operand, Type::SIZE)),
            Prefetch => {
                operands.truncate(1);
                for (index, most, default) in [(1, 1, 0), (2, 3, 3)] {
                    let mut value = default;
                    if index < arguments.len() {
                        value = self.constant_argument(call, index, i64::MIN.into()..=u64::MAX.into())?;
                    }
                    if !(0..=most).contains(&value) {
                        warning!(self, loc, "invalid argument {} to '__builtin_prefetch'; using zero", index + 1);
                        value = 0;
                    }
                    operands.push(self.integer(value, Type::INT, loc));
                }
            }
            Alloca => {
                let bits = if arguments.len() > 1 {
                    self.constant_argument(call, 1, 8..=i32::MAX.into())? as u64
                } else {
                    8 * STACK_ALIGNMENT
                };
                if !bits.is_power_of_two() {
                    return self.misuse(call, "the alignment must be a power of two");
                }
                operands = SmallVec::from_slice(&[arguments[0], self.size_constant(bits / 8, loc)]);
            }
            FrameAddress | ReturnAddress => {
                let level = self.constant_argument(call, 0, 0..=DEEPEST_FRAME)?;
                operands[0] = self.integer(level, Type::UNSIGNED, loc);
            }
            Longjmp => {
                self.constant_argument(call, 1, 1..=1)?;
                operands.truncate(1);
            }
            _ => {}
        }
        Some(self.effectful_builtin(builtin, &operands, result, loc))
    }

    fn rewritten(&mut self, rewrite: Rewrite, call: &Call) -> Checked {
        use Rewrite::*;
        let &Call { arguments, result, loc, .. } = call;
        let place = self.reader.places.expansion_place(loc);
        Some(match rewrite {
            ClassifyType => {
                let [value] = self.exactly(call)?;
                self.integer(self.type_class(self.type_of(value)), Type::INT, loc)
            }
            Line => self.integer(place.line.into(), Type::INT, loc),
            File | Function => {
                let array = if rewrite == File {
                    let name = self
                        .options
                        .remap_path(self.reader.places.file_name(place.file), rucc_options::PathPurpose::Macro);
                    let string = self.add_string(&name);
                    self.string_node(string, self.plain_char, loc)
                } else {
                    self.name_of_function(loc)
                };
                self.cast(array, result, loc)
            }
            Identity if arguments.is_empty() => return self.exactly::<1>(call).and(None),
            Identity => {
                let effects = self.effects_of_all(&arguments[1..]);
                self.after(effects, arguments[0])
            }
            Nothing => {
                let (effects, nothing) = (self.effects_of_all(arguments), self.zero_of(Type::VOID, loc));
                self.after(effects, nothing)
            }
            NextArg => return self.next_argument(call),
            CpuInit => self.call_runtime("__cpu_indicator_init", "int()", &mut [], loc),
            CpuIs | CpuSupports => return self.cpu_test(rewrite, call),
            OverflowPredicate(op) => return self.overflow_predicate(op, call),
            ShuffleVector => return self.shuffle_vector(call),
            Infinity
            | Nan { .. }
            | FloatClass
            | RealPart
            | ImaginaryPart
            | Conjugate
            | Complex
            | TypeGeneric
            | RoundedBy(_) => {
                return self.rewritten_float(rewrite, call);
            }
            AtomicByAddress(_)
            | AtomicTestAndSet
            | AtomicClear
            | LockFree { .. }
            | SyncUpdate { .. }
            | SyncLock
            | SyncUnlock
            | SyncFence => return self.rewritten_atomic(rewrite, call),
        })
    }

    pub(super) fn effects_of_all(&mut self, values: &[Expr]) -> Option<Expr> {
        values.iter().fold(None, |effects, &value| self.sequence(effects, self.effects_of(value)))
    }

    /// The numbers of gcc's `enum type_class`.
    fn type_class(&self, ty: Type) -> i128 {
        match self.kind_of(ty) {
            TypeKind::Void => 0,
            TypeKind::Pointer(_) | TypeKind::Nullptr => 5,
            TypeKind::Float(_) => 8,
            TypeKind::Complex(_) => 9,
            TypeKind::Record(record) => 12 + i128::from(self.unit.types.records[record].is_union),
            TypeKind::Vector { .. } => -1,
            _ => 1,
        }
    }

    fn expectation_builtin(&mut self, call: &Call) -> Checked {
        let mut operands = SmallVec::<[Expr; 3]>::from_slice(call.arguments);
        if let Some(probability) = operands.get_mut(2) {
            *probability = match evaluate(&self.unit, *probability) {
                Some(Constant::Float(bits)) if let chance @ 0.0..=1.0 = f64::from_bits(bits as u64) => {
                    self.integer((chance * 10_000.0).round() as i128, Type::INT, call.loc)
                }
                _ => return self.misuse(call, "the probability must be a constant from 0 to 1"),
            };
        }
        Some(self.pure_builtin(Builtin::Expect, &operands, call.result, call.loc))
    }

    fn constant_test(&mut self, call: &Call) -> Checked {
        let [value] = self.exactly(call)?;
        let is_optimizing = self.function_options().level > OptLevel::O0;
        let known = evaluate_node(
            &self.unit,
            self.unit.exprs[value],
            if is_optimizing { Reading::ReadOnly } else { Reading::Constexpr },
        );
        let is_constant = known.is_some_and(|known| !matches!(known.value, Constant::Address(base, offset) if offset != 0 || !matches!(base, AddressBase::String(_))));
        let may_become_constant = is_optimizing
            && !self.functions.is_empty()
            && !self.context.needs_constant
            && self.effects_of(value).is_none()
            && self.types().is_real(self.type_of(value));
        if !is_constant && may_become_constant {
            let list = self.list_of(&[value]);
            return Some(self.node(ExprKind::Builtin(Builtin::ConstantP, list), Type::INT, call.loc));
        }
        let answer = self.integer(is_constant.into(), Type::INT, call.loc);
        Some(self.with_traits(answer, Traits::CONSTANT_TEST))
    }

    fn object_size(&mut self, builtin: Builtin, call: &Call) -> Checked {
        let kind = self.constant_argument(call, 1, 0..=3)?;
        if self.effects_of(call.arguments[0]).is_some() {
            return Some(self.size_constant(if kind < 2 { u64::MAX } else { 0 }, call.loc));
        }
        let operands = [call.arguments[0], self.integer(kind, Type::INT, call.loc)];
        Some(self.pure_builtin(builtin, &operands, Type::SIZE, call.loc))
    }

    fn overflow_operands(
        &mut self,
        call: &Call,
        result: impl FnOnce(&Self, Expr) -> Option<Type>,
    ) -> Checked<[Expr; 3]> {
        let operands @ [left, right, last] = self.exactly(call)?;
        if !self.types().is_integer(self.type_of(left)) || !self.types().is_integer(self.type_of(right)) {
            return self.misuse(call, "the operands must be integers");
        }
        match result(self, last).map(|ty| self.kind_of(ty)) {
            Some(TypeKind::Char { .. } | TypeKind::Integer { .. } | TypeKind::BitInt { .. }) => Some(operands),
            _ => self.misuse(call, "argument 3 must give a modifiable integer type, not a boolean or an enumeration,"),
        }
    }

    fn overflow(&mut self, op: OverflowOp, call: &Call) -> Checked {
        let operands = self.overflow_operands(call, |parser, pointer| {
            parser.types().pointee(parser.type_of(pointer)).filter(|ty| !ty.is_const() && !ty.is_atomic())
        })?;
        Some(self.effectful_builtin(Builtin::Overflow(op), &operands, Type::BOOL, call.loc))
    }

    fn overflow_predicate(&mut self, op: OverflowOp, call: &Call) -> Checked {
        let [left, right, sample] = self.overflow_operands(call, |parser, sample| Some(parser.type_of(sample)))?;
        let mut ty = self.type_of(sample).unqualified();
        if let Some(field) = self.bit_field(sample) {
            ty = self.unit.types.intern(TypeKind::BitInt { bits: field.width, signed: self.types().is_signed(ty) });
        }
        let pointer = self.unit.types.pointer_to(ty);
        let nowhere = self.integer(0, pointer, call.loc);
        let overflows = self.pure_builtin(Builtin::Overflow(op), &[left, right, nowhere], Type::BOOL, call.loc);
        Some(self.after(self.effects_of(sample), overflows))
    }

    /// The pointer that the variable argument operations take, from the value of a `va_list`.
    pub(super) fn va_list_address(&mut self, list: Expr) -> Checked {
        let loc = self.loc_of(list);
        match self.types().pointee(self.type_of(list)).map(|target| self.types().canonical(target)) {
            Some(target) if target == self.builtins.va_record => return Some(list),
            Some(target) if target == self.plain_char && self.has_traits(list, Traits::LVALUE) => {
                return Some(self.address_of(list, loc));
            }
            _ if self.is_erroneous(list) => {}
            _ => error!(self, loc, "argument is not of type 'va_list'"),
        }
        None
    }

    /// The first variable argument on the stack, which is where a new `va_list` has its overflow area.
    fn next_argument(&mut self, call: &Call) -> Checked {
        const OVERFLOW_AREA: u32 = 2;
        let ([last], loc) = (self.exactly(call)?, call.loc);
        let local = self.artificial(DeclKind::Local(None), self.builtins.va_record, loc);
        let list = self.variable(local, loc);
        let arguments = &[self.address_of(list, loc), last];
        let start = self.va_start(&Call { arguments, ..*call })?;
        let area = self.node(ExprKind::Member(list, OVERFLOW_AREA), Type::VOID_POINTER, loc);
        Some(self.after(Some(start), area))
    }

    fn va_start(&mut self, call: &Call) -> Checked {
        let function =
            self.functions.last().map(|function| (self.unit.decls[function.decl].ty, function.last_parameter));
        let Some((_, last_parameter)) =
            function.filter(|&(ty, _)| self.types().prototype(ty).is_some_and(|prototype| prototype.is_variadic))
        else {
            error!(self, call.loc, "'va_start' used in function with fixed arguments");
            return None;
        };
        let [list, last] = match *call.arguments {
            [list, ..] if call.function.row.name == "c23_va_start" => [list, list],
            _ => self.exactly(call)?,
        };
        if !self.is_since(Standard::C23)
            && !matches!(self.expr_kind(last), ExprKind::Name(decl) if Some(decl) == last_parameter)
        {
            warning!(self, [Varargs], call.loc, "second parameter of 'va_start' not last named argument");
        }
        let list = self.va_list_address(list)?;
        Some(self.effectful_builtin(Builtin::VaStart, &[list], Type::VOID, call.loc))
    }

    fn cpu_test(&mut self, rewrite: Rewrite, call: &Call) -> Checked {
        let name = self.string_literal_of(call.arguments[0]).map(|name| String::from_utf8_lossy(self.unit.text(name)));
        let test = name.and_then(|name| match rewrite {
            Rewrite::CpuIs => CpuModel::named(&name).map(|it| ("__cpu_model", it.offset, u32::MAX, it.value)),
            _ => CpuFeature::named(&name).map(|it| (it.symbol, it.offset, it.mask, it.mask)),
        });
        let Some((symbol, offset, mask, value)) = test else {
            let kind = if rewrite == Rewrite::CpuIs { "processor" } else { "feature" };
            return self.misuse(call, &format!("the argument must be a string literal that names a {kind}"));
        };
        let (words, loc) = (self.unit.types.array_of(Type::UNSIGNED, ArrayLength::Unknown), call.loc);
        let table = self.hidden_declaration(symbol, words, loc);
        self.unit.decls[table].attributes_mut().visibility = Some(rucc_options::Visibility::Hidden);
        let (table, index, mask) = (
            self.reference(table, words, loc),
            self.integer((offset / 4).into(), Type::INT, loc),
            self.integer(mask.into(), Type::UNSIGNED, loc),
        );
        let word = self.subscript(table, index, loc);
        let (bits, value) =
            (self.binary(BinaryOp::And, word, mask, loc), self.integer(value.into(), Type::UNSIGNED, loc));
        Some(self.binary(BinaryOp::Equal, bits, value, loc))
    }
}
