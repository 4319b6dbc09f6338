use cverify_model::expr::mask;
use cverify_model::{
    ArrayValue, BinaryOp, Budget, Edge, EdgeId, Expr, LocationId, Node, Process, ProcessId, Scope, Sort, Stop, System,
    Value, VarId, Variable,
};
use fastrand::Rng;

use crate::{
    Answer, Application, Clause, Executor, Flow, Horn, Incremental, Netlist, Path, Prover, Solved, Solver, State,
    Symbols, solve_once,
};

/// Builds random expressions together with their values, which it works out without the constructors' help.
struct Generator {
    random: Rng,
    leaves: Vec<(Expr, Value)>,
    /// Subexpressions are used again, since most simplifications need equal operands.
    made: Vec<(Expr, Value)>,
}

const WIDTHS: [u32; 6] = [1, 3, 4, 8, 32, 128];

impl Generator {
    fn bits(&mut self, width: u32) -> u128 {
        let choices = [0, 1, 2, u128::MAX, 1 << (width - 1), self.random.u128(..), self.random.u128(..)];
        choices[self.random.usize(..choices.len())] & mask(width)
    }

    fn leaf(&mut self, sort: Sort) -> (Expr, Value) {
        let bits = self.bits(sort.width());
        let mut value = if sort.is_array() { ArrayValue::filled(bits).into() } else { Value::Scalar(bits) };
        if self.random.u8(..5) < 2 {
            return (Expr::constant(bits, sort), value);
        }
        if let Sort::Array { index, element } = sort {
            value.array_mut().set(self.bits(index), self.bits(element));
        }
        self.leaves.push((Expr::symbol(self.leaves.len() as u64, sort), value));
        self.leaves[self.leaves.len() - 1].clone()
    }

    fn scalar(&mut self, sort: Sort, depth: u32) -> (Expr, u128) {
        let (expr, value) = self.any(sort, depth);
        (expr, value.scalar())
    }

    fn any(&mut self, sort: Sort, depth: u32) -> (Expr, Value) {
        let earlier: Vec<_> = self.made.iter().filter(|(expr, _)| expr.sort() == sort).collect();
        if !earlier.is_empty() && self.random.u8(..4) == 0 {
            return earlier[self.random.usize(..earlier.len())].clone();
        }
        let made = match (self.random.u8(..8), sort) {
            _ if depth == 0 => self.leaf(sort),
            (0, _) => self.leaf(sort),
            (1, _) => {
                let (condition, truth) = self.scalar(Sort::Bool, depth - 1);
                let (then, otherwise) = (self.any(sort, depth - 1), self.any(sort, depth - 1));
                (condition.ite(then.0, otherwise.0), if truth == 1 { then.1 } else { otherwise.1 })
            }
            (_, Sort::Array { index, element }) => {
                let (array, mut value) = self.any(sort, depth - 1);
                let (at, cell) =
                    (self.scalar(Sort::Bits(index), depth - 1), self.scalar(Sort::Bits(element), depth - 1));
                value.array_mut().set(at.1, cell.1);
                (array.store(at.0, cell.0), value)
            }
            _ => {
                let (expr, bits) =
                    if sort == Sort::Bool { self.condition(depth - 1) } else { self.word(sort, depth - 1) };
                (expr, Value::Scalar(bits & mask(sort.width())))
            }
        };
        self.made.push(made.clone());
        made
    }

    fn binary(&mut self, ops: &[BinaryOp], left: Sort, right: Sort, depth: u32) -> (Expr, u128) {
        let op = ops[self.random.usize(..ops.len())];
        let (first, second) = (self.scalar(left, depth), self.scalar(right, depth));
        (Expr::binary(op, first.0, second.0), op.apply(first.1, second.1, right.width()))
    }

