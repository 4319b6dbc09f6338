//! RC11's rule for sequentially consistent events, from the vector clocks.
//!
//! It builds `psc` twice, as sets of bits: once with edges that are surely in it, and once with all of happens-before, of
//! which it has only a part. Only where the two disagree do the plain axioms have to be asked.

use cverify_model::Order;

use super::history::History;
use crate::graph::Kind;

fn members(set: u128) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(set), |rest| Some(rest & rest.wrapping_sub(1)))
        .take_while(|&rest| rest != 0)
        .map(|rest| rest.trailing_zeros() as usize)
}

/// Each node has the set of those before it.
fn is_acyclic(before: &[u128]) -> bool {
    let mut left = (1 << before.len()) - 1;
    loop {
        let known = left;
        for node in members(known) {
            left &= !(u128::from(before[node] & left == 0) << node);
        }
        if left == 0 || left == known {
            return left == 0;
        }
    }
}

impl History {
    /// Whether the events from `first` on keep the rule. `None` if that is not clear.
    pub fn keeps_sequential_order(&self, first: usize) -> Option<bool> {
        let events = &self.events;
        let nodes: Vec<usize> = (first..events.len())
            .filter(|&it| events[it].order == Order::Sequential && !events[it].continues)
            .collect();
        (nodes.len() < 128).then_some(())?;
        let set = |is_member: &dyn Fn(usize) -> bool| {
            (0..nodes.len()).filter(|&at| is_member(nodes[at])).fold(0u128, |set, at| set | 1 << at)
        };
        let is_before = |one: usize, other: usize| one != other && events[other].before.knows(events[one].thread, one);
        let fences = set(&|it| events[it].kind == Kind::Fence);
        let is_sure = |one: usize, other: usize| {
            let [one, other] = [&events[one], &events[other]];
            one.thread == other.thread || one.cell == other.cell || one.kind == Kind::Fence || other.kind == Kind::Fence
        };
        let mut sure: Vec<u128> =
            nodes.iter().map(|&to| set(&|from| is_before(from, to) && is_sure(from, to))).collect();
        for cell in self.cells.iter().filter(|cell| cell.is_shared && cell.writes.last().is_some_and(|&it| it >= first))
        {
            // The nodes that lead to any earlier access, and to one that is earlier than the reads of the last write.
            let (mut earlier, mut before_reads) = (0, 0);
            for &id in cell.history.iter().filter(|&&it| it >= first) {
                let own = nodes.binary_search(&id).map_or(0, |at| 1 << at);
                let around = |is_near: &dyn Fn(usize) -> bool| {
                    members(fences).filter(|&at| is_near(nodes[at])).fold(0, |set, at| set | 1 << at)
                };
                let (sources, later_fences) =
                    (own | around(&|fence| is_before(fence, id)), around(&|fence| is_before(id, fence)));
                let (from, to) = if self.is_write(id) {
                    (earlier, own | later_fences)
                } else {
                    (before_reads & fences, later_fences)
                };
                members(to).for_each(|node| sure[node] |= from);
                earlier |= sources;
                before_reads = if self.is_write(id) { earlier } else { before_reads };
            }
        }
        let possible =
            || nodes.iter().zip(&sure).map(|(&to, sure)| sure | set(&|from| is_before(from, to))).collect::<Vec<_>>();
        if is_acyclic(&sure) { is_acyclic(&possible()).then_some(true) } else { Some(false) }
    }
}
