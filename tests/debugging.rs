//! What `-g` gives the real gdb and binutils. The programs are in `tests/debugging`.

use assert_cmd::Command;
use object::{Object, ObjectSection, ObjectSymbol};
use std::fs;
use std::path::{Path, PathBuf};
use tempfile::TempDir;

const PROGRAMS: [&str; 4] = ["variables.c", "steps.c", "inlined.c", "optimized.c"];
const OPTIMIZED_OUT: &str = "<optimized out>";

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/debugging")
}

fn source(name: &str) -> String {
    fs::read_to_string(folder().join(name)).unwrap()
}

fn output_of(command: &mut Command) -> String {
    String::from_utf8(command.unwrap().stdout).unwrap()
}

struct Program(TempDir);

impl Program {
    fn new(name: &str, options: &str) -> Self {
        let program = Self(TempDir::new().unwrap());
        let mut rucc = Command::new(env!("CARGO_BIN_EXE_rucc"));
        rucc.current_dir(folder()).args([name, "-w", "-o"]).arg(program.path()).args(options.split(' ')).unwrap();
        program
    }

    fn path(&self) -> PathBuf {
        self.0.path().join("program")
    }

    fn gdb(&self, script: &str) -> String {
        let commands = self.0.path().join("commands");
        fs::write(&commands, script).unwrap();
        output_of(Command::new("gdb").args(["-nx", "-batch", "-x"]).arg(commands).arg(self.path()))
    }

    fn section(&self, name: &str) -> Vec<u8> {
        let bytes = fs::read(self.path()).unwrap();
        object::File::parse(&*bytes).unwrap().section_by_name(name).unwrap().data().unwrap().to_vec()
    }

    fn entries(&self) -> String {
        output_of(Command::new("llvm-dwarfdump-19").args(["--debug-info", "--debug-line"]).arg(self.path()))
    }
}

#[test]
fn gdb_prints_every_variable_and_type() {
    let (text, mut script, mut expected) = (source("variables.c"), String::new(), Vec::new());
    let lines: Vec<&str> = text.lines().collect();
    let mut number = 0;
    for stop in lines.chunk_by(|_, next| next.trim_start().starts_with("//=")) {
        if stop.len() > 1 {
            script += &format!("tbreak {}\ncommands\n", number + 1);
            for (command, shown) in stop[1..].iter().map(|line| line.trim_start()[4..].split_once(" => ").unwrap()) {
                script += &format!("echo @\n{command}\n");
                expected.push(shown);
            }
            script += "continue\nend\n";
        }
        number += stop.len();
    }
    for options in ["-O0 -g", "-O0 -gdwarf-4 -fPIC -fomit-frame-pointer", "-Og -g3"] {
        let output = Program::new("variables.c", options).gdb(&format!("{script}run\n"));
        let answers = output.lines().filter_map(|line| Some(line.strip_prefix('@')?.split_once(" = ")?.1));
        assert_eq!(answers.collect::<Vec<_>>(), expected, "{options}");
    }
}

#[test]
fn gdb_steps_by_line() {
    let expected = [12, 13, 14, 15, 5, 6, 8, 15, 13, 14, 17, 13, 20, 21, 22, 20, 21, 23, 20, 25, 26];
    let output =
        Program::new("steps.c", "-O0 -g").gdb(&format!("break main\nrun\n{}", "step\n".repeat(expected.len() - 1)));
    let lines: Vec<u32> =
        output.lines().filter_map(|line| line.split_once('\t')?.0.rsplit(' ').next()?.parse().ok()).collect();
    assert_eq!(lines, expected, "{output}");
}

#[test]
fn a_backtrace_has_the_inlined_calls_and_their_arguments() {
    for options in ["-O2 -g", "-O2 -gdwarf-4 -ffunction-sections -Wl,--gc-sections"] {
        let output =
            Program::new("inlined.c", options).gdb("break report\nrun\nbacktrace\nframe 2\nprint area\nprint next\n");
        let frames = [
            "report (value=50) at inlined.c:4",
            "inner (square=49, why=97 'a') at inlined.c:8",
            "outer (side=7) at inlined.c:15",
            "start (size=5) at inlined.c:20",
            "main () at inlined.c:25",
            "$1 = 49",
            "$2 = 50",
        ];
        assert!(frames.iter().all(|frame| output.contains(frame)), "{options}: {output}");
    }
}

