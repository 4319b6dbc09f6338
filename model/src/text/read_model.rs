//! Reads a model file: first the declarations, then the locations, then the expressions, which may name any of them.

use super::declarations::{ModelReader, declared_twice};
use super::formula::{self, Logic};
use super::read_procedure::{self, Body};
use super::scanner::{Read, Scanner};
use super::{TextError, VERSION, read_check};
use crate::{
    DeadEnds, Expr, FaultKind, Field, Heap, Model, Procedure, ProcedureId, Property, Record, Scope, Specification,
    Symbol,
};

/// The valid model that [`print_model`](super::print_model) or a person wrote.
pub fn read_model(text: &str) -> Result<Model, TextError> {
    let mut scanner = Scanner::new(text);
    if !(scanner.eat("cverify") && scanner.eat("model")) {
        return Err(TextError::new(scanner.offset, format!("a model file starts with `cverify model {VERSION};`")));
    }
    let offset = scanner.offset;
    let version: u128 = scanner.number()?;
    if !(1..=VERSION).contains(&version) {
        return Err(TextError::new(offset, format!("this is format {version}, and cverify reads 1 to {VERSION}")));
    }
    scanner.expect(";")?;
    let mut reader = ModelReader::default();
    while !scanner.rest().is_empty() {
        reader.item(&mut scanner)?;
    }
    let mut model = reader.finish()?;
    if version == 1 {
        migrate_from_1(&mut model);
    }
    model.validate().map_err(|invalid| TextError::new(text.len(), invalid.to_string()))?;
    Ok(model)
}

/// Format 1 told a division by zero from an overflow by its message alone, and had one assumption for all weak orders.
fn migrate_from_1(model: &mut Model) {
    let has_weak_orders = model.assumptions.iter().any(|it| it.starts_with("weaker memory orders are taken as"));
    for location in model.procedures.iter_mut().flat_map(|procedure| &mut procedure.locations) {
        for fault in &mut location.faults {
            if fault.kind == FaultKind::Overflow && fault.message == "division by zero" {
                fault.kind = FaultKind::Division;
            }
        }
        for access in &mut location.accesses {
            access.relaxed = has_weak_orders && access.atomic && !model.variables[access.variable].hidden;
            access.ordering = if access.relaxed { crate::Order::Unknown } else { crate::Order::Plain }.into();
        }
    }
}

impl<'a> ModelReader<'a> {
    fn item(&mut self, scanner: &mut Scanner<'a>) -> Read<()> {
        let start = *scanner;
        match scanner.take() {
            "file" => self.symbols.files.extend([scanner.string()?]),
            "assumption" => self.model.assumptions.push(scanner.string()?),
            "environment" => self.model.environment = Some(scanner.string()?),
            "symbol" => self.model.symbols.push(symbol(scanner)?),
            "record" => return record(scanner).map(|record| self.model.records.push(record)),
            "constant" => self.model.constants.push(constant(scanner)?),
            word @ ("global" | "thread") => {
                let (name, id) =
                    self.variable(scanner, if word == "global" { Scope::Global } else { Scope::Thread })?;
                self.bring_into_scope(&name, id)?;
            }
            "module" | "procedure" => return self.header(scanner),
            "dead_ends" => self.model.dead_ends = scanner.expect("stop").map(|()| DeadEnds::Stop)?,
            "fairness" => self.model.fairness.weak = scanner.expect("weak").map(|()| true)?,
            "unreached" => {
                let marks = scanner.list(";", |scanner| self.symbols.mark(scanner))?;
                self.symbols.marks.extend(marks);
                return Ok(());
            }
            "process" | "fair" | "property" => {
                self.deferred.push(start);
                return scanner.skip_past(";").map(drop);
            }
            _ => return Err(start.expected("a declaration such as `global`, `procedure` or `property`")),
        }
        scanner.expect(";")
    }

    fn header(&mut self, scanner: &mut Scanner<'a>) -> Read<()> {
        let name = scanner.name()?;
        if !self.procedures.insert(name.spelling.clone()) {
            return Err(declared_twice(&name));
        }
        let scope = Scope::Local(ProcedureId::new(self.model.procedures.len()));
        scanner.expect("(")?;
        let parameters = scanner.list(")", |scanner| self.variable(scanner, scope))?;
        let mut procedure = Procedure { name: name.text, ..Procedure::default() };
        procedure.parameters = parameters.iter().map(|&(_, id)| id).collect();
        if scanner.eat("->") {
            scanner.expect("(")?;
            procedure.results = scanner.list(")", |scanner| Ok(scanner.type_name()?.0))?;
        }
        procedure.library = scanner.eat("library");
        scanner.expect("{")?;
        self.model.procedures.push(procedure);
        self.bodies.push((parameters, *scanner));
        scanner.skip_past("}").map(drop)
    }

