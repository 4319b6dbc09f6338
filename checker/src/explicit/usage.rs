//! Which processes use each variable, and which variables the query looks at.

use cverify_model::{Edge, Expr, Goal, NodeKind, Process, ProcessId, Query, System, VarId};

pub struct Usage {
    /// The variables whose values matter in every state.
    pub observed: Vec<bool>,
    /// Whether it matters in which state the program ends.
    observes_end: bool,
    readers: Vec<Vec<ProcessId>>,
    users: Vec<Vec<ProcessId>>,
    /// Every expression that is evaluated and belongs to no edge.
    pub watched: Vec<Expr>,
}

impl Usage {
    /// Without a query, every variable is observed.
    pub fn new(system: &System, query: Option<&Query>) -> Usage {
        let count = system.variables.len();
        let mut watched = query.map_or_else(|| VarId::range(count).map(|id| system.var(id)).collect(), Query::atoms);
        watched.extend(&system.fairness.recurring);
        watched.extend(system.heap.iter().flat_map(|heap| heap.variables()).map(|variable| system.var(variable)));
        let mut observed = vec![false; count];
        watched.iter().flat_map(|expr| expr.variables()).for_each(|variable| observed[variable] = true);
        let (mut readers, mut users) = (vec![Vec::new(); count], vec![Vec::new(); count]);
        let mut in_accesses = Vec::new();
        for (id, process) in ProcessId::enumerate(&system.processes) {
            let add = |list: &mut Vec<ProcessId>| list.extend((list.last() != Some(&id)).then_some(id));
            let known = in_accesses.len();
            in_accesses.extend(access_expressions(process).flat_map(Expr::variables));
            for variable in process.edges.iter().flat_map(Edge::reads).chain(in_accesses[known..].iter().copied()) {
                add(&mut readers[variable]);
                add(&mut users[variable]);
            }
            process.edges.iter().flat_map(Edge::writes).for_each(|variable| add(&mut users[variable]));
            watched.extend(access_expressions(process));
        }
        // A step of one process can then start or end a race of two others.
        in_accesses.into_iter().for_each(|variable| observed[variable] |= readers[variable].len() > 1);
        Usage { observed, observes_end: matches!(query, Some(Query::Safety(Goal::Leak))), readers, users, watched }
    }

    /// Whether nothing but the process reads the variable.
    pub fn is_read_only_by(&self, variable: VarId, process: ProcessId) -> bool {
        !self.observed[variable] && self.readers[variable].iter().all(|&reader| reader == process)
    }

    pub fn is_read(&self, variable: VarId) -> bool {
        self.observed[variable] || !self.readers[variable].is_empty()
    }

    pub fn is_shared(&self, variable: VarId) -> bool {
        self.users[variable].len() > 1
    }

    pub fn is_visible(&self, process: &Process, edge: &Edge) -> bool {
        let may_end = || process.nodes[edge.to].kind != NodeKind::Plain;
        edge.writes().any(|variable| self.observed[variable]) || (self.observes_end && may_end())
    }
}

pub fn access_expressions(process: &Process) -> impl Iterator<Item = Expr> + '_ {
    let accesses = process.nodes.iter().flat_map(|node| &node.accesses);
    accesses.flat_map(|access| access.index.into_iter().chain([access.condition]))
}
