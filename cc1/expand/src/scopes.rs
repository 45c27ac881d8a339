//! Variables: where they live, and what happens when control leaves their scope.

use crate::flow::RARELY;
use crate::function::Expander;
use crate::linkage::{declared_align, preferred_align, variable_size};
use crate::nested::Capture;
use crate::objects::Object;
use rucc_modes::Mode;
use rucc_options::Flag;
use rucc_rtl::{AliasSet, Block, Code, Insn, SlotData, Symbol, Value};
use rucc_tree::{Decl, DeclFlags, DeclKind, Expr, Type, TypeKind, Types};

/// A variable with a cleanup or a variable length.
#[derive(Clone, Copy)]
pub(crate) struct Guard {
    pub variable: Decl,
    cleanup: Option<Expr>,
    /// Holds the stack pointer from before the variable was allocated.
    saved_stack: Option<Object>,
    /// Where an exception that leaves the variable's scope resumes.
    landing_pad: Option<Value>,
    /// For each `Departure`, the block that runs the cleanup and goes on outwards, once one needs it.
    departures: [Option<Block>; 2],
}

/// A way out of the function that runs every cleanup. The values that it carries wait in slots.
#[derive(Clone, Copy)]
pub(crate) enum Departure {
    Return,
    Unwind,
}

pub(crate) fn holds_array(types: &Types, ty: Type) -> bool {
    match types.kind(ty) {
        TypeKind::Array(..) => true,
        TypeKind::Record(record) => types.records[record].fields.iter().any(|field| holds_array(types, field.ty)),
        _ => false,
    }
}

impl Expander<'_, '_> {
    /// The object that a variable or function's name designates.
    pub fn variable(&mut self, decl: Decl) -> Object {
        let data = &self.unit.decls[decl];
        match data.kind {
            DeclKind::Local(_) if self.types.has_variable_size(data.ty) => {
                let home = self.home(decl);
                let address = self.load(home, Mode::POINTER);
                Object {
                    path: self.pointee_path(data.ty),
                    ..Object::untyped(address, declared_align(self.types, data))
                }
            }
            DeclKind::Local(_) => self.home(decl),
            DeclKind::Function(_) if crate::nested::is_nested(data) => self.trampoline(decl),
            _ => {
                let symbol = self.cx.symbol(decl);
                let is_object = matches!(data.kind, DeclKind::Static(_));
                // Another name for the same memory may have another type.
                let is_renamed = data.attributes.as_ref().is_some_and(|given| given.alias.or(given.asm_name).is_some());
                let path = if is_object && !is_renamed { self.variable_path(data.ty) } else { AliasSet::ANY };
                let align = if is_object { declared_align(self.types, data) } else { 1 };
                Object { path, ..Object::untyped(self.symbol_address(symbol), align) }
            }
        }
    }

    pub fn symbol_address(&mut self, symbol: Symbol) -> Value {
        match self.cx.globals.symbols[symbol].tls_model {
            Some(_) => self.rtl.emit(Insn::new(Code::TlsRef, Mode::POINTER, &[]).with_aux(symbol.as_u32())),
            None => self.rtl.symbol_ref(symbol),
        }
    }

    /// The storage of an automatic variable, made on first use. That of a variable size holds its address.
    pub fn home(&mut self, decl: Decl) -> Object {
        self.home_from(decl, Self::slot)
    }

    fn home_from(&mut self, decl: Decl, new_slot: fn(&mut Self, SlotData) -> Object) -> Object {
        if let Some(&object) = self.locals.get(&decl) {
            return object;
        }
        let data = &self.unit.decls[decl];
        let (layout, path) = match variable_size(self.unit, data) {
            Some(size) => {
                let (align, has_array) = (preferred_align(self.types, data), holds_array(self.types, data.ty));
                (SlotData { size, align, has_array }, self.variable_path(data.ty))
            }
            None => (SlotData::of(Mode::POINTER), AliasSet::ANY),
        };
        if let Some(object) = self.captured(Capture::Variable(decl)) {
            return Object { path, ..object };
        }
        let object =
            if self.is_captured(data) { self.capture(Capture::Variable(decl), layout) } else { new_slot(self, layout) };
        *self.locals.entry(decl).or_insert(Object { path, ..object })
    }

