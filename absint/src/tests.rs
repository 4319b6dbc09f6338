//! The domains against their members, and the analysis against the explicit engine and the interpreter.

use cverify_checker::explicit;
use cverify_flatten::testing::random_model;
use cverify_flatten::{Options, Question, flatten};
use cverify_model::interpreter::{Chooser, Interpreter};
use cverify_model::text::read_model;
use cverify_model::{BinaryOp, Check};
use fastrand::Rng;

use crate::number::{Number, mask};
use crate::*;

const OPERATIONS: [BinaryOp; 17] = {
    use BinaryOp::*;
    [And, Or, Xor, Add, Sub, Mul, UDiv, SDiv, URem, SRem, Shl, LShr, AShr, Concat, Eq, Ult, Slt]
};

/// A set with one of its members, most often near where a type ends.
fn sample(rng: &mut Rng, width: u32) -> (Number, u64) {
    let near = |rng: &mut Rng| {
        let anchors = [0, 1 << (width - 1), rng.u64(..), 1 << rng.u32(..width)];
        anchors[rng.usize(..4)].wrapping_add_signed(rng.i64(-9..=9)) & mask(width)
    };
    let member = near(rng);
    if rng.u8(..4) == 0 {
        let stride = rng.u64(3..50);
        let at = |steps: i64| Number::exactly(member.wrapping_add_signed(steps * stride as i64), width);
        return (at(0).join(at(rng.i64(-3..0))).join(at(rng.i64(0..4))), member);
    }
    let set =
        (0..rng.u8(..3)).fold(Number::exactly(member, width), |set, _| set.join(Number::exactly(near(rng), width)));
    (if rng.bool() { set.knowing(rng.u64(..) & rng.u64(..), member) } else { set }, member)
}

#[test]
fn an_operation_holds_what_it_gives_for_members() {
    let rng = &mut Rng::with_seed(1);
    for _ in 0..60_000 {
        let width = [1, 3, 8, 24, 32, 40, 64][rng.usize(..7)];
        let ((left, first), (right, second)) = (sample(rng, width), sample(rng, width));
        let op = OPERATIONS[rng.usize(..OPERATIONS.len())];
        let about = || format!("{op:?} on {first} of {left:?} and {second} of {right:?}, {width} bits");
        if op != BinaryOp::Concat || width <= 32 {
            let result = Number::binary(op, left, right);
            assert!(
                result.contains(op.apply(first.into(), second.into(), width) as u64 & mask(result.width)),
                "{}",
                about()
            );
        }
        let (low, wider) = (rng.u32(..width), rng.u32(width..=64));
        assert!(left.extract(low, width - low).contains(first >> low), "{}", about());
        let bits = rng.u32(1..=width - low);
        let part = Number::exactly(first >> low, bits).join(right.extract(low, bits));
        assert!(left.with_part(low, part).is_some_and(|it| it.contains(first)), "{}", about());
        assert!(left.extend(wider, false).contains(first) && left.not().contains(!first & mask(width)), "{}", about());
        assert!(
            left.extend(wider, true).contains(cverify_model::expr::signed(first.into(), width) as u64 & mask(wider)),
            "{}",
            about()
        );
        for both in [left.join(right), left.widen(right, &[second])] {
            assert!(both.contains(first) && both.contains(second) && left.is_within(both), "{}", about());
        }
        assert!(!right.contains(first) || left.meet(right).is_some_and(|it| it.contains(first)), "{}", about());
        assert!(first == second || left.without(second).is_some_and(|it| it.contains(first)), "{}", about());
        assert!(!left.is_within(right) || right.contains(first), "{}", about());
    }
}

#[test]
fn a_status_is_not_widened_to_freed() {
    assert!(!Number::exactly(2, 2).widen(Number::exactly(1, 2), &[]).contains(0));
}

#[test]
fn no_proof_is_refuted_by_the_explicit_engine() {
    let (budget, mut proved, mut refuted) = (Budget::default(), 0, 0);
    for seed in 0..300 {
        let model = random_model(seed, Some(seed as u32 % 3));
        let Ok(found) = analyse(&model, true, PRECISIONS[seed as usize % 3], &budget) else { continue };
        let claims = [
            (Question::Faults(Check::Assert), found.faults.is_empty()),
            (Question::Race, found.races.is_empty()),
            (Question::Deadlock, found.deadlocks.is_empty()),
        ];
        for (question, is_proved) in claims {
            let flat = flatten(&model, &question, &Options::default(), &budget).unwrap();
            let outcome =
                explicit::check(&flat.system, &flat.query, &explicit::Options::default(), &budget.with_work(30_000));
            assert!(!is_proved || outcome.claim() != Ok(false), "seed {seed}: {question:?}");
            (proved, refuted) = (proved + u32::from(is_proved), refuted + u32::from(outcome.claim() == Ok(false)));
        }
    }
    assert!(proved > 300 && refuted > 100, "{proved} proved, {refuted} refuted");
}

