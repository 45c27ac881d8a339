//! Takes one source through the preprocessor, the compiler and the assembler, as far as the goal asks.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use rucc_options::PathPurpose;

use crate::invocation::{DependencyScope, Goal, Invocation, Source, assignment};
use crate::language::Language;
use crate::names::{Names, as_operand, with_suffix};
use crate::plan::{Destination, Job, Pipeline, Stage};
use crate::table::Switch;
use crate::toolchain::Toolchain;

pub struct Unit<'a> {
    invocation: &'a Invocation,
    toolchain: &'a Toolchain<'a>,
    source: &'a Source,
    pub names: Names<'a>,
}

impl<'a> Unit<'a> {
    pub fn new(invocation: &'a Invocation, toolchain: &'a Toolchain, source: &'a Source) -> Self {
        Self { invocation, toolchain, source, names: Names::new(invocation, source) }
    }

    /// Whether the unit yields an object for the link.
    pub fn is_linked(&self) -> bool {
        self.invocation.goal == Goal::Link && self.source.language != Language::Header
    }

    /// The job for a unit that is not linked. It is empty if the source is already past the goal.
    pub fn job(&self) -> Job {
        let output = self.invocation.output.clone();
        let nowhere = || Destination::Direct("/dev/null".into());
        let text = |to| vec![Pipeline { stages: vec![self.preprocessor_for_text()], destination: to }];
        match (self.source.language, self.invocation.goal) {
            (Language::Assembly, Goal::Preprocess | Goal::Check | Goal::Compile) => Job::new(),
            (_, Goal::Preprocess) | (Language::AssemblyWithCpp, Goal::Compile) => {
                text(output.map_or(Destination::StandardOutput, Destination::named))
            }
            (Language::AssemblyWithCpp, Goal::Check) => text(nowhere()),
            (_, Goal::Check) => self.to_assembly(nowhere()),
            // The header is checked, and its precompiled form is an empty file: includers read the header itself.
            (Language::Header, goal) => {
                let links = goal == Goal::Link && self.invocation.sources().any(|it| it.language != Language::Header);
                let named = output.filter(|_| !links);
                self.to_assembly(Destination::named(named.unwrap_or_else(|| with_suffix(&self.source.path, "gch"))))
            }
            (_, Goal::Compile) => self.to_assembly(Destination::named(self.names.output("s"))),
            (_, Goal::Assemble | Goal::Link) => self.to_object(Destination::named(self.names.output("o"))),
        }
    }

    pub fn to_object(&self, destination: Destination) -> Job {
        let from_file = |job: &mut Job, assembly: &Path, destination| {
            job.push(Pipeline { stages: vec![self.assembler(Some(assembly))], destination })
        };
        let mut job = Job::new();
        if self.source.language == Language::Assembly {
            from_file(&mut job, &self.source.path, destination);
        } else if self.invocation.save_temps.is_some() {
            let assembly = self.names.auxiliary("s");
            job = self.to_assembly(Destination::Staged(assembly.clone()));
            from_file(&mut job, &assembly, destination);
        } else {
            job = self.to_assembly(destination);
            job[0].stages.push(self.assembler(None));
        }
        job
    }

    /// One pipeline, or two if `-save-temps` keeps the preprocessed text.
    fn to_assembly(&self, destination: Destination) -> Job {
        let preprocessor = self.preprocessor(&self.source.path, self.source.language, &[]);
        let compile = |input: &Path, language, destination| Pipeline {
            stages: vec![self.preprocessor(input, language, &["--tokens".into()]), self.compiler()],
            destination,
        };
        match self.source.language {
            Language::AssemblyWithCpp => vec![Pipeline { stages: vec![preprocessor], destination }],
            Language::C | Language::Header if self.invocation.save_temps.is_some() => {
                let text = self.names.auxiliary("i");
                let second = compile(&text, Language::PreprocessedC, destination);
                vec![Pipeline { stages: vec![preprocessor], destination: Destination::Staged(text) }, second]
            }
            language => vec![compile(&self.source.path, language, destination)],
        }
    }

