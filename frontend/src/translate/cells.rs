//! Cuts memory into cells by how the program accesses it, not by its declared types.
//!
//! Each access contributes a pattern of bytes to each site that it may reach, and copies carry patterns between their
//! two sides. Patterns that overlap form a class, which becomes one variable of the model. Its cells are as wide as
//! the accesses where those agree, and as wide as their common divisor where they do not.
//!
//! Invariant: every byte that can be accessed is in exactly one class.

mod bytewise;

use cverify_model::Notation;
use indexmap::IndexSet;
use petgraph::unionfind::UnionFind;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::escape::{Escape, StorageClass};
use super::offsets::{Length, Offsets, Window};
use super::path::Path;
use super::pattern::{Pattern, gcd};
use super::points_to::{Origin, PointsTo, length_of};
use super::solver::SiteId;
use super::structure::{Structure, Threads, Touch};
use super::walk::{self, identity};
use crate::ir::{Expr, Initial, Instruction, Lifetime, MemoryRef, Program, Storage, Text};
use crate::tuning::COPY_DEPTH;

/// A copy between overlapping ranges that is no longer than this reads all its pieces before it writes one.
pub const BUFFERED_BYTES: i64 = 64;

cverify_model::ids!(ClassId);

#[derive(Clone, Debug)]
pub struct Class {
    /// One, unless the class is in a region.
    pub sites: Vec<SiteId>,
    /// The cells in the first site: evenly spaced, and all of one width.
    pub cells: Pattern,
    /// Those in each of the sites.
    parts: Vec<Pattern>,
    /// Each cell is a pointer, and is accessed as nothing else.
    pub only_pointers: bool,
    /// Some access finds its cell by a computed offset.
    pub indexed: bool,
    /// It belongs to a static or thread-local object, so only the program's writes change it.
    pub is_static: bool,
    pub written: bool,
    pub written_nonzero: bool,
    pub notation: Notation,
    pub member: Option<Text>,
    /// Each cell is all of that member, or of one of its elements.
    pub has_one_member: bool,
}

impl Class {
    /// Its cells in one of its sites.
    pub fn cells_in(&self, site: SiteId) -> Pattern {
        self.sites.binary_search(&site).map_or(self.cells, |position| self.parts[position])
    }

    /// The sites that pointers in it lead to, with repetitions.
    pub fn held(&self, points_to: &PointsTo) -> impl Iterator<Item = SiteId> {
        let parts = self.sites.iter().zip(&self.parts);
        parts.flat_map(|(site, part)| points_to.held_in(*site, (!site.is_foreign()).then_some(*part)))
    }
}

/// One place that an address may lead to.
#[derive(Clone, Copy, Debug)]
pub struct Aim {
    pub site: SiteId,
    /// Of the path's base, and of its anchor.
    pub base: Offsets,
    pub anchor: Offsets,
    /// The address has other aims in the same site.
    pub rivalled: bool,
    /// The most bytes that a block of the site has.
    limit: i64,
}

impl Aim {
    pub fn locate(&self, piece: Pattern, length: Length) -> Option<Pattern> {
        if self.site.is_foreign() { Some(piece) } else { self.anchor.locate(piece, length, self.limit) }
    }

    /// The array of the program's that an access of this length is taken to stay in.
    pub fn window(&self, length: Length) -> Option<Window> {
        self.anchor.confinement(length).filter(|_| !self.site.is_foreign())
    }

    pub fn reach(&self, length: Length) -> i64 {
        self.anchor.reach(length, self.limit)
    }
}

pub fn aims(points_to: &PointsTo, path: &Path) -> Vec<Aim> {
    let mut targets = points_to.targets(path.base);
    targets.retain(|target| target.site != SiteId::ARBITRARY);
    // A pointer from outside stands for any number too.
    if targets.first().is_some_and(|first| first.site == SiteId::OUTSIDE) {
        targets.retain(|target| target.site != SiteId::NUMERIC);
    }
    let mut aims = Vec::new();
    for group in targets.chunk_by(|first, second| first.site == second.site) {
        let (site, rivalled) = (group[0].site, group.len() > 1);
        let limit = points_to.site(site).limit();
        let aim = |base| Aim { site, base, anchor: path.anchored(base, limit), rivalled, limit };
        let told_apart = if site.is_foreign() { &group[..1] } else { group };
        aims.extend(told_apart.iter().map(|target| aim(target.offsets)));
    }
    aims
}

