//! The state that directives and macro expansion share, and the loop that feeds the output.

mod conditionals;
mod define;
mod directives;
mod dynamic;
mod embed;
mod expand;
mod expression;
mod include;
mod messages;
mod pragmas;
mod session;
mod substitute;

use crate::command_line::CommandLine;
use crate::dependencies::Dependencies;
use crate::lexer::Lexer;
use crate::macros::Macros;
use crate::output::Output;
use crate::search::Search;
use crate::token::{self, Flags, Token, word};
use conditionals::{Conditional, Guard};
use include::{Includer, OpenFile};
use rucc_diagnostics::Diagnostics;
use rucc_options::Options;
use rucc_tokens::{Names, Origin, Places, Segment, TokenKind};

pub struct Preprocessor<'a> {
    command_line: &'a CommandLine,
    options: Options,
    names: Names,
    places: Places,
    /// Prints the messages, unless they go into the token stream.
    diagnostics: Diagnostics,
    output: Output,
    /// The output is thrown away, for `--imacros`.
    is_muted: bool,
    dependencies: Dependencies,

    search: Search,
    lexer: Lexer,
    file: OpenFile,
    /// The segment that the lexer is in.
    segment: Segment,
    includers: Vec<Includer>,
    conditionals: Vec<Conditional>,
    guard: Guard,

    macros: Macros,
    /// The tokens to read before the lexer's, the next one last. It is empty whenever a directive starts.
    pending: Vec<Token>,
    /// The arguments of the macro calls in progress.
    arguments: Vec<Token>,
    /// How many macro calls are reading or expanding their arguments.
    call_depth: u32,
    outermost: Origin,
    has_poison: bool,
    is_predefining: bool,
    dynamic: dynamic::State,
    pragmas: pragmas::State,
    /// For the spelling of a token that is being made.
    spelling: Vec<u8>,
}

impl<'a> Preprocessor<'a> {
    pub fn new(command_line: &'a CommandLine) -> Result<Self, String> {
        let mut options = Options::parse(&command_line.settings)?;
        options.warnings.silent |= command_line.deps_only;
        let is_raw = !command_line.preprocessed;
        let trigraphs = is_raw && (command_line.trigraphs || !options.gnu);
        let lexer = Lexer::new(&options, command_line.assembly, is_raw && !trigraphs);
        let places = Places::default();
        Ok(Self {
            command_line,
            names: token::initial_names(),
            segment: *places.segment(0),
            places,
            diagnostics: Diagnostics::new(&options),
            output: Output::new(command_line, lexer.dialect)?,
            is_muted: false,
            dependencies: Dependencies::new(command_line),
            search: Search::new(command_line, trigraphs),
            lexer,
            file: OpenFile::default(),
            includers: Vec::new(),
            conditionals: Vec::new(),
            guard: Guard::RuledOut,
            macros: Macros::default(),
            pending: Vec::new(),
            arguments: Vec::new(),
            call_depth: 0,
            outermost: Origin::SOURCE,
            has_poison: false,
            is_predefining: false,
            dynamic: dynamic::State::default(),
            pragmas: pragmas::State::new(options.function),
            spelling: Vec::new(),
            options,
        })
    }

    /// Sends tokens to the output until the text that is not included from anywhere ends.
    fn read_to_end(&mut self) {
        loop {
            let token = self.next_expanded();
            if token.is(TokenKind::Eof) {
                if !self.leave_file() {
                    return;
                }
            } else if token.name == word::PRAGMA_OPERATOR && !self.command_line.assembly {
                self.pragma_operator(token);
            } else if !self.is_muted
                && let Err(error) = self.output.token(token, &self.names, &self.places)
            {
                self.give_up_on_output(&error);
            }
        }
    }

    /// The next token of the file, once any directives before it have been carried out.
    #[inline(always)]
    fn next_from_source(&mut self) -> Token {
        loop {
            let token = self.lexer.inlined_token(&mut self.names);
            self.check(token);
            if !(token.is(TokenKind::Hash) && token.has(Flags::LINE_START)) {
                if !token.is(TokenKind::Eof) {
                    self.guard = Guard::RuledOut;
                }
                return token;
            }
            if let Some(token) = self.directive(token) {
                return token;
            }
        }
    }

    /// The next token of the lexer, checked for what may not be written.
    fn lex(&mut self) -> Token {
        let token = self.lexer.token(&mut self.names);
        self.check(token);
        token
    }

    #[inline(always)]
    fn check(&mut self, token: Token) {
        if !self.lexer.problems.is_empty() {
            self.report_lexer_problems();
        }
        if self.has_poison || token.name == word::VA_ARGS || token.name == word::VA_OPT {
            self.check_name(token);
        }
    }

    #[inline]
    fn lex_unchecked(&mut self) -> Token {
        let token = self.lexer.token(&mut self.names);
        if !self.lexer.problems.is_empty() {
            self.report_lexer_problems();
        }
        token
    }

    #[cold]
    fn check_name(&mut self, token: Token) {
        if self.macros.symbol(token.name).is_poisoned {
            self.error(token, format!("attempt to use poisoned \"{}\"", self.text(token)));
        } else if matches!(token.name, word::VA_ARGS | word::VA_OPT) {
            self.required(
                token,
                format!("{} can only appear in the expansion of a C99 variadic macro", self.text(token)),
            );
        }
    }

    fn text(&self, token: Token) -> std::borrow::Cow<'_, str> {
        self.names.text(token.name)
    }
}
