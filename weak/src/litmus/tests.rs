//! Known outcomes, bad input, and the search against trying every graph.

use cverify_model::Budget;
use fastrand::Rng;

use super::paths::{Path, paths};
use super::search::assemble;
use super::*;
use crate::MemoryModel::{self, *};
use crate::axioms;
use crate::graph::Kind;

fn text(threads: &[&str], clause: &str) -> String {
    let thread = |(index, body)| format!("P{index}(int *x, int *y, spinlock_t *s) {{ {body} }}\n");
    format!("C name\n{{}}\n{}{clause}\n", threads.iter().enumerate().map(thread).collect::<String>())
}

fn reaches(threads: &[&str], clause: &str, model: MemoryModel, goal: Goal) -> bool {
    search(&Test::read(&text(threads, clause)).unwrap(), model, goal, &|_| None, &Budget::default()).unwrap().is_some()
}

#[test]
fn the_kernels_model_allows_what_its_documentation_says() {
    let passing = |between: &str, after: &str| {
        let (writer, reader) = (
            format!("WRITE_ONCE(*x, 1); {between} WRITE_ONCE(*y, 1);"),
            format!("r0 = READ_ONCE(*y); {after} r1 = READ_ONCE(*x);"),
        );
        reaches(&[&writer, &reader], "exists (1:r0=1 /\\ 1:r1=0)", Lkmm, Goal::State)
    };
    assert!(!passing("smp_wmb();", "smp_rmb();") && !passing("smp_mb();", "smp_mb();"));
    assert!(passing("smp_wmb();", "") && passing("barrier();", "smp_rmb();") && passing("smp_rmb();", "smp_wmb();"));
    let reader = "rcu_read_lock(); r0 = READ_ONCE(*y); r1 = READ_ONCE(*x); rcu_read_unlock();";
    let updater = "WRITE_ONCE(*x, 1); synchronize_rcu(); WRITE_ONCE(*y, 1);";
    assert!(!reaches(&[updater, reader], "exists (1:r0=1 /\\ 1:r1=0)", Lkmm, Goal::State));

    let buffering = |first: &str, model| {
        reaches(
            &[first, "r0 = READ_ONCE(*y); smp_mb(); WRITE_ONCE(*x, 1);"],
            "exists (0:r0=1 /\\ 1:r0=1)",
            model,
            Goal::State,
        )
    };
    assert!(
        buffering("r0 = READ_ONCE(*x); WRITE_ONCE(*y, 1);", Lkmm)
            && !buffering("r0 = READ_ONCE(*x); WRITE_ONCE(*y, 1);", C11)
    );
    assert!(!buffering("r0 = READ_ONCE(*x); if (r0) WRITE_ONCE(*y, 1);", Lkmm));
    assert!(buffering("r0 = READ_ONCE(*x); if (r0) r1 = 1; WRITE_ONCE(*y, 1);", Lkmm));

    let locked = "spin_lock(s); *x = *x + 1; spin_unlock(s);";
    assert!(
        !reaches(&[locked, locked], "exists (x=1)", Lkmm, Goal::State)
            && !reaches(&[locked, locked], "exists (x=2)", Lkmm, Goal::Race)
    );
    assert!(reaches(&[locked, "r0 = READ_ONCE(*x);"], "exists (x=7)", Lkmm, Goal::Race));
}

#[test]
fn a_store_waits_in_a_buffer_unless_it_is_sequentially_consistent() {
    let buffered = |store: &str, load: &str, model| {
        let thread = |own, other| {
            format!(
                "atomic_store_explicit({own}, 1, memory_order_{store}); r0 = atomic_load_explicit({other}, memory_order_{load});"
            )
        };
        reaches(&[&thread("x", "y"), &thread("y", "x")], "exists (0:r0=0 /\\ 1:r0=0)", model, Goal::State)
    };
    assert_eq!([Sequential, Tso, C11].map(|model| buffered("release", "acquire", model)), [false, true, true]);
    assert_eq!([Sequential, Tso, C11].map(|model| buffered("seq_cst", "seq_cst", model)), [false; 3]);
    assert_eq!([Tso, C11].map(|model| buffered("seq_cst", "acquire", model)), [false, true]);
}

#[test]
fn a_bad_test_is_refused_at_its_place() {
    for (body, clause, at, message) in [
        ("r0 = READ_ONCE(*x)", "exists (x=1)", "}\nexists", "expected `;`"),
        ("smp_lb();", "exists (x=1)", "smp_lb", "no primitive"),
        ("while (1) ;", "exists (x=1)", "while", "no loops"),
        ("", "exists (z=1)", "z=1", "no location `z`"),
        ("", "exists (3:r0=1)", "3:r0", "no such thread"),
    ] {
        let text = text(&[body], clause);
        let error = Test::read(&text).unwrap_err();
        assert!(text[error.offset..].starts_with(at) && error.message.contains(message), "{error:?} in {text}");
    }
    let whole = text(
        &["if (!(*x)) { r0 = xchg(y, -1); } else *y = (int)r0;"],
        "locations [x; y]\nfilter (x=0)\nexists (~0:r0=1 \\/ [y]=x)",
    );
    assert!(Test::read(&whole).is_ok() && Test::read(&text(&[&"(".repeat(5000)], "")).is_err());
    assert!((0..whole.find("locations").unwrap() - 2).all(|end| Test::read(&whole[..end]).is_err()));
}