    pub fn declare(&mut self, decl: Decl) {
        let data = &self.unit.decls[decl];
        let DeclKind::Local(initializer) = data.kind else {
            if data.flags.contains(DeclFlags::KEEP) && matches!(data.kind, DeclKind::Static(_)) {
                let symbol = self.cx.symbol(decl);
                self.cx.need(symbol);
            }
            return;
        };
        let home = self.home_from(decl, Self::scoped_slot);
        let outer_pad = self.landing_pad();
        let mut guard =
            Guard { variable: decl, cleanup: None, saved_stack: None, landing_pad: outer_pad, departures: [None; 2] };
        if self.types.has_variable_size(data.ty) {
            let (saved, stack) = (self.slot(SlotData::of(Mode::POINTER)), self.stack_pointer());
            self.store(saved, stack);
            guard.saved_stack = Some(saved);
            let size = self.size_of(data.ty);
            let address = self.allocate(size, declared_align(self.types, data));
            self.store(home, address);
        }
        if let Some(initializer) = initializer {
            let object = self.variable(decl).qualified_as(data.ty);
            self.initialize(object, data.ty, initializer);
        } else {
            self.initialize_by_default(decl);
        }
        guard.cleanup = data.attributes.as_ref().and_then(|attributes| attributes.cleanup);
        if guard.cleanup.is_some() || guard.saved_stack.is_some() {
            self.guards.push(guard);
        }
        if guard.cleanup.is_some() && self.has(Flag::Exceptions) && !self.is_dead() {
            self.await_exception();
        }
    }

    /// The landing pad for a call made here.
    pub fn landing_pad(&self) -> Option<Value> {
        self.guards.last()?.landing_pad
    }

    /// Gives the innermost guard a landing pad, which runs every cleanup and lets the exception go on.
    fn await_exception(&mut self) {
        self.mark_resuming();
        let exception = self.rtl.emit(Insn::new(Code::LandingPad, Mode::POINTER, &[]));
        let is_unwinding = self.rtl.compare_int(Code::Ne, exception, 0);
        self.when(is_unwinding, Some(RARELY), |this| this.depart(Departure::Unwind, &[exception]));
        if let Some(guard) = self.guards.last_mut() {
            guard.landing_pad = Some(exception);
        }
    }

    /// Leaves the function through the cleanups in scope, whose code all such departures share.
    pub fn depart(&mut self, way: Departure, values: &[Value]) {
        if self.is_dead() || self.guards.iter().all(|guard| guard.cleanup.is_none()) {
            return self.complete_departure(way, values);
        }
        if self.departing[way as usize].is_empty() {
            self.departing[way as usize] =
                values.iter().map(|&it| self.slot(SlotData::of(self.rtl.mode(it)))).collect();
        }
        let slots = self.departing[way as usize].clone();
        slots.iter().zip(values).for_each(|(&slot, &value)| self.store(slot, value));
        let mut left = Vec::new();
        while let Some(mut guard) = self.guards.pop() {
            let known = guard.departures[way as usize];
            let block = *guard.departures[way as usize].get_or_insert_with(|| self.rtl.new_block());
            left.push(guard);
            if known.is_some() {
                self.jump(block);
                break;
            }
            self.start(block);
            if let Some(cleanup) = guard.cleanup {
                self.expr(cleanup);
            }
        }
        let values: Vec<_> = slots.iter().zip(values).map(|(&slot, &it)| self.load(slot, self.rtl.mode(it))).collect();
        self.complete_departure(way, &values);
        self.guards.extend(left.into_iter().rev());
    }

    fn complete_departure(&mut self, way: Departure, values: &[Value]) {
        match way {
            Departure::Return => self.return_values(values),
            Departure::Unwind => {
                self.call_library("_Unwind_Resume", values, None);
                self.stop(Code::Unreachable);
            }
        }
    }

    /// Emits what leaving the scopes of all but the first `kept` guards takes.
    pub fn leave_scopes(&mut self, kept: usize) {
        if self.guards.len() <= kept || self.is_dead() {
            return;
        }
        let left = self.guards[kept..].to_vec();
        for guard in left.iter().rev() {
            self.guards.pop();
            if let Some(cleanup) = guard.cleanup {
                self.expr(cleanup);
            }
            if let Some(saved) = guard.saved_stack {
                let stack = self.load(saved, Mode::POINTER);
                self.rtl.emit(Insn::new(Code::StackRestore, Mode::VOID, &[stack]));
                self.note_stack_change();
            }
        }
        self.guards.extend(left);
    }

    pub fn stack_pointer(&mut self) -> Value {
        self.rtl.emit(Insn::new(Code::StackSave, Mode::POINTER, &[]))
    }

    /// Takes `size` bytes from the stack.
    pub fn allocate(&mut self, size: Value, align: u32) -> Value {
        let slack = i64::from(align.saturating_sub(16));
        let size = if slack == 0 { size } else { self.rtl.binary_int(Code::Plus, size, slack) };
        let address = self.rtl.emit(Insn::new(Code::Alloca, Mode::POINTER, &[size]));
        self.note_stack_change();
        if slack == 0 { address } else { self.align_up(address, align) }
    }

    /// `alloca`, whose memory outlives the variable-length arrays in scope. So, as in gcc, they are not freed.
    pub fn allocate_until_return(&mut self, size: Value, align: u32) -> Value {
        for guard in &mut self.guards {
            guard.saved_stack = None;
        }
        self.allocate(size, align)
    }

    pub fn align_up(&mut self, address: Value, align: u32) -> Value {
        let beyond = self.rtl.binary_int(Code::Plus, address, i64::from(align) - 1);
        self.rtl.binary_int(Code::And, beyond, -i64::from(align))
    }
}
