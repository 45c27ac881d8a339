//! Replaces calls of the C library by cheaper ones: formatted output that needs no formatting, and the rounding of a
//! `float` as a `double`.

use super::add_constant;
use crate::edit::Values;
use crate::simplify::string_at;
use rucc_builtins::{Builtin, Library};
use rucc_modes::Mode;
use rucc_options::OptLevel;
use rucc_rtl::{Behavior, Binding, Builder, CallData, Code, Function, Globals, Module, SymbolFlags, Value};
use smallvec::{SmallVec, smallvec};

const ROUNDINGS: [(Library, &str); 6] = [
    (Library::Floor, "floorf"),
    (Library::Ceil, "ceilf"),
    (Library::Trunc, "truncf"),
    (Library::Round, "roundf"),
    (Library::Rint, "rintf"),
    (Library::NearbyInt, "nearbyintf"),
];

pub fn simplify_library_calls(module: &mut Module) {
    let globals = &mut module.globals;
    // A call by name would reach these instead of the library.
    let own = module.functions.iter().map(|function| &globals.symbols[function.symbol]);
    let shadowing: Vec<_> =
        own.filter(|symbol| symbol.binding == Binding::Local).map(|symbol| symbol.name.clone()).collect();
    for function in module.functions.iter_mut().filter(|function| function.options.level > OptLevel::O0) {
        let (mut uses, mut changed) = (None, false);
        for block in function.block_ids() {
            let mut position = 0;
            while let Some(&call) = function[block].insns.get(position) {
                position += 1;
                let Some(builtin) = called_builtin(function, globals, call) else { continue };
                let Some(cheaper) = Cheaper::than(function, globals, call, builtin) else { continue };
                let is_needed = cheaper.result != Mode::SF
                    && uses.get_or_insert_with(|| function.use_counts())[call.as_u32() as usize] > 0;
                let is_shadowed = cheaper.name.is_some_and(|name| {
                    shadowing
                        .iter()
                        .chain([&globals.symbols[function.symbol].name])
                        .any(|own| **own == *name.as_bytes())
                });
                if !is_needed && !is_shadowed {
                    let (rest, loc) = (function[block].insns.split_off(position), function.loc_of(call));
                    cheaper.replace(&mut Builder::new(function, block, loc), globals, call);
                    position = function[block].insns.len();
                    function[block].insns.extend(rest);
                    changed = true;
                }
            }
        }
        if changed {
            function.sweep();
        }
    }
}

fn called_builtin(function: &Function, globals: &Globals, insn: Value) -> Option<Builtin> {
    let callee = (function.code(insn) == Code::Call).then(|| function.direct_callee(insn))??;
    globals.symbols[callee].builtin.filter(|_| function.call_data(insn).landing_pad.is_none())
}

enum Argument {
    Value(Value),
    Character(u8),
    /// With its terminator.
    Text(Vec<u8>),
}

struct Cheaper {
    /// `None` if nothing need be done.
    name: Option<&'static str>,
    arguments: SmallVec<[Argument; 2]>,
    result: Mode,
}

impl Cheaper {
    fn than(function: &Function, globals: &Globals, call: Value, builtin: Builtin) -> Option<Self> {
        let args: Values = function.args(call).skip(1).collect();
        let (library, flag_count) = match builtin {
            Builtin::Library(library) => (library, 0),
            Builtin::Fortified(library) => (library, 1),
            _ => return None,
        };
        let stream = match library {
            Library::Printf | Library::Vprintf => None,
            Library::Fprintf | Library::Vfprintf => Some(*args.first()?),
            _ => {
                let (_, name) = ROUNDINGS.into_iter().find(|&(rounding, _)| rounding == library)?;
                let wide = *args.first().filter(|&&arg| function.code(arg) == Code::FloatExtend)?;
                let narrow = Some(function.arg(wide, 0)).filter(|&narrow| function.mode(narrow) == Mode::SF)?;
                return Some(Self {
                    name: Some(name),
                    arguments: smallvec![Argument::Value(narrow)],
                    result: Mode::SF,
                });
            }
        };
        let (&format, rest) = args.get(usize::from(stream.is_some()) + flag_count..)?.split_first()?;
        let rest = if matches!(library, Library::Printf | Library::Fprintf) { rest } else { &[] };
        let (text, mode) = (string_at(function, globals, format)?, rest.first().map(|&arg| function.mode(arg)));
        let (name, first) = match (&text[..], rest, mode, stream) {
            (b"%s\0", &[string], Some(Mode::POINTER), _) => match string_at(function, globals, string) {
                Some(text) => return Self::writing(string, &text, stream),
                None => (stream.map(|_| "fputs")?, string),
            },
            (b"%s\n\0", &[string], Some(Mode::POINTER), None) => ("puts", string),
            (b"%c\0", &[character], Some(Mode::SI), _) => (stream.map_or("putchar", |_| "fputc"), character),
            _ => return Self::writing(format, &text, stream).filter(|_| !text.contains(&b'%')),
        };
        Some(Self::output(Some(name), Argument::Value(first), stream))
    }

    fn writing(address: Value, text: &[u8], stream: Option<Value>) -> Option<Self> {
        let (name, first) = match (text, stream) {
            ([0], _) => (None, Argument::Character(0)),
            (&[character, 0], _) => (Some(stream.map_or("putchar", |_| "fputc")), Argument::Character(character)),
            (_, Some(_)) => (Some("fputs"), Argument::Value(address)),
            ([line @ .., b'\n', 0], None) => (Some("puts"), Argument::Text([line, &[0]].concat())),
            _ => return None,
        };
        Some(Self::output(name, first, stream))
    }

    fn output(name: Option<&'static str>, first: Argument, stream: Option<Value>) -> Self {
        Self { name, arguments: std::iter::once(first).chain(stream.map(Argument::Value)).collect(), result: Mode::SI }
    }

    fn replace(self, out: &mut Builder, globals: &mut Globals, call: Value) {
        let Some(name) = self.name else { return out.delete(call) };
        let value = |argument| match argument {
            Argument::Value(value) => value,
            Argument::Character(character) => out.int(Mode::SI, character.into()),
            Argument::Text(text) => out.symbol_ref(add_constant(globals, text, 1, SymbolFlags::MERGEABLE)),
        };
        let arguments: Values = self.arguments.into_iter().map(value).collect();
        let modes: Vec<Mode> = arguments.iter().map(|&argument| out.mode(argument)).collect();
        let behavior = out.call_behavior(call, globals) & Behavior::CONST;
        let data = CallData {
            signature: rucc_abi::scalar_signature(&modes, Some(self.result)),
            behavior,
            ..CallData::default()
        };
        let callee = out.library_ref(name);
        let result = out.call(callee, &arguments, data)[0];
        if self.result == Mode::SF {
            let widened = out.convert(Code::FloatExtend, out.mode(call), result);
            out.replace(call, widened);
        } else {
            out.delete(call);
        }
    }
}
