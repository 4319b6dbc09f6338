//! What runs before and after `main`: constructors, destructors, and the pointers in `.init_array` and its kin.

use crate::lower::state::{Attributes, DEFAULT_PRIORITY, Handler, Lvalue, SymbolId, Table};
use crate::lower::types::{Kind, Type, function_type};
use crate::lower::{Lowering, Result, fold};

fn table(section: &str) -> Option<Table> {
    let (stem, number) = match section.strip_prefix('.')?.split_once('.') {
        Some((stem, number)) => (stem, Some(number.parse::<u64>().ok()?)),
        None => (&section[1..], None),
    };
    let (is_final, is_reversed) = match stem {
        "preinit_array" if number.is_none() => {
            return Some(Table { is_final: false, priority: None, is_reversed: false });
        }
        "init_array" => (false, false),
        "ctors" => (false, true),
        "fini_array" => (true, false),
        "dtors" => (true, true),
        _ => return None,
    };
    let priority = number.map(|number| if is_reversed { DEFAULT_PRIORITY.saturating_sub(number) } else { number });
    Some(Table { is_final, priority: priority.or(Some(DEFAULT_PRIORITY)), is_reversed })
}

/// Whether what lies in this section is run, though no code names it.
pub fn is_run_by_loader(section: &str) -> bool {
    let starts = [".init_array", ".fini_array", ".preinit_array", ".ctors", ".dtors"];
    matches!(section, ".init" | ".fini") || starts.iter().any(|start| section.starts_with(start))
}

impl Lowering<'_> {
    pub fn note_startup(&mut self, symbol: SymbolId, attributes: &Attributes) -> Result<()> {
        let is_function = self.symbols[symbol].ty.signature().is_some();
        for (is_final, priority) in [(false, attributes.constructor), (true, attributes.destructor)] {
            if priority.is_some() && is_function {
                self.enlist(symbol, Table { is_final, priority, is_reversed: false });
            }
        }
        if let Some(section) = attributes.section.as_deref().filter(|section| is_run_by_loader(section)) {
            let table = table(section).filter(|_| !is_function);
            let table =
                table.ok_or_else(|| self.problem(format!("this use of the section {section} is not supported")))?;
            self.enlist(symbol, table);
        }
        Ok(())
    }

    fn enlist(&mut self, symbol: SymbolId, table: Table) {
        let handler =
            Handler { symbol, table, unit: self.body.unit, is_backwards: self.symbols.is_emitted_backwards(symbol) };
        let list =
            if table.is_final { &mut self.program.startup.destructors } else { &mut self.program.startup.constructors };
        if list.iter().any(|known| known.symbol == symbol) {
            return;
        }
        // A unit's part of one section stays together.
        let is_beside = |known: &&Handler| (known.table, known.unit) == (table, handler.unit);
        let start = list.iter().position(|known| is_beside(&known));
        let start = start.unwrap_or(list.partition_point(|known| known.table.priority <= table.priority));
        let earlier = list.iter().filter(is_beside).filter(|known| known.is_backwards == table.is_reversed).count();
        list.insert(start + earlier, handler);
    }

    pub fn run_constructors(&mut self) -> Result<()> {
        self.program.startup.constructors.clone().into_iter().try_for_each(|handler| self.run_handler(handler))
    }

    pub fn run_destructors(&mut self) -> Result<()> {
        self.program.startup.destructors.clone().into_iter().rev().try_for_each(|handler| self.run_handler(handler))
    }

    fn run_handler(&mut self, Handler { symbol, table, .. }: Handler) -> Result<()> {
        let symbol = self.resolve(symbol)?;
        let entry = &self.symbols[symbol];
        if entry.ty.signature().is_some() {
            return self.call_symbol(symbol, None, Vec::new()).map(drop);
        }
        self.symbols.require_kept(symbol)?;
        let (ty, word) = (self.defined_type(entry), u64::from(self.pointer_bits() / 8));
        let element = if let Kind::Array(element, _) = &ty.kind { element } else { &ty };
        let untyped = function_type(Type::void(), None, false).pointer();
        let pointer = if element.callee().is_some() { element.unqualified() } else { untyped };
        let signature = pointer.callee().expect("it was chosen so");
        let (count, address) = (self.fixed_size(&ty)? / word, self.symbol_address(symbol)?);
        for step in 0..count {
            let index = if table.is_reversed == table.is_final { step } else { count - 1 - step };
            let callee = self.load(Lvalue::new(pointer.clone(), fold::offset(address.clone(), index * word)));
            self.emit_call(callee.expr, signature, Vec::new())?;
        }
        Ok(())
    }
}
