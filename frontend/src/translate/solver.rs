//! Solves inclusion constraints between sets of pointer targets (Andersen's analysis, with byte offsets).
//!
//! A node is a temporary, an expression or a slot: the bytes of one site that one access pattern reads or writes. What
//! is written to a slot flows to each read slot that overlaps it, so unions, casts and byte copies need no special case.
//! Each target crosses each edge once, and a node with many offsets into one site widens them to a congruence.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::offsets::{Length, Offsets};
use super::path::Move;
use super::pattern::Pattern;

/// How many offsets into one site a node tells apart.
const OFFSETS_KEPT: usize = 16;
/// After this many copies in a row, contents are taken to be anywhere in their site. It ends cycles of shifted copies.
pub const COPY_DEPTH: u32 = 12;

/// All the blocks of memory that one object, function or allocation makes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SiteId(pub u32);

impl SiteId {
    /// No memory: marks bits that are arbitrary. Read as a pointer, they lead outside.
    pub const ARBITRARY: Self = Self(0);
    /// Memory that is not the program's.
    pub const OUTSIDE: Self = Self(1);
    /// What a number that was never a pointer is the address of.
    pub const NUMERIC: Self = Self(2);

    pub fn index(self) -> usize {
        self.0 as usize
    }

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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Node(u32);

#[derive(Clone, Copy, Debug)]
pub enum Change {
    None,
    Move(Move),
    AsPointer,
    /// Integer arithmetic that may give any offset.
    Scramble,
    ClearBits(i64),
    SetBits(i64),
}

/// What to do with each target of a node.
#[derive(Clone, Copy, Debug)]
pub enum Use {
    Flow(Node, Change),
    Load(Pattern, Node),
    Store(Pattern, Length, Node),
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
}

#[derive(Clone, Copy)]
struct Slot {
    pattern: Pattern,
    node: Node,
    copies: u32,
}

#[derive(Default)]
struct Memory {
    bytes: i64,
    reads: Vec<Slot>,
    writes: Vec<Slot>,
    copied_by: Vec<(usize, Offsets)>,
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
    slots: FxHashMap<(SlotKey, Pattern), Node>,
    copies: Vec<Copy>,
    changed: std::collections::VecDeque<Node>,
    calls: Vec<(usize, SiteId)>,
}

impl Solver {
    pub fn site(&mut self, bytes: i64) -> SiteId {
        self.memories.push(Memory { bytes, ..Memory::default() });
        SiteId(self.memories.len() as u32 - 1)
    }

    pub fn node(&mut self) -> Node {
        self.sets.push(Set::default());
        Node(self.sets.len() as u32 - 1)
    }

    pub fn copy(&mut self, length: Length) -> usize {
        self.copies.push(Copy { length, pieces: Vec::new(), destinations: Vec::new() });
        self.copies.len() - 1
    }

    /// Sorted, and without targets that others include.
    pub fn targets(&self, node: Node) -> Vec<Target> {
        let is_current = |target: &Target| self.offsets[&(node, target.site)].contains(&target.offsets);
        let mut targets: Vec<_> = self.sets[node.0 as usize].targets.iter().copied().filter(is_current).collect();
        targets.sort_unstable();
        targets
    }

    /// With repetitions.
    pub fn sites(&self, node: Node) -> impl Iterator<Item = SiteId> {
        self.sets[node.0 as usize].targets.iter().map(|target| target.site)
    }

    /// What is written to each part of a site.
    pub fn contents(&self, site: SiteId) -> impl Iterator<Item = (Pattern, Node)> {
        self.memories[site.index()].writes.iter().map(|slot| (slot.pattern, slot.node))
    }

    pub fn add(&mut self, node: Node, mut target: Target) {
        let known = self.offsets.entry((node, target.site)).or_default();
        if known.iter().any(|known| known.includes(target.offsets)) {
            return;
        }
        if known.len() >= OFFSETS_KEPT {
            target.offsets = known.iter().fold(target.offsets, |all, one| all.joined(*one));
        }
        known.retain(|known| !target.offsets.includes(*known));
        known.push(target.offsets);
        let set = &mut self.sets[node.0 as usize];
        if set.passed == set.targets.len() {
            self.changed.push_back(node);
        }
        set.targets.push(target);
    }

    pub fn connect(&mut self, node: Node, usage: Use) {
        self.sets[node.0 as usize].uses.push(usage);
        for index in 0..self.sets[node.0 as usize].passed {
            self.apply(usage, self.sets[node.0 as usize].targets[index]);
        }
    }

