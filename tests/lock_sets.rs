//! The lock-set analysis proves the usual disciplines, and never a program in which exhaustive search finds a race.

mod common;

use std::collections::HashSet;

use cverify_checker::lockset::{prove_no_faults, prove_race_freedom};
use cverify_frontend::{Options, Program};
use cverify_model::interpreter::Interpreter;
use cverify_model::{Budget, Check, Model, Move, Value};

const PRELUDE: &str = "
typedef struct { long words[8]; } lock;
typedef unsigned long thread;
int pthread_create(thread *, const void *, void *(*)(void *), void *), pthread_join(thread, void **);
int pthread_mutex_init(lock *, const void *), pthread_mutex_lock(lock *), pthread_mutex_trylock(lock *);
int pthread_mutex_unlock(lock *);
int pthread_rwlock_rdlock(lock *), pthread_rwlock_wrlock(lock *), pthread_rwlock_unlock(lock *);
void *malloc(unsigned long), __VERIFIER_assume(int);
_Bool __VERIFIER_nondet_bool(void);
#define ANY __VERIFIER_nondet_bool()
#define LOCK(m) pthread_mutex_lock(&m)
#define UNLOCK(m) pthread_mutex_unlock(&m)
struct item { lock guard; int value; struct item *next; } items[2], *head;
lock a, b, table;
int x, y, spin;
void __VERIFIER_atomic_take(int *flag) { __VERIFIER_assume(!*flag); *flag = 1; }
void __VERIFIER_atomic_give(int *flag) { *flag = 0; }
void reach_error(void);
void __VERIFIER_atomic_freeze(int i) { __VERIFIER_assume(!spin && !items[i].value); spin = 1; }
void __VERIFIER_atomic_enter(int i) { __VERIFIER_assume(!spin); items[i].value = 1; }
";

fn model(first: &str, second: &str, main: &str) -> Model {
    let threads =
        format!("void *first(void *p) {{ {first} return 0; }}\nvoid *second(void *p) {{ {second} return 0; }}");
    let source = format!("{PRELUDE}{threads}\nint main(void) {{ thread t, u; {main} }}\n");
    let folder = common::Folder::with(&[("a.c", &source)]);
    let options = Options { files: vec![folder.path("a.c")], checks_memory: false, ..Options::default() };
    Program::read(&options).and_then(|program| program.translate(&[])).unwrap().model
}

fn is_proved(model: &Model) -> bool {
    prove_race_freedom(model, &Budget::default()).is_ok()
}

/// Any number of threads run the code.
fn is_proved_for_many(code: &str) -> bool {
    let main = "head = malloc(sizeof *head); if (!head) return 0; head->next = 0;
        pthread_mutex_init(&head->guard, 0); for (;;) pthread_create(&t, 0, first, 0);";
    is_proved(&model(code, "", main))
}

#[test]
fn disciplines_are_proved_and_their_mistakes_are_not() {
    let node = "struct item *n = malloc(sizeof *n); if (!n) return 0;";
    let pairs: &[(&str, &str)] = &[
        ("LOCK(a); x++; UNLOCK(a);", "LOCK(a); UNLOCK(a); x++;"),
        ("LOCK(a); x++; UNLOCK(a);", "LOCK(a); x++; UNLOCK(a); UNLOCK(a);"),
        ("if (!pthread_mutex_trylock(&a)) { x++; UNLOCK(a); }", "pthread_mutex_trylock(&a); x++;"),
        ("int c = ANY; if (c) LOCK(a); if (c) x++; if (c) UNLOCK(a);", "if (ANY) LOCK(a); x++;"),
        ("__VERIFIER_atomic_take(&spin); x++; __VERIFIER_atomic_give(&spin);", "__VERIFIER_atomic_give(&spin); x++;"),
        (
            "while (__sync_lock_test_and_set(&spin, 1)); x++; __sync_lock_release(&spin);",
            "while (!__sync_lock_test_and_set(&spin, 1)); x++; __sync_lock_release(&spin);",
        ),
        (
            "while (!__sync_bool_compare_and_swap(&spin, 0, 1)); x++; __sync_lock_release(&spin);",
            "while (!__sync_bool_compare_and_swap(&spin, 0, 0)); x++; __sync_lock_release(&spin);",
        ),
        (
            "struct item *i = &items[ANY]; LOCK(i->guard); i->value++; UNLOCK(i->guard);",
            "struct item *i = &items[ANY]; LOCK(i->guard); items[ANY].value++; UNLOCK(i->guard);",
        ),
        ("LOCK(head->guard); x++; UNLOCK(head->guard);", "LOCK(items[ANY].guard); x++;"),
        (
            "pthread_rwlock_rdlock(&table); int v = x; pthread_rwlock_unlock(&table);
             pthread_rwlock_wrlock(&table); x = v; pthread_rwlock_unlock(&table);",
            "pthread_rwlock_rdlock(&table); x++; pthread_rwlock_unlock(&table);",
        ),
        (
            &format!("{node} n->value = 1; LOCK(a); head->next = n; head->next->value++; UNLOCK(a);"),
            &format!("{node} LOCK(a); if (head->next) head->next->value++; head->next = n; UNLOCK(a); n->value = 1;"),
        ),
    ];
    for (correct, faulty) in pairs {
        assert!(is_proved_for_many(correct), "{correct}");
        assert!(!is_proved_for_many(faulty), "{faulty}");
    }
}

