//! Writes a model as text. `docs/model.md` describes the format.

use rustc_hash::FxHashSet;

use super::names::{self, FAULT_KINDS, LOCATION_KINDS, LOCK_EVENTS, string, type_name, word_for};
use super::{Printer, VERSION};
use crate::{
    Access, Action, DeadEnds, Expr, Location, LocationId, LocationKind, MarkId, Model, Notation, Order, Ordering,
    Procedure, ProcedureId, Record, Scope, Span, Specification, Symbol, Transition, VarId,
};

/// The text of a valid model. `source` may give the line of C at a place, which is added as a comment.
pub fn print_model<'a>(model: &Model, source: &dyn Fn(Span) -> Option<&'a str>) -> String {
    let writer = Writer { model, printer: Printer::exact(model), procedures: names::procedure_names(model) };
    let mut locals = vec![Vec::new(); model.procedures.len()];
    let mut outer = Vec::new();
    for (id, variable) in VarId::enumerate(&model.variables) {
        match variable.scope {
            Scope::Local(owner) if model.procedures[owner].parameters.contains(&id) => {}
            Scope::Local(owner) => locals[owner].push(format!("  local {};", writer.declaration(id))),
            Scope::Thread => outer.push(format!("thread {};", writer.declaration(id))),
            Scope::Global => outer.push(format!("global {};", writer.declaration(id))),
        }
    }
    let mut sections = vec![
        vec![format!("cverify model {VERSION};")],
        model.files.iter().map(|file| format!("file {};", string(file))).collect(),
        model.assumptions.iter().map(|text| format!("assumption {};", string(text))).collect(),
        model.environment.iter().map(|name| format!("environment {};", string(name))).collect(),
        model.records.iter().map(record).collect(),
        model.symbols.iter().map(symbol).collect(),
        model.constants.iter().map(|(name, value)| format!("constant {} = {value};", names::spell(name))).collect(),
        outer,
        model.processes.iter().map(|&module| format!("process {};", writer.procedures[module])).collect(),
    ];
    let modules = modules(model);
    for ((id, procedure), locals) in ProcedureId::enumerate(&model.procedures).zip(locals) {
        let header = writer.header(id, modules.contains(&id));
        sections.push([vec![header], locals, writer.body(procedure, source), vec!["}".into()]].concat());
    }
    sections.extend([writer.unused_marks(), writer.requirements()]);
    let sections = sections.iter().filter(|lines| !lines.is_empty());
    sections.map(|lines| lines.join("\n") + "\n").collect::<Vec<_>>().join("\n")
}

fn modules(model: &Model) -> FxHashSet<ProcedureId> {
    let spawned = model.transitions().filter_map(|step| match step.action {
        Action::Spawn { procedure, .. } => Some(procedure),
        _ => None,
    });
    model.processes.iter().copied().chain(spawned).collect()
}

fn commas(items: impl IntoIterator<Item = String>) -> String {
    items.into_iter().collect::<Vec<_>>().join(", ")
}

fn words(parts: impl IntoIterator<Item = Option<String>>) -> String {
    parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
}

fn flag(is_set: bool, word: &str) -> Option<String> {
    is_set.then(|| word.into())
}

fn symbol(Symbol { block, name, stride }: &Symbol) -> String {
    let stride = stride.map(|stride| format!(" stride {stride}")).unwrap_or_default();
    format!("symbol {} block {block}{stride};", string(name))
}

fn record(record: &Record) -> String {
    let fields =
        record.fields.iter().map(|it| format!("{}: {}", names::spell(&it.name), type_name(it.sort, it.notation)));
    let instances = commas(record.instances.iter().map(|instance| names::spell(instance)));
    format!("record {} {{ {} }} {instances};", names::spell(&record.name), commas(fields))
}

struct Writer<'a> {
    model: &'a Model,
    printer: Printer<'a>,
    procedures: Vec<String>,
}

