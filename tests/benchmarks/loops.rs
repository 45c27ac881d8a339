//! Times `loops.c` at -O3 under rucc and the system's compiler, for SSE2 and for AVX2: `cargo bench --bench loops`.

use std::path::Path;
use std::process::Command;

struct Timing {
    name: String,
    checksum: String,
    nanoseconds: f64,
}

fn measure(compiler: &str, isa: &str) -> Vec<Timing> {
    let folder = tempfile::tempdir().unwrap();
    let (source, program) = (Path::new(file!()).with_extension("c"), folder.path().join("loops"));
    let status = Command::new(compiler).args(["-O3", isa, "-o"]).arg(&program).arg(source).status().unwrap();
    assert!(status.success(), "{compiler} failed");
    let output = Command::new(program).output().unwrap();
    assert!(output.status.success(), "the program from {compiler} failed");
    let timing = |line: &str| {
        let [name, checksum, time] = line.split(' ').collect::<Vec<_>>()[..] else { panic!("bad line: {line}") };
        Timing { name: name.into(), checksum: checksum.into(), nanoseconds: time.parse().unwrap() }
    };
    String::from_utf8(output.stdout).unwrap().lines().map(timing).collect()
}

fn main() {
    for isa in ["-msse2"].into_iter().chain(is_x86_feature_detected!("avx2").then_some("-mavx2")) {
        let [ours, theirs] = [env!("CARGO_BIN_EXE_rucc"), "cc"].map(|compiler| measure(compiler, isa));
        println!("{isa:20} {:>8} {:>8} {:>6}", "rucc ns", "cc ns", "ratio");
        let mut product = 1.0;
        for (ours, theirs) in ours.iter().zip(&theirs) {
            assert_eq!(ours.checksum, theirs.checksum, "the results of {} differ", ours.name);
            let ratio = ours.nanoseconds / theirs.nanoseconds;
            println!("{:20} {:8} {:8} {ratio:6.2}", ours.name, ours.nanoseconds, theirs.nanoseconds);
            product *= ratio;
        }
        println!("{:38} {:6.2}\n", "geometric mean", product.powf(1.0 / ours.len() as f64));
    }
}
