//! All paths of a fixed number of steps, as one formula over the choices made along the way.
//!
//! A lasso is a path whose last moment equals an earlier one (Biere, Cimatti, Clarke and Zhu, "Symbolic model checking
//! without BDDs", 1999). A shorter lasso can be unrolled to any greater length, so one length stands for all below it.

use std::collections::BTreeMap;

use cverify_model::system::Control;
use cverify_model::{Budget, EdgeId, Expr, LocationId, Loop, ProcessId, Run, Sort, Step, Stop, System};
use cverify_smt::{Executor, Flow, Solution, State, Symbols};

use crate::automaton::Automaton;
use crate::tuning::bounded::{LONGEST_COMPARED, WORK_PER_BRANCH};

/// Alternatives, of which just one is true.
type OneOf<T> = BTreeMap<T, Expr>;

/// A state of the system, and of the automaton if there is one, in terms of the choices that led there.
#[derive(Clone)]
pub struct Moment {
    nodes: Vec<OneOf<LocationId>>,
    watcher: OneOf<usize>,
    pub state: State,
}

struct Move {
    /// Each edge with its inputs and the condition that it is the one taken.
    edges: Vec<(ProcessId, EdgeId, Vec<Expr>, Expr)>,
    stutters: Expr,
    /// What a fair cycle has to show: the automaton's marks and the recurring atoms.
    marks: Vec<Expr>,
    /// For each process that weak fairness covers: it moves, or could not.
    served: Vec<Expr>,
    /// No process is in an atomic section.
    is_open: Expr,
}

pub struct Path {
    pub moments: Vec<Moment>,
    moves: Vec<Move>,
    /// For each moment, that the choices lead there.
    pub reaches: Vec<Expr>,
}

/// A path with a chosen moment at which its loop begins.
pub struct Lasso {
    starts: Vec<Expr>,
    /// The path is a fair lasso.
    pub closes: Expr,
    /// It stutters only in the way that a [`Run`] can show: for ever.
    pub is_run: Expr,
    /// The path has no part that could be left out, so a shortest fair lasso may begin with it.
    pub is_irredundant: Expr,
}

fn add<T: Ord>(alternatives: &mut OneOf<T>, key: T, condition: Expr) {
    if !condition.is_false() {
        alternatives.entry(key).and_modify(|known| *known = known.or(condition)).or_insert(condition);
    }
}

fn settle<T: Ord>(mut alternatives: OneOf<T>) -> OneOf<T> {
    if alternatives.len() == 1 {
        for condition in alternatives.values_mut() {
            *condition = Expr::bool(true);
        }
    }
    alternatives
}

/// Conditions of which just one is true.
pub fn choice(symbols: &mut Symbols, count: usize) -> Vec<Expr> {
    let mut none_yet = Expr::bool(true);
    let next = |number| {
        let wanted = if number + 1 == count { Expr::bool(true) } else { symbols.fresh(Sort::Bool) };
        let chosen = none_yet.and(wanted);
        none_yet = none_yet.and(!wanted);
        chosen
    };
    (0..count).map(next).collect()
}

impl Moment {
    pub fn initial(system: &System) -> Moment {
        Moment::exact(&system.initial_control(), State::initial(system))
    }

    fn exact(control: &[LocationId], state: State) -> Moment {
        let nodes = control.iter().map(|&node| OneOf::from([(node, Expr::bool(true))])).collect();
        Moment { nodes, watcher: OneOf::from([(0, Expr::bool(true))]), state }
    }

    /// What it is under a solution that reaches it.
    pub fn under(&self, system: &System, solution: &Solution) -> Moment {
        let node = |nodes: &OneOf<LocationId>| nodes.iter().find(|(_, there)| solution.holds(**there)).map(|it| *it.0);
        let control: Vec<_> = self.nodes.iter().map(|nodes| node(nodes).expect("a process is somewhere")).collect();
        let value = |variable| solution.value(self.state.get(variable)).to_expr(system.variables[variable].sort);
        Moment::exact(&control, State::new(system, value))
    }

    /// The one whose condition is true.
    pub fn select(moments: &[Moment], conditions: &[Expr]) -> Moment {
        let mut nodes = vec![OneOf::new(); moments[0].nodes.len()];
        let mut state = moments[0].state.clone();
        for (moment, &chosen) in moments.iter().zip(conditions) {
            state.merge(&moment.state, |_, others, own| chosen.ite(own, others));
            for (merged, own) in nodes.iter_mut().zip(&moment.nodes) {
                for (&node, &there) in own.iter() {
                    add(merged, node, chosen.and(there));
                }
            }
        }
        Moment { nodes: nodes.into_iter().map(settle).collect(), watcher: moments[0].watcher.clone(), state }
    }