/// A copy, or a fill of one of the places that its address may lead to.
pub struct Transfer {
    /// Each with whether it is written.
    ends: Vec<(Aim, bool)>,
    length: Length,
    threads: Threads,
    writes: Writes,
    /// What to move, from the start of the range.
    pub pieces: Vec<Pattern>,
    /// The pieces are one run of equal cells, so that they can be moved in either direction.
    pub uniform: bool,
    /// Source and destination may overlap.
    pub straddles: bool,
}

/// Where the object or the array at one end of a transfer stops: `reach` bytes from the start of the range, less some
/// multiple of `stride`. A range across it would have no cells there, so no piece may have one.
struct Edge {
    reach: i64,
    stride: i64,
}

impl Edge {
    /// `None` where it does not matter: a known length is checked as a whole, and memory of unknown size has cells
    /// past its end.
    fn of(points_to: &PointsTo, aim: &Aim, length: Length) -> Option<Edge> {
        let is_bounded = points_to.site(aim.site).size.is_some() || aim.anchor.confinement(length).is_some();
        let edge = Edge { reach: aim.reach(length), stride: aim.anchor.congruence().1 };
        (length == Length::Unknown && is_bounded && !aim.site.is_foreign() && edge.reach > 0).then_some(edge)
    }

    /// False only if it is inside none of the piece's ranges.
    fn cuts(&self, piece: Pattern) -> bool {
        let (left, period) = (self.reach - piece.start, gcd(self.stride, piece.step()));
        let into_range = if period == 0 { left } else { (left - 1) % period + 1 };
        left > 0 && (self.stride > 0 || self.reach < piece.end()) && into_range < piece.width
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Writes {
    #[default]
    Nothing,
    Zero,
    Anything,
}

#[derive(Default)]
struct Entry {
    copies: u32,
    threads: Threads,
    writes: Writes,
    /// While there may be other threads.
    written: bool,
    notation: Notation,
    member: Option<Text>,
}

#[derive(Default)]
pub struct Cells {
    pub classes: Vec<Class>,
    /// The classes of each site, in the order of their bytes.
    pub of_site: Vec<Vec<ClassId>>,
    class_of: FxHashMap<(SiteId, Pattern), ClassId>,
    shared: FxHashSet<(SiteId, ClassId)>,
    bytewise: FxHashMap<(SiteId, Pattern), Vec<(ClassId, i64)>>,
    transfers: FxHashMap<usize, Vec<Transfer>>,
}

impl Cells {
    pub fn cut(
        program: &Program,
        points_to: &PointsTo,
        structure: &Structure,
        escapes: &[Escape],
        options: &crate::Options,
    ) -> Self {
        let mut cutter = Cutter {
            checks_uninit: options.checks_uninit,
            outside_is_typed: options.pure_externals || program.is_driver,
            program,
            points_to,
            escapes,
            patterns: IndexSet::default(),
            entries: Vec::new(),
            together: Vec::new(),
            bytewise: Vec::new(),
            transfers: Vec::new(),
            transfers_at: vec![Vec::new(); points_to.sites.len()],
            carried: 0,
        };
        for &(parameter, scalar) in program.functions.iter().flat_map(|function| &function.parameters) {
            if let Some(site) = points_to.object_site(parameter) {
                cutter.add(site, Path::to_scalar(&walk::whole(parameter, scalar), program.pointer_bits).piece, 0);
            }
        }
        structure.for_each_touch(program, |touch, _, threads| match touch {
            Touch::Scalar { place, stored } => cutter.scalar(place, stored, threads),
            Touch::Other(instruction) => cutter.range(instruction, threads),
        });
        cutter.carry();
        cutter.cover_first_bytes();
        cutter.cover_bytewise_reads();
        cutter.finish()
    }

    pub fn class(&self, site: SiteId, pattern: Pattern) -> ClassId {
        self.class_of[&key(site, pattern)]
    }

    /// The classes that have a cell in the range.
    pub fn overlapping(&self, site: SiteId, range: Pattern) -> impl Iterator<Item = ClassId> {
        self.of_site[site].iter().copied().filter(move |&class| range.overlaps(self.classes[class].cells_in(site)))
    }

    /// The cells from which a load of this pattern picks a byte, each with its offset, unless it has cells of its own.
    pub fn read_bytewise(&self, site: SiteId, pattern: Pattern) -> Option<&[(ClassId, i64)]> {
        self.bytewise.get(&(site, pattern)).filter(|_| !self.class_of.contains_key(&(site, pattern))).map(Vec::as_slice)
    }

    /// Whether one thread may write it while another accesses it.
    pub fn is_shared(&self, site: SiteId, class: ClassId) -> bool {
        self.shared.contains(&(if site.is_foreign() { SiteId::OUTSIDE } else { site }, class))
    }

    /// One for a copy; for a fill, one for each aim of its address.
    pub fn transfers(&self, instruction: &Instruction) -> &[Transfer] {
        self.transfers.get(&identity(instruction)).map_or(&[], Vec::as_slice)
    }
}

/// Foreign memory has no layout to go by: it has one class for each type of access.
fn key(site: SiteId, pattern: Pattern) -> (SiteId, Pattern) {
    if site.is_foreign() { (SiteId::OUTSIDE, pattern.single().at(0)) } else { (site, pattern) }
}

pub fn starts_zeroed(points_to: &PointsTo, site: SiteId) -> bool {
    match points_to.object_of(site) {
        Some(object) => matches!(object.storage, Storage::ThreadLocal(Initial::Values(_))),
        None => matches!(points_to.site(site).origin, Origin::Allocation { zeroed: true, .. }),
    }
}

/// Whether a value that is read before one is stored counts for `uninit`. The library's own locals have no names.
pub fn starts_unwritten(points_to: &PointsTo, site: SiteId) -> bool {
    match points_to.object_of(site) {
        Some(object) => object.owner().is_some() && !object.name.is_empty(),
        None => {
            matches!(points_to.lifetime(site), Some(Lifetime::Heap | Lifetime::Stack))
                && !starts_zeroed(points_to, site)
        }
    }
}

struct Cutter<'a> {
    checks_uninit: bool,
    /// Accesses of different types to foreign memory are taken not to overlap.
    outside_is_typed: bool,
    program: &'a Program,
    points_to: &'a PointsTo<'a>,
    escapes: &'a [Escape],
    patterns: IndexSet<(SiteId, Pattern), FxBuildHasher>,
    entries: Vec<Entry>,
    /// Entries in regions that one access reaches; they share an array, which saves it a case split.
    together: Vec<(usize, usize)>,
    bytewise: Vec<bytewise::Read>,
    transfers: Vec<(usize, Transfer)>,
    transfers_at: Vec<Vec<(usize, Aim)>>,
    /// How many entries the transfers have seen.
    carried: usize,
}

impl Cutter<'_> {
    fn add(&mut self, site: SiteId, pattern: Pattern, copies: u32) -> usize {
        let (index, is_new) = self.patterns.insert_full(key(site, pattern));
        if is_new {
            self.entries.push(Entry { copies, ..Entry::default() });
        }
        index
    }

