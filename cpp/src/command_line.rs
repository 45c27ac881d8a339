//! The command line of `rucc-cpp`.

use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser, ValueEnum};
use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

/// The C preprocessor of rucc.
#[derive(Parser)]
#[command(name = "rucc-cpp", version, args_override_self = true)]
pub struct CommandLine {
    /// The source file, or - for standard input
    #[arg(default_value = "-")]
    pub input: OsString,
    /// Write to FILE instead of standard output
    #[arg(short, value_name = "FILE", allow_hyphen_values = true)]
    pub output: Option<PathBuf>,
    /// Write the binary token stream for rucc-cc1, with the messages in it
    #[arg(long)]
    pub tokens: bool,
    /// The input is already preprocessed
    #[arg(long)]
    pub preprocessed: bool,
    /// The input is assembly
    #[arg(long)]
    pub assembly: bool,
    /// Define a macro
    #[arg(short = 'D', value_name = "NAME[=VALUE]", allow_hyphen_values = true)]
    define: Vec<OsString>,
    /// Undefine a macro
    #[arg(short = 'U', value_name = "NAME", allow_hyphen_values = true)]
    undefine: Vec<OsString>,
    /// Search DIR for headers
    #[arg(short = 'I', value_name = "DIR", allow_hyphen_values = true)]
    pub directories: Vec<OsString>,
    /// Search DIR for headers named in quotes
    #[arg(long, value_name = "DIR", allow_hyphen_values = true)]
    pub iquote: Vec<OsString>,
    /// Search DIR for system headers
    #[arg(long, value_name = "DIR", allow_hyphen_values = true)]
    pub isystem: Vec<OsString>,
    /// Search DIR for system headers, last
    #[arg(long, value_name = "DIR", allow_hyphen_values = true)]
    pub idirafter: Vec<OsString>,
    /// Look for the standard directories under DIR
    #[arg(long, value_name = "DIR", allow_hyphen_values = true)]
    pub sysroot: Option<OsString>,
    /// Search neither the standard directories nor the built-in headers
    #[arg(long)]
    pub nostdinc: bool,
    /// Predefine only the macros of the C standard
    #[arg(long)]
    pub undef: bool,
    /// Include FILE before the input
    #[arg(long, value_name = "FILE", allow_hyphen_values = true)]
    pub include: Vec<OsString>,
    /// Take the macros of FILE, but not its text
    #[arg(long, value_name = "FILE", allow_hyphen_values = true)]
    pub imacros: Vec<OsString>,
    /// Print no line markers
    #[arg(long)]
    pub no_line_markers: bool,
    /// Keep comments, except in directives
    #[arg(long)]
    pub keep_comments: bool,
    /// Keep comments, in macro definitions too
    #[arg(long)]
    pub keep_macro_comments: bool,
    /// Print directives too
    #[arg(long, value_name = "WHAT")]
    pub dump: Vec<Dump>,
    /// Replace trigraphs
    #[arg(long)]
    pub trigraphs: bool,
    /// Name each included file on standard error
    #[arg(long)]
    pub list_headers: bool,
    /// Print the search list on standard error
    #[arg(long)]
    pub verbose: bool,
    /// Write a make rule that names the included files
    #[arg(long, value_name = "WHICH")]
    pub deps: Option<Deps>,
    /// Write the rule in place of the text
    #[arg(long)]
    pub deps_only: bool,
    /// Write the rule to FILE
    #[arg(long, value_name = "FILE", allow_hyphen_values = true)]
    pub deps_file: Option<PathBuf>,
    /// A target of the rule
    #[arg(long, value_name = "TARGET", allow_hyphen_values = true)]
    pub deps_target: Vec<OsString>,
    /// A target of the rule, to be quoted for make
    #[arg(long, value_name = "TARGET", allow_hyphen_values = true)]
    pub deps_quoted_target: Vec<OsString>,
    /// Add an empty rule for each header
    #[arg(long)]
    pub deps_phony: bool,
    /// Take a missing header for a generated one
    #[arg(long)]
    pub deps_missing: bool,
    /// Settings in gcc's spelling, such as -std=c99, -O2 or -Wundef
    #[arg(last = true)]
    pub settings: Vec<String>,
    /// The directives that `-D` and `-U` stand for, in their order.
    #[arg(skip)]
    pub macro_directives: Vec<Vec<u8>>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Dump {
    /// Only the macros that are defined at the end
    #[value(name = "M")]
    FinalMacros,
    /// Definitions, where they stand
    #[value(name = "D")]
    Definitions,
    /// The names of definitions, where they stand
    #[value(name = "N")]
    Names,
    /// Include directives
    #[value(name = "I")]
    Includes,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Deps {
    /// Every file
    All,
    /// All but system headers
    User,
}

impl CommandLine {
    pub fn read() -> Self {
        let matches = Self::command().get_matches();
        let mut command_line = Self::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
        command_line.macro_directives = command_line.ordered_macro_directives(&matches);
        command_line
    }

    fn ordered_macro_directives(&self, matches: &ArgMatches) -> Vec<Vec<u8>> {
        let positions = |id| matches.indices_of(id).into_iter().flatten();
        let defines = self.define.iter().map(|text| {
            let mut parts = first_line(text).splitn(2, |&byte| byte == b'=');
            [b"#define ", parts.next().unwrap_or_default(), b" ", parts.next().unwrap_or(b"1")].concat()
        });
        let undefines = self.undefine.iter().map(|name| [b"#undef ", first_line(name)].concat());
        let mut all: Vec<_> = positions("define").zip(defines).chain(positions("undefine").zip(undefines)).collect();
        all.sort();
        all.into_iter().map(|(_, directive)| directive).collect()
    }

    pub fn dumps(&self, what: Dump) -> bool {
        self.dump.contains(&what)
    }

    /// The file named by `-o`, unless that is standard output.
    pub fn output_file(&self) -> Option<&PathBuf> {
        self.output.as_ref().filter(|path| path.as_os_str() != "-")
    }
}

fn first_line(text: &OsString) -> &[u8] {
    text.as_bytes().split(|byte| b"\r\n".contains(byte)).next().unwrap_or_default()
}
