//! Numbers, character constants and string literals, with their types (C17 6.4.4, 6.4.5).

use crate::prelude::*;
use num_bigint::BigInt;
use rucc_modes::real::{Category, Status};
use rucc_tokens::literal::{self, Encoding, FloatSuffix, IntegerLength, NumberKind};

impl Parser<'_> {
    pub(crate) fn number(&mut self) -> Expr {
        let Token { name, loc, .. } = self.advance();
        if let Some(value) = self.plain_int(name) {
            return self.node(ExprKind::Integer(value.into()), Type::INT, loc);
        }
        let number = match self.numbers.get(&name) {
            Some(&(kind, ty)) => self.node(kind, ty, loc),
            None => self.read_number(name, loc),
        };
        if self.types().is_float(self.type_of(number)) {
            self.with_traits(number, Traits::FLOAT_LITERAL)
        } else {
            number
        }
    }

    /// The value of the commonest kind of number: an `int` in decimal or hexadecimal, without a suffix.
    #[inline]
    pub(crate) fn plain_int(&self, spelling: Name) -> Option<i32> {
        let (digits, radix) = match self.reader.names.bytes(spelling) {
            [b'0', b'x', digits @ ..] if !digits.is_empty() => (digits, 16),
            digits @ ([b'0'] | [b'1'..=b'9', ..]) => (digits, 10),
            _ => return None,
        };
        digits.iter().try_fold(0i32, |value, &digit| {
            value.checked_mul(radix as i32)?.checked_add(char::from(digit).to_digit(radix)? as i32)
        })
    }

    fn read_number(&mut self, name: Name, loc: Loc) -> Expr {
        let mut complaints = Vec::new();
        let number = literal::number(self.reader.names.bytes(name), self.options, &mut complaints);
        let (is_clean, reports) = (complaints.is_empty(), self.report_count);
        self.report_complaints(complaints, loc);
        let Some(number) = number else { return self.error_node(loc) };
        let mut value = match number.kind {
            NumberKind::Integer { value, digits, radix, unsigned, length: IntegerLength::BitPrecise } => {
                let value = value.map(BigInt::from).or_else(|| BigInt::parse_bytes(digits.as_bytes(), radix));
                self.bit_precise_constant(&value.unwrap_or_default(), unsigned, loc)
            }
            NumberKind::Integer { value, radix, unsigned, length, .. } => {
                self.integer_literal(value, radix, unsigned, length, loc)
            }
            NumberKind::Float { text, suffix } => self.float_literal(&text, suffix, loc),
        };
        if number.imaginary && !self.is_erroneous(value) {
            let part = self.type_of(value);
            let (zero, ty) = (self.zero_of(part, loc), self.complex_of(part));
            value = self.folded(ExprKind::MakeComplex(zero, value), ty, loc);
        }
        if is_clean && reports == self.report_count {
            self.numbers.insert(name, (self.expr_kind(value), self.type_of(value)));
        }
        value
    }

    fn integer_literal(
        &mut self,
        value: Option<u128>,
        radix: u32,
        unsigned: bool,
        length: IntegerLength,
        loc: Loc,
    ) -> Expr {
        use IntegerRank::*;
        if value.is_none_or(|value| value > u64::MAX.into()) {
            violation!(self, loc, "integer constant is too large for its type");
        }
        let value = value.unwrap_or(0) as u64;
        let ranks = match length {
            IntegerLength::Plain => &[Int, Long][..],
            IntegerLength::Long => &[Long],
            _ => &[LongLong],
        };
        let may_be_unsigned = |rank| unsigned || radix != 10 || rank == Long && !self.is_since(Standard::C99);
        let ty = ranks.iter().find_map(|&rank| match u64::BITS - value.leading_zeros() {
            bits if bits < rank.bits() && !unsigned => Some(Type::integer(rank, true)),
            bits if bits <= rank.bits() && may_be_unsigned(rank) => Some(Type::integer(rank, false)),
            _ => None,
        });
        if ty.is_none() {
            violation!(self, loc, "integer constant is so large that it is unsigned");
        }
        self.integer(value.into(), ty.unwrap_or(Type::INT128), loc)
    }

    fn bit_precise_constant(&mut self, value: &BigInt, unsigned: bool, loc: Loc) -> Expr {
        let bits = value.bits().max(1) + u64::from(!unsigned);
        if bits > crate::declarations::WIDEST_BIT_INT as u64 {
            return invalid!(self, loc, "integer constant is too large for '_BitInt'");
        }
        let ty = self.unit.types.intern(TypeKind::BitInt { bits: bits as u32, signed: !unsigned });
        self.literal(&Constant::from_big(self.types(), value, ty), ty, loc)
    }

    fn float_literal(&mut self, text: &str, suffix: FloatSuffix, loc: Loc) -> Expr {
        let kind = match suffix {
            FloatSuffix::None if self.options.has(rucc_options::Flag::SinglePrecisionConstant) => FloatKind::Float,
            FloatSuffix::None => FloatKind::Double,
            FloatSuffix::Float => FloatKind::Float,
            FloatSuffix::LongDouble | FloatSuffix::Float80 => FloatKind::LongDouble,
            FloatSuffix::Float16 => FloatKind::Float16,
            FloatSuffix::Float32 => FloatKind::Float32,
            FloatSuffix::Float64 => FloatKind::Float64,
            FloatSuffix::Float128 | FloatSuffix::Quad => FloatKind::Float128,
            FloatSuffix::Float32x => FloatKind::Float32x,
            FloatSuffix::Float64x => FloatKind::Float64x,
            FloatSuffix::Decimal => return invalid!(self, loc, "decimal floating constants are not supported"),
        };
        let (ty, format) = (self.unit.types.intern(TypeKind::Float(kind)), kind.mode().format());
        let Some(parsed) = format.parse(text) else { return invalid!(self, loc, "invalid floating constant") };
        if parsed.status.contains(Status::OVERFLOW) {
            warning!(self, [Overflow], loc, "floating constant exceeds range of {}", self.quoted(ty));
        } else if parsed.status.contains(Status::UNDERFLOW) && format.category(parsed.bits) == Category::Zero {
            warning!(self, [Overflow], loc, "floating constant truncated to zero");
        }
        self.literal(&Constant::Float(parsed.bits), ty, loc)
    }

    /// The zero of a scalar type.
    pub(crate) fn zero_of(&mut self, ty: Type, loc: Loc) -> Expr {
        let zero = self.integer(0, Type::INT, loc);
        self.convert(zero, ty)
    }

    fn code_unit_type(&self, encoding: Encoding) -> Type {
        match encoding {
            Encoding::Plain => self.plain_char,
            Encoding::Utf8 if !self.is_since(Standard::C23) => self.plain_char,
            _ => Type::integer_of_size(encoding.unit_size(self.options) as u64, !encoding.is_unsigned(self.options))
                .unwrap_or(Type::ERROR),
        }
    }

    pub(super) fn character(&mut self) -> Expr {
        let Token { name, loc, .. } = self.advance();
        let (spelling, mut complaints) = (self.reader.names.bytes(name), Vec::new());
        let (value, encoding) = (literal::character(spelling, self.options, &mut complaints), Encoding::of(spelling));
        self.report_complaints(complaints, loc);
        let ty = if encoding == Encoding::Plain { Type::INT } else { self.code_unit_type(encoding) };
        self.integer(value.into(), ty, loc)
    }

    /// Joins the adjacent literals.
    pub(crate) fn string_literal(&mut self) -> Expr {
        let (loc, mut encoding) = (self.token.loc, Encoding::Plain);
        let mut tokens = SmallVec::<[Token; 4]>::new();
        while self.at(TokenKind::String) {
            match Encoding::of(self.reader.names.bytes(self.token.name)) {
                Encoding::Plain => {}
                other if encoding == Encoding::Plain || encoding == other => encoding = other,
                _ => error!(self, self.token.loc, "unsupported non-standard concatenation of string literals"),
            }
            tokens.push(self.advance());
        }
        let mut units = Vec::new();
        for token in tokens {
            let mut complaints = Vec::new();
            literal::append_string(
                self.reader.names.bytes(token.name),
                encoding,
                self.options,
                &mut units,
                &mut complaints,
            );
            self.report_complaints(complaints, token.loc);
        }
        units.resize(units.len() + encoding.unit_size(self.options), 0);
        let string = self.unit.strings.push(units.into());
        let mut element = self.code_unit_type(encoding);
        if self.diagnostics.is_on(Warning::WriteStrings) {
            element = self.unit.types.qualified(element, Qualifiers::CONST);
        }
        self.string_node(string, element, loc)
    }

    pub(crate) fn string_node(&mut self, string: StringId, element: Type, loc: Loc) -> Expr {
        let length = self.unit.strings[string].len() as u64 / self.types().size(element).unwrap_or(1);
        let ty = self.unit.types.array_of(element, ArrayLength::Fixed(length));
        self.place(ExprKind::String(string), ty, loc)
    }

    pub(crate) fn narrow_string(&mut self) -> Syntax<StringId> {
        if !self.at(TokenKind::String) {
            return self.expected("string literal");
        }
        let literal = self.string_literal();
        if self.types().size(self.types().innermost_element(self.type_of(literal))) != Some(1) {
            error!(self, self.loc_of(literal), "a wide string is invalid in this context");
        }
        self.string_literal_of(literal).ok_or(Abandoned)
    }

    /// The literal that `expr` is, or points to the start of.
    pub(crate) fn string_literal_of(&self, expr: Expr) -> Option<StringId> {
        match self.expr_kind(expr) {
            ExprKind::String(string) => Some(string),
            ExprKind::AddressOf(inner) | ExprKind::Convert(inner) => self.string_literal_of(inner),
            _ => None,
        }
    }

    pub(crate) fn add_string(&mut self, text: &[u8]) -> StringId {
        self.unit.strings.push([text, &[0]].concat().into())
    }

    pub(crate) fn string_of_name(&mut self, name: Name) -> StringId {
        self.unit.strings.push([self.reader.names.bytes(name), &[0]].concat().into())
    }
}
