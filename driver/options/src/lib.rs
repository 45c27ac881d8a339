//! The options that change what the compiler does, shared by the driver, the preprocessor and cc1.

mod cpu_model;
mod flags;
mod function;
mod isa;
mod known;
mod parse;
mod rejection;
mod warnings;

pub use cpu_model::{CpuFeature, CpuModel};
pub use flags::{Flag, Flags};
pub use function::FunctionOptions;
pub use isa::Isa;
pub use rejection::unrecognized_option;
pub use warnings::{Warning, WarningLevel, WarningSettings};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standard {
    C89,
    C94,
    C99,
    C11,
    C17,
    C23,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum OptLevel {
    O0,
    O1,
    O2,
    O3,
}

/// Where the code may be loaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Position {
    Fixed,
    Pie,
    Pic,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Visibility {
    Default,
    Protected,
    Hidden,
    Internal,
}

/// Ordered from the most general to the cheapest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum TlsModel {
    GlobalDynamic,
    LocalDynamic,
    InitialExec,
    LocalExec,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StackProtector {
    None,
    Explicit,
    Arrays,
    Strong,
    All,
}

#[derive(Clone, Debug)]
pub struct Options {
    pub standard: Standard,
    /// `-std=gnu*` rather than `-std=c*`.
    pub gnu: bool,
    /// Where every function's options start.
    pub function: FunctionOptions,
    pub position: Position,
    /// The value of `__PIC__` and `__PIE__` where `position` defines them: 1 for `-fpic` and `-fpie`, otherwise 2.
    pub pic_level: u8,
    /// The value of `__CET__`: bit 0 protects branches (also `Flag::CfProtection`), and bit 1 returns.
    pub cf_protection: u8,
    pub visibility: Visibility,
    pub tls_model: TlsModel,
    /// 0 without `-g`.
    pub debug_level: u8,
    pub dwarf_version: u8,
    /// `-fpack-struct[=N]`.
    pub pack_struct: Option<u32>,
    /// `-mms-bitfields`.
    pub microsoft_layout: bool,
    /// `-fsso-struct=big-endian`.
    pub big_endian_records: bool,
    /// The byte that `-ftrivial-auto-var-init=` puts in variables without an initializer.
    pub automatic_fill: Option<u8>,
    /// Off for `-fstack-reuse=none`.
    pub reuses_stack: bool,
    /// The names given to `-fno-builtin-NAME`.
    pub disabled_builtins: Vec<String>,
    pub warnings: WarningSettings,
    /// The passes named by `-fdump-rtl-PASS`; `all` stands for every one.
    pub rtl_dumps: Vec<String>,
    /// `-ffile-prefix-map` and its kin, in the order given.
    pub prefix_maps: Vec<PrefixMap>,
    /// The directory of profiles, or the one profile, if not beside the object.
    pub profile_path: Option<String>,
    /// Warnings about the command line itself, for the driver to print.
    pub notices: Vec<String>,
}

impl Default for Options {
    /// What an empty command line means.
    fn default() -> Self {
        Self {
            standard: Standard::C17,
            gnu: true,
            function: FunctionOptions::default(),
            position: Position::Pie,
            pic_level: 2,
            cf_protection: 0,
            visibility: Visibility::Default,
            tls_model: TlsModel::GlobalDynamic,
            debug_level: 0,
            dwarf_version: 5,
            pack_struct: None,
            microsoft_layout: false,
            big_endian_records: false,
            automatic_fill: None,
            reuses_stack: true,
            disabled_builtins: Vec::new(),
            warnings: WarningSettings::default(),
            rtl_dumps: Vec::new(),
            prefix_maps: Vec::new(),
            profile_path: None,
            notices: Vec::new(),
        }
    }
}

impl Options {
    pub fn has(&self, flag: Flag) -> bool {
        self.function.has(flag)
    }

    /// The name of the unit, as `-ffile-prefix-map` and its kin rewrite it for `purpose`.
    pub fn remap_path(&self, path: &[u8], purpose: PathPurpose) -> Vec<u8> {
        let maps = self.prefix_maps.iter().rev().filter(|map| map.only_for.is_none_or(|only| only == purpose));
        let mut remapped =
            maps.filter_map(|map| Some([map.new.as_bytes(), path.strip_prefix(map.old.as_bytes())?].concat()));
        remapped.next().unwrap_or_else(|| path.to_vec())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PathPurpose {
    Macro,
    Debug,
}

#[derive(Clone, Debug)]
pub struct PrefixMap {
    /// `None` for `-ffile-prefix-map`, which serves every purpose.
    pub only_for: Option<PathPurpose>,
    pub old: String,
    pub new: String,
}
