//! Declarations, and the objects that those inside a function make (C11 6.2.4, 6.7).

use lang_c::ast::{Declaration, InitDeclarator, Initializer, StorageClassSpecifier};
use lang_c::span::Node;

use crate::ir::{Expr, Initial, Instruction, Lifetime, Scalar, Storage};
use crate::lower::state::{Binding, Declared, Lvalue, Mode, Obligation, Source, Specified, Value};
use crate::lower::tree::is_statement;
use crate::lower::types::{Kind, Length, Type};
use crate::lower::{Lowering, Result, fold, text};
use crate::syntax::marker;

impl<'a> Lowering<'a> {
    pub fn declaration(&mut self, declaration: &'a Node<Declaration>) -> Result<()> {
        let declarators = &declaration.node.declarators;
        if declarators.first().is_some_and(|first| self.unit().mentions(first.node.declarator.span, marker::PARAMETERS))
        {
            return Ok(());
        }
        self.forward_declaration(&declaration.node);
        if !self.body.scopes.is_empty() && is_statement(&declaration.node) {
            self.begin_statement();
        }
        let specified = self.specifiers(&declaration.node.specifiers)?;
        declarators.iter().try_for_each(|declarator| {
            self.at(declarator.span.start, |this| {
                this.sequenced(|this| this.init_declarator(&specified, &declarator.node))
            })
        })
    }

    fn is_automatic(&self, specified: &Specified) -> bool {
        use StorageClassSpecifier::{Auto, Register};
        !self.body.scopes.is_empty() && matches!(specified.storage, None | Some(Auto | Register))
    }

    fn init_declarator(&mut self, specified: &Specified<'a>, declarator: &'a InitDeclarator) -> Result<()> {
        let mut declared = self.declarator(specified, Some(&declarator.declarator))?;
        let Some(name) = declared.name else { return Ok(()) };
        let initializer = declarator.initializer.as_ref();
        let is_automatic = self.is_automatic(specified) && !declared.attributes.is_constexpr;
        if specified.inferred {
            let Some(Initializer::Expression(source)) = initializer.map(|initializer| &initializer.node) else {
                return Err(self.problem("`__auto_type` needs an expression to take the type from"));
            };
            let value = if is_automatic { self.value(source)? } else { self.unevaluated(|this| this.value(source))? };
            declared.ty = value.ty.clone().qualified(declared.ty.qualifiers);
            if is_automatic {
                return self.automatic_variable(name, declared, Some(Source::Value(value)));
            }
        }
        if !declared.attributes.is_constexpr {
            return self.declare_name(name, specified, declared, initializer);
        }
        let (ty, is_local) = (declared.ty.unqualified(), !self.body.scopes.is_empty());
        let storage = if is_local { specified.storage } else { Some(&StorageClassSpecifier::Static) };
        self.declare_name(name, &Specified { storage, ..specified.clone() }, declared, initializer)?;
        let source = initializer.ok_or_else(|| self.problem("a `constexpr` object needs an initialiser"))?.into();
        let values = self.unevaluated(|this| this.initial_values(&ty, source, None))?;
        let bits = ty.bytes(self.abi).unwrap_or(0) * 8;
        if let Some(value) =
            values.scalar(&ty, bits).filter(|it| !ty.is_aggregate() && fold::constant(&it.expr).is_some())
        {
            let (value, object) =
                (self.convert(value, &ty)?, self.lookup(name).cloned().expect("it was just declared"));
            self.bind(name, Binding::Known(Box::new(object), value));
        }
        Ok(())
    }

    fn declare_name(
        &mut self,
        name: &'a str,
        specified: &Specified<'a>,
        declared: Declared<'a>,
        initializer: Option<&'a Node<Initializer>>,
    ) -> Result<()> {
        match specified.storage {
            Some(StorageClassSpecifier::Typedef) => {
                if declared.attributes.transparent {
                    self.check_transparent(&declared.ty)?;
                }
                let alignment = declared.attributes.aligned.or(declared.ty.alignment);
                self.bind(
                    name,
                    Binding::Typedef(Type {
                        alignment,
                        is_signal_safe: declared.ty.is_signal_safe || name == "sig_atomic_t",
                        ..declared.ty
                    }),
                );
                Ok(())
            }
            Some(StorageClassSpecifier::Auto) if declared.ty.signature().is_some() => {
                self.nested_symbol(name, &declared.ty);
                Ok(())
            }
            storage
                if declared.ty.signature().is_some()
                    || self.body.scopes.is_empty()
                    || storage == Some(&StorageClassSpecifier::Extern) =>
            {
                self.declare_linked(name, specified, declared, initializer)
            }
            _ if self.is_automatic(specified) => self.automatic_variable(name, declared, initializer.map(Source::from)),
            _ => self.static_variable(name, declared, specified.thread_local, initializer.map(Source::from)),
        }
    }

