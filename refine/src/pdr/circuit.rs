//! The steps between control states as one circuit, and the literals in which states are described.

use cverify_abstraction::{Blocks, ControlGraph};
use cverify_model::{Budget, Edge, Expr, Kind, LocationId, Sort, Stop, Value, VarId};
use cverify_smt::{Incremental, Netlist, Reader, State, Wire, rewrite};
use rustc_hash::FxHashMap;

use crate::tuning::pdr::LARGEST_COMPARISON;

/// A wire that depends on the state alone: a bit of a variable or of a fixed cell, or a comparison of terms over those.
pub type Literal = Wire;

pub enum Failure {
    TooLarge,
    Stopped(Stop),
}

impl From<Stop> for Failure {
    fn from(stop: Stop) -> Failure {
        Failure::Stopped(stop)
    }
}

pub struct Step {
    pub from: usize,
    pub to: usize,
    /// Over the variables before the step. Its nodes mean nothing.
    pub edge: Edge,
    /// Among the arcs of the control graph.
    pub arc: Option<usize>,
}

#[derive(Clone, Copy)]
struct Meaning {
    term: Expr,
    bit: usize,
    /// The literal that says that the bit is set.
    wire: Wire,
}

/// Its places are the control states, then one before the initial one, and last one that stands for the goal.
pub struct Circuit<'a> {
    pub netlist: Netlist,
    pub steps: Vec<Step>,
    pub start: usize,
    pub goal: usize,
    budget: &'a Budget,
    /// By gate.
    meanings: FxHashMap<usize, Meaning>,
    is_state: FxHashMap<Expr, bool>,
    /// By step and term.
    successors: FxHashMap<(usize, Expr), Expr>,
    guards: Vec<Option<Wire>>,
    reader: Reader,
    read: FxHashMap<Expr, Expr>,
}

impl<'a> Circuit<'a> {
    pub fn new(blocks: &Blocks, graph: &ControlGraph, budget: &'a Budget) -> Circuit<'a> {
        let (system, start, goal) = (&blocks.system, graph.controls.len(), graph.controls.len() + 1);
        let (plain, initial) = (Edge::new(LocationId(0), LocationId(0)), State::initial(system));
        let assignments = VarId::range(system.variables.len()).map(|it| (it, initial.get(it))).collect();
        let mut steps = vec![Step { from: start, to: 0, edge: Edge { assignments, ..plain.clone() }, arc: None }];
        for (from, control) in graph.controls.iter().enumerate() {
            steps.push(Step {
                from,
                to: goal,
                edge: Edge { guard: blocks.violation(control), ..plain.clone() },
                arc: None,
            });
        }
        steps.extend(graph.arcs.iter().enumerate().map(|(number, arc)| {
            let edge = system.edge(arc.process, arc.edge).clone();
            Step { from: arc.from, to: arc.to.unwrap_or(goal), edge, arc: Some(number) }
        }));
        steps.retain(|step| !step.edge.guard.is_false());
        let (meanings, is_state, successors, read) = Default::default();
        let (netlist, reader, guards) = (Netlist::default(), Reader::default(), vec![None; steps.len()]);
        Circuit { netlist, steps, start, goal, budget, meanings, is_state, successors, guards, reader, read }
    }

    /// Gives the expression under which the netlist has it.
    fn build(&mut self, expr: Expr) -> Result<Expr, Failure> {
        let expr = rewrite(expr, &mut self.read, &mut |part| match part.kind() {
            Kind::Select(array, index) => self.reader.read(array, index, &mut Expr::select),
            _ => part,
        });
        let has_room = self.netlist.build(expr, self.budget, |term, bits| {
            let is_state = match term.kind() {
                Kind::Var(_) => !term.sort().is_array(),
                Kind::Select(array, index) => array.as_var().is_some() && index.is_closed(),
                kind => !term.is_free_leaf() && kind.operands().all(|operand| self.is_state[&operand]),
            };
            self.is_state.insert(term, is_state);
            let is_comparison = matches!(term.kind(), Kind::Binary(_, left, _) if left.sort() != term.sort())
                && term.sort() == Sort::Bool
                && term.size() <= LARGEST_COMPARISON;
            if is_state && (is_comparison || Netlist::is_input(term)) {
                for (bit, &wire) in bits.iter().enumerate().filter(|(_, wire)| wire.gate() > 0) {
                    self.meanings.entry(wire.gate()).or_insert(Meaning { term, bit, wire });
                }
            }
        })?;
        if has_room { Ok(expr) } else { Err(Failure::TooLarge) }
    }

    fn bit(&self, built: Expr, bit: usize) -> Wire {
        self.netlist.bits(built).expect("it has been built")[bit]
    }

    pub fn guard(&mut self, step: usize) -> Result<Wire, Failure> {
        if let Some(known) = self.guards[step] {
            return Ok(known);
        }
        let guard = self.build(self.steps[step].edge.guard)?;
        let guard = self.bit(guard, 0);
        Ok(*self.guards[step].insert(guard))
    }

    /// That the literal is true after the step.
    pub fn after(&mut self, step: usize, literal: Literal) -> Result<Wire, Failure> {
        let Meaning { term, bit, wire } = self.meanings[&literal.gate()];
        let successor = match self.successors.get(&(step, term)) {
            Some(&known) => known,
            None => self.build(self.steps[step].edge.before(term))?,
        };
        self.successors.insert((step, term), successor);
        Ok(self.bit(successor, bit).negated_if(literal != wire))
    }

    pub fn is_comparison(&self, literal: Literal) -> bool {
        !Netlist::is_input(self.meanings[&literal.gate()].term)
    }

    /// States that, with the inputs of the solver's solution, all make the wires true. They are told in bits, and again
    /// in the comparisons that those bits decide on the way.
    pub fn lift(&self, solver: &Incremental, wires: &[Wire]) -> Vec<Literal> {
        let (mut cube, is_literal) = (Vec::new(), |wire: Wire| self.meanings.contains_key(&wire.gate()));
        let visit = |wire| {
            cube.extend(is_literal(wire).then_some(wire));
            true
        };
        solver.justify(wires, |wire| is_literal(wire).into(), visit);
        cube.sort_unstable();
        cube
    }

    /// In the solver's solution. What its query did not depend on is zero.
    pub fn value(&self, solver: &Incremental, leaf: Expr) -> Value {
        let bits = self.netlist.bits(leaf).unwrap_or_default().iter().rev();
        let number = bits.fold(0, |high, &bit| high << 1 | u128::from(solver.is_true(bit)));
        if leaf.sort().is_array() { Value::zero(leaf.sort()) } else { Value::Scalar(number) }
    }

    pub fn condition(&self, literal: Literal) -> Expr {
        let Meaning { term, bit, wire } = self.meanings[&literal.gate()];
        let is_set = if term.sort() == Sort::Bool { term } else { term.extract(bit as u32, 1).is_nonzero() };
        if literal == wire { is_set } else { !is_set }
    }
}
