//! A product cut into large blocks: the paths between the cut points where a formula has to be looked at.

use std::collections::BTreeSet;

use cverify_analysis::{FlowGraph, Liveness, VarSet};
use cverify_model::{Budget, Expr, LocationId, Process, ProcessId, Span, Stop, System, VarId};
use cverify_smt::{Executor, Flow, State, Symbols};
use indexmap::IndexSet;

use super::product::Product;

const PROCESS: ProcessId = ProcessId(0);

pub struct Machine<'a> {
    pub product: &'a Product,
    pub executor: Executor<'a>,
    /// Runs start at point 0 and never come back. There, variables that have an initial value mean nothing.
    pub points: Vec<CutPoint>,
    pub blocks: Vec<Block>,
    pub cut_points: Vec<bool>,
}

#[derive(Default)]
pub struct CutPoint {
    pub node: LocationId,
    pub span: Span,
    pub blocks: Vec<usize>,
    /// The variables whose values can still matter.
    pub live: VarSet,
}

/// Its expressions are over the variables before it and over symbols, which are its choices.
pub struct Block {
    pub to: usize,
    pub guard: Expr,
    /// For each mark, when the block raises it. There is at least one.
    pub marks: Vec<Expr>,
    /// The variables that it may change, with their new values.
    pub changes: Vec<(VarId, Expr)>,
    pub flow: Flow,
}

/// Which states between two loop heads a formula can tell apart.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Resolution {
    Nothing,
    /// Those where an atom is about to change or a choice is about to be made.
    Branching,
    Steps,
}

impl Block {
    pub fn after(&self, expr: Expr) -> Expr {
        self.flow.state.evaluate(expr)
    }

    /// The guard and the new values.
    pub fn expressions(&self) -> impl Iterator<Item = Expr> + '_ {
        [self.guard].into_iter().chain(self.changes.iter().map(|change| change.1))
    }
}

impl<'a> Machine<'a> {
    pub fn new(product: &'a Product, atoms: &[Expr], resolution: Resolution, budget: &Budget) -> Result<Self, Stop> {
        let system = &product.system;
        let observed: BTreeSet<VarId> = atoms.iter().flat_map(|atom| atom.variables()).collect();
        let is_cut = cut_points(&system.processes[PROCESS], &observed, resolution);
        let mut machine = Machine {
            product,
            executor: Executor::new(system, Symbols::default()),
            points: Vec::new(),
            blocks: Vec::new(),
            cut_points: is_cut.clone(),
        };
        let mut unmarked = State::arbitrary(system);
        product.marks.iter().for_each(|&mark| unmarked.set(mark, Expr::bool(false)));
        let mut nodes = IndexSet::from([LocationId(0)]);
        while let Some(&node) = nodes.get_index(machine.points.len()) {
            let start = if machine.points.is_empty() { State::initial(system) } else { unmarked.clone() };
            let mut point = CutPoint { node, span: system.processes[PROCESS].nodes[node].span, ..CutPoint::default() };
            for (to, flow) in machine.executor.block(PROCESS, node, Flow::new(start), &|node| is_cut[node]) {
                budget.spend(50)?;
                point.blocks.push(machine.blocks.len());
                machine.blocks.push(machine.block(nodes.insert_full(to).0, flow));
            }
            machine.points.push(point);
        }
        machine.find_live_variables(atoms, budget)?;
        Ok(machine)
    }

    pub fn system(&self) -> &'a System {
        &self.product.system
    }

    /// What a condition over the variables means at a cut point.
    pub fn at(&self, point: usize, condition: Expr) -> Expr {
        if point == 0 { State::initial(self.system()).evaluate(condition) } else { condition }
    }

    fn block(&self, to: usize, flow: Flow) -> Block {
        let mut marks: Vec<Expr> = self.product.marks.iter().map(|&mark| flow.state.get(mark)).collect();
        marks.resize(marks.len().max(1), Expr::bool(true));
        let variables = VarId::range(self.system().variables.len() - self.product.marks.len());
        let changes = variables.map(|id| (id, flow.state.get(id))).filter(|&(id, value)| value.as_var() != Some(id));
        Block { to, guard: self.executor.condition(&flow), marks, changes: changes.collect(), flow }
    }

    fn find_live_variables(&mut self, atoms: &[Expr], budget: &Budget) -> Result<(), Stop> {
        let mut liveness = Liveness::new(self.points.len(), &|_| true);
        for (from, point) in LocationId::enumerate(&self.points) {
            liveness.read(from, atoms.iter().copied());
            for Block { to, guard, marks, changes, .. } in point.blocks.iter().map(|&block| &self.blocks[block]) {
                liveness.read(from, marks.iter().chain([guard]).copied());
                liveness.step(from, LocationId::new(*to), changes.iter().map(|change| change.0), changes);
            }
        }
        self.points.iter_mut().zip(liveness.solve(LocationId(0), budget)?).for_each(|(point, live)| point.live = live);
        for block in &mut self.blocks {
            block.changes.retain(|(variable, _)| self.points[block.to].live.contains(*variable));
        }
        Ok(())
    }
}

/// A node can be passed over if it has one successor, in which the atoms are the same.
fn cut_points(process: &Process, observed: &BTreeSet<VarId>, resolution: Resolution) -> Vec<bool> {
    let (mut is_cut, outgoing) = (process.loop_heads(), process.outgoing());
    for (is_cut, edges) in is_cut.iter_mut().zip(outgoing) {
        let edges: Vec<_> = edges.into_iter().map(|edge| &process.edges[edge]).collect();
        let is_determined = match edges[..] {
            [only] => only.guard.is_true(),
            [first, second] => first.guard == !second.guard,
            _ => false,
        };
        let is_quiet =
            edges.iter().all(|edge| edge.inputs.is_empty() && !edge.writes().any(|it| observed.contains(&it)));
        *is_cut |= match resolution {
            Resolution::Nothing => false,
            Resolution::Branching => !(is_determined && is_quiet),
            Resolution::Steps => true,
        };
    }
    is_cut
}
