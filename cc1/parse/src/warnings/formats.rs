//! The format strings of `printf` and `scanf`, against their arguments.

use crate::attributes::Attribute;
use crate::prelude::*;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Dialect {
    Printf,
    Scanf,
}

/// Which arguments of a function are its format and the values for it.
#[derive(Clone, Copy)]
pub(super) struct FormatUse {
    pub dialect: Dialect,
    pub format: usize,
    /// `None` if they come in a `va_list`.
    pub first_value: Option<usize>,
}

/// One conversion specification, after its `%`.
struct Conversion<'t> {
    text: &'t [u8],
    stars: usize,
    /// It has `scanf`'s `m`.
    allocates: bool,
    length: &'t [u8],
    letter: u8,
}

impl<'t> Conversion<'t> {
    /// `None` if the text ends first.
    fn read(text: &'t [u8], dialect: Dialect) -> Option<Self> {
        let end_of =
            |start: usize, set: &[u8]| start + text[start..].iter().take_while(|byte| set.contains(byte)).count();
        let flags_end = end_of(0, b"-+ #'I0123456789.*$");
        let allocates = dialect == Dialect::Scanf && text.get(flags_end) == Some(&b'm');
        let length_start = flags_end + usize::from(allocates);
        let length_end = end_of(length_start, b"hlLqjzZtHD");
        let (letter, mut end) = (*text.get(length_end)?, length_end + 1);
        if letter == b'[' && dialect == Dialect::Scanf {
            // The first member of the set may be `]`.
            end += 1 + usize::from(text.get(end) == Some(&b'^'));
            end += 1 + text.get(end..)?.iter().position(|&byte| byte == b']')?;
        }
        let stars = text[..flags_end].iter().filter(|&&byte| byte == b'*').count();
        Some(Self { text: &text[..end], stars, allocates, length: &text[length_start..length_end], letter })
    }

    /// The type of the value that is printed or scanned, or of an element of it. `None` for what gcc does not know.
    fn value_type(&self, dialect: Dialect, plain_char: Type) -> Option<Type> {
        let rank = match self.length {
            b"hh" => IntegerRank::Char,
            b"h" => IntegerRank::Short,
            b"" => IntegerRank::Int,
            b"l" | b"j" | b"z" | b"Z" | b"t" => IntegerRank::Long,
            b"ll" | b"L" | b"q" => IntegerRank::LongLong,
            _ => return None,
        };
        Some(match (self.letter, self.length) {
            (b'd' | b'i' | b'n', _) => Type::integer(rank, true),
            (b'o' | b'u' | b'x' | b'X' | b'b' | b'B', _) => Type::integer(rank, false),
            (b'a' | b'A' | b'e' | b'E' | b'f' | b'F' | b'g' | b'G', length) => match length {
                b"" if dialect == Dialect::Scanf => Type::FLOAT,
                b"" | b"l" => Type::DOUBLE,
                b"L" => Type::LONG_DOUBLE,
                _ => return None,
            },
            (b'c' | b's' | b'[', b"") => plain_char,
            (b'c' | b's' | b'[', b"l") | (b'C' | b'S', b"") => Type::INT,
            (b'p', b"") => Type::VOID_POINTER,
            _ => return None,
        })
    }
}

