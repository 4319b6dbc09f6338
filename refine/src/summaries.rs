//! Recursion of any depth, by procedure summaries (Sharir and Pnueli) written as Horn clauses.
//!
//! Each procedure has a relation for the inputs that it can be called with, one between its inputs and its outputs,
//! and one at each loop head. A call is a use of the callee's summary, unless the callee has no loop and is not
//! recursive: then it is executed in place. A solution of the clauses proves the question for every run.

use cverify_flatten::Question;
use cverify_model::{
    Action, Budget, Expr, Kind, LocationId, LocationKind, Model, Notation, ProcedureId, Round, Scope, Sort, Transition,
    VarId, Variable,
};
use cverify_smt::{Application, Clause, Horn, Symbols};
use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use crate::invariants::{Method, Problem};
use crate::procedures::Procedures;
use crate::tuning::proofs::{MOST_CLAUSES, MOST_STEPS};
use crate::{printed, within};

const PLAN: [(Method, u64); 7] = [
    (Method::Templates, 1_000_000),
    (Method::Spacer { wraps: false }, 60_000),
    (Method::Tables, 3_000_000),
    (Method::Cases, 1_000_000),
    (Method::Spacer { wraps: true }, 2_000_000),
    (Method::Cases, 20_000_000),
    (Method::Spacer { wraps: true }, 100_000_000),
];

/// Conditions that are claimed to solve the clauses.
pub struct Summaries {
    pub horn: Horn,
    pub solution: Vec<Expr>,
    /// Lists the procedures' summaries.
    pub round: Round,
}

/// For a proof that no fault or bad state can be reached in a program of one thread. `Err` says why there are none.
pub fn find_summaries(model: &Model, question: &Question, budget: &Budget) -> Result<Summaries, String> {
    let observed = match question {
        _ if model.is_concurrent() => return Err("summaries do not cover threads".into()),
        Question::Faults(_) => Expr::bool(false),
        Question::Never(bad) if !bad.leaves().contains(&Expr::terminated()) => *bad,
        _ => return Err("summaries prove only that a fault or a place is not reached".into()),
    };
    if model.transitions().flat_map(Transition::expressions).any(|it| without_thread(it).has_control()) {
        return Err("summaries do not cover fluents".into());
    }
    let procedures = Procedures::of(model, observed, budget).map_err(|stop| stop.to_string())?;
    let written =
        [false, true].into_iter().find_map(|at_joins| Writer::new(model, question, &procedures, at_joins).write());
    let Some(Writer { horn, places, names, .. }) = written else {
        return Err("the program is too large for summaries".into());
    };
    let mut problem = Problem::new(horn, &names);
    for (method, work) in PLAN {
        budget.report(&format!("summaries: {} relations", places.len()));
        if !within(budget, work, |share| problem.strengthen(method, share)).map_err(|stop| stop.to_string())? {
            continue;
        }
        let solution: Vec<Expr> = (0..places.len()).map(|relation| problem.solution(relation)).collect();
        let summaries = places.iter().zip(&solution).filter(|(place, _)| matches!(place, Relation::Summary(_)));
        let new_predicates = printed(&names, summaries.flat_map(|(_, it)| it.conjuncts()));
        return Ok(Summaries { horn: problem.horn, solution, round: Round { new_predicates, ..Round::default() } });
    }
    Err("no summaries were found that exclude the error".into())
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Relation {
    Entry(ProcedureId),
    Summary(ProcedureId),
    Inside(ProcedureId, LocationId),
}

/// One path from a relation.
#[derive(Clone)]
struct Path {
    body: Vec<Application>,
    condition: Expr,
    /// The inputs of the procedure that the path began in, as they were on entry.
    inputs: Vec<Expr>,
    /// A variable that is left out stands for itself.
    values: FxHashMap<VarId, Expr>,
    procedure: ProcedureId,
    location: LocationId,
    /// The calls that are being executed in place: the caller, where it goes on, and what receives the results.
    stack: Vec<(ProcedureId, LocationId, Vec<VarId>)>,
}

struct Writer<'a> {
    model: &'a Model,
    question: &'a Question,
    procedures: &'a Procedures,
    /// Whether paths end wherever they meet, and no call is executed in place. That keeps their number linear.
    at_joins: bool,
    horn: Horn,
    places: IndexSet<Relation>,
    /// The model's variables, and then the further parameters of relations.
    names: Vec<Variable>,
    on_entry: FxHashMap<VarId, Expr>,
    symbols: Symbols,
}

