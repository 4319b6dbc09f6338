//! Functions and variables with linkage: their declarations, and linking (C11 6.2.2, 6.9).

use std::rc::Rc;

use lang_c::ast::{ExternalDeclaration, FunctionDefinition, Initializer, StorageClassSpecifier};
use lang_c::span::Node;

use super::unknown::EXTERN_BYTES;
use crate::ir::{Expr, FunctionId, Initial, ObjectId, Storage};
use crate::lower::state::{
    Binding, Declared, Definition, HOOK, Linked, Mode, NO_FUNCTION, Provenance, Scope, Source, Specified, Strength,
    Symbol, SymbolId,
};
use crate::lower::tree::own_parameters;
use crate::lower::types::{Kind, Length, Signature, Type};
use crate::lower::{Lowering, Result, fold, text};
use crate::syntax::Unit;

impl<'a> Lowering<'a> {
    /// Adds a unit and reads its file-scope declarations.
    pub fn link(&mut self, unit: &'a Unit, provenance: Provenance) -> Result<()> {
        self.symbols.units.push(Linked { unit, scope: Scope::default(), provenance });
        unit.omissions.iter().for_each(|omission| self.program.startup.assume(omission.clone()));
        self.outside((self.symbols.units.len() - 1, 0), Mode::Unevaluated, |this| {
            unit.tree.0.iter().try_for_each(|item| {
                this.body.offset = item.span.start;
                match &item.node {
                    ExternalDeclaration::Declaration(declaration) => this.declaration(declaration),
                    ExternalDeclaration::StaticAssert(assertion) => this.static_assertion(assertion),
                    ExternalDeclaration::FunctionDefinition(definition) => this.note_function(definition),
                }
            })?;
            this.note_undeclared_aliases();
            Ok(())
        })
    }

    fn note_function(&mut self, definition: &'a Node<FunctionDefinition>) -> Result<()> {
        let specified = self.specifiers(&definition.node.specifiers)?;
        self.body.offset = definition.node.declarator.span.start;
        let declared = self.declarator(&specified, Some(&definition.node.declarator))?;
        let (Some(name), Some(mut signature)) = (declared.name, declared.ty.signature().cloned()) else {
            return Err(self.problem("syntax error: only a function can have a body"));
        };
        if signature.parameters.is_none() {
            let parameters = self.with_scope(|this| {
                this.declare_parameters(own_parameters(&definition.node.declarator.node), &definition.node.declarations)
            })?;
            let parameters = parameters.into_iter().map(|parameter| parameter.ty).collect();
            signature = Rc::new(Signature::fixed(signature.result.clone(), parameters));
        }
        if self.is_replaced(name) {
            let storage = specified.storage.filter(|_| !self.replaced.contains(name));
            return self.declare_symbol(name, &Specified { storage, ..specified }, &declared).map(drop);
        }
        let specified = self.apart_from_namesake(name, &signature, specified);
        let symbol = self.declare_symbol(name, &specified, &declared)?;
        let strength = match specified.storage {
            Some(StorageClassSpecifier::Extern) if specified.inline => Strength::Fallback,
            _ if specified.inline || declared.attributes.gnu_inline => Strength::Weak,
            _ => Strength::Strong,
        };
        self.note_local_sections(definition.node.statement.span)?;
        self.define(symbol, declared.ty, Definition::Function(definition, signature), strength)
    }

    /// Declares a function, or a variable that is `extern` or at file scope.
    pub fn declare_linked(
        &mut self,
        name: &'a str,
        specified: &Specified<'a>,
        declared: Declared<'a>,
        initializer: Option<&'a Node<Initializer>>,
    ) -> Result<()> {
        let symbol = self.declare_symbol(name, specified, &declared)?;
        let is_extern = specified.storage == Some(&StorageClassSpecifier::Extern);
        let is_alias = declared.attributes.alias.is_some();
        if declared.ty.signature().is_some() || ((is_extern || is_alias) && initializer.is_none()) {
            return Ok(());
        }
        let mut ty = declared.ty.composite(&self.symbols[symbol].ty);
        if let (Some(initializer), Kind::Array(_, Length::Unknown)) = (initializer, &ty.kind) {
            ty = self.unevaluated(|this| this.initial_values(&ty, Source::from(initializer), None))?.ty;
            self.bind(name, Binding::Symbol(symbol, ty.clone()));
        }
        let strength = if initializer.is_some() { Strength::Strong } else { Strength::Tentative };
        self.define(symbol, ty, Definition::Variable(initializer), strength)
    }

