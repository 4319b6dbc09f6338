//! The explorer against the search of litmus tests, on random programs that are written both ways.

mod common;

use std::collections::BTreeSet;

use cverify::load::Input;
use cverify::{Budget, Check};
use cverify_weak::MemoryModel::{self, C11, Lkmm, Sequential, Tso};
use cverify_weak::explore::{Search, Violation, Watched};
use cverify_weak::litmus::{Goal, Test, search};
use fastrand::Rng;

const PRELUDE: &str = "#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#define READ_ONCE(it) __atomic_load_n(&(it), 0)
#define WRITE_ONCE(it, value) __atomic_store_n(&(it), value, 0)
#define smp_load_acquire(at) __atomic_load_n(at, 2)
#define smp_store_release(at, value) __atomic_store_n(at, value, 3)
#define xchg(at, value) __atomic_exchange_n(at, value, 5)
#define xchg_relaxed(at, value) __atomic_exchange_n(at, value, 0)
#define cmpxchg(at, old, new) ({ int seen = old; __atomic_compare_exchange_n(at, &seen, new, 0, 5, 0); seen; })
#define smp_mb() __atomic_thread_fence(5)
#define smp_rmb() __atomic_thread_fence(7)
#define smp_wmb() __atomic_thread_fence(8)
#define spin_lock pthread_mutex_lock
#define spin_unlock pthread_mutex_unlock
#define x (&cells[0])
#define y (&cells[1])
#define s (&lock)
int cells[2], results[8];
pthread_mutex_t lock;
";

#[derive(Default)]
struct Program {
    /// Each thread's statements in C, and in the litmus test.
    threads: Vec<[String; 2]>,
    /// With its thread, and the value that a spin loop waits for.
    registers: Vec<(usize, Option<u8>)>,
}

fn pick<'a>(rng: &mut Rng, among: &[&'a str]) -> &'a str {
    among[rng.usize(..among.len())]
}

fn generate(rng: &mut Rng, memory: MemoryModel) -> Program {
    let (mut program, is_kernel, count) = (Program::default(), memory == Lkmm, rng.usize(2..=3));
    for thread in 0..count {
        let (mut both, mut closing) = ([String::new(), String::new()], String::new());
        for step in 0..rng.usize(2..=5 - count) {
            let (at, value, register) = (
                ["x", "y"][(thread + step + usize::from(rng.u8(..5) == 0)) % 2],
                rng.u8(1..=2),
                program.registers.len(),
            );
            let mut order = |among: &[&str]| format!("memory_order_{}", pick(rng, among));
            let (load, store) = (order(&["relaxed", "acquire", "seq_cst"]), order(&["relaxed", "release", "seq_cst"]));
            let any = order(&["relaxed", "acquire", "release", "acq_rel", "seq_cst"]);
            let [loads, stores, updates, fences] = match is_kernel {
                true => [
                    vec![format!("READ_ONCE(*{at})"), format!("smp_load_acquire({at})")],
                    vec![format!("WRITE_ONCE(*{at}, {value});"), format!("smp_store_release({at}, {value});")],
                    vec![
                        format!("xchg({at}, {value})"),
                        format!("xchg_relaxed({at}, {value})"),
                        format!("cmpxchg({at}, 1, 2)"),
                    ],
                    vec!["smp_mb();".into(), "smp_rmb();".into(), "smp_wmb();".into()],
                ],
                false => [
                    vec![format!("atomic_load_explicit({at}, {load})")],
                    vec![format!("atomic_store_explicit({at}, {value}, {store});")],
                    vec![format!("atomic_exchange_explicit({at}, {value}, {any})"), format!("cmpxchg({at}, 1, 2)")],
                    vec![format!("atomic_thread_fence({any});")],
                ],
            };
            let kind = if register < 4 { rng.u8(..16) } else { 0 };
            let mut one = |among: &[String]| among[rng.usize(..among.len())].clone();
            let statement = match kind {
                0..=5 => one(&stores),
                6 => format!("*{at} = {value};"),
                7 if is_kernel => format!("spin_lock(s); *{at} = {value}; spin_unlock(s);"),
                7 | 8 => format!("r{register} = {};", one(&updates)),
                9 => format!("r{register} = *{at};"),
                _ => format!("r{register} = {};", one(&loads)),
            };
            let awaited = (kind == 10).then_some(value);
            program.registers.extend(statement.starts_with('r').then_some((thread, awaited)));
            let fence =
                if one(&["".into(), "".into(), "fence".into()]).is_empty() { String::new() } else { one(&fences) };
            both[0] +=
                &awaited.map_or(statement.clone(), |value| format!("do {statement} while (r{register} != {value});"));
            both[1] +=
                &awaited.map_or(statement.clone(), |value| format!("{statement} if (r{register} == {value}) {{"));
            both = both.map(|text| text + &fence);
            closing += if awaited.is_some() { "}" } else { "" };
        }
        both[1] += &closing;
        program.threads.push(both);
    }
    program
}