    fn touch(&mut self, entry: usize, writes: Writes, threads: Threads) {
        let entry = &mut self.entries[entry];
        entry.threads = entry.threads.with(threads);
        entry.writes = entry.writes.max(writes);
        entry.written |= writes != Writes::Nothing && threads != Threads::None;
    }

    fn scalar(&mut self, place: &MemoryRef, stored: Option<&Expr>, threads: Threads) {
        let writes = match stored {
            None => Writes::Nothing,
            Some(Expr::Null | Expr::Int { value: 0, .. }) => Writes::Zero,
            Some(_) => Writes::Anything,
        };
        let path = Path::to_scalar(place, self.program.pointer_bits);
        let mut first_in_region = [None; 3];
        for aim in aims(self.points_to, &path) {
            let Some(pattern) = aim.locate(path.piece, Length::Known(path.piece.width)) else {
                continue;
            };
            if stored.is_none() && self.is_bytewise(aim.site, pattern) {
                match self.bytewise.iter_mut().find(|it| (it.site, it.bytes) == (aim.site, pattern)) {
                    Some(known) => known.threads = known.threads.with(threads),
                    None => self.bytewise.push(bytewise::Read { site: aim.site, bytes: pattern, threads }),
                }
                continue;
            }
            let index = self.add(aim.site, pattern, 0);
            self.touch(index, writes, threads);
            let entry = &mut self.entries[index];
            if entry.notation == Notation::Unsigned {
                entry.notation = place.notation;
            }
            entry.member = entry.member.take().or_else(|| place.member.clone());
            if self.escapes[aim.site].storage_class == StorageClass::Region && !aim.site.is_foreign() {
                // An array starts in one way for all its blocks.
                let is_unwritten = self.checks_uninit && starts_unwritten(self.points_to, aim.site);
                let start = if is_unwritten { 2 } else { usize::from(starts_zeroed(self.points_to, aim.site)) };
                self.together.push((*first_in_region[start].get_or_insert(index), index));
            }
        }
    }

