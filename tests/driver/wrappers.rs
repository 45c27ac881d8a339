//! ccache and distcc in front of rucc.

use std::fs::{self, Permissions};
use std::net::{TcpListener, TcpStream};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::{Child, Command};
use std::time::Duration;

use crate::build_systems::{assert_counts_words, build, make};
use crate::sandbox::{RUCC, Sandbox, assert_contains};

#[test]
fn ccache_finds_its_results_again() {
    let sandbox = Sandbox::new();
    let cache = format!("CCACHE_DIR={}", sandbox.path("cache").display());
    let arguments = [&format!("CC=ccache {RUCC}"), &cache, "CCACHE_SLOPPINESS=include_file_mtime,include_file_ctime"];
    make(&sandbox, &arguments);
    make(&sandbox, &["clean"]);
    make(&sandbox, &arguments);
    assert_counts_words(&sandbox, "wordcount");
    assert_contains(&build(&sandbox, "env", &[&cache, "ccache", "--print-stats"]), "direct_cache_hit\t3\n");
}

/// A `distccd` on the loopback interface, stopped when dropped.
struct Server {
    process: Child,
    port: u16,
}

impl Server {
    fn start(folder: &Path) -> Self {
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let mut command = Command::new("distccd");
        command.args(["--daemon", "--no-detach", "--no-fork", "--listen=127.0.0.1", "--allow=127.0.0.1"]);
        command.arg(format!("--port={port}")).arg("--log-file").arg(folder.join("log"));
        command.env("DISTCC_CMDLIST", folder.join("compilers")).env("TMPDIR", folder);
        let server = Self { process: command.spawn().unwrap(), port };
        let is_listening = |_| {
            std::thread::sleep(Duration::from_millis(50));
            TcpStream::connect(("127.0.0.1", port)).is_ok()
        };
        assert!((0..600).any(is_listening), "distccd did not start");
        server
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

#[test]
fn distcc_compiles_on_a_server() {
    // Started as root, the server becomes another user, who must be able to reach the compiler.
    let folder = tempfile::Builder::new().permissions(Permissions::from_mode(0o777)).tempdir().unwrap();
    fs::set_permissions(&folder, Permissions::from_mode(0o1777)).unwrap();
    let programs = ["rucc", "rucc-cpp", "rucc-cc1", "rucc-as"].map(|name| Path::new(RUCC).with_file_name(name));
    assert!(Command::new("cp").args(programs).arg(folder.path()).status().unwrap().success());
    let compiler = folder.path().join("rucc").display().to_string();
    fs::write(folder.path().join("compilers"), format!("{compiler}\n")).unwrap();
    let server = Server::start(folder.path());

    let sandbox = Sandbox::new();
    let hosts = format!("DISTCC_HOSTS=127.0.0.1:{}", server.port);
    let state = format!("DISTCC_DIR={}", folder.path().display());
    make(&sandbox, &[&format!("CC=distcc {compiler}"), &hosts, &state, "DISTCC_FALLBACK=0", "CFLAGS=-O2 -g"]);
    assert_counts_words(&sandbox, "wordcount");
    assert_contains(&fs::read_to_string(folder.path().join("log")).unwrap(), "COMPILE_OK");
}
