//! Strongly live variables: an assignment reads its operands only if its own target is live.
//!
//! Invariant: two states at a node that agree on the variables that are live there read the same values from then on.

use cverify_model::{Action, Budget, Expr, LocationId, Procedure, Process, Stop, VarId};
use roaring::RoaringBitmap;
use rustc_hash::FxHashSet;

use crate::FlowGraph;
use crate::tuning::SMALL;

#[derive(Clone, Debug, Default)]
pub struct VarSet(RoaringBitmap);

impl VarSet {
    pub fn contains(&self, variable: VarId) -> bool {
        self.0.contains(variable.0)
    }

    /// In ascending order.
    pub fn iter(&self) -> impl Iterator<Item = VarId> {
        self.0.iter().map(VarId)
    }

    pub fn include(&mut self, other: &VarSet) {
        self.0 |= &other.0;
    }

    pub fn without(&self, other: &VarSet) -> VarSet {
        VarSet(&self.0 - &other.0)
    }
}

impl FromIterator<VarId> for VarSet {
    fn from_iter<I: IntoIterator<Item = VarId>>(variables: I) -> VarSet {
        VarSet(variables.into_iter().map(|variable| variable.0).collect())
    }
}

struct Step {
    from: LocationId,
    to: LocationId,
    written: Vec<VarId>,
    /// The assignments whose targets are not known to be live.
    unread: Vec<(VarId, Expr)>,
}

/// The reads and steps of one control-flow graph, until they are [solved](Liveness::solve).
pub struct Liveness<'a> {
    is_tracked: &'a dyn Fn(VarId) -> bool,
    live: Vec<VarSet>,
    steps: Vec<Step>,
    /// The large subexpressions that have been read at a node. The assignments of a merged step share many.
    visited: FxHashSet<(LocationId, Expr)>,
}

impl<'a> Liveness<'a> {
    /// Only tracked variables are ever listed.
    pub fn new(nodes: usize, is_tracked: &'a dyn Fn(VarId) -> bool) -> Liveness<'a> {
        Liveness { is_tracked, live: vec![VarSet::default(); nodes], steps: Vec::new(), visited: FxHashSet::default() }
    }

    /// Guards and accesses are read. An assignment to a variable that `is_published` is read as well.
    pub fn of_process(process: &Process, is_published: impl Fn(VarId) -> bool) -> Liveness<'static> {
        let mut liveness = Liveness::new(process.nodes.len(), &|_| true);
        for (id, node) in LocationId::enumerate(&process.nodes) {
            liveness.read(id, node.accesses.iter().flat_map(|access| access.expressions()));
        }
        for edge in &process.edges {
            let published = edge.assignments.iter().filter(|(variable, _)| is_published(*variable));
            liveness.read(edge.from, published.map(|&(_, value)| value).chain([edge.guard]));
            liveness.step(edge.from, edge.to, edge.writes(), &edge.assignments);
        }
        liveness
    }

    /// Everything that the procedure evaluates is read. A call or a return also reads `outside`.
    pub fn of_procedure(procedure: &Procedure, outside: &VarSet, is_tracked: &'a dyn Fn(VarId) -> bool) -> Self {
        let mut liveness = Liveness::new(procedure.locations.len(), is_tracked);
        for (id, location) in LocationId::enumerate(&procedure.locations) {
            liveness.read(id, location.expressions());
        }
        for step in &procedure.transitions {
            liveness.read(step.from, step.expressions());
            if matches!(step.action, Action::Call { .. } | Action::Return { .. }) {
                liveness.live[step.from].include(outside);
            }
            if !matches!(step.action, Action::Return { .. }) {
                liveness.step(step.from, step.to, step.writes(), &[]);
            }
        }
        liveness
    }

    pub fn read(&mut self, node: LocationId, expressions: impl IntoIterator<Item = Expr>) {
        let mut parts = Vec::from_iter(expressions);
        while let Some(part) = parts.pop() {
            if let Some(variable) = part.as_var().filter(|&variable| (self.is_tracked)(variable)) {
                self.live[node].0.insert(variable.0);
            } else if part.has_variables() && (part.size() <= SMALL || self.visited.insert((node, part))) {
                parts.extend(part.kind().operands());
            }
        }
    }

    /// A step overwrites `written`, and reads the value of each of its `assignments` that is needed later.
    pub fn step(
        &mut self,
        from: LocationId,
        to: LocationId,
        written: impl Iterator<Item = VarId>,
        assignments: &[(VarId, Expr)],
    ) {
        self.steps.push(Step { from, to, written: written.collect(), unread: assignments.to_vec() });
    }

    /// The live variables at each node. Runs start at `entry`.
    pub fn solve(mut self, entry: LocationId, budget: &Budget) -> Result<Vec<VarSet>, Stop> {
        let position = Steps { liveness: &self, entry }.positions();
        let mut steps = std::mem::take(&mut self.steps);
        steps.sort_by_key(|step| std::cmp::Reverse(position[step.from]));
        let mut has_grown = true;
        while std::mem::take(&mut has_grown) {
            budget.spend(steps.len() as u64)?;
            for Step { from, to, written, unread } in &mut steps {
                let (mut after, known) = (self.live[*to].clone(), self.live[*from].0.len());
                self.read(*from, unread.extract_if(.., |(target, _)| after.contains(*target)).map(|(_, value)| value));
                for variable in written {
                    after.0.remove(variable.0);
                }
                self.live[*from].0 |= after.0;
                has_grown |= self.live[*from].0.len() > known;
            }
        }
        Ok(self.live)
    }
}

struct Steps<'a> {
    liveness: &'a Liveness<'a>,
    entry: LocationId,
}

impl FlowGraph for Steps<'_> {
    type Node = LocationId;

    fn node_count(&self) -> usize {
        self.liveness.live.len()
    }

    fn entry(&self) -> LocationId {
        self.entry
    }

    fn arcs(&self) -> impl Iterator<Item = (LocationId, LocationId)> {
        self.liveness.steps.iter().map(|step| (step.from, step.to))
    }
}
