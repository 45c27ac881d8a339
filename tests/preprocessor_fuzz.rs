//! Feeds `rucc-cpp` mutated sources, looking for panics and hangs. `RUCC_FUZZ_RUNS` sets how many, and
//! `RUCC_FUZZ_SEED` the first seed.

use assert_cmd::Command;
use fastrand::Rng;
use std::time::Duration;

const SAMPLES: &[&str] = &[
    "#define f(a, ...) #a x ## a , ## __VA_ARGS__ __VA_OPT__(a ## b) #__VA_OPT__(c)\nf(1) f(f(2), \"s\" '\\'')\n",
    "#define g(x) x h\n#define h g(\n#define e\ng(e g)(2) h 1)\n#undef g\n#line 7 \"n\"\n# 3 \"m\" 1 3\n__LINE__ __FILE__\n",
    "#if defined(A) || 1 << 3 > 'a' ? -1 / 2u : 0x1p3\n/* c */ a\\\nb\n#elifdef B\n// d\n#else\nR\"x(y)x\" u8'c'\n#endif\n",
    "#include <stddef.h>\n#if __has_include(<a.h>) + __has_c_attribute(gnu::packed) + __has_embed(\"b\" limit(2))\n#endif\n",
    "#pragma push_macro(\"m\")\n_Pragma(\"GCC poison p\") p\n#pragma GCC diagnostic error \"-Wundef\"\n#pragma message m\n",
    "#embed \"data\" limit(70) prefix(a) if_empty(())\n%:define \\u00e9 <% 1'0.e+ %> ??/\n#error é\n#pragma GCC target(\"avx\")\n",
];
const FRAGMENTS: &[&str] = &[
    "\n",
    "\\\n",
    "\\",
    "#",
    "##",
    "(",
    ")",
    ",",
    "\"",
    "'",
    "/*",
    "*/",
    "//",
    "...",
    " ",
    "\0",
    "\r",
    "<",
    ">",
    "\\u",
    "R\"",
    "__VA_OPT__(",
    "__VA_ARGS__",
    "_Pragma",
    "defined",
    "\n#define ",
    "\n#if ",
    "\n#endif",
    "\n#else",
    "\n#include ",
    "\n#pragma GCC system_header\n",
    "\n# 1 \"s\" 3\n",
    "99999999999999999999",
    "f",
    "g(",
];
const MODES: &[&str] = &[
    "",
    "--tokens -- -std=gnu2x -pedantic -Wall -Wundef",
    "--assembly",
    "--preprocessed",
    "--keep-macro-comments --dump D -- -Wall -Wunused-macros",
    "--dump M -- -std=c89 -pedantic",
];

fn mutated_source(random: &mut Rng) -> Vec<u8> {
    let mut text: Vec<u8> = (0..3).flat_map(|_| random.choice(SAMPLES).unwrap().bytes()).collect();
    for _ in 0..random.usize(1..12) {
        let start = random.usize(..=text.len());
        let end = text.len().min(start + random.usize(..12));
        match random.u8(..8) {
            0 => text.insert(start, random.u8(..)),
            1 => text.truncate(start.max(text.len() / 2)),
            2 | 3 => _ = text.drain(start..end),
            4 => text.extend_from_within(start..end),
            _ => _ = text.splice(start..start, random.choice(FRAGMENTS).unwrap().bytes()),
        }
    }
    text
}

#[test]
fn mutated_sources_end_in_output_or_errors() {
    let setting = |name, default: u64| std::env::var(name).map_or(default, |value| value.parse().unwrap());
    let (first, runs) = (setting("RUCC_FUZZ_SEED", 0), setting("RUCC_FUZZ_RUNS", 300));
    let directory = tempfile::tempdir().unwrap();
    std::fs::write(directory.path().join("data"), [7; 100]).unwrap();
    for seed in first..first + runs {
        let mut random = Rng::with_seed(seed);
        let (text, mode) = (mutated_source(&mut random), random.choice(MODES).unwrap());
        std::fs::write(directory.path().join("main.c"), &text).unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_rucc-cpp"));
        command.current_dir(&directory).arg("main.c").args(mode.split_whitespace()).timeout(Duration::from_secs(60));
        let output = command.output().unwrap();
        let (source, messages) = (text.escape_ascii(), String::from_utf8_lossy(&output.stderr));
        assert!(matches!(output.status.code(), Some(0 | 1)), "seed {seed}, mode '{mode}': \"{source}\"\n{messages}");
    }
}
