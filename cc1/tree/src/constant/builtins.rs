//! Builtins with constant arguments.

use super::*;
use rucc_builtins::{BitCount, Builtin, FloatTest, OverflowOp, QuietComparison};

impl Evaluator<'_> {
    pub(super) fn builtin(&mut self, builtin: Builtin, arguments: &[Expr], ty: Type) -> Option<Constant> {
        use Constant::{Float, Integer};
        let arguments: Vec<Typed> = arguments.iter().map(|&argument| self.typed(argument)).collect::<Option<_>>()?;
        Some(match (builtin, &arguments[..]) {
            (Builtin::Expect, [(value, _), ..]) => value.clone(),
            (Builtin::CountBits(count), &[(Integer(value), from)]) => {
                Integer(count_bits(count, value, self.types.precision(from)).into())
            }
            (Builtin::ByteSwap, &[(Integer(value), _)]) => {
                Integer(((value as u128).swap_bytes() >> (128 - self.types.precision(ty))) as i128)
            }
            (Builtin::Abs, &[(Integer(value), _)]) => Integer(wrap(self.types, value.wrapping_abs(), ty)),
            (Builtin::Overflow(op), [left, right, (Integer(0), pointer)]) => {
                let (left, right) = (left.0.to_big(self.types, left.1)?, right.0.to_big(self.types, right.1)?);
                let exact = match op {
                    OverflowOp::Add => left + right,
                    OverflowOp::Subtract => left - right,
                    OverflowOp::Multiply => left * right,
                };
                let result = self.types.pointee(*pointer)?;
                Integer((Constant::from_big(self.types, &exact, result).to_big(self.types, result)? != exact).into())
            }
            (Builtin::Fabs, &[(Float(bits), _)]) => Float(bits & !self.format(ty).sign_bit()),
            (Builtin::Copysign, &[(Float(magnitude), _), (Float(sign), _)]) => {
                Float(magnitude ^ ((magnitude ^ sign) & self.format(ty).sign_bit()))
            }
            (Builtin::TestFloat(test), &[(Float(bits), from)]) => Integer(self.test_float(test, bits, from)),
            (Builtin::CompareQuietly(comparison), &[(Float(left), from), (Float(right), _)]) => {
                let order = self.format(from).compare(left, right);
                Integer(i128::from(match comparison {
                    QuietComparison::Greater => holds(BinaryOp::Greater, order),
                    QuietComparison::GreaterEqual => holds(BinaryOp::GreaterEqual, order),
                    QuietComparison::Less => holds(BinaryOp::Less, order),
                    QuietComparison::LessEqual => holds(BinaryOp::LessEqual, order),
                    QuietComparison::LessGreater => order.is_some_and(Ordering::is_ne),
                    QuietComparison::Unordered => order.is_none(),
                }))
            }
            _ => return None,
        })
    }

    fn test_float(&self, test: FloatTest, bits: u128, ty: Type) -> i128 {
        let format = self.format(ty);
        let (category, is_negative) = (format.category(bits), bits & format.sign_bit() != 0);
        i128::from(match test {
            FloatTest::InfiniteSign if category == Category::Infinity && is_negative => return -1,
            FloatTest::Infinite | FloatTest::InfiniteSign => category == Category::Infinity,
            FloatTest::Nan => category == Category::NaN,
            FloatTest::Finite => matches!(category, Category::Normal | Category::Zero),
            FloatTest::Normal => category == Category::Normal && !format.is_subnormal(bits),
            FloatTest::SignBit => is_negative,
        })
    }
}

fn count_bits(count: BitCount, value: i128, width: u32) -> u32 {
    let leading_zeros = |value: i128| (value << (128 - width)).leading_zeros().min(width);
    let ones = (value << (128 - width)).count_ones();
    match count {
        BitCount::LeadingZeros => leading_zeros(value),
        BitCount::TrailingZeros => value.trailing_zeros().min(width),
        BitCount::RedundantSigns => leading_zeros(if value < 0 { !value } else { value }) - 1,
        BitCount::FirstSet if value == 0 => 0,
        BitCount::FirstSet => value.trailing_zeros() + 1,
        BitCount::Ones => ones,
        BitCount::Parity => ones & 1,
    }
}
