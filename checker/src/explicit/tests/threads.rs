//! Random programs with what the reductions feed on: locks, private data, symmetry, and threads that main starts.

use cverify_model::{Access, Edge, Expr, LocationId, Node, NodeKind, Process, Sort, VarId};
use fastrand::Rng;

use super::*;
use crate::testing::build::{declare, edge};

const WIDTH: u32 = 2;

fn number(value: u128) -> Expr {
    Expr::bits(value, WIDTH)
}

struct Shared {
    data: Vec<Expr>,
    array: Expr,
    locks: Vec<Expr>,
    goal: Option<Goal>,
}

/// Writes one process, statement by statement.
struct Writer<'a> {
    rng: Rng,
    shared: &'a Shared,
    local: Expr,
    process: Process,
    exclusive: bool,
}

impl Writer<'_> {
    fn here(&self) -> LocationId {
        LocationId::new(self.process.nodes.len() - 1)
    }

    fn step(&mut self, kind: NodeKind, guard: Expr, assignments: &[(Expr, Expr)]) {
        let from = self.here();
        self.process.nodes[from].kind = kind;
        let to = LocationId::push(&mut self.process.nodes, Node { exclusive: self.exclusive, ..Node::default() });
        self.process.edges.push(edge((from.0, guard, assignments.to_vec(), to.0)));
    }

    fn assign(&mut self, target: Expr, value: Expr) {
        self.step(NodeKind::Plain, Expr::bool(true), &[(target, value)]);
    }

    fn access(&mut self, object: Expr, index: Option<Expr>, writes: bool) {
        let (here, variable) = (self.here(), object.as_var().unwrap());
        let node = &mut self.process.nodes[here];
        let condition = Expr::bool(true);
        let access = Access {
            variable,
            index,
            condition,
            writes,
            atomic: node.exclusive,
            relaxed: false,
            intended: false,
            continues: false,
            ordering: Default::default(),
            name: String::new(),
        };
        node.accesses.extend((self.shared.goal == Some(Goal::Race)).then_some(access));
    }

    fn test(&mut self, global: Expr, constant: Expr) -> Expr {
        let (own, shared) = (self.local.equals(constant), global.ult(constant + number(1)));
        [own, shared, own.and(shared), own.or(shared)][self.rng.usize(..4)]
    }

    fn block(&mut self, depth: u32, protected: Option<usize>) {
        (0..self.rng.usize(1..=2)).for_each(|_| self.statement(depth, protected));
    }

    fn statement(&mut self, depth: u32, protected: Option<usize>) {
        let Shared { data, array, locks, goal } = self.shared;
        let chosen = protected.filter(|_| self.rng.u8(..6) > 0).unwrap_or(self.rng.usize(..data.len()));
        let (global, local, constant) = (data[chosen], self.local, number(self.rng.u128(..3)));
        let index = if self.rng.u8(..3) == 0 { local } else { constant };
        match self.rng.u8(..if depth == 0 { 11 } else { 19 }) {
            0 | 1 => (self.access(global, None, false), self.assign(local, global)).1,
            2 | 3 => (self.access(global, None, true), self.assign(global, local + number(1))).1,
            4 => (self.access(*array, Some(index), false), self.assign(local, array.select(index))).1,
            5 => (self.access(*array, Some(index), true), self.assign(*array, array.store(index, number(1)))).1,
            6 => self.assign(local, local + number(1)),
            7 => self.assign(if index == local { local } else { global }, Expr::input(0, Sort::Bits(WIDTH))),
            8 => {
                let kind = if self.rng.bool() { NodeKind::Plain } else { NodeKind::Waiting };
                let guard = !self.test(global, constant);
                self.step(kind, guard, &[]);
            }
            9 | 10 if *goal == Some(Goal::Error) => {
                let guard = global.equals(constant).and(local.equals(number(self.rng.u128(1..4))));
                self.process.edges.push(Edge { guard, optional: true, ..Edge::new(self.here(), ERROR) });
                self.assign(local, number(0));
            }
            9 | 10 => self.assign(local, constant),
            11 | 12 => {
                let (fork, condition) = (self.here(), self.test(global, constant));
                self.step(NodeKind::Plain, condition, &[]);
                self.block(depth - 1, protected);
                let onward = if self.rng.u8(..4) == 0 { fork } else { self.here() };
                self.process.edges.push(Edge { guard: !condition, ..Edge::new(fork, onward) });
            }
            13 | 14 if !self.exclusive => {
                self.exclusive = true;
                self.assign(local, local);
                self.block(depth - 1, protected);
                self.exclusive = false;
                self.assign(local, local);
            }
            _ => {
                let lock = chosen % locks.len();
                self.step(NodeKind::Waiting, !locks[lock], &[(locks[lock], Expr::bool(true))]);
                self.block(depth - 1, Some(chosen));
                self.assign(locks[lock], Expr::bool(false));
            }
        }
    }

    fn finish(mut self, may_exit: bool) -> Process {
        let (last, first) = (self.here(), self.process.edges[0].to);
        match self.rng.u8(..6) {
            0 | 1 if !may_exit => self.process.edges.push(Edge::new(last, first)),
            0 | 1 => self.process.nodes[last] = Node { kind: NodeKind::ProgramEnd, exclusive: true, ..Node::default() },
            _ => self.process.nodes[last].kind = NodeKind::Idle,
        }
        self.process
    }
}

