//! The whole boolean program for some predicates, as a system that any checker can take.
//!
//! Invariant: every step of the system is matched by the same edge of the boolean program, and the query sees the same
//! in both. If no edge and no initial state has to guess, the two are bisimilar.

use cverify_model::text::Printer;
use cverify_model::{
    Access, BinaryOp, Budget, Ctl, Edge, Expr, Goal, Kind, LocationId, Ltl, NodeKind, ProcessId, Query, Run, Scope,
    Sort, Stop, System, Value, VarId, Variable,
};
use cverify_smt::State;
use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use crate::express::{Tables, is_connective, lift_choices};
use crate::groups::independent_groups;
use crate::precision::replace;
use crate::{condition_of, facts_of, predicates_in};

pub struct BooleanProgram {
    /// The same processes, nodes and edges. Its first variables stand for the predicates.
    pub system: System,
    pub query: Query,
    pub predicates: IndexSet<Expr>,
    /// `None` if it is exact. Otherwise the predicates that it lacks, as far as they can be named.
    pub guessed: Option<Vec<Expr>>,
}

/// Makes the boolean programs of one system, as its predicates grow.
pub struct Abstractor<'a> {
    system: &'a System,
    query: &'a Query,
    predicates: IndexSet<Expr>,
    tables: Tables,
    budget: &'a Budget,
}

