//! The macros whose values are computed, and the `__has_...` operators.

use super::Preprocessor;
use super::session::NOWHERE;
use crate::macros::{Dynamic, Form};
use crate::output::append_quoted;
use crate::token::{Flags, Token, word};
use jiff::tz::TimeZone;
use jiff::{Timestamp, Zoned};
use rucc_options::{PathPurpose, Warning};
use rucc_tokens::{FileId, Name, Place, Severity, TokenKind};

const NAMES: &[(&str, Dynamic)] = &[
    ("__FILE__", Dynamic::File),
    ("__FILE_NAME__", Dynamic::FileName),
    ("__BASE_FILE__", Dynamic::BaseFile),
    ("__LINE__", Dynamic::Line),
    ("__COUNTER__", Dynamic::Counter),
    ("__INCLUDE_LEVEL__", Dynamic::IncludeLevel),
    ("__DATE__", Dynamic::Date),
    ("__TIME__", Dynamic::Time),
    ("__TIMESTAMP__", Dynamic::Timestamp),
    ("__has_attribute", Dynamic::HasAttribute),
    ("__has_cpp_attribute", Dynamic::HasAttribute),
    ("__has_c_attribute", Dynamic::HasCAttribute),
    ("__has_builtin", Dynamic::HasBuiltin),
    ("__has_include", Dynamic::HasInclude),
    ("__has_include_next", Dynamic::HasIncludeNext),
    ("__has_embed", Dynamic::HasEmbed),
    ("_Pragma", Dynamic::Pragma),
];

/// The end of the year 9999, less a day for any time zone.
const LATEST_EPOCH: i64 = 253_402_207_200;

#[derive(Default)]
pub struct State {
    counter: u32,
    /// The time of translation, fixed when it is first asked for.
    now: Option<Zoned>,
}

