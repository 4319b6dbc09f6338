//! A system's states as BDDs over its bits, with one relation for each edge.
//!
//! A relation mentions only the bits that its edge reads or writes, and inputs are quantified away when it is built.

mod blast;
mod cycles;
mod gates;
mod layout;
mod loops;

use std::rc::Rc;

use cverify_analysis::FlowGraph;
use cverify_model::system::Control;
use cverify_model::{
    ArrayValue, Budget, EdgeId, Expr, Goal, Kind, LocationId, ProcessId, Sort, Step, System, Value, VarId,
};
use num_bigint::BigUint;

use super::bdd::{self, Bdd, Bit, Manager};
use super::meter::{Fallible, Halt, Meter};
use super::space::{Arc, Condition, Direction, Region, Shortcut, Space, StateSet};
use crate::tuning::symbolic::STEPS_FOR_AN_EDGE;
use blast::Blaster;
use layout::{Cells, Layout};

pub struct BitSpace<'a> {
    system: &'a System,
    control: Control<'a>,
    meter: Rc<Meter>,
    manager: Manager,
    layout: Layout,
    /// Process by process, in the order of control flow.
    moves: Vec<Move>,
    initial: Bdd,
    stuttering: Bdd,
}

struct Move {
    process: ProcessId,
    edge: EdgeId,
    relation: Bdd,
    /// The cube of the bits that the relation changes.
    written: Bdd,
}

fn is_at(process: ProcessId, node: LocationId) -> Expr {
    Expr::symbol(process.0.into(), Sort::Bits(32)).equals(Expr::bits(node.0.into(), 32))
}

fn number(bits: &[Bit], values: &[bool]) -> u128 {
    bits.iter().rev().fold(0, |upper, &bit| upper << 1 | u128::from(values[bit as usize]))
}

fn value(cells: &Cells, sort: Sort, values: &[bool]) -> Value {
    if !sort.is_array() {
        return Value::Scalar(number(&cells[0], values));
    }
    let mut array = ArrayValue::filled(0);
    cells.iter().enumerate().for_each(|(index, cell)| array.set(index as u128, number(cell, values)));
    array.into()
}

impl<'a> BitSpace<'a> {
    /// `observed` are the atoms that will be asked about.
    pub fn new(system: &'a System, observed: &[Expr], budget: &Budget) -> Fallible<Self> {
        let meter = Rc::new(Meter::new(budget));
        let manager = bdd::manager(meter.clone());
        let mut space = BitSpace {
            system,
            control: Control::encoded(system, is_at),
            layout: Layout::new(system, observed)?,
            moves: Vec::new(),
            initial: manager.constant(true),
            stuttering: manager.constant(false),
            meter,
            manager,
        };
        space.initial = space.encode_initial()?;
        space.moves = space.encode_moves()?;
        space.stuttering = space.condition(space.control.stutters())?;
        Ok(space)
    }

    fn condition(&self, condition: Expr) -> Fallible<Bdd> {
        Blaster::new(&self.manager, &self.layout, &[], None).condition(condition)
    }

    fn encode_initial(&self) -> Fallible<Bdd> {
        let mut blaster = Blaster::new(&self.manager, &self.layout, &[], None);
        let mut initial = self.manager.valuation(self.layout.control.iter().flatten().map(|&bit| (bit, false)))?;
        for (variable, cells) in self.system.variables.iter().zip(&self.layout.variables) {
            if let Some(value) = variable.initial {
                initial = initial.and(&blaster.holds(cells, value, |bit| self.manager.current(bit))?)?;
            }
        }
        Ok(initial)
    }

