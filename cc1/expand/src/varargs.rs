//! Variable arguments (psABI 3.5.7), and the builtins that forward a function's arguments unseen.

use crate::classify::{Passing, Piece, Rules, modes};
use crate::function::Expander;
use crate::objects::{Object, Operand};
use rucc_abi::{Assigner, Convention, VECTOR_ARGUMENTS, xmm};
use rucc_modes::Mode;
use rucc_options::Isa;
use rucc_rtl::{CallData, Code, Facts, FunctionFlags, HardReg, Place, SlotData, Value};
use rucc_tree::{Expr, Type, TypeKind};

// The members of `va_list`.
const GENERAL_OFFSET: u64 = 0;
const VECTOR_OFFSET: u64 = 4;
const OVERFLOW_AREA: u64 = 8;
const SAVE_AREA: u64 = 16;

// Where each kind of register ends in the save area.
const GENERAL_END: u64 = 48;
const VECTOR_END: u64 = 176;

/// The block of `__builtin_apply_args` is a save area, and then the address of the stack arguments.
const APPLY_BLOCK: SlotData = SlotData { size: VECTOR_END + 8, align: 16, has_array: false };
/// The result registers, as `__builtin_apply` keeps them, each in 16 bytes.
const APPLY_RESULTS: [Mode; 4] = [Mode::DI, Mode::DI, Mode::V2DI, Mode::V2DI];

/// The argument registers past the first few of each kind, with their places in a save area.
fn argument_registers(area: Object, general: u8, vector: u8) -> Vec<(HardReg, Mode, Object)> {
    let generals = Convention::SystemV.general_arguments().iter().zip(0..).skip(general.into());
    let generals = generals.map(|(&reg, index)| (reg, Mode::DI, area.part(8 * index)));
    let vectors = (vector..VECTOR_ARGUMENTS)
        .map(|index| (xmm(index), Mode::V2DI, area.part(GENERAL_END + 16 * u64::from(index))));
    generals.chain(vectors).collect()
}

impl Expander<'_, '_> {
    fn va_list(&mut self, pointer: Expr) -> Object {
        Object::untyped(self.scalar(pointer), 8)
    }

    pub fn incoming_arguments(&mut self) -> Object {
        self.rtl.flags |= FunctionFlags::NEVER_INLINE;
        Object::untyped(self.rtl.fixed_address(Code::IncomingArgs, 0), 16)
    }

    fn store_address(&mut self, at: Object, object: Object) {
        let address = self.address(object);
        self.store(at, address);
    }

    pub fn va_start(&mut self, pointer: Expr) {
        let (list, stack) = (self.va_list(pointer), self.incoming_arguments());
        let (general, vector) = (self.incoming.general_count, self.incoming.vector_count);
        let stack_size = u64::from(self.rtl.signature.stack_size);
        if self.prototype.is_ms_abi {
            // The registers go to the room that the caller left for them, just below the other arguments.
            let registers = Convention::Microsoft.general_arguments().iter().zip(0..).skip(general.into());
            let registers: Vec<_> = registers.map(|(&reg, index)| (reg, Mode::DI, stack.part(8 * index))).collect();
            if self.incoming.saved_for_va_start.replace(stack).is_none() {
                self.save_incoming_registers(&registers);
            }
            return self.store_address(list, registers.first().map_or(stack.part(stack_size), |first| first.2));
        }
        let area = self.incoming.saved_for_va_start.unwrap_or_else(|| {
            let area = self.slot(SlotData { size: VECTOR_END, align: 16, has_array: false });
            let unsaved = if self.rtl.options.isa.contains(Isa::SSE) { vector } else { VECTOR_ARGUMENTS };
            self.save_incoming_registers(&argument_registers(area, general, unsaved));
            *self.incoming.saved_for_va_start.insert(area)
        });
        for (member, offset) in
            [(GENERAL_OFFSET, 8 * u64::from(general)), (VECTOR_OFFSET, GENERAL_END + 16 * u64::from(vector))]
        {
            let offset = self.rtl.int(Mode::SI, offset as i64);
            self.store(list.part(member), offset);
        }
        self.store_address(list.part(OVERFLOW_AREA), stack.part(stack_size));
        self.store_address(list.part(SAVE_AREA), area);
    }

    pub fn va_copy(&mut self, to: Expr, from: Expr) {
        let size = self.size_of(self.inner_type(self.type_of(to)));
        let (to, from) = (self.va_list(to), self.va_list(from));
        self.copy(to, from, size, Facts::empty());
    }

    pub fn va_arg(&mut self, pointer: Expr, ty: Type) -> Operand {
        let is_microsoft = matches!(self.types.kind(self.inner_type(self.type_of(pointer))), TypeKind::Pointer(_));
        let convention = if is_microsoft { Convention::Microsoft } else { Convention::SystemV };
        let rules = Rules { convention, ..self.rules(self.prototype) };
        let (list, ty) = (self.va_list(pointer), ty.unqualified());
        let (size, align) = (self.fixed_size(ty), rules.stack_align(ty));
        let passing = rules.argument(ty, false);
        let mut address = match &passing {
            _ if is_microsoft => self.next_on_stack(list, 8, 8),
            Passing::Reference => {
                self.next_in_registers(list, &[Piece { mode: Mode::POINTER, offset: 0, size: 8 }], 8, 8)
            }
            Passing::Pieces(pieces) if pieces.is_empty() => return self.unspecified(ty),
            Passing::Pieces(pieces) if !modes(pieces).contains(&Mode::XF) => {
                self.next_in_registers(list, pieces, size, align)
            }
            _ => self.next_on_stack(list.part(OVERFLOW_AREA), size, align),
        };
        if let Passing::Reference = passing {
            address = self.load(Object::untyped(address, 8), Mode::POINTER);
        }
        self.read(Object::untyped(address, self.types.align(ty).min(8)), ty)
    }