    fn range(&mut self, instruction: &Instruction, threads: Threads) {
        let ends = |address: &Expr, written| {
            aims(self.points_to, &Path::to_start(address)).into_iter().map(move |aim| (aim, written))
        };
        let each_alone = |to| ends(to, true).map(|end| vec![end]).collect();
        let (groups, bytes): (Vec<Vec<_>>, _) = match instruction {
            Instruction::Copy { to, from, bytes, .. } => {
                (vec![ends(to, true).chain(ends(from, false)).collect()], Some(bytes))
            }
            Instruction::Fill { to, bytes, .. } => (each_alone(to), Some(bytes)),
            Instruction::Havoc { to, bytes } => (each_alone(to), bytes.as_ref()),
            _ => return,
        };
        let length = length_of(bytes);
        let is_clearing = matches!(instruction, Instruction::Fill { byte: Expr::Int { value: 0, .. }, .. });
        let writes = if is_clearing { Writes::Zero } else { Writes::Anything };
        for ends in groups {
            let (written, read) = ends.split_at(ends.partition_point(|(_, written)| *written));
            let straddle = |to: &Aim, from: &Aim| {
                // Any two pointers into foreign memory may be any distance apart.
                (to.site.is_foreign() && from.site.is_foreign())
                    || (to.site == from.site && to.anchor.straddles(from.anchor, length))
            };
            let straddles = written.iter().any(|(to, _)| read.iter().any(|(from, _)| straddle(to, from)));
            let uniform = straddles && !matches!(length, Length::Known(..=BUFFERED_BYTES));
            let index = self.transfers.len();
            for (aim, _) in ends.iter() {
                self.transfers_at[aim.site].push((index, *aim));
            }
            let writes_foreign = ends.first().is_some_and(|(aim, written)| *written && aim.site.is_foreign());
            let writes_foreign = writes_foreign && !matches!(instruction, Instruction::Havoc { .. });
            self.transfers.push((
                identity(instruction),
                Transfer { ends, length, threads, writes, pieces: Vec::new(), uniform, straddles },
            ));
            if writes_foreign {
                self.move_foreign_bytes(index);
            }
        }
    }

    /// Nothing is known of the layout of foreign memory, so it is filled, and copied within, byte by byte.
    fn move_foreign_bytes(&mut self, transfer: usize) {
        let (aim, length) = (self.transfers[transfer].1.ends[0].0, self.transfers[transfer].1.length);
        let reach = aim.reach(length);
        if reach > 0 {
            self.add_piece(transfer, Pattern::bytes(reach), 0);
        }
    }