    fn condition(&mut self, depth: u32) -> (Expr, u128) {
        use BinaryOp::*;
        let compared = Sort::Bits(WIDTHS[self.random.usize(..WIDTHS.len())]);
        match self.random.u8(..5) {
            0 => {
                let (of, truth) = self.scalar(Sort::Bool, depth);
                (!of, !truth)
            }
            1 | 2 => self.binary(&[And, Or, Xor, Eq], Sort::Bool, Sort::Bool, depth),
            _ => self.binary(&[Eq, Ult, Slt], compared, compared, depth),
        }
    }

    fn word(&mut self, sort: Sort, depth: u32) -> (Expr, u128) {
        use BinaryOp::*;
        let (width, other) = (sort.width(), WIDTHS[self.random.usize(..WIDTHS.len())]);
        match self.random.u8(..9) {
            0 => {
                let (of, bits) = self.scalar(sort, depth);
                (!of, !bits)
            }
            1 | 2 => {
                let (of, bits) = self.scalar(Sort::Bits(other), depth);
                let low = self.random.u32(..=other.saturating_sub(width)) * self.random.u32(..2);
                match self.random.bool() {
                    _ if other >= width => (of.extract(low, width), bits >> low),
                    true => (of.zero_extend(width), bits),
                    false => (of.sign_extend(width), cverify_model::expr::signed(bits, other) as u128),
                }
            }
            3 if other < width => self.binary(&[Concat], Sort::Bits(width - other), Sort::Bits(other), depth),
            4 => {
                let (array, cells) = self.any(Sort::Array { index: 4, element: width }, depth);
                let (index, at) = self.scalar(Sort::Bits(4), depth);
                (array.select(index), cells.array().get(at))
            }
            5 | 6 => self.binary(&[Add, Sub], sort, sort, depth),
            _ => self.binary(&[And, Or, Xor, Mul, UDiv, SDiv, URem, SRem, Shl, LShr, AShr], sort, sort, depth),
        }
    }
}

fn random_expression(seed: u64) -> (Expr, Value, Vec<(Expr, Value)>) {
    let mut generator = Generator { random: Rng::with_seed(seed), leaves: Vec::new(), made: Vec::new() };
    let sort = [Sort::Bool, Sort::Bool, Sort::Bits(4), Sort::Bits(8), Sort::Bits(32)][seed as usize % 5];
    let (expr, value) = generator.any(sort, 1 + (seed / 5 % 4) as u32);
    (expr, value, generator.leaves)
}

#[test]
fn simplification_and_evaluation_keep_the_meaning() {
    for seed in 0..40_000 {
        let (expr, expected, leaves) = random_expression(seed);
        let value = expr.evaluate(&mut |leaf| leaves.iter().find(|(known, _)| *known == leaf).unwrap().1.clone());
        assert_eq!(value, expected, "seed {seed}: {expr:?}");
    }
}

#[test]
fn the_encoding_keeps_the_meaning() {
    for seed in 0..500 {
        let (expr, expected, leaves) = random_expression(seed);
        let mut solver = Solver::new(&Budget::default());
        for (leaf, value) in leaves.iter() {
            solver.assert(leaf.equals(value.to_expr(leaf.sort())));
        }
        let result = Expr::symbol(1 << 20, expr.sort());
        solver.assert(result.equals(expr));
        assert_eq!(solver.check(&[]), Ok(Answer::Sat), "seed {seed}");
        let solution = solver.solution();
        assert_eq!(solution.value(result), expected, "seed {seed}: {expr:?}");
        assert_eq!(solution.value(expr), expected, "seed {seed}: {expr:?}");
    }
}

#[test]
fn eliminating_arrays_keeps_the_answer_and_gives_a_solution() {
    for seed in (0..1500).step_by(5) {
        let formula = random_expression(seed + 10).0.and(!random_expression(seed + 11).0);
        let mut solver = Solver::new(&Budget::default().with_work(20_000));
        let Ok(expected) = solver.check(&[formula]) else { continue };
        match solve_once(formula, &Budget::default(), Some(100_000)).unwrap() {
            Solved::Sat(solution) => assert!(solution.holds(formula), "seed {seed}: {formula:?}"),
            Solved::Unsat => assert_eq!(expected, Answer::Unsat, "seed {seed}: {formula:?}"),
            Solved::Unknown => {}
        }
    }
}

