//! The description's words for C types.

use crate::Parsed;

/// A type that is no pointer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Base {
    /// As a header spells it.
    pub c_name: String,
    /// As a builtin's prototype spells it.
    pub builtin_name: String,
    pub mode: String,
    /// In bytes.
    pub size: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Type {
    pub base: Base,
    pub is_pointer: bool,
    pub is_const: bool,
}

/// The word, C's name, the mode and the size.
const SCALARS: &[(&str, &str, &str, usize)] = &[
    ("void", "void", "VOID", 1),
    ("char", "char", "QI", 1),
    ("short", "short", "HI", 2),
    ("int", "int", "SI", 4),
    ("i64", "long long", "DI", 8),
    ("u8", "unsigned char", "QI", 1),
    ("u16", "unsigned short", "HI", 2),
    ("u32", "unsigned", "SI", 4),
    ("u64", "unsigned long long", "DI", 8),
    ("float", "float", "SF", 4),
    ("double", "double", "DF", 8),
    ("M64", "__m64", "DI", 8),
];

/// The word, C's name with `#` for the width in bits or `%` for the lanes, and the lane's mode and size.
const VECTORS: &[(&str, &str, &str, usize)] = &[
    ("I", "__m#i", "DI", 8),
    ("F", "__m#", "SF", 4),
    ("D", "__m#d", "DF", 8),
    ("Iu", "__m#i_u", "DI", 8),
    ("Fu", "__m#_u", "SF", 4),
    ("Du", "__m#d_u", "DF", 8),
    ("Vc", "__v%qi", "QI", 1),
    ("Vi8", "__v%qs", "QI", 1),
    ("Vi16", "__v%hi", "HI", 2),
    ("Vi32", "__v%si", "SI", 4),
    ("Vi64", "__v%di", "DI", 8),
    ("Vu8", "__v%qu", "QI", 1),
    ("Vu16", "__v%hu", "HI", 2),
    ("Vu32", "__v%su", "SI", 4),
    ("Vu64", "__v%du", "DI", 8),
    ("Vf", "__v%sf", "SF", 4),
];

impl Base {
    /// A vector has the row's `width` in bits, unless its word ends in another.
    pub fn named(word: &str, width: usize) -> Option<Self> {
        if let Some(&(_, name, mode, size)) = SCALARS.iter().find(|(known, ..)| *known == word) {
            return Some(Self { c_name: name.into(), builtin_name: name.into(), mode: mode.into(), size });
        }
        let fixed = [128, 256].into_iter().find_map(|width| Some((word.strip_suffix(&width.to_string())?, width)));
        let (word, width) = fixed.unwrap_or((word, width));
        let &(_, name, lane, lane_size) = VECTORS.iter().find(|(known, ..)| *known == word)?;
        let lanes = width / 8 / lane_size;
        let mode = format!("V{lanes}{lane}");
        let c_name = name.replace('#', &width.to_string()).replace('%', &lanes.to_string());
        let &(_, element, ..) = SCALARS.iter().find(|(_, _, mode, _)| *mode == lane)?;
        Some(Self { c_name, builtin_name: format!("vector{lanes} {element}"), mode, size: width / 8 })
    }
}

impl Type {
    /// Reads `word`, `word *` or `const word *`.
    pub fn read(text: &str, width: usize) -> Parsed<Self> {
        let word = text.trim_start_matches("const ").trim_end_matches([' ', '*']);
        let base = Base::named(word, width).ok_or(format!("unknown type `{word}`"))?;
        Ok(Self { base, is_pointer: text.ends_with('*'), is_const: text.starts_with("const ") })
    }

    pub fn is_void(&self) -> bool {
        self.mode() == "VOID"
    }

    pub fn is_vector(&self) -> bool {
        !self.is_pointer && self.base.size >= 16
    }

    pub fn mode(&self) -> &str {
        if self.is_pointer { "DI" } else { &self.base.mode }
    }

    pub fn c_name(&self) -> String {
        self.around(&self.base.c_name)
    }

    /// A builtin takes a pointer to anything.
    pub fn builtin_name(&self) -> String {
        self.around(if self.is_pointer { "void" } else { &self.base.builtin_name })
    }

    fn around(&self, base: &str) -> String {
        format!("{}{base}{}", if self.is_const { "const " } else { "" }, if self.is_pointer { "*" } else { "" })
    }
}
