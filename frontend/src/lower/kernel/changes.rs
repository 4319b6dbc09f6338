//! What the kernel changes while a driver runs: its variables, the members of its objects, and the time.

use crate::ir::{Change, Expr, Instruction, OUTSIDE_ADDRESSES};
use crate::lower::state::{Lvalue, Mode, Provenance, SymbolId, Value};
use crate::lower::types::{Field, Record, Type, function_type};
use crate::lower::{Lowering, Result, fold};

/// Where the kernel's volatile variables lie. Each read of one gives any value.
const CLOCKS: i64 = OUTSIDE_ADDRESSES.end - (1 << 20);
const JIFFIES: i64 = CLOCKS + 8;

impl Lowering<'_> {
    /// For a variable of the kernel's, unless a row speaks of it. The members of a struct are left to their own rules.
    pub fn change_of(&self, symbol: SymbolId) -> Option<Change> {
        let (entry, table) = (&self.symbols[symbol], self.kernel.as_ref()?.table);
        let element = entry.ty.element();
        let is_filled = element.tag().is_some_and(|tag| !tag.is_empty()) && self.is_derived(symbol);
        let changes = self.is_kernels(symbol)
            && !element.qualifiers.constant
            && !is_filled
            && table.variable(entry.name).is_none()
            && element.tag().is_none_or(|tag| !table.knows_changes(tag));
        changes.then(|| Change { what: format!("`{}`", entry.name).into(), has_pointers: true })
    }

    /// Marks a member that the driver names, if the table lists it as one that changes.
    pub fn note_changing_member(&mut self, place: Lvalue, record: &Record, field: &Field) -> Lvalue {
        let is_listed = self.kernel.as_ref().is_some_and(|kernel| kernel.table.changes(&record.name, &field.name));
        if !is_listed || self.provenance() != Provenance::User || !self.files.has_kernel_headers() {
            return place;
        }
        self.mark_changing(place, &format!("`{}` in a struct {}", field.name, record.name))
    }

    pub fn mark_changing(&mut self, mut place: Lvalue, what: &str) -> Lvalue {
        let bytes = place.bit_field.map(|(offset, width)| (offset + width).div_ceil(8).into());
        if let Some(bytes @ 1..) = bytes.or(place.ty.bytes(self.abi)).filter(|_| self.body.mode == Mode::Run) {
            place = self.freeze_place(place);
            let is_pointer = place.ty.element().pointee().is_some();
            let change = Change {
                what: what.into(),
                has_pointers: is_pointer || place.ty.element().tag().is_some_and(|it| it.ends_with("list_head")),
            };
            self.emit(Instruction::Changes { address: place.address.clone(), bytes: bytes as i64, change });
        }
        place
    }

    /// The address of an undefined volatile variable of the kernel's, such as `jiffies`.
    pub fn clock_address(&self, symbol: SymbolId) -> Option<Expr> {
        let entry = &self.symbols[symbol];
        let is_clock = self.files.has_kernel_headers() && entry.definition.is_none() && entry.ty.qualifiers.volatile;
        is_clock.then(|| fold::to_pointer(self.word(if entry.name == "jiffies" { JIFFIES } else { CLOCKS } as u64)))
    }

    /// Only where `jiffies` is read by its name is it known not to run backwards.
    pub fn is_jiffies(&self, place: &Lvalue) -> bool {
        let is_named = matches!(&place.address, Expr::ToPointer(it) if fold::constant(it) == fold::constant(&self.word(JIFFIES as u64)));
        is_named && self.files.has_kernel_headers() && self.body.mode == Mode::Run
    }

    pub fn read_jiffies(&mut self, ty: &Type) -> Result<Value> {
        let reader = function_type(Type::word(false, self.abi), Some(Vec::new()), false);
        let reader = self.symbol_named("__cverify_jiffies", &reader, true);
        let reader = self.resolve(reader)?;
        let now = self.call_symbol(reader, None, Vec::new())?;
        self.convert(now, &ty.unqualified())
    }
}