impl Program {
    /// Every way for the registers and `x` to end.
    fn outcomes(&self) -> Vec<Vec<u8>> {
        let values = self.registers.iter().map(|it| it.1.map_or(0..=2, |value| value..=value)).chain([0..=2]);
        values.fold(vec![Vec::new()], |all, range| {
            all.iter().flat_map(|start| range.clone().map(move |it| [&start[..], &[it]].concat())).collect()
        })
    }

    fn litmus(&self, outcome: &[u8]) -> Test {
        let threads = self
            .threads
            .iter()
            .enumerate()
            .map(|(index, body)| format!("P{index}(int *x, int *y, spinlock_t *s) {{ {} }}\n", body[1]));
        let names =
            self.registers.iter().enumerate().map(|(index, it)| format!("{}:r{index}", it.0)).chain(["x".into()]);
        let clause: Vec<_> = names.zip(outcome).map(|(name, value)| format!("{name}={value}")).collect();
        Test::read(&format!("C name\n{{}}\n{}exists ({})\n", threads.collect::<String>(), clause.join(" /\\ ")))
            .unwrap()
    }

    /// Its last lines have an assertion against each outcome.
    fn c(&self) -> String {
        let mut text = PRELUDE.to_owned();
        for (index, body) in self.threads.iter().enumerate() {
            let own = self.registers.iter().enumerate().filter(|(_, it)| it.0 == index);
            let stores: String = own.map(|(register, _)| format!("results[{register}] = r{register};")).collect();
            text += &format!(
                "void *thread{index}(void *unused) {{ int r0, r1, r2, r3; {} {stores} return 0; }}\n",
                body[0]
            );
        }
        text += "int main(void) { pthread_t ids[3];\n";
        text.extend(
            (0..self.threads.len()).map(|index| format!("pthread_create(&ids[{index}], 0, thread{index}, 0);")),
        );
        text.extend((0..self.threads.len()).map(|index| format!("pthread_join(ids[{index}], 0);")));
        text +=
            &format!("int code = *x; for (int at = {}; at--;) code = 3 * code + results[at];\n", self.registers.len());
        let code = |outcome: &Vec<u8>| outcome.iter().rev().fold(0, |code, &value| 3 * code + u32::from(value));
        text + &self
            .outcomes()
            .iter()
            .map(|outcome| format!("assert(code != {});\n", code(outcome)))
            .collect::<String>()
            + "}"
    }
}

#[test]
fn the_explorer_finds_the_outcomes_and_races_of_the_litmus_test() {
    let (budget, mut compared, mut reordered) = (Budget::default(), 0, 0);
    for seed in common::seeds(0..80) {
        let memory = [C11, Lkmm, C11, Tso, C11, Lkmm, C11, Sequential][seed as usize % 8];
        let program = generate(&mut Rng::with_seed(seed), memory);
        let (source, outcomes) = (program.c(), program.outcomes());
        let about = format!(
            "seed {seed}, {memory:?}:\n{}",
            program.threads.iter().map(|it| it[0].clone() + "\n").collect::<String>()
        );
        let model = common::load_source(&source, Input::default()).unwrap();
        let mut explorer =
            Search::new(&model, memory, &Watched { marks: Vec::new(), checks: vec![Check::Assert] }, &budget).unwrap();
        while explorer.advance(&budget).unwrap() {}

        let (mut found, mut races) = (BTreeSet::new(), false);
        for (violation, run) in &explorer.findings.found {
            run.confirm(&model, memory).unwrap_or_else(|why| panic!("{why}; {about}"));
            match violation {
                Violation::Fault(_, span) => {
                    _ = found.insert(&outcomes[span.line as usize + outcomes.len() - source.lines().count()])
                }
                _ => races |= matches!(violation, Violation::Race(_)),
            }
        }
        let reaches = |outcome: &[u8], goal| {
            search(&program.litmus(outcome), memory, goal, &|_| None, &budget).unwrap().is_some()
        };
        let (expected, has_race) =
            (outcomes.iter().filter(|it| reaches(it, Goal::State)).collect(), reaches(&outcomes[0], Goal::Race));
        assert!(found.is_subset(&expected) && races <= has_race, "{found:?} against {expected:?}; {about}");
        if explorer.doubt(|_| false).is_none() {
            assert_eq!((found, races), (expected, has_race), "{about}");
            (compared, reordered) = (compared + 1, reordered + u32::from(explorer.findings.is_reordered));
        }
    }
    println!("{compared} programs compared, {reordered} with a reordered execution");
    assert!(compared > 60 && reordered > 10);
}
