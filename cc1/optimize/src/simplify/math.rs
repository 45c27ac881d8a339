//! Folds calls of `<math.h>` functions.

use super::Simplifier;
use rucc_builtins::Library;
use rucc_modes::Mode;
use rucc_modes::real::Round;
use rucc_options::Flag;
use rucc_rtl::{Code, Facts, Value, fold};

impl Simplifier<'_> {
    /// Whether results may be rounded differently, and special values and `errno` do not matter.
    fn is_math_loose(&self) -> bool {
        self.has(Flag::AssociativeMath) && self.has(Flag::FiniteMathOnly) && !self.has(Flag::MathErrno)
    }

    pub(super) fn fold_math(&mut self, function: Library, mode: Mode, args: &[Value]) -> Option<Value> {
        if args.iter().any(|&arg| self.mode(arg) != mode) {
            return None;
        }
        let direction = match (function, args) {
            (Library::Floor, [_]) => Round::TowardNegative,
            (Library::Ceil, [_]) => Round::TowardPositive,
            (Library::Trunc, [_]) => Round::TowardZero,
            (Library::Round, [_]) => Round::NearestTiesToAway,
            (Library::RoundEven, [_]) => Round::NearestTiesToEven,
            (Library::Rint | Library::NearbyInt, [_]) if !self.has(Flag::RoundingMath) => Round::NearestTiesToEven,
            (Library::Sqrt, &[operand]) => {
                let operands = [self.constant_bits(operand)?, 0, 0];
                return fold::evaluate(Code::Sqrt, mode, mode, operands, self.options.flags)
                    .map(|root| self.constant(mode, root));
            }
            (Library::Pow, &[base, exponent]) => {
                return match self.real(exponent)? {
                    1.0 => Some(base),
                    2.0 => Some(self.build(Code::Mult, &[base, base], Facts::empty())),
                    0.0 => Some(self.constant(mode, mode.format().convert_integer(1, false).bits)),
                    0.5 if self.is_math_loose() && mode.size() <= 8 => {
                        Some(self.build(Code::Sqrt, &[base], Facts::empty()))
                    }
                    count @ (3.0 | 4.0) if self.is_math_loose() => {
                        let square = self.build(Code::Mult, &[base, base], Facts::empty());
                        Some(self.build(
                            Code::Mult,
                            &[square, if count == 3.0 { base } else { square }],
                            Facts::empty(),
                        ))
                    }
                    _ => None,
                };
            }
            (Library::Fmin | Library::Fmax, &[left, right]) if self.has(Flag::FiniteMathOnly) && mode.size() <= 8 => {
                let code = if function == Library::Fmin { Code::Smin } else { Code::Smax };
                return Some(self.build(code, &[left, right], Facts::empty()));
            }
            (Library::Fmin | Library::Fmax, &[left, right]) => {
                let is_less = self.real(left)?.total_cmp(&self.real(right)?).is_lt();
                return Some(if is_less == (function == Library::Fmin) { left } else { right });
            }
            _ => return None,
        };
        let rounded = mode.format().round_to_integral(self.constant_bits(args[0])?, direction);
        Some(self.constant(mode, rounded.bits))
    }
}