impl<'a> Writer<'a> {
    fn new(model: &'a Model, question: &'a Question, procedures: &'a Procedures, at_joins: bool) -> Writer<'a> {
        let (horn, places, on_entry, symbols) = Default::default();
        let names = model.variables.clone();
        Writer { model, question, procedures, at_joins, horn, places, names, on_entry, symbols }
    }

    /// `None` if there are too many paths.
    fn write(mut self) -> Option<Writer<'a>> {
        let (model, main) = (self.model, *self.model.processes.first()?);
        let initially =
            self.procedures.inputs(model, main).map(|it| model.variables[it].start().unwrap_or(model.var(it)));
        let head = Some(self.apply(Relation::Entry(main), initially.collect()));
        self.horn.clauses.push(Clause { body: Vec::new(), constraint: Expr::bool(true), head });
        let (mut next, mut steps) = (0, 0);
        while let Some(&place) = self.places.get_index(next) {
            let mut paths = Vec::from_iter(self.start(next, place));
            while let Some(path) = paths.pop() {
                self.advance(path, &mut paths);
                steps += 1;
                if self.horn.clauses.len() > MOST_CLAUSES || steps > MOST_STEPS {
                    return None;
                }
            }
            next += 1;
        }
        Some(self)
    }

    fn start(&self, relation: usize, place: Relation) -> Option<Path> {
        let arguments = self.horn.relations[relation].clone();
        let (procedure, location) = match place {
            Relation::Entry(procedure) => (procedure, self.model.procedures[procedure].entry),
            Relation::Inside(procedure, location) => (procedure, location),
            Relation::Summary(_) => return None,
        };
        let inputs = arguments[..self.kept_inputs(procedure).len()].to_vec();
        let body = vec![Application { relation, arguments }];
        let (condition, values) = (Expr::bool(true), FxHashMap::default());
        let mut path = Path { body, condition, inputs, values, procedure, location, stack: Vec::new() };
        if let Relation::Entry(_) = place {
            let parameters = self.model.procedures[procedure].parameters.iter();
            self.enter(&mut path, procedure, parameters.map(|&it| self.model.var(it)).collect());
        }
        Some(path)
    }

    /// A procedure that nothing calls needs no summary, so its loops need not remember its inputs.
    fn kept_inputs(&self, id: ProcedureId) -> Vec<VarId> {
        if self.procedures.is_called[id] { self.procedures.inputs(self.model, id).collect() } else { Vec::new() }
    }

    fn enter(&self, path: &mut Path, id: ProcedureId, arguments: Vec<Expr>) {
        let procedure = &self.model.procedures[id];
        let locals = self.procedures.locals[id].iter();
        path.values.extend(locals.filter_map(|&local| Some((local, self.model.variables[local].start()?))));
        path.values.extend(procedure.parameters.iter().copied().zip(arguments));
        (path.procedure, path.location) = (id, procedure.entry);
    }

    fn advance(&mut self, path: Path, paths: &mut Vec<Path>) {
        let procedure = &self.model.procedures[path.procedure];
        let location = &procedure.locations[path.location];
        let bad = match (self.question, &location.kind) {
            (_, LocationKind::Unsupported(_)) => Expr::bool(true),
            (Question::Never(bad), _) => bad.substitute(|leaf| match leaf.kind() {
                Kind::At(mark) => Some(Expr::bool(location.marks.contains(&mark))),
                _ => None,
            }),
            (Question::Faults(check), _) => Expr::any(
                location.faults.iter().filter(|fault| check.is_violated_by(fault.kind)).map(|it| it.condition),
            ),
            _ => Expr::bool(true),
        };
        let bad = path.evaluate(bad, &[]);
        self.conclude(&path, bad, None);
        if matches!(location.kind, LocationKind::ThreadEnd | LocationKind::ProgramEnd) {
            return;
        }
        for &transition in &self.procedures.outgoing[path.procedure][path.location] {
            paths.extend(self.take(&path, !bad, &procedure.transitions[transition]));
        }
    }

    fn take(&mut self, before: &Path, is_sound: Expr, transition: &Transition) -> Option<Path> {
        let inputs: Vec<Expr> = transition.inputs.iter().map(|input| self.symbols.fresh(input.sort)).collect();
        let condition = before.condition.and(is_sound).and(before.evaluate(transition.guard, &inputs));
        let mut path =
            Path { condition: Some(condition).filter(|it| !it.is_false())?, location: transition.to, ..before.clone() };
        path.values.extend(
            transition.assignments.iter().map(|&(variable, value)| (variable, before.evaluate(value, &inputs))),
        );
        let operands: Vec<Expr> = transition.action.operands().iter().map(|&it| before.evaluate(it, &inputs)).collect();
        match &transition.action {
            Action::Call { procedure, results, .. } if self.procedures.is_straight[*procedure] && !self.at_joins => {
                path.stack.push((path.procedure, transition.to, results.clone()));
                self.enter(&mut path, *procedure, operands);
            }
            Action::Call { procedure, results, .. } => self.call(&mut path, *procedure, operands, results),
            Action::Return { .. } => {
                let Some((caller, location, results)) = path.stack.pop() else {
                    self.finish(&path, operands);
                    return None;
                };
                (path.procedure, path.location) = (caller, location);
                path.values.extend(results.into_iter().zip(operands));
            }
            _ => {}
        }
        let ends = if self.at_joins { &self.procedures.joins } else { &self.procedures.loop_heads };
        if !ends[path.procedure].contains(&path.location) {
            return Some(path);
        }
        let values = self.procedures.live(path.procedure, path.location).map(|it| path.value(self.model, it));
        let arguments = path.inputs.iter().copied().chain(values).collect();
        let head = self.apply(Relation::Inside(path.procedure, path.location), arguments);
        self.conclude(&path, Expr::bool(true), Some(head));
        None
    }

