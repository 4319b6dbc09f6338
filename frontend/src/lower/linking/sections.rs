//! Named sections. The linker lays their variables side by side, between `__start_NAME` and `__stop_NAME`.

use std::rc::Rc;

use lang_c::span::Span;

use super::constructors::is_run_by_loader;
use crate::error::Problem;
use crate::ir::{Expr, Initial, Storage};
use crate::lower::state::{Definition, Gathered, Mode, Source, Symbol, SymbolId, SymbolTable};
use crate::lower::types::{Float, Kind, Layout};
use crate::lower::{Lowering, Result, fold, text};

impl SymbolTable<'_> {
    /// As gcc emits them; none if the section has been looked at before.
    fn members_of(&self, section: &str) -> Result<Vec<SymbolId>> {
        if self.sections.gathered.contains_key(section) {
            return Ok(Vec::new());
        }
        let refusal = |what: &str| format!("{what} is not supported in the section {section}, whose bounds are used");
        if let Some((_, span)) = self.sections.local.iter().find(|local| local.0 == section) {
            return Err(Problem::new(*span, refusal("a variable of this function")));
        }
        let is_member =
            |entry: &Symbol| entry.definition.is_some() && entry.attributes.section.as_deref() == Some(section);
        let mut members: Vec<_> = self.iter().filter(|(_, entry)| is_member(entry)).map(|(id, _)| id).collect();
        members.sort_by_key(|&member| {
            let ((unit, offset), is_backwards) = (self[member].place, self.is_emitted_backwards(member));
            (unit, is_backwards, if is_backwards { !offset } else { offset })
        });
        for &member in &members {
            let entry = &self[member];
            if entry.ty.signature().is_some() || entry.thread_local {
                return Err(Problem::new(self.span(member), refusal("a function or a thread-local variable")));
            }
            self.require_kept(member)?;
        }
        Ok(members)
    }

    /// Whether an optimiser keeps a `static` variable depends on what it can make of its uses.
    pub fn require_kept(&self, symbol: SymbolId) -> Result<()> {
        let entry = &self[symbol];
        if entry.external || entry.attributes.used || !self.is_emitted_backwards(symbol) {
            return Ok(());
        }
        let message =
            format!("with -O, gcc may drop `{}` from its section: add the attribute `used`", text(entry.name));
        Err(Problem::new(self.span(symbol), message))
    }
}

