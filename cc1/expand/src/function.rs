//! The state of one function's expansion, and how the function begins and returns.

use crate::classify::{Passing, Rules};
use crate::objects::{Object, Operand, Typed};
use crate::scopes::Guard;
use crate::stmt::Exit;
use crate::symbols::Context;
use rucc_abi::STATIC_CHAIN;
use rucc_modes::Mode;
use rucc_options::{Flag, OptLevel};
use rucc_rtl::{
    Block, Builder, Code, Function, FunctionFlags, HardReg, Insn, Part, Place, Signature, Slot, Symbol, Value,
};
use rucc_tree::{
    Decl, DeclData, DeclFlags, Expr, FunctionBody, Label, Linkage, Parameter, PrototypeData, Qualifiers, StmtKind,
    Type, TypeKind, Types, Unit,
};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

const FUNCTION_FLAGS: [(DeclFlags, FunctionFlags); 10] = [
    (DeclFlags::NO_INSTRUMENT, FunctionFlags::NO_HOOKS),
    (DeclFlags::NO_PROFILE, FunctionFlags::NO_COUNTERS),
    (DeclFlags::DECLARED_INLINE, FunctionFlags::DECLARED_INLINE),
    (DeclFlags::ALWAYS_INLINE, FunctionFlags::ALWAYS_INLINE),
    (DeclFlags::NOINLINE, FunctionFlags::NEVER_INLINE),
    (DeclFlags::NOIPA, FunctionFlags::OPAQUE.union(FunctionFlags::NEVER_INLINE)),
    (DeclFlags::FLATTEN, FunctionFlags::FLATTEN),
    (DeclFlags::HOT, FunctionFlags::HOT),
    (DeclFlags::NAKED, FunctionFlags::NAKED.union(FunctionFlags::OPAQUE).union(FunctionFlags::NEVER_INLINE)),
    (DeclFlags::REALIGNS_STACK, FunctionFlags::REALIGNS_STACK.union(FunctionFlags::NEVER_INLINE)),
];

/// What the function received, besides its named parameters.
#[derive(Default)]
pub(crate) struct Incoming {
    /// The argument registers that the named parameters take.
    pub general_count: u8,
    pub vector_count: u8,
    pub result_address: Option<Value>,
    pub static_chain: Option<Value>,
    /// The variable arguments of a specialization.
    pub pack: Option<Vec<Typed>>,
    /// Where the argument registers are saved, once something asks for them.
    pub saved_for_va_start: Option<Object>,
    pub saved_for_apply: Option<Object>,
}

pub(crate) struct Expander<'a, 'f> {
    pub cx: &'f mut Context<'a>,
    pub unit: &'a Unit,
    pub types: &'a Types,
    pub rtl: Builder<'f>,
    pub decl: Decl,
    pub body: &'a FunctionBody,
    pub prototype: &'a PrototypeData,
    pub incoming: Incoming,
    /// Takes the code that control cannot reach. It never gets an edge.
    pub dead: Block,
    pub locals: FxHashMap<Decl, Object>,
    pub labels: FxHashMap<Label, Block>,
    /// The block that the latest label began.
    pub labelled: Option<Block>,
    /// The variables in scope that need work on the way out, outermost first.
    pub guards: Vec<Guard>,
    /// For each `Departure`, the slots of its values.
    pub departing: [Vec<Object>; 2],
    pub shared_slots: crate::slot_sharing::SharedSlots,
    pub break_exit: Option<Exit>,
    pub continue_exit: Option<Exit>,
    /// The block that all computed gotos go through, and the phi of their targets.
    pub dispatch: Option<(Block, Value)>,
    /// Holds what nested functions use.
    pub frame: Option<Slot>,
}

pub(crate) fn prototype_of(types: &Types, function: Type) -> &PrototypeData {
    match types.kind(function) {
        TypeKind::Function(prototype) => &types.prototypes[prototype],
        kind => unreachable!("{kind:?} is used as a function"),
    }
}

