//! What each name means: a stack of bindings, and for each name the innermost one in every name space.

use crate::prelude::*;
use cranelift_entity::SecondaryMap;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Space {
    Ordinary,
    Tag,
    /// Only labels from `__label__`; the others belong to their function.
    Label,
}

#[derive(Clone, Copy)]
pub(crate) enum Entity {
    /// With the type that it has in this scope.
    Decl(Decl, Type),
    Tag(Type),
    Label(Label),
    /// A name whose use has already been reported.
    Undeclared,
}

impl Entity {
    fn space(self) -> Space {
        match self {
            Entity::Decl(..) | Entity::Undeclared => Space::Ordinary,
            Entity::Tag(_) => Space::Tag,
            Entity::Label(_) => Space::Label,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ScopeKind {
    File,
    Prototype,
    Block,
}

#[derive(Clone, Copy)]
pub(crate) struct Binding {
    pub name: Name,
    pub entity: Entity,
    /// One more than the index of the binding that this hides, or 0.
    hidden: u32,
}

#[derive(Clone, Copy, Default)]
struct Meanings {
    /// For each name space, one more than the index of the innermost binding, or 0.
    innermost: [u32; 3],
    /// The entity with linkage that has this name, whether or not it is visible.
    linked: Option<Decl>,
}

#[derive(Default)]
pub(crate) struct Scopes {
    bindings: Vec<Binding>,
    meanings: SecondaryMap<Name, Meanings>,
    /// The scopes within the file's, each with the index of its first binding.
    open: Vec<(ScopeKind, u32)>,
}

impl Scopes {
    pub fn kind(&self) -> ScopeKind {
        self.open.last().map_or(ScopeKind::File, |&(kind, _)| kind)
    }

    fn start(&self) -> u32 {
        self.open.last().map_or(0, |&(_, start)| start)
    }

    fn close(&mut self) {
        let start = self.start() as usize;
        self.open.pop();
        for binding in self.bindings.drain(start..).rev() {
            self.meanings[binding.name].innermost[binding.entity.space() as usize] = binding.hidden;
        }
    }

    /// The bindings of the innermost scope.
    pub fn current(&self) -> &[Binding] {
        &self.bindings[self.start() as usize..]
    }

    /// The bindings of all the open scopes, the innermost last.
    pub fn all(&self) -> &[Binding] {
        &self.bindings
    }

    /// Replaces the binding that the name has in the innermost scope, if there is one.
    pub fn bind(&mut self, name: Name, entity: Entity) {
        let start = self.start();
        let innermost = &mut self.meanings[name].innermost[entity.space() as usize];
        if *innermost > start {
            self.bindings[*innermost as usize - 1].entity = entity;
        } else {
            self.bindings.push(Binding { name, entity, hidden: *innermost });
            *innermost = self.bindings.len() as u32;
        }
    }

    #[inline]
    pub fn find(&self, name: Name, space: Space) -> Option<Entity> {
        let index = self.meanings[name].innermost[space as usize].checked_sub(1)?;
        Some(self.bindings[index as usize].entity)
    }

    pub fn find_here(&self, name: Name, space: Space) -> Option<Entity> {
        self.find(name, space).filter(|_| self.meanings[name].innermost[space as usize] > self.start())
    }

    pub fn decl(&self, name: Name) -> Option<(Decl, Type)> {
        if let Entity::Decl(decl, ty) = self.find(name, Space::Ordinary)? { Some((decl, ty)) } else { None }
    }

    pub fn decl_here(&self, name: Name) -> Option<Decl> {
        if let Entity::Decl(decl, _) = self.find_here(name, Space::Ordinary)? { Some(decl) } else { None }
    }

    pub fn linked(&self, name: Name) -> Option<Decl> {
        self.meanings[name].linked
    }

    pub fn link(&mut self, name: Name, decl: Decl) {
        self.meanings[name].linked = Some(decl);
    }
}

impl Parser<'_> {
    /// Runs `parse` in a new scope.
    pub(crate) fn scoped<T>(&mut self, kind: ScopeKind, parse: impl FnOnce(&mut Self) -> T) -> T {
        self.scopes.open.push((kind, self.scopes.bindings.len() as u32));
        let outer = self.functions.last().map(|function| function.jumps.position());
        let result = parse(self);
        if let (ScopeKind::Block, Some(outer)) = (kind, outer) {
            self.warn_of_unused_locals();
            let end = self.cursor.previous;
            self.function().jumps.leave_to(outer, end);
        }
        self.scopes.close();
        result
    }

    pub(crate) fn at_file_scope(&self) -> bool {
        self.scopes.kind() == ScopeKind::File
    }

    /// The typedef that the token names.
    pub(crate) fn typedef_named(&self, token: Token) -> Option<(Decl, Type)> {
        let found = self.scopes.decl(token.name).filter(|_| token.kind == TokenKind::Identifier)?;
        matches!(self.unit.decls[found.0].kind, DeclKind::Typedef).then_some(found)
    }
}
