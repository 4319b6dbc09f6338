//! Reads the body of a procedure in a model file.

use indexmap::IndexSet;

use super::declarations::{ModelReader, declared_twice};
use super::expression::located;
use super::names::{FAULT_KINDS, LOCATION_KINDS, LOCK_EVENTS};
use super::scanner::{Name, Read, Scanner};
use super::{Dialect, TextError};
use crate::{
    Access, Action, Awaited, Expr, Fault, Input, Location, LocationId, LocationKind, LockEvent, MarkId, Notation,
    Order, Ordering, POINTER_BITS, ProcedureId, Scope, Sort, Span, Transition, VarId,
};

/// A procedure whose variables and locations are known, and whose other lines are still to be read.
pub struct Body<'a> {
    id: ProcedureId,
    locals: Vec<(Name, VarId)>,
    labels: IndexSet<String>,
    start: Scanner<'a>,
    lines: Vec<(LocationId, Scanner<'a>)>,
}

pub fn outline<'a>(
    reader: &mut ModelReader,
    id: ProcedureId,
    mut locals: Vec<(Name, VarId)>,
    mut scanner: Scanner<'a>,
) -> Read<Body<'a>> {
    while scanner.eat("local") {
        locals.push(reader.variable(&mut scanner, Scope::Local(id))?);
        scanner.expect(";")?;
    }
    scanner.expect("start")?;
    let mut body = Body { id, locals, labels: IndexSet::new(), start: scanner, lines: Vec::new() };
    scanner.name()?;
    scanner.expect(";")?;
    while !scanner.eat("}") {
        let label = scanner.name()?;
        if !body.labels.insert(label.spelling.clone()) {
            return Err(declared_twice(&label));
        }
        let location = location(reader, &mut scanner)?;
        let at = LocationId::push(&mut reader.model.procedures[id].locations, location);
        while matches!(scanner.peek(), "->" | "fault" | "reads" | "writes" | "awaits") {
            body.lines.push((at, scanner));
            scanner.skip_past(";")?;
        }
    }
    Ok(body)
}

fn span(reader: &ModelReader, scanner: &mut Scanner) -> Read<Option<Span>> {
    if !scanner.eat("at") {
        return Ok(None);
    }
    let (file, line) = (reader.symbols.file(scanner)?, scanner.number()?);
    scanner.expect(":")?;
    Ok(Some(Span { file, line, column: scanner.number()? }))
}

fn location(reader: &mut ModelReader, scanner: &mut Scanner) -> Read<Location> {
    let span = span(reader, scanner)?.unwrap_or_default();
    let kind = if scanner.eat("unsupported") {
        LocationKind::Unsupported(scanner.string()?)
    } else {
        scanner.eat_listed(&LOCATION_KINDS).unwrap_or_default()
    };
    let mut marks = Vec::new();
    while matches!(scanner.peek(), "reach" | "call" | "return") {
        let mark = reader.symbols.mark(scanner)?;
        marks.push(MarkId::new(reader.symbols.marks.insert_full(mark).0));
    }
    scanner.expect(":")?;
    Ok(Location { span, kind, marks, ..Location::default() })
}

