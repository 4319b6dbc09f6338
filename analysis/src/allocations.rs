//! The counters that number new blocks. Their values are only names, so the order in which threads draw them is immaterial.

use std::collections::{BTreeMap, BTreeSet};

use cverify_model::expr::mask;
use cverify_model::{BLOCK_BITS, BinaryOp, Expr, Kind, Model, Scope, Sort, VarId};

/// Where blocks are made again and again: they have this `tag` in the low `bits` of their numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Site {
    pub tag: u32,
    pub bits: u8,
}

/// The counter and the tag, if the expression is a block's number made of them.
pub fn next_block(expr: Expr) -> Option<(VarId, Site)> {
    let Kind::Binary(BinaryOp::Concat, upper, tag) = expr.kind() else { return None };
    let (Kind::ZeroExtend(counter), Sort::Bits(BLOCK_BITS)) = (upper.kind(), expr.sort()) else { return None };
    Some((counter.as_var()?, Site { tag: tag.as_const().filter(|&tag| tag > 0)? as u32, bits: tag.width() as u8 }))
}

/// The hidden globals that only go up by one, and whose values with a tag of their own are the numbers of blocks.
pub fn allocation_counters(model: &Model) -> BTreeMap<VarId, Site> {
    let is_counter = |id: VarId| model.variables[id].hidden && model.variables[id].scope == Scope::Global;
    let (mut uses, mut spoiled) = (BTreeSet::new(), BTreeSet::new());
    for step in model.transitions() {
        let counts = |&(id, value): &(VarId, Expr)| is_counter(id) && counts_up(model.var(id), value);
        spoiled.extend(step.writes().filter(|&id| !step.assignments.iter().any(|it| it.0 == id && counts(it))));
        for expr in step.expressions().filter(|_| step.assignments.iter().any(counts)) {
            expr.visit(|part| {
                uses.extend(next_block(part));
                part.has_variables()
            });
        }
    }
    let overlap =
        |first: Site, second: Site| (first.tag ^ second.tag) & mask(first.bits.min(second.bits).into()) as u32 == 0;
    let is_alone = |own: &(VarId, Site)| uses.iter().all(|it| it == own || (it.0 != own.0 && !overlap(it.1, own.1)));
    uses.iter().filter(|it| is_counter(it.0) && !spoiled.contains(&it.0) && is_alone(it)).copied().collect()
}

fn counts_up(counter: Expr, value: Expr) -> bool {
    match value.kind() {
        Kind::Ite(_, then, otherwise) => counts_up(counter, then) && counts_up(counter, otherwise),
        _ => value == counter || (!value.sort().is_array() && value.split_offset() == (counter, 1)),
    }
}
