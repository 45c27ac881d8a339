//! The pragmas that the preprocessor passes on.

use crate::prelude::*;
use rucc_diagnostics::Pragma;
use rucc_options::{FunctionOptions, Options, Visibility, WarningLevel};

pub(crate) struct Pragmas {
    pub pack: Option<u32>,
    pack_stack: Vec<(Option<Name>, Option<u32>)>,
    pub visibility: Vec<Visibility>,
    pub options: FunctionOptions,
    options_stack: Vec<FunctionOptions>,
    pub is_big_endian: bool,
    /// For the next loop.
    pub unroll: Option<u16>,
    /// Each name, with what it is an alias of.
    weak: Vec<(Token, Option<Name>)>,
    renames: Vec<(Name, Name)>,
}

impl Pragmas {
    pub fn new(options: &Options) -> Self {
        Self {
            pack: options.pack_struct,
            pack_stack: Vec::new(),
            visibility: Vec::new(),
            options: options.function,
            options_stack: Vec::new(),
            is_big_endian: options.big_endian_records,
            unroll: None,
            weak: Vec::new(),
            renames: Vec::new(),
        }
    }
}

pub(crate) fn visibility_named(name: &[u8]) -> Option<Visibility> {
    Some(match name {
        b"default" => Visibility::Default,
        b"hidden" => Visibility::Hidden,
        b"protected" => Visibility::Protected,
        b"internal" => Visibility::Internal,
        _ => return None,
    })
}

