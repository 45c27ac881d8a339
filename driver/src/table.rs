//! Every option of gcc's driver syntax that rucc knows: how it takes its value, and where it goes.
//!
//! The `-O`, `-f`, `-m`, `-W` and `-g` families are one row each; `rucc_options` knows their members.

use crate::invocation::{DependencyScope, Goal, LinkKind, SaveTemps};
use crate::queries::Query;

/// How an option takes its value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// `-c`
    Bare,
    /// `-std=c99`
    Joined,
    /// `-Xlinker -E`
    Separate,
    /// `-Idir` or `-I dir`
    Either,
    /// `--sysroot=dir` or `--sysroot dir`
    Long,
}

#[derive(Clone, Copy)]
pub enum Tool {
    Preprocessor,
    Assembler,
    Linker,
}

/// An option that is simply on or off.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Switch {
    DryRun,
    ExportDynamic,
    NoDefaultLibraries,
    NoLibc,
    NoStandardLibraries,
    NoStartFiles,
    Preprocessed,
    Relocatable,
    SharedLibgcc,
    Static,
    StaticLibgcc,
    StaticPie,
    Threads,
    Verbose,
}

#[derive(Clone, Copy)]
pub enum Action {
    /// Goes as it is to `Options::parse`, in every stage.
    Setting,
    /// Goes to the preprocessor under this name.
    Cpp(&'static str),
    /// Likewise, but only where the preprocessor's text is what the user asked for.
    CppText(&'static str),
    /// Likewise, but only when dependencies are written.
    CppDependency(&'static str),
    /// Goes to the linker, ahead of the inputs.
    Ld,
    /// The value goes to the tool.
    Pass(Tool),
    /// The value's comma-separated parts go to the tool.
    PassList(Tool),
    Stop(Goal),
    Set(Switch),
    Link(LinkKind),
    Ask(Query),
    /// `-M` and `-MM`.
    OnlyDependencies(DependencyScope),
    /// `-MD` and `-MMD`.
    AlsoDependencies(DependencyScope),
    DependencyFile,
    DependencyTarget(&'static str),
    Include,
    IncludePrefix,
    /// A directory below the last `-iprefix` goes to the preprocessor under this name.
    IncludeWithPrefix(&'static str),
    Keep(SaveTemps),
    Language,
    Library,
    LibraryDirectory,
    LinkerScript,
    Output,
    Sysroot,
    ToolDirectory,
    UseLinker,
    /// Cannot change what rucc produces.
    Ignore,
    /// Would change what rucc produces, and is not implemented.
    Refuse,
}

pub struct Row {
    pub name: &'static str,
    pub form: Form,
    pub action: Action,
}

const fn row(name: &'static str, form: Form, action: Action) -> Row {
    Row { name, form, action }
}

pub const TABLE: &[Row] = {
    use {Action::*, Form::*, Switch::*, Tool::*};
    &[
        // What to do.
        row("-E", Bare, Stop(Goal::Preprocess)),
        row("-S", Bare, Stop(Goal::Compile)),
        row("-c", Bare, Stop(Goal::Assemble)),
        row("--preprocess", Bare, Stop(Goal::Preprocess)),
        row("--assemble", Bare, Stop(Goal::Compile)),
        row("--compile", Bare, Stop(Goal::Assemble)),
        row("-o", Either, Output),
        row("--output", Long, Output),
        row("-x", Either, Language),
        row("--language", Long, Language),
        row("-v", Bare, Set(Verbose)),
        row("--verbose", Bare, Set(Verbose)),
        row("-###", Bare, Set(DryRun)),
        row("-save-temps", Bare, Keep(SaveTemps::BesideOutput)),
        row("-save-temps=obj", Bare, Keep(SaveTemps::BesideOutput)),
        row("-save-temps=cwd", Bare, Keep(SaveTemps::Here)),
        row("-B", Either, ToolDirectory),
        row("--sysroot", Long, Sysroot),
        row("-pthread", Bare, Set(Threads)),
        // The compiler.
        row("-O", Joined, Setting),
        row("-W", Joined, Setting),
        row("-f", Joined, Setting),
        row("-g", Joined, Setting),
        row("-m", Joined, Setting),
        row("-std=", Joined, Setting),
        row("-ansi", Bare, Setting),
        row("-coverage", Bare, Setting),
        row("-p", Bare, Setting),
        row("-pg", Bare, Setting),
        row("-da", Bare, Setting),
        row("-pedantic", Bare, Setting),
        row("-pedantic-errors", Bare, Setting),
        row("-w", Bare, Setting),
        // The preprocessor.
        row("-D", Either, Cpp("-D")),
        row("-U", Either, Cpp("-U")),
        row("--define-macro", Long, Cpp("-D")),
        row("--undefine-macro", Long, Cpp("-U")),
        row("-I", Either, Include),
        row("--include-directory", Long, Include),
        row("-iquote", Either, Cpp("--iquote")),
        row("-isystem", Either, Cpp("--isystem")),
        row("-idirafter", Either, Cpp("--idirafter")),
        row("-isysroot", Either, Cpp("--sysroot")),
        row("-iprefix", Either, IncludePrefix),
        row("-iwithprefix", Either, IncludeWithPrefix("--isystem")),
        row("-iwithprefixbefore", Either, IncludeWithPrefix("-I")),
        row("-include", Either, Cpp("--include")),
        row("--include", Long, Cpp("--include")),
        row("-imacros", Either, Cpp("--imacros")),
        row("--imacros", Long, Cpp("--imacros")),
        row("-nostdinc", Bare, Cpp("--nostdinc")),
        row("-undef", Bare, Cpp("--undef")),
        row("-trigraphs", Bare, Cpp("--trigraphs")),
        row("-H", Bare, Cpp("--list-headers")),
        row("-fpreprocessed", Bare, Set(Preprocessed)),
        row("-P", Bare, CppText("--no-line-markers")),
        row("-C", Bare, CppText("--keep-comments")),
        row("-CC", Bare, CppText("--keep-macro-comments")),
        row("-dD", Bare, CppText("--dump=D")),
        row("-dI", Bare, CppText("--dump=I")),
        row("-dM", Bare, CppText("--dump=M")),
        row("-dN", Bare, CppText("--dump=N")),
        row("-M", Bare, OnlyDependencies(DependencyScope::All)),
        row("-MM", Bare, OnlyDependencies(DependencyScope::User)),
        row("-MD", Bare, AlsoDependencies(DependencyScope::All)),
        row("-MMD", Bare, AlsoDependencies(DependencyScope::User)),
        row("-MF", Either, DependencyFile),
        row("-MT", Either, DependencyTarget("--deps-target")),
        row("-MQ", Either, DependencyTarget("--deps-quoted-target")),
        row("-MP", Bare, CppDependency("--deps-phony")),
        row("-MG", Bare, CppDependency("--deps-missing")),
        row("-Wp,", Joined, PassList(Preprocessor)),
        row("-Xpreprocessor", Separate, Pass(Preprocessor)),
        // The assembler.
        row("-Wa,", Joined, PassList(Assembler)),
        row("-Xassembler", Separate, Pass(Assembler)),
        // The linker.
        row("-Wl,", Joined, PassList(Linker)),
        row("-Xlinker", Separate, Pass(Linker)),
        row("-l", Either, Library),
        row("-L", Either, LibraryDirectory),
        row("-T", Either, LinkerScript),
        row("-Tbss", Long, Ld),
        row("-Tdata", Long, Ld),
        row("-Ttext", Long, Ld),
        row("-Ttext-segment", Long, Ld),
        row("-e", Either, Ld),
        row("--entry", Long, Ld),
        row("-u", Either, Ld),
        row("-z", Either, Ld),
        row("-N", Bare, Ld),
        row("-n", Bare, Ld),
        row("-s", Bare, Ld),
        row("-t", Bare, Ld),
        row("-fuse-ld=", Joined, UseLinker),
        row("-pie", Bare, Link(LinkKind::Pie)),
        row("-no-pie", Bare, Link(LinkKind::FixedAddress)),
        row("-shared", Bare, Link(LinkKind::Shared)),
        row("-static", Bare, Set(Static)),
        row("-static-pie", Bare, Set(StaticPie)),
        row("-r", Bare, Set(Relocatable)),
        row("-rdynamic", Bare, Set(ExportDynamic)),
        row("-export-dynamic", Bare, Set(ExportDynamic)),
        row("-nostdlib", Bare, Set(NoStandardLibraries)),
        row("-nodefaultlibs", Bare, Set(NoDefaultLibraries)),
        row("-nostartfiles", Bare, Set(NoStartFiles)),
        row("-nolibc", Bare, Set(NoLibc)),
        row("-static-libgcc", Bare, Set(StaticLibgcc)),
        row("-shared-libgcc", Bare, Set(SharedLibgcc)),
        // Questions.
        row("--help", Bare, Ask(Query::Help)),
        row("--help=", Joined, Ask(Query::Help)),
        row("--target-help", Bare, Ask(Query::Help)),
        row("--version", Bare, Ask(Query::Version)),
        row("-dumpversion", Bare, Ask(Query::MajorVersion)),
        row("-dumpfullversion", Bare, Ask(Query::FullVersion)),
        row("-dumpmachine", Bare, Ask(Query::Target)),
        row("-print-multiarch", Bare, Ask(Query::Target)),
        row("-print-multi-directory", Bare, Ask(Query::Fixed("."))),
        row("-print-multi-lib", Bare, Ask(Query::Fixed(".;"))),
        row("-print-multi-os-directory", Bare, Ask(Query::Fixed("../lib"))),
        row("-print-file-name", Long, Ask(Query::File)),
        row("-print-libgcc-file-name", Bare, Ask(Query::Libgcc)),
        row("-print-prog-name", Long, Ask(Query::Program)),
        row("-print-search-dirs", Bare, Ask(Query::SearchDirectories)),
        row("-print-sysroot", Bare, Ask(Query::Sysroot)),
        row("--print-modes", Bare, Ask(Query::Compiler("--print-modes"))),
        row("--print-capabilities", Bare, Ask(Query::Compiler("--print-capabilities"))),
        // Without effect here.
        row("--param", Long, Ignore),
        row("-Q", Bare, Ignore),
        row("-dA", Bare, Ignore),
        row("-dp", Bare, Ignore),
        row("-no-canonical-prefixes", Bare, Ignore),
        row("-no-integrated-cpp", Bare, Ignore),
        row("-pass-exit-codes", Bare, Ignore),
        row("-pipe", Bare, Ignore),
        row("-static-libstdc++", Bare, Ignore),
        // Not implemented.
        row("-A", Either, Refuse),
        row("-I-", Bare, Refuse),
        row("-aux-info", Long, Refuse),
        row("-dU", Bare, Refuse),
        row("-dumpbase", Separate, Refuse),
        row("-dumpdir", Separate, Refuse),
        row("-dumpspecs", Bare, Refuse),
        row("-imultilib", Either, Refuse),
        row("-remap", Bare, Refuse),
        row("-specs", Long, Refuse),
        row("-symbolic", Bare, Refuse),
        row("-time", Bare, Refuse),
        row("-traditional", Bare, Refuse),
        row("-traditional-cpp", Bare, Refuse),
        row("-wrapper", Separate, Refuse),
    ]
};

/// An argument that matches a row.
pub struct Match<'a> {
    pub row: &'static Row,
    /// The argument as the row spells it, which may be with one dash fewer.
    pub spelling: &'a [u8],
    /// `None` if the value is the next argument.
    pub value: Option<&'a [u8]>,
}

/// Finds the row with the longest name that fits. As in gcc, most options may also be written with two dashes.
pub fn find(argument: &[u8]) -> Option<Match<'_>> {
    let longest = |spelling| TABLE.iter().filter_map(|row| row.fit(spelling)).max_by_key(|found| found.row.name.len());
    let with_one_dash = || longest(&argument[1..]).filter(|found| found.row.name.len() > 2);
    longest(argument).or_else(|| argument.starts_with(b"--").then(with_one_dash)?)
}

impl Row {
    fn fit<'a>(&'static self, spelling: &'a [u8]) -> Option<Match<'a>> {
        let value = match (self.form, spelling.strip_prefix(self.name.as_bytes())?) {
            (Form::Separate | Form::Either | Form::Long, []) => None,
            (Form::Bare, rest @ []) | (Form::Joined | Form::Either, rest) | (Form::Long, [b'=', rest @ ..]) => {
                Some(rest)
            }
            _ => return None,
        };
        Some(Match { row: self, spelling, value })
    }
}
