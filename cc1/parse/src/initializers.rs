//! Initializers (C17 6.7.9): one walk over braces and designators, which yields pieces at byte offsets.

mod designators;
mod values;

use crate::declarations::LARGEST_OBJECT;
use crate::prelude::*;
use crate::warnings::Omissions;
use designators::Range;

/// When an object is initialized, which decides what its initializer may hold.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Duration {
    Automatic,
    Static,
    Constexpr,
}

impl Duration {
    pub fn of(kind: &DeclKind, flags: DeclFlags) -> Self {
        match kind {
            _ if flags.contains(DeclFlags::CONSTEXPR) => Self::Constexpr,
            DeclKind::Local(_) => Self::Automatic,
            _ => Self::Static,
        }
    }
}

#[derive(Clone, Copy)]
struct Subobject {
    ty: Type,
    offset: u64,
    bits: Option<BitField>,
    is_byte_swapped: bool,
    /// How many aggregates it is within.
    depth: u32,
}

/// An aggregate on the way to the current subobject, and which of its parts is next.
#[derive(Clone, Copy)]
struct Level {
    whole: Subobject,
    index: u64,
}

type Path = SmallVec<[Level; 4]>;

/// The initializer being built.
struct Walk {
    duration: Duration,
    is_of_array: bool,
    pieces: Vec<Piece>,
    /// Constant bytes that come after all the pieces, and their offset.
    run: Vec<u8>,
    run_offset: u64,
    /// Nothing from this offset on has been initialized.
    end: u64,
    /// The member that each union holds, by the union's offset and depth.
    union_members: FxHashMap<(u64, u32), u64>,
    /// The elements given to an array of unknown length.
    open_length: u64,
    /// The lists have had an item, and they have had more than one plain zero, which may leave out anything.
    has_item: bool,
    is_more_than_zero: bool,
    omissions: Omissions,
    /// The offset and the first bit of each scalar that has a value. Kept only for `-Woverride-init`.
    given: rustc_hash::FxHashSet<(u64, Option<u8>)>,
}

impl Walk {
    fn count_item(&mut self, is_zero: bool) {
        self.is_more_than_zero |= !is_zero || std::mem::replace(&mut self.has_item, true);
    }
}