    /// Makes each pattern that a transfer touches at one end a piece of it, and a pattern at its other ends.
    fn carry(&mut self) {
        while let Some(&(site, pattern)) = self.patterns.get_index(self.carried) {
            let copies = self.entries[self.carried].copies + 1;
            self.carried += 1;
            for position in (0..self.transfers_at[site].len()).filter(|_| !site.is_foreign()) {
                let (transfer, aim) = self.transfers_at[site][position];
                let length = self.transfers[transfer].1.length;
                for piece in aim.anchor.pieces_on(pattern, length, aim.limit) {
                    self.add_piece(transfer, piece, copies);
                }
            }
        }
    }

    fn add_piece(&mut self, index: usize, mut piece: Pattern, copies: u32) {
        let transfer = &mut self.transfers[index].1;
        let covers = |wide: Pattern, narrow: Pattern| wide.pointer == narrow.pointer && wide.includes(narrow);
        if transfer.pieces.iter().any(|known| covers(*known, piece)) {
            return;
        }
        let reach = transfer.ends.iter().map(|(aim, _)| aim.reach(transfer.length)).max();
        let edges: Vec<_> =
            transfer.ends.iter().filter_map(|(aim, _)| Edge::of(self.points_to, aim, transfer.length)).collect();
        transfer.uniform |= copies > COPY_DEPTH
            || (1..piece.width).contains(&piece.step())
            || edges.iter().any(|edge| edge.cuts(piece));
        if transfer.uniform {
            let all = || transfer.pieces.iter().chain([&piece]);
            let known = match transfer.length {
                Length::Known(bytes) => bytes,
                Length::Unknown => edges.iter().flat_map(|edge| [edge.reach, edge.stride]).fold(0, gcd),
            };
            let width = all().flat_map(|piece| [piece.start, piece.width, piece.step()]).fold(known, gcd);
            let pointer = all().all(|piece| piece.pointer && piece.width == width);
            let count = reach.map_or(1, |reach| (reach / width).max(1));
            piece = Pattern { pointer, ..Pattern::exact(0, width) }.repeated(width, count);
            if std::mem::replace(&mut transfer.pieces, vec![piece]) == [piece] {
                return;
            }
        } else {
            transfer.pieces.retain(|known| !covers(piece, *known));
            transfer.pieces.push(piece);
        }
        let (ends, length, threads, writes) =
            (transfer.ends.clone(), transfer.length, transfer.threads, transfer.writes);
        for (aim, written) in ends {
            if let Some(pattern) = aim.locate(piece, length) {
                let entry = self.add(aim.site, pattern, copies);
                self.touch(entry, if written { writes } else { Writes::Nothing }, threads);
            }
        }
    }

    /// Two ranges overlap only if one has the other's first byte, so a race between them shows in that cell.
    fn cover_first_bytes(&mut self) {
        for index in 0..self.transfers.len() {
            let transfer = &self.transfers[index].1;
            let is_published = transfer.ends.iter().any(|(aim, _)| self.escapes[aim.site].published);
            let is_covered =
                transfer.length == Length::Known(0) || transfer.pieces.iter().any(|piece| piece.start == 0);
            if transfer.threads != Threads::None && is_published && !is_covered {
                self.add_piece(index, Pattern::exact(0, 1), 0);
                self.carry();
            }
        }
    }