impl Writer<'_> {
    fn declaration(&self, id: VarId) -> String {
        let variable = &self.model.variables[id];
        let initial = variable.initial.map(|initial| match initial.kind() {
            crate::Kind::Filled(element) if element.as_const().is_some() => element,
            _ => initial,
        });
        let heap = self.model.heap.as_ref();
        words([
            Some(format!("{}: {}", self.printer.variable(id), type_name(variable.sort, variable.notation))),
            initial.map(|initial| format!("= {}", self.printer.value(initial, variable.notation))),
            variable.length.map(|length| format!("length {length}")),
            variable.block.map(|block| format!("block {block}")),
            variable.local_of.as_ref().map(|function| format!("local_of {}", string(function))),
            flag(variable.hidden, "hidden"),
            flag(heap.is_some_and(|heap| heap.blocks == id), "heap_blocks"),
            flag(heap.is_some_and(|heap| heap.roots.contains(&id)), "heap_root"),
            flag(heap.is_some_and(|heap| heap.regions.contains(&id)), "heap_region"),
        ])
    }

    fn header(&self, id: ProcedureId, is_module: bool) -> String {
        let procedure = &self.model.procedures[id];
        let parameters = commas(procedure.parameters.iter().map(|&parameter| self.declaration(parameter)));
        let results = commas(procedure.results.iter().map(|&sort| type_name(sort, Notation::Signed)));
        words([
            Some(format!("{} {}({parameters})", if is_module { "module" } else { "procedure" }, self.procedures[id])),
            (!results.is_empty()).then(|| format!("-> ({results})")),
            flag(procedure.library, "library"),
            Some("{".into()),
        ])
    }

    fn body<'s>(&self, procedure: &Procedure, source: &dyn Fn(Span) -> Option<&'s str>) -> Vec<String> {
        let mut lines = vec![format!("  start L{};", procedure.entry.0)];
        let mut commented = None;
        for ((id, location), outgoing) in LocationId::enumerate(&procedure.locations).zip(procedure.outgoing()) {
            let line = Some((location.span.file, location.span.line));
            if let Some(text) = source(location.span).filter(|_| std::mem::replace(&mut commented, line) != line) {
                lines.push(format!("  // {}", text.trim().replace(['\n', '\r'], " ")));
            }
            lines.push(format!("  {}:", self.location(id, location)));
            for fault in &location.faults {
                let head = format!("fault {} {}", word_for(&FAULT_KINDS, fault.kind), string(&fault.message));
                lines.push(format!("    {};", words([Some(head), self.condition(fault.condition)])));
            }
            lines.extend(location.accesses.iter().map(|access| format!("    {};", self.access(access))));
            if let Some(awaited) = location.awaited {
                let lock = awaited.lock.map(|lock| format!(" for {}", self.printer.value(lock, Notation::Pointer)));
                let thread = self.printer.value(awaited.thread, Notation::Unsigned);
                lines.push(format!("    awaits {thread}{};", lock.unwrap_or_default()));
            }
            for step in outgoing.into_iter().map(|step| &procedure.transitions[step]) {
                lines.push(format!("    {};", self.transition(step, location.span)));
            }
        }
        lines
    }

    fn span(&self, span: Span) -> String {
        match span.file.index() {
            0 => format!("at {}:{}", span.line, span.column),
            file => format!("at {}:{}:{}", string(&self.model.files[file]), span.line, span.column),
        }
    }

    fn marks(&self, marks: impl IntoIterator<Item = MarkId>) -> impl Iterator<Item = String> {
        marks.into_iter().map(|mark| self.printer.mark(&self.model.marks[mark]))
    }

    fn location(&self, id: LocationId, location: &Location) -> String {
        let kind = match &location.kind {
            LocationKind::Plain => None,
            LocationKind::Unsupported(reason) => Some(format!("unsupported {}", string(reason))),
            kind => Some(word_for(&LOCATION_KINDS, kind.clone()).into()),
        };
        let span = (location.span != Span::default()).then(|| self.span(location.span));
        let marks = self.marks(location.marks.iter().copied()).map(Some);
        words([Some(format!("L{}", id.0)), span, kind].into_iter().chain(marks))
    }

    fn condition(&self, condition: Expr) -> Option<String> {
        (!condition.is_true()).then(|| format!("when {}", self.printer.expression(condition)))
    }

    fn access(&self, access: &Access) -> String {
        let index = access.index.map(|index| format!("[{}]", self.printer.value(index, Notation::Pointer)));
        let Ordering { order, on_failure, is_fence } = access.ordering;
        let verb = if access.writes { "writes" } else { "reads" };
        words([
            Some(format!("{verb} {}{}", self.printer.variable(access.variable), index.unwrap_or_default())),
            flag(access.atomic, "atomically"),
            flag(access.relaxed, "relaxed"),
            flag(access.intended, "intended"),
            (order != Order::Plain).then(|| format!("{} {}", if is_fence { "fence" } else { "order" }, order.name())),
            (on_failure != order).then(|| format!("else {}", on_failure.name())),
            flag(access.continues, "too"),
            (access.name != self.model.variables[access.variable].name).then(|| format!("as {}", string(&access.name))),
            self.condition(access.condition),
        ])
    }

    fn transition(&self, step: &Transition, location: Span) -> String {
        let inputs = commas(step.inputs.iter().enumerate().map(|(number, input)| {
            let declared = format!("$input{number}: {}", type_name(input.sort, input.notation.unwrap_or_default()));
            let source = input.source.as_ref().map(|source| format!("from {}", string(source)));
            words([Some(declared), source, flag(input.notation.is_some(), "shown")])
        }));
        let assignments = commas(step.assignments.iter().map(|&(variable, value)| {
            format!("{} := {}", self.printer.variable(variable), self.value_for(variable, value))
        }));
        let lock = step.lock.as_ref().map(|event| {
            format!("{} {} {}", word_for(&LOCK_EVENTS, event.kind), string(&event.name), self.printer.typed(event.lock))
        });
        words([
            Some(format!("-> L{}", step.to.0)),
            (step.span != location).then(|| self.span(step.span)),
            step.name.as_ref().map(|name| format!("named {}", string(name))),
            flag(step.optional, "optional"),
            (!inputs.is_empty()).then(|| format!("choose {inputs}")),
            self.condition(step.guard),
            (!assignments.is_empty()).then(|| format!("do {assignments}")),
            self.action(&step.action),
            lock,
        ])
    }

    fn value_for(&self, variable: VarId, value: Expr) -> String {
        self.printer.value(value, self.model.variables[variable].notation)
    }

    fn action(&self, action: &Action) -> Option<String> {
        let invocation = |verb: &str, callee: ProcedureId, results: &[VarId]| {
            let arguments = self.model.procedures[callee].parameters.iter().zip(action.operands());
            let arguments = commas(arguments.map(|(&parameter, &argument)| self.value_for(parameter, argument)));
            let results = commas(results.iter().map(|&result| self.printer.variable(result).to_string()));
            let call = format!("{verb} {}({arguments})", self.procedures[callee]);
            words([Some(call), (!results.is_empty()).then(|| format!("into {results}"))])
        };
        Some(match action {
            Action::None => return None,
            Action::AtomicBegin => "begin_atomic".into(),
            Action::AtomicEnd => "end_atomic".into(),
            Action::Call { procedure, results, .. } => invocation("call", *procedure, results),
            Action::Spawn { procedure, number, .. } => invocation("spawn", *procedure, number.as_slice()),
            Action::Return { values } => {
                format!("return ({})", commas(values.iter().map(|&value| self.printer.expression(value))))
            }
        })
    }

    fn unused_marks(&self) -> Vec<String> {
        let used: FxHashSet<MarkId> = self.model.locations().flat_map(|location| &location.marks).copied().collect();
        let unused: Vec<_> =
            self.marks(MarkId::range(self.model.marks.len()).filter(|it| !used.contains(it))).collect();
        unused.chunks(8).map(|marks| format!("unreached {};", marks.join(", "))).collect()
    }

    fn requirements(&self) -> Vec<String> {
        let (model, printer) = (self.model, &self.printer);
        let settings =
            [flag(model.dead_ends == DeadEnds::Stop, "dead_ends stop;"), flag(model.fairness.weak, "fairness weak;")];
        let recurring = model.fairness.recurring.iter().map(|&atom| format!("fair {};", printer.expression(atom)));
        let properties = model.properties.iter().map(|property| {
            let specification = match &property.specification {
                Specification::Check(check) => format!("check {}", check.name()),
                Specification::Ctl(formula) => format!("ctl {}", printer.ctl(formula)),
                Specification::Ltl(formula) => format!("ltl {}", printer.ltl(formula)),
            };
            format!("property {}: {specification};", string(&property.name))
        });
        settings.into_iter().flatten().chain(recurring).chain(properties).collect()
    }
}