fn random_test(rng: &mut Rng, model: MemoryModel) -> String {
    let (mut clause, mut threads) = (Vec::new(), Vec::new());
    for thread in 0..rng.usize(2..=3) {
        let mut body = String::new();
        for step in 0..rng.usize(1..=2) {
            let (at, value, order) =
                (["x", "y"][rng.usize(..2)], rng.u8(1..=2), ["relaxed", "acq_rel", "seq_cst"][rng.usize(..3)]);
            let kernels = [
                format!("READ_ONCE(*{at})"),
                format!("smp_load_acquire({at})"),
                format!("cmpxchg({at}, 0, 2)"),
                format!("*{at}"),
            ];
            let of_c11 = [
                format!("atomic_load_explicit({at}, memory_order_{order})"),
                format!("atomic_fetch_add_explicit({at}, 1, memory_order_{order})"),
            ];
            let reads = if model == Lkmm { &kernels[..] } else { &of_c11 };
            body += &match (rng.u8(..5), model) {
                (0, Lkmm) => format!("if (r0 != 1) WRITE_ONCE(*{at}, {value});"),
                (1, Lkmm) => format!("smp_store_release({at}, {value});"),
                (0 | 1, _) => format!("atomic_store_explicit({at}, {value}, memory_order_{order});"),
                _ => {
                    clause.push(format!("{thread}:r{step}={}", rng.u8(..2)));
                    format!("r{step} = {};", reads[rng.usize(..reads.len())])
                }
            };
            body += ["", "", "smp_mb();", "smp_wmb();", "smp_rmb();"][rng.usize(..5)];
        }
        threads.push(body);
    }
    clause.push(format!("~x={}", rng.u8(..3)));
    text(&threads.iter().map(String::as_str).collect::<Vec<_>>(), &format!("exists ({})", clause.join(" /\\ ")))
}

/// Each way to pick one from every list.
fn products<T: Clone>(lists: impl IntoIterator<Item = Vec<T>>) -> Vec<Vec<T>> {
    let extend = |all: Vec<Vec<T>>, list: Vec<T>| {
        all.iter().flat_map(|start| list.iter().map(|it| [&start[..], std::slice::from_ref(it)].concat())).collect()
    };
    lists.into_iter().fold(vec![Vec::new()], extend)
}

fn is_reached_naively(test: &Test, model: MemoryModel) -> bool {
    let all = paths(test, model).unwrap();
    products(all.iter().map(|own| own.iter().collect::<Vec<&Path>>())).into_iter().any(|chosen| {
        let Execution { mut graph, notes, .. } = assemble(test, &chosen);
        let of_kind = |kind| (0..notes.len()).filter(|&it| graph.events[it].kind == kind).collect::<Vec<_>>();
        let (reads, writes) = (of_kind(Kind::Read), of_kind(Kind::Write));
        let at =
            |location| writes.iter().copied().filter(|&it| graph.events[it].location == location).collect::<Vec<_>>();
        let sources = products(reads.iter().map(|&read| {
            at(graph.events[read].location).into_iter().filter(|&it| notes[it].0 == notes[read].0).collect()
        }));
        let permutations = |all: Vec<usize>| {
            products(vec![all.clone(); all.len()])
                .into_iter()
                .filter(|it| it[0] == all[0] && all.iter().all(|write| it.contains(write)))
                .collect()
        };
        let orders = if sources.is_empty() {
            Vec::new()
        } else {
            products((0..test.locations.len()).map(|location| permutations(at(Some(location)))))
        };
        orders.iter().flat_map(|order| sources.iter().map(move |it| (order, it))).any(|(order, sources)| {
            graph.coherence.clone_from(order);
            reads.iter().zip(sources).for_each(|(&read, &source)| graph.events[read].source = Some(source));
            let value = |observed: &Observed| match observed {
                Observed::Constant(value) => Some(*value),
                Observed::Register(thread, name) => chosen[*thread].registers.get(name).copied(),
                Observed::Location(location) => order[*location].last().map(|&last| notes[last].0),
            };
            test.wanted.truth(&value) == Some(true) && axioms::is_consistent(&graph, model)
        })
    })
}

#[test]
fn the_search_agrees_with_trying_every_graph() {
    let mut counts = [0, 0];
    for seed in 0..240 {
        let model = [Lkmm, C11, Lkmm, Tso][seed as usize % 4];
        let text = random_test(&mut Rng::with_seed(seed), model);
        let test = Test::read(&text).unwrap();
        let found = search(&test, model, Goal::State, &|_| None, &Budget::default()).unwrap();
        assert_eq!(found.is_some(), is_reached_naively(&test, model), "{model:?}: {text}");
        assert!(found.as_ref().is_none_or(|it| it.graph.is_complete()));
        counts[usize::from(found.is_some())] += 1;
    }
    assert!(counts.iter().all(|&count| count > 40), "{counts:?}");
}