#[test]
fn integer_arithmetic_keeps_the_meaning() {
    let mut solver = Solver::new(&Budget::default());
    solver.limit_queries(Some(20_000));
    for seed in 0..1500 {
        let (expr, expected, leaves) = random_expression(seed);
        let mut relaxation = crate::relax::Relaxation::new(seed % 2 == 0);
        let scalars = leaves.iter().filter(|(leaf, _)| !leaf.sort().is_array());
        let pinned = Expr::all(scalars.map(|(leaf, value)| leaf.equals(value.to_expr(leaf.sort()))));
        let is_right = relaxation.apply(expr.equals(expected.to_expr(expr.sort())));
        let is_exact = is_right.leaves().iter().all(|leaf| pinned.leaves().contains(leaf));
        let mut answer = |formula: Expr| {
            let mut integers = crate::integers::Integers::new([expr], true);
            solver.push();
            solver.native.assert(&integers.condition(formula));
            formula.leaves().into_iter().for_each(|leaf| solver.native.assert(&integers.range(leaf)));
            let answer = solver.check(&[]).unwrap();
            solver.pop();
            answer
        };
        assert_ne!(
            answer(pinned.and(is_right).and(Expr::all(relaxation.lemmas))),
            Answer::Unsat,
            "seed {seed}: {expr:?}"
        );
        assert!(!is_exact || answer(pinned.and(!is_right)) != Answer::Sat, "seed {seed}: {expr:?}");
    }
}

#[test]
fn the_prover_never_refutes_what_has_a_solution() {
    let mut prover = Prover::new(&Budget::default());
    for seed in 0..600 {
        let (expr, expected, _) = random_expression(seed);
        let formula = expr.equals(expected.to_expr(expr.sort()));
        match prover.solve(formula, Some(5_000)).unwrap() {
            Solved::Sat(solution) => assert!(solution.holds(formula), "seed {seed}: {formula:?}"),
            Solved::Unsat => panic!("seed {seed}: {formula:?}"),
            Solved::Unknown => {}
        }
    }
}

#[test]
fn algebra_proves_a_polynomial_step_modulo_the_word_size_and_no_more() {
    let [x, y, z] = [0, 1, 2].map(|number| Expr::symbol(number, Sort::Bits(64)));
    let (one, two) = (Expr::bits(1, 64), Expr::bits(2, 64));
    let series = |x: Expr, y: Expr| (one + x * z - x).equals(z * y);
    let mut prover = Prover::new(&Budget::default());
    assert!(prover.refutes(series(x, y).and(!series(x * z + one, y * z)), Some(1)).unwrap());
    assert!(!prover.refutes((two * x * y).equals(two * z * z).and(!(x * y).equals(z * z)), Some(10_000)).unwrap());
}

#[test]
fn spacer_guesses_a_loop_invariant() {
    let (x, y) = (Expr::symbol(0, word(0).sort()), Expr::symbol(1, word(0).sort()));
    let at = |x, y| Application { relation: 0, arguments: vec![x, y] };
    let clauses = vec![
        Clause { body: Vec::new(), constraint: Expr::bool(true), head: Some(at(word(0), word(0))) },
        Clause { body: vec![at(x, y)], constraint: x.slt(word(50)), head: Some(at(x + word(1), y + word(2))) },
        Clause { body: vec![at(x, y)], constraint: y.slt(x), head: None },
    ];
    let horn = Horn { relations: vec![vec![x, y]], clauses };
    let guess = horn.guess(false, &Budget::default(), 1_000_000).unwrap().unwrap()[0];
    assert!(horn.instance(guess, &at(word(3), word(6))).is_true());
    assert!(horn.instance(guess, &at(word(3), word(2))).is_false());
}