    fn finish(self) -> Cells {
        let mut order: Vec<usize> = (0..self.patterns.len()).collect();
        order.sort_unstable_by_key(|&index| self.patterns[index]);
        let mut merged = UnionFind::<usize>::new(order.len());
        self.together.iter().for_each(|&(first, second)| _ = merged.union(first, second));
        // C lets characters alias every other type, and the members of a union alias each other.
        let foreign = || order.iter().copied().take_while(|&index| self.patterns[index].0.is_foreign());
        if let Some(bytes) = foreign().find(|&index| !self.outside_is_typed || self.patterns[index].1.width == 1) {
            foreign().for_each(|index| _ = merged.union(bytes, index));
        }
        let same_site = |first: &usize, second: &usize| self.patterns[*first].0 == self.patterns[*second].0;
        for site in order.chunk_by(same_site).filter(|site| !self.patterns[site[0]].0.is_foreign()) {
            for (position, &index) in site.iter().enumerate() {
                let pattern = self.patterns[index].1;
                let nearby =
                    site[position + 1..].iter().take_while(|&&later| self.patterns[later].1.start < pattern.end());
                nearby
                    .filter(|&&later| self.patterns[later].1.overlaps(pattern))
                    .for_each(|&later| _ = merged.union(index, later));
            }
        }
        let mut members: indexmap::IndexMap<usize, Vec<usize>, FxBuildHasher> = Default::default();
        for &index in order.iter() {
            members.entry(merged.find_mut(index)).or_default().push(index);
        }
        let mut cells = Cells { of_site: vec![Vec::new(); self.escapes.len()], ..Cells::default() };
        for members in members.values() {
            let id = ClassId::push(&mut cells.classes, self.class(members));
            cells.class_of.extend(members.iter().map(|&index| (self.patterns[index], id)));
            for in_site in members.chunk_by(same_site) {
                let site = self.patterns[in_site[0]].0;
                cells.of_site[site].push(id);
                if self.is_shared(site, in_site) {
                    cells.shared.insert((site, id));
                }
            }
        }
        self.list_bytewise_reads(&mut cells);
        self.transfers
            .into_iter()
            .for_each(|(instruction, transfer)| cells.transfers.entry(instruction).or_default().push(transfer));
        cells
    }

    fn is_shared(&self, site: SiteId, entries: &[usize]) -> bool {
        let escape = self.escapes[site];
        let threads = entries.iter().fold(Threads::None, |all, &entry| all.with(self.entries[entry].threads));
        // The end of its life matters to a reader as a write does.
        escape.published
            && (escape.dangles || (threads == Threads::Many && entries.iter().any(|&it| self.entries[it].written)))
    }

    /// `members` are sorted by site, then by start.
    fn class(&self, members: &[usize]) -> Class {
        let patterns: Vec<_> = members.iter().map(|&index| self.patterns[index]).collect();
        let by_site = || patterns.chunk_by(|first, second| first.0 == second.0);
        let step_of = |site: &[(SiteId, Pattern)]| {
            site.iter().fold(0, |step, (_, pattern)| gcd(gcd(step, pattern.step()), pattern.start - site[0].1.start))
        };
        let widest = patterns.iter().map(|(_, pattern)| pattern.width).max().unwrap_or(1);
        let steps = by_site().map(step_of);
        let is_regular =
            patterns.iter().all(|(_, it)| it.width == widest) && steps.clone().all(|step| step == 0 || step >= widest);
        let width = if is_regular { widest } else { patterns.iter().map(|(_, it)| it.width).chain(steps).fold(0, gcd) };
        let first = by_site().next().unwrap_or_default();
        let cells_of = |site: &[(SiteId, Pattern)]| {
            let (start, end) = (site[0].1.start, site.iter().map(|(_, pattern)| pattern.end()).max().unwrap_or(0));
            let step = if is_regular { step_of(site) } else { width };
            Pattern::exact(start, width).repeated(step, (end - width - start) / step.max(1) + 1)
        };
        let site = first[0].0;
        let entries = || members.iter().map(|&index| &self.entries[index]);
        let names: FxHashSet<_> = entries().map(|entry| &entry.member).collect();
        let fits = |it: &Notation| *it == Notation::Signed || (matches!(it, Notation::Float(_)) && is_regular);
        Class {
            sites: by_site().map(|site| site[0].0).collect(),
            cells: cells_of(first),
            parts: by_site().map(cells_of).collect(),
            only_pointers: is_regular && patterns.iter().all(|(_, pattern)| pattern.pointer),
            indexed: patterns.iter().any(|(_, pattern)| !pattern.is_exact()),
            is_static: self.escapes[site].storage_class != StorageClass::Region
                && self.points_to.object_of(site).is_some_and(|object| object.owner().is_none()),
            written: entries().any(|entry| entry.writes != Writes::Nothing),
            written_nonzero: entries().any(|entry| entry.writes == Writes::Anything),
            notation: entries().map(|entry| entry.notation).find(fits).unwrap_or_default(),
            member: entries().find_map(|entry| entry.member.clone()),
            has_one_member: is_regular && (cells_of(first).is_exact() || names.len() == 1),
        }
    }
}
