//! The attributes that the compiler knows.

macro_rules! attributes {
    ($($attribute:ident $($name:literal)|+ $least:literal $most:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Attribute { $($attribute),* }

        impl Attribute {
            /// The GNU attribute called `name`, with or without surrounding underscores.
            pub fn named(name: &[u8]) -> Option<Self> {
                match bare_attribute_name(name) {
                    $($($name)|+ => Some(Self::$attribute),)*
                    _ => None,
                }
            }

            /// How many arguments it takes.
            pub fn arity(self) -> std::ops::RangeInclusive<usize> {
                match self {
                    $(Self::$attribute => $least..=$most,)*
                }
            }
        }
    };
}

attributes! {
    Access b"access" 1 3;
    Alias b"alias" 1 1;
    Aligned b"aligned" 0 1;
    AllocAlign b"alloc_align" 1 1;
    AllocSize b"alloc_size" 1 2;
    AlwaysInline b"always_inline" 0 0;
    Artificial b"artificial" 0 0;
    AssumeAligned b"assume_aligned" 1 2;
    Cleanup b"cleanup" 1 1;
    Cold b"cold" 0 0;
    Common b"common" 0 0;
    Const b"const" | b"__const" 0 0;
    Constructor b"constructor" 0 1;
    Copy b"copy" 1 1;
    Deprecated b"deprecated" 0 1;
    Destructor b"destructor" 0 1;
    Error b"error" 1 1;
    Fallthrough b"fallthrough" 0 0;
    Flatten b"flatten" 0 0;
    ForceAlignArgPointer b"force_align_arg_pointer" 0 0;
    Format b"format" 3 3;
    FormatArg b"format_arg" 1 1;
    GccStruct b"gcc_struct" 0 0;
    GnuInline b"gnu_inline" 0 0;
    Hot b"hot" 0 0;
    Ifunc b"ifunc" 1 1;
    Leaf b"leaf" 0 0;
    Malloc b"malloc" 0 2;
    MayAlias b"may_alias" 0 0;
    Mode b"mode" 1 1;
    MsAbi b"ms_abi" 0 0;
    MsStruct b"ms_struct" 0 0;
    Naked b"naked" 0 0;
    NoCommon b"nocommon" 0 0;
    NoInline b"noinline" 0 0;
    NoInstrumentFunction b"no_instrument_function" 0 0;
    NoProfile b"no_profile_instrument_function" 0 0;
    NoIpa b"noipa" 0 0;
    NoPlt b"noplt" 0 0;
    NoReturn b"noreturn" | b"volatile" 0 0;
    NoStackProtector b"no_stack_protector" 0 0;
    NonNull b"nonnull" 0 255;
    NonString b"nonstring" 0 0;
    NoThrow b"nothrow" 0 0;
    Optimize b"optimize" 1 255;
    Packed b"packed" 0 0;
    Pure b"pure" 0 0;
    Retain b"retain" 0 0;
    ReturnsNonNull b"returns_nonnull" 0 0;
    ReturnsTwice b"returns_twice" 0 0;
    ScalarStorageOrder b"scalar_storage_order" 1 1;
    Section b"section" 1 1;
    Sentinel b"sentinel" 0 1;
    StackProtect b"stack_protect" 0 0;
    Symver b"symver" 1 255;
    SysvAbi b"sysv_abi" 0 0;
    Target b"target" 1 255;
    TlsModel b"tls_model" 1 1;
    TransparentUnion b"transparent_union" 0 0;
    Unavailable b"unavailable" 0 1;
    Unused b"unused" 0 0;
    Used b"used" 0 0;
    VectorSize b"vector_size" 1 1;
    Visibility b"visibility" 1 1;
    WarnUnusedResult b"warn_unused_result" 0 0;
    Warning b"warning" 1 1;
    Weak b"weak" 0 0;
    WeakRef b"weakref" 0 1;
    // These only restrain or tune what this compiler never does, so they are met without any work.
    Hint b"noclone" | b"no_icf" | b"externally_visible" | b"no_reorder" | b"no_split_stack" | b"no_stack_limit"
        | b"no_sanitize" | b"no_sanitize_address" | b"no_address_safety_analysis" | b"no_sanitize_thread"
        | b"no_sanitize_undefined" | b"no_sanitize_coverage" | b"simd"
        | b"designated_init" | b"warn_if_not_aligned" | b"uninitialized" | b"tainted_args" | b"nocf_check"
        | b"cf_check" | b"target_clones" | b"warn_unused" | b"cdecl" | b"stdcall" | b"fastcall" | b"thiscall"
        | b"regparm" | b"sseregparm" | b"nodirect_extern_access" 0 255;
    // These change what a function does in ways that this compiler lacks, so they are refused.
    Unsupported b"interrupt" | b"no_caller_saved_registers" | b"ms_hook_prologue" | b"zero_call_used_regs"
        | b"patchable_function_entry" | b"indirect_branch" | b"function_return" | b"noinit" | b"persistent" 0 255;
}

impl Attribute {
    /// The standard attribute called `name`, and the date of its specification.
    pub fn standard(name: &[u8]) -> Option<(Self, u32)> {
        Some(match bare_attribute_name(name) {
            b"deprecated" => (Self::Deprecated, 201904),
            b"fallthrough" => (Self::Fallthrough, 201910),
            b"maybe_unused" => (Self::Unused, 202106),
            b"nodiscard" => (Self::WarnUnusedResult, 202003),
            b"noreturn" | b"_Noreturn" => (Self::NoReturn, 202202),
            b"reproducible" | b"unsequenced" => (Self::Hint, 202207),
            _ => return None,
        })
    }
}

/// `name` without the underscores that may surround it.
pub fn bare_attribute_name(name: &[u8]) -> &[u8] {
    name.strip_prefix(b"__").and_then(|rest| rest.strip_suffix(b"__")).unwrap_or(name)
}

fn has_gnu_attribute(name: &[u8]) -> u32 {
    Attribute::named(name).is_some_and(|attribute| attribute != Attribute::Unsupported).into()
}

/// The value of `__has_attribute(name)`, with or without surrounding underscores.
pub fn has_attribute(name: &[u8]) -> u32 {
    match Attribute::standard(name) {
        Some((Attribute::NoReturn | Attribute::Hint, _)) | None => has_gnu_attribute(name),
        Some((_, date)) => date,
    }
}

/// The value of `__has_c_attribute(name)` or `__has_c_attribute(scope::name)`.
pub fn has_c_attribute(scope: Option<&[u8]>, name: &[u8]) -> u32 {
    match scope.map(bare_attribute_name) {
        None => Attribute::standard(name).map_or(0, |(_, date)| date),
        Some(b"gnu") => has_gnu_attribute(name),
        Some(_) => 0,
    }
}