    fn call(&mut self, path: &mut Path, callee: ProcedureId, mut arguments: Vec<Expr>, results: &[VarId]) {
        let model = self.model;
        arguments.extend(self.procedures.used[callee].iter().map(|&global| path.value(model, global)));
        let entry = self.apply(Relation::Entry(callee), arguments.clone());
        self.conclude(path, Expr::bool(true), Some(entry));
        let returned: Vec<Expr> =
            model.procedures[callee].results.iter().map(|&sort| self.symbols.fresh(sort)).collect();
        arguments.extend(&returned);
        for &global in &self.procedures.written[callee] {
            let value = self.symbols.fresh(model.variables[global].sort);
            path.values.insert(global, value);
            arguments.push(value);
        }
        path.values.extend(results.iter().copied().zip(returned));
        path.body.push(self.apply(Relation::Summary(callee), arguments));
    }

    fn finish(&mut self, path: &Path, results: Vec<Expr>) {
        if self.procedures.is_called[path.procedure] {
            let written = self.procedures.written[path.procedure].iter().map(|&it| path.value(self.model, it));
            let arguments = path.inputs.iter().copied().chain(results).chain(written).collect();
            let head = self.apply(Relation::Summary(path.procedure), arguments);
            self.conclude(path, Expr::bool(true), Some(head));
        }
    }

    fn conclude(&mut self, path: &Path, also: Expr, head: Option<Application>) {
        let constraint = path.condition.and(also);
        if !constraint.is_false() {
            self.horn.clauses.push(Clause { body: path.body.clone(), constraint, head });
        }
    }

    fn apply(&mut self, place: Relation, arguments: Vec<Expr>) -> Application {
        let (relation, is_new) = self.places.insert_full(place);
        if is_new {
            let parameters = self.parameters(place);
            self.horn.relations.push(parameters);
        }
        Application { relation, arguments }
    }

    fn parameters(&mut self, place: Relation) -> Vec<Expr> {
        let (model, procedures) = (self.model, self.procedures);
        let (Relation::Entry(id) | Relation::Summary(id) | Relation::Inside(id, _)) = place;
        if let Relation::Entry(_) = place {
            return procedures.inputs(model, id).map(|input| model.var(input)).collect();
        }
        let mut parameters: Vec<Expr> = self.kept_inputs(id).into_iter().map(|input| self.old(input)).collect();
        if let Relation::Inside(_, location) = place {
            parameters.extend(procedures.live(id, location).map(|variable| model.var(variable)));
            return parameters;
        }
        let name = format!("{}()", model.procedures[id].name);
        for (number, &sort) in model.procedures[id].results.iter().enumerate() {
            let notation = receiver(model, id, number).map_or(Notation::Signed, |it| model.variables[it].notation);
            parameters.push(self.name(&name, sort, notation));
        }
        parameters.extend(procedures.written[id].iter().map(|&global| model.var(global)));
        parameters
    }

    fn old(&mut self, input: VarId) -> Expr {
        if !self.on_entry.contains_key(&input) {
            let Variable { name, sort, notation, .. } = &self.model.variables[input];
            let old = self.name(&format!("old({name})"), *sort, *notation);
            self.on_entry.insert(input, old);
        }
        self.on_entry[&input]
    }

    fn name(&mut self, name: &str, sort: Sort, notation: Notation) -> Expr {
        Expr::var(VarId::push(&mut self.names, Variable { notation, ..Variable::new(name, sort, Scope::Global) }), sort)
    }
}

impl Path {
    fn value(&self, model: &Model, variable: VarId) -> Expr {
        self.evaluate(model.var(variable), &[])
    }

    fn evaluate(&self, expr: Expr, inputs: &[Expr]) -> Expr {
        without_thread(expr).substitute(|leaf| match leaf.kind() {
            Kind::Var(variable) => self.values.get(&variable).copied(),
            Kind::Input(number) => Some(inputs[number as usize]),
            _ => None,
        })
    }
}

/// The only thread has number zero.
fn without_thread(expr: Expr) -> Expr {
    if expr.has_control() {
        expr.substitute(|leaf| (leaf == Expr::thread()).then(|| Expr::zero(leaf.sort())))
    } else {
        expr
    }
}

/// A variable that receives this result of the procedure.
fn receiver(model: &Model, callee: ProcedureId, number: usize) -> Option<VarId> {
    model.transitions().find_map(|transition| match &transition.action {
        Action::Call { procedure, results, .. } if *procedure == callee => results.get(number).copied(),
        _ => None,
    })
}
