//! The proofs for lists and trees against symbolic execution, on the examples with one random mistake each.

mod common;

use cverify::load::{Input, Statement};
use cverify::{Budget, Check, Model};
use cverify_checker::paths::{Answer, Target, prove_shapes, search_model};

const EXAMPLES: [&str; 3] = [
    include_str!("../c-examples/heap/queue.c"),
    include_str!("../c-examples/heap/tree.c"),
    include_str!("../c-examples/heap/ring.c"),
];
const TARGETS: [Target; 3] = [Target::Fault(Check::Assert), Target::Fault(Check::Memory), Target::Leak];
const CONFUSIONS: [[&str; 2]; 9] = [
    ["next", "prev"],
    ["left", "right"],
    ["right", "up"],
    ["front", "back"],
    ["job", "back"],
    ["at", "leaf"],
    ["slot", "head"],
    ["= 0", "= 1"],
    ["&&", "||"],
];

fn model(source: &str) -> Option<Model> {
    let mut input =
        Input { statements: [Check::Assert, Check::Memory].map(Statement::Check).into(), ..Input::default() };
    input.program.checks_uninit = false;
    common::load_source(source, input).ok()
}

/// Leaves a statement out, or confuses two of its words.
fn with_mistake(source: &str, rng: &mut fastrand::Rng) -> String {
    let mut lines: Vec<String> = source.lines().map(String::from).collect();
    loop {
        let line = &mut lines[rng.usize(..source.lines().count())];
        let mut words = CONFUSIONS[rng.usize(..CONFUSIONS.len())];
        rng.shuffle(&mut words);
        if let Some((at, word)) =
            rng.choice(line.match_indices(words[0]).collect::<Vec<_>>()).filter(|_| line.starts_with("    "))
        {
            let changed = format!("{}{}{}", &line[..at], words[1], &line[at + word.len()..]);
            *line = if rng.u8(..4) == 0 && line.ends_with(';') { String::new() } else { changed };
            return lines.join("\n");
        }
    }
}

#[test]
fn no_program_with_a_counterexample_is_proved() {
    let rounds = std::env::var("CVERIFY_MISTAKES").map_or(24, |count| count.parse().unwrap());
    let (mut rng, mut proved, mut refuted) = (fastrand::Rng::with_seed(3), 0, 0);
    for round in 0..rounds {
        let source = with_mistake(EXAMPLES[round % EXAMPLES.len()], &mut rng);
        let Some(model) = model(&source) else { continue };
        for target in TARGETS {
            let is_proved =
                matches!(prove_shapes(&model, target, &Budget::default().with_work(100_000)), Answer::Absent);
            let is_refuted =
                matches!(search_model(&model, target, None, &Budget::default().with_work(20_000)).0, Answer::Found(_));
            assert!(!(is_proved && is_refuted), "{target:?} in\n{source}");
            (proved, refuted) = (proved + u32::from(is_proved), refuted + u32::from(is_refuted));
        }
    }
    println!("{proved} proved, {refuted} refuted");
    assert!(proved >= 8 && refuted >= 8, "{proved} proved, {refuted} refuted");
}

#[test]
fn a_pointer_before_its_block_stays_with_that_block() {
    let is_proved = |claim: &str| {
        let source = format!(
            "#include <assert.h>
            #include <stdlib.h>
            int __VERIFIER_nondet_int(void);
            struct node {{ long value; struct node *next; }} *head;
            int main(void) {{
                struct node *before = 0;
                while (__VERIFIER_nondet_int()) {{
                    struct node *node = malloc(sizeof *node);
                    if (!node) abort();
                    node->value = 0; node->next = head; head = node; before = node - 1;
                }}
                if (head && head->next) {{ before[1].value = 1; assert({claim}); }}
            }}"
        );
        let budget = Budget::default().with_work(100_000);
        matches!(prove_shapes(&model(&source).unwrap(), Target::Fault(Check::Assert), &budget), Answer::Absent)
    };
    assert!(is_proved("head->value == 1"));
    assert!(!is_proved("head->value == 0"));
}
