//! The table of macros.

use crate::lexer::Cursor;
use crate::token::{Flags, Token, word};
use rucc_tokens::{Name, Names};

/// A range in one of the table's pools, or in a stack of tokens.
#[derive(Clone, Copy, Default)]
pub struct Span {
    start: u32,
    end: u32,
}

impl Span {
    #[inline]
    pub fn new(start: usize, end: usize) -> Self {
        Self { start: start as u32, end: end as u32 }
    }

    #[inline]
    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }

    #[inline]
    pub fn len(self) -> usize {
        (self.end - self.start) as usize
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.start == self.end
    }
}

/// What a piece of a macro's body is replaced by. The numbers are those of parameters.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Itself,
    Expanded(u16),
    /// An operand of `##`.
    Unexpanded(u16),
    Stringified(u16),
    /// `__VA_OPT__`, whose contents are the next `length` pieces.
    Optional {
        length: u16,
        stringified: bool,
    },
}

#[derive(Clone, Copy)]
pub struct Piece {
    pub token: Token,
    pub role: Role,
    /// `##` follows.
    pub pastes: bool,
}

impl Piece {
    #[inline]
    pub fn is_plain(&self) -> bool {
        matches!(self.role, Role::Itself) && !self.pastes
    }
}

#[derive(Clone, Copy, Default)]
pub struct Definition {
    pub is_function_like: bool,
    pub is_variadic: bool,
    /// The body has no parameters and no operators.
    pub is_plain: bool,
    pub parameters: Span,
    pub body: Span,
}

/// The macros whose values are computed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dynamic {
    File,
    FileName,
    BaseFile,
    Line,
    Counter,
    IncludeLevel,
    Date,
    Time,
    Timestamp,
    HasAttribute,
    HasCAttribute,
    HasBuiltin,
    HasInclude,
    HasIncludeNext,
    HasEmbed,
    /// Stands for itself until it reaches the output.
    Pragma,
}

#[derive(Clone, Copy)]
pub enum Form {
    /// A system header's macro is read, from just after its name, only when it is first used.
    Unread(Cursor),
    Read(Definition),
    Dynamic(Dynamic),
}

pub struct Macro {
    /// The name in the definition.
    pub name: Token,
    pub form: Form,
    pub is_used: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct MacroId(std::num::NonZeroU32);

#[derive(Clone, Copy, Default)]
pub struct Symbol {
    pub meaning: Option<MacroId>,
    /// Its expansion is being read, so it is not expanded again.
    pub is_active: bool,
    pub is_poisoned: bool,
}

#[derive(Default)]
pub struct Macros {
    /// By name; names past the end mean nothing.
    symbols: Vec<Symbol>,
    /// Every macro that was ever defined.
    macros: Vec<Macro>,
    pub parameters: Vec<Name>,
    pub pieces: Vec<Piece>,
}

impl std::ops::Index<MacroId> for Macros {
    type Output = Macro;

    #[inline]
    fn index(&self, id: MacroId) -> &Macro {
        &self.macros[id.0.get() as usize - 1]
    }
}

impl std::ops::IndexMut<MacroId> for Macros {
    #[inline]
    fn index_mut(&mut self, id: MacroId) -> &mut Macro {
        &mut self.macros[id.0.get() as usize - 1]
    }
}

impl Macros {
    #[inline]
    pub fn symbol(&self, name: Name) -> Symbol {
        self.symbols.get(name.as_u32() as usize).copied().unwrap_or_default()
    }

    #[inline]
    pub fn symbol_mut(&mut self, name: Name) -> &mut Symbol {
        const SPARE_SYMBOLS: usize = 256;
        let index = name.as_u32() as usize;
        if index >= self.symbols.len() {
            self.symbols.resize(index + SPARE_SYMBOLS, Symbol::default());
        }
        &mut self.symbols[index]
    }

    #[inline]
    pub fn get(&self, name: Name) -> Option<MacroId> {
        self.symbol(name).meaning
    }

    /// Whether `name` is defined. Asking counts as a use of the macro.
    pub fn test(&mut self, name: Name) -> bool {
        self.get(name).map(|id| self[id].is_used = true).is_some()
    }

    pub fn define(&mut self, name: Token, form: Form) {
        self.macros.push(Macro { name, form, is_used: false });
        self.symbol_mut(name.name).meaning = std::num::NonZeroU32::new(self.macros.len() as u32).map(MacroId);
    }

    /// The macros that are defined now.
    pub fn defined(&self) -> Vec<MacroId> {
        self.symbols.iter().filter_map(|symbol| symbol.meaning).collect()
    }

    /// Whether one definition may repeat the other (C17 6.10.3).
    pub fn are_alike(&self, a: Definition, b: Definition) -> bool {
        let essence = |piece: &Piece| (piece.token.name, piece.token.has(Flags::SPACE), piece.role, piece.pastes);
        (a.is_function_like, a.is_variadic) == (b.is_function_like, b.is_variadic)
            && self.parameters[a.parameters.range()] == self.parameters[b.parameters.range()]
            && self.pieces[a.body.range()].iter().map(essence).eq(self.pieces[b.body.range()].iter().map(essence))
    }

    /// The `#define` that would give `name` this definition.
    pub fn directive(&self, name: Name, definition: Definition, names: &Names) -> Vec<u8> {
        let mut text = [b"#define ", names.bytes(name)].concat();
        if definition.is_function_like {
            let spell = |&name: &Name| if name == word::VA_ARGS { &[] } else { names.bytes(name) };
            let parameters: Vec<_> = self.parameters[definition.parameters.range()].iter().map(spell).collect();
            text.push(b'(');
            text.extend(parameters.join(&b','));
            text.extend(if definition.is_variadic { &b"...)"[..] } else { b")" });
        }
        text.push(b' ');
        let mut optional_end = None;
        for (index, piece) in self.pieces[definition.body.range()].iter().enumerate() {
            if piece.token.has(Flags::SPACE) {
                text.push(b' ');
            }
            if matches!(piece.role, Role::Stringified(_) | Role::Optional { stringified: true, .. }) {
                text.push(b'#');
            }
            text.extend(names.bytes(piece.token.name));
            let mut pastes = piece.pastes;
            if let Role::Optional { length, .. } = piece.role {
                text.push(b'(');
                optional_end = Some((index + usize::from(length), std::mem::take(&mut pastes)));
            }
            if let Some((_, optional_pastes)) = optional_end.take_if(|(end, _)| *end == index) {
                text.push(b')');
                pastes = optional_pastes;
            }
            if pastes {
                text.extend(b" ##");
            }
        }
        text
    }
}
