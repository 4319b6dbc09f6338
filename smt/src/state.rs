//! Symbolic values of a system's variables, and what an edge does to them.

use std::rc::Rc;

use cverify_model::expr::Substitution;
use cverify_model::{Edge, Expr, Kind, Sort, System, VarId};

/// Hands out symbols. Formulas that meet in one query must draw from one source.
#[derive(Clone, Debug, Default)]
pub struct Symbols {
    first: u64,
    issued: Vec<Expr>,
}

impl Symbols {
    /// A source that leaves the lower numbers to someone else.
    pub fn starting_at(first: u64) -> Symbols {
        Symbols { first, issued: Vec::new() }
    }

    pub fn fresh(&mut self, sort: Sort) -> Expr {
        let symbol = Expr::symbol(self.first + self.issued.len() as u64, sort);
        self.issued.push(symbol);
        symbol
    }

    /// All that have been handed out, in order.
    pub fn issued(&self) -> &[Expr] {
        &self.issued
    }

    pub fn inputs_of(&mut self, edge: &Edge) -> Vec<Expr> {
        edge.inputs.iter().map(|&sort| self.fresh(sort)).collect()
    }
}

/// Copies share chunks of this many values, so that forking and merging cost little in a system of many variables.
const CHUNK: usize = 32;

/// An expression for each variable. A variable that occurs in one stands for its value where execution began.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct State {
    chunks: Vec<Rc<Vec<Expr>>>,
}

impl State {
    pub fn new(system: &System, value: impl FnMut(VarId) -> Expr) -> State {
        let values: Vec<Expr> = VarId::range(system.variables.len()).map(value).collect();
        State { chunks: values.chunks(CHUNK).map(|chunk| Rc::new(chunk.to_vec())).collect() }
    }

    /// The initial states: a variable that starts arbitrary stands for itself.
    pub fn initial(system: &System) -> State {
        State::new(system, |variable| system.variables[variable].start().unwrap_or_else(|| system.var(variable)))
    }

    /// All states: every variable stands for itself.
    pub fn arbitrary(system: &System) -> State {
        State::new(system, |variable| system.var(variable))
    }

    pub fn get(&self, variable: VarId) -> Expr {
        self.chunks[variable.index() / CHUNK][variable.index() % CHUNK]
    }

    pub fn set(&mut self, variable: VarId, value: Expr) {
        if self.get(variable) != value {
            Rc::make_mut(&mut self.chunks[variable.index() / CHUNK])[variable.index() % CHUNK] = value;
        }
    }

    /// What an expression over the system's variables is in this state. Other leaves stay.
    pub fn evaluate(&self, expr: Expr) -> Expr {
        self.evaluate_with(expr, &[])
    }

    /// What an expression of an edge is in this state, with these for its inputs.
    pub fn evaluate_with(&self, expr: Expr, inputs: &[Expr]) -> Expr {
        expr.substitute(|leaf| self.leaf(leaf, inputs))
    }

    pub(crate) fn leaf(&self, leaf: Expr, inputs: &[Expr]) -> Option<Expr> {
        match leaf.kind() {
            Kind::Var(variable) => Some(self.get(variable)),
            Kind::Input(number) => inputs.get(number as usize).copied(),
            _ => None,
        }
    }

    /// Makes the edge's assignments, whatever its guard says.
    pub fn assign(&mut self, edge: &Edge, inputs: &[Expr]) {
        let mut before = Substitution::new(|leaf| self.leaf(leaf, inputs));
        let values: Vec<Expr> = edge.assignments.iter().map(|&(_, value)| before.apply(value)).collect();
        edge.writes().zip(values).for_each(|(variable, value)| self.set(variable, value));
    }

    /// That both states give each variable the same value.
    pub fn equals(&self, other: &State) -> Expr {
        let chunks = self.chunks.iter().zip(&other.chunks).filter(|(own, theirs)| !Rc::ptr_eq(own, theirs));
        let pairs = || chunks.clone().flat_map(|(own, theirs)| own.iter().zip(theirs.iter()));
        if pairs().any(|(own, theirs)| own.surely_differs(*theirs)) {
            return Expr::bool(false);
        }
        Expr::all(pairs().map(|(own, theirs)| own.equals(*theirs)))
    }

    /// Where the two states differ, takes `choose(variable, own value, other's value)`.
    pub fn merge(&mut self, other: &State, mut choose: impl FnMut(VarId, Expr, Expr) -> Expr) {
        for (number, (own, theirs)) in self.chunks.iter_mut().zip(&other.chunks).enumerate() {
            if Rc::ptr_eq(own, theirs) {
                continue;
            }
            for (at, (value, &their_value)) in Rc::make_mut(own).iter_mut().zip(theirs.iter()).enumerate() {
                if *value != their_value {
                    *value = choose(VarId::new(number * CHUNK + at), *value, their_value);
                }
            }
        }
    }
}
