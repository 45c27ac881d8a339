//! The operations and their properties, from `codes.def`.

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Properties: u16 {
        /// A constant of the function, interned and in no block.
        const FLOATING = 1 << 0;
        /// Its value depends on its operands alone.
        const PURE = 1 << 1;
        const COMMUTATIVE = 1 << 2;
        const COMPARISON = 1 << 3;
        const OVERFLOW = 1 << 4;
        /// Its operand has a mode of its own.
        const CONVERSION = 1 << 5;
        /// It may not run where the program would not have run it.
        const TRAPS = 1 << 6;
        const READS = 1 << 7;
        const WRITES = 1 << 8;
        /// It touches no memory of the program, but must stay, in its order.
        const EFFECT = 1 << 9;
        const TERMINATOR = 1 << 10;
        /// It may not be duplicated, or inlined.
        const UNIQUE = 1 << 11;
        /// Only the vectorizer makes it, where the target has a pattern. It is neither folded nor lowered.
        const VECTORIZER = 1 << 12;
    }
}

pub(crate) const VARIADIC: u8 = u8::MAX;

macro_rules! codes {
    (@arity _) => { VARIADIC };
    (@arity $count:literal) => { $count };
    ($($(#[$doc:meta])* $code:ident $name:literal $arity:tt [$($property:ident)*];)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum Code { $($(#[$doc])* $code),* }

        impl Code {
            pub const ALL: &[Code] = &[$(Code::$code),*];
        }

        static NAMES: [&str; Code::ALL.len()] = [$($name),*];
        static ARITIES: [u8; Code::ALL.len()] = [$(codes!(@arity $arity)),*];
        static PROPERTIES: [Properties; Code::ALL.len()] = [$(Properties::empty()$(.union(Properties::$property))*),*];
    };
}

include!("../codes.def");

impl Code {
    pub fn name(self) -> &'static str {
        NAMES[self as usize]
    }

    pub fn named(name: &str) -> Option<Code> {
        Self::ALL.iter().copied().find(|code| code.name() == name)
    }

    #[inline]
    pub(crate) fn raw_arity(self) -> u8 {
        ARITIES[self as usize]
    }

    /// `None` if it takes any number of operands.
    pub fn arity(self) -> Option<usize> {
        Some(self.raw_arity()).filter(|&arity| arity != VARIADIC).map(usize::from)
    }

    /// Whether it has any of `properties`.
    #[inline]
    pub fn is(self, properties: Properties) -> bool {
        PROPERTIES[self as usize].intersects(properties)
    }

    /// The comparison that gives the same answer with its operands exchanged.
    pub fn swapped(self) -> Code {
        use Code::*;
        counterpart(self, &[(Lt, Gt), (Le, Ge), (Ltu, Gtu), (Leu, Geu), (Unlt, Ungt), (Unle, Unge)])
    }

    /// The comparison that holds exactly when this one does not.
    pub fn reversed(self, may_be_unordered: bool) -> Code {
        use Code::*;
        match self {
            Lt | Le | Gt | Ge if !may_be_unordered => counterpart(self, &[(Lt, Ge), (Le, Gt)]),
            Lt | Le | Gt | Ge | Unlt | Unle | Ungt | Unge => {
                counterpart(self, &[(Lt, Unge), (Le, Ungt), (Gt, Unle), (Ge, Unlt)])
            }
            _ => counterpart(self, &[(Eq, Ne), (Ltu, Geu), (Leu, Gtu), (Ordered, Unordered), (Uneq, Ltgt)]),
        }
    }

    /// Whether comparing floats in this way raises an exception on a quiet NaN.
    pub fn signals(self) -> bool {
        matches!(self, Code::Lt | Code::Le | Code::Gt | Code::Ge)
    }

    /// The unsigned form of a signed operation; any other is its own.
    pub fn unsigned(self) -> Code {
        use Code::*;
        match self {
            Lt => Ltu,
            Le => Leu,
            Gt => Gtu,
            Ge => Geu,
            Div => Udiv,
            Mod => Umod,
            Smin => Umin,
            Smax => Umax,
            SmulHighpart => UmulHighpart,
            MultOverflow => UmultOverflow,
            Ashiftrt => Lshiftrt,
            SignExtend => ZeroExtend,
            Float => UnsignedFloat,
            Fix => UnsignedFix,
            other => other,
        }
    }

    /// This signed operation, or its unsigned form.
    pub fn with_sign(self, signed: bool) -> Code {
        if signed { self } else { self.unsigned() }
    }
}

fn counterpart(code: Code, pairs: &[(Code, Code)]) -> Code {
    pairs.iter().find_map(|&(a, b)| (code == a).then_some(b).or((code == b).then_some(a))).unwrap_or(code)
}