impl Body<'_> {
    pub fn complete(mut self, reader: &mut ModelReader) -> Read<()> {
        self.locals.iter().try_for_each(|(name, id)| reader.bring_into_scope(name, *id))?;
        reader.model.procedures[self.id].entry = self.label(&mut { self.start })?;
        for (at, mut scanner) in std::mem::take(&mut self.lines) {
            match scanner.take() {
                "->" => {
                    let transition = self.transition(reader, &mut scanner, at)?;
                    reader.model.procedures[self.id].transitions.push(transition);
                }
                "fault" => {
                    let fault = fault(reader, &mut scanner)?;
                    reader.model.procedures[self.id].locations[at].faults.push(fault);
                }
                "awaits" => {
                    let awaited = awaited(reader, &mut scanner)?;
                    reader.model.procedures[self.id].locations[at].awaited = Some(awaited);
                }
                verb => {
                    let access = access(reader, &mut scanner, verb == "writes")?;
                    reader.model.procedures[self.id].locations[at].accesses.push(access);
                }
            }
            scanner.expect(";")?;
        }
        for (name, _) in &self.locals {
            reader.symbols.values.remove(&name.spelling);
        }
        Ok(())
    }

    fn label(&self, scanner: &mut Scanner) -> Read<LocationId> {
        let name = scanner.name()?;
        let unknown = || TextError::unknown(name.offset, "location", &name.spelling, []);
        self.labels.get_index_of(&name.spelling).map(LocationId::new).ok_or_else(unknown)
    }

    fn transition(&self, reader: &mut ModelReader, scanner: &mut Scanner, from: LocationId) -> Read<Transition> {
        let source = &reader.model.procedures[self.id].locations[from];
        if !matches!(source.kind, LocationKind::Plain | LocationKind::Waiting | LocationKind::Idle) {
            return Err(TextError::new(scanner.offset, "no transition can leave this kind of location"));
        }
        let to = self.label(scanner)?;
        let mut step = Transition::new(from, to, span(reader, scanner)?.unwrap_or(source.span));
        step.name = scanner.eat("named").then(|| scanner.string()).transpose()?;
        step.optional = scanner.eat("optional");
        let mut input_names = Vec::new();
        step.inputs = clause(scanner, "choose", |scanner| input(reader, scanner, &mut input_names))?;
        step.guard = condition(reader, scanner)?;
        step.assignments = clause(scanner, "do", |scanner| {
            let target = variable(reader, scanner)?;
            scanner.expect(":=")?;
            Ok((target, value_for(reader, scanner, target)?))
        })?;
        step.action = self.action(reader, scanner)?;
        if let Some(kind) = scanner.eat_listed(&LOCK_EVENTS) {
            let (name, offset) = (scanner.string()?, scanner.offset);
            let (lock, _) = located(offset, reader.symbols.term(scanner, Dialect::Exact)?.number())?;
            step.lock = Some(LockEvent { kind, lock, name });
        }
        for name in input_names {
            reader.symbols.values.remove(&name);
        }
        Ok(step)
    }

    fn action(&self, reader: &ModelReader, scanner: &mut Scanner) -> Read<Action> {
        Ok(match () {
            () if scanner.eat("begin_atomic") => Action::AtomicBegin,
            () if scanner.eat("end_atomic") => Action::AtomicEnd,
            () if scanner.eat("return") => {
                let results = &reader.model.procedures[self.id].results;
                let value = |scanner: &mut Scanner, sort| reader.symbols.expression(scanner, sort, Notation::Signed);
                Action::Return { values: tuple(scanner, results, value)? }
            }
            () if scanner.eat("call") => {
                let (procedure, arguments) = invocation(reader, scanner)?;
                let results = clause(scanner, "into", |scanner| variable(reader, scanner))?;
                Action::Call { procedure, arguments, results }
            }
            () if scanner.eat("spawn") => {
                let (procedure, arguments) = invocation(reader, scanner)?;
                let number = scanner.eat("into").then(|| variable(reader, scanner)).transpose()?;
                Action::Spawn { procedure, arguments, number }
            }
            () => Action::None,
        })
    }
}

/// The items between commas that follow `word`, if it is there.
fn clause<T>(scanner: &mut Scanner, word: &str, mut item: impl FnMut(&mut Scanner) -> Read<T>) -> Read<Vec<T>> {
    let mut items = Vec::new();
    while scanner.eat(if items.is_empty() { word } else { "," }) {
        items.push(item(scanner)?);
    }
    Ok(items)
}

/// In parentheses, one value for each slot.
fn tuple<T: Copy>(
    scanner: &mut Scanner,
    slots: &[T],
    value: impl Fn(&mut Scanner, T) -> Read<Expr>,
) -> Read<Vec<Expr>> {
    scanner.expect("(")?;
    let mut values = Vec::new();
    for &slot in slots {
        if !values.is_empty() {
            scanner.expect(",")?;
        }
        values.push(value(scanner, slot)?);
    }
    scanner.expect(")")?;
    Ok(values)
}

