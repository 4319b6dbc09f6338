//! Turns a question into edges and variables, so that engines need to know nothing of marks or faults.
//!
//! That a process is at one of some nodes becomes a boolean variable, set by the edges that enter and leave them.

use rustc_hash::FxHashMap;

use crate::inline::{Inlined, Notes, START, bookkeeping};
use crate::{Flat, Options, Question, wait_cycle};
use cverify_analysis::Usage;
use cverify_model::expr::Substitution;
use cverify_model::{
    Edge, Expr, Fairness, Goal, Kind, LocationId, Mark, MarkId, Model, Node, NodeKind, Process, ProcessId, Query, Sort,
    VarId, Variable,
};

pub fn observe(model: &Model, inlined: Inlined, question: &Question, options: &Options) -> Flat {
    let Inlined { flat, notes, numbers } = inlined;
    let started =
        flat.started.iter().map(|started| started.map_or(Expr::bool(true), |it| flat.system.var(it))).collect();
    let mut observer = Observer { model, flat, notes, started };
    observer.flat.query = match question {
        Question::Faults(check) => {
            observer.fail_where(|node, notes| {
                let faults = notes.faults.iter().filter(|fault| check.is_violated_by(fault.kind));
                Expr::any(faults.map(|fault| fault.condition))
                    .and(Expr::bool(!options.ignored_sites.contains(&node.span)))
            });
            Query::Safety(Goal::Error)
        }
        Question::Never(bad) => Query::Safety(Goal::State(observer.fail_at_marks(*bad))),
        Question::Deadlock => Query::Safety(Goal::Deadlock),
        Question::WaitCycle => {
            observer.fail_in_wait_cycles(&numbers);
            Query::Safety(Goal::Error)
        }
        Question::Race => Query::Safety(Goal::Race),
        Question::Leak => Query::Safety(Goal::Leak),
        Question::Ctl(formula) => Query::Ctl(formula.clone()),
        Question::Ltl(formula) => Query::Ltl(formula.clone()),
        Question::StateSpace => Query::Ctl(cverify_model::Ctl::Atom(Expr::bool(true))),
    };
    if matches!(observer.flat.query, Query::Safety(_)) {
        observer.flat.system.fairness = Fairness::default();
    }
    observer.replace_control();
    let mut flat = observer.flat;
    if let Query::Safety(Goal::State(bad)) = flat.query {
        flat.query = Query::Safety(Goal::Error);
        fail_on_entering(&mut flat, bad);
    }
    forget_what_is_not_asked(&mut flat, options);
    if *question == Question::StateSpace {
        let Usage { readers, writers } = Usage::of(&flat.system);
        let visible = VarId::enumerate(&flat.system.variables).filter(|(_, variable)| !variable.hidden);
        let is_used = |&id: &VarId| !readers[id].is_empty() || !writers[id].is_empty();
        flat.pinned = visible.map(|(id, _)| id).filter(is_used).collect();
    }
    flat
}

fn forget_what_is_not_asked(flat: &mut Flat, options: &Options) {
    let goal = if let Query::Safety(goal) = flat.query { Some(goal) } else { None };
    for process in &mut flat.system.processes {
        for node in &mut process.nodes {
            if goal != Some(Goal::Race) {
                node.accesses.clear();
            }
            if node.kind == NodeKind::Waiting && goal.is_some_and(|goal| goal != Goal::Deadlock) {
                node.kind = NodeKind::Plain;
            }
            if node.cut.is_some() && goal.is_some() && options.cuts_are_errors {
                node.kind = NodeKind::Error;
            }
        }
        process.edges.retain(|edge| process.nodes[edge.from].kind != NodeKind::Error);
        // Engines stop at the program's end, and would miss an edge from there to an error. The node stays exclusive.
        for edge in &process.edges {
            let from = &mut process.nodes[edge.from];
            if from.kind == NodeKind::ProgramEnd {
                from.kind = NodeKind::Plain;
            }
        }
    }
}

/// Adds, beside each edge that can make `bad` true, one that leads to an error when it does.
fn fail_on_entering(flat: &mut Flat, bad: Expr) {
    let variables = bad.variables();
    for (number, process) in flat.system.processes.iter_mut().enumerate() {
        let error = add_error_node(process);
        let changing = process.edges.iter().filter(|edge| edge.writes().any(|variable| variables.contains(&variable)));
        let mut failing: Vec<Edge> = changing
            .map(|edge| Edge {
                to: error,
                guard: edge.guard.and(edge.before(bad)),
                assignments: Vec::new(),
                optional: true,
                ..edge.clone()
            })
            .collect();
        if number == 0 {
            failing.push(error_edge(START, error, bad));
        }
        process.edges.extend(failing);
    }
}

