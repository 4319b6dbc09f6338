//! Recognises systems that only compare counters with constants and add constants to them, as Petri nets do.
//! Engines use the shape for sharper independence and for saturation.

use std::collections::BTreeMap;

use super::{Edge, NodeKind, System};
use crate::expr::signed;
use crate::{BinaryOp, Expr, Kind, VarId};

/// One edge of a counter system.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct CounterRule {
    pub tests: BTreeMap<VarId, CounterTest>,
    /// What the edge adds. The tests keep every counter from falling below zero.
    pub effects: BTreeMap<VarId, i64>,
    /// Variables that the edge sets to a constant, such as the last transition fired.
    pub resets: BTreeMap<VarId, u64>,
}

/// `at_least <= counter < below`
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct CounterTest {
    pub at_least: u64,
    pub below: Option<u64>,
}

impl System {
    /// The rule of each edge, if the system is one process that waits at one node and has this shape.
    pub fn counter_rules(&self) -> Option<Vec<CounterRule>> {
        let [process] = &self.processes[..] else { return None };
        let [node] = &process.nodes[..] else { return None };
        let are_counters = self.variables.iter().all(|variable| {
            variable.sort.width() <= 64 && variable.initial.is_some_and(|initial| initial.as_const().is_some())
        });
        if node.kind != NodeKind::Waiting || !are_counters {
            return None;
        }
        process.edges.iter().map(rule).collect()
    }
}

fn rule(edge: &Edge) -> Option<CounterRule> {
    let mut rule = CounterRule::default();
    for conjunct in edge.guard.conjuncts() {
        let (counter, test) = test(conjunct)?;
        let both = rule.tests.entry(counter).or_default();
        both.at_least = both.at_least.max(test.at_least);
        both.below = both.below.into_iter().chain(test.below).min();
    }
    for &(counter, value) in &edge.assignments {
        if let Some(constant) = value.as_const() {
            rule.resets.insert(counter, constant as u64);
            continue;
        }
        let (base, offset) = value.split_offset();
        let change = signed(offset, value.width()) as i64;
        let available = rule.tests.get(&counter).map_or(0, |test| test.at_least);
        if base.as_var() != Some(counter) || available.checked_add_signed(change).is_none() {
            return None;
        }
        rule.effects.insert(counter, change);
    }
    (!edge.optional && edge.inputs.is_empty()).then_some(rule)
}

/// Reads `counter < constant` and its negation.
fn test(condition: Expr) -> Option<(VarId, CounterTest)> {
    let negated = matches!(condition.kind(), Kind::Not(_));
    let Kind::Binary(BinaryOp::Ult, counter, limit) = (if negated { !condition } else { condition }).kind() else {
        return None;
    };
    let limit = limit.as_const()? as u64;
    let test = if negated {
        CounterTest { at_least: limit, below: None }
    } else {
        CounterTest { at_least: 0, below: Some(limit) }
    };
    Some((counter.as_var()?, test))
}