/// `extra_params` is given for a specialization.
pub(crate) fn expand_function<'a>(
    cx: &mut Context<'a>,
    symbol: Symbol,
    decl: Decl,
    body: &'a FunctionBody,
    extra_params: Option<&[Type]>,
) -> Function {
    let (unit, data) = (cx.unit, &cx.unit.decls[decl]);
    let mut function = Function::new(symbol, Signature::default(), body.options, data.loc);
    function.flags =
        FUNCTION_FLAGS.into_iter().filter(|&(flag, _)| data.flags.contains(flag)).map(|(_, flag)| flag).collect();
    function.reserved = cx.reserved;
    let dead = function.new_block();
    let mut expander = Expander {
        cx,
        unit,
        types: &unit.types,
        rtl: Builder::new(&mut function, Block::ENTRY, data.loc),
        decl,
        body,
        prototype: prototype_of(&unit.types, data.ty),
        incoming: Incoming::default(),
        dead,
        locals: FxHashMap::default(),
        labels: FxHashMap::default(),
        labelled: None,
        guards: Vec::new(),
        departing: Default::default(),
        shared_slots: Default::default(),
        break_exit: None,
        continue_exit: None,
        dispatch: None,
        frame: None,
    };
    expander.open_debug_info();
    expander.begin(extra_params);
    expander.stmt(body.body);
    expander.fall_off_end();
    expander.finish();
    function
}