#[test]
fn circuits_compute_what_the_evaluator_does() {
    use BinaryOp::*;
    let mut rng = fastrand::Rng::with_seed(1);
    for op in [Add, Sub, Mul, UDiv, URem, SDiv, SRem, Shl, LShr, AShr, Eq, Ult, Slt] {
        for _ in 0..150 {
            let width = rng.u32(1..=11);
            let mut operand = |number| {
                let narrow = Expr::symbol(number, Sort::Bits(rng.u32(1..=width)));
                let value = Expr::bits(rng.choice([0, 1, u128::MAX, rng.clone().u128(..)]).unwrap(), narrow.width());
                let (is_signed, is_constant) = (rng.bool(), rng.u8(..4) == 0);
                let form = if is_constant { value } else { narrow };
                (form.resize(width, is_signed), value.resize(width, is_signed), narrow.equals(value))
            };
            let (left, right) = (operand(0), operand(1));
            let (computed, expected) = (Expr::binary(op, left.0, right.0), Expr::binary(op, left.1, right.1));
            let solve = |claim: Expr| solve_once(Expr::all([left.2, right.2, claim]), &Budget::default(), None);
            assert!(matches!(solve(!computed.equals(expected)), Ok(Solved::Unsat)), "{op:?} {left:?} {right:?}");
            let solution = solve(computed.equals(expected)).unwrap().solution().unwrap();
            assert_eq!(solution.value(computed), solution.value(expected));
        }
    }
}

#[test]
fn the_incremental_solver_agrees_with_a_fresh_one() {
    use BinaryOp::*;
    let (mut rng, budget, mut answers) = (Rng::with_seed(2), Budget::default(), [0, 0]);
    for _ in 0..30 {
        let (mut netlist, mut solver) = (Netlist::default(), Incremental::default());
        let mut terms = Vec::from_iter((0..4).map(|number| Expr::symbol(number, Sort::Bits(6))));
        let (switch, mut lasting) = (netlist.input(), Expr::bool(true));
        for query in 0..40 {
            let mut pick = |ops: &[BinaryOp], terms: &[Expr]| {
                Expr::binary(*rng.choice(ops).unwrap(), *rng.choice(terms).unwrap(), *rng.choice(terms).unwrap())
            };
            terms.push(pick(&[Add, Sub, Mul, LShr], &terms));
            let conditions: [Expr; 6] = std::array::from_fn(|_| !pick(&[Eq, Ult, Slt, Slt], &terms));
            let wires = conditions.map(|it| {
                assert!(netlist.build(it, &budget, |_, _| ()).unwrap());
                netlist.bits(it).unwrap()[0]
            });
            let clause = conditions[4].or(conditions[5]);
            let fresh = |assumed: Expr| solve_once(Expr::all([lasting, clause, assumed]), &budget, None).unwrap();
            let assumptions = [&[switch], &wires[..4]].concat();
            let core = solver.refute(&netlist, &assumptions, Some(&wires[4..]), &budget).unwrap();
            answers[usize::from(core.is_some())] += 1;
            let needed = (0..4).filter(|&it| core.as_ref().is_none_or(|core| core.contains(&wires[it])));
            assert_eq!(matches!(fresh(Expr::all(needed.map(|it| conditions[it]))), Solved::Unsat), core.is_some());
            assert!(core.is_some() || wires[..4].iter().all(|&wire| solver.is_true(wire)));
            if query % 4 == 0 {
                solver.add(&netlist, &[!switch, !wires[0], !wires[1]]);
                lasting = lasting.and(!conditions[0].and(conditions[1]));
            }
        }
    }
    assert!(answers.iter().all(|&count| count >= 100), "{answers:?}");
}

fn word(value: u128) -> Expr {
    Expr::bits(value, 32)
}