    pub fn declare_symbol(
        &mut self,
        name: &'a str,
        specified: &Specified<'a>,
        declared: &Declared<'a>,
    ) -> Result<SymbolId> {
        let is_function = declared.ty.signature().is_some();
        let at_file_scope = self.body.scopes.is_empty();
        let (symbol, ty) = match self.symbols.units[self.body.unit].scope.names.get(name) {
            Some(Binding::Symbol(symbol, earlier)) if earlier.signature().is_some() == is_function => {
                (*symbol, declared.ty.clone().composite(earlier))
            }
            Some(_) if at_file_scope => {
                return Err(self.problem(format!("`{}` is already declared as something else", text(name))));
            }
            _ => {
                let external = specified.storage != Some(&StorageClassSpecifier::Static);
                (self.symbol_named(name, &declared.ty, external), declared.ty.clone())
            }
        };
        let entry = &mut self.symbols.entries[symbol.index()];
        if entry.definition.is_none() || (entry.place.0 == self.body.unit && !is_function) {
            entry.ty = ty.clone().composite(&entry.ty);
        }
        entry.noreturn |= declared.attributes.noreturn && !name.starts_with("__VERIFIER_");
        entry.never_called |= declared.attributes.never_called;
        if entry.parameters.is_empty() {
            entry.parameters.clone_from(&declared.parameters);
        }
        entry.thread_local |= specified.thread_local && entry.definition.is_none();
        entry.attributes.wraps =
            self.symbols.units[self.body.unit].unit.settings(self.body.offset).wraps.or(entry.attributes.wraps);
        entry.attributes.inherit(&declared.attributes);
        self.note_linkage(symbol, &declared.attributes);
        self.note_startup(symbol, &declared.attributes)?;
        self.bind(name, Binding::Symbol(symbol, ty));
        Ok(symbol)
    }

    /// The external symbol of that name, or else a new one.
    pub fn symbol_named(&mut self, name: &'a str, ty: &Type, external: bool) -> SymbolId {
        let fresh = SymbolId::new(self.symbols.entries.len());
        let symbol = if external {
            *self.symbols.externals.entry((name, ty.signature().is_some())).or_insert(fresh)
        } else {
            fresh
        };
        if symbol == fresh {
            let place = self.body.place();
            self.symbols.entries.push(Symbol { name, ty: ty.clone(), place, external, ..Symbol::default() });
        }
        symbol
    }

    fn define(&mut self, symbol: SymbolId, ty: Type, definition: Definition<'a>, strength: Strength) -> Result<()> {
        let entry = &self.symbols[symbol];
        let is_initialised = !matches!(definition, Definition::Variable(None));
        let strength = match strength {
            _ if self.provenance() != Provenance::User && entry.external => Strength::Library,
            Strength::Strong | Strength::Tentative if entry.weak_in == Some(self.body.unit) => Strength::Weak,
            other => other,
        };
        let wins = match &entry.definition {
            Some((_, Strength::Strong)) if strength == Strength::Strong => {
                let first = self.symbols.span(symbol);
                let place = format!("{}:{}", self.files.name(first.file), first.line);
                return Err(self.problem(format!("`{}` is already defined at {place}", text(entry.name))));
            }
            Some((Definition::Variable(None), earlier)) if *earlier == strength && entry.place.0 == self.body.unit => {
                is_initialised
            }
            Some((_, earlier)) => *earlier < strength,
            None => true,
        };
        if wins {
            let entry = &mut self.symbols[symbol];
            (entry.ty, entry.place) = (ty, self.body.place());
            entry.definition = Some((definition, strength));
        }
        Ok(())
    }

    /// The symbol that a use of `symbol` means, after following its alias and linking the library file that defines it.
    pub fn resolve(&mut self, symbol: SymbolId) -> Result<SymbolId> {
        let symbol = self.file_local(symbol).unwrap_or(symbol);
        let symbol = self.symbols.aliased(symbol).or_else(|| self.renamed(symbol)).unwrap_or(symbol);
        let entry = &self.symbols[symbol];
        if entry.strength() > Some(Strength::Fallback) {
            return Ok(symbol);
        }
        if entry.external
            && !entry.name.starts_with(HOOK)
            && !self.is_stub(entry.name)
            && self.body.mode != Mode::Unevaluated
            && let Some(file) = self.library.definer(entry.name)
            && !self.symbols.units.iter().any(|linked| linked.provenance == Provenance::Library(file))
        {
            let unit = self.library.unit(file, &mut self.files)?;
            self.link(unit, Provenance::Library(file))?;
        }
        Ok(symbol)
    }

