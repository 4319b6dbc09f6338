//! Queries decided by their definitions: state formulas by labelling, path formulas by a tableau of all truth assignments.

use cverify_model::interpreter::{Interpreter, State};
use cverify_model::{Check, Ctl, DeadEnds, Expr, Goal, Ltl, Path, Query};
use indexmap::IndexSet;

use super::graph::{Arc, Graph, on_fair_cycles};

pub fn holds(graph: &Graph, query: &Query) -> bool {
    match query {
        Query::Safety(goal) => !graph.states.iter().any(|state| is_bad(&graph.interpreter, state, *goal)),
        Query::Ctl(formula) => truth(graph, formula)[..graph.initial].iter().all(|&holds| holds),
        Query::Ltl(formula) => {
            let holds = |atom, state: usize| graph.interpreter.holds(&graph.states[state], atom);
            !Tableau::new(graph, formula, &holds).refuted()[..graph.initial].contains(&true)
        }
    }
}

pub fn violates(interpreter: &Interpreter, state: &State, check: Check) -> bool {
    interpreter.fault(state, check).is_some()
        || match check {
            Check::Deadlock => interpreter.is_deadlocked(state),
            Check::Race => interpreter.race(state).is_some(),
            Check::Memory | Check::Leak => interpreter.lost_block(state).is_some(),
            _ => false,
        }
}

pub fn is_bad(interpreter: &Interpreter, state: &State, goal: Goal) -> bool {
    interpreter.fault(state, Check::Assert).is_some()
        || match goal {
            Goal::Error => false,
            Goal::State(bad) => interpreter.holds(state, bad),
            Goal::Deadlock => interpreter.is_deadlocked(state),
            Goal::Race => interpreter.race(state).is_some(),
            Goal::Leak => interpreter.lost_block(state).is_some(),
        }
}

/// The formula's truth in each state.
pub fn truth(graph: &Graph, formula: &Ctl) -> Vec<bool> {
    let of: Vec<Vec<bool>> = formula.operands().into_iter().map(|operand| truth(graph, operand)).collect();
    let at_each = |value: &dyn Fn(usize) -> bool| (0..graph.states.len()).map(value).collect::<Vec<bool>>();
    match formula {
        Ctl::Atom(atom) => at_each(&|at| graph.interpreter.holds(&graph.states[at], *atom)),
        Ctl::Not(_) => at_each(&|at| !of[0][at]),
        Ctl::And(..) => at_each(&|at| of[0][at] && of[1][at]),
        Ctl::Or(..) => at_each(&|at| of[0][at] || of[1][at]),
        Ctl::ExistsNext(_) => {
            let is_seen = |arc: &Arc| arc.thread.is_some() || graph.interpreter.model.dead_ends == DeadEnds::Stutter;
            at_each(&|at| graph.arcs.iter().any(|arc| arc.from == at && is_seen(arc) && of[0][arc.to]))
        }
        Ctl::ExistsUntil(..) => spread_back(graph, &of[0], of[1].clone()),
        Ctl::ExistsGlobally(_) => {
            let inside: Vec<Arc> = graph.arcs.iter().copied().filter(|arc| of[0][arc.from] && of[0][arc.to]).collect();
            let cycles = on_fair_cycles(graph, &inside, |point| point, |_| true);
            spread_back(graph, &of[0], at_each(&|at| cycles.contains(&at)))
        }
        Ctl::ExistsPath(path) => {
            let holds = |atom: Expr, state: usize| {
                let operand =
                    |leaf: Expr| (0..of.len()).find(|&it| Path::leaf(it) == leaf).map(|it| Expr::bool(of[it][state]));
                atom.substitute(operand).is_true()
            };
            Tableau::new(graph, &!path.shape().clone(), &holds).refuted()
        }
    }
}

fn spread_back(graph: &Graph, through: &[bool], mut reached: Vec<bool>) -> Vec<bool> {
    loop {
        let before = reached.clone();
        graph.arcs.iter().rev().for_each(|arc| reached[arc.from] |= through[arc.from] && reached[arc.to]);
        if reached == before {
            return reached;
        }
    }
}

/// Kleene's three truth values, ordered so that `and` is the minimum.
type Truth = i8;
const FALSE: Truth = -1;
const UNKNOWN: Truth = 0;
const TRUE: Truth = 1;