    fn static_variable(
        &mut self,
        name: &'a str,
        Declared { ty, attributes, .. }: Declared<'a>,
        thread_local: bool,
        source: Option<Source<'a>>,
    ) -> Result<()> {
        self.check_complete(&ty, source.is_some())?;
        let storage = if thread_local { Storage::ThreadLocal } else { Storage::Static };
        let object =
            self.new_object(format!("{}::{}", self.body.name, text(name)).into(), &ty, storage(Initial::Arbitrary));
        self.bind(name, Binding::Local(Lvalue::new(ty.clone(), Expr::Address(object))));
        let is_left = attributes.uninitialised && self.abi.is_bare && source.is_none();
        let ty = if is_left { ty } else { self.initialize_static(object, &ty, source)? };
        let place = self.aligned(Lvalue::new(ty, Expr::Address(object)), attributes.aligned);
        self.bind_local(name, place, true);
        Ok(())
    }

    fn check_complete(&self, ty: &Type, is_initialised: bool) -> Result<()> {
        match &ty.kind {
            Kind::Void => Err(self.problem("a variable cannot be `void`")),
            Kind::Array(element, Length::Unknown) if is_initialised => self.fixed_size(element).map(drop),
            _ => self.fixed_size(ty).map(drop),
        }
    }

    fn automatic_variable(&mut self, name: &'a str, declared: Declared<'a>, source: Option<Source<'a>>) -> Result<()> {
        let Declared { ty, attributes, .. } = declared;
        let place = if ty.is_variable_length() {
            if source.is_some() {
                return Err(self.problem("a variable-length array cannot be initialised"));
            }
            let pointer = self.allocate(self.size_of(&ty)?, false, Lifetime::Stack);
            self.body.owe(Obligation::Free(pointer.clone()));
            Lvalue::new(ty, pointer)
        } else {
            self.check_complete(&ty, source.is_some())?;
            self.scoped_object(Some(name), ty, source)?
        };
        if let Some(cleanup) = attributes.cleanup {
            let function = self.value(cleanup)?;
            let argument = Value { ty: place.ty.clone().pointer(), expr: place.address.clone() };
            self.body.owe(Obligation::Call(function, argument));
        }
        let place = self.aligned(place, attributes.aligned);
        self.bind_local(name, place, false);
        Ok(())
    }

    /// A variable or compound literal that lives to the end of the enclosing block.
    pub fn scoped_object(&mut self, name: Option<&'a str>, ty: Type, source: Option<Source<'a>>) -> Result<Lvalue> {
        let object = self.automatic(text(name.unwrap_or_default()), &ty);
        self.emit(Instruction::Enter(object));
        self.body.owe(Obligation::Leave(object));
        let mut place = Lvalue::new(ty, Expr::Address(object));
        if let Some(name) = name {
            self.bind(name, Binding::Local(place.clone()));
        }
        if let Some(source) = source {
            place.ty = self.initialize_automatic(object, &place.ty, source)?;
            let is_users = self.body.mode == Mode::Run && !self.body.library && self.kernel.is_none();
            if place.ty.element().qualifiers.constant && is_users {
                self.program.objects[object.index()].read_only = true;
                self.emit(Instruction::Initialised(object));
            }
        } else if place.ty.is_bool() {
            // Any value of the type, and not any byte.
            let byte = Lvalue::new(Type::char(), place.address.clone());
            self.store(place.clone(), self.load(byte))?;
        }
        Ok(place)
    }

    pub fn allocate(&mut self, bytes: Expr, zeroed: bool, lifetime: Lifetime) -> Expr {
        let result = self.body.temporary(Scalar::Pointer);
        self.emit(Instruction::Allocate { result, bytes, zeroed, lifetime });
        Expr::Temp(result)
    }
}
