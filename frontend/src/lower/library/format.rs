//! What the lowering of the `printf` and the `scanf` family share.

use crate::Target;
use crate::ir::Expr;
use crate::lower::state::{Mode, Strength, SymbolId, Value};
use crate::lower::types::{Signature, Type};
use crate::lower::{Lowering, Result, text};

/// Takes the bytes at the start that are in `set`.
pub fn take<'f>(rest: &mut &'f [u8], set: &[u8]) -> &'f [u8] {
    let count = rest.iter().take_while(|it| set.contains(it)).count();
    rest.split_off(..count).unwrap_or_default()
}

/// Zero if there are no digits, and `None` if they overflow.
pub fn number(rest: &mut &[u8]) -> Option<i32> {
    let append = |number: i32, digit: &u8| number.checked_mul(10)?.checked_add((digit - b'0').into());
    take(rest, b"0123456789").iter().try_fold(0, append)
}

/// The width of the integer that a length modifier means.
pub fn integer_bits(modifier: &[u8], abi: Target) -> u32 {
    match modifier {
        b"hh" => 8,
        b"h" => 16,
        b"" => abi.int_bits(),
        b"l" => abi.long_bits(),
        b"z" | b"t" => abi.pointer_bits(),
        _ => 64,
    }
}

impl Lowering<'_> {
    /// Whether the symbol is a model of the library's, for which a call may get code of its own.
    pub fn may_specialise(&self, symbol: SymbolId) -> bool {
        self.symbols[symbol].strength() == Some(Strength::Library)
            && !self.is_for_compiler
            && self.body.mode == Mode::Run
    }

    /// Calls a function of the model's name, which a property may ask about. `work` gets its parameters, all pointers.
    pub(super) fn call_specialised(
        &mut self,
        model: SymbolId,
        result: Type,
        arguments: &[Value],
        work: impl FnOnce(&mut Self, &[Expr]) -> Result<()>,
    ) -> Result<Value> {
        let entry = &self.symbols[model];
        let function = self.new_function(text(entry.name), entry.place, result.clone(), |this| {
            let parameters: Vec<_> = arguments.iter().map(|_| this.hidden_parameter()).collect();
            work(this, &parameters)
        })?;
        let signature = Signature::fixed(result, vec![Type::void().pointer(); arguments.len()]);
        self.emit_call(Expr::Function(function), &signature, arguments.to_vec())
    }
}
