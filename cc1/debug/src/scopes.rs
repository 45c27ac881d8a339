//! The blocks that declare variables. Tokens are numbered in order, so a place lies in the blocks that span it.

use rucc_rtl::id;
use rucc_tokens::Loc;
use rucc_tree::{Decl, DeclKind, FunctionBody, StmtKind, Unit};
use rustc_hash::FxHashMap;

id!(Scope, "scope");

struct Block {
    start: Loc,
    end: Loc,
    function: Decl,
    variables: Vec<Decl>,
    parent: Option<Scope>,
}

#[derive(Default)]
pub struct Scopes {
    /// By function, and outer ones first. The bodies of functions are not among them.
    blocks: Vec<Block>,
    of_bodies: FxHashMap<Decl, Vec<Decl>>,
}

pub fn body_of(unit: &Unit, function: Decl) -> Option<&FunctionBody> {
    if let DeclKind::Function(body) = &unit.decls[function].kind { body.as_deref() } else { None }
}

impl Scopes {
    pub fn of(unit: &Unit) -> Self {
        let mut scopes = Self::default();
        let is_variable = |&decl: &Decl| {
            let data = &unit.decls[decl];
            data.name.is_some() && matches!(data.kind, DeclKind::Local(_) | DeclKind::Static(_))
        };
        let declared = |&item| if let StmtKind::Declare(decl) = unit.stmts[item].kind { Some(decl) } else { None };
        for (stmt, data) in &unit.stmts {
            let StmtKind::Block { items, end } = data.kind else { continue };
            let items = items.as_slice(&unit.stmt_lists);
            let variables: Vec<Decl> = items.iter().filter_map(declared).filter(is_variable).collect();
            let Some(function) = variables.first().and_then(|&first| unit.decls[first].function) else { continue };
            if body_of(unit, function).is_some_and(|body| body.body == stmt) {
                scopes.of_bodies.insert(function, variables);
            } else {
                scopes.blocks.push(Block { start: data.loc, end, function, variables, parent: None });
            }
        }
        scopes.blocks.sort_by_key(|block| (block.function, block.start, std::cmp::Reverse(block.end)));
        for index in 1..scopes.blocks.len() {
            let Block { start, function, .. } = scopes.blocks[index];
            scopes.blocks[index].parent = scopes.around(Scope(index as u32 - 1), function, start);
        }
        scopes
    }

    fn block(&self, scope: Scope) -> &Block {
        &self.blocks[scope.0 as usize]
    }

    /// The innermost block of `function` that holds `loc`, if that is not its body.
    pub fn at(&self, function: Decl, loc: Loc) -> Option<Scope> {
        let latest =
            self.blocks.partition_point(|block| (block.function, block.start) <= (function, loc)).checked_sub(1)?;
        self.around(Scope(latest as u32), function, loc)
    }

    /// `latest` is the last block to start before `loc`.
    fn around(&self, latest: Scope, function: Decl, loc: Loc) -> Option<Scope> {
        let own = Some(latest).filter(|&latest| self.block(latest).function == function);
        std::iter::successors(own, |&scope| self.parent(scope)).find(|&scope| loc <= self.block(scope).end)
    }

    pub fn parent(&self, scope: Scope) -> Option<Scope> {
        self.block(scope).parent
    }

    /// Those of a block, or else of the function's body.
    pub fn variables(&self, function: Decl, scope: Option<Scope>) -> &[Decl] {
        match scope {
            Some(scope) => &self.block(scope).variables,
            None => self.of_bodies.get(&function).map_or(&[], Vec::as_slice),
        }
    }
}