impl Parser<'_> {
    /// The pragma's own tokens are the input.
    pub(crate) fn pragma(&mut self, loc: Loc) {
        let mut name = self.pragma_word().unwrap_or_default();
        if name == "GCC" || name == "STDC" {
            name = format!("{name} {}", self.pragma_word().unwrap_or_default());
        }
        let outcome = match name.as_str() {
            "pack" => self.pragma_pack(loc),
            "weak" => self.pragma_weak(),
            "redefine_extname" => self.pragma_rename(),
            "scalar_storage_order" => self.pragma_storage_order(),
            "message" => self.pragma_message(loc),
            "GCC visibility" => self.pragma_visibility(),
            "GCC diagnostic" => self.pragma_diagnostic(loc),
            "GCC target" => self.pragma_options(FunctionOptions::apply_target),
            "GCC optimize" => self.pragma_options(FunctionOptions::apply_optimize),
            "GCC unroll" => self.pragma_unroll(),
            "GCC push_options" => return self.pragmas.options_stack.push(self.pragmas.options),
            "GCC pop_options" => self.pragmas.options_stack.pop().map(|options| self.pragmas.options = options),
            "GCC reset_options" => return self.pragmas.options = self.options.function,
            // `ivdep` only permits; the others ask for what is done anyway.
            "GCC ivdep" | "STDC FP_CONTRACT" | "STDC CX_LIMITED_RANGE" => return,
            _ => return warning!(self, [UnknownPragmas], loc, "ignoring '#pragma {name}'"),
        };
        if outcome.is_none() {
            warning!(self, [Pragmas], loc, "malformed '#pragma {name}', ignored");
        } else if !self.at(TokenKind::Eof) {
            warning!(self, [Pragmas], loc, "junk at end of '#pragma {name}'");
        }
    }

    fn pragma_token(&mut self, kind: TokenKind) -> Option<Token> {
        self.at(kind).then(|| self.advance())
    }

    fn pragma_word(&mut self) -> Option<String> {
        self.pragma_token(TokenKind::Identifier).map(|token| self.text(token.name))
    }

    fn pragma_string(&mut self) -> Option<String> {
        let string = self.at(TokenKind::String).then(|| self.narrow_string().ok())??;
        Some(String::from_utf8_lossy(self.unit.text(string)).into_owned())
    }

    fn pragma_pack(&mut self, loc: Loc) -> Option<()> {
        self.pragma_token(TokenKind::LeftParen)?;
        let (action, mut label, mut align) = (self.pragma_word(), None, None);
        while action.is_none() && self.at(TokenKind::Number) || self.eat(TokenKind::Comma) {
            match self.pragma_token(TokenKind::Identifier) {
                Some(token) => label = Some(token.name),
                None => {
                    align = Some(
                        self.at(TokenKind::Number)
                            .then(|| self.number())
                            .and_then(|number| self.integer_value(number))?,
                    )
                }
            }
        }
        self.pragma_token(TokenKind::RightParen)?;
        let align = match align {
            None => None,
            Some(align @ (0 | 1 | 2 | 4 | 8 | 16)) => Some((align != 0).then_some(align as u32)),
            Some(align) => {
                warning!(self, [Pragmas], loc, "alignment must be a small power of two, not {align}");
                return Some(());
            }
        };
        let pragmas = &mut self.pragmas;
        match action.as_deref() {
            None => pragmas.pack = align.unwrap_or(self.options.pack_struct),
            Some("push") => {
                pragmas.pack_stack.push((label, pragmas.pack));
                pragmas.pack = align.unwrap_or(pragmas.pack);
            }
            Some("pop") if align.is_none() => {
                if let Some(index) = pragmas.pack_stack.iter().rposition(|entry| label.is_some() && entry.0 == label) {
                    pragmas.pack_stack.truncate(index + 1);
                }
                match pragmas.pack_stack.pop() {
                    Some((_, pack)) => pragmas.pack = pack,
                    None => warning!(
                        self,
                        [Pragmas],
                        loc,
                        "'#pragma pack (pop)' encountered without matching '#pragma pack (push)'"
                    ),
                }
            }
            Some(_) => return None,
        }
        Some(())
    }

    fn pragma_weak(&mut self) -> Option<()> {
        let name = self.pragma_token(TokenKind::Identifier)?;
        let target =
            if self.eat(TokenKind::Assign) { Some(self.pragma_token(TokenKind::Identifier)?.name) } else { None };
        self.pragmas.weak.push((name, target));
        if let Some(decl) = self.scopes.linked(name.name) {
            self.unit.decls[decl].flags |= DeclFlags::WEAK;
        }
        Some(())
    }

    /// Whether a `#pragma weak` came before the first declaration of `name`.
    pub(crate) fn is_weak_by_pragma(&self, name: Name) -> bool {
        self.pragmas.weak.iter().any(|(token, _)| token.name == name)
    }

    fn pragma_rename(&mut self) -> Option<()> {
        let rename = (self.pragma_token(TokenKind::Identifier)?.name, self.pragma_token(TokenKind::Identifier)?.name);
        self.pragmas.renames.push(rename);
        Some(())
    }

    /// Applies the pragmas about symbols, which may come before or after their declarations.
    pub(crate) fn apply_symbol_pragmas(&mut self) {
        for (old, new) in std::mem::take(&mut self.pragmas.renames) {
            if let Some(decl) =
                self.scopes.linked(old).filter(|&decl| self.unit.decls[decl].linkage == Linkage::External)
            {
                let symbol = self.string_of_name(new);
                self.unit.decls[decl].attributes_mut().asm_name.get_or_insert(symbol);
            }
        }
        for (token, target) in std::mem::take(&mut self.pragmas.weak) {
            let Some(target) = target else { continue };
            let decl = self.scopes.linked(token.name).unwrap_or_else(|| {
                let ty = self.scopes.linked(target).map_or(Type::INT, |target| self.unit.decls[target].ty);
                self.add_external(token.name, ty, token.loc)
            });
            let target = self.string_of_name(target);
            self.unit.decls[decl].flags |= DeclFlags::WEAK | DeclFlags::DEFINED;
            self.unit.decls[decl].attributes_mut().alias = Some(target);
        }
    }

    fn pragma_storage_order(&mut self) -> Option<()> {
        self.pragmas.is_big_endian = match self.pragma_word()?.as_str() {
            "big" => true,
            "little" => false,
            "default" => self.options.big_endian_records,
            _ => return None,
        };
        self.eat(TokenKind::Minus);
        self.eat(TokenKind::Identifier);
        Some(())
    }

    fn pragma_message(&mut self, loc: Loc) -> Option<()> {
        let is_parenthesized = self.eat(TokenKind::LeftParen);
        let text = self.pragma_string()?;
        report!(self, Severity::Note, loc, "'#pragma message: {text}'");
        (is_parenthesized == self.eat(TokenKind::RightParen)).then_some(())
    }

    fn pragma_visibility(&mut self) -> Option<()> {
        match self.pragma_word()?.as_str() {
            "push" => {
                self.pragma_token(TokenKind::LeftParen)?;
                let visibility = visibility_named(self.pragma_word()?.as_bytes())?;
                self.pragmas.visibility.push(visibility);
                self.pragma_token(TokenKind::RightParen).map(drop)
            }
            "pop" => self.pragmas.visibility.pop().map(drop),
            _ => None,
        }
    }

    fn pragma_diagnostic(&mut self, loc: Loc) -> Option<()> {
        let level = match self.pragma_word()?.as_str() {
            "push" => Err(Pragma::Push),
            "pop" => Err(Pragma::Pop),
            "ignored" => Ok(WarningLevel::Ignored),
            "warning" => Ok(WarningLevel::Warning),
            "error" => Ok(WarningLevel::Error),
            _ => return None,
        };
        match level {
            Err(pragma) => self.diagnostics.apply_pragma(loc, pragma),
            Ok(level) => match self.pragma_string()?.strip_prefix("-W").and_then(Warning::named) {
                Some(warnings) => warnings
                    .into_iter()
                    .for_each(|warning| self.diagnostics.apply_pragma(loc, Pragma::Set(warning, level))),
                None => warning!(self, [Pragmas], loc, "unknown option after '#pragma GCC diagnostic' kind"),
            },
        }
        self.is_pedantic = self.diagnostics.is_on(Warning::Pedantic);
        Some(())
    }

    fn pragma_options(&mut self, apply: fn(&mut FunctionOptions, &str) -> Result<(), String>) -> Option<()> {
        let is_parenthesized = self.eat(TokenKind::LeftParen);
        while matches!(self.token.kind, TokenKind::String | TokenKind::Number) {
            let loc = self.token.loc;
            let items = self
                .pragma_string()
                .or_else(|| self.pragma_token(TokenKind::Number).map(|token| self.text(token.name)))?;
            if let Err(text) = items.split(',').try_for_each(|item| apply(&mut self.pragmas.options, item)) {
                error!(self, loc, "{text}");
            }
            self.eat(TokenKind::Comma);
        }
        (is_parenthesized == self.eat(TokenKind::RightParen)).then_some(())
    }

    fn pragma_unroll(&mut self) -> Option<()> {
        let count = self.constant_expression().ok()?;
        self.pragmas.unroll =
            self.integer_value(count).and_then(|count| u16::try_from(count).ok()).filter(|&count| count < u16::MAX);
        if self.pragmas.unroll.is_none() {
            error!(
                self,
                self.loc_of(count),
                "'#pragma GCC unroll' requires an assignment-expression that evaluates to a non-negative integral constant less than 65535"
            );
        }
        Some(())
    }
}
