//! The control-flow graphs of the user's functions, as blocks of source lines.
//!
//! A location starts as a block of its own. Blocks merge until the graph shows statements and not the steps that one
//! is split into.

use std::collections::BTreeSet;

use cverify_model::{Action, Location, LocationKind, Model, Procedure};
use serde_json::{Value as Json, json};

use super::place;

const EXIT: usize = 1;

#[derive(Clone, Debug, Default)]
struct Block {
    lines: Vec<[u32; 2]>,
    next: BTreeSet<usize>,
    previous: BTreeSet<usize>,
}

pub fn functions(model: &Model) -> Vec<Json> {
    let has_source =
        |procedure: &&Procedure| !procedure.library && procedure.locations.iter().any(|at| at.span.line > 0);
    let describe = |procedure: &Procedure| json!({ "name": procedure.name, "blocks": blocks(procedure) });
    model.procedures.iter().filter(has_source).map(describe).collect()
}

/// The entry's block is the first.
fn blocks(procedure: &Procedure) -> Vec<Json> {
    let outgoing = procedure.outgoing();
    // `None` is the exit.
    let mut found = indexmap::IndexSet::from([Some(procedure.entry), None]);
    let (head, mut blocks) = (procedure.locations[procedure.entry].span, Vec::new());
    while let Some(&location) = found.get_index(blocks.len()) {
        let mut block = Block::default();
        if let Some(location) = location {
            let (Location { span, kind, .. }, steps) = (&procedure.locations[location], &outgoing[location]);
            let steps = steps.iter().map(|&id| &procedure.transitions[id]);
            let targets = steps.map(|step| Some(step.to).filter(|_| !matches!(step.action, Action::Return { .. })));
            let ends = matches!(kind, LocationKind::ProgramEnd | LocationKind::ThreadEnd);
            block.next = targets.chain(ends.then_some(None)).map(|to| found.insert_full(to).0).collect();
            // What follows the return of `main` stands at its head.
            block.lines.extend((span.line > 0 && (blocks.is_empty() || *span != head)).then(|| place(*span)));
        }
        blocks.push(block);
    }
    for from in 0..blocks.len() {
        blocks[from].next.clone().into_iter().for_each(|to| _ = blocks[to].previous.insert(from));
    }
    let mut kept: BTreeSet<usize> =
        (0..blocks.len()).filter(|&it| it != EXIT || !blocks[EXIT].previous.is_empty()).collect();
    loop {
        let before = kept.len();
        kept.retain(|&block| block <= EXIT || !merge_into_predecessor(&mut blocks, block));
        if kept.len() == before {
            break;
        }
    }
    let kept = Vec::from_iter(kept);
    let describe = |&block: &usize| {
        let next: Vec<usize> = blocks[block].next.iter().filter_map(|to| kept.binary_search(to).ok()).collect();
        json!({ "lines": blocks[block].lines, "next": next, "exits": block == EXIT })
    };
    kept.iter().map(describe).collect()
}

/// Merges a block that has one predecessor, if the two always run together or belong to one statement.
fn merge_into_predecessor(blocks: &mut [Block], block: usize) -> bool {
    let &[from] = &Vec::from_iter(blocks[block].previous.iter().copied())[..] else { return false };
    let same_statement = blocks[block].lines.iter().all(|line| blocks[from].lines.last() == Some(line));
    if !same_statement && blocks[from].next.len() > 1 {
        return false;
    }
    let merged = std::mem::take(&mut blocks[block]);
    for &to in &merged.next {
        blocks[to].previous.remove(&block);
        blocks[to].previous.insert(from);
    }
    let from = &mut blocks[from];
    from.next.remove(&block);
    from.next.extend(merged.next);
    from.lines.extend(merged.lines);
    from.lines.dedup();
    true
}

#[test]
fn steps_of_a_statement_and_straight_lines_make_one_block() {
    use cverify_model::{LocationId, Span, Transition};

    // Line 1, then a loop whose test on line 2 has two steps and whose body is lines 3 and 4, then line 5.
    let at = |line| Location { span: Span { line, ..Span::default() }, ..Location::default() };
    let step = |(from, to)| Transition::new(LocationId(from), LocationId(to), Span::default());
    let procedure = Procedure {
        locations: [1, 2, 2, 3, 4, 5].map(at).into(),
        transitions: [(0, 1), (1, 2), (1, 5), (2, 3), (2, 5), (3, 4), (4, 1)].map(step).into(),
        ..Procedure::default()
    };
    let expected = json!([
        { "lines": [[0, 1]], "next": [1], "exits": false },
        { "lines": [[0, 2]], "next": [2, 3], "exits": false },
        { "lines": [[0, 5]], "next": [], "exits": false },
        { "lines": [[0, 3], [0, 4]], "next": [1], "exits": false },
    ]);
    assert_eq!(Json::from(blocks(&procedure)), expected);
}
