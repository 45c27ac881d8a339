//! The options that change what the compiler does, shared by the driver, the preprocessor and cc1.

mod flags;
mod isa;
mod warnings;

pub use flags::{Flag, Flags};
pub use isa::Isa;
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

/// The options that `target` and `optimize` attributes can change for one function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FunctionOptions {
    pub level: OptLevel,
    /// `-Os`, whose `level` is `O2`.
    pub for_size: bool,
    pub isa: Isa,
    pub flags: Flags,
    pub stack_protector: StackProtector,
}

impl FunctionOptions {
    pub fn has(&self, flag: Flag) -> bool {
        self.flags.has(flag)
    }

    /// Applies one comma-separated item of a `target` attribute, such as `avx2`, `no-sse4` or `arch=haswell`.
    pub fn apply_target(&mut self, _item: &str) -> Result<(), String> {
        unimplemented!()
    }

    /// Applies one item of an `optimize` attribute, such as `O2`, `3` or `no-strict-aliasing`.
    pub fn apply_optimize(&mut self, _item: &str) -> Result<(), String> {
        unimplemented!()
    }
}

#[derive(Clone, Debug)]
pub struct Options {
    pub standard: Standard,
    /// `-std=gnu*` rather than `-std=c*`.
    pub gnu: bool,
    /// Where every function's options start.
    pub function: FunctionOptions,
    pub position: Position,
    pub visibility: Visibility,
    pub tls_model: TlsModel,
    /// 0 without `-g`.
    pub debug_level: u8,
    /// `-fpack-struct[=N]`.
    pub pack_struct: Option<u32>,
    /// The names given to `-fno-builtin-NAME`.
    pub disabled_builtins: Vec<String>,
    pub warnings: WarningSettings,
    /// The passes named by `-fdump-rtl-PASS`; `all` stands for every one.
    pub rtl_dumps: Vec<String>,
}

impl Default for Options {
    /// What an empty command line means.
    fn default() -> Self {
        Self {
            standard: Standard::C17,
            gnu: true,
            function: FunctionOptions {
                level: OptLevel::O0,
                for_size: false,
                isa: Isa::BASELINE,
                flags: Flags::defaults(OptLevel::O0),
                stack_protector: StackProtector::None,
            },
            position: Position::Pie,
            visibility: Visibility::Default,
            tls_model: TlsModel::GlobalDynamic,
            debug_level: 0,
            pack_struct: None,
            disabled_builtins: Vec::new(),
            warnings: WarningSettings::default(),
            rtl_dumps: Vec::new(),
        }
    }
}

impl Options {
    /// Reads settings in gcc's spelling (`-std=`, `-ansi`, `-pedantic*`, `-w`, `-O*`, `-f*`, `-m*`, `-W*`, `-g*`).
    /// The error is a whole message that names the option.
    pub fn parse<S: AsRef<str>>(_settings: &[S]) -> Result<Self, String> {
        unimplemented!()
    }

    pub fn has(&self, flag: Flag) -> bool {
        self.function.has(flag)
    }

    /// The name of the unit, as `-ffile-prefix-map` and its kin rewrite it for `purpose`.
    pub fn remap_path(&self, path: &[u8], _purpose: PathPurpose) -> Vec<u8> {
        path.to_vec()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PathPurpose {
    Macro,
    Debug,
}