#[test]
fn every_step_of_a_random_run_is_foreseen_for_any_number_of_threads() {
    let mut steps = 0;
    for seed in 0..300 {
        let model = random_model(seed, None);
        let Ok(found) = analyse(&model, true, PRECISIONS[seed as usize % 3], &Budget::default()) else { continue };
        let (interpreter, mut chooser) = (Interpreter::new(&model), Chooser::new(&model, seed));
        for _ in 0..6 {
            let mut state = interpreter.start(&[]).unwrap();
            for _ in 0..60 {
                let Some(step) = chooser.step(&interpreter, &state) else { break };
                let procedure = state.threads[step.thread].stack.last().unwrap().procedure;
                assert!(found.taken.contains(&(procedure, step.transition)), "seed {seed}");
                interpreter.step(&mut state, &step).unwrap();
                assert!(interpreter.fault(&state, Check::Assert).is_none() || !found.faults.is_empty(), "seed {seed}");
                assert!(interpreter.race(&state).is_none() || !found.races.is_empty(), "seed {seed}");
                steps += 1;
            }
        }
    }
    assert!(steps > 10_000, "{steps}");
}

/// Any number of threads add to `count` under a lock, whose release is `release`.
fn counting(release: &str) -> Sites {
    let text = format!(
        "cverify model 2; global lock: u8 = 0; global count: u8 = 0; process main;
         module worker() {{ start A;
             A waiting: writes lock atomically; -> B when lock == 0 do lock := 1;
             B: writes count; -> C do count := count + 1;
             C: writes count; fault assert \"\" when count != 1; -> D do count := 0;
             D: writes lock {release}; -> E do lock := 0;
             E: -> E return (); }}
         module main() {{ start A; A: -> A spawn worker(); }}"
    );
    analyse(&read_model(&text).unwrap(), false, PRECISIONS[0], &Budget::default()).unwrap()
}

#[test]
fn a_lock_protects_only_if_its_release_orders_the_accesses() {
    let ordered = counting("atomically");
    assert!(ordered.faults.is_empty() && ordered.races.is_empty() && ordered.deadlocks.is_empty() && ordered.is_robust);
    let relaxed = counting("atomically relaxed");
    assert!(!relaxed.faults.is_empty() && !relaxed.races.is_empty());
}