#[test]
fn addr2line_names_the_inlined_calls() {
    let program = Program::new("inlined.c", "-O2 -g1");
    let bytes = fs::read(program.path()).unwrap();
    let file = object::File::parse(&*bytes).unwrap();
    let start = file.symbol_by_name("start").unwrap();
    let addresses = (start.address()..start.address() + start.size()).map(|address| format!("{address:x}"));
    let output = output_of(Command::new("addr2line").arg("-fipse").arg(program.path()).args(addresses));
    let chain = "inner at inlined.c:8\n (inlined by) outer at inlined.c:15\n (inlined by) start at inlined.c:20\n";
    assert!(output.contains(chain), "{output}");
}

/// The variables of the caller at each call of `see`, in order, as names and values.
fn trace(options: &str) -> Vec<Vec<(String, String)>> {
    let script = "break see\ncommands\nsilent\necho @\nup-silently\ninfo args\ninfo locals\ncontinue\nend\nrun\n";
    let variable = |line: &str| line.split_once(" = ").map(|(name, value)| (name.to_owned(), value.to_owned()));
    let output = Program::new("optimized.c", options).gdb(script);
    output.split('@').skip(1).map(|stop| stop.lines().filter_map(variable).collect()).collect()
}

#[test]
fn an_optimized_value_is_right_or_optimized_out() {
    let truth = trace("-O0 -g");
    for options in ["-O1 -g", "-O2 -g", "-O3 -g -funroll-loops", "-Os -g"] {
        let (stops, mut shown) = (trace(options), 0);
        assert_eq!(stops.len(), truth.len());
        for (number, (variables, true_ones)) in stops.iter().zip(&truth).enumerate() {
            for variable in variables.iter().filter(|(_, value)| !value.contains(OPTIMIZED_OUT)) {
                assert!(true_ones.contains(variable), "{options}: stop {number} has {variable:?}, not {true_ones:?}");
                shown += 1;
            }
        }
        let all: usize = truth.iter().map(Vec::len).sum();
        assert!(2 * shown > all, "{options} shows only {shown} of {all} values");
    }
}

#[test]
fn a_value_is_right_at_every_instruction() {
    let script = "break *power\nrun\nset $entry = $sp\nwhile $sp <= $entry\ninfo args\nstepi\nend\n";
    let output = Program::new("padding.c", "-O2 -g").gdb(script);
    let values: Vec<&str> = output.lines().filter_map(|line| line.strip_prefix("x = ")).collect();
    assert!(values.len() > 5 && values.iter().all(|&value| value == "1.5"), "{output}");
}

#[test]
fn the_code_is_the_same_and_the_dwarf_is_valid() {
    for name in PROGRAMS {
        for level in ["-O0", "-Og", "-O2", "-O3"] {
            let code = Program::new(name, level).section(".text");
            for debug in ["-g", "-gdwarf-4"] {
                let program = Program::new(name, &format!("{level} {debug}"));
                assert!(program.section(".text") == code, "{name} {level} {debug}");
                Command::new("llvm-dwarfdump-19").arg("--verify").arg(program.path()).assert().success();
            }
        }
    }
}

#[test]
fn the_first_level_has_functions_but_no_types_or_locals() {
    let entries = Program::new("variables.c", "-g1").entries();
    assert!(entries.contains("\"scalars\"") && entries.contains("\"root\""));
    assert!(!entries.contains("DW_AT_type") && !entries.contains("\"shadowed\""));
}

#[test]
fn the_third_level_has_the_macros_in_force_at_each_line() {
    let script = "break 6\nbreak 9\nrun\nprint SQUARE(WIDTH)\ncontinue\nprint WIDTH + GIVEN\nprint CHAR_BIT\n";
    for options in ["-g3 -DGIVEN=10", "-gdwarf-4 -g3 -DGIVEN=10"] {
        let output = Program::new("macros.c", options).gdb(script);
        assert!(["$1 = 9", "$2 = 14", "$3 = 8"].iter().all(|answer| output.contains(answer)), "{output}");
    }
}

#[test]
fn a_prefix_map_hides_the_folder() {
    let folder = folder().canonicalize().unwrap().display().to_string();
    for version in ["-gdwarf-4", "-gdwarf-5"] {
        let options = format!("{version} -fdebug-prefix-map={folder}=/mapped");
        let entries = Program::new(&format!("{folder}/steps.c"), &options).entries();
        assert!(entries.contains("\"/mapped/steps.c\"") && !entries.contains(&folder), "{entries}");
    }
}
