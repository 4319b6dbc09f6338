//! The C expressions inside properties and predicates.

use lang_c::ast::{BlockItem, Expression, ExternalDeclaration, Statement};
use lang_c::span::Node;

use crate::error::{Error, Problem};
use crate::ir::{Expr, Instruction, Span, Storage};
use crate::lower::state::{Binding, Linked, Lvalue, Mode, Provenance, Scope, SymbolId};
use crate::lower::{Lowering, Result, fold, text};
use crate::syntax::Unit;

/// The expression in a unit that [`Unit::atom`] made.
fn expression(unit: &Unit) -> Option<&Node<Expression>> {
    let ExternalDeclaration::FunctionDefinition(function) = &unit.tree.0.last()?.node else { return None };
    let Statement::Compound(items) = &function.node.statement.node else { return None };
    let [Node { node: BlockItem::Statement(only), .. }] = &items[..] else { return None };
    if let Statement::Expression(expression) = &only.node { expression.as_deref() } else { None }
}

impl<'a> Lowering<'a> {
    pub fn is_typedef(&self, name: &str) -> bool {
        matches!(self.user_binding(name), Some(Binding::Typedef(_)))
    }

    /// Whether the atom is well-typed.
    pub fn accepts(&mut self, atom: &'a Unit) -> bool {
        self.entry().and_then(|_| self.atom(atom)).is_ok()
    }

    pub fn user_scopes(&self) -> impl DoubleEndedIterator<Item = &Scope<'a>> {
        self.symbols.units.iter().take(self.options.files.len()).map(|linked| &linked.scope)
    }

    /// What the name is in the first of the user's units that declares it.
    pub fn user_binding(&self, name: &str) -> Option<&Binding> {
        self.user_scopes().find_map(|scope| scope.names.get(name))
    }

    /// An atom sees the file scopes of all the user's units; the first unit's names win.
    pub fn atom(&mut self, unit: &'a Unit) -> Result<Expr> {
        let mut scope = Scope::default();
        for known in self.user_scopes().rev() {
            scope.names.extend(known.names.iter().map(|(name, binding)| (*name, binding.clone())));
            scope.tags.extend(known.tags.iter().map(|(name, ty)| (*name, ty.clone())));
        }
        self.symbols.units.push(Linked { unit, scope, provenance: Provenance::User });
        let index = self.symbols.units.len() - 1;
        let result = self.outside((index, 0), Mode::Pure, |this| {
            let expression = expression(unit).ok_or_else(|| this.problem("this is not one expression"))?;
            this.body.offset = expression.span.start + 2;
            this.pure(|this| {
                let value = this.value(expression)?;
                match value.ty.scalar(this.abi) {
                    Some(_) if value.ty.integer().is_none() && value.ty.pointee().is_none() => this.truth(value),
                    Some(_) if !fold::contains(&value.expr, &|part| matches!(part, Expr::Temp(_))) => Ok(value.expr),
                    Some(_) => Err(this.problem("a property cannot speak of a variable-length array")),
                    None => Err(this.problem(format!("`{}` cannot be used as a condition", value.ty))),
                }
            })
        });
        self.symbols.units[index].scope = Scope::default();
        result
    }

    /// A property has no thread of its own, whose copy it could mean.
    pub fn refuse_thread_locals(&self, atoms: &[Expr]) -> std::result::Result<(), Error> {
        let is_thread_local = |part: &Expr| matches!(part, Expr::Address(it) if matches!(self.program.objects[it.index()].storage, Storage::ThreadLocal(_)));
        let Some(index) = atoms.iter().position(|atom| fold::contains(atom, &is_thread_local)) else { return Ok(()) };
        let mut code =
            self.program.functions.iter().flatten().flat_map(|it| &it.blocks).flat_map(|block| &block.instructions);
        if !code.any(|(instruction, _)| matches!(instruction, Instruction::Spawn { .. })) {
            return Ok(());
        }
        let message = "each thread has its own copy of a thread-local variable, so a property cannot name it";
        Err(Problem::new(Span { file: 0, line: 1, column: 1 }, message).in_atom(index))
    }

    pub fn offer_to_properties(&mut self, name: &str, place: &Lvalue, is_static: bool) {
        let is_entry =
            self.program.startup.entry.is_some_and(|entry| self.symbols[entry].function == Some(self.body.id));
        if self.body.mode == Mode::Run && (is_static || is_entry) {
            let locals = self.program.named_locals.entry((self.body.id, text(name))).or_default();
            locals.push((self.body.scopes.len(), place.clone()));
        }
    }

    /// `function::name`: of several locals with that name, the one in the outermost block.
    pub fn named_local(&mut self, function: &str, name: &str) -> Result<Lvalue> {
        let symbol = self.defined_function(function)?;
        let id = self.function_of(symbol);
        self.drain()?;
        self.program.startup.observed.push(text(name));
        let Some(locals) = self.program.named_locals.get(&(id, text(name))) else {
            let names = self.program.named_locals.keys().filter(|key| key.0 == id).map(|key| &*key.1);
            let kind = if self.program.startup.entry == Some(symbol) {
                "local"
            } else {
                "static local (only the entry's other locals can be named)"
            };
            return Err(self.problem(format!("`{function}` has no {kind} `{name}`")).suggesting(name, names));
        };
        let outermost = locals.iter().map(|local| local.0).min();
        match locals.iter().filter(|local| Some(local.0) == outermost).collect::<Vec<_>>()[..] {
            [(_, place)] => Ok(place.clone()),
            _ => Err(self.problem(format!("`{function}` has several locals called `{name}`"))),
        }
    }

    /// The function of that name that one of the user's units defines.
    pub fn defined_function(&self, name: &str) -> Result<SymbolId> {
        if let Some(Binding::Symbol(symbol, _)) = self.user_binding(name)
            && let Some(target) = self.symbols.aliased(*symbol)
        {
            return Ok(target);
        }
        let bindings = self.user_scopes().flat_map(|scope| &scope.names);
        let functions = bindings.filter_map(|(name, binding)| match binding {
            Binding::Symbol(symbol, ty) if ty.signature().is_some() && self.symbols[*symbol].definition.is_some() => {
                Some((*name, *symbol))
            }
            _ => None,
        });
        let functions: Vec<_> = functions.collect();
        functions.iter().find(|function| *text(function.0) == *text(name)).map(|function| function.1).ok_or_else(|| {
            self.problem(format!("the program defines no function `{name}`"))
                .suggesting(name, functions.iter().map(|function| function.0))
        })
    }
}