impl Parser<'_> {
    pub(super) fn check_format(&mut self, usage: FormatUse, arguments: &[Expr]) {
        let Some(&format) = arguments.get(usage.format) else { return };
        let values = usage.first_value.and_then(|first| arguments.get(first..));
        let (format, loc) = (self.untranslated(format), self.loc_of(format));
        let is_narrow = |ty| self.types().pointee(ty).is_some_and(|unit| self.types().size(unit) == Some(1));
        match self.string_literal_of(format).filter(|_| is_narrow(self.type_of(self.unconverted(format)))) {
            Some(string) => {
                let text = self.unit.strings[string].split(|&byte| byte == 0).next().unwrap_or_default().to_vec();
                // A format that begins with a macro such as `PRIu64` is still the user's.
                let loc = self.outside_system_macros(loc);
                self.check_conversions(&text, usage.dialect, values, loc);
            }
            None if !self.is_surely_computed(format) => {}
            None => match values {
                Some([]) if self.warns(Warning::FormatSecurity) => {
                    warning!(self, [FormatSecurity], loc, "format not a string literal and no format arguments")
                }
                Some(_) => {
                    warning!(self, [FormatNonliteral], loc, "format not a string literal, argument types not checked")
                }
                None => {}
            },
        }
    }

    /// The format that a function such as `gettext` is given.
    fn untranslated(&self, format: Expr) -> Expr {
        let ExprKind::Call(callee, arguments) = self.expr_kind(self.unconverted(format)) else { return format };
        let attributes = self.attributes_given_to(callee);
        let mut listed = attributes.iter().filter(|item| item.attribute == Attribute::FormatArg);
        let index = listed.next().and_then(|item| self.position(self.arguments_of(item)[0]));
        index.and_then(|index| arguments.get(index, &self.unit.expr_lists)).map_or(format, |it| self.untranslated(it))
    }

    /// gcc also reads a format from a constant, or from both arms of a conditional.
    fn is_surely_computed(&self, format: Expr) -> bool {
        let format = self.unconverted(format);
        let variable = self.whole_variable(self.pointed_place(format).unwrap_or(format));
        match self.expr_kind(format) {
            _ if variable.is_some_and(|decl| self.unit.decls[decl].ty.is_const()) => false,
            ExprKind::AddressOf(_) => variable.is_some(),
            kind => matches!(kind, ExprKind::Name(_) | ExprKind::Member(..) | ExprKind::Deref(_) | ExprKind::Call(..)),
        }
    }

    fn check_conversions(&mut self, mut text: &[u8], dialect: Dialect, values: Option<&[Expr]>, loc: Loc) {
        if text.is_empty() {
            return warning!(self, [FormatZeroLength], loc, "zero-length format string");
        }
        let mut wanted = Vec::new();
        while let Some(start) = text.iter().position(|&byte| byte == b'%') {
            let Some(conversion) = Conversion::read(&text[start + 1..], dialect) else {
                return warning!(self, [Format], loc, "conversion lacks type at end of format");
            };
            let Conversion { text: spelled, stars, allocates, letter, .. } = conversion;
            text = &text[start + 1 + spelled.len()..];
            if spelled.contains(&b'$') || letter == b'a' && dialect == Dialect::Scanf {
                return;
            } else if letter == b'%' || letter == b'm' && dialect == Dialect::Printf {
                continue;
            }
            let Some(ty) = conversion.value_type(dialect, self.plain_char) else {
                return warning!(self, [Format], loc, "unknown conversion '%{}' in format", spelled.escape_ascii());
            };
            let pointers = match dialect {
                Dialect::Scanf if stars > 0 => continue,
                Dialect::Scanf => 1 + usize::from(allocates),
                Dialect::Printf => usize::from(matches!(letter, b's' | b'S' | b'n')),
            };
            wanted.extend(std::iter::repeat_n((spelled, Type::INT), stars));
            let ty = (0..pointers).fold(ty, |ty, _| self.unit.types.pointer_to(ty));
            wanted.push((spelled, self.types().promoted(ty)));
        }
        if let Some(values) = values {
            self.check_values(&wanted, values, loc);
        }
    }

    fn check_values(&mut self, wanted: &[(&[u8], Type)], values: &[Expr], loc: Loc) {
        let is_pack =
            |&value: &Expr| matches!(self.expr_kind(value), ExprKind::Builtin(rucc_builtins::Builtin::VaArgPack, _));
        if values.iter().any(is_pack) {
            return;
        }
        for (&(spelled, ty), &value) in wanted.iter().zip(values) {
            let given = self.type_of(value);
            if !self.suits_conversion(given, ty) {
                let (spelled, ty, given) = (spelled.escape_ascii(), self.quoted(ty), self.quoted(given));
                let text =
                    format!("format '%{spelled}' expects argument of type {ty}, but the argument has type {given}");
                let message = Message::new(Severity::Warning(Some(Warning::Format)), loc, text);
                self.report(message.with_note(self.loc_of(value), "this argument"));
            }
        }
        if let Some(&(spelled, ty)) = wanted.get(values.len()) {
            warning!(
                self,
                [Format],
                loc,
                "format '%{}' expects a matching {} argument",
                spelled.escape_ascii(),
                self.quoted(ty)
            );
        } else if values.len() > wanted.len() {
            warning!(self, [FormatExtraArgs], loc, "too many arguments for format");
        }
    }

    /// Signedness and qualifiers do not matter.
    fn suits_conversion(&self, given: Type, wanted: Type) -> bool {
        use TypeKind::*;
        let types = self.types();
        match (types.kind(types.underlying(given)), types.kind(wanted)) {
            (Pointer(given), Pointer(wanted)) => types.is_void(wanted) || self.suits_conversion(given, wanted),
            (Nullptr, Pointer(_)) | (BitInt { .. }, Integer { .. }) => true,
            (Integer { rank, .. }, Integer { rank: other, .. }) => rank == other,
            (Char { .. } | Integer { .. }, Char { .. } | Integer { .. }) => types.size(given) == types.size(wanted),
            (Float(given), Float(wanted)) => given.mode() == wanted.mode(),
            _ => false,
        }
    }
}