    fn encode_moves(&self) -> Fallible<Vec<Move>> {
        let mut moves = Vec::new();
        for (id, process) in ProcessId::enumerate(&self.system.processes) {
            let may_step = self.condition(self.control.may_step(id))?;
            let outgoing = process.outgoing();
            for &edge in process.reverse_postorder().into_iter().flat_map(|node| &outgoing[node]) {
                let encoded = self.meter.attempt(STEPS_FOR_AN_EDGE, || self.encode(id, edge))?;
                let relation = encoded.ok_or_else(|| self.too_hard(id, edge))?.and(&may_step)?;
                let written = self.manager.cube(self.layout.written(id, &process.edges[edge]))?;
                moves.push(Move { process: id, edge, relation, written });
            }
        }
        Ok(moves)
    }

    fn too_hard(&self, process: ProcessId, edge: EdgeId) -> Halt {
        let line = self.system.edge(process, edge).spans().first().map(|span| format!(" at line {}", span.line));
        Halt::Declined(format!("the step{} has no small decision diagram", line.unwrap_or_default()))
    }

    fn encode(&self, process: ProcessId, id: EdgeId) -> Fallible<Bdd> {
        let (edge, inputs) = (self.system.edge(process, id), &self.layout.inputs[process][id]);
        let mut blaster = Blaster::new(&self.manager, &self.layout, inputs, None);
        let next = |bit| self.manager.next(bit);
        // An input is quantified as soon as the last part that uses it is in.
        let mut last_use = vec![0; inputs.len()];
        for (part, expr) in edge.expressions().enumerate() {
            expr.for_each_leaf(&mut |leaf| {
                if let Kind::Input(number) = leaf.kind() {
                    last_use[number as usize] = part;
                }
            });
        }
        let finished = |part| {
            let done = inputs.iter().zip(&last_use).filter(|&(_, &last)| last == part);
            self.manager.cube(done.flat_map(|(cells, _)| cells.concat()))
        };
        let mut relation = blaster.condition(edge.guard)?.exists(&finished(0)?)?;
        for (part, &(variable, value)) in edge.assignments.iter().enumerate() {
            let assigned = blaster.holds(&self.layout.variables[variable], value, next)?;
            relation = relation.and(&assigned)?.exists(&finished(part + 1)?)?;
        }
        let arrives =
            blaster.holds(&vec![self.layout.control[process].clone()], Expr::bits(edge.to.0.into(), 32), next)?;
        relation.and(&arrives.and(&blaster.condition(is_at(process, edge.from))?)?)
    }

    /// Inputs with which the edge leads from one state to the other.
    fn inputs(&self, step: &Move, source: &[bool], target: &[bool]) -> Fallible<Vec<Value>> {
        let (edge, inputs) = (self.system.edge(step.process, step.edge), &self.layout.inputs[step.process][step.edge]);
        if inputs.is_empty() {
            return Ok(Vec::new());
        }
        let mut blaster = Blaster::new(&self.manager, &self.layout, inputs, Some(source));
        let mut fitting = blaster.condition(edge.guard)?;
        for &(variable, value) in &edge.assignments {
            let after = |bit: Bit| Ok(self.manager.constant(target[bit as usize]));
            fitting = fitting.and(&blaster.holds(&self.layout.variables[variable], value, after)?)?;
        }
        let chosen = fitting.least(self.layout.size);
        Ok(inputs.iter().zip(&edge.inputs).map(|(cells, &sort)| value(cells, sort, &chosen)).collect())
    }

    fn moves_of(&self, mover: Option<ProcessId>) -> impl Iterator<Item = &Move> {
        self.moves.iter().filter(move |step| mover.is_none_or(|mover| mover == step.process))
    }

    pub fn count(&self, states: &Bdd) -> BigUint {
        states.count(self.layout.state.len())
    }

    pub fn peak_nodes(&self) -> usize {
        self.manager.peak_nodes()
    }
}

