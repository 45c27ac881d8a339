//! The builtins on real and complex floating values.

use super::calls::{Call, Checked};
use crate::prelude::*;
use rucc_builtins::{Builtin, BuiltinFunction, FloatTest, Rewrite};

/// A NaN's payload, as `strtoull` reads it with base 0.
fn payload(text: &[u8]) -> Option<u128> {
    match std::str::from_utf8(text).ok()? {
        "" => Some(0),
        text if let Some(digits) = text.strip_prefix("0x").or(text.strip_prefix("0X")) => {
            u128::from_str_radix(digits, 16).ok()
        }
        text => u128::from_str_radix(text, if text.starts_with('0') { 8 } else { 10 }).ok(),
    }
}

impl Parser<'_> {
    pub(super) fn float_predicate(&mut self, builtin: Builtin, call: &Call) -> Checked {
        let [left, right] = if matches!(builtin, Builtin::TestFloat(_)) {
            [self.exactly::<1>(call)?[0]; 2]
        } else {
            self.exactly(call)?
        };
        let (left, right) = (self.type_of(left), self.type_of(right));
        let ty = if self.types().is_real(left) && self.types().is_real(right) {
            self.common_type(left, right)
        } else {
            Type::ERROR
        };
        if !self.types().is_float(ty) {
            return self.misuse(call, "non-floating-point argument");
        }
        let operands: SmallVec<[Expr; 2]> = call.arguments.iter().map(|&argument| self.convert(argument, ty)).collect();
        Some(self.pure_builtin(builtin, &operands, Type::INT, call.loc))
    }

    pub(super) fn rewritten_float(&mut self, rewrite: Rewrite, call: &Call) -> Checked {
        let &Call { arguments, result, loc, .. } = call;
        Some(match rewrite {
            Rewrite::Infinity => {
                self.literal(&Constant::Float(self.types().mode(result).format().infinity()), result, loc)
            }
            Rewrite::Nan { is_signaling } => {
                match self.string_literal_of(arguments[0]).and_then(|text| payload(self.unit.text(text))) {
                    Some(payload) => self.literal(
                        &Constant::Float(self.types().mode(result).format().nan(payload, is_signaling)),
                        result,
                        loc,
                    ),
                    None => {
                        let callee = self.library_function(call.function, loc)?;
                        self.call(callee, &mut [arguments[0]], loc)
                    }
                }
            }
            Rewrite::RealPart | Rewrite::ImaginaryPart => {
                let part = self.complex_part(arguments[0], rewrite == Rewrite::ImaginaryPart, loc);
                self.cast(part, result, loc)
            }
            Rewrite::Conjugate => self.folded(ExprKind::Unary(UnaryOp::Complement, arguments[0]), result, loc),
            Rewrite::Complex => {
                let [real, imaginary] = self.exactly(call)?;
                let part = self.type_of(real);
                if !self.types().is_float(part) || !self.types().compatible(part, self.type_of(imaginary)) {
                    return self.misuse(call, "the operands must have one real floating type");
                }
                pedantic!(self, before C99, loc, "ISO C90 does not support complex types");
                let ty = self.complex_of(part);
                self.folded(ExprKind::MakeComplex(real, imaginary), ty, loc)
            }
            Rewrite::FloatClass => self.float_class(call)?,
            Rewrite::RoundedBy(family) => {
                let function = BuiltinFunction::named(
                    format!("__builtin_{family}{}", call.function.suffix).as_bytes(),
                    self.options,
                );
                let callee = self.library_function(function.expect("the table has the family"), loc)?;
                let rounded = self.call(callee, &mut [arguments[0]], loc);
                self.convert(rounded, result)
            }
            _ => self.type_generic_call(call)?,
        })
    }

    fn float_class(&mut self, call: &Call) -> Checked {
        let ([nan, infinite, normal, subnormal, zero, value], loc) = (self.exactly(call)?, call.loc);
        if !self.types().is_float(self.type_of(value)) {
            return self.misuse(call, "non-floating-point argument");
        }
        let (value, effects) = self.stabilized(value);
        let mut class = self.conditional(value, [subnormal, zero], loc, loc);
        for (test, answer) in [(FloatTest::Normal, normal), (FloatTest::Infinite, infinite), (FloatTest::Nan, nan)] {
            let holds = self.pure_builtin(Builtin::TestFloat(test), &[value], Type::INT, loc);
            class = self.conditional(holds, [answer, class], loc, loc);
        }
        let class = self.cast(class, Type::INT, loc);
        Some(self.after(effects, class))
    }

    fn parameters_of(&self, pointer: Expr) -> Option<&[Type]> {
        self.types().prototype(self.types().pointee(self.type_of(pointer))?)?.params.as_deref()
    }

    /// `__builtin_tgmath (functions..., arguments...)` calls the function that C's rules for `<tgmath.h>` pick.
    fn type_generic_call(&mut self, call: &Call) -> Checked {
        let count = call.arguments.first().and_then(|&first| self.parameters_of(first)).map_or(0, <[Type]>::len);
        let (functions, arguments) = call.arguments.split_at(call.arguments.len().saturating_sub(count));
        let signatures: Option<Vec<&[Type]>> = functions
            .iter()
            .map(|&function| self.parameters_of(function).filter(|params| params.len() == count))
            .collect();
        let Some(signatures) = signatures.filter(|signatures| signatures.len() > 1 && count > 0) else {
            return self.misuse(call, "the first arguments must be functions with like prototypes");
        };
        let types = self.types();
        let is_generic = |&index: &usize| {
            signatures.iter().any(|params| types.canonical(params[index]) != types.canonical(signatures[0][index]))
        };
        let generic: Vec<usize> = (0..count).filter(is_generic).collect();
        let given = || generic.iter().map(|&index| self.type_of(arguments[index]));
        // Functions that all round to one `_FloatN` type take an integer as a `_Float64`.
        let result_of =
            |&function: &Expr| Some(types.kind(types.prototype(types.pointee(self.type_of(function))?)?.result));
        let narrows_to = |kind| functions.iter().all(|function| result_of(function) == Some(TypeKind::Float(kind)));
        let takes_float64 = |params: &&[Type]| types.kind(params[0]) == TypeKind::Float(FloatKind::Float64);
        let of_integer = match signatures.iter().copied().find(takes_float64) {
            Some(params)
                if [FloatKind::Float16, FloatKind::Float32, FloatKind::Float32x].into_iter().any(narrows_to) =>
            {
                params[0]
            }
            _ => Type::DOUBLE,
        };
        let real_of = |ty| if types.is_float(types.component(ty)) { types.component(ty) } else { of_integer };
        let real = given().map(real_of).reduce(|left, right| types.common_real(left, right)).unwrap_or(Type::DOUBLE);
        let is_complex = given().any(|ty| types.is_complex(ty));
        let misfit = |params: &[Type]| {
            let ty = params[*generic.first()?];
            let part = types.canonical(types.component(ty));
            let is_wide_enough =
                types.mode(types.common_real(part, real)) == types.mode(part) && (types.is_complex(ty) || !is_complex);
            is_wide_enough.then(|| (part != types.canonical(real), types.is_complex(ty), types.size(part)))
        };
        let best = signatures
            .iter()
            .zip(functions)
            .filter_map(|(params, &function)| Some((misfit(params)?, function)))
            .min_by_key(|&(misfit, _)| misfit);
        match best {
            Some((_, function)) => Some(self.call(function, &mut arguments.to_vec(), call.loc)),
            None => self.misuse(call, "no function matches the arguments"),
        }
    }
}