#[test]
fn scopes_and_cores() {
    let [x, y] = [0, 1].map(|number| Expr::symbol(number, Sort::Bits(32)));
    let mut solver = Solver::new(&Budget::default());
    let assumptions = [x.ult(word(5)), y.equals(word(1)), !x.ult(word(9))];
    solver.push();
    assert_eq!(solver.check(&assumptions), Ok(Answer::Unsat));
    assert_eq!(solver.core(), [0, 2]);
    solver.assert(y.equals(word(2)));
    solver.pop();
    assert_eq!(solver.check(&assumptions), Ok(Answer::Unsat));
    assert_eq!(solver.check(&assumptions[1..]), Ok(Answer::Sat));
    assert_eq!(solver.solution().scalar(y), 1);
    assert_eq!(solver.check(&[Expr::bool(false)]), Ok(Answer::Unsat));
}

/// That a 122-bit product of two primes has factors.
fn hard_query() -> Expr {
    let [x, y] = [0, 1].map(|number| Expr::symbol(number, Sort::Bits(64)).zero_extend(128));
    (x * y).equals(Expr::bits(2_305_843_009_213_693_951 * 2_305_843_009_213_693_921, 128))
}

#[test]
fn limits_end_a_hard_query() {
    let mut solver = Solver::new(&Budget::default());
    solver.limit_queries(Some(20_000));
    assert_eq!(solver.check(&[hard_query()]), Ok(Answer::Unknown));
    solver.limit_queries(None);
    assert_eq!(solver.check(&[hard_query(), !hard_query()]), Ok(Answer::Unsat));

    assert_eq!(Solver::new(&Budget::default().with_work(20_000)).check(&[hard_query()]), Err(Stop::Work));
    let soon = std::time::Instant::now() + std::time::Duration::from_millis(100);
    assert_eq!(Solver::new(&Budget::default().until(soon)).check(&[hard_query()]), Err(Stop::Time));
    assert_eq!(Solver::new(&Budget::default()).check(&[]), Ok(Answer::Sat));
}

/// `x += 1` or `x += 2`, then `x *= input`, from `x == 0`.
fn choice_then_product() -> System {
    let x = Expr::var(VarId(0), Sort::Bits(32));
    let edge = |from, value| Edge {
        assignments: vec![(VarId(0), value)],
        ..Edge::new(LocationId(from), LocationId(from + 1))
    };
    let input = Expr::input(0, Sort::Bits(32));
    let product = Edge { inputs: vec![Sort::Bits(32)], guard: input.ult(word(8)), ..edge(1, x * input) };
    let edges = vec![edge(0, x + word(1)), edge(0, x + word(2)), product];
    System {
        variables: vec![Variable::new("x", Sort::Bits(32), Scope::Global)],
        processes: vec![Process { nodes: vec![Node::default(); 3], edges, ..Process::default() }],
        ..System::default()
    }
}

#[test]
fn a_block_holds_every_path_and_leads_back_to_it() {
    let system = choice_then_product();
    let mut executor = Executor::new(&system, Symbols::default());
    let exits = executor.block(ProcessId(0), LocationId(0), Flow::new(State::initial(&system)), &|_| false);
    let end = &exits[&LocationId(2)];
    let mut solver = Solver::new(&Budget::default());
    solver.assert(executor.condition(end));
    for (result, first_edge, input) in [(7, 0, 7), (12, 1, 6)] {
        assert_eq!(solver.check(&[end.state.get(VarId(0)).equals(word(result))]), Ok(Answer::Sat));
        let steps = executor.steps(end, &solver.solution());
        assert_eq!((steps[0].edge, &steps[1].inputs), (EdgeId(first_edge), &vec![Value::Scalar(input)]));
    }
    assert_eq!(solver.check(&[end.state.get(VarId(0)).equals(word(9))]), Ok(Answer::Unsat));
}

#[test]
fn a_path_leads_back_to_its_run() {
    let system = choice_then_product();
    let mut path = Path::new(&system);
    path.push(ProcessId(0), EdgeId(1));
    path.push(ProcessId(0), EdgeId(2));
    let mut solver = Solver::new(&Budget::default());
    solver.assert(path.condition());
    assert_eq!(solver.check(&[path.last_state().get(VarId(0)).equals(word(10))]), Ok(Answer::Sat));
    assert_eq!(path.run(&solver.solution()).steps[1].inputs, [Value::Scalar(5)]);
}
