//! Short ways to report. The macros take the parser, a place and `format!`'s arguments.

use crate::prelude::*;
use rucc_tokens::literal::Complaint;

macro_rules! report {
    ($parser:expr, $severity:expr, $loc:expr, $($text:tt)+) => {{
        let message = Message::new($severity, $loc, format!($($text)+));
        $parser.report(message);
    }};
}

macro_rules! error {
    ($parser:expr, $($rest:tt)+) => { report!($parser, Severity::Error, $($rest)+) };
}

/// An error whose value is an erroneous expression.
macro_rules! invalid {
    ($parser:expr, $loc:expr, $($text:tt)+) => {{
        let loc = $loc;
        error!($parser, loc, $($text)+);
        $parser.error_node(loc)
    }};
}

/// A violation that gcc lets pass with a warning, perhaps one that an option controls.
macro_rules! violation {
    ($parser:expr, [$warning:ident], $($rest:tt)+) => {
        report!($parser, Severity::Required(Some(Warning::$warning)), $($rest)+)
    };
    ($parser:expr, $($rest:tt)+) => { report!($parser, Severity::Required(None), $($rest)+) };
}

macro_rules! warning {
    ($parser:expr, [$warning:ident], $($rest:tt)+) => {
        if $parser.diagnostics.is_on(Warning::$warning) {
            report!($parser, Severity::Warning(Some(Warning::$warning)), $($rest)+)
        }
    };
    ($parser:expr, $($rest:tt)+) => { report!($parser, Severity::Warning(None), $($rest)+) };
}

/// A violation that only `-pedantic` reports; with `before STANDARD`, only in earlier standards.
macro_rules! pedantic {
    ($parser:expr, before $standard:ident, $($rest:tt)+) => {
        if !$parser.is_since(Standard::$standard) {
            pedantic!($parser, $($rest)+)
        }
    };
    ($parser:expr, $($rest:tt)+) => {
        if $parser.is_strict() {
            violation!($parser, [Pedantic], $($rest)+)
        }
    };
}

impl Parser<'_> {
    #[cold]
    pub(crate) fn report(&mut self, message: Message) {
        self.report_count += 1;
        self.diagnostics.report(message, &self.reader.places, &self.reader.names);
        if self.diagnostics.must_stop() {
            self.stop_reading();
        }
    }

    /// For a token from a system header's macro, such as `NULL`, the place of the user's call of the macro.
    #[cold]
    pub(crate) fn outside_system_macros(&mut self, loc: Loc) -> Loc {
        let places = &mut self.reader.places;
        if places.in_system_header(loc) && !places.expands_in_system_header(loc) {
            places.add_spot(places.outermost_spot(places.spot(loc)))
        } else {
            loc
        }
    }

    /// Whether extensions are to be reported here.
    pub(crate) fn is_strict(&self) -> bool {
        self.is_pedantic && !self.context.is_extension
    }

    /// Reports what conflicts with the declaration `earlier`, and points to that too.
    pub(crate) fn report_conflict(&mut self, severity: Severity, loc: Loc, text: String, earlier: Decl) {
        let data = &self.unit.decls[earlier];
        let what = match data.flags {
            flags if flags.contains(DeclFlags::IMPLICIT) => "implicit declaration",
            flags if flags.contains(DeclFlags::DEFINED) => "definition",
            _ => "declaration",
        };
        let mut message = Message::new(severity, loc, text);
        if data.loc != Loc::UNKNOWN {
            let note = format!("previous {what} of '{}' with type {}", self.name_of(earlier), self.quoted(data.ty));
            message = message.with_note(data.loc, note);
        }
        self.report(message);
    }

    pub(crate) fn report_complaints(&mut self, complaints: Vec<Complaint>, loc: Loc) {
        for Complaint { severity, text } in complaints {
            let is_pedantic = matches!(severity, Severity::Required(Some(Warning::Pedantic | Warning::LongLong)));
            if !(is_pedantic && self.context.is_extension) {
                self.report(Message::new(severity, loc, text));
            }
        }
    }

    pub(crate) fn text(&self, name: Name) -> String {
        self.reader.names.text(name).into_owned()
    }

    pub(crate) fn text_or_anonymous(&self, name: Option<Name>) -> String {
        name.map_or_else(|| "<anonymous>".to_owned(), |name| self.text(name))
    }

    pub(crate) fn name_of(&self, decl: Decl) -> String {
        self.text_or_anonymous(self.unit.decls[decl].name)
    }

    /// A type in quotes, with what its typedefs stand for.
    pub(crate) fn quoted(&self, ty: Type) -> String {
        TypeNames::new(&self.unit, &self.reader.names).quoted(ty)
    }

    /// The standard in force, as messages about later features name it.
    pub(crate) fn older_standard(&self) -> &'static str {
        if self.is_since(Standard::C99) { "ISO C99" } else { "ISO C90" }
    }
}