    /// Takes an argument from the stack, by the pointer in `cursor`, and gives its address.
    fn next_on_stack(&mut self, cursor: Object, size: u64, align: u32) -> Value {
        let mut address = self.load(cursor, Mode::POINTER);
        if align > 8 {
            address = self.align_up(address, align);
        }
        self.store_address(cursor, Object::untyped(address, 8).part(size.next_multiple_of(8)));
        address
    }

    /// Takes an argument from the save area, or from the stack if its pieces did not all get registers.
    fn next_in_registers(&mut self, list: Object, pieces: &[Piece], size: u64, align: u32) -> Value {
        let general = pieces.iter().filter(|piece| piece.mode.is_int()).count() as u64;
        let needs = [
            (GENERAL_OFFSET, GENERAL_END, 8 * general),
            (VECTOR_OFFSET, VECTOR_END, 16 * (pieces.len() as u64 - general)),
        ];
        let (on_stack, mut join) = (self.rtl.new_block(), self.new_join());
        for (member, end, bytes) in needs.into_iter().filter(|need| need.2 > 0) {
            let (offset, next) = (self.load(list.part(member), Mode::SI), self.rtl.new_block());
            let fits = self.rtl.compare_int(Code::Leu, offset, (end - bytes) as i64);
            self.branch(fits, next, on_stack, None);
            self.enter(next);
        }
        let address = match pieces {
            [piece] if piece.offset == 0 && size <= u64::from(piece.mode.size()).max(8) => {
                self.next_saved_register(list, piece.mode)
            }
            _ => {
                let whole = self.slot(SlotData { size, align, has_array: false });
                for &piece in pieces {
                    let address = self.next_saved_register(list, piece.mode);
                    let value = self.load(Object::untyped(address, 8), piece.mode);
                    self.store_piece(whole, piece, value);
                }
                whole.base
            }
        };
        self.arrive(&mut join, address);
        self.enter(on_stack);
        let address = self.next_on_stack(list.part(OVERFLOW_AREA), size, align);
        self.arrive(&mut join, address);
        self.merge(join, Mode::POINTER)
    }

    fn next_saved_register(&mut self, list: Object, mode: Mode) -> Value {
        let (cursor, stride) =
            if mode.is_int() { (list.part(GENERAL_OFFSET), 8) } else { (list.part(VECTOR_OFFSET), 16) };
        let (area, offset) = (self.load(list.part(SAVE_AREA), Mode::POINTER), self.load(cursor, Mode::SI));
        let next = self.rtl.binary_int(Code::Plus, offset, stride);
        self.store(cursor, next);
        let offset = self.rtl.resize(offset, Mode::DI, false);
        self.advance(area, offset)
    }

    pub fn apply_args(&mut self) -> Value {
        let block = self.incoming.saved_for_apply.unwrap_or_else(|| {
            let block = self.slot(APPLY_BLOCK);
            self.save_incoming_registers(&argument_registers(block, 0, 0));
            *self.incoming.saved_for_apply.insert(block)
        });
        let stack = self.incoming_arguments();
        self.store_address(block.part(VECTOR_END), stack);
        block.base
    }

    /// `__builtin_apply`, which gives the address of the result registers' values.
    pub fn apply_function(&mut self, function: Value, block: Value, stack_size: Value) -> Value {
        let Some(stack_size) = self.rtl.int_value(stack_size).and_then(|size| u16::try_from(size).ok()) else {
            self.error("the size given to '__builtin_apply' must be a constant below 65536");
            return block;
        };
        let (block, mut assigner) = (Object::untyped(block, 16), Assigner::new(Convention::SystemV));
        let mut values = Vec::new();
        for (_, mode, saved) in argument_registers(block, 0, 0) {
            assigner.scalar(mode);
            values.push(self.load(saved, mode));
        }
        if stack_size > 0 {
            assigner.memory(stack_size.into(), 8);
            values.push(self.load(block.part(VECTOR_END), Mode::POINTER));
        }
        assigner.results(&APPLY_RESULTS);
        let data =
            CallData { signature: assigner.signature, vector_count: Some(VECTOR_ARGUMENTS), ..CallData::default() };
        let saved = self.slot(SlotData { size: 16 * APPLY_RESULTS.len() as u64, align: 16, has_array: false });
        for (result, index) in self.rtl.call(function, &values, data).into_iter().zip(0..) {
            self.store(saved.part(16 * index), result);
        }
        saved.base
    }

    /// `__builtin_return`.
    pub fn return_applied(&mut self, saved: Value) {
        let mut assigner = Assigner::new(Convention::SystemV);
        assigner.results(&APPLY_RESULTS);
        let places: Vec<Place> = assigner.signature.results.iter().map(|part| part.place).collect();
        let mut results = Vec::new();
        for part in self.rtl.signature.results.clone() {
            let Some(index) = places.iter().position(|&place| place == part.place) else {
                return self.error("'__builtin_return' cannot return a 'long double'");
            };
            results.push(self.load(Object::untyped(saved, 16).part(16 * index as u64), part.mode));
        }
        self.return_values(&results);
    }
}