impl<'a> Abstractor<'a> {
    /// Begins with the comparisons in the query and, if that can tell, in fairness and in the guards that block.
    pub fn new(system: &'a System, query: &'a Query, budget: &'a Budget) -> Abstractor<'a> {
        let blocking = system.processes.iter().flat_map(|process| {
            let blocks = |edge: &&Edge| process.nodes[edge.from].kind != NodeKind::Plain && !edge.optional;
            process.edges.iter().filter(blocks).map(|edge| edge.guard)
        });
        let progress = system.fairness.recurring.iter().copied().chain(blocking).filter(|_| sees_progress(query));
        let predicates = query.atoms().into_iter().chain(progress).flat_map(Expr::atoms).collect();
        Abstractor { system, query, predicates, tables: Tables::new(budget), budget }
    }

    /// Gives those that are new, as text.
    pub fn add_predicates(&mut self, conditions: Vec<Expr>) -> Vec<String> {
        let (known, printer) = (self.predicates.len(), Printer::new(&self.system.variables));
        self.predicates.extend(conditions.into_iter().flat_map(Expr::atoms));
        self.predicates[known..].iter().map(|&predicate| printer.expression(predicate)).collect()
    }

    pub fn boolean_program(&mut self) -> Result<BooleanProgram, Stop> {
        let (system, printer) = (self.system, Printer::new(&self.system.variables));
        let initial = State::initial(system);
        let starts: Vec<Expr> = self.predicates.iter().map(|&predicate| initial.evaluate(predicate)).collect();
        let variable = |(&predicate, start): (&Expr, &Expr)| Variable {
            initial: constant(*start),
            ..Variable::new(printer.expression(predicate), Sort::Bool, Scope::Global)
        };
        let variables = self.predicates.iter().zip(&starts).map(variable).collect();
        let mut program = BooleanProgram {
            system: System { variables, heap: None, ..system.clone() },
            query: self.query.clone(),
            predicates: self.predicates.clone(),
            guessed: None,
        };
        program.system.fairness.recurring.retain(|_| sees_progress(self.query));
        program.system.fairness.recurring =
            program.system.fairness.recurring.iter().map(|&it| program.may(it)).collect();
        let mut guessed = Vec::new();
        for process in &mut program.system.processes {
            process.locals.clear();
            for edge in &mut process.edges {
                guessed.extend(self.abstract_edge(edge)?);
            }
            let blocking = process.nodes.iter_mut().filter(|it| matches!(it.kind, NodeKind::Waiting | NodeKind::Idle));
            blocking.filter(|_| !sees_progress(self.query)).for_each(|node| node.kind = NodeKind::Plain);
        }
        let (possible, is_exact) = self.possible_starts(&starts)?;
        let names = guessed.iter().flat_map(|&atom| predicates_in(atom)).filter(|predicate| !predicate.has_inputs());
        program.guessed = (!is_exact || !guessed.is_empty()).then(|| names.collect());
        program.pair_accesses(system);
        program.ask(possible);
        Ok(program)
    }

    /// Gives the comparisons that it has to guess.
    fn abstract_edge(&mut self, edge: &mut Edge) -> Result<Vec<Expr>, Stop> {
        self.budget.spend(5 + self.predicates.len() as u64)?;
        let mut lifted = FxHashMap::default();
        let mut lift = |condition| lift_choices(condition, &self.predicates, &mut lifted);
        let guard = lift(edge.guard);
        let changed = VarId::range(self.predicates.len()).zip(&self.predicates).filter_map(|(id, &predicate)| {
            Some(edge.before(predicate)).filter(|&value| value != predicate).map(|value| (id, lift(value)))
        });
        let assignments: Vec<(VarId, Expr)> = changed.collect();
        let mut atoms = self.predicates.clone();
        atoms.extend([guard].into_iter().chain(assignments.iter().map(|&(_, value)| value)).flat_map(Expr::atoms));
        let meanings = self.tables.express(&Vec::from_iter(atoms), self.predicates.len())?;
        let mut done = FxHashMap::default();
        let meaning = |part: Expr| constant(part).or_else(|| (!is_connective(part)).then(|| meanings.of[&part]));
        let mut translate = |expr| replace(expr, &mut done, &meaning);
        edge.inputs = vec![Sort::Bool; meanings.choices as usize];
        edge.guard = translate(guard);
        edge.assignments = assignments.into_iter().map(|(variable, value)| (variable, translate(value))).collect();
        edge.assignments.retain(|&(variable, value)| value.as_var() != Some(variable));
        edge.origin.iter_mut().for_each(|origin| origin.inputs.clear());
        Ok(meanings.guessed)
    }

    /// Which values the predicates can start with together, and whether that is exact.
    fn possible_starts(&mut self, starts: &[Expr]) -> Result<(Expr, bool), Stop> {
        let (mut possible, mut is_exact) = (Expr::bool(true), true);
        for group in independent_groups(starts).into_iter().filter(|group| !starts[group[0]].is_closed()) {
            let variables: Vec<Expr> = group.iter().map(|&member| Expr::var(VarId::new(member), Sort::Bool)).collect();
            match self.tables.rows(&group.iter().map(|&member| starts[member]).collect::<Vec<_>>())? {
                Some(rows) if rows.len().checked_ilog2() == Some(group.len() as u32) => {}
                Some(rows) => {
                    possible = possible.and(Expr::any(rows.iter().map(|row| condition_of(facts_of(&variables, row)))));
                }
                None => is_exact = false,
            }
        }
        Ok((possible, is_exact))
    }
}

/// `true` or `false`, for a condition that is made of constants alone.
fn constant(condition: Expr) -> Option<Expr> {
    condition.closed_value().map(|value| value.to_expr(Sort::Bool))
}

/// Whether it matters to the query that a process is blocked.
fn sees_progress(query: &Query) -> bool {
    !matches!(query, Query::Safety(goal) if *goal != Goal::Deadlock)
}

impl BooleanProgram {
    /// The nodes and the values at each state of a run.
    pub fn states(&self, run: &Run) -> Vec<(Vec<LocationId>, Vec<Value>)> {
        let mut states = vec![(self.system.initial_control(), self.system.initial_values(&run.initial))];
        for step in &run.steps {
            let ((mut control, mut values), edge) =
                (states[states.len() - 1].clone(), self.system.edge(step.process, step.edge));
            control[step.process] = edge.to;
            edge.assign(&mut values, &step.inputs);
            states.push((control, values));
        }
        states
    }

    /// Whether a condition of the system, whose comparisons are all predicates, is true with these values.
    pub fn holds(&self, condition: Expr, values: &[Value]) -> bool {
        self.may(condition).holds(&mut |leaf| leaf.value_in(values, &[]))
    }

    /// Over the boolean variables, true wherever the condition may be. It is exact if all comparisons are predicates.
    fn may(&self, condition: Expr) -> Expr {
        self.bound(condition, true, &mut FxHashMap::default())
    }

