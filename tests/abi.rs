//! Calls both ways between rucc's objects and the system compiler's, with random signatures and record layouts.
//!
//! One generated file is compiled by each compiler. Each copy calls the other's functions, and both sides check every
//! scalar of every argument and result. `ABI_SEEDS=N` tries more programs.

use assert_cmd::Command;
use fastrand::Rng;
use std::fmt::Write;
use std::path::Path;

const FUNCTIONS: usize = 60;
const DEFAULT_SEEDS: u64 = 4;

/// Each with its width in bits.
const INTEGERS: [(&str, u32); 9] = [
    ("_Bool", 1),
    ("signed char", 8),
    ("unsigned char", 8),
    ("short", 16),
    ("int", 32),
    ("unsigned", 32),
    ("long", 64),
    ("unsigned long", 64),
    ("__int128", 128),
];
const REALS: [&str; 7] = ["float", "float", "double", "double", "long double", "_Float16", "_Float128"];
const PROMOTED_BY_ELLIPSIS: [&str; 5] = ["_Bool", "signed char", "unsigned char", "short", "float"];

/// A scalar within a value.
#[derive(Clone)]
struct Leaf {
    /// The C that selects it, with `@` for the whole.
    path: String,
    /// How many bits of a constant it can hold; 0 for a floating type.
    bits: u32,
    is_signed: bool,
}

#[derive(Clone)]
struct Type {
    name: String,
    leaves: Vec<Leaf>,
}

impl Type {
    fn scalar(name: &str, bits: u32) -> Self {
        let is_signed = !name.starts_with("unsigned") && name != "_Bool";
        Self { name: name.into(), leaves: vec![Leaf { path: "@".into(), bits, is_signed }] }
    }

    /// Its leaves, for a value that `path` selects.
    fn at(&self, path: &str) -> Vec<Leaf> {
        self.leaves.iter().map(|leaf| Leaf { path: leaf.path.replace('@', path), ..*leaf }).collect()
    }
}

struct Generator {
    random: Rng,
    text: String,
    type_count: usize,
}

impl Generator {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())]
    }

    fn one_in(&mut self, count: u32) -> bool {
        self.random.u32(..count) == 0
    }

    fn define(&mut self, definition: &str, leaves: Vec<Leaf>) -> Type {
        self.type_count += 1;
        let name = format!("t{}", self.type_count);
        writeln!(self.text, "typedef {definition} {name};").unwrap();
        Type { name, leaves }
    }

    fn any_type(&mut self, depth: u32) -> Type {
        match self.random.u32(..if depth == 0 { 12 } else { 12 + 6 * depth }) {
            0..5 => {
                let (name, bits) = self.pick(&INTEGERS);
                Type::scalar(name, bits)
            }
            5..10 => Type::scalar(self.pick(&REALS), 0),
            10 => {
                let (name, bits) = self.pick(&[("float", 0), ("double", 0), ("long double", 0), ("int", 32)]);
                let part = Type::scalar(name, bits);
                self.define(&format!("_Complex {name}"), [part.at("(__real__ @)"), part.at("(__imag__ @)")].concat())
            }
            11 => self.vector(),
            _ => self.record(depth - 1),
        }
    }

    fn vector(&mut self) -> Type {
        let (name, bits, size) = self.pick(&[("short", 16, 2), ("int", 32, 4), ("float", 0, 4), ("double", 0, 8)]);
        let lanes = self.pick(&[1, 2, 4]);
        let leaves = (0..lanes).flat_map(|lane| Type::scalar(name, bits).at(&format!("@[{lane}]"))).collect();
        self.define(&format!("{name} __attribute__((vector_size({})))", size * lanes), leaves)
    }

    fn record(&mut self, depth: u32) -> Type {
        let (is_union, count) = (self.one_in(5), self.pick(&[0, 1, 1, 2, 2, 2, 3, 3, 4]));
        let mut members: Vec<_> = (0..count).map(|index| self.member(&format!("m{index}"), depth)).collect();
        let body: String = members.iter().map(|(declaration, _)| format!(" {declaration};")).collect();
        if is_union && count > 0 {
            members = vec![members.swap_remove(self.random.usize(..count))];
        }
        let attribute = self.pick(&["", "", "", "", "", "", "packed", "packed", "aligned(16)", "aligned(32)"]);
        let definition =
            format!("{} __attribute__(({attribute})) {{{body} }}", if is_union { "union" } else { "struct" });
        self.define(&definition, members.into_iter().flat_map(|(_, leaves)| leaves).collect())
    }

    fn member(&mut self, name: &str, depth: u32) -> (String, Vec<Leaf>) {
        if self.one_in(4) {
            let (integer, bits) = self.pick(&INTEGERS);
            return match self.random.u32(1..=bits) {
                _ if self.one_in(6) => (format!("{integer} : 0"), Vec::new()),
                width => (format!("{integer} {name} : {width}"), Type::scalar(integer, width).at(&format!("@.{name}"))),
            };
        }
        let ty = self.any_type(depth);
        if self.one_in(5) {
            let length = self.random.u32(..4);
            let leaves = (0..length).flat_map(|index| ty.at(&format!("@.{name}[{index}]"))).collect();
            return (format!("{} {name}[{length}]", ty.name), leaves);
        }
        (format!("{} {name}", ty.name), ty.at(&format!("@.{name}")))
    }

    /// The statements that give a variable's leaves values, and those that check them.
    fn values(&mut self, ty: &Type, variable: &str) -> (String, String) {
        let (mut stores, mut checks) = (String::new(), String::new());
        for Leaf { path, bits, is_signed } in ty.at(variable) {
            let spare = 64 - bits.clamp(1, 64);
            let value = match bits {
                0 => format!("{}.5", self.random.i8(..)),
                65.. => format!("((__int128){}L << {}) + 1", self.random.i32(..) >> 1, bits - 32),
                _ if is_signed => format!("{}L", (self.random.i64(..) | 1) >> spare),
                _ => format!("{}UL", self.random.u64(..) >> spare),
            };
            write!(stores, " {path} = {value};").unwrap();
            write!(checks, " CHECK({path} == {value});").unwrap();
        }
        (stores, checks)
    }

    /// A function, and another that calls the other compiler's copy of it.
    fn function(&mut self, number: usize) {
        let (is_microsoft, count) = (self.one_in(8), self.random.usize(1..12));
        // gcc's own `va_arg` misreads what `ms_abi` passes by address.
        let named = if !is_microsoft && self.one_in(3) { self.random.usize(1..=count) } else { count };
        let (mut params, mut arguments, mut callee, mut caller) =
            (Vec::new(), Vec::new(), String::new(), String::new());
        for index in 0..count {
            let (mut ty, name) = (self.any_type(2), format!("a{index}"));
            while index >= named && PROMOTED_BY_ELLIPSIS.contains(&ty.name.as_str()) {
                ty = self.any_type(2);
            }
            if index < named {
                params.push(format!("{} {name}", ty.name));
            } else {
                writeln!(callee, "  {0} {name} = va_arg(list, {0});", ty.name).unwrap();
            }
            let (stores, checks) = self.values(&ty, &name);
            writeln!(caller, "  {} {name};{stores}", ty.name).unwrap();
            writeln!(callee, " {checks}").unwrap();
            arguments.push(name);
        }
        if named < count {
            params.push("...".into());
            callee = format!("  va_list list; va_start(list, a{});\n{callee}  va_end(list);\n", named - 1);
        }
        let result = self.any_type(2);
        let (stores, checks) = self.values(&result, "r");
        let (attribute, result) = (if is_microsoft { "__attribute__((ms_abi)) " } else { "" }, result.name);
        let (params, arguments) = (params.join(", "), arguments.join(", "));
        self.text += &format!(
            "{attribute}{result} OTHER(f{number})({params});\n\
             {attribute}{result} OWN(f{number})({params}) {{\n{callee}  {result} r;{stores}\n  return r;\n}}\n\
             static void call{number}(void) {{\n{caller}  {result} r = OTHER(f{number})({arguments});\n {checks}\n}}\n"
        );
    }
}