impl Parser<'_> {
    /// Reads an initializer for type `ty`, unless `value` is it. Also gives the type with any array length filled in.
    pub(crate) fn initializer(
        &mut self,
        mut ty: Type,
        duration: Duration,
        value: Option<Expr>,
    ) -> Syntax<(Initializer, Type)> {
        let mut walk = Walk {
            is_of_array: self.types().is_array(ty),
            duration,
            pieces: Vec::new(),
            run: Vec::new(),
            run_offset: 0,
            end: 0,
            union_members: FxHashMap::default(),
            open_length: 0,
            has_item: false,
            is_more_than_zero: false,
            omissions: Omissions::default(),
            given: Default::default(),
        };
        let (object, loc) = (Subobject { ty, offset: 0, bits: None, is_byte_swapped: false, depth: 0 }, self.token.loc);
        self.within(
            |context| context.needs_constant = duration != Duration::Automatic,
            |parser| match value {
                None if parser.at(TokenKind::LeftBrace) => parser.braced_list(&mut walk, object),
                _ => {
                    let value = value.map_or_else(|| parser.assignment_expression(), Ok)?;
                    parser.add_value(&mut walk, object, value, loc);
                    Ok(())
                }
            },
        )?;
        self.flush_run(&mut walk);
        if walk.is_more_than_zero {
            self.warn_of_omissions(walk.omissions);
        }
        let mut extra_size = 0;
        if let TypeKind::Array(element, ArrayLength::Unknown) = self.kind_of(ty) {
            ty = self.unit.types.array_of(element, ArrayLength::Fixed(walk.open_length));
            if self.types().size(ty).is_some_and(|size| size > LARGEST_OBJECT) {
                error!(self, self.cursor.previous, "size of array is too large");
                ty = Type::ERROR;
            }
        } else if let Some(record) = self.types().record(ty).filter(|_| walk.open_length > 0)
            && let Some(last) = record.fields.last().filter(|last| self.types().is_unsized_array(last.ty))
        {
            extra_size = walk.open_length
                * self.types().element(last.ty).and_then(|element| self.types().size(element)).unwrap_or(0);
        } else if walk.open_length > 0 {
            extra_size = walk.end.saturating_sub(self.types().size(ty).unwrap_or(0));
        }
        Ok((self.unit.initializers.push(InitializerData { pieces: walk.pieces, extra_size }), ty))
    }

    fn braced_list(&mut self, walk: &mut Walk, object: Subobject) -> Syntax<()> {
        let (loc, inside) = (self.advance().loc, self.depth());
        if self.at(TokenKind::RightBrace) {
            if self.types().is_scalar(object.ty) && !self.is_since(Standard::C23) {
                error!(self, loc, "empty scalar initializer");
            } else {
                pedantic!(self, before C23, loc, "ISO C forbids empty initializer braces");
            }
        }
        self.clear(walk, object);
        let outcome = self.list_items(walk, object).and_then(|()| self.expect(TokenKind::RightBrace));
        if outcome.is_err() { self.skip_to_closing_brace(inside) } else { Ok(()) }
    }

    fn list_items(&mut self, walk: &mut Walk, object: Subobject) -> Syntax<()> {
        let mut path = Path::from_slice(&[self.first_part(object)]);
        let (mut ranges, mut is_first, mut is_positional) = (SmallVec::<[Range; 1]>::new(), true, true);
        while !self.at(TokenKind::RightBrace) {
            self.catch_up();
            let is_designated = self.at_designator();
            let is_placed = if is_designated { self.designation(walk, &mut path, &mut ranges)? } else { true };
            if !is_placed {
                self.unused_item(walk)?;
            } else if ranges.is_empty() {
                self.list_item(walk, &mut path, is_first && !is_designated)?;
            } else {
                self.repeated_item(walk, &mut path, &ranges)?;
            }
            ranges.clear();
            is_positional &= !is_designated;
            is_first = false;
            if !self.eat(TokenKind::Comma) {
                break;
            }
        }
        if is_positional
            && !is_first
            && path.len() == 1
            && let Some(record) = self.types().record(object.ty)
            && let Some(field) = record
                .fields
                .get(path[0].index as usize)
                .filter(|field| self.types().size(field.ty).is_some_and(|size| size > 0))
        {
            walk.omissions.field.get_or_insert((self.token.loc, object.ty, field.name));
        }
        Ok(())
    }

    fn unused_item(&mut self, walk: &mut Walk) -> Syntax<()> {
        if !self.at(TokenKind::LeftBrace) {
            return self.nested(Self::assignment_expression).map(drop);
        }
        let nothing = Subobject { ty: Type::ERROR, offset: walk.end, bits: None, is_byte_swapped: false, depth: 1 };
        self.nested(|parser| parser.braced_list(walk, nothing))
    }

    /// Initializes the next subobject, and moves past it.
    fn list_item(&mut self, walk: &mut Walk, path: &mut Path, is_first: bool) -> Syntax<()> {
        let loc = self.token.loc;
        if self.at(TokenKind::LeftBrace) {
            let Some(part) = self.next_part(walk, path, loc) else { return self.unused_item(walk) };
            if self.types().is_scalar(part.ty) {
                warning!(self, loc, "braces around scalar initializer");
            }
            self.nested(|parser| parser.braced_list(walk, part))?;
        } else if !(self.at(TokenKind::Number) && self.add_plain_number(walk, path)
            || self.at(TokenKind::Embedded) && self.add_embedded(walk, path))
        {
            let value = self.nested(Self::assignment_expression)?;
            walk.count_item(matches!(self.expr_kind(value), ExprKind::Integer(0)));
            let whole = path[0].whole;
            if is_first && self.is_string_for(whole.ty, value) {
                self.add_value(walk, whole, value, loc);
                path[0].index = u64::MAX;
                return Ok(());
            }
            loop {
                let Some(part) = self.next_part(walk, path, loc) else { return Ok(()) };
                if !self.elides_braces(part.ty, value) {
                    self.add_value(walk, part, value, loc);
                    break;
                }
                if !self.types().is_vector(part.ty) {
                    walk.omissions.braces.get_or_insert(loc);
                }
                path.push(self.first_part(part));
                if self.current_part(path).is_none() {
                    violation!(self, loc, "excess elements in initializer");
                    path.pop();
                    break;
                }
            }
        }
        self.pass_part(path);
        Ok(())
    }

    /// Whether `value` is for the first scalar within an object of type `ty`, rather than for the whole.
    fn elides_braces(&self, ty: Type, value: Expr) -> bool {
        match self.kind_of(ty) {
            TypeKind::Array(..) => {
                let is_copied =
                    self.types().compatible_unqualified(ty, self.type_of(value)) && self.is_array_literal(value);
                !is_copied && !self.is_string_for(ty, value)
            }
            TypeKind::Record(_) => !self.types().compatible_unqualified(ty, self.type_of(value)),
            TypeKind::Vector { .. } => !self.types().is_vector(self.type_of(value)),
            _ => false,
        }
    }

    fn first_part(&self, whole: Subobject) -> Level {
        Level { whole, index: self.initializable_from(whole.ty, 0) }
    }

    /// Unnamed bit-fields take no part in initialization.
    fn initializable_from(&self, ty: Type, index: u64) -> u64 {
        let fields = self.types().record(ty).and_then(|record| record.fields.get(index as usize..)).unwrap_or_default();
        index + fields.iter().take_while(|field| field.name.is_none() && field.bits.is_some()).count() as u64
    }

    fn pass_part(&self, path: &mut Path) {
        let Some(level) = path.last_mut() else { return };
        let is_union = self.types().record(level.whole.ty).is_some_and(|record| record.is_union);
        level.index =
            if is_union { u64::MAX } else { self.initializable_from(level.whole.ty, level.index.saturating_add(1)) };
    }

    /// `None` when the innermost aggregate is full. A scalar in braces is its own only part.
    fn current_part(&self, path: &[Level]) -> Option<Subobject> {
        let &Level { whole, index } = path.last()?;
        let (element, count) = match self.kind_of(whole.ty) {
            TypeKind::Error => return Some(whole),
            TypeKind::Record(record) => {
                let record = &self.unit.types.records[record];
                let field = record.fields.get(index as usize)?;
                let offset = whole.offset + field.offset;
                return Some(Subobject {
                    ty: field.ty,
                    offset,
                    bits: field.bits,
                    is_byte_swapped: record.is_byte_swapped,
                    depth: whole.depth + 1,
                });
            }
            TypeKind::Array(element, ArrayLength::Fixed(length)) => (element, length),
            TypeKind::Array(element, ArrayLength::Unknown) => (element, u64::MAX),
            TypeKind::Array(element, _) => (element, 0),
            TypeKind::Vector { element, lanes } => (element, lanes.into()),
            _ => (whole.ty, 1),
        };
        let offset = whole.offset.checked_add(index.checked_mul(self.types().size(element)?)?)?;
        (index < count).then_some(Subobject { ty: element, offset, depth: whole.depth + 1, ..whole })
    }

    /// Leaves the aggregates that are full, and enters the part that is next. `None` comes with a message.
    fn next_part(&mut self, walk: &mut Walk, path: &mut Path, loc: Loc) -> Option<Subobject> {
        while self.current_part(path).is_none() {
            if path.len() == 1 {
                let Level { whole, index } = path[0];
                let follows_string = index == u64::MAX && self.types().is_array(whole.ty);
                let is_brace_group = self.cursor.previous < loc
                    && self.at(TokenKind::LeftBrace)
                    && self.types().record(whole.ty).is_some();
                let severity =
                    if follows_string || is_brace_group { Severity::Error } else { Severity::Required(None) };
                let loc = self.outside_system_macros(loc);
                report!(self, severity, loc, "excess elements in initializer of {}", self.quoted(whole.ty));
                return None;
            }
            path.pop();
            self.pass_part(path);
        }
        self.enter_part(walk, path, loc)
    }

    /// Notes what initializing the current part, or something within it, means for the aggregate around it.
    fn enter_part(&mut self, walk: &mut Walk, path: &[Level], loc: Loc) -> Option<Subobject> {
        let (mut part, &Level { whole, index }) = (self.current_part(path)?, path.last()?);
        match self.kind_of(whole.ty) {
            TypeKind::Array(_, ArrayLength::Unknown) => walk.open_length = walk.open_length.max(index + 1),
            TypeKind::Record(record) if self.unit.types.records[record].is_union => {
                let earlier = walk.union_members.insert((whole.offset, whole.depth), index);
                if earlier.is_some_and(|earlier| earlier != index) {
                    self.clear(walk, whole);
                }
            }
            TypeKind::Record(_) if self.types().is_unsized_array(part.ty) => {
                let is_empty = self.at(TokenKind::LeftBrace) && self.peek(1).kind == TokenKind::RightBrace;
                match walk.duration {
                    Duration::Automatic if !is_empty => {
                        error!(self, loc, "non-static initialization of a flexible array member")
                    }
                    // Like gcc, this lets characters through where it cannot run into a later element.
                    _ if whole.depth > 0
                        && !is_empty
                        && (walk.is_of_array
                            || self.at(TokenKind::LeftBrace)
                            || self.types().element(part.ty).is_none_or(|it| self.types().size(it) != Some(1))) =>
                    {
                        error!(self, loc, "initialization of flexible array member in a nested context")
                    }
                    _ => {
                        pedantic!(self, loc, "initialization of a flexible array member");
                        return Some(part);
                    }
                }
                part.ty = Type::ERROR;
            }
            _ => {}
        }
        Some(part)
    }
}