impl<'a> Expander<'a, '_> {
    pub fn has(&self, flag: Flag) -> bool {
        self.rtl.options.has(flag)
    }

    pub fn is_optimizing(&self) -> bool {
        self.rtl.options.level > OptLevel::O0
    }

    /// Reports an error at the place being expanded.
    pub fn error(&mut self, text: impl Into<String>) {
        self.cx.error(self.rtl.loc, text);
    }

    pub fn data(&self) -> &'a DeclData {
        &self.unit.decls[self.decl]
    }

    pub fn rules(&self, prototype: &PrototypeData) -> Rules<'a> {
        Rules::of(self.types, prototype, self.rtl.options.isa)
    }

    /// Notes that control can come back to the function by an edge that the CFG lacks.
    pub fn mark_resuming(&mut self) {
        self.rtl.flags |= FunctionFlags::RESUMES | FunctionFlags::NEVER_INLINE;
    }

    fn begin(&mut self, extra_params: Option<&[Type]>) {
        let (rules, body) = (self.rules(self.prototype), self.body);
        let (mut assigner, result) = rules.assign_result(self.prototype.result);
        let mut passings = SmallVec::<[_; 6]>::new();
        let types = body.params.iter().map(|param| param.passed_as).chain(extra_params.unwrap_or(&[]).iter().copied());
        for (index, ty) in types.enumerate() {
            let first = assigner.signature.params.len();
            let passing = rules.assign(&mut assigner, ty, true);
            passings.push((ty, passing, first..assigner.signature.params.len()));
            if body.params.get(index).is_some_and(|param| self.is_restrict_pointer(param)) {
                assigner.signature.params[first].is_unaliased = true;
            }
        }
        let is_nested = crate::nested::is_nested(self.data());
        if is_nested {
            assigner.placed(Mode::POINTER, Place::Reg(STATIC_CHAIN));
        }
        (self.incoming.general_count, self.incoming.vector_count) = (assigner.general_count, assigner.vector_count);
        self.rtl.signature = assigner.signature;
        let values: SmallVec<[Value; 8]> =
            (0..self.rtl.signature.params.len()).map(|index| self.param(index)).collect();
        self.incoming.result_address = values.first().copied().filter(|_| matches!(result, Passing::Memory));
        self.incoming.static_chain = values.last().copied().filter(|_| is_nested);
        if self.data().flags.contains(DeclFlags::NAKED) {
            return;
        }

        self.open_frame();
        let mut pack = Vec::new();
        for (index, (ty, passing, parts)) in passings.into_iter().enumerate() {
            let argument = Typed { value: self.receive(ty, &passing, &values[parts], None), ty };
            match body.params.get(index) {
                Some(param) => self.bind_parameter(param.decl, argument),
                None => pack.push(argument),
            }
        }
        self.incoming.pack = extra_params.map(|_| pack);
        self.await_nonlocal_gotos();
        self.instrument("__cyg_profile_func_enter");
    }

    fn is_restrict_pointer(&self, param: &Parameter) -> bool {
        let ty = self.unit.decls[param.decl].ty;
        ty.qualifiers().contains(Qualifiers::RESTRICT) && matches!(self.types.kind(ty), TypeKind::Pointer(_))
    }

    fn param(&mut self, index: usize) -> Value {
        let mode = self.rtl.signature.params[index].mode;
        self.rtl.emit(Insn::new(Code::Param, mode, &[]).with_aux(index as u32))
    }

    /// Stores what each register held on entry, at that time. The signature gains those that it lacks.
    pub fn save_incoming_registers(&mut self, registers: &[(HardReg, Mode, Object)]) {
        let current = std::mem::replace(&mut self.rtl.block, Block::ENTRY);
        let count = self.rtl.signature.params.len();
        let rest = self.rtl[Block::ENTRY].insns.split_off(count);
        let mut values = Vec::new();
        for &(reg, mode, _) in registers {
            let (place, params) = (Place::Reg(reg), &mut self.rtl.signature.params);
            let index = params.iter().position(|part| part.place == place).unwrap_or(params.len());
            if index == params.len() {
                params.push(Part { mode, place, is_unaliased: false });
                self.param(index);
            }
            values.push(self.rtl[Block::ENTRY].insns[index]);
        }
        for (&(_, _, object), value) in registers.iter().zip(values) {
            self.store(object, value);
        }
        self.rtl[Block::ENTRY].insns.extend(rest);
        self.rtl.block = current;
        self.rtl.flags |= FunctionFlags::NEVER_INLINE | FunctionFlags::OPAQUE;
    }

    fn instrument(&mut self, hook: &'static str) {
        let exempt = DeclFlags::NO_INSTRUMENT | DeclFlags::INLINE_ONLY;
        if self.has(Flag::InstrumentFunctions) && !self.data().flags.intersects(exempt) {
            let symbol = self.rtl.symbol;
            let arguments = [self.rtl.symbol_ref(symbol), self.return_address(0)];
            self.call_library(hook, &arguments, None);
        }
    }

    pub fn return_statement(&mut self, value: Option<Expr>) {
        let ty = self.prototype.result;
        let results = match (value, self.incoming.result_address) {
            (None, _) => self.unspecified_results(),
            (Some(value), Some(address)) => {
                self.expr_into(value, Object::untyped(address, self.types.align(ty)));
                smallvec![address]
            }
            (Some(value), None) => {
                let (value, passing) = (self.expr(value), self.rules(self.prototype).result(ty));
                self.pass(Typed { value, ty }, &passing)
            }
        };
        self.depart(crate::scopes::Departure::Return, &results);
    }

    fn unspecified_results(&mut self) -> SmallVec<[Value; 2]> {
        match self.incoming.result_address {
            Some(address) => smallvec![address],
            None => self.rtl.signature.results.clone().iter().map(|part| self.rtl.undefined(part.mode)).collect(),
        }
    }

    pub fn return_values(&mut self, results: &[Value]) {
        self.instrument("__cyg_profile_func_exit");
        let insn = self.rtl.variadic(Code::Return, Mode::VOID, results);
        self.end(insn, &[]);
    }

    fn fall_off_end(&mut self) {
        let data = self.data();
        if let StmtKind::Block { end, .. } = self.unit.stmts[self.body.body].kind {
            self.rtl.loc = end;
        }
        let is_main =
            data.linkage == Linkage::External && data.name.is_some_and(|name| self.cx.names.bytes(name) == b"main");
        if data.flags.contains(DeclFlags::NAKED) {
            self.stop(Code::Trap);
        } else if is_main && self.types.mode(self.prototype.result) == Mode::SI {
            let zero = self.rtl.int(Mode::SI, 0);
            self.return_values(&[zero]);
        } else if !self.is_dead() {
            self.return_statement(None);
        }
    }

    fn finish(&mut self) {
        self.finish_labels();
        self.close_frame();
        self.close_debug_info();
        if !self.is_optimizing() {
            self.rtl.drop_assumptions();
        }
        let function = &mut *self.rtl.function;
        function.remove_unreachable_blocks();
        for call in function.calls.keys() {
            // A jump into a variable's scope can leave its landing pad unreachable.
            let pad = function.calls[call].landing_pad;
            function.calls[call].landing_pad = pad.filter(|&pad| !function[function.block_of(pad)].is_removed());
        }
        if function.flags.contains(FunctionFlags::NEVER_INLINE) {
            function.flags -= FunctionFlags::ALWAYS_INLINE;
        }
    }

    fn bind_parameter(&mut self, decl: Decl, argument: Typed) {
        let data = &self.unit.decls[decl];
        match argument.value {
            Operand::Memory(object) if self.types.has_variable_size(data.ty) => {
                let (home, address) = (self.home(decl), self.address(object));
                self.store(home, address);
            }
            Operand::Memory(object)
                if !self.is_captured(data) && object.align >= crate::linkage::declared_align(self.types, data) =>
            {
                let path = self.variable_path(data.ty);
                self.locals.insert(decl, Object { path, ..object });
            }
            _ => {
                let (value, home) = (self.convert(argument, data.ty), self.home(decl));
                self.write(home.qualified_as(data.ty), data.ty.unqualified(), value);
            }
        }
    }
}
