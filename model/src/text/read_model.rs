//! Reads a model file: first the declarations, then the locations, then the expressions, which may name any of them.

use indexmap::IndexSet;

use super::expression::Symbols;
use super::formula::{self, Logic};
use super::read_procedure::{self, Body};
use super::scanner::{Name, Read, Scanner};
use super::{TextError, VERSION};
use crate::{
    Check, DeadEnds, Expr, FaultKind, Field, Heap, Model, Procedure, ProcedureId, Property, Record, Scope,
    Specification, VarId, Variable,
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
        }
    }
}

#[derive(Default)]
pub(super) struct ModelReader<'a> {
    pub model: Model,
    pub symbols: Symbols,
    procedures: IndexSet<String>,
    bodies: Vec<(Vec<(Name, VarId)>, Scanner<'a>)>,
    /// Items that are read once every declaration is known, each at its first word.
    deferred: Vec<Scanner<'a>>,
    heap_blocks: Option<VarId>,
    heap_roots: Vec<VarId>,
    heap_regions: Vec<VarId>,
}

impl<'a> ModelReader<'a> {
    fn item(&mut self, scanner: &mut Scanner<'a>) -> Read<()> {
        let start = *scanner;
        match scanner.take() {
            "file" => self.symbols.files.extend([scanner.string()?]),
            "assumption" => self.model.assumptions.push(scanner.string()?),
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

    pub fn variable(&mut self, scanner: &mut Scanner, scope: Scope) -> Read<(Name, VarId)> {
        let name = scanner.name()?;
        scanner.expect(":")?;
        let (sort, notation) = scanner.type_name()?;
        let initial = scanner.eat("=").then(|| self.symbols.expression(scanner, sort, notation)).transpose()?;
        if initial.is_some_and(|initial| !initial.is_closed()) {
            return Err(TextError::new(name.offset, "an initial value must be constant"));
        }
        let mut variable = Variable { notation, initial, ..Variable::new(&name.text, sort, scope) };
        variable.length = scanner.eat("length").then(|| scanner.number()).transpose()?;
        variable.block = scanner.eat("block").then(|| scanner.number()).transpose()?;
        variable.hidden = scanner.eat("hidden");
        let id = VarId::push(&mut self.model.variables, variable);
        let (is_blocks, is_root) = (scanner.eat("heap_blocks"), scanner.eat("heap_root"));
        let is_region = scanner.eat("heap_region");
        if (is_blocks || is_region) && !(sort.is_array() && scope == Scope::Global) {
            return Err(TextError::new(name.offset, "the heap's blocks and regions must be global arrays"));
        }
        self.heap_blocks = is_blocks.then_some(id).or(self.heap_blocks);
        self.heap_roots.extend(is_root.then_some(id));
        self.heap_regions.extend(is_region.then_some(id));
        Ok((name, id))
    }

    pub fn bring_into_scope(&mut self, name: &Name, id: VarId) -> Read<()> {
        let value = (self.model.var(id), self.model.variables[id].notation);
        self.symbols.values.insert(name.spelling.clone(), value).map_or(Ok(()), |_| Err(declared_twice(name)))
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

    pub fn procedure(&self, scanner: &mut Scanner) -> Read<ProcedureId> {
        let name = scanner.name()?;
        let known = self.procedures.iter().map(String::as_str);
        let id = self.procedures.get_index_of(&name.spelling).map(ProcedureId::new);
        id.ok_or_else(|| TextError::unknown(name.offset, "procedure", &name.spelling, known))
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
            let check = Check::ALL.into_iter().find(|check| check.name() == text.trim());
            let check = check.map(|check| Property::new(name, Specification::Check(check)));
            return check.ok_or_else(|| TextError::unknown(offset, "check", text.trim(), Check::ALL.map(Check::name)));
        };
        let formula = formula::parse(text, logic, &|_| false).map_err(|error| error.shifted(offset))?;
        let atoms = formula.atoms().iter().map(|atom| self.atom(offset + atom.offset, &atom.text));
        Ok(formula.property(name, &atoms.collect::<Read<Vec<_>>>()?))
    }
}

pub(super) fn declared_twice(name: &Name) -> TextError {
    TextError::new(name.offset, format!("`{}` is declared twice", name.spelling))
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

fn constant(scanner: &mut Scanner) -> Read<(String, i128)> {
    let name = scanner.name()?.text;
    scanner.expect("=")?;
    let sign = if scanner.eat("-") { -1 } else { 1 };
    Ok((name, sign * scanner.number::<i128>()?))
}