    /// The address of a function or variable, which thereby becomes part of the program.
    pub fn symbol_address(&mut self, symbol: SymbolId) -> Result<Expr> {
        let symbol = self.resolve(symbol)?;
        if self.symbols[symbol].ty.signature().is_none()
            && let Some(address) = self.section_address(symbol)?
        {
            return Ok(address);
        }
        let Symbol { attributes, ty, .. } = &self.symbols[symbol];
        // What a vendor's syntax places, and nothing initialises, is memory of the device's.
        let is_devices = (attributes.uninitialised || ty.element().qualifiers.volatile)
            && self.symbols[symbol].initializer().is_none();
        if let Some(address) = attributes.address.filter(|_| is_devices && self.abi.is_bare) {
            return Ok(fold::to_pointer(self.word(address)));
        }
        if self.is_absent(symbol) {
            return Ok(Expr::Null);
        }
        let entry = &self.symbols[symbol];
        if entry.ty.signature().is_some() {
            self.require_body_if_strict(symbol);
            self.symbols[symbol].is_address_taken |= self.body.mode != Mode::Unevaluated;
            return Ok(Expr::Function(self.function_of(symbol)));
        }
        if let Some(address) = self.clock_address(symbol) {
            return Ok(address);
        }
        let entry = &self.symbols[symbol];
        if let Some(object) = entry.object {
            return Ok(Expr::Address(object));
        }
        let (name, ty, place) = (text(entry.name), self.defined_type(entry), entry.place);
        let storage = if entry.thread_local { Storage::ThreadLocal } else { Storage::Static };
        let object =
            self.outside(place, self.body.mode, |this| this.new_object(name, &ty, storage(Initial::Arbitrary)));
        if self.body.mode != Mode::Unevaluated {
            self.symbols[symbol].object = Some(object);
            self.symbols.pending.push_back(symbol);
            // The environment gives the kernel's constants their values as the run begins.
            self.program.objects[object.index()].read_only &= !self.is_derived(symbol);
            self.program.objects[object.index()].change = self.change_of(symbol);
        }
        self.note_undefined_variable(symbol, &ty);
        Ok(Expr::Address(object))
    }

    /// Gives the object its initial value now, if it waits for one that is written earlier in this unit.
    pub fn initialize_early(&mut self, object: ObjectId) -> Result<()> {
        // It looks backwards only, so it ends.
        let is_wanted = |symbol: &SymbolId| {
            let entry = &self.symbols[*symbol];
            let Some(initializer) = entry.initializer() else { return false };
            entry.object == Some(object) && entry.place.0 == self.body.unit && initializer.span.end <= self.body.offset
        };
        let symbol =
            self.symbols.pending.iter().rposition(is_wanted).and_then(|index| self.symbols.pending.remove(index));
        symbol.map_or(Ok(()), |symbol| self.complete(symbol))
    }

    /// An array of unknown size has one element if it is defined (C11 6.9.2), and else a size that will do for most uses.
    pub fn defined_type(&self, symbol: &Symbol) -> Type {
        match &symbol.ty.kind {
            Kind::Array(element, Length::Unknown) => {
                let bytes = element.bytes(self.abi).unwrap_or(1).max(1);
                let length = if symbol.definition.is_some() { 1 } else { (EXTERN_BYTES / bytes).max(1) };
                Type::clone(element).array(Length::Fixed(length))
            }
            _ if symbol.ty.bytes(self.abi).is_none() || symbol.ty.is_void() => {
                Type::char().array(Length::Fixed(EXTERN_BYTES))
            }
            _ => symbol.ty.clone(),
        }
    }

    pub fn function_of(&mut self, symbol: SymbolId) -> FunctionId {
        if let Some(function) = self.symbols[symbol].function {
            return function;
        }
        if self.body.mode == Mode::Unevaluated {
            return NO_FUNCTION;
        }
        let function = self.program.reserve_function();
        self.symbols[symbol].function = Some(function);
        // A library's probe that a driver installs leads back to the driver, if a row says how.
        if self.is_users(symbol) || self.is_written_out(symbol) {
            self.kernel.iter_mut().for_each(|kernel| _ = kernel.own_functions.insert(function));
        }
        self.symbols.pending.push_back(symbol);
        function
    }

    /// Whether one of the user's files defines it, and no header of the library's or the kernel's.
    pub fn is_users(&self, symbol: SymbolId) -> bool {
        self.symbols[symbol].definition.is_some() && !self.files.is_library(self.symbols.span(symbol).file)
    }

    /// Gives bodies and initial values to all that has been referred to, and to all that this refers to.
    pub fn drain(&mut self) -> Result<()> {
        while let Some(symbol) = self.symbols.pending.pop_front().or_else(|| self.symbols.defined_hook()) {
            self.complete(symbol)?;
        }
        Ok(())
    }

    fn complete(&mut self, symbol: SymbolId) -> Result<()> {
        let entry = &self.symbols[symbol];
        let is_hook = entry.name.starts_with(HOOK);
        match (entry.definition.clone(), entry.object) {
            (Some((Definition::Function(definition, signature), _)), _) => {
                self.program.wrapping.extend(entry.function.zip(entry.attributes.wraps));
                self.function(symbol, definition, &signature).or_else(|problem| self.excuse(symbol, problem))?
            }
            (Some((Definition::Variable(None), _)), Some(_)) if entry.attributes.uninitialised && self.abi.is_bare => {}
            (Some((Definition::Variable(initializer), _)), Some(object)) => {
                let ty = self.defined_type(entry);
                self.outside(entry.place, Mode::Static, |this| {
                    this.initialize_static(object, &ty, initializer.map(Source::from))?;
                    this.body.objections.pop().map_or(Ok(()), |objection| Err(objection.1))
                })?;
            }
            (None, None) if is_hook => self.symbols.waiting_hooks.push(symbol),
            (None, _) if self.want(symbol) => {}
            (None, None) => self.stand_in(symbol)?,
            _ => {}
        }
        Ok(())
    }
}