    fn preprocessor_for_text(&self) -> Stage {
        self.preprocessor(&self.source.path, self.source.language, &self.invocation.cpp_text_arguments)
    }

    /// `form` holds the arguments that choose the form of the output.
    fn preprocessor(&self, input: &Path, language: Language, form: &[OsString]) -> Stage {
        let invocation = self.invocation;
        let mut cpp = Stage::new(self.toolchain.own_tool("rucc-cpp"));
        cpp.add(as_operand(input)).add_all(form);
        if language == Language::PreprocessedC {
            cpp.add("--preprocessed");
        } else {
            cpp.add_all((language == Language::AssemblyWithCpp).then_some("--assembly"));
            cpp.add_all(invocation.has(Switch::Verbose).then_some("--verbose"));
            cpp.add_all(invocation.has(Switch::Threads).then_some("-D_REENTRANT"));
            cpp.add_all(invocation.sysroot.iter().map(|root| assignment("--sysroot", root)));
            let beside_tools = invocation.tool_directories.iter().map(|directory| directory.join("include"));
            cpp.add_all(beside_tools.filter(|path| path.is_dir()).map(|path| assignment("--isystem", path)));
            cpp.add_all(&invocation.cpp_arguments);
            self.add_dependency_arguments(&mut cpp);
        }
        cpp.add("--").add_all(&invocation.settings);
        cpp
    }

    fn add_dependency_arguments(&self, cpp: &mut Stage) {
        let dependencies = &self.invocation.dependencies;
        let Some(scope) = dependencies.scope else { return };
        cpp.add(if scope == DependencyScope::All { "--deps=all" } else { "--deps=user" });
        cpp.add_all(dependencies.only.then_some("--deps-only")).add_all(&dependencies.cpp_arguments);
        cpp.add_all(self.dependency_file().map(|file| assignment("--deps-file", file)));
        if dependencies.follow_output && !dependencies.has_target && self.invocation.goal != Goal::Preprocess {
            cpp.add_all(self.invocation.output.iter().map(|output| assignment("--deps-quoted-target", output)));
        }
    }

    pub fn dependency_file(&self) -> Option<PathBuf> {
        let dependencies = &self.invocation.dependencies;
        dependencies.file.clone().or_else(|| dependencies.follow_output.then(|| self.names.dependency_file()))
    }

    fn compiler(&self) -> Stage {
        let mut cc1 = Stage::new(self.toolchain.own_tool("rucc-cc1"));
        cc1.add(assignment("--dump-base", self.names.dump_base())).add("--").add_all(&self.invocation.settings);
        cc1.add_all((self.source.language == Language::Header).then_some("-fsyntax-only"));
        cc1
    }

    fn assembler(&self, input: Option<&Path>) -> Stage {
        let (invocation, options) = (self.invocation, &self.invocation.options);
        let mut assembler = Stage::new(self.toolchain.own_tool("rucc-as"));
        for directory in invocation.include_directories.iter().filter(|path| !path.as_os_str().is_empty()) {
            assembler.add("-I").add(directory);
        }
        assembler.add_all(invocation.tool_directories.iter().map(|directory| assignment("--search", directory)));
        let handwritten = matches!(self.source.language, Language::Assembly | Language::AssemblyWithCpp);
        assembler.add_all((handwritten && options.debug_level > 0).then_some("--debug"));
        assembler.add_all(input.filter(|&path| path != "-").map(as_operand)).add("--");
        assembler.add_all(options.warnings.silent.then_some("--no-warn"));
        let maps = options.prefix_maps.iter().filter(|map| map.only_for != Some(PathPurpose::Macro));
        assembler.add_all(maps.map(|map| format!("--debug-prefix-map={}={}", map.old, map.new)));
        assembler.add_all(&invocation.assembler_arguments);
        assembler
    }
}