    fn equals(&self, other: &Moment) -> Expr {
        fn agree<T: Ord>(own: &OneOf<T>, theirs: &OneOf<T>) -> Expr {
            Expr::any(own.iter().filter_map(|(key, &here)| Some(here.and(*theirs.get(key)?))))
        }
        let nodes = self.nodes.iter().zip(&other.nodes).map(|(own, theirs)| agree(own, theirs));
        let control = Expr::all(nodes).and(agree(&self.watcher, &other.watcher));
        if control.is_false() { control } else { control.and(self.state.equals(&other.state)) }
    }

    /// Evaluates what `ask` says about the control state.
    fn ask(&self, system: &System, ask: impl FnOnce(&Control) -> Vec<Expr>) -> Vec<Expr> {
        // The conditions of the nodes are over initial values, so they must not be evaluated again.
        let mut conditions = Vec::new();
        let control = Control::encoded(system, |process, node| match self.nodes[process].get(&node) {
            Some(&there) if there.is_closed() => there,
            Some(&there) => {
                conditions.push(there);
                Expr::symbol(conditions.len() as u64 - 1, Sort::Bool)
            }
            None => Expr::bool(false),
        });
        let leaf = |leaf: Expr| match leaf.kind() {
            cverify_model::Kind::Symbol(number) => Some(conditions[number as usize]),
            _ => leaf.as_var().map(|variable| self.state.get(variable)),
        };
        ask(&control).into_iter().map(|answer| answer.substitute(leaf)).collect()
    }

    /// The automaton's transitions that can read this moment, with the condition that each can.
    pub fn readings<'a>(&self, automaton: &'a Automaton) -> Vec<(&'a crate::automaton::Transition, Expr)> {
        let all =
            self.watcher.iter().flat_map(|(&from, &there)| automaton.states[from].iter().map(move |it| (it, there)));
        all.map(|(transition, there)| {
            (transition, there.and(self.state.evaluate(automaton.condition(transition.guard))))
        })
        .filter(|(_, enabled)| !enabled.is_false())
        .collect()
    }
}

/// What a path may do.
#[derive(Clone, Copy)]
pub struct Rules<'a> {
    pub steps: usize,
    pub may_stutter: bool,
    pub automaton: Option<&'a Automaton>,
}

impl Path {
    pub fn new(executor: &mut Executor, start: &Moment, rules: Rules, budget: &Budget) -> Result<Path, Stop> {
        let mut path = Path { moments: vec![start.clone()], moves: Vec::new(), reaches: vec![Expr::bool(true)] };
        for at in 0..rules.steps {
            let (mut step, mut next) = Move::from(executor, &path.moments[at], rules.may_stutter);
            let mut possible = Expr::any(step.edges.iter().map(|edge| edge.3)).or(step.stutters);
            if let Some(automaton) = rules.automaton {
                possible = possible.and(step.watch(&mut executor.symbols, automaton, &path.moments[at], &mut next));
            }
            budget.spend(WORK_PER_BRANCH * (1 + step.edges.len() as u64))?;
            path.reaches.push(path.reaches[at].and(possible));
            path.moments.push(next);
            path.moves.push(step);
        }
        Ok(path)
    }

    /// That all its steps can be taken.
    pub fn is_whole(&self) -> Expr {
        self.reaches[self.moves.len()]
    }

    pub fn stutters_before(&self, moment: usize) -> Expr {
        Expr::any(self.moves[..moment].iter().map(|step| step.stutters))
    }

    /// That no two moments are equal and have equal `labels`.
    pub fn never_repeats(&self, labels: impl Fn(usize, usize) -> Expr) -> Expr {
        let compared = if self.moves.len() <= LONGEST_COMPARED { self.moments.len() } else { 0 };
        let pairs = (0..compared).flat_map(|later| (0..later).map(move |earlier| (earlier, later)));
        let repeats = |(earlier, later): (usize, usize)| match self.moments[earlier].equals(&self.moments[later]) {
            same if same.is_false() => same,
            same => same.and(labels(earlier, later)),
        };
        !Expr::any(pairs.map(repeats))
    }

    pub fn lasso(&self, symbols: &mut Symbols) -> Lasso {
        let (last, sample) = (self.moves.len(), &self.moves[0]);
        // The last alternative is that the loop begins past the path.
        let starts = choice(symbols, last + 1);
        // For each moment: whether the loop has begun, and what it has shown before.
        let mut shown = vec![vec![Expr::bool(false); 2 + sample.marks.len() + sample.served.len()]];
        shown[0][0] = starts[0];
        for (at, step) in self.moves.iter().enumerate() {
            let facts = [step.is_open].into_iter().chain(step.marks.iter().chain(&step.served).copied());
            let (in_loop, earlier) = (shown[at][0], &shown[at][1..]);
            let now = earlier.iter().zip(facts).map(|(earlier, fact)| earlier.or(in_loop.and(fact)));
            shown.push([in_loop.or(starts[at + 1])].into_iter().chain(now).collect());
        }
        let (was_open, (marks, served)) = (shown[last][1], shown[last][2..].split_at(sample.marks.len()));
        let is_fair = Expr::all(marks.iter().copied()).and(was_open.implies(Expr::all(served.iter().copied())));
        let returns = (0..last).map(|at| starts[at].and(self.moments[at].equals(&self.moments[last])));
        let stays = self.moves.windows(2).map(|pair| pair[0].stutters.implies(pair[1].stutters));
        let begins_stuttering = Expr::any(self.moves.iter().zip(&starts).map(|(step, start)| start.and(step.stutters)));
        let same_shown =
            |one: usize, other: usize| Expr::all(shown[one].iter().zip(&shown[other]).map(|it| it.0.equals(*it.1)));
        Lasso {
            closes: Expr::any(returns).and(is_fair),
            is_run: Expr::all(stays).and(self.moves[last - 1].stutters.implies(begins_stuttering)),
            is_irredundant: self.never_repeats(same_shown),
            starts,
        }
    }

