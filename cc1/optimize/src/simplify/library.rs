//! Folds calls of the C library.

use super::Simplifier;
use crate::edit::{Values, split_offset};
use rucc_builtins::{Builtin, Library};
use rucc_modes::Mode;
use rucc_rtl::{Access, Code, Definition, Facts, Function, Globals, Value, fold};

/// Longer constant strings are left to the library.
const MAX_STRING: usize = 4096;

impl Simplifier<'_> {
    /// The result of a call of the C library, and the instructions, not yet in any list, that do its work.
    pub fn fold_call(&mut self, call: Value) -> Option<(Value, Values)> {
        let callee = &self.globals.symbols[self.direct_callee(call)?];
        let (builtin, is_own) = (callee.builtin?, !matches!(callee.definition, Definition::External));
        let (args, mode): (Values, _) = (self.args(call).skip(1).collect(), self.mode(call));
        let are_pointers = args.iter().take(1).all(|&arg| self.mode(arg) == Mode::POINTER);
        match builtin {
            _ if mode == Mode::VOID || self.call_data(call).signature.results.len() != 1 => None,
            Builtin::Library(function) if mode.is_float() => {
                self.fold_math(function, mode, &args).map(|result| (result, Values::new()))
            }
            _ if is_own => None,
            Builtin::Library(function) if are_pointers => match self.fold_search(function, mode, &args) {
                Some(result) => Some((result, Values::new())),
                None => self.fold_copy(call, function, &args).or_else(|| self.fold_comparison(function, mode, &args)),
            },
            Builtin::Fortified(function) if are_pointers => self.fold_fortified(call, function, &args),
            _ => None,
        }
    }

    /// Compares by loads, where one from each side decides.
    fn fold_comparison(&mut self, function: Library, mode: Mode, args: &[Value]) -> Option<(Value, Values)> {
        let is_empty = |text| string_at(self, self.globals, text).is_some_and(|bytes| bytes.len() == 1);
        let (left, right, size) = match (function, args) {
            (Library::Memcmp, &[left, right, size]) => (left, right, self.int_value(size).filter(|&size| size <= 8)?),
            (Library::Strncmp, &[left, right, size]) if self.int_value(size) == Some(1) => (left, right, 1),
            (Library::Strcmp, &[left, right]) if is_empty(left) || is_empty(right) => (left, right, 1),
            _ => return None,
        };
        let word = Mode::int_of_size(size as u64).filter(|_| mode == Mode::SI && self.mode(right) == Mode::POINTER)?;
        let mut result = left;
        let work = self.detached(|out| {
            let words = [left, right].map(|address| out.load(word, address, Access::aligned(1)));
            result = if word == Mode::QI {
                let [left, right] = words.map(|byte| out.resize(byte, mode, false));
                out.binary_with(Code::Minus, left, right, Facts::NO_OVERFLOW)
            } else {
                let [left, right] = words.map(|word| out.unary(Code::Bswap, word));
                let (is_equal, is_less) =
                    (out.compare(Code::Eq, words[0], words[1]), out.compare(Code::Ltu, left, right));
                let [less, equal, greater] = [-1, 0, 1].map(|order| out.int(mode, order));
                let unequal = out.select(is_less, less, greater);
                out.select(is_equal, equal, unequal)
            };
        });
        Some((result, work))
    }

    fn fold_search(&mut self, function: Library, mode: Mode, args: &[Value]) -> Option<Value> {
        let number = |index: usize| self.int_value(*args.get(index)?).map(|number| number as usize);
        let memory = |address: Value, size: usize| {
            Some(bytes_at(self, self.globals, address, size)?.collect::<Vec<_>>()).filter(|bytes| bytes.len() == size)
        };
        let string = |address: Value, limit: usize| {
            string_at(self, self.globals, address).map(|bytes| bytes[..limit.min(bytes.len())].to_vec())
        };
        let position = |bytes: Vec<u8>, wanted: usize| bytes.iter().position(|&byte| byte == wanted as u8);
        let found = match (function, args) {
            (Library::Strlen, &[text]) => {
                return string_at(self, self.globals, text).map(|bytes| self.int(mode, bytes.len() as i64 - 1));
            }
            (Library::Memcmp | Library::Strcmp | Library::Strncmp, &[left, right, ..]) => {
                let limit = if function == Library::Strcmp { Some(usize::MAX) } else { number(2) };
                let order = match limit {
                    _ if left == right || limit == Some(0) => std::cmp::Ordering::Equal,
                    _ if function == Library::Memcmp => memory(left, limit?)?.cmp(&memory(right, limit?)?),
                    _ => string(left, limit?)?.cmp(&string(right, limit?)?),
                };
                return Some(self.int(mode, order as i64));
            }
            (Library::Strnlen, &[text, _]) => {
                let length = (string_at(self, self.globals, text)?.len() - 1).min(number(1)?);
                return Some(self.int(mode, length as i64));
            }
            (Library::Strspn | Library::Strcspn, &[text, set]) => {
                let (text, set) = (string_at(self, self.globals, text)?, string_at(self, self.globals, set)?);
                let ends = |byte: &u8| *byte == 0 || set.contains(byte) == (function == Library::Strcspn);
                return text.iter().position(ends).map(|length| self.int(mode, length as i64));
            }
            (Library::Strpbrk, &[text, set]) => {
                let set = string_at(self, self.globals, set)?;
                string_at(self, self.globals, text)?.iter().position(|byte| *byte != 0 && set.contains(byte))
            }
            (Library::Strstr, &[text, wanted]) => match string_at(self, self.globals, wanted)?.split_last()?.1 {
                [] => Some(0),
                wanted => {
                    string_at(self, self.globals, text)?.windows(wanted.len()).position(|window| window == wanted)
                }
            },
            (Library::Strchr, &[text, _]) => position(string_at(self, self.globals, text)?, number(1)?),
            (Library::Memchr, &[text, _, _]) => position(memory(text, number(2)?)?, number(1)?),
            (Library::Strrchr, &[text, _]) => {
                let wanted = number(1)? as u8;
                string_at(self, self.globals, text)?.iter().rposition(|&byte| byte == wanted)
            }
            _ => return None,
        };
        (mode == Mode::POINTER).then(|| match found {
            Some(position) => self.emitting(|out| out.offset(args[0], position as i64)),
            None => self.int(mode, 0),
        })
    }
}

/// Up to `limit` bytes of read-only data.
fn bytes_at(function: &Function, globals: &Globals, address: Value, limit: usize) -> Option<impl Iterator<Item = u8>> {
    let (base, offset) = split_offset(function, address);
    Some(
        fold::known_bytes(globals, function.symbol_value(base)?, u64::try_from(offset).ok()?)
            .take(limit.min(MAX_STRING)),
    )
}

/// A constant string, with its terminator.
pub fn string_at(function: &Function, globals: &Globals, address: Value) -> Option<Vec<u8>> {
    let length = bytes_at(function, globals, address, MAX_STRING)?.position(|byte| byte == 0)?;
    Some(bytes_at(function, globals, address, length + 1)?.collect())
}