impl Space for BitSpace<'_> {
    type Set = Bdd;

    fn system(&self) -> &System {
        self.system
    }

    fn meter(&self) -> &Meter {
        &self.meter
    }

    fn empty(&self) -> Bdd {
        self.manager.constant(false)
    }

    fn initial(&self) -> Bdd {
        self.initial.clone()
    }

    fn universe(&self) -> Bdd {
        self.manager.constant(true)
    }

    fn is_explored(&self) -> bool {
        false
    }

    fn satisfying(&self, states: &Bdd, atom: Expr) -> Fallible<Bdd> {
        states.and(&self.condition(atom)?)
    }

    fn violating(&self, goal: Goal) -> Fallible<Option<Bdd>> {
        self.control.violates(goal).map(|bad| self.condition(bad)).transpose()
    }

    fn stuttering(&self) -> Fallible<Bdd> {
        Ok(self.stuttering.clone())
    }

    fn excuses(&self) -> Fallible<Vec<(ProcessId, Bdd)>> {
        // A process that is alone has no rival to starve it.
        let count = self.system.processes.len();
        let processes = ProcessId::range(if self.system.fairness.weak && count > 1 { count } else { 0 });
        processes.map(|process| Ok((process, self.condition(self.control.is_excused(process))?))).collect()
    }

    fn image(&self, states: &Bdd, direction: Direction, mover: Option<ProcessId>) -> Fallible<Bdd> {
        self.moves_of(mover)
            .try_fold(self.empty(), |image, step| image.or(&states.image(&step.relation, &step.written, direction)?))
    }

    /// Chains the edges: each one sees what those before it have found.
    fn sweep(&self, states: &Bdd, allowed: &Bdd, direction: Direction) -> Fallible<Bdd> {
        let mut found = states.clone();
        if direction == Direction::Forward {
            let mut sources = states.and(allowed)?;
            for step in &self.moves {
                let more = sources.image(&step.relation, &step.written, direction)?;
                found = found.or(&more)?;
                sources = if allowed.is_true() { found.clone() } else { sources.or(&more.and(allowed)?)? };
            }
        } else {
            for step in self.moves.iter().rev() {
                found = found.or(&found.image(&step.relation, &step.written, direction)?.and(allowed)?)?;
            }
        }
        Ok(found)
    }

    fn pick(&self, states: &Bdd) -> Fallible<Bdd> {
        let values = states.least(self.layout.size);
        self.manager.valuation(self.layout.state.iter().map(|&bit| (bit, values[bit as usize])))
    }

    fn step_into(&self, sources: &Bdd, target: &Bdd, mover: Option<ProcessId>) -> Fallible<Option<(Bdd, Step)>> {
        let after = target.least(self.layout.size);
        let arrives = |step: &&Move| {
            number(&self.layout.control[step.process], &after) == self.system.edge(step.process, step.edge).to.0.into()
        };
        for step in self.moves_of(mover).filter(arrives) {
            let candidates = target.image(&step.relation, &step.written, Direction::Backward)?.and(sources)?;
            if !candidates.is_empty() {
                let inputs = self.inputs(step, &candidates.least(self.layout.size), &after)?;
                return Ok(Some((self.pick(&candidates)?, Step { process: step.process, edge: step.edge, inputs })));
            }
        }
        Ok(None)
    }

    fn arbitrary_values(&self, state: &Bdd) -> Vec<(VarId, Value)> {
        let values = state.least(self.layout.size);
        let arbitrary = VarId::enumerate(&self.system.variables).filter(|(_, variable)| variable.initial.is_none());
        arbitrary.map(|(id, variable)| (id, value(&self.layout.variables[id], variable.sort, &values))).collect()
    }

    fn shortcuts(&self, arcs: &[Arc<Bdd>], active: &Region<Bdd>) -> Fallible<Vec<Shortcut<Bdd>>> {
        loops::Loops::new(self, arcs, active, &[])?.map_or(Ok(Vec::new()), |loops| loops.shortcuts())
    }

    fn cyclic(
        &self,
        arcs: &[Arc<Bdd>],
        inside: &Region<Bdd>,
        conditions: &[Condition<Bdd>],
    ) -> Fallible<Option<Region<Bdd>>> {
        loops::Loops::new(self, arcs, inside, conditions)?.map_or(Ok(None), |loops| loops.cyclic(inside.0.len()))
    }
}