    /// Propagates until nothing changes, and returns the callees that were newly found for each [`Use::Call`].
    pub fn solve(&mut self) -> Vec<(usize, SiteId)> {
        while let Some(Node(node)) = self.changed.pop_front() {
            let set = &mut self.sets[node as usize];
            let (fresh, uses) = (set.passed..set.targets.len(), set.uses.len());
            set.passed = fresh.end;
            for (target, usage) in fresh.flat_map(|target| (0..uses).map(move |usage| (target, usage))) {
                let set = &self.sets[node as usize];
                self.apply(set.uses[usage], set.targets[target]);
            }
        }
        std::mem::take(&mut self.calls)
    }

    pub fn changed(&self, target: Target, change: Change) -> Option<Target> {
        let offsets = match change {
            Change::None => target.offsets,
            Change::AsPointer if target.site == SiteId::ARBITRARY => return Some(Target::start_of(SiteId::OUTSIDE)),
            Change::AsPointer => target.offsets,
            _ if target.site == SiteId::ARBITRARY => return None,
            Change::Move(step) => step.apply(target.offsets, self.memories[target.site.index()].bytes),
            Change::Scramble => Offsets::anywhere(),
            Change::ClearBits(bits) => target.offsets.tagged(|offset| offset & !bits),
            Change::SetBits(bits) => target.offsets.tagged(|offset| offset | bits),
        };
        Some(Target { offsets, ..target })
    }

    pub fn apply(&mut self, usage: Use, target: Target) {
        match usage {
            Use::Flow(to, change) => self.changed(target, change).into_iter().for_each(|target| self.add(to, target)),
            Use::Load(piece, to) => {
                if let Some(slot) = self.read(target, piece) {
                    self.connect(slot, Use::Flow(to, if piece.pointer { Change::AsPointer } else { Change::None }));
                }
            }
            Use::Store(piece, length, from) => {
                self.write(target, Slot { pattern: piece, node: from, copies: 0 }, length)
            }
            Use::CopyFrom(copy) => {
                let memory = &mut self.memories[target.site.index()];
                memory.copied_by.push((copy, target.offsets));
                for index in 0..memory.writes.len() {
                    self.carry(copy, target, self.memories[target.site.index()].writes[index]);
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

    /// The slot's node, and whether it is new.
    fn slot(&mut self, key: SlotKey, pattern: Pattern) -> (Node, bool) {
        if let Some(&node) = self.slots.get(&(key, pattern)) {
            return (node, false);
        }
        let node = self.node();
        self.slots.insert((key, pattern), node);
        (node, true)
    }

    fn read(&mut self, target: Target, piece: Pattern) -> Option<Node> {
        let site = target.site.index();
        let pattern = target.offsets.locate(piece, Length::Known(piece.width), self.memories[site].bytes)?;
        let (node, is_new) = self.slot(SlotKey::Read(target.site), pattern);
        if is_new {
            self.memories[site].reads.push(Slot { pattern, node, copies: 0 });
            let written: Vec<_> = self.contents(target.site).filter(|(written, _)| written.overlaps(pattern)).collect();
            written.into_iter().for_each(|(_, written)| self.connect(written, Use::Flow(node, Change::None)));
        }
        Some(node)
    }

    fn write(&mut self, target: Target, piece: Slot, length: Length) {
        let site = target.site.index();
        let bytes = self.memories[site].bytes;
        let Some(located) = target.offsets.locate(piece.pattern, length, bytes) else { return };
        let pattern = if piece.copies > COPY_DEPTH { Pattern::bytes(bytes) } else { located };
        let (node, is_new) = self.slot(SlotKey::Write(target.site), pattern);
        self.connect(piece.node, Use::Flow(node, Change::None));
        if !is_new {
            return;
        }
        let slot = Slot { pattern, node, copies: piece.copies };
        let memory = &mut self.memories[site];
        memory.writes.push(slot);
        let readers: Vec<_> =
            memory.reads.iter().filter(|read| read.pattern.overlaps(pattern)).map(|read| read.node).collect();
        let copies = memory.copied_by.clone();
        readers.into_iter().for_each(|reader| self.connect(node, Use::Flow(reader, Change::None)));
        copies.into_iter().for_each(|(copy, offsets)| self.carry(copy, Target { offsets, ..target }, slot));
    }

    /// Takes what is in one slot of a copy's source to its destinations.
    fn carry(&mut self, copy: usize, source: Target, slot: Slot) {
        let length = self.copies[copy].length;
        for pattern in source.offsets.pieces_on(slot.pattern, length, self.memories[source.site.index()].bytes) {
            let (node, is_new) = self.slot(SlotKey::Piece(copy), pattern);
            self.connect(slot.node, Use::Flow(node, Change::None));
            if is_new {
                let piece = Slot { pattern, node, copies: slot.copies + 1 };
                self.copies[copy].pieces.push(piece);
                for index in 0..self.copies[copy].destinations.len() {
                    self.write(self.copies[copy].destinations[index], piece, length);
                }
            }
        }
    }
}
