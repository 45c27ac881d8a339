//! Conversions and operators on constants.

use super::*;
use rucc_modes::real::{Format, Rounded};

impl Evaluator<'_> {
    pub(super) fn format(&self, ty: Type) -> &'static Format {
        self.types.mode(ty).format()
    }

    fn rounded(&mut self, result: Rounded) -> Constant {
        self.exceptions |= result.status;
        Constant::Float(result.bits)
    }

    fn zero(&self, ty: Type) -> Option<Constant> {
        Some(Constant::from_bytes(self.types, &vec![0; self.types.size(ty)? as usize], ty))
    }

    pub(super) fn convert(&mut self, operand: Typed, to: Type) -> Option<Constant> {
        let types = self.types;
        if types.underlying(to) == Type::BOOL {
            return Some(Constant::Integer(self.truth(&operand)?.into()));
        }
        let (value, from) = operand;
        if types.is_vector(from) || types.is_vector(to) {
            return (!types.is_void(to)).then_some(Constant::from_bytes(types, &value.to_bytes(types, from)?, to));
        }
        if types.is_complex(from) || types.is_complex(to) {
            let mut parts = self.split(&value, from).into_iter();
            let real = self.convert(parts.next()?, types.component(to))?;
            if !types.is_complex(to) {
                return Some(real);
            }
            let imaginary = match parts.next() {
                Some(part) => self.convert(part, types.component(to))?,
                None => self.zero(types.component(to))?,
            };
            return self.join(&[real, imaginary], to);
        }
        if types.is_float(to) {
            let result = match value {
                Constant::Integer(value) => self.format(to).convert_integer(value as u128, types.is_signed(from)),
                Constant::Float(bits) if types.mode(from) == types.mode(to) => return Some(Constant::Float(bits)),
                Constant::Float(bits) => self.format(from).convert(bits, self.format(to)),
                _ => self.format(to).parse(&value.to_big(types, from)?.to_string())?,
            };
            return Some(self.rounded(result));
        }
        if !types.is_scalar(to) {
            return None;
        }
        let bits = types.precision(to);
        match value {
            Constant::Integer(value) if bits <= 128 => Some(Constant::Integer(wrap(types, value, to))),
            Constant::Integer(_) | Constant::Bytes(_) => {
                Some(Constant::from_big(types, &value.to_big(types, from)?, to))
            }
            Constant::Float(float) => {
                let result = self.format(from).to_integer(float, bits.min(128), types.is_signed(to));
                let overflowed = result.status.contains(Status::INVALID_OP);
                self.overflowed |= overflowed;
                let narrow = Type::integer(IntegerRank::Int128, types.is_signed(to));
                if bits > 128 && overflowed {
                    None
                } else {
                    self.convert((Constant::Integer(result.bits as i128), narrow), to)
                }
            }
            Constant::Address(..) => (bits == 64).then_some(value),
            Constant::LabelDifference(..) => (bits <= 64).then_some(value),
        }
    }

    pub(super) fn unary(&mut self, op: UnaryOp, value: Constant, ty: Type) -> Option<Constant> {
        if self.types.component(ty) != ty {
            let conjugates = op == UnaryOp::Complement && self.types.is_complex(ty);
            let parts = self.split(&value, ty).into_iter().enumerate().map(|(index, (part, ty))| match index {
                0 if conjugates => Some(part),
                _ => self.unary(if conjugates { UnaryOp::Negate } else { op }, part, ty),
            });
            let parts: Vec<_> = parts.collect::<Option<_>>()?;
            return self.join(&parts, ty);
        }
        if let Constant::Float(bits) = value {
            return Some(Constant::Float(bits ^ self.format(ty).sign_bit()));
        }
        let (op, start) = if op == UnaryOp::Negate { (BinaryOp::Subtract, 0) } else { (BinaryOp::Xor, -1) };
        let start = self.convert((Constant::Integer(start), Type::INT), ty)?;
        self.binary(op, (start, ty), (value, ty), ty)
    }

    pub(super) fn binary(&mut self, op: BinaryOp, left: Typed, right: Typed, ty: Type) -> Option<Constant> {
        use Constant::*;
        if matches!(op, BinaryOp::PointerAdd | BinaryOp::PointerSubtract | BinaryOp::PointerDifference) {
            return self.pointer_arithmetic(op, left, right.0);
        }
        match (&left.0, &right.0) {
            (Integer(a), Integer(b)) if self.types.precision(left.1) <= 64 => self.narrow_integers(op, *a, *b, ty),
            (Float(a), Float(b)) => self.floats(op, *a, *b, left.1),
            (Address(..) | LabelDifference(..), _) | (_, Address(..) | LabelDifference(..)) => {
                self.symbolic(op, left, right)
            }
            _ if self.types.is_vector(ty) => self.lanewise(op, left, right, ty),
            _ if self.types.is_complex(left.1) || self.types.is_complex(right.1) => self.complex(op, left, right, ty),
            _ => self.wide_integers(op, left, right, ty),
        }
    }

    fn narrow_integers(&mut self, op: BinaryOp, left: i128, right: i128, ty: Type) -> Option<Constant> {
        let exact = match op {
            BinaryOp::Add => left + right,
            BinaryOp::Subtract => left - right,
            BinaryOp::Multiply => left.wrapping_mul(right),
            BinaryOp::Divide => left.checked_div(right)?,
            BinaryOp::Remainder => {
                let quotient = left.checked_div(right)?;
                self.overflowed |= wrap(self.types, quotient, ty) != quotient;
                left % right
            }
            BinaryOp::And => left & right,
            BinaryOp::Or => left | right,
            BinaryOp::Xor => left ^ right,
            BinaryOp::ShiftLeft => wrap(self.types, left << u128::try_from(right).ok()?.min(127), ty),
            BinaryOp::ShiftRight => left >> u128::try_from(right).ok()?.min(127),
            _ => holds(op, Some(left.cmp(&right))).into(),
        };
        let wrapped = wrap(self.types, exact, ty);
        self.overflowed |= wrapped != exact && self.types.is_signed(ty);
        Some(Constant::Integer(wrapped))
    }

    fn wide_integers(&mut self, op: BinaryOp, left: Typed, right: Typed, ty: Type) -> Option<Constant> {
        let (left, right) = (left.0.to_big(self.types, left.1)?, right.0.to_big(self.types, right.1)?);
        let count = || Some(u64::try_from(&right).ok()?.min(self.types.precision(ty).into()));
        let exact = match op {
            BinaryOp::Add => left + right,
            BinaryOp::Subtract => left - right,
            BinaryOp::Multiply => left * right,
            BinaryOp::Divide | BinaryOp::Remainder if right == BigInt::ZERO => return None,
            BinaryOp::Divide => left / right,
            BinaryOp::Remainder => left % right,
            BinaryOp::And => left & right,
            BinaryOp::Or => left | right,
            BinaryOp::Xor => left ^ right,
            BinaryOp::ShiftLeft => left << count()?,
            BinaryOp::ShiftRight => left >> count()?,
            _ => return Some(Constant::Integer(holds(op, Some(left.cmp(&right))).into())),
        };
        let wrapped = Constant::from_big(self.types, &exact, ty);
        self.overflowed |= self.types.is_signed(ty) && !op.is_shift() && wrapped.to_big(self.types, ty)? != exact;
        Some(wrapped)
    }

    fn floats(&mut self, op: BinaryOp, left: u128, right: u128, ty: Type) -> Option<Constant> {
        let format = self.format(ty);
        let result = match op {
            BinaryOp::Add => format.add(left, right),
            BinaryOp::Subtract => format.subtract(left, right),
            BinaryOp::Multiply => format.multiply(left, right),
            BinaryOp::Divide => format.divide(left, right),
            _ => return op.is_comparison().then(|| Constant::Integer(holds(op, format.compare(left, right)).into())),
        };
        Some(self.rounded(result))
    }

    fn lanewise(&mut self, op: BinaryOp, left: Typed, right: Typed, ty: Type) -> Option<Constant> {
        let (lefts, rights) = (self.split(&left.0, left.1), self.split(&right.0, right.1));
        let element = self.types.component(ty);
        let lanes = lefts.into_iter().zip(rights.into_iter().cycle()).map(|(left, right)| {
            let lane = self.binary(op, left, right, element)?;
            if op.is_comparison() { self.unary(UnaryOp::Negate, lane, element) } else { Some(lane) }
        });
        let lanes: Vec<_> = lanes.collect::<Option<_>>()?;
        self.join(&lanes, ty)
    }

    fn complex(&mut self, op: BinaryOp, left: Typed, right: Typed, ty: Type) -> Option<Constant> {
        use BinaryOp::*;
        let part = self.types.component(left.1);
        let (lefts, rights) = (self.split(&left.0, left.1), self.split(&right.0, right.1));
        let zero = self.zero(part)?;
        let (a, c) = (&lefts[0].0, &rights[0].0);
        let (b, d) = (lefts.get(1).map(|b| &b.0), rights.get(1).map(|d| &d.0));
        if op.is_comparison() {
            let mut equal =
                |x: &Constant, y: &Constant| self.binary(Equal, (x.clone(), part), (y.clone(), part), Type::INT);
            let both = [equal(a, c)?, equal(b?, d?)?] == [Constant::Integer(1), Constant::Integer(1)];
            return Some(Constant::Integer((both == (op == Equal)).into()));
        }
        let parts = match (op, b, d) {
            (Subtract, None, Some(d)) => [self.scalars(op, a, c, part)?, self.unary(UnaryOp::Negate, d.clone(), part)?],
            (Add | Subtract, Some(b), Some(d)) => [self.scalars(op, a, c, part)?, self.scalars(op, b, d, part)?],
            (Add | Subtract, ..) => [self.scalars(op, a, c, part)?, b.or(d)?.clone()],
            (_, Some(b), None) => [self.scalars(op, a, c, part)?, self.scalars(op, b, c, part)?],
            (Multiply, None, Some(d)) => [self.scalars(op, a, c, part)?, self.scalars(op, a, d, part)?],
            _ => self.complex_product(op, [a, b.unwrap_or(&zero), c, d?], part)?,
        };
        self.join(&parts, ty)
    }

    fn scalars(&mut self, op: BinaryOp, left: &Constant, right: &Constant, ty: Type) -> Option<Constant> {
        self.binary(op, (left.clone(), ty), (right.clone(), ty), ty)
    }

    /// Multiplies or divides `a + bi` by `c + di`. Floating parts are computed in the widest format.
    fn complex_product(&mut self, op: BinaryOp, parts: [&Constant; 4], part: Type) -> Option<[Constant; 2]> {
        let work = if self.types.is_float(part) { Type::FLOAT128 } else { part };
        let [a, b, c, d] = parts.map(|value| self.convert((value.clone(), part), work));
        let (a, b, c, d) = (a?, b?, c?, d?);
        let mut parts = self.plain_product(op, [&a, &b, &c, &d], work)?;
        let format = self.format(Type::FLOAT128);
        let is_nan =
            |value: &Constant| matches!(value, Constant::Float(bits) if format.category(*bits) == Category::NaN);
        if parts.iter().any(is_nan) {
            self.exceptions |= Status::INVALID_OP;
        }
        if let (true, [Constant::Float(a), Constant::Float(b), Constant::Float(c), Constant::Float(d)]) =
            (parts.iter().all(is_nan), [a, b, c, d])
        {
            parts = self.recovered_product(op, [[a, b], [c, d]]).unwrap_or(parts);
        }
        let [real, imaginary] = parts.map(|value| self.convert((value, work), part));
        Some([real?, imaginary?])
    }

    fn plain_product(&mut self, op: BinaryOp, [a, b, c, d]: [&Constant; 4], work: Type) -> Option<[Constant; 2]> {
        use BinaryOp::*;
        let mut combine = |op, [w, x, y, z]: [&Constant; 4]| {
            let (first, second) = (self.scalars(Multiply, w, x, work)?, self.scalars(Multiply, y, z, work)?);
            self.scalars(op, &first, &second, work)
        };
        if op == Multiply {
            return Some([combine(Subtract, [a, c, b, d])?, combine(Add, [a, d, b, c])?]);
        }
        let (real, imaginary) = (combine(Add, [a, c, b, d])?, combine(Subtract, [b, c, a, d])?);
        let norm = combine(Add, [c, c, d, d])?;
        Some([self.scalars(Divide, &real, &norm, work)?, self.scalars(Divide, &imaginary, &norm, work)?])
    }

    /// The infinity or zero that C11 G.5.1 wants where the plain formula gives two NaNs. The parts are binary128.
    fn recovered_product(&mut self, op: BinaryOp, operands @ [left, right]: [[u128; 2]; 2]) -> Option<[Constant; 2]> {
        let format = self.format(Type::FLOAT128);
        let is = |category, part: &u128| format.category(*part) == category;
        if op == BinaryOp::Divide && right.iter().all(|part| is(Category::Zero, part)) {
            let infinity = format.infinity() | right[0] & format.sign_bit();
            return Some(left.map(|part| Constant::Float(format.multiply(infinity, part).bits)));
        }
        let is_infinite = operands.map(|parts| parts.iter().any(|part| is(Category::Infinity, part)));
        let scale = match (op, is_infinite) {
            (_, [false, false]) | (BinaryOp::Divide, [true, true]) => return None,
            (BinaryOp::Divide, [false, true]) => 0,
            _ => format.infinity(),
        };
        // An infinite operand keeps only its direction.
        let direction = |side: usize, part: u128| match format.category(part) {
            Category::Infinity => part & format.sign_bit() | format.convert_integer(1, false).bits,
            category if is_infinite[side] || category == Category::NaN && op == BinaryOp::Multiply => {
                part & format.sign_bit()
            }
            _ => part,
        };
        let [[a, b], [c, d]] = [0, 1].map(|side| operands[side].map(|part| Constant::Float(direction(side, part))));
        let parts = self.plain_product(op, [&a, &b, &c, &d], Type::FLOAT128)?;
        let [real, imaginary] =
            parts.map(|part| self.scalars(BinaryOp::Multiply, &Constant::Float(scale), &part, Type::FLOAT128));
        Some([real?, imaginary?])
    }

    fn pointer_arithmetic(&mut self, op: BinaryOp, (pointer, ty): Typed, other: Constant) -> Option<Constant> {
        let size = self.types.size(self.types.pointee(ty)?)? as i64;
        match (op, pointer, other) {
            (BinaryOp::PointerDifference, left, right) => match difference(left, right)? {
                Constant::Integer(bytes) => Some(Constant::Integer((bytes as i64).checked_div(size)?.into())),
                labels => (size == 1).then_some(labels),
            },
            (_, pointer, Constant::Integer(count)) => {
                let step = if op == BinaryOp::PointerAdd { size } else { size.wrapping_neg() };
                displaced(pointer, (count as i64).wrapping_mul(step))
            }
            _ => None,
        }
    }

    /// An operation with an operand that only the linker knows.
    fn symbolic(&mut self, op: BinaryOp, left: Typed, right: Typed) -> Option<Constant> {
        use Constant::Integer;
        match (op, &left.0, &right.0) {
            (BinaryOp::Add, address, Integer(bytes)) | (BinaryOp::Add, Integer(bytes), address) => {
                displaced(address.clone(), *bytes as i64)
            }
            (BinaryOp::Subtract, _, Integer(bytes)) => displaced(left.0, (*bytes as i64).wrapping_neg()),
            (BinaryOp::Subtract, ..) => match difference(left.0, right.0)? {
                Integer(bytes) => Some(Integer(wrap(self.types, bytes, left.1))),
                labels => Some(labels),
            },
            (_, address, Integer(0)) | (_, Integer(0), address) if op.is_comparison() => {
                self.truth(&(address.clone(), left.1))?;
                let order = if right.0 == Integer(0) { Ordering::Greater } else { Ordering::Less };
                let is_ordered = !self.types.is_signed(left.1) || matches!(op, BinaryOp::Equal | BinaryOp::NotEqual);
                is_ordered.then(|| Integer(holds(op, Some(order)).into()))
            }
            (BinaryOp::Equal | BinaryOp::NotEqual, left, right) if self.are_apart(left, right) => {
                Some(Integer((op == BinaryOp::NotEqual).into()))
            }
            _ => match difference(left.0, right.0)? {
                Integer(bytes) if op.is_comparison() => Some(Integer(holds(op, Some(bytes.cmp(&0))).into())),
                _ => None,
            },
        }
    }
}

pub(super) fn displaced(address: Constant, bytes: i64) -> Option<Constant> {
    match address {
        Constant::Integer(value) => Some(Constant::Integer(((value as i64).wrapping_add(bytes) as u64).into())),
        Constant::Address(base, offset) => Some(Constant::Address(base, offset.wrapping_add(bytes))),
        Constant::LabelDifference(to, from, offset) => {
            Some(Constant::LabelDifference(to, from, offset.wrapping_add(bytes)))
        }
        _ => None,
    }
}

fn difference(left: Constant, right: Constant) -> Option<Constant> {
    use {AddressBase::Label, Constant::*};
    match (left, right) {
        (Integer(left), Integer(right)) => Some(Integer(left - right)),
        (Address(base, left), Address(other, right)) if base == other => Some(Integer(left.wrapping_sub(right).into())),
        (Address(Label(to), left), Address(Label(from), right)) => {
            Some(LabelDifference(to, from, left.wrapping_sub(right)))
        }
        _ => None,
    }
}
