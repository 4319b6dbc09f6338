//! Every engine against exhaustive search by the reference interpreter, on generated C programs.
//!
//! `CVERIFY_SEEDS=FIRST..END cargo test --release --test differential -- --nocapture` runs other seeds.

#[path = "../common/mod.rs"]
mod common;
mod generate;

use std::collections::BTreeMap;

use cverify::load::Input;
use cverify::verify::{Engine, MemoryModel, Options, STACK_BYTES, verify};
use cverify::{Budget, Verdict};
use cverify_checker::testing::model_satisfies;
use generate::Program;

const ENGINES: [Engine; 17] = [
    Engine::Graphs,
    Engine::Auto,
    Engine::Absint,
    Engine::Explicit,
    Engine::Symbolic,
    Engine::Bmc,
    Engine::Cegar,
    Engine::Pdr,
    Engine::Boxes,
    Engine::Paths,
    Engine::Execution,
    Engine::Commutativity,
    Engine::Lockstep,
    Engine::CegarSymbolic,
    Engine::CegarBmc,
    Engine::Summaries,
    Engine::CounterAbstraction,
];
const MOST_STATES: usize = 3000;
const WORK: u64 = 50_000;

fn source(program: &Program) -> String {
    program.lines.iter().map(|line| line.text.clone() + "\n").collect()
}

/// The true answer, and the engines that found it.
type Agreement = (bool, Vec<Engine>);

/// `None` if there are too many states. An error says what an engine did wrong.
fn compare(program: &Program, engines: &[Engine]) -> Result<Option<Agreement>, (Engine, String)> {
    let (statements, weak_fairness) = (program.statements.clone(), Some(program.weak_fairness));
    let model = common::load_source(&source(program), Input { statements, weak_fairness, ..Input::default() });
    let model = model.unwrap_or_else(|error| panic!("{error:?}\n{}", source(program)));
    let Some(holds) = model_satisfies(&model, &model.properties[0].specification, MOST_STATES) else { return Ok(None) };
    let mut deciders = Vec::new();
    for (&engine, is_limited) in engines.iter().flat_map(|engine| [(engine, false), (engine, true)]) {
        let (contexts, bound) = (program.contexts, Some(program.bound).filter(|_| engine == Engine::Bmc));
        // The naive evaluator knows only the interleavings that no fault ends.
        let (memory_model, assume_defined) = (MemoryModel::Sequential, true);
        let whole = Options { engine, jobs: Some(1), memory_model, assume_defined, ..Options::default() };
        let options = match is_limited {
            true if contexts.or(bound).is_none() => continue,
            true => Options { contexts, bound, ..whole },
            false => whole,
        };
        let decisions = verify(&model, &options, &Budget::default().with_work(WORK));
        let decision = decisions.map_err(|error| (engine, error.to_string()))?.remove(0);
        if let Some(fault) = decision.warnings.iter().find(|warning| warning.starts_with("internal")) {
            return Err((engine, fault.clone()));
        }
        match decision.verdict {
            Verdict::Unknown(_) => {}
            verdict if (verdict == Verdict::Holds) == holds => deciders.extend((!is_limited).then_some(engine)),
            verdict => {
                return Err((engine, format!("wrong verdict {verdict:?} from {} with {options:?}", decision.engine)));
            }
        }
    }
    Ok(Some((holds, deciders)))
}

/// Deletes each statement without which the engine still fails.
fn shrink(mut program: Program, engine: Engine) -> Program {
    for at in (0..program.lines.len()).rev() {
        let line = program.lines.remove(at);
        if !line.is_optional || compare(&program, &[engine]).is_ok() {
            program.lines.insert(at, line);
        }
    }
    program
}

fn run_seeds() {
    let (mut answers, mut decided, mut failures) = ([0, 0], BTreeMap::new(), 0);
    for seed in common::seeds(0..60) {
        let program = generate::program(seed);
        match compare(&program, &ENGINES) {
            Ok(None) => {}
            Ok(Some((holds, deciders))) => {
                answers[usize::from(holds)] += 1;
                for engine in deciders.iter() {
                    *decided.entry(format!("{engine:?}")).or_insert(0) += 1;
                }
            }
            Err((engine, problem)) => {
                let program = shrink(program, engine);
                let (statements, weak) = (&program.statements, program.weak_fairness);
                println!(
                    "seed {seed}, {engine:?}: {problem}\n{statements:?}, weak fairness {weak}\n{}",
                    source(&program)
                );
                failures += 1;
            }
        }
    }
    let [violated, holding] = answers;
    println!("{} programs compared ({holding} hold, {violated} violated); decided: {decided:?}", holding + violated);
    assert_eq!(failures, 0);
    assert!(holding > 0 && violated > 0 && 10 * decided["Auto"] >= 9 * (holding + violated));
}

#[test]
fn every_engine_agrees_with_the_reference() {
    std::thread::Builder::new().stack_size(STACK_BYTES).spawn(run_seeds).unwrap().join().unwrap();
}
