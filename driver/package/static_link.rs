//! The build script of the four programs. It links them statically where the C library allows, since loading shared
//! libraries four times would be a tenth of the time that a small file takes.
//!
//! Rust's `crt-static` cannot be set from a manifest, so linker scripts stand in for the shared libraries that the
//! standard library asks for.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

const SHARED_LIBRARIES: [&str; 7] = ["c", "dl", "gcc_s", "m", "pthread", "rt", "util"];
const ARCHIVES: [&str; 4] = ["libc.a", "libm.a", "libgcc.a", "libgcc_eh.a"];

fn is_installed(archive: &str) -> bool {
    let linker = env::var_os("RUSTC_LINKER").unwrap_or_else(|| "cc".into());
    let answer = Command::new(linker).arg(format!("-print-file-name={archive}")).output();
    answer.is_ok_and(|answer| Path::new(String::from_utf8_lossy(&answer.stdout).trim_end()).is_absolute())
}

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=driver/package/static_link.rs");
    if !ARCHIVES.into_iter().all(is_installed) {
        return Ok(());
    }
    let scripts = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    let group = format!("GROUP({})", ARCHIVES.map(|archive| format!("-l:{archive}")).join(" "));
    for library in SHARED_LIBRARIES {
        fs::write(scripts.join(format!("lib{library}.so")), &group)?;
    }
    for argument in [&format!("-L{}", scripts.display()), "-no-pie", "-static"] {
        println!("cargo::rustc-link-arg-bins={argument}");
    }
    Ok(())
}