impl Preprocessor<'_> {
    pub(super) fn define_dynamic_macros(&mut self) {
        for &(name, dynamic) in NAMES {
            let name = NOWHERE.replaced(TokenKind::Identifier, self.names.intern(name.as_bytes()));
            self.macros.define(name, Form::Dynamic(dynamic));
        }
    }

    /// Returns false if the name is to stand as it is.
    pub(super) fn expand_dynamic(&mut self, at: Token, dynamic: Dynamic) -> bool {
        let (kind, name) = match dynamic {
            Dynamic::Pragma => return false,
            Dynamic::File | Dynamic::FileName | Dynamic::BaseFile => {
                let name = self.file_name(at, dynamic);
                self.string(&name)
            }
            Dynamic::Date | Dynamic::Time | Dynamic::Timestamp => {
                let text = self.time(at, dynamic);
                self.string(text.as_bytes())
            }
            Dynamic::Line => self.number(self.presumed_place(at).line),
            Dynamic::IncludeLevel => self.number(self.includers.len() as u32),
            Dynamic::Counter => {
                self.dynamic.counter += 1;
                self.number(self.dynamic.counter - 1)
            }
            _ => {
                self.enter_call(at);
                let value = self.query(at, dynamic).unwrap_or(0);
                self.call_depth -= 1;
                self.number(value)
            }
        };
        self.pending.push(Token { kind, name, flags: Flags::MADE, ..at });
        true
    }

    pub(super) fn number(&mut self, value: u32) -> (TokenKind, Name) {
        (TokenKind::Number, self.names.intern(itoa::Buffer::new().format(value).as_bytes()))
    }

    fn string(&mut self, value: &[u8]) -> (TokenKind, Name) {
        self.spelling.clear();
        append_quoted(&mut self.spelling, value);
        (TokenKind::String, self.names.intern(&self.spelling))
    }

    /// The place in the source of `token`, or of the macro call whose body it came from.
    fn presumed_place(&self, token: Token) -> Place {
        self.places.place(self.places.expansion_chain(token.spot()).last().unwrap_or_default())
    }

    fn file_name(&self, at: Token, dynamic: Dynamic) -> Vec<u8> {
        let file = if dynamic == Dynamic::BaseFile { FileId::MAIN } else { self.presumed_place(at).file };
        let path = self.places.file_name(file);
        match dynamic {
            Dynamic::FileName => path.rsplit(|&byte| byte == b'/').next().unwrap_or(path).into(),
            _ => self.options.remap_path(path, PathPurpose::Macro),
        }
    }

    fn time(&mut self, at: Token, dynamic: Dynamic) -> String {
        let text = format!("macro \"{}\" might prevent reproducible builds", self.text(at));
        self.report(Severity::Warning(Some(Warning::DateTime)), at, text);
        if dynamic == Dynamic::Timestamp {
            let modified = self.file.index.and_then(|file| Zoned::try_from(self.search[file].modified?).ok());
            let text = modified.map(|time| time.strftime("%a %b %e %H:%M:%S %Y").to_string());
            return text.unwrap_or_else(|| "??? ??? ?? ??:??:?? ????".into());
        }
        let now = self.dynamic.now.take().unwrap_or_else(|| self.time_of_translation(at));
        self.dynamic
            .now
            .insert(now)
            .strftime(if dynamic == Dynamic::Date { "%b %e %Y" } else { "%H:%M:%S" })
            .to_string()
    }

    fn time_of_translation(&mut self, at: Token) -> Zoned {
        let Some(epoch) = std::env::var_os("SOURCE_DATE_EPOCH") else { return Zoned::now() };
        let seconds =
            epoch.to_str().and_then(|text| text.parse().ok()).filter(|value| (0..=LATEST_EPOCH).contains(value));
        let time = seconds.and_then(|seconds| Timestamp::from_second(seconds).ok()).unwrap_or_else(|| {
            let wanted = format!("a non-negative integer less than or equal to {LATEST_EPOCH}");
            self.error(at, format!("environment variable SOURCE_DATE_EPOCH must expand to {wanted}"));
            Timestamp::UNIX_EPOCH
        });
        time.to_zoned(TimeZone::UTC)
    }

    /// Reads the parenthesised operand of a `__has_...` operator, and answers.
    fn query(&mut self, at: Token, dynamic: Dynamic) -> Option<u32> {
        let is_about_files = matches!(dynamic, Dynamic::HasInclude | Dynamic::HasIncludeNext | Dynamic::HasEmbed);
        if is_about_files && !self.lexer.in_directive {
            self.error(at, format!("\"{}\" used outside of preprocessing directive", self.text(at)));
        }
        let opener = self.next_expanded();
        if !opener.is(TokenKind::LeftParen) {
            return self.fail(opener, format!("missing '(' after \"{}\"", self.text(at)));
        }
        let (value, closer) = match dynamic {
            Dynamic::HasEmbed => self.has_embed(at)?,
            _ if is_about_files => {
                let header = self.header(at)?;
                let directive = if dynamic == Dynamic::HasInclude { word::INCLUDE } else { word::INCLUDE_NEXT };
                (self.find_header(&header, directive).is_some().into(), self.next_expanded())
            }
            _ => self.has_feature(at, dynamic)?,
        };
        if !closer.is(TokenKind::RightParen) {
            return self.fail(closer, format!("missing ')' after \"{}\" operand", self.text(at)));
        }
        Some(value)
    }

    /// Reads `name` or `scope::name`, and gives the token after it too.
    pub(super) fn scoped_name(&mut self, first: Token) -> Option<(Option<Name>, Name, Token)> {
        let mut next = self.next_expanded();
        let is_scoped =
            next.is(TokenKind::ColonColon) || next.is(TokenKind::Colon) && self.next_expanded().is(TokenKind::Colon);
        let name = if is_scoped { self.next_expanded() } else { first };
        if is_scoped {
            next = self.next_expanded();
        }
        let are_identifiers = first.is(TokenKind::Identifier) && name.is(TokenKind::Identifier);
        are_identifiers.then_some((is_scoped.then_some(first.name), name.name, next))
    }

    fn has_feature(&mut self, at: Token, dynamic: Dynamic) -> Option<(u32, Token)> {
        let first = self.next_expanded();
        let Some((scope, name, next)) = self.scoped_name(first) else {
            return self.fail(first, format!("macro \"{}\" requires an identifier", self.text(at)));
        };
        let name = self.names.bytes(name);
        let value = match (dynamic, scope.map(|scope| self.names.bytes(scope))) {
            (Dynamic::HasBuiltin, scope) => (scope.is_none() && rucc_builtins::has_builtin(name, &self.options)).into(),
            (Dynamic::HasAttribute, None) => rucc_builtins::has_attribute(name),
            (_, scope) => rucc_builtins::has_c_attribute(scope, name),
        };
        Some((value, next))
    }
}