    /// Adds the steps before a moment, and says whether none of them was a stutter.
    pub fn append_to(&self, run: &mut Run, moment: usize, solution: &Solution) -> bool {
        let length = run.steps.len();
        for (process, edge, inputs, _) in
            self.moves[..moment].iter().flat_map(|step| &step.edges).filter(|it| solution.holds(it.3))
        {
            let inputs = inputs.iter().map(|&input| solution.value(input)).collect();
            run.steps.push(Step { process: *process, edge: *edge, inputs });
        }
        run.steps.len() == length + moment
    }

    pub fn append_lasso_to(&self, run: &mut Run, lasso: &Lasso, solution: &Solution) {
        let start = run.steps.len() + lasso.starts.iter().take_while(|&&start| !solution.holds(start)).count();
        self.append_to(run, self.moves.len(), solution);
        run.lasso = Some(Loop { start: start.min(run.steps.len()), recurrent: false });
    }
}

impl Move {
    fn from(executor: &mut Executor, now: &Moment, may_stutter: bool) -> (Move, Moment) {
        let system = executor.system;
        let processes = || ProcessId::range(system.processes.len());
        let may_step = now.ask(system, |control| processes().map(|process| control.may_step(process)).collect());
        let can_stutter = now.ask(system, |control| vec![control.stutters()])[0].and(Expr::bool(may_stutter));
        let mut movers = Vec::new();
        for process in processes().filter(|&process| !may_step[process].is_false()) {
            let mut branches = Vec::new();
            for (&node, &there) in &now.nodes[process] {
                for branch in executor.fork(process, node, &Flow::new(now.state.clone())) {
                    branches.push((Expr::all([may_step[process], there, executor.condition(&branch.flow)]), branch));
                }
            }
            movers.extend((!branches.is_empty()).then_some((process, branches)));
        }
        let chosen = choice(&mut executor.symbols, movers.len() + usize::from(!can_stutter.is_false()));
        let stutters = chosen.last().map_or(Expr::bool(false), |&last| last.and(can_stutter));
        let (mut next, mut edges, mut moved) = (now.clone(), Vec::new(), vec![Expr::bool(false); may_step.len()]);
        for ((process, branches), chosen) in movers.into_iter().zip(chosen) {
            let (mut nodes, mut state) = (OneOf::new(), branches[0].1.flow.state.clone());
            now.nodes[process].iter().for_each(|(&node, &there)| add(&mut nodes, node, there.and(!chosen)));
            for (enabled, branch) in branches {
                add(&mut nodes, branch.to, chosen.and(enabled));
                state.merge(&branch.flow.state, |_, others, own| enabled.ite(own, others));
                edges.push((process, branch.edge, branch.inputs, chosen.and(enabled)));
            }
            next.state.merge(&state, |_, others, own| chosen.ite(own, others));
            (next.nodes[process], moved[process]) = (settle(nodes), chosen);
        }
        let is_open = Expr::all(may_step);
        let mut served = Vec::new();
        if system.fairness.weak && moved.len() > 1 {
            let ready = now.ask(system, |control| processes().map(|process| control.is_ready(process)).collect());
            served.extend(moved.into_iter().zip(ready).map(|(moved, ready)| moved.or(is_open.and(!ready))));
        }
        let marks = system.fairness.recurring.iter().map(|&atom| now.state.evaluate(atom)).collect();
        (Move { edges, stutters, marks, served, is_open }, next)
    }

    /// Lets the automaton read the moment that the move leaves, and returns the condition that it can.
    fn watch(&mut self, symbols: &mut Symbols, automaton: &Automaton, now: &Moment, next: &mut Moment) -> Expr {
        let readings = now.readings(automaton);
        let (mut watcher, mut marks) = (OneOf::new(), vec![Expr::bool(false); automaton.marks]);
        for (&(transition, enabled), chosen) in readings.iter().zip(choice(symbols, readings.len())) {
            add(&mut watcher, transition.to, chosen.and(enabled));
            for (_, mark) in marks.iter_mut().enumerate().filter(|(bit, _)| transition.marks >> bit & 1 == 1) {
                *mark = mark.or(chosen);
            }
        }
        let possible = Expr::any(watcher.values().copied());
        next.watcher = settle(watcher);
        self.marks.extend(marks);
        possible
    }
}
