//! Names that stand for other names, or for nothing: aliases, assembler labels and weak references.

use crate::ir::Expr;
use crate::lower::library::intrinsics;
use crate::lower::state::{Alias, AliasKind, Attributes, Binding, Mode, Strength, SymbolId, Value};
use crate::lower::types::Signature;
use crate::lower::{Lowering, Result, text};

impl<'a> Lowering<'a> {
    /// Notes what a declaration and the unit's pragmas say about how `symbol` is linked.
    pub fn note_linkage(&mut self, symbol: SymbolId, attributes: &Attributes) {
        let (unit, name) = (self.body.unit, text(self.symbols[symbol].name));
        let (mut is_weak, mut alias, mut label) = (attributes.weak, attributes.alias.clone(), attributes.label.clone());
        for naming in self.unit().namings.iter().filter(|naming| naming.name == *name) {
            is_weak |= naming.is_weak;
            let said = if naming.is_weak { &mut alias } else { &mut label };
            *said = said.take().or_else(|| naming.target.clone());
        }
        let file = self.span().file;
        let entry = &mut self.symbols.entries[symbol.index()];
        entry.is_systems |= self.files.is_shipped(file) || self.files.name(file).starts_with("/usr/include/");
        if is_weak || attributes.weak_reference {
            entry.weak_in = Some(unit);
            if let Some((_, strength)) = entry.definition.as_mut().filter(|_| entry.place.0 == unit) {
                *strength = Strength::Weak.min(*strength);
            }
        }
        let strength = if entry.weak_in == Some(unit) { Strength::Weak } else { Strength::Strong };
        let (target, kind) = match (alias, label) {
            (Some(target), _) if attributes.weak_reference => (target, AliasKind::WeakReference),
            (Some(target), _) => (target, AliasKind::Definition(strength)),
            (None, Some(target)) => (target, AliasKind::Label),
            (None, None) => return,
        };
        if kind == AliasKind::Label && entry.external {
            self.symbols.labelled.push(symbol);
        }
        // Of two weak definitions, the linker takes the first.
        let is_settled = |known: &Alias| known.unit != unit && matches!(known.kind, AliasKind::Definition(_));
        if kind == AliasKind::Definition(Strength::Strong) || !entry.alias.as_ref().is_some_and(is_settled) {
            entry.alias = Some(Alias { target, unit, kind });
        }
    }

    /// `#pragma weak a = b` defines `a` also if the unit never declares it.
    pub fn note_undeclared_aliases(&mut self) {
        for naming in self.unit().namings.iter().filter(|naming| naming.is_weak) {
            if let (None, Some(Binding::Symbol(_, ty))) =
                (self.lookup(&naming.name), naming.target.as_ref().and_then(|target| self.lookup(target)).cloned())
            {
                let symbol = self.symbol_named(&naming.name, &ty, true);
                self.note_linkage(symbol, &Attributes::default());
            }
        }
    }

    fn is_modelled(&self, name: &str) -> bool {
        self.library.definer(name).is_some() || intrinsics::is_intrinsic(name)
    }

    /// The symbol that a label or a weak reference means, if that is outside the user's files.
    pub fn renamed(&mut self, symbol: SymbolId) -> Option<SymbolId> {
        let entry = &self.symbols[symbol];
        let Alias { target: name, kind, .. } = entry.alias.as_ref().filter(|_| self.kernel.is_none())?;
        // glibc's headers send `scanf` to `__isoc99_scanf`, and the models go by the public name.
        let is_variant = *kind == AliasKind::Label && self.is_modelled(entry.name) && name.contains(entry.name);
        if is_variant || self.symbols[symbol].strength() > Some(Strength::Library) {
            return None;
        }
        if !self.is_modelled(name) {
            return self.symbols.target(symbol).filter(|it| *kind == AliasKind::Label || self.symbols[*it].is_systems);
        }
        let (name, ty) = (self.library.keep(name.clone()), entry.ty.clone());
        Some(self.symbol_named(name, &ty, true))
    }

    /// Whether the resolved symbol is weak and nothing defines it. For a driver, the kernel may.
    pub fn is_absent(&mut self, symbol: SymbolId) -> bool {
        let entry = &self.symbols[symbol];
        let is_absent = entry.weak_in.is_some()
            && entry.definition.is_none()
            && self.kernel.is_none()
            && !entry.is_systems
            && !(entry.external && self.is_modelled(entry.name));
        if is_absent && self.body.mode != Mode::Unevaluated {
            self.program
                .startup
                .assume(format!("{} is weak and defined nowhere: its address is null", text(entry.name)));
        }
        is_absent
    }

    /// A call that no stub can stand in for: of a function that is absent, or that returns twice as `vfork` does.
    pub fn call_without_code(&mut self, symbol: SymbolId) -> Result<Option<Value>> {
        let entry = &self.symbols[symbol];
        let Some(signature) = entry.ty.signature().filter(|_| entry.definition.is_none()) else { return Ok(None) };
        let result = signature.result.clone();
        if entry.attributes.returns_twice && self.body.mode != Mode::Unevaluated {
            return Ok(Some(self.unsupported(&format!("`{}`, which returns twice,", text(entry.name)), result)));
        }
        let signature = Signature { result, parameters: None, variadic: false };
        self.is_absent(symbol).then(|| self.emit_call(Expr::Null, &signature, Vec::new())).transpose()
    }
}
