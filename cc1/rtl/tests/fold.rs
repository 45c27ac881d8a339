//! The constant folder, against the host's arithmetic.

use rucc_modes::Mode;
use rucc_options::Flags;
use rucc_rtl::Code::{self, *};
use rucc_rtl::fold;

const ROUNDS: usize = 2000;

/// Of any magnitude and either sign.
fn number(random: &mut fastrand::Rng, width: u32) -> u128 {
    (random.i128(..) >> random.u32(128 - width..128)) as u128
}

fn check(code: Code, (mode, from): (Mode, Mode), operands: [u128; 2], expected: Option<u128>) {
    let found = fold::evaluate(code, mode, from, [operands[0], operands[1], 0], Flags::default());
    assert_eq!(found, expected, "{}:{mode} of {operands:x?}", code.name());
}

macro_rules! integers {
    ($name:ident, $mode:expr, $signed:ty, $unsigned:ty) => {
        #[test]
        fn $name() {
            let mut random = fastrand::Rng::with_seed(1);
            for _ in 0..ROUNDS {
                let [a, b] = [(); 2].map(|()| number(&mut random, <$unsigned>::BITS) as $unsigned);
                let (x, y, count) = (a as $signed, b as $signed, random.u32(..<$unsigned>::BITS));
                let results = [
                    (Plus, Some(a.wrapping_add(b))),
                    (Minus, Some(a.wrapping_sub(b))),
                    (Mult, Some(a.wrapping_mul(b))),
                    (Div, (y != 0).then(|| x.wrapping_div(y) as $unsigned)),
                    (Mod, (y != 0).then(|| x.wrapping_rem(y) as $unsigned)),
                    (Udiv, a.checked_div(b)),
                    (Umod, a.checked_rem(b)),
                    (Neg, Some(a.wrapping_neg())),
                    (Abs, Some(x.unsigned_abs())),
                    (Smin, Some(x.min(y) as $unsigned)),
                    (Umax, Some(a.max(b))),
                    (Not, Some(!a)),
                    (Clz, Some(a.leading_zeros() as $unsigned)),
                    (Ctz, Some(a.trailing_zeros() as $unsigned)),
                    (Clrsb, Some((a.leading_zeros().max(a.leading_ones()) - 1) as $unsigned)),
                    (Popcount, Some(a.count_ones() as $unsigned)),
                    (Bswap, Some(a.swap_bytes())),
                ];
                for (code, result) in results {
                    check(code, ($mode, $mode), [a.into(), b.into()], result.map(Into::into));
                }
                let shifts = [
                    (Ashift, a << count),
                    (Lshiftrt, a >> count),
                    (Ashiftrt, (x >> count) as $unsigned),
                    (Rotate, a.rotate_left(count)),
                    (Rotatert, a.rotate_right(count)),
                ];
                for (code, result) in shifts {
                    check(code, ($mode, $mode), [a.into(), count.into()], Some(result.into()));
                }
                let tests = [
                    (Eq, a == b),
                    (Lt, x < y),
                    (Ge, x >= y),
                    (Leu, a <= b),
                    (Gtu, a > b),
                    (PlusOverflow, x.overflowing_add(y).1),
                    (MinusOverflow, x.overflowing_sub(y).1),
                    (MultOverflow, x.overflowing_mul(y).1),
                    (UmultOverflow, a.overflowing_mul(b).1),
                ];
                for (code, holds) in tests {
                    check(code, (Mode::BI, $mode), [a.into(), b.into()], Some(holds.into()));
                }
                check(SignExtend, (Mode::TI, $mode), [a.into(), 0], Some(x as u128));
                check(Float, (Mode::DF, $mode), [a.into(), 0], Some((x as f64).to_bits().into()));
                check(UnsignedFloat, (Mode::SF, $mode), [a.into(), 0], Some((a as f32).to_bits().into()));
            }
        }
    };
}

integers!(bytes, Mode::QI, i8, u8);
integers!(words, Mode::SI, i32, u32);
integers!(long_words, Mode::DI, i64, u64);
integers!(pairs, Mode::TI, i128, u128);

#[test]
fn doubles() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..ROUNDS {
        let [x, y] = [(); 2].map(|()| (random.f64() - 0.5) * 2f64.powi(random.i32(-60..60)));
        let operands = [x, y].map(|real| real.to_bits().into());
        for (code, result) in [(Plus, x + y), (Minus, x - y), (Mult, x * y), (Div, x / y), (Copysign, x.copysign(y))] {
            check(code, (Mode::DF, Mode::DF), operands, Some(result.to_bits().into()));
        }
        check(Le, (Mode::BI, Mode::DF), operands, Some((x <= y).into()));
        check(Fix, (Mode::DI, Mode::DF), operands, Some((x as i64 as u64).into()));
        check(FloatTruncate, (Mode::SF, Mode::DF), operands, Some((x as f32).to_bits().into()));
    }
}