fn invocation(reader: &ModelReader, scanner: &mut Scanner) -> Read<(ProcedureId, Vec<Expr>)> {
    let callee = reader.procedure(scanner)?;
    let parameters = &reader.model.procedures[callee].parameters;
    Ok((callee, tuple(scanner, parameters, |scanner, parameter| value_for(reader, scanner, parameter))?))
}

fn input(reader: &mut ModelReader, scanner: &mut Scanner, names: &mut Vec<String>) -> Read<Input> {
    let name = scanner.peek();
    if !name.starts_with('$') || reader.symbols.values.contains_key(name) {
        return Err(scanner.expected("a new name that starts with `$`"));
    }
    scanner.take();
    scanner.expect(":")?;
    let (sort, notation) = scanner.type_name()?;
    reader.symbols.values.insert(name.into(), (Expr::input(names.len() as u32, sort), notation));
    names.push(name.into());
    let source = scanner.eat("from").then(|| scanner.string()).transpose()?;
    Ok(Input { sort, source, notation: scanner.eat("shown").then_some(notation) })
}

fn variable(reader: &ModelReader, scanner: &mut Scanner) -> Read<VarId> {
    let name = scanner.name()?;
    let (value, _) = reader.symbols.lookup(name.offset, &name.spelling)?;
    value.as_var().ok_or_else(|| TextError::new(name.offset, "expected a variable"))
}

fn value_for(reader: &ModelReader, scanner: &mut Scanner, target: VarId) -> Read<Expr> {
    let variable = &reader.model.variables[target];
    reader.symbols.expression(scanner, variable.sort, variable.notation)
}

fn condition(reader: &ModelReader, scanner: &mut Scanner) -> Read<Expr> {
    if scanner.eat("when") { reader.symbols.condition(scanner) } else { Ok(Expr::bool(true)) }
}

fn fault(reader: &ModelReader, scanner: &mut Scanner) -> Read<Fault> {
    let kind = scanner.eat_listed(&FAULT_KINDS).ok_or_else(|| scanner.expected("a kind of fault such as `assert`"))?;
    let message = scanner.string()?;
    Ok(Fault { kind, message, condition: condition(reader, scanner)? })
}

fn awaited(reader: &ModelReader, scanner: &mut Scanner) -> Read<Awaited> {
    let thread = reader.symbols.expression(scanner, Sort::Bits(32), Notation::Unsigned)?;
    let lock =
        scanner.eat("for").then(|| reader.symbols.expression(scanner, Sort::Bits(POINTER_BITS), Notation::Pointer));
    Ok(Awaited { thread, lock: lock.transpose()? })
}

fn access(reader: &ModelReader, scanner: &mut Scanner, writes: bool) -> Read<Access> {
    let variable = variable(reader, scanner)?;
    let mut index = None;
    if let Sort::Array { index: width, .. } = reader.model.variables[variable].sort
        && scanner.eat("[")
    {
        index = Some(reader.symbols.expression(scanner, Sort::Bits(width), Notation::Unsigned)?);
        scanner.expect("]")?;
    }
    let atomic = scanner.eat("atomically");
    let relaxed = atomic && scanner.eat("relaxed");
    let intended = relaxed && scanner.eat("intended");
    let is_fence = atomic && scanner.eat("fence");
    let named =
        |scanner: &mut Scanner| scanner.eat_listed(&Order::NAMES).ok_or_else(|| scanner.expected("a memory order"));
    let unstated = if relaxed { Order::Unknown } else { Order::Plain };
    let order = if is_fence || (atomic && scanner.eat("order")) { named(scanner)? } else { unstated };
    let ordering = Ordering { order, on_failure: if scanner.eat("else") { named(scanner)? } else { order }, is_fence };
    let continues = scanner.eat("too");
    let name = if scanner.eat("as") { scanner.string()? } else { reader.model.variables[variable].name.clone() };
    Ok(Access {
        variable,
        index,
        condition: condition(reader, scanner)?,
        writes,
        atomic,
        relaxed,
        intended,
        ordering,
        continues,
        name,
    })
}