fn program(seed: u64) -> String {
    let text = "#include <stdarg.h>\n#include \"check.h\"\n".into();
    let mut generator = Generator { random: Rng::with_seed(seed), text, type_count: 0 };
    (0..FUNCTIONS).for_each(|number| generator.function(number));
    let calls: String = (0..FUNCTIONS).map(|number| format!(" call{number}();")).collect();
    generator.text
        + &format!("void OWN(calls)(void) {{{calls} }}\nvoid OTHER(calls)(void);\n")
        + "int OWN(main)(void) { OWN(calls)(); OTHER(calls)(); return 0; }\n"
}

fn system_compiler() -> Command {
    let target = "x86_64-unknown-linux-gnu";
    let mut build = cc::Build::new();
    build.cargo_metadata(false).target(target).host(target).opt_level(0).debug(false);
    Command::new(build.get_compiler().path())
}

fn compile(mut compiler: Command, folder: &Path, options: &[&str]) {
    let headers = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/programs");
    compiler.current_dir(folder).args(["-w", "-Wno-psabi", "-I"]).arg(headers).args(options).assert().success();
}

#[test]
fn random_signatures_agree_with_the_system_compiler() {
    let seeds = std::env::var("ABI_SEEDS").map_or(DEFAULT_SEEDS, |count| count.parse().unwrap());
    for seed in 0..seeds {
        let mut folder = tempfile::tempdir().unwrap();
        folder.disable_cleanup(true);
        println!("seed {seed} is kept in {} if it fails", folder.path().display());
        std::fs::write(folder.path().join("abi.c"), program(seed)).unwrap();
        let theirs = ["-DOWN(x)=their_##x", "-DOTHER(x)=x", "-c", "abi.c", "-o", "theirs.o"];
        compile(system_compiler(), folder.path(), &theirs);
        for level in ["-O0", "-O2"] {
            let ours = [level, "-fchecking", "-DOWN(x)=x", "-DOTHER(x)=their_##x", "abi.c", "theirs.o", "-o", "abi"];
            compile(Command::new(env!("CARGO_BIN_EXE_rucc")), folder.path(), &ours);
            Command::new(folder.path().join("abi")).assert().success();
        }
        folder.disable_cleanup(false);
    }
}