/// A row gives each subformula's truth at one position of a run. It follows from the state and the next row.
struct Tableau<'a> {
    graph: &'a Graph<'a>,
    /// Each with the columns of its operands. The whole formula is last.
    columns: Vec<(&'a Ltl, Vec<usize>)>,
    /// For each state, the truth of the columns that are atoms.
    atoms: Vec<Vec<Truth>>,
    incoming: Vec<Vec<Arc>>,
}

impl<'a> Tableau<'a> {
    fn new(graph: &'a Graph<'a>, formula: &'a Ltl, holds: &dyn Fn(Expr, usize) -> bool) -> Tableau<'a> {
        fn add<'f>(formula: &'f Ltl, columns: &mut Vec<(&'f Ltl, Vec<usize>)>) -> usize {
            let operands = formula.operands().into_iter().map(|operand| add(operand, columns)).collect();
            columns.push((formula, operands));
            columns.len() - 1
        }
        let mut columns = Vec::new();
        add(formula, &mut columns);
        let atoms_in = |state| {
            let holds = |column: &Ltl| matches!(column, Ltl::Atom(atom) if holds(*atom, state));
            columns.iter().map(|(column, _)| if holds(column) { TRUE } else { FALSE }).collect()
        };
        let atoms = (0..graph.states.len()).map(atoms_in).collect();
        let mut incoming = vec![Vec::new(); graph.states.len()];
        graph.arcs.iter().for_each(|&arc| incoming[arc.to].push(arc));
        Tableau { graph, columns, atoms, incoming }
    }

    fn row(&self, state: usize, next: &[Truth]) -> Vec<Truth> {
        let mut row = self.atoms[state].clone();
        for (column, (formula, of)) in self.columns.iter().enumerate() {
            row[column] = match formula {
                Ltl::Atom(_) => row[column],
                Ltl::Not(_) => -row[of[0]],
                Ltl::And(..) => row[of[0]].min(row[of[1]]),
                Ltl::Or(..) => row[of[0]].max(row[of[1]]),
                Ltl::Next(_) => next[of[0]],
                Ltl::Until(..) => row[of[1]].max(row[of[0]].min(next[column])),
            };
        }
        row
    }

    /// Adds every position that can come before one of `positions`, and returns the arcs between them.
    fn close_backward(&self, positions: &mut IndexSet<(usize, Vec<Truth>)>) -> Vec<Arc> {
        let mut arcs = Vec::new();
        let mut to = 0;
        while let Some((state, row)) = positions.get_index(to).cloned() {
            for arc in &self.incoming[state] {
                arcs.push(Arc { from: positions.insert_full((arc.from, self.row(arc.from, &row))).0, to, ..*arc });
            }
            to += 1;
        }
        arcs
    }

    /// For each state, whether a run from it refutes the formula.
    fn refuted(&self) -> Vec<bool> {
        let mut refuted = vec![false; self.atoms.len()];
        let beyond = vec![UNKNOWN; self.columns.len()];
        let last = (0..self.atoms.len()).map(|state| (state, self.row(state, &beyond))).collect();
        for mut positions in [last, self.on_cycles()] {
            self.close_backward(&mut positions);
            positions.iter().for_each(|(state, row)| refuted[*state] |= row.last() == Some(&FALSE));
        }
        refuted
    }

    fn on_cycles(&self) -> IndexSet<(usize, Vec<Truth>)> {
        let mut guesses = vec![vec![FALSE; self.columns.len()]];
        let mut untils = Vec::new();
        for (column, (formula, of)) in self.columns.iter().enumerate() {
            let guessed = match formula {
                Ltl::Next(_) => of[0],
                Ltl::Until(..) => column,
                _ => continue,
            };
            untils.extend((guessed == column).then(|| (column, of[1])));
            let mut others = guesses.clone();
            for guess in others.iter_mut() {
                guess[guessed] = TRUE;
            }
            guesses.extend(others);
        }
        let rows = |state| guesses.iter().map(move |guess| (state, self.row(state, guess)));
        let mut positions: IndexSet<_> = (0..self.atoms.len()).flat_map(rows).collect();
        let arcs = self.close_backward(&mut positions);
        let keeps_promises = |part: &[Arc]| {
            let rows = || part.iter().map(|arc| &positions[arc.from].1);
            untils.iter().all(|&(until, goal)| rows().any(|row| row[until] == FALSE || row[goal] == TRUE))
        };
        let cycles = on_fair_cycles(self.graph, &arcs, |point| positions[point].0, keeps_promises);
        cycles.into_iter().map(|point| positions[point].clone()).collect()
    }
}