#[test]
fn the_check_refuses_a_guarantee_that_leaves_out_a_write() {
    let text = "cverify model 2; global x: u8 = 0; process first; process second;
        module first() { start A; A: -> B do x := 1; B: -> B return (); }
        module second() { start A; A: fault assert \"\" when x == 1; -> A return (); }";
    let (model, budget) = (read_model(text).unwrap(), Budget::default());
    let (program, protocol) = (program::Program::new(&model, true, PRECISIONS[0]), RefCell::default());
    let mut invariants = threads::solve(&program, &protocol, &budget).unwrap();
    assert_eq!(check::check(&invariants, &budget).unwrap().faults.len(), 1);
    invariants.table[0] = Default::default();
    for thread in invariants.threads.iter_mut().flatten() {
        thread.rely.table = invariants.table.clone();
    }
    assert_eq!(
        check::check(&invariants, &budget).unwrap_err(),
        GaveUp::Rejected("a thread does more than it guarantees")
    );
}

#[test]
fn what_a_guard_has_read_may_change_after_the_step() {
    let text = "cverify model 2; global x: i32 = 0; process reader; process writer;
        module reader() { local r: i32 = 0; start A;
            A waiting: -> B when x > 0 do r := x; B: fault assert \"\" when r == 1 && x == 2; -> B return (); }
        module writer() { start A; A: -> B do x := 1; B: -> C do x := 2; C: -> C return (); }";
    assert_eq!(analyse(&read_model(text).unwrap(), false, PRECISIONS[0], &Budget::default()).unwrap().faults.len(), 1);
}

/// Blocks of any length up to 3, with cursors that move and are tested at random. `visit` makes one more block.
fn random_cursors(seed: u64) -> cverify_model::Model {
    let rng = &mut Rng::with_seed(seed);
    let mut pick = |choices: &[&'static str]| choices[rng.usize(..choices.len())];
    let mut step = |at: &str, next: &str| {
        let limit = pick(&["n", "n", "n", "n - 1", "n + 1", "m", "m", "n * 2", "n / 2", "n - i", "2"]);
        let (cursor, test) = (
            pick(&["i", "i", "i", "j", "i + 1", "i * 2", "i + j", "0"]),
            pick(&["<", "<", "<", "<=", "!=", "==", ">"]),
        );
        let change = pick(&[
            "i := i + 1",
            "i := i + 1",
            "j := i",
            "i := i - 1",
            "i := 0",
            "j := n - i",
            "m := n",
            "j := j % n",
            "j := j",
            "i := i + 1, j := j + 2",
            "i := i + 1, j := j - 1",
            "n := n - 1, j := j + 1",
        ]);
        let (index, margin) = (pick(&["i", "i", "i", "j", "i * 2"]), pick(&[">=", ">=", ">"]));
        let fault = format!("fault assert \"\" when (u40) {index} {margin} size;");
        let other = pick(&["", "", "", "", "", "", "call visit()", "spawn other()"]);
        format!(
            "{at}: -> {at}1 when {cursor} {test} {limit} && i < 8; -> {next} when !({cursor} {test} {limit});
             {at}1: {fault} -> {at}2 do {change}; {at}2: -> {} {other};",
            pick(&["A", "B", "Z"]).replace('A', at).replace('B', next)
        )
    };
    let block = "S: -> T choose $any: u8 when $any <= 3 do n := $any; T: -> A do size := (u40) n;";
    let locals = "local i: u8 = 0; local j: u8 = 0; local n: u8 = 0; start S;";
    let simple = format!("{locals} {block} A: -> Z do m := n; Z: -> Z return ();");
    let text = format!(
        "cverify model 2; global size: u40 = 0 hidden; global m: u8 = 0; process main;
         procedure visit() {{ {simple} }} module other() {{ {simple} }}
         module main() {{ {locals} {block} {} {} Z: {} -> Z return (); }}",
        step("A", "B"),
        step("B", "Z"),
        ["", "-> S;"][seed as usize % 2]
    );
    read_model(&text).unwrap_or_else(|error| panic!("{error:?} in {text}"))
}

#[test]
fn no_run_meets_a_fault_that_bounds_have_ruled_out() {
    let (mut closed, mut met) = (0, 0);
    for seed in 0..600 {
        let model = random_cursors(seed);
        let found = analyse(&model, true, PRECISIONS[seed as usize / 2 % 2], &Budget::default()).unwrap();
        closed += found
            .reached
            .iter()
            .filter(|&&place| !found.faults.contains(&(place, 0)))
            .filter(|&&(procedure, at)| !model.procedures[procedure].locations[at].faults.is_empty())
            .count();
        let (interpreter, mut chooser) = (Interpreter::new(&model), Chooser::new(&model, seed));
        for _ in 0..12 {
            let mut state = interpreter.start(&[]).unwrap();
            for _ in 0..50 {
                let Some(step) = chooser.step(&interpreter, &state) else { break };
                let procedure = state.threads[step.thread].stack.last().unwrap().procedure;
                assert!(found.taken.contains(&(procedure, step.transition)), "seed {seed}");
                interpreter.step(&mut state, &step).unwrap();
                if let Some((thread, _)) = interpreter.fault(&state, Check::Assert) {
                    let frame = state.threads[thread].stack.last().unwrap();
                    assert!(found.faults.contains(&((frame.procedure, frame.location), 0)), "seed {seed}");
                    met += 1;
                }
            }
        }
    }
    assert!(closed > 100 && met > 1000, "{closed} sites closed, {met} faults met");
}

#[test]
fn a_cursor_stays_tied_to_a_counter_that_wraps() {
    for (counter, first, last, turn) in [("u8", 250, 4, "+ 1"), ("i8", 120, -120, "+ 1"), ("u8", 4, 250, "- 2")] {
        let text = format!(
            "cverify model 2; process main; module main() {{ local n: {counter} = 0; local at: u32 = 0; start A;
             A: -> B do n := {first}, at := 7; B: -> C when n != {last} do n := n {turn}; -> D when n == {last};
             C: -> B do at := at + 4; D: fault assert \"\" when at > 7; -> D return (); }}"
        );
        let (model, budget) = (read_model(&text).unwrap(), Budget::default());
        let tied = induction::with_tied_cursors(&model);
        assert_eq!(tied.variables.len(), model.variables.len() + 1);
        let flat = flatten(&tied, &Question::Faults(Check::Assert), &Options::default(), &budget).unwrap();
        assert_eq!(
            explicit::check(&flat.system, &flat.query, &explicit::Options::default(), &budget).claim(),
            Ok(false)
        );
    }
}

#[test]
fn two_registers_with_one_input_do_not_define_each_other() {
    let text = "cverify model 2; process main;
        module main() { local a: bool = false; local b: bool = false; local c: bool = false; start A;
            A: -> B choose $x: bool do a := $x, b := $x; B: -> C do c := a && b; C: fault assert \"\" when c; -> C return (); }";
    assert_eq!(analyse(&read_model(text).unwrap(), true, PRECISIONS[0], &Budget::default()).unwrap().faults.len(), 1);
}
