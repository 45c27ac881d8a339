//! `__builtin_convertvector`, in steps that each double or halve the size of the lanes.

use super::part_mode;
use crate::function::Expander;
use crate::objects::{Operand, Shape, Typed};
use rucc_modes::Mode;
use rucc_rtl::{Code, Insn, Value};
use rucc_tree::Type;

/// An operation, and the mode of the lanes that it gives.
type Step = (Code, Mode);

/// The steps between two kinds of lane, each with whether it is signed, if the target's vectors can take them all.
fn steps((from, is_signed): (Mode, bool), (to, gives_signed): (Mode, bool)) -> Option<Vec<Step>> {
    use Mode::*;
    let resize = |from: Mode, to: Mode| -> Vec<Step> {
        let between = [QI, HI, SI, DI].into_iter().filter(move |&mode| mode != from);
        let between =
            between.filter(|mode| (from.size().min(to.size())..=from.size().max(to.size())).contains(&mode.size()));
        match from.size() < to.size() {
            true => between.map(|mode| (Code::SignExtend.with_sign(is_signed), mode)).collect(),
            false => between.rev().map(|mode| (Code::Truncate, mode)).collect(),
        }
    };
    let fits_int = |mode: Mode, is_signed| matches!(mode, QI | HI) || mode == SI && is_signed;
    Some(match (from, to) {
        (QI | HI | SI | DI, QI | HI | SI | DI) => resize(from, to),
        (SF, DF) => vec![(Code::FloatExtend, DF)],
        (DF, SF) => vec![(Code::FloatTruncate, SF)],
        (SI, SF) => vec![(Code::Float.with_sign(is_signed), SF)],
        (_, SF | DF) if fits_int(from, is_signed) => [resize(from, SI), vec![(Code::Float, to)]].concat(),
        (SF | DF, _) if fits_int(to, gives_signed) => [vec![(Code::Fix, SI)], resize(SI, to)].concat(),
        _ => return None,
    })
}

impl Expander<'_, '_> {
    pub fn convert_vector(&mut self, operand: Typed, to: Type) -> Operand {
        let (from_type, to_type) = (self.inner_type(operand.ty), self.inner_type(to));
        let [from, into] = [from_type, to_type].map(|lane| (self.types.mode(lane), self.types.is_signed(lane)));
        if from.0 == into.0 {
            return self.reinterpret(operand, to);
        }
        let steps = steps(from, into).unwrap_or_default();
        let counts = steps.iter().map(|&(_, lane)| self.part_lanes(to, lane).min(self.part_lanes(to, from.0)));
        let count = counts.min().unwrap_or(1);
        let convert = |this: &mut Self, part| match count {
            1 => this.convert_scalar(part, from_type, to_type),
            _ => steps.iter().fold(part, |part, &step| this.convert_part(part, step, count)),
        };
        if let (Operand::Scalar(whole), Shape::Scalar(_), true) =
            (operand.value, self.shape(to), count == self.lane_count(to))
        {
            return Operand::Scalar(convert(self, whole));
        }
        let source = self.in_memory(operand);
        self.build_vector(to, count, |this, index| {
            let part = this.load_part(source, from.0, count, index);
            convert(this, part)
        })
    }

    /// Converts the first `count` lanes.
    fn convert_part(&mut self, part: Value, (code, lane): Step, count: u32) -> Value {
        let (from, mode) = (self.rtl.mode(part), part_mode(lane, count).expect("the steps have vector modes"));
        let name = match code {
            _ if from.lanes() == mode.lanes() => return self.rtl.convert(code, mode, part),
            Code::FloatExtend => "_mm_cvtps_pd",
            Code::FloatTruncate => "_mm_cvtpd_ps",
            Code::Float => "_mm_cvtepi32_pd",
            Code::Fix => "_mm_cvttpd_epi32",
            Code::Truncate => {
                let inputs = [self.rtl.reinterpret(part, mode), self.rtl.constant(mode, 0)];
                return self.permute(inputs, (0..mode.lanes()).map(|at| 2 * at));
            }
            _ => {
                let zeros = self.rtl.constant(from, 0);
                let above = match code {
                    Code::SignExtend => self.rtl.emit(Insn::new(Code::Lt, from, &[part, zeros])),
                    _ => zeros,
                };
                let pairs = self.permute([part, above], (0..from.lanes()).map(|at| at / 2 + at % 2 * from.lanes()));
                return self.rtl.reinterpret(pairs, mode);
            }
        };
        self.rtl.intrinsic(name, &[part], mode)
    }
}
