//! What the command line asks for, read through the option table.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use rucc_options::{Flag, Options};

use crate::error::{Error, Result, fail};
use crate::language::Language;
use crate::queries::Query;
use crate::table::{self, Action, Form, Row, Switch, Tool};

/// The last stage to run. The earliest one asked for wins.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Goal {
    Preprocess,
    Check,
    Compile,
    Assemble,
    #[default]
    Link,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum LinkKind {
    #[default]
    Pie,
    FixedAddress,
    Shared,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SaveTemps {
    BesideOutput,
    Here,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum DependencyScope {
    All,
    /// Without system headers.
    User,
}

#[derive(Default)]
pub struct Dependencies {
    pub scope: Option<DependencyScope>,
    /// They take the place of the preprocessed text.
    pub only: bool,
    /// The default file and target come from `-o`, as they do for `-MD` but not for `-Wp,-MD,FILE`.
    pub follow_output: bool,
    pub file: Option<PathBuf>,
    pub has_target: bool,
    pub cpp_arguments: Vec<OsString>,
}

pub struct Source {
    /// `-` for standard input.
    pub path: PathBuf,
    pub language: Language,
}

/// Something whose place among the linker's inputs matters.
pub enum Input {
    Source(Source),
    LinkerFile(PathBuf),
    LinkerArgument(OsString),
}

#[derive(Default)]
pub struct Invocation {
    pub goal: Goal,
    pub inputs: Vec<Input>,
    pub output: Option<PathBuf>,
    pub query: Option<(Query, OsString)>,
    pub save_temps: Option<SaveTemps>,
    switches: Vec<Switch>,

    /// What the stages give to `Options::parse`, and what it makes of them.
    pub settings: Vec<String>,
    pub options: Options,

    pub cpp_arguments: Vec<OsString>,
    pub cpp_text_arguments: Vec<OsString>,
    pub dependencies: Dependencies,
    pub include_directories: Vec<PathBuf>,
    pub assembler_arguments: Vec<OsString>,

    pub link_kind: LinkKind,
    /// The `NAME` of `-fuse-ld=NAME`.
    pub linker: Option<String>,
    pub linker_arguments: Vec<OsString>,
    pub linker_scripts: Vec<PathBuf>,
    pub library_directories: Vec<PathBuf>,

    /// `-B`.
    pub tool_directories: Vec<PathBuf>,
    pub sysroot: Option<PathBuf>,
}

impl Invocation {
    pub fn parse(arguments: &[OsString]) -> Result<Self> {
        let mut reader = Reader::default();
        reader.read(arguments)?;
        let passed = std::mem::take(&mut reader.preprocessor_arguments);
        reader.inside_preprocessor = true;
        reader.read(&passed)?;
        reader.finish()
    }

    /// How rucc's own run-time code is compiled for the same system.
    pub fn for_runtime(&self) -> Self {
        Self {
            settings: ["-O1", "-fPIC", "-w"].map(String::from).into(),
            cpp_arguments: vec!["-D_GNU_SOURCE".into()],
            sysroot: self.sysroot.clone(),
            tool_directories: self.tool_directories.clone(),
            ..Self::default()
        }
    }

    pub fn has(&self, switch: Switch) -> bool {
        self.switches.contains(&switch)
    }

    pub fn sources(&self) -> impl Iterator<Item = &Source> {
        self.inputs.iter().filter_map(|input| if let Input::Source(source) = input { Some(source) } else { None })
    }
}

/// `name=value`, the spelling that keeps any value from being taken for an option of one of rucc's tools.
pub fn assignment(name: &str, value: impl AsRef<OsStr>) -> OsString {
    [name.as_ref(), value.as_ref()].join(OsStr::new("="))
}

#[derive(Default)]
struct Reader {
    invocation: Invocation,
    /// The last `-x`.
    language: Option<Language>,
    include_prefix: OsString,
    /// From `-Wp,` and `-Xpreprocessor`. They are read after all the others.
    preprocessor_arguments: Vec<OsString>,
    inside_preprocessor: bool,
}

impl Reader {
    fn read(&mut self, arguments: &[OsString]) -> Result<()> {
        let mut arguments = arguments.iter();
        while let Some(argument) = arguments.next() {
            if !matches!(argument.as_bytes(), [b'-', _, ..]) {
                self.input(argument)?;
                continue;
            }
            let Some(found) = table::find(argument.as_bytes()) else {
                let names = table::TABLE.iter().map(|row| row.name);
                return Err(Error(rucc_options::unrecognized_option(&argument.to_string_lossy(), names)));
            };
            let names_a_file = self.inside_preprocessor && matches!(found.row.action, Action::AlsoDependencies(_));
            let value = match found.value {
                Some(value) if !names_a_file => OsStr::from_bytes(value),
                _ => arguments.next().ok_or_else(|| Error(format!("missing argument to '{}'", argument.display())))?,
            };
            self.apply(found.row, OsStr::from_bytes(found.spelling), value)?;
        }
        Ok(())
    }

    fn input(&mut self, argument: &OsStr) -> Result<()> {
        if self.inside_preprocessor {
            fail!("'{}' is not an option of the preprocessor", argument.display());
        }
        let path = PathBuf::from(argument);
        let language = if self.language.is_some() { self.language } else { Language::of_file(&path)? };
        self.invocation.inputs.push(match language {
            Some(language) => Input::Source(Source { path, language }),
            None => Input::LinkerFile(path),
        });
        Ok(())
    }

    fn apply(&mut self, row: &Row, spelling: &OsStr, value: &OsStr) -> Result<()> {
        let invocation = &mut self.invocation;
        let dependencies = &mut invocation.dependencies;
        let renamed = |name: &str| if row.form == Form::Bare { name.into() } else { assignment(name, value) };
        match row.action {
            Action::Setting => invocation.settings.push(spelling.to_string_lossy().into_owned()),
            Action::Cpp(name) => invocation.cpp_arguments.push(renamed(name)),
            Action::CppText(name) => invocation.cpp_text_arguments.push(renamed(name)),
            Action::CppDependency(name) => dependencies.cpp_arguments.push(renamed(name)),
            Action::Ld => {
                invocation.linker_arguments.push(row.name.into());
                invocation.linker_arguments.extend((row.form != Form::Bare).then(|| value.into()));
            }
            Action::Pass(tool) => self.pass(tool, value),
            Action::PassList(tool) => {
                value.as_bytes().split(|&byte| byte == b',').for_each(|part| self.pass(tool, OsStr::from_bytes(part)))
            }
            Action::Stop(goal) => invocation.goal = invocation.goal.min(goal),
            Action::Set(switch) => invocation.switches.push(switch),
            Action::Link(kind) => invocation.link_kind = kind,
            Action::Ask(query) => _ = invocation.query.get_or_insert((query, value.into())),
            Action::OnlyDependencies(scope) => {
                (dependencies.scope, dependencies.only) = (Some(scope), true);
                invocation.goal = Goal::Preprocess;
            }
            Action::AlsoDependencies(scope) if self.inside_preprocessor => {
                (dependencies.scope, dependencies.file) = (Some(scope), Some(value.into()))
            }
            Action::AlsoDependencies(scope) => (dependencies.scope, dependencies.follow_output) = (Some(scope), true),
            Action::DependencyFile => dependencies.file = Some(value.into()),
            Action::DependencyTarget(name) => {
                dependencies.has_target = true;
                dependencies.cpp_arguments.push(renamed(name));
            }
            Action::Include => {
                invocation.cpp_arguments.push(renamed("-I"));
                invocation.include_directories.push(value.into());
            }
            Action::IncludePrefix => self.include_prefix = value.into(),
            Action::IncludeWithPrefix(name) => {
                invocation.cpp_arguments.push(assignment(name, OsString::from_iter([&self.include_prefix, value])))
            }
            Action::Keep(place) => invocation.save_temps = Some(place),
            Action::Language => self.language = Language::named(&value.to_string_lossy())?,
            Action::Library => self.pass(Tool::Linker, &OsString::from_iter(["-l".as_ref(), value])),
            Action::LibraryDirectory => invocation.library_directories.push(value.into()),
            Action::LinkerScript => invocation.linker_scripts.push(value.into()),
            Action::Output if value.is_empty() => fail!("the name of the output file is empty"),
            Action::Output => invocation.output = Some(value.into()),
            Action::Sysroot => invocation.sysroot = Some(value.into()),
            Action::ToolDirectory => invocation.tool_directories.push(value.into()),
            Action::UseLinker => match value.to_str() {
                Some(name @ ("bfd" | "gold" | "lld" | "mold")) => invocation.linker = Some(name.to_owned()),
                _ => fail!("unrecognized linker in '{}': choose bfd, gold, lld or mold", spelling.display()),
            },
            Action::Ignore => {}
            Action::Refuse => fail!("command-line option '{}' is not supported", spelling.display()),
        }
        Ok(())
    }

    fn pass(&mut self, tool: Tool, argument: &OsStr) {
        match tool {
            Tool::Preprocessor => self.preprocessor_arguments.push(argument.into()),
            Tool::Assembler => self.invocation.assembler_arguments.push(argument.into()),
            Tool::Linker => self.invocation.inputs.push(Input::LinkerArgument(argument.into())),
        }
    }

    /// Settles what depends on several options.
    fn finish(self) -> Result<Invocation> {
        let mut invocation = self.invocation;
        let dependencies = &invocation.dependencies;
        if dependencies.scope.is_none() && (dependencies.file.is_some() || !dependencies.cpp_arguments.is_empty()) {
            fail!("'-MF', '-MG', '-MP', '-MQ' and '-MT' need one of '-M', '-MM', '-MD' and '-MMD'");
        }
        if dependencies.only {
            invocation.settings.push("-w".to_owned());
        } else if dependencies.cpp_arguments.iter().any(|argument| argument == "--deps-missing") {
            fail!("'-MG' may only be used with '-M' or '-MM'");
        }
        invocation.options = Options::parse(&invocation.settings).map_err(Error)?;
        if invocation.has(Switch::Threads) && invocation.options.has(Flag::ProfileArcs) {
            invocation.settings.insert(0, "-fprofile-update=atomic".to_owned());
        }
        if invocation.options.has(Flag::SyntaxOnly) {
            invocation.goal = invocation.goal.min(Goal::Check);
        }
        let preprocessed = invocation.has(Switch::Preprocessed);
        for input in &mut invocation.inputs {
            if let Input::LinkerFile(path) = input
                && path.as_os_str() == "-"
            {
                if invocation.goal != Goal::Preprocess {
                    fail!("'-E' or '-x' is required when input is from standard input");
                }
                *input = Input::Source(Source { path: "-".into(), language: Language::C });
            }
            if let Input::Source(Source { language: language @ Language::C, .. }) = input
                && preprocessed
            {
                *language = Language::PreprocessedC;
            }
        }
        Ok(invocation)
    }
}