fn add_error_node(process: &mut Process) -> LocationId {
    LocationId::push(&mut process.nodes, Node { kind: NodeKind::Error, ..Node::default() })
}

fn error_edge(from: LocationId, error: LocationId, guard: Expr) -> Edge {
    Edge { guard, optional: true, ..Edge::new(from, error) }
}

struct Observer<'a> {
    model: &'a Model,
    flat: Flat,
    notes: Vec<Vec<Notes>>,
    started: Vec<Expr>,
}

impl Observer<'_> {
    /// Adds an edge to an error from each node, guarded by the node's condition.
    fn fail_where(&mut self, condition: impl Fn(&Node, &Notes) -> Expr) {
        for ((process, notes), started) in self.flat.system.processes.iter_mut().zip(&self.notes).zip(&self.started) {
            let error = add_error_node(process);
            for (node, notes) in LocationId::enumerate(notes).filter(|(node, _)| *node != START || started.is_true()) {
                let guard = condition(&process.nodes[node], notes);
                if !guard.is_false() {
                    process.edges.push(error_edge(node, error, guard));
                }
            }
        }
    }

    /// A cycle of waits lasts for ever, so it is enough that one of its threads can step to an error.
    fn fail_in_wait_cycles(&mut self, numbers: &[Expr]) {
        if !wait_cycle::is_possible(self.model, &self.flat.system, &self.notes) {
            return;
        }
        let waits: Vec<_> = ProcessId::range(numbers.len()).map(|id| self.waits(id)).collect();
        let awaits = |one: usize, other: usize| {
            let cases = waits[one].iter().map(|wait| wait.1.and(wait.2.equals(numbers[other])));
            Expr::any(cases).and(self.started[other])
        };
        let waiting: Vec<_> = (0..waits.len()).filter(|&process| !waits[process].is_empty()).collect();
        let awaits: Vec<Vec<_>> =
            waiting.iter().map(|&one| waiting.iter().map(|&other| awaits(one, other)).collect()).collect();
        for (&id, closes) in waiting.iter().zip(wait_cycle::cycles_by_first_member(awaits)) {
            let process = &mut self.flat.system.processes[id];
            let error = add_error_node(process);
            process.edges.extend(waits[id].iter().map(|wait| error_edge(wait.0, error, closes)));
        }
    }

    /// Each node at which the process may await a thread, that it is blocked there, and that thread's number.
    fn waits(&mut self, id: ProcessId) -> Vec<(LocationId, Expr, Expr)> {
        let nodes = LocationId::enumerate(&self.notes[id]).filter_map(|(node, notes)| Some((node, notes.awaited?)));
        let mut nodes: Vec<_> = nodes.collect();
        nodes.retain(|(node, _)| self.flat.system.processes[id].nodes[*node].kind == NodeKind::Waiting);
        let wait = |(node, awaited): (LocationId, cverify_model::Awaited)| {
            let is_blocked = !self.flat.system.processes[id].is_ready(node);
            (node, self.at_nodes(id, "waiting", |other| other == node).and(is_blocked), awaited.thread)
        };
        nodes.into_iter().map(wait).collect()
    }

    /// Turns the cases of `bad` that name one mark into edges at its nodes, and returns the other cases.
    fn fail_at_marks(&mut self, bad: Expr) -> Expr {
        let mut sites: Vec<(MarkId, Expr)> = Vec::new();
        let mut rest = Vec::new();
        for case in (!bad).conjuncts().into_iter().map(|negated| !negated) {
            let (controls, data): (Vec<Expr>, Vec<Expr>) =
                case.conjuncts().into_iter().partition(|part| part.has_control());
            // Another thread's atomic section would hide its values from an edge of this one.
            let is_own = data.is_empty() || self.started.len() == 1;
            match controls.iter().map(|control| control.kind()).collect::<Vec<_>>()[..] {
                [Kind::At(mark)] if is_own && !self.is_spawned_at(mark) => sites.push((mark, Expr::all(data))),
                _ => rest.push(case),
            }
        }
        self.fail_where(|_, notes| {
            Expr::any(sites.iter().filter(|(mark, _)| notes.marks.contains(mark)).map(|site| site.1))
        });
        Expr::any(rest)
    }

    /// Whether a thread is at the mark as soon as it is started, though it may never get to take a step.
    fn is_spawned_at(&self, mark: MarkId) -> bool {
        let mut processes = self.notes.iter().zip(&self.started);
        processes.any(|(notes, started)| !started.is_true() && notes[START].marks.contains(&mark))
    }

    /// Replaces marks and the program's end by variables.
    fn replace_control(&mut self) {
        let in_edges = self.flat.system.edges().flat_map(Edge::expressions);
        let mentioning = in_edges.chain(self.flat.observations()).filter(|expr| expr.has_control());
        let leaves: std::collections::BTreeSet<Expr> =
            mentioning.flat_map(Expr::leaves).filter(|leaf| leaf.has_control()).collect();
        if leaves.is_empty() {
            return;
        }
        let meaning = |leaf: Expr| match leaf.kind() {
            Kind::At(mark) => (leaf, self.at_mark(mark)),
            Kind::Terminated => (leaf, self.has_ended()),
            _ => (leaf, Expr::zero(leaf.sort())),
        };
        let meanings: FxHashMap<Expr, Expr> = leaves.into_iter().map(meaning).collect();
        let mut substitution = Substitution::new(|leaf| meanings.get(&leaf).copied());
        self.flat.map_expressions(&mut |expr| if expr.has_control() { substitution.apply(expr) } else { expr });
    }

    fn at_mark(&mut self, mark: MarkId) -> Expr {
        let name = match &self.model.marks[mark] {
            Mark::Line(_, line) => format!("reach_{line}"),
            Mark::Label(label) => format!("reach_{label}"),
            Mark::Call(function) => format!("call_{function}"),
            Mark::Return(function) => format!("return_{function}"),
        };
        let mut cases = Vec::new();
        for process in ProcessId::range(self.started.len()) {
            let marked: Vec<bool> = self.notes[process].iter().map(|notes| notes.marks.contains(&mark)).collect();
            let at = self.at_nodes(process, &name, |node| marked.get(node.index()) == Some(&true));
            cases.push(if marked[START] { self.started[process].and(at) } else { at });
        }
        Expr::any(cases)
    }

    fn has_ended(&mut self) -> Expr {
        let (mut exits, mut rests) = (Vec::new(), Vec::new());
        for id in ProcessId::range(self.started.len()) {
            let process = &self.flat.system.processes[id];
            let kinds: Vec<NodeKind> = process.nodes.iter().map(|node| node.kind).collect();
            let is_unstarted = |node| node == START && !self.started[id].is_true();
            let mut idle: indexmap::IndexMap<Expr, Vec<LocationId>> = indexmap::IndexMap::new();
            for node in
                LocationId::range(kinds.len()).filter(|&node| kinds[node] == NodeKind::Idle && !is_unstarted(node))
            {
                idle.entry(!process.is_ready(node)).or_default().push(node);
            }
            let resting = idle
                .iter()
                .map(|(&blocked, nodes)| self.at_nodes(id, "idle", |node| nodes.contains(&node)).and(blocked));
            let resting = Expr::any(resting.collect::<Vec<_>>());
            rests.push(self.started[id].implies(resting));
            exits.push(self.at_nodes(id, "terminated", |node| kinds[node] == NodeKind::ProgramEnd));
        }
        Expr::any(exits).or(Expr::all(rests))
    }

    /// A variable that is true while the process is at one of the nodes.
    fn at_nodes(&mut self, id: ProcessId, name: &str, is_member: impl Fn(LocationId) -> bool) -> Expr {
        if self.flat.system.processes[id].edges.iter().all(|edge| is_member(edge.from) == is_member(edge.to)) {
            return Expr::bool(is_member(START));
        }
        let initial = Some(Expr::bool(is_member(START)));
        let variable = self.flat.add_variable(Variable { initial, ..bookkeeping(name, Sort::Bool) }, None);
        let process = &mut self.flat.system.processes[id];
        process.locals.push(variable);
        for edge in process.edges.iter_mut().filter(|edge| is_member(edge.from) != is_member(edge.to)) {
            edge.assignments.push((variable, Expr::bool(is_member(edge.to))));
        }
        self.flat.system.var(variable)
    }
}