const ERROR: LocationId = LocationId(1);

fn writer<'a>(seed: u64, shared: &'a Shared, local: Expr, start: Expr) -> Writer<'a> {
    let kind = if shared.goal == Some(Goal::Error) { NodeKind::Error } else { NodeKind::Idle };
    let nodes = [NodeKind::Idle, kind, NodeKind::Plain].map(|kind| Node { kind, ..Node::default() }).into();
    let edges = vec![Edge { guard: start, ..Edge::new(LocationId(0), LocationId(2)) }];
    let process = Process { nodes, edges, ..Process::default() };
    Writer { rng: Rng::with_seed(seed), shared, local, process, exclusive: false }
}

fn program(rng: &mut Rng, goal: Option<Goal>) -> System {
    let mut system = System::default();
    let data = (0..4).map(|_| declare(&mut system, Sort::Bits(WIDTH), Some(0))).collect();
    let locks = (0..2).map(|_| declare(&mut system, Sort::Bool, Some(0))).collect();
    let array = declare(&mut system, Sort::Array { index: WIDTH, element: WIDTH }, Some(0));
    let shared = Shared { data, locks, array, goal };
    let mut main = writer(rng.u64(..), &shared, declare(&mut system, Sort::Bits(WIDTH), Some(0)), Expr::bool(true));
    let mut code = rng.u64(..);
    for _ in 0..rng.usize(2..=3) {
        code += rng.u64(..2);
        let [started, local] = [Sort::Bool, Sort::Bits(WIDTH)].map(|sort| declare(&mut system, sort, Some(0)));
        main.step(NodeKind::Plain, Expr::bool(true), &[(started, Expr::bool(true)), (local, number(rng.u128(..2)))]);
        let mut thread = writer(code, &shared, local, started);
        thread.block(2, None);
        system.processes.push(thread.finish(false));
    }
    main.block(1, None);
    system.processes.insert(0, main.finish(true));
    system
}

fn assert_agreement_and_gain(cases: impl Iterator<Item = (u64, System, Query)>, variants: &[Reductions]) {
    let counts = cases.map(|(seed, system, query)| assert_reductions_agree(seed, system, query, variants));
    let [plain, reduced] = counts.fold([0, 0], |sum, count| [sum[0] + count[0], sum[1] + count[1]]);
    assert!(reduced * 3 < plain * 2, "{reduced} states instead of {plain}");
}

#[test]
fn every_combination_of_reductions_gives_the_unreduced_safety_verdict() {
    let cases = seeds(60).map(|seed| {
        let mut rng = Rng::with_seed(seed);
        let first = Expr::var(VarId(0), Sort::Bits(WIDTH));
        let goals = [Goal::Error, Goal::Error, Goal::Deadlock, Goal::Race, Goal::State(first.equals(number(2)))];
        let goal = goals[rng.usize(..goals.len())];
        (seed, program(&mut rng, Some(goal)), Query::Safety(goal))
    });
    assert_agreement_and_gain(cases, &combinations().collect::<Vec<_>>());
}

#[test]
fn reductions_keep_ltl_verdicts_with_and_without_fairness() {
    let cases = seeds(60).map(|seed| {
        let mut rng = Rng::with_seed(seed);
        let mut system = program(&mut rng, None);
        let atoms = [0, 0, 1].map(|variable| system.var(VarId(variable)).equals(number(rng.u128(..3))));
        system.fairness.weak = rng.bool();
        system.fairness.recurring.extend((rng.u8(..4) == 0).then_some(!atoms[2]));
        (seed, system, Query::Ltl(testing::random_ltl(&mut rng, &atoms, 3, false)))
    });
    assert_agreement_and_gain(cases, &combinations().take(4).collect::<Vec<_>>());
}
