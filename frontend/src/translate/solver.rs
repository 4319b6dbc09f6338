//! Solves inclusion constraints between sets of pointer targets (Andersen's analysis, with byte offsets).
//!
//! A node is a temporary, an expression or a slot: the bytes of one site that one access pattern reads or writes. What
//! is written to a slot flows to each overlapping read slot, so unions, casts and byte copies need no special case.
//! Each target crosses each edge once, and a node with many offsets into one site widens them to a congruence.

use std::collections::hash_map::Entry;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::offsets::{Length, Offsets};
use super::path::Move;
use super::pattern::{MAX_BYTES, Pattern};
use crate::tuning::{BLURRED_SETS, COPY_DEPTH, OFFSETS_KEPT, PIECES_KEPT, SITES_OF_A_CROWDED_SET};

cverify_model::ids! {
    /// All the blocks of memory that one object, function or allocation makes.
    SiteId,
    Node,
}

impl SiteId {
    /// No memory: marks bits that are arbitrary. Read as a pointer, they lead outside.
    pub const ARBITRARY: Self = Self(0);
    /// Memory that is not the program's.
    pub const OUTSIDE: Self = Self(1);
    /// What a number that was never a pointer is the address of.
    pub const NUMERIC: Self = Self(2);

    pub fn is_foreign(self) -> bool {
        self <= Self::NUMERIC
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Target {
    pub site: SiteId,
    pub offsets: Offsets,
}

impl Target {
    /// Foreign memory has no start, so pointers into it leave room for negative offsets.
    pub fn start_of(site: SiteId) -> Self {
        Self { site, offsets: Offsets::at(if site.is_foreign() { 1 << 24 } else { 0 }) }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Change {
    None,
    Move(Move),
    AsPointer,
    /// Integer arithmetic that may give any offset.
    Scramble,
    ClearBits(i64),
    SetBits(i64),
    /// What a volatile load gives, if the address is a number.
    FromDevice {
        is_pointer: bool,
    },
}

/// The member through which memory is accessed, by a number. What is stored through one is not loaded through another.
/// The default stands for any.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Label(pub u32);

impl Label {
    fn meets(self, other: Label) -> bool {
        self == other || [self, other].contains(&Label::default())
    }
}

/// What to do with each target of a node.
#[derive(Clone, Copy, Debug)]
pub enum Use {
    Flow(Node, Change),
    Load(Pattern, Label, Node),
    Store(Pattern, Label, Length, Node),
    CopyFrom(usize),
    CopyTo(usize),
    /// Reported by [`Solver::solve`].
    Call(usize),
}

#[derive(Default)]
struct Set {
    targets: Vec<Target>,
    /// How many of the targets all uses have seen.
    passed: usize,
    uses: Vec<Use>,
    sites: usize,
}

#[derive(Clone, Copy)]
struct Slot {
    pattern: Pattern,
    label: Label,
    node: Node,
    copies: u32,
}

impl Slot {
    fn meets(&self, other: &Slot) -> bool {
        self.label.meets(other.label) && self.pattern.overlaps(other.pattern)
    }
}

#[derive(Default)]
struct Memory {
    bytes: i64,
    alignment: i64,
    reads: Vec<Slot>,
    writes: Vec<Slot>,
    copied_by: Vec<(usize, Offsets)>,
    /// The sets that have had to widen their offsets into it.
    widened: u32,
    is_sealed: bool,
}

struct Copy {
    length: Length,
    /// What the copy carries, by position from its start.
    pieces: Vec<Slot>,
    destinations: Vec<Target>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum SlotKey {
    Read(SiteId),
    Write(SiteId),
    Piece(usize),
}

#[derive(Default)]
pub struct Solver {
    sets: Vec<Set>,
    offsets: FxHashMap<(Node, SiteId), SmallVec<[Offsets; 1]>>,
    memories: Vec<Memory>,
    slots: FxHashMap<(SlotKey, Pattern, Label), Node>,
    /// The flows into and out of slots.
    edges: FxHashSet<(Node, Node)>,
    copies: Vec<Copy>,
    changed: std::collections::VecDeque<Node>,
    calls: Vec<(usize, SiteId)>,
    /// Large sets take no further sites, so they may lack some.
    pub is_crowded: bool,
}

impl Solver {
    pub fn site(&mut self, bytes: i64, alignment: i64) -> SiteId {
        SiteId::push(&mut self.memories, Memory { bytes, alignment, ..Memory::default() })
    }

    /// The site gets no further parts that are written to.
    pub fn seal(&mut self, site: SiteId) {
        self.memories[site].is_sealed = true;
    }

    pub fn nodes(&self) -> usize {
        self.sets.len()
    }

    pub fn node(&mut self) -> Node {
        Node::push(&mut self.sets, Set::default())
    }

    pub fn copy(&mut self, length: Length) -> usize {
        self.copies.push(Copy { length, pieces: Vec::new(), destinations: Vec::new() });
        self.copies.len() - 1
    }

    /// Sorted, and without targets that others include.
    pub fn targets(&self, node: Node) -> Vec<Target> {
        let mut targets = self.sets[node].targets.clone();
        targets.retain(|&target| self.is_current(node, target));
        targets.sort_unstable();
        targets
    }

    fn is_current(&self, node: Node, target: Target) -> bool {
        self.offsets[&(node, target.site)].contains(&target.offsets)
    }

    /// With repetitions.
    pub fn sites(&self, node: Node) -> impl Iterator<Item = SiteId> {
        self.sets[node].targets.iter().map(|target| target.site)
    }

    /// What is written to each part of a site.
    pub fn contents(&self, site: SiteId) -> impl Iterator<Item = (Pattern, Node)> {
        self.memories[site].writes.iter().map(|slot| (slot.pattern, slot.node))
    }

    pub fn add(&mut self, node: Node, mut target: Target) {
        // Only an access checks the guess, so functions and foreign memory are never left out.
        let is_checked = !target.site.is_foreign() && self.memories[target.site].bytes > 0;
        let is_full = self.is_crowded && is_checked && self.sets[node].sites >= SITES_OF_A_CROWDED_SET;
        let known = match self.offsets.entry((node, target.site)) {
            Entry::Vacant(_) if is_full => return,
            entry => entry.or_default(),
        };
        self.sets[node].sites += usize::from(known.is_empty());
        if known.iter().any(|known| known.includes(target.offsets)) {
            return;
        }
        let widened = &mut self.memories[target.site].widened;
        if *widened >= BLURRED_SETS && !known.is_empty() {
            target.offsets = Offsets::anywhere();
        } else if known.len() >= OFFSETS_KEPT {
            *widened += 1;
            target.offsets = known.iter().fold(target.offsets, |all, one| all.joined(*one));
        }
        known.retain(|known| !target.offsets.includes(*known));
        known.push(target.offsets);
        let set = &mut self.sets[node];
        if set.passed == set.targets.len() {
            self.changed.push_back(node);
        }
        set.targets.push(target);
    }

    pub fn connect(&mut self, node: Node, usage: Use) {
        self.sets[node].uses.push(usage);
        for index in 0..self.sets[node].passed {
            self.apply(usage, self.sets[node].targets[index]);
        }
    }

    /// Propagates until nothing changes, and returns the callees that were newly found for each [`Use::Call`].
    /// `None` once the sets hold more than `limit` sites between them.
    pub fn solve(&mut self, limit: usize) -> Option<Vec<(usize, SiteId)>> {
        while let Some(&node) = self.changed.front() {
            if self.offsets.len() > limit {
                return None;
            }
            self.changed.pop_front();
            let set = &mut self.sets[node];
            let (fresh, uses) = (set.passed..set.targets.len(), set.uses.len());
            set.passed = fresh.end;
            for index in fresh {
                let target = self.sets[node].targets[index];
                if self.is_current(node, target) {
                    (0..uses).for_each(|usage| self.apply(self.sets[node].uses[usage], target));
                }
            }
        }
        Some(std::mem::take(&mut self.calls))
    }

    pub fn changed(&self, target: Target, change: Change) -> Option<Target> {
        let offsets = match change {
            Change::None => target.offsets,
            Change::FromDevice { is_pointer } => {
                let site = if is_pointer { SiteId::OUTSIDE } else { SiteId::ARBITRARY };
                return (target.site == SiteId::NUMERIC).then(|| Target::start_of(site));
            }
            Change::AsPointer if target.site == SiteId::ARBITRARY => return Some(Target::start_of(SiteId::OUTSIDE)),
            Change::AsPointer => target.offsets,
            _ if target.site == SiteId::ARBITRARY => return None,
            // A function has no parts, so it is as good wherever a pointer is moved.
            _ if self.memories[target.site].bytes == 0 && target.offsets != Offsets::at(0) => Offsets::anywhere(),
            Change::Move(step) => step.apply(target.offsets, self.memories[target.site].bytes),
            Change::Scramble => Offsets::anywhere(),
            Change::ClearBits(bits) | Change::SetBits(bits) if bits >= self.memories[target.site].alignment => {
                Offsets::anywhere()
            }
            Change::ClearBits(bits) => target.offsets.tagged(|offset| offset & !bits),
            Change::SetBits(bits) => target.offsets.tagged(|offset| offset | bits),
        };
        Some(Target { offsets, ..target })
    }

    pub fn apply(&mut self, usage: Use, target: Target) {
        match usage {
            Use::Flow(to, change) => self.changed(target, change).into_iter().for_each(|target| self.add(to, target)),
            Use::Load(piece, label, to) => {
                if let Some(slot) = self.read(target, piece, label).filter(|&slot| self.edges.insert((slot, to))) {
                    self.connect(slot, Use::Flow(to, if piece.pointer { Change::AsPointer } else { Change::None }));
                }
            }
            Use::Store(piece, label, length, from) => {
                self.write(target, Slot { pattern: piece, label, node: from, copies: 0 }, length)
            }
            Use::CopyFrom(copy) => {
                let memory = &mut self.memories[target.site];
                memory.copied_by.push((copy, target.offsets));
                for index in 0..memory.writes.len() {
                    self.carry(copy, target, self.memories[target.site].writes[index]);
                }
            }
            Use::CopyTo(copy) => {
                self.copies[copy].destinations.push(target);
                for index in 0..self.copies[copy].pieces.len() {
                    self.write(target, self.copies[copy].pieces[index], self.copies[copy].length);
                }
            }
            Use::Call(call) => self.calls.push((call, target.site)),
        }
    }

    /// Several targets of one access can lead to the same slot.
    fn join(&mut self, from: Node, to: Node) {
        if self.edges.insert((from, to)) {
            self.connect(from, Use::Flow(to, Change::None));
        }
    }

    /// The slot's node, and whether it is new.
    fn slot(&mut self, key: SlotKey, pattern: Pattern, label: Label) -> (Node, bool) {
        if let Some(&node) = self.slots.get(&(key, pattern, label)) {
            return (node, false);
        }
        let node = self.node();
        self.slots.insert((key, pattern, label), node);
        (node, true)
    }

    fn read(&mut self, target: Target, piece: Pattern, label: Label) -> Option<Node> {
        let site = target.site;
        let pattern = target.offsets.locate(piece, Length::Known(piece.width), self.memories[site].bytes)?;
        let (node, is_new) = self.slot(SlotKey::Read(target.site), pattern, label);
        if is_new {
            let slot = Slot { pattern, label, node, copies: 0 };
            self.memories[site].reads.push(slot);
            let written: Vec<_> = self.memories[site].writes.iter().filter(|it| it.meets(&slot)).copied().collect();
            for written in written {
                self.connect(written.node, Use::Flow(node, Change::None));
            }
        }
        Some(node)
    }

    fn write(&mut self, target: Target, piece: Slot, length: Length) {
        let site = target.site;
        let bytes = self.memories[site].bytes;
        let located = target.offsets.locate(piece.pattern, length, bytes);
        let Some(located) = located.filter(|_| !self.memories[site].is_sealed) else { return };
        let pattern = if piece.copies > COPY_DEPTH { Pattern::bytes(bytes) } else { located };
        let (node, is_new) = self.slot(SlotKey::Write(target.site), pattern, piece.label);
        self.join(piece.node, node);
        if !is_new {
            return;
        }
        let slot = Slot { pattern, node, ..piece };
        let memory = &mut self.memories[site];
        memory.writes.push(slot);
        let readers: Vec<_> = memory.reads.iter().filter(|read| read.meets(&slot)).map(|read| read.node).collect();
        let copies = memory.copied_by.clone();
        for reader in readers {
            self.connect(node, Use::Flow(reader, Change::None));
        }
        for (copy, offsets) in copies {
            self.carry(copy, Target { offsets, ..target }, slot);
        }
    }

    /// Takes what is in one slot of a copy's source to its destinations.
    fn carry(&mut self, copy: usize, source: Target, mut slot: Slot) {
        let (length, bytes) = (self.copies[copy].length, self.memories[source.site].bytes);
        let mut patterns = source.offsets.pieces_on(slot.pattern, length, bytes);
        if slot.copies > 0 && self.copies[copy].pieces.len() >= PIECES_KEPT && !patterns.is_empty() {
            let reach = length.known().unwrap_or(MAX_BYTES);
            (patterns, slot.label, slot.copies) = (vec![Pattern::bytes(reach)], Label::default(), COPY_DEPTH);
        }
        for pattern in patterns {
            let (node, is_new) = self.slot(SlotKey::Piece(copy), pattern, slot.label);
            self.join(slot.node, node);
            if is_new {
                let piece = Slot { pattern, node, copies: slot.copies + 1, ..slot };
                self.copies[copy].pieces.push(piece);
                for index in 0..self.copies[copy].destinations.len() {
                    self.write(self.copies[copy].destinations[index], piece, length);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_crowded_set_takes_no_further_block_but_every_function() {
        let mut solver = Solver { is_crowded: true, ..Solver::default() };
        (0..=SiteId::NUMERIC.0).for_each(|_| _ = solver.site(MAX_BYTES, 16));
        let blocks: Vec<_> = (0..=SITES_OF_A_CROWDED_SET).map(|_| solver.site(8, 8)).collect();
        let (function, node) = (solver.site(0, 1), solver.node());
        for &site in blocks.iter().chain(&[function, SiteId::OUTSIDE]) {
            solver.add(node, Target::start_of(site));
        }
        let kept = [&blocks[..SITES_OF_A_CROWDED_SET], &[function, SiteId::OUTSIDE]].concat();
        assert_eq!(solver.sites(node).collect::<Vec<_>>(), kept);
    }
}
