//! Seeded random systems and queries over two-bit data.

use cverify_model::{
    Access, BinaryOp, Ctl, DeadEnds, Edge, Expr, Goal, LocationId, Ltl, Node, NodeKind, Path, Process, Query, Sort,
    System, VarId,
};
use fastrand::Rng;

use super::build::declare;

const WIDTH: u32 = 2;
const SCALAR: Sort = Sort::Bits(WIDTH);
const ARRAY: Sort = Sort::Array { index: 1, element: WIDTH };

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Logic {
    /// Any goal but [`Goal::Leak`].
    Safety,
    Ctl,
    Ltl,
    /// CTL*.
    Starred,
}

/// What a generated system and query may have.
#[derive(Clone, Debug)]
pub struct Shape {
    pub most_processes: usize,
    pub arrays: bool,
    /// Systems without [`System::has_exact_fairness`].
    pub inexact_fairness: bool,
}

impl Default for Shape {
    fn default() -> Shape {
        Shape { most_processes: 3, arrays: true, inexact_fairness: false }
    }
}

pub(super) fn question(rng: &mut Rng, logic: Logic, shape: &Shape) -> (System, Query) {
    let next = rng.u8(..3) == 0;
    let mut maker = Maker { rng, shape, system: System::default(), globals: Vec::new(), array: None };
    maker.declare_globals();
    let atoms: Vec<Expr> = (0..3).map(|_| maker.comparison(&[])).collect();
    let query = match logic {
        Logic::Safety => {
            let goals = [Goal::Error, Goal::State(atoms[0].and(atoms[1])), Goal::Deadlock, Goal::Race];
            Query::Safety(pick(maker.rng, &goals))
        }
        Logic::Ctl => Query::Ctl(random_ctl(maker.rng, &atoms, 3, next)),
        Logic::Starred => Query::Ctl(random_starred(maker.rng, &atoms, 2, next)),
        Logic::Ltl => Query::Ltl(random_ltl(maker.rng, &atoms, 3, next)),
    };
    // A `Run` cannot show that a dead end repeats and the run then goes on, or stops. Only `X` can tell.
    let counts_steps = next && logic != Logic::Safety;
    maker.add_processes(&query, counts_steps);
    if logic != Logic::Safety {
        maker.add_fairness(counts_steps && logic != Logic::Ctl);
    }
    if logic == Logic::Ctl && maker.rng.u8(..4) == 0 {
        maker.system.dead_ends = DeadEnds::Stop;
    }
    (maker.system, query)
}

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

pub fn random_ctl(rng: &mut Rng, atoms: &[Expr], depth: u32, next: bool) -> Ctl {
    if depth == 0 || (depth < 3 && rng.u8(..3) == 0) {
        return Ctl::Atom(pick(rng, atoms));
    }
    let choice = rng.u8(..if next { 13 } else { 9 });
    let mut operand = || random_ctl(rng, atoms, depth - 1, next);
    match choice {
        0 => !operand(),
        1 => operand().and(operand()),
        2 => operand().implies(operand()),
        3 => operand().ef(),
        4 => operand().ag(),
        5 => operand().eg(),
        6 => operand().af(),
        7 => operand().eu(operand()),
        8 => operand().au(operand()),
        9 | 10 => operand().ex(),
        _ => operand().ax(),
    }
}

/// With quantifiers nested at most `depth` deep.
pub fn random_starred(rng: &mut Rng, atoms: &[Expr], depth: u32, next: bool) -> Ctl {
    if depth == 0 || (depth < 2 && rng.bool()) {
        return Ctl::Atom(pick(rng, atoms));
    }
    let operands = [(); 3].map(|()| random_starred(rng, atoms, depth - 1, next));
    let shape = random_ltl(rng, &[0, 1, 2].map(Path::leaf), 3, next);
    (if rng.bool() { Ctl::exists } else { Ctl::for_all })(&shape, &operands)
}

/// A formula over the atoms, nested at most `depth` deep.
pub fn random_ltl(rng: &mut Rng, atoms: &[Expr], depth: u32, next: bool) -> Ltl {
    if depth == 0 || (depth < 3 && rng.u8(..3) == 0) {
        return Ltl::Atom(pick(rng, atoms));
    }
    let choice = rng.u8(..if next { 13 } else { 10 });
    let mut operand = || random_ltl(rng, atoms, depth - 1, next);
    match choice {
        0 => !operand(),
        1 => operand().and(operand()),
        2 => operand().implies(operand()),
        3..=5 => operand().eventually(),
        6 | 7 => operand().always(),
        8 => operand().until(operand()),
        9 => operand().release(operand()),
        _ => operand().next(),
    }
}

