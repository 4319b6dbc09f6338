//! Refinement rounds for the page. Each boolean program is stored as its difference from the one before.

use std::time::{Duration, Instant};

use cverify_model::{Round, Span};
use serde_json::{Value as Json, json};
use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};

use super::place;

/// Past this time a difference is still right, but may not be the shortest.
const DIFF_TIME: Duration = Duration::from_millis(50);

pub fn describe(rounds: &[Round], outcome_of: impl Fn(usize) -> &'static str) -> Vec<Json> {
    let places = |spans: &[Span]| spans.iter().copied().map(place).collect::<Vec<_>>();
    let mut before = "";
    let mut described = Vec::new();
    for (index, round) in rounds.iter().enumerate() {
        let program = round.boolean_program.as_deref();
        described.push(json!({
            "path": places(&round.path),
            "spurious": round.spurious,
            "outcome": outcome_of(index),
            "conflict": places(&round.conflict),
            "predicates": round.new_predicates,
            "rankings": round.ranking_functions,
            "edits": program.map(|program| edits(std::mem::replace(&mut before, program), program)),
            "statistics": round.statistics,
            "seconds": round.time.as_secs_f64(),
        }));
    }
    described
}

/// Each edit keeps some lines, then removes some, then adds those that it lists.
fn edits<'a>(before: &str, after: &'a str) -> Vec<(usize, usize, Vec<&'a str>)> {
    let (before, after): (Vec<&str>, Vec<&str>) = (before.lines().collect(), after.lines().collect());
    let operations =
        capture_diff_slices_deadline(Algorithm::Patience, &before, &after, Some(Instant::now() + DIFF_TIME));
    let edit = |(tag, old, new): (DiffTag, std::ops::Range<usize>, _)| match tag {
        DiffTag::Equal => (old.len(), 0, Vec::new()),
        _ => (0, old.len(), <[&str]>::to_vec(&after[new])),
    };
    operations.iter().map(|operation| edit(operation.as_tag_tuple())).collect()
}

#[test]
fn edits_hold_only_the_lines_that_changed() {
    assert_eq!(edits("a\nb\nc\n", "a\nx\ny\nc\n"), [(1, 0, vec![]), (0, 1, vec!["x", "y"]), (1, 0, vec![])]);
    assert_eq!(edits("", "a\n"), [(0, 0, vec!["a"])]);
}
