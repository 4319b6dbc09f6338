//! Reads of any byte of a struct that holds pointers, as by `memcmp` or a hash function.
//!
//! As a pattern of its own, such a read would cut all members into bytes, and no pointer could be followed any more.
//! It picks its byte out of the cells that the other accesses make instead.
//!
//! Invariant: each byte that it can read is in one of the cells that are listed for it.

use super::{Cells, ClassId, Cutter, Writes};
use crate::translate::pattern::Pattern;
use crate::translate::solver::SiteId;
use crate::translate::structure::Threads;
use crate::tuning::BYTES_READ_APART;

pub struct Read {
    pub site: SiteId,
    pub bytes: Pattern,
    pub threads: Threads,
}

impl Cutter<'_> {
    /// Whether it may be worth keeping a load of this pattern from cutting cells.
    pub(super) fn is_bytewise(&self, site: SiteId, pattern: Pattern) -> bool {
        pattern.width == 1
            && (2..=BYTES_READ_APART).contains(&pattern.count())
            && !site.is_foreign()
            && self.points_to.held_in(site, Some(pattern)).next().is_some()
    }

    fn entries_of(&self, site: SiteId) -> impl Iterator<Item = (usize, Pattern)> {
        self.patterns.iter().enumerate().filter(move |(_, it)| it.0 == site).map(|(entry, it)| (entry, it.1))
    }

    /// Gives the bytes that nothing else accesses cells. A read that meets no pointer becomes a pattern after all.
    pub(super) fn cover_bytewise_reads(&mut self) {
        for read @ Read { site, bytes, threads } in std::mem::take(&mut self.bytewise) {
            let known: Vec<_> = self.entries_of(site).map(|it| it.1).filter(|it| it.overlaps(bytes)).collect();
            if !known.iter().any(|it| it.pointer) {
                let entry = self.add(site, bytes, 0);
                self.touch(entry, Writes::Nothing, threads);
                continue;
            }
            for byte in bytes.starts().filter(|&byte| !known.iter().any(|it| it.range_with(byte).is_some())) {
                self.add(site, Pattern::exact(byte, 1), 0);
            }
            self.bytewise.push(read);
        }
        self.carry();
        for at in 0..self.bytewise.len() {
            let Read { site, bytes, threads } = self.bytewise[at];
            let met: Vec<_> = self.entries_of(site).filter(|it| it.1.overlaps(bytes)).map(|it| it.0).collect();
            for entry in met {
                self.touch(entry, Writes::Nothing, threads);
            }
        }
    }

    pub(super) fn list_bytewise_reads(&self, cells: &mut Cells) {
        for &Read { site, bytes, .. } in &self.bytewise {
            let known: Vec<_> = self.entries_of(site).map(|it| it.1).collect();
            let cell = |byte: i64| -> (ClassId, i64) {
                let pattern = known.iter().find(|it| it.range_with(byte).is_some()).expect("each byte is covered");
                let class = cells.class(site, *pattern);
                (class, cells.classes[class].cells_in(site).range_with(byte).expect("a class covers its patterns"))
            };
            let mut listed: Vec<_> = bytes.starts().map(cell).collect();
            listed.dedup();
            cells.bytewise.insert((site, bytes), listed);
        }
    }
}