struct Maker<'a> {
    rng: &'a mut Rng,
    shape: &'a Shape,
    system: System,
    globals: Vec<Expr>,
    array: Option<Expr>,
}

impl Maker<'_> {
    fn one_in(&mut self, count: u32) -> bool {
        self.rng.u32(..count) == 0
    }

    fn declare(&mut self, sort: Sort) -> Expr {
        let initial = (!self.one_in(10)).then(|| self.rng.u128(..2));
        declare(&mut self.system, sort, initial)
    }

    fn declare_globals(&mut self) {
        self.globals = (0..self.rng.usize(1..=4)).map(|_| self.declare(SCALAR)).collect();
        self.array = (self.shape.arrays && self.one_in(3)).then(|| self.declare(ARRAY));
    }

    fn constant(&mut self) -> Expr {
        Expr::bits(pick(self.rng, &[0, 0, 1, 1, 2, 3]), WIDTH)
    }

    fn variable(&mut self, locals: &[Expr]) -> Expr {
        let is_local = !locals.is_empty() && self.one_in(3);
        pick(self.rng, if is_local { locals } else { &self.globals })
    }

    fn index(&mut self, locals: &[Expr]) -> Expr {
        (if self.rng.bool() { self.constant() } else { self.variable(locals) }).extract(0, 1)
    }

    fn operand(&mut self, locals: &[Expr]) -> Expr {
        match self.array.filter(|_| self.one_in(4)) {
            Some(array) => array.select(self.index(locals)),
            _ => self.variable(locals),
        }
    }

    fn value(&mut self, locals: &[Expr]) -> Expr {
        match self.rng.u8(..10) {
            0..=4 => self.constant(),
            5 | 6 => self.operand(locals),
            7 | 8 => self.operand(locals) + Expr::bits(1, WIDTH),
            _ => {
                let op = pick(self.rng, &[BinaryOp::Sub, BinaryOp::Xor, BinaryOp::And, BinaryOp::Mul]);
                Expr::binary(op, self.operand(locals), self.operand(locals))
            }
        }
    }

    fn comparison(&mut self, locals: &[Expr]) -> Expr {
        let op = pick(self.rng, &[BinaryOp::Eq, BinaryOp::Eq, BinaryOp::Eq, BinaryOp::Ult, BinaryOp::Slt]);
        let right = if self.one_in(5) { self.operand(locals) } else { self.constant() };
        let comparison = Expr::binary(op, self.operand(locals), right);
        if self.rng.bool() { comparison } else { !comparison }
    }

    fn add_processes(&mut self, query: &Query, counts_steps: bool) {
        let count = self.rng.usize(1..=self.shape.most_processes).max(self.rng.usize(1..=self.shape.most_processes));
        for number in 0..count {
            let mut process = match self.system.processes.last().cloned() {
                Some(previous) if self.one_in(3) => self.symmetric_to(previous),
                _ => self.process(query, counts_steps),
            };
            process.name = format!("p{number}");
            self.system.processes.push(process);
        }
    }

    /// The same code over locals of its own.
    fn symmetric_to(&mut self, mut process: Process) -> Process {
        let Some(&original) = process.locals.first() else { return process };
        let copy = self.declare(SCALAR);
        let id = VarId::new(self.system.variables.len() - 1);
        let mut rename = |expr: Expr| expr.substitute_variables(|variable| (variable == original).then_some(copy));
        process.locals = vec![id];
        for edge in &mut process.edges {
            edge.map_expressions(&mut rename);
            edge.assignments.iter_mut().filter(|(target, _)| *target == original).for_each(|(target, _)| *target = id);
        }
        process.nodes.iter_mut().flat_map(|node| &mut node.accesses).for_each(|it| it.map_expressions(&mut rename));
        process
    }

    fn process(&mut self, query: &Query, counts_steps: bool) -> Process {
        let locals: Vec<Expr> = (0..self.rng.usize(..2)).map(|_| self.declare(SCALAR)).collect();
        let mut process =
            Process { locals: locals.iter().filter_map(|it| it.as_var()).collect(), ..Process::default() };
        let length = self.rng.usize(1..=4);
        process.nodes = (0..length).map(|number| self.node(number == 0, query, &locals)).collect();
        let exits = self.one_in(5);
        let kind = if exits { NodeKind::ProgramEnd } else { NodeKind::Idle };
        process.nodes.push(Node { kind, exclusive: exits, ..Node::default() });
        for from in LocationId::range(length) {
            self.add_edges(&mut process, from, &locals, counts_steps);
        }
        if matches!(query, Query::Safety(goal) if *goal == Goal::Error || self.one_in(10)) {
            let error = LocationId::push(&mut process.nodes, Node { kind: NodeKind::Error, ..Node::default() });
            let guard = self.comparison(&locals).and(self.comparison(&locals));
            process.edges.push(Edge { guard, optional: true, ..Edge::new(LocationId::new(length - 1), error) });
        }
        process
    }

    fn node(&mut self, is_first: bool, query: &Query, locals: &[Expr]) -> Node {
        let exclusive = !is_first && self.one_in(5);
        let kind = match self.rng.u8(..10) {
            0..=2 => NodeKind::Waiting,
            3 if !exclusive => NodeKind::Idle,
            _ => NodeKind::Plain,
        };
        let accesses = matches!(query, Query::Safety(Goal::Race)) && self.rng.bool();
        let accesses = accesses.then(|| self.access(exclusive, locals)).into_iter().collect();
        Node { kind, exclusive, accesses, ..Node::default() }
    }

    fn access(&mut self, exclusive: bool, locals: &[Expr]) -> Access {
        let (object, index) = match self.array.filter(|_| self.rng.bool()) {
            Some(array) => (array, Some(self.index(locals))),
            _ => (self.variable(&[]), None),
        };
        Access {
            relaxed: false,
            continues: false,
            ordering: Default::default(),
            intended: false,
            variable: object.as_var().expect("objects are variables"),
            index,
            condition: if self.one_in(4) { self.comparison(locals) } else { Expr::bool(true) },
            writes: !self.one_in(3),
            atomic: exclusive || self.one_in(6),
            name: format!("{object:?}"),
        }
    }

    fn add_edges(&mut self, process: &mut Process, from: LocationId, locals: &[Expr], counts_steps: bool) {
        let nodes = process.nodes.len();
        let loops = from.index() + 2 == nodes && self.rng.bool();
        let onward = LocationId(if loops { 0 } else { from.0 + 1 });
        let elsewhere = LocationId::new(self.rng.usize(..nodes));
        let blocks = process.nodes[from].kind != NodeKind::Plain;
        let (always, condition) = (Expr::bool(true), self.comparison(locals));
        let branches = match self.rng.u8(..10) {
            0 | 1 if blocks => vec![(onward, condition, false), (elsewhere, self.comparison(locals), false)],
            2 | 3 if blocks && !counts_steps => vec![(onward, condition, false), (elsewhere, always, true)],
            _ if blocks => vec![(onward, condition, false)],
            0 => vec![(onward, condition, false)],
            1 => vec![(onward, always, false), (elsewhere, always, false)],
            2..=4 => vec![(onward, condition, false), (elsewhere, !condition, false)],
            _ => vec![(onward, always, false)],
        };
        for (to, guard, optional) in branches {
            let mut edge = Edge { guard, optional, ..Edge::new(from, to) };
            for _ in 0..pick(self.rng, &[0, 1, 1, 1, 1, 2]) {
                self.add_assignment(&mut edge, locals, blocks);
            }
            process.edges.push(edge);
        }
    }

    fn add_assignment(&mut self, edge: &mut Edge, locals: &[Expr], blocks: bool) {
        let mut value = self.value(locals);
        if edge.inputs.is_empty() && self.one_in(8) {
            edge.inputs.push(SCALAR);
            value = Expr::input(0, SCALAR);
            if !blocks && self.rng.bool() {
                edge.guard = edge.guard.and(value.ule(self.value(locals)));
            }
        }
        let (target, value) = match self.array.filter(|_| self.one_in(4)) {
            Some(array) => (array, array.store(self.index(locals), value)),
            _ => (self.variable(locals), value),
        };
        let target = target.as_var().expect("targets are variables");
        if edge.assigned(target).is_none() {
            edge.assignments.push((target, value));
        }
    }

    fn add_fairness(&mut self, weak_only: bool) {
        self.system.fairness.weak = !self.one_in(3);
        self.system.fairness.weak &= self.shape.inexact_fairness || self.system.has_exact_fairness();
        if !weak_only && self.one_in(4) {
            self.system.fairness.recurring = (0..self.rng.usize(1..=2)).map(|_| self.comparison(&[])).collect();
        }
    }
}
