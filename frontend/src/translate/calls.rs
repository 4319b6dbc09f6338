//! Calls, spawns, and the start and the end of a function.

use cverify_model::{Action, Expr, LocationId, LocationKind, Mark, Notation, Scope, Variable};
use rustc_hash::FxHashSet;

use super::cells::ClassId;
use super::escape::StorageClass;
use super::layout::{declare, hidden};
use super::operators::sort_of;
use super::points_to::Origin;
use super::solver::SiteId;
use super::step::Step;
use super::translator::Translator;
use super::{pointers, walk};
use crate::ir::{self, FunctionId, Lifetime, ObjectId, Scalar, TempId};

impl Translator<'_> {
    pub fn call(&mut self, result: Option<TempId>, callee: &ir::Expr, arguments: &[ir::Expr], spawns: bool) {
        let points_to = self.facts.points_to;
        let callees = points_to.callees(callee);
        let may_be_outside = !spawns && points_to.may_point_to(callee, SiteId::OUTSIDE);
        self.builder.prepare_action();
        let (choices, values) = self.operation(|this| {
            let pointer = this.value(callee);
            this.require_written(pointer, "a pointer that is called");
            let values: Vec<_> =
                arguments.iter().map(|argument| (this.value(argument), this.scalar_of(argument))).collect();
            let is = |function: &FunctionId| pointer.equals(this.start_of(points_to.function_site(*function)));
            let mut choices: Vec<_> = callees.iter().map(is).collect();
            this.check_foreseen(pointer, Expr::any(choices.iter().copied()));
            if may_be_outside {
                choices.push(self.layout.encoding.is_past_null(pointer).and(!Expr::any(choices.iter().copied())));
            }
            let valid = Expr::any(choices.iter().copied());
            this.builder.require(valid, || "a call goes through a pointer that is null or no function's".into());
            if spawns {
                this.builder.share();
            }
            (choices, values)
        });
        let (before, after) = (self.builder.step.clone(), self.builder.location(LocationKind::Plain));
        for (index, &choice) in choices.iter().enumerate() {
            self.builder.step = before.clone();
            self.builder.restrict(if choices.len() == 1 { Expr::bool(true) } else { choice });
            match callees.get(index) {
                Some(&function) => self.call_function(function, &values, result, spawns, after),
                None => {
                    self.take_for_granted("a function from outside the program returns any value");
                    if !self.facts.options.pure_externals && !self.facts.program.is_driver {
                        arguments.iter().zip(&values).for_each(|(given, value)| self.keep_from_outside(given, *value));
                    }
                    self.receive(result, None);
                    self.builder.finish(after, Action::None);
                }
            }
        }
        self.builder.step = Step::new(after);
    }

    /// Whether code outside the program could write to it or call it.
    fn is_at_risk(&self, site: SiteId) -> bool {
        let program = self.facts.program;
        match self.facts.points_to.site(site).origin {
            Origin::Object(object) => !program.objects[object].read_only && !program.literals.contains(&object),
            Origin::Allocation { lifetime, .. } => lifetime != Lifetime::Lent,
            origin => matches!(origin, Origin::Function(_)),
        }
    }

    fn leads_on(&self, site: SiteId) -> bool {
        matches!(self.facts.points_to.site(site).origin, Origin::Function(_))
            || (!site.is_foreign() && self.facts.points_to.held_in(site, None).any(|held| self.is_at_risk(held)))
    }

    pub fn hand_over(&mut self, given: &ir::Expr, reason: &str) {
        let pointer = self.value(given);
        let sites = self.facts.points_to.sites_of(given).filter(|&site| self.leads_on(site));
        self.builder.give_up(self.points_into_any(pointer, sites), reason);
    }

    fn keep_from_outside(&mut self, given: &ir::Expr, (value, scalar): (Expr, Scalar)) {
        let sites = self.facts.points_to.sites_of(given).filter(|_| scalar == Scalar::Pointer);
        let sites = sites.filter(|&site| self.is_at_risk(site) || self.leads_on(site));
        let reason = "what a function from outside the program does with a pointer is not modelled; see --externals";
        self.builder.give_up(self.points_into_any(value, sites), reason);
    }

    fn call_function(
        &mut self,
        id: FunctionId,
        values: &[(Expr, Scalar)],
        result: Option<TempId>,
        spawns: bool,
        after: LocationId,
    ) {
        let (function, Some(procedure)) = (&self.facts.program.functions[id], self.facts.procedures[id]) else {
            return;
        };
        let passed =
            |(index, &(_, wanted)): (usize, &(ObjectId, Scalar))| self.converted(values.get(index).copied(), wanted);
        let arguments = function.parameters.iter().enumerate().map(passed).collect();
        let receiver = result.map(|result| self.temporary(result));
        if spawns {
            return self
                .builder
                .finish(after, Action::Spawn { procedure, arguments, number: receiver.and_then(Expr::as_var) });
        }
        if result.is_none_or(|result| function.result == Some(self.function.temporaries[result])) {
            let results = receiver.and_then(Expr::as_var).into_iter().collect();
            return self.builder.finish(after, Action::Call { procedure, arguments, results });
        }
        let returned = function.result.map(|scalar| (self.temporaries.declare(sort_of(scalar), false, false), scalar));
        let results = returned.and_then(|(temporary, _)| temporary.as_var()).into_iter().collect();
        let converting = self.builder.location(LocationKind::Plain);
        self.builder.finish(converting, Action::Call { procedure, arguments, results });
        self.receive(result, returned);
        self.builder.finish(after, Action::None);
    }

    fn receive(&mut self, result: Option<TempId>, value: Option<(Expr, Scalar)>) {
        if let Some(result) = result {
            let value = self.converted(value, self.function.temporaries[result]);
            self.builder.set(self.temporary(result), value);
        }
    }

    /// A value that is passed or returned as another type than it has. One that is missing is arbitrary.
    fn converted(&mut self, value: Option<(Expr, Scalar)>, wanted: Scalar) -> Expr {
        let word = self.facts.program.pointer_bits;
        let integer = match value {
            None => return self.arbitrary(sort_of(wanted)),
            Some((value, given)) if given == wanted => return value,
            Some((value, Scalar::Pointer)) => self.integer_of(value).0,
            Some((value, Scalar::Bool)) => value.to_bits(word),
            Some((value, Scalar::Int(_))) => value,
        };
        match wanted {
            Scalar::Bool => integer.is_nonzero(),
            Scalar::Int(bits) => integer.resize(bits, false),
            Scalar::Pointer => self.unpack(integer.resize(word, false)),
        }
    }

    /// Receives the parameters, and begins the life of the locals that no declaration does.
    pub fn prologue(&mut self) {
        let (function, points_to) = (self.function, self.facts.points_to);
        self.mark(Mark::Call(function.name.to_string()));
        if self.facts.structure.functions[self.id].starts_thread {
            self.begin_thread();
        }
        let mut begun: FxHashSet<_> = walk::entered(function).collect();
        for &(object, scalar) in &function.parameters {
            begun.insert(object);
            let parameter = self.parameter(object, scalar);
            self.builder.procedure.parameters.extend(parameter.as_var());
        }
        for &site in &self.layout.frames[self.id] {
            if matches!(points_to.site(site).origin, Origin::Object(object) if !begun.contains(&object)) {
                self.operation(|this| this.begin_life(site, false));
            }
        }
    }

    /// The object's own variable if it is a plain local, and otherwise one that is copied into it.
    fn parameter(&mut self, object: ObjectId, scalar: Scalar) -> Expr {
        let (Some(site), Some(procedure)) = (self.facts.points_to.object_site(object), self.facts.procedures[self.id])
        else {
            unreachable!("a parameter of a function that runs has a site")
        };
        let is_packed = |&class: &ClassId| scalar == Scalar::Pointer && !self.facts.cells.classes[class].only_pointers;
        if let [own] = self.layout.variables_of(self.facts, site)[..]
            && self.facts.escapes[site].storage_class == StorageClass::Local(self.id)
            && own.sort() == sort_of(scalar)
            && !self.facts.cells.of_site[site].iter().any(is_packed)
        {
            return own;
        }
        let name = format!("{}.argument", self.facts.program.objects[object].name);
        let notation = if scalar == Scalar::Pointer { Notation::Pointer } else { Notation::Unsigned };
        let variable = Variable { notation, ..hidden(name, sort_of(scalar), Scope::Local(procedure)) };
        let argument = declare(&mut self.output.model, variable);
        let is_root = self.layout.is_root(argument.sort(), self.facts.points_to.held_in(site, None));
        self.operation(|this| this.begin_life(site, true));
        self.operation(|this| this.store(&walk::whole(object, scalar), |_| argument));
        if let Some(heap) = self.output.model.heap.as_mut().filter(|_| is_root) {
            heap.roots.extend(argument.as_var());
            self.builder.assign(argument, pointers::null());
        }
        argument
    }

    pub fn epilogue(&mut self, value: Option<&ir::Expr>) {
        let result = self.operation(|this| {
            let given = value.map(|value| (this.value(value), this.scalar_of(value)));
            let result = match (this.function.result?, given) {
                (wanted, None) if !this.function.library => this.unwritten(sort_of(wanted)),
                (wanted, _) => this.converted(given, wanted),
            };
            let is_root = this.layout.is_root(result.sort(), this.facts.points_to.returned_by(this.id));
            Some(this.remember(result, is_root))
        });
        if self.id == self.facts.program.start {
            return self.end(LocationKind::ThreadEnd);
        }
        self.mark(Mark::Return(self.function.name.to_string()));
        self.builder.prepare_action();
        self.operation(Self::leave_frame);
        if self.function.library && self.facts.structure.functions[self.id].starts_thread {
            self.operation(Self::end_thread);
        }
        let values = result.map(|result| self.builder.recall(result)).into_iter().collect();
        self.builder.finish(self.builder.step.from, Action::Return { values });
    }

    pub fn end(&mut self, kind: LocationKind) {
        // Other threads may move between the last access and the end.
        if kind == LocationKind::ProgramEnd && self.facts.structure.threaded {
            self.operation(|this| this.builder.share());
        }
        if kind == LocationKind::ProgramEnd {
            self.operation(Self::require_all_traced);
        }
        let end = self.builder.location(kind);
        self.builder.finish(end, Action::None);
    }
}