    fn finish(mut self) -> Read<Model> {
        let mut bodies: Vec<Body> = Vec::new();
        for (id, (parameters, scanner)) in ProcedureId::range(self.bodies.len()).zip(std::mem::take(&mut self.bodies)) {
            bodies.push(read_procedure::outline(&mut self, id, parameters, scanner)?);
        }
        bodies.into_iter().try_for_each(|body| body.complete(&mut self))?;
        for mut scanner in std::mem::take(&mut self.deferred) {
            self.requirement(&mut scanner)?;
        }
        let (roots, regions) = (self.heap_roots, self.heap_regions);
        self.model.heap = self.heap_blocks.map(|blocks| Heap { blocks, roots, regions });
        self.model.files = self.symbols.files.into_iter().collect();
        self.model.marks = self.symbols.marks.into_iter().collect();
        Ok(self.model)
    }

    fn requirement(&mut self, scanner: &mut Scanner) -> Read<()> {
        match scanner.take() {
            "process" => {
                let module = self.procedure(scanner)?;
                self.model.processes.push(module);
                scanner.expect(";")
            }
            "fair" => {
                let atom = self.atom(scanner.offset, scanner.skip_past(";")?)?;
                self.model.fairness.recurring.push(atom);
                Ok(())
            }
            _ => {
                let name = scanner.string()?;
                scanner.expect(":")?;
                let property = self.property(name, scanner)?;
                self.model.properties.push(property);
                Ok(())
            }
        }
    }

    fn atom(&self, offset: usize, text: &str) -> Read<Expr> {
        let mut scanner = Scanner::new(text);
        let atom = self.symbols.condition(&mut scanner).and_then(|atom| scanner.expect_end().map(|()| atom));
        let atom = atom.map_err(|error| error.shifted(offset))?;
        let is_global = |leaf: Expr| match leaf.as_var() {
            Some(id) => self.model.variables[id].scope == Scope::Global,
            None => leaf != Expr::thread(),
        };
        let refusal = || TextError::new(offset, "a property cannot see what belongs to one thread");
        atom.leaves().into_iter().all(is_global).then_some(atom).ok_or_else(refusal)
    }

    fn property(&self, name: String, scanner: &mut Scanner) -> Read<Property> {
        let logic = scanner.eat_listed(&[("check", None), ("ctl", Some(Logic::Ctl)), ("ltl", Some(Logic::Ltl))]);
        let logic = logic.ok_or_else(|| scanner.expected("`check`, `ctl` or `ltl`"))?;
        let (offset, text) = (scanner.offset, scanner.skip_past(";")?);
        let Some(logic) = logic else {
            return Ok(Property::new(name, Specification::Check(read_check(offset, text.trim())?)));
        };
        let formula = formula::parse(text, logic, &|_| false).map_err(|error| error.shifted(offset))?;
        let atoms = formula.atoms().iter().map(|atom| self.atom(offset + atom.offset, &atom.text));
        Ok(formula.property(name, &atoms.collect::<Read<Vec<_>>>()?))
    }
}

fn record(scanner: &mut Scanner) -> Read<Record> {
    let name = scanner.name()?.text;
    scanner.expect("{")?;
    let fields = scanner.list("}", |scanner| {
        let name = scanner.name()?.text;
        scanner.expect(":")?;
        let (sort, notation) = scanner.type_name()?;
        Ok(Field { name, sort, notation })
    })?;
    let instances = scanner.list(";", |scanner| Ok(scanner.name()?.text))?;
    Ok(Record { name, fields, instances })
}

fn symbol(scanner: &mut Scanner) -> Read<Symbol> {
    let name = scanner.string()?;
    scanner.expect("block")?;
    let block = scanner.number()?;
    Ok(Symbol { block, name, stride: scanner.eat("stride").then(|| scanner.number()).transpose()? })
}

fn constant(scanner: &mut Scanner) -> Read<(String, i128)> {
    let name = scanner.name()?.text;
    scanner.expect("=")?;
    let sign = if scanner.eat("-") { -1 } else { 1 };
    Ok((name, sign * scanner.number::<i128>()?))
}
