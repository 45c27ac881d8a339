//! The linker's command line: the user's inputs between the start files and the libraries that gcc would choose.

use std::ffi::OsString;
use std::path::PathBuf;

use rucc_options::Flag;

use crate::error::{Error, Result};
use crate::invocation::{Invocation, LinkKind, assignment};
use crate::plan::Stage;
use crate::table::Switch;
use crate::toolchain::Toolchain;

/// Fixed by the psABI.
const DYNAMIC_LINKER: &str = "/lib64/ld-linux-x86-64.so.2";

const LIBC_PACKAGE: &str = "the C library's development package (libc6-dev on Debian)";
const LIBGCC_PACKAGE: &str = "libgcc's development package (libgcc-12-dev on Debian)";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Product {
    Relocatable,
    Shared,
    Pie,
    FixedAddress,
    Static,
    StaticPie,
}

impl Product {
    fn of(invocation: &Invocation) -> Self {
        match invocation.link_kind {
            _ if invocation.has(Switch::Relocatable) => Self::Relocatable,
            LinkKind::Shared => Self::Shared,
            _ if invocation.has(Switch::StaticPie) => Self::StaticPie,
            _ if invocation.has(Switch::Static) => Self::Static,
            LinkKind::Pie => Self::Pie,
            LinkKind::FixedAddress => Self::FixedAddress,
        }
    }

    fn linker_options(self) -> &'static [&'static str] {
        match self {
            Self::Relocatable => &["-r"],
            Self::Shared => &["-shared"],
            Self::Pie => &["-dynamic-linker", DYNAMIC_LINKER, "-pie"],
            Self::FixedAddress => &["-dynamic-linker", DYNAMIC_LINKER],
            Self::Static => &[],
            Self::StaticPie => &["-static", "-pie", "--no-dynamic-linker", "-z", "text"],
        }
    }

    /// The C library's file that holds `_start`.
    fn entry_file(self, is_profiled: bool) -> Option<&'static str> {
        match self {
            Self::Relocatable | Self::Shared => None,
            Self::StaticPie if is_profiled => Some("grcrt1.o"),
            _ if is_profiled => Some("gcrt1.o"),
            Self::Pie => Some("Scrt1.o"),
            Self::FixedAddress | Self::Static => Some("crt1.o"),
            Self::StaticPie => Some("rcrt1.o"),
        }
    }

    /// libgcc's files that go before and after all others.
    fn bracket_files(self) -> (&'static str, &'static str) {
        match self {
            Self::FixedAddress => ("crtbegin.o", "crtend.o"),
            Self::Static => ("crtbeginT.o", "crtend.o"),
            _ => ("crtbeginS.o", "crtendS.o"),
        }
    }
}

/// `inputs` are the objects, libraries and `-Wl,` options, in the user's order.
pub fn command(invocation: &Invocation, toolchain: &Toolchain, inputs: &[OsString]) -> Result<Stage> {
    let product = Product::of(invocation);
    let bare = product == Product::Relocatable || invocation.has(Switch::NoStandardLibraries);
    let (first_files, last_files) = match bare || invocation.has(Switch::NoStartFiles) {
        true => Default::default(),
        false => start_files(product, invocation, toolchain)?,
    };

    let mut ld = Stage::new(toolchain.program("ld".as_ref()));
    ld.add_all(invocation.sysroot.iter().map(|root| assignment("--sysroot", root)));
    if product != Product::Relocatable {
        ld.add_all(["--build-id", "--eh-frame-hdr"]);
    }
    ld.add_all(["-m", "elf_x86_64", "--hash-style=gnu", "--as-needed"]).add_all(product.linker_options());
    ld.add_all(invocation.has(Switch::Static).then_some("-static"));
    ld.add_all((invocation.has(Switch::ExportDynamic) && !is_static(invocation)).then_some("-export-dynamic"));
    ld.add_all(&invocation.linker_arguments).add_all(first_files);
    let directories = invocation.library_directories.iter().chain(toolchain.library_directories());
    let named = directories.map(|directory| directory.as_os_str()).filter(|directory| !directory.is_empty());
    ld.add_all(named.map(|directory| OsString::from_iter(["-L".as_ref(), directory])));
    ld.add_all(inputs);
    if !bare && !invocation.has(Switch::NoDefaultLibraries) {
        ld.add_all(default_libraries(invocation));
    }
    ld.add_all(last_files);
    for script in &invocation.linker_scripts {
        ld.add("-T").add(script);
    }
    Ok(ld)
}

fn is_static(invocation: &Invocation) -> bool {
    invocation.has(Switch::Static) || invocation.has(Switch::StaticPie)
}

/// The files that go before the user's, and those that go after.
fn start_files(
    product: Product,
    invocation: &Invocation,
    toolchain: &Toolchain,
) -> Result<(Vec<PathBuf>, Vec<PathBuf>)> {
    let find = |name: &str, package: &str| {
        toolchain.library_file(name).ok_or_else(|| Error(format!("cannot find '{name}'; it is in {package}")))
    };
    let (begin, end) = product.bracket_files();
    let mut first = Vec::from_iter(
        product.entry_file(invocation.options.has(Flag::Profile)).map(|name| find(name, LIBC_PACKAGE)).transpose()?,
    );
    first.extend([find("crti.o", LIBC_PACKAGE)?, find(begin, LIBGCC_PACKAGE)?]);
    let mut last = vec![find(end, LIBGCC_PACKAGE)?, find("crtn.o", LIBC_PACKAGE)?];
    // It flushes denormals to zero in the whole process, which a shared library has no right to do.
    if invocation.options.function.unsafe_math() && product != Product::Shared {
        last.insert(0, find("crtfastmath.o", LIBGCC_PACKAGE)?);
    }
    Ok((first, last))
}

fn default_libraries(invocation: &Invocation) -> Vec<&'static str> {
    let libgcc: &[&str] = if is_static(invocation) || invocation.has(Switch::StaticLibgcc) {
        &["-lgcc", "-lgcc_eh"]
    } else if invocation.has(Switch::SharedLibgcc) {
        &["-lgcc_s", "-lgcc"]
    } else {
        &["-lgcc", "--push-state", "--as-needed", "-lgcc_s", "--pop-state"]
    };
    let libc: &[&str] = match (invocation.has(Switch::NoLibc), invocation.has(Switch::Threads)) {
        (true, _) => &[],
        (false, true) => &["-lpthread", "-lc"],
        (false, false) => &["-lc"],
    };
    if is_static(invocation) {
        [&["--start-group"], libgcc, libc, &["--end-group"]].concat()
    } else {
        [libgcc, libc, libgcc].concat()
    }
}