    /// A condition over the variables that it implies or, unless `is_upper`, one that implies it.
    fn bound(&self, condition: Expr, is_upper: bool, done: &mut FxHashMap<(Expr, bool), Expr>) -> Expr {
        if let Some(&known) = done.get(&(condition, is_upper)) {
            return known;
        }
        let known = self.predicates.get_index_of(&condition).map(|number| Expr::var(VarId::new(number), Sort::Bool));
        let bound = known.or(constant(condition)).unwrap_or_else(|| {
            let mut choice = |test: Expr, then, otherwise| {
                let (if_true, if_false) = (self.bound(test, is_upper, done), !self.bound(test, !is_upper, done));
                if_true.and(self.bound(then, is_upper, done)).or(if_false.and(self.bound(otherwise, is_upper, done)))
            };
            match condition.kind() {
                _ if !is_connective(condition) => Expr::bool(is_upper),
                Kind::Not(inner) => !self.bound(inner, !is_upper, done),
                Kind::Ite(test, then, otherwise) => choice(test, then, otherwise),
                Kind::Binary(BinaryOp::Eq, left, right) => choice(left, right, !right),
                Kind::Binary(BinaryOp::Xor, left, right) => choice(left, !right, right),
                _ => condition.map_operands(|operand| self.bound(operand, is_upper, done)),
            }
        });
        done.insert((condition, is_upper), bound);
        bound
    }

    /// Gives each two accesses that can race a cell of their own, which they meet at whenever they may in the system.
    fn pair_accesses(&mut self, original: &System) {
        let mut accesses: Vec<(ProcessId, LocationId, Access)> = Vec::new();
        for (id, process) in ProcessId::range(original.processes.len()).zip(&mut self.system.processes) {
            for (at, node) in LocationId::range(process.nodes.len()).zip(&mut process.nodes) {
                accesses.extend(node.accesses.drain(..).map(|access| (id, at, access)));
            }
        }
        let (sort, mut cells, mut pairs) = (Sort::Array { index: u32::BITS, element: 1 }, None, 0);
        for (position, one) in accesses.iter().enumerate() {
            for other in accesses[..position].iter().filter(|other| other.0 != one.0) {
                let condition =
                    self.may(lift_choices(one.2.races_with(&other.2), &self.predicates, &mut Default::default()));
                for (process, node, access) in [one, other].into_iter().filter(|_| !condition.is_false()) {
                    let declared = || Variable { length: Some(1), ..Variable::new("accessed", sort, Scope::Global) };
                    let variable = *cells.get_or_insert_with(|| VarId::push(&mut self.system.variables, declared()));
                    let paired =
                        Access { variable, index: Some(Expr::bits(pairs, u32::BITS)), condition, ..access.clone() };
                    self.system.processes[*process].nodes[*node].accesses.push(paired);
                }
                pairs += 1;
            }
        }
    }

    /// Translates the query, for the runs whose first state is `possible`.
    fn ask(&mut self, possible: Expr) {
        self.query = self.query.map_atoms(&mut |atom| self.may(atom));
        match &mut self.query {
            _ if possible.is_true() => {}
            Query::Ctl(formula) => *formula = Ctl::Atom(possible).implies(formula.clone()),
            Query::Ltl(formula) => *formula = Ltl::Atom(possible).implies(formula.clone()),
            Query::Safety(goal) => {
                let moved = VarId::push(&mut self.system.variables, Variable::new("moved", Sort::Bool, Scope::Global));
                let is_real = Expr::var(moved, Sort::Bool).or(possible);
                if let Goal::State(bad) = goal {
                    *bad = bad.and(is_real);
                }
                for process in &mut self.system.processes {
                    for edge in process.edges.iter_mut().filter(|edge| edge.from == LocationId(0)) {
                        edge.guard = edge.guard.and(is_real.or(Expr::bool(process.nodes[0].kind != NodeKind::Plain)));
                        edge.assignments.push((moved, Expr::bool(true)));
                    }
                }
            }
        }
    }
}