impl Lowering<'_> {
    /// Looks through a function's body for `static` variables that name a section.
    pub fn note_local_sections(&mut self, body: Span) -> Result<()> {
        const ATTRIBUTE: &str = "__attribute__((section";
        if self.kernel.is_some() || !self.unit().mentions(body, ATTRIBUTE) {
            return Ok(());
        }
        let tokens = self.unit().tokens(body);
        for after in tokens.split(|token| *token == ATTRIBUTE).skip(1) {
            let parts = after.iter().skip_while(|token| **token == "(").take_while(|token| token.starts_with('"'));
            let name = self.string_text(&parts.map(ToString::to_string).collect::<Vec<_>>());
            if is_run_by_loader(&name) {
                return Err(self.problem(format!("a local variable in the section {name} is not supported")));
            }
            self.symbols.sections.local.push((name, self.span()));
        }
        Ok(())
    }

    /// The address of a section's bound, or of a variable in a section whose bounds the program names.
    pub fn section_address(&mut self, symbol: SymbolId) -> Result<Option<Expr>> {
        let (entry, name) = (&self.symbols[symbol], self.symbols[symbol].link_name());
        let (is_bound, is_stop) = (entry.definition.is_none(), name.starts_with("__stop_"));
        let section = match is_bound {
            true => name.strip_prefix("__start_").or(name.strip_prefix("__stop_")),
            false => entry.attributes.section.as_deref(),
        };
        let Some(section) = section.filter(|_| self.body.mode != Mode::Unevaluated).map(String::from) else {
            return Ok(None);
        };
        let members = match self.symbols.members_of(&section) {
            Err(problem) if is_bound => return Err(problem),
            members => members.unwrap_or_default(),
        };
        let Some(gathered) = self.gather(&section, members)? else { return Ok(None) };
        let member = gathered.members.iter().find(|member| member.0 == symbol);
        let offset = member.map_or(if is_stop { gathered.bytes } else { 0 }, |member| member.1);
        Ok(Some(fold::offset(Expr::Address(gathered.object), offset)))
    }

    fn gather(&mut self, section: &str, members: Vec<SymbolId>) -> Result<Option<Rc<Gathered>>> {
        if let Some(known) = self.symbols.sections.gathered.get(section) {
            return Ok(known.clone());
        }
        let Some(first) = members.first() else { return Ok(None) };
        let bounds = [format!("__start_{section}"), format!("__stop_{section}")];
        if !self.symbols.units.iter().any(|linked| bounds.iter().any(|bound| linked.unit.may_name(bound))) {
            self.symbols.sections.gathered.insert(section.into(), None);
            return Ok(None);
        }
        let (layout, place) = (self.lay_out(&members), self.symbols[*first].place);
        let (bytes, offsets) = (layout.bytes, layout.fields.iter().map(|field| field.bit_offset / 8));
        let members = members.into_iter().zip(offsets).collect();
        let (ty, storage) = (layout.into_type(), Storage::Static(Initial::Arbitrary));
        let object = self.outside(place, Mode::Static, |this| this.new_object(section.into(), &ty, storage));
        let gathered = Rc::new(Gathered { object, members, bytes });
        // The initialisers may refer to the section.
        self.symbols.sections.gathered.insert(section.into(), Some(gathered.clone()));
        self.fill(&gathered)?;
        self.program
            .startup
            .assume(format!("the variables of the section {section} lie in the order in which gcc 12 emits them"));
        Ok(Some(gathered))
    }

    fn lay_out(&self, members: &[SymbolId]) -> Layout {
        let mut layout = Layout { alignment: 1, ..Layout::default() };
        for of_unit in members.chunk_by(|one, next| self.symbols[*one].place.0 == self.symbols[*next].place.0) {
            let strictest = of_unit.iter().map(|member| self.placed_alignment(*member)).max().unwrap_or(1);
            (layout.bytes, layout.alignment) =
                (layout.bytes.next_multiple_of(strictest), layout.alignment.max(strictest));
            for &member in of_unit {
                let (name, ty) = (text(self.symbols[member].name), self.defined_type(&self.symbols[member]));
                let bytes = ty.bytes(self.abi).unwrap_or(0);
                layout.append(name, ty, bytes, self.placed_alignment(member));
            }
        }
        layout
    }

    /// Unless told otherwise, gcc aligns large aggregates and wide floats beyond their types, which leaves gaps in a table.
    fn placed_alignment(&self, symbol: SymbolId) -> u64 {
        let (entry, word) = (&self.symbols[symbol], u64::from(self.pointer_bits() / 8));
        let ty = self.defined_type(entry);
        let steps = [32, if word == 8 { 16 } else { word }, word];
        let raised = steps.into_iter().find(|&step| ty.is_aggregate() && ty.bytes(self.abi) >= Some(step));
        let first = match &ty.kind {
            Kind::Array(element, _) => element,
            Kind::Record(record) => record.fields().first().map_or(&ty, |field| &field.ty),
            _ => &ty,
        };
        let of_first = match first.kind {
            Kind::Float(Float::Long) => 16,
            Kind::Float(Float::Double) => 8,
            _ => 1,
        };
        let asked = entry.attributes.aligned.or(ty.alignment);
        let raised = if self.abi.is_x86() { raised.unwrap_or(1).max(of_first) } else { 1 };
        asked.unwrap_or(ty.preferred_align(self.abi).max(raised))
    }

    /// Each member is initialised as an object of its own, whose values then move into the section.
    fn fill(&mut self, section: &Gathered) -> Result<()> {
        let (mut values, mut is_constant) = (Vec::new(), true);
        for &(member, start) in &section.members {
            let entry = &self.symbols[member];
            let Some((Definition::Variable(initializer), _)) = entry.definition else { continue };
            let ty = self.defined_type(entry);
            let own = self.outside(entry.place, Mode::Static, |this| {
                let own = this.new_object(text(this.symbols[member].name), &ty, Storage::Static(Initial::Arbitrary));
                this.initialize_static(own, &ty, initializer.map(Source::from))?;
                if Some(this.program.objects[own.index()].bytes) != ty.bytes(this.abi) {
                    return Err(
                        this.problem("a flexible array member is not supported in a section whose bounds are used")
                    );
                }
                this.body.objections.pop().map_or(Ok(own), |objection| Err(objection.1))
            })?;
            let own = &mut self.program.objects[own.index()];
            values.extend(own.initial_values().iter().map(|(bit, value)| (start * 8 + bit, value.clone())));
            own.storage = Storage::Static(Initial::Values(Vec::new()));
            is_constant &= own.read_only;
        }
        let object = &mut self.program.objects[section.object.index()];
        (object.storage, object.read_only) = (Storage::Static(Initial::Values(values)), is_constant);
        Ok(())
    }
}
