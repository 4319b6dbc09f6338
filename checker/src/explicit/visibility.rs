//! What the query, and other processes, can see of a step.

use cverify_analysis::Usage;
use cverify_model::{Edge, Expr, Goal, NodeKind, Process, ProcessId, Query, System, VarId};

pub struct Visibility {
    /// The variables whose values matter in every state.
    pub observed: Vec<bool>,
    /// Whether it matters in which state the program ends.
    observes_end: bool,
    usage: Usage,
    /// Every expression that is evaluated and belongs to no edge.
    pub watched: Vec<Expr>,
}

impl Visibility {
    /// Without a query, every variable is observed.
    pub fn new(system: &System, query: Option<&Query>) -> Visibility {
        let count = system.variables.len();
        let mut watched = query.map_or_else(|| VarId::range(count).map(|id| system.var(id)).collect(), Query::atoms);
        watched.extend(&system.fairness.recurring);
        watched.extend(system.heap.iter().flat_map(|heap| heap.variables()).map(|variable| system.var(variable)));
        let mut observed = vec![false; count];
        watched.iter().flat_map(|expr| expr.variables()).for_each(|variable| observed[variable] = true);
        let usage = Usage::of(system);
        for expr in system.processes.iter().flat_map(Process::access_expressions) {
            // A step of one process can then start or end a race of two others.
            expr.variables().into_iter().for_each(|variable| observed[variable] |= usage.readers[variable].len() > 1);
            watched.push(expr);
        }
        Visibility { observed, observes_end: matches!(query, Some(Query::Safety(Goal::Leak))), usage, watched }
    }

    /// Whether nothing but the process reads the variable.
    pub fn is_read_only_by(&self, variable: VarId, process: ProcessId) -> bool {
        !self.observed[variable] && !self.usage.is_read_by_others(variable, process)
    }

    pub fn is_read(&self, variable: VarId) -> bool {
        self.observed[variable] || !self.usage.readers[variable].is_empty()
    }

    pub fn is_shared(&self, variable: VarId) -> bool {
        self.usage.is_shared(variable)
    }

    pub fn is_visible(&self, process: &Process, edge: &Edge) -> bool {
        let may_end = || process.nodes[edge.to].kind != NodeKind::Plain;
        edge.writes().any(|variable| self.observed[variable]) || (self.observes_end && may_end())
    }
}