#[test]
fn threads_that_never_run_together_need_no_lock() {
    let in_turn = "x = 1; pthread_create(&t, 0, first, 0); pthread_join(t, 0); pthread_create(&u, 0, second, 0);";
    assert!(is_proved(&model("x++;", "x++;", &format!("{in_turn} pthread_join(u, 0); x++;"))));
    assert!(!is_proved(&model("x++;", "x++;", &format!("{in_turn} pthread_join(t, 0); x++;"))));
    let twice = "for (int i = 0; i < 2; i++) pthread_create(&t, 0, first, 0); pthread_join(t, 0); x++;";
    assert!(!is_proved(&model("LOCK(a); x++; UNLOCK(a);", "", twice)));
}

#[test]
fn a_lock_that_waits_for_one_element_says_nothing_of_the_others() {
    let main = "pthread_create(&t, 0, first, 0); __VERIFIER_atomic_freeze(0); if (items[1].value) reach_error();";
    let model = model("__VERIFIER_atomic_enter(ANY);", "", main);
    assert!(prove_no_faults(&model, Check::Assert, &Budget::default()).is_err());
}

/// Tries 0 and 1 for the inputs of each step.
fn has_race(model: &Model) -> bool {
    let interpreter = Interpreter::new(model);
    let (mut seen, mut pending) = (HashSet::new(), vec![interpreter.start(&[]).unwrap()]);
    while let Some(state) = pending.pop() {
        if interpreter.race(&state).is_some() {
            return true;
        }
        for thread in 0..state.threads.len() {
            for (transition, step) in interpreter.transitions(&state, thread) {
                for choice in 0..1 << step.inputs.iter().filter(|input| input.source.is_some()).count() {
                    let bit = |rest: &mut u128, is_named| {
                        Some(if is_named { std::mem::replace(rest, *rest / 2) % 2 } else { 0 })
                    };
                    let inputs =
                        step.inputs.iter().map(|input| input.source.is_some()).scan(choice, bit).map(Value::Scalar);
                    let (step, mut next) = (Move { thread, transition, inputs: inputs.collect() }, state.clone());
                    if interpreter.step(&mut next, &step).is_ok() && seen.insert(next.clone()) {
                        pending.push(next);
                    }
                }
            }
        }
    }
    false
}

/// A critical section, most likely of the usual discipline.
fn random_code(rng: &mut fastrand::Rng, usual: usize) -> String {
    const DISCIPLINES: [(&str, &str); 8] = [
        ("LOCK(a);", "UNLOCK(a);"),
        ("LOCK(items[i].guard);", "UNLOCK(items[i].guard);"),
        ("if (i) LOCK(a); else LOCK(b);", "if (i) UNLOCK(a); else UNLOCK(b);"),
        ("__VERIFIER_atomic_take(&spin);", "__VERIFIER_atomic_give(&spin);"),
        ("while (__sync_lock_test_and_set(&spin, 1));", "__sync_lock_release(&spin);"),
        ("pthread_rwlock_wrlock(&table);", "pthread_rwlock_unlock(&table);"),
        ("pthread_rwlock_rdlock(&table);", "pthread_rwlock_unlock(&table);"),
        ("", ""),
    ];
    const WORK: [&str; 7] =
        ["x = 1;", "i = x;", "y = x;", "items[i].value = 1;", "items[i].value = 1;", "i = !i;", "i = ANY;"];
    let mut discipline = || DISCIPLINES[if rng.usize(..8) == 0 { rng.usize(..DISCIPLINES.len()) } else { usual }];
    let (take, give) = (discipline().0, discipline().1);
    format!("int i = ANY; {take} {} {} {give}", WORK[rng.usize(..WORK.len())], WORK[rng.usize(..WORK.len())])
}

#[test]
fn no_proved_program_has_a_race() {
    let count = std::env::var("CVERIFY_PROGRAMS").map_or(40, |text| text.parse().expect("a number"));
    let mut proved = 0;
    for seed in 0..count {
        let mut rng = fastrand::Rng::with_seed(seed);
        let usual = rng.usize(..6);
        let [first, second, last] = [(); 3].map(|()| random_code(&mut rng, usual));
        let joins = [(); 2].map(|()| ["", "pthread_join(t, 0);"][rng.usize(..2)]);
        let main = format!(
            "pthread_create(&t, 0, first, 0); {} pthread_create(&u, 0, second, 0); {} {last}",
            joins[0], joins[1]
        );
        let model = model(&first, &second, &main);
        if is_proved(&model) {
            proved += 1;
            assert!(!has_race(&model), "seed {seed}: {first} | {second} | {main}");
        }
    }
    assert!(proved > count / 10, "only {proved} programs were proved");
}
