//! The start and the end of the life of locals and of allocated blocks.

use cverify_model::{Expr, FaultKind, Heap, Sort};
use indexmap::IndexMap;

use super::cells::starts_unwritten;
use super::escape::StorageClass;
use super::layout::{Cellar, Life};
use super::operators::number;
use super::pattern::MAX_BYTES;
use super::pointers::{self, block, bytes};
use super::solver::SiteId;
use super::structure::Threads;
use super::translator::Translator;
use super::walk;
use crate::ir::{self, Instruction, Lifetime};

/// In an array that many blocks share, freeing a block of up to so many cells writes each. See [`whole_block`].
pub const RACING_CELLS: i64 = 16;
/// With a counter this narrow, an engine could follow a run until its block numbers repeat.
const FEW_COUNT_BITS: u32 = 14;

/// A cell before a large block, which each access to the block reads and its freeing writes, so that they race.
pub fn whole_block(pointer: Expr) -> Expr {
    block(pointer).concat(bytes(-1))
}

impl Translator<'_> {
    /// Makes a block of a site live, with arbitrary contents unless they start as zero, and returns its address.
    pub fn begin_life(&mut self, site: SiteId, zeroed: bool) -> Expr {
        let (blocks, escape) = (&self.layout.sites[site], self.facts.escapes[site]);
        match blocks.life {
            Life::Flag(live) => self.builder.assign(live, Expr::bool(true)),
            Life::Generation(generation) => {
                // A jump back over a declaration does not end the life.
                let (current, fresh) =
                    (self.builder.read(generation), self.arbitrary(Sort::Bool).ite(number(2, 2), number(1, 2)));
                self.builder.assign(generation, current.is_nonzero().ite(current, fresh));
            }
            Life::Always | Life::Table => {}
        }
        let pointer = match blocks.counter {
            Some(counter) => {
                let count = self.builder.read(counter);
                if count.width() <= FEW_COUNT_BITS && self.facts.options.checks_memory && !self.facts.program.is_driver
                {
                    let reason = format!(
                        "making {} blocks at one place is not modelled in a program with so many places",
                        1 << count.width()
                    );
                    self.builder.give_up(!(!count).is_nonzero(), &reason);
                }
                self.builder.assign(counter, count + number(1, count.width()));
                pointers::start_of(self.layout.encoding.block(blocks.number, count))
            }
            None if blocks.frame.is_some() => {
                pointers::start_of(self.layout.encoding.block(blocks.number, number(0, 1)))
            }
            None => self.start_of(site),
        };
        blocks.frame.into_iter().for_each(|frame| self.builder.assign(frame, pointer));
        self.list(site, pointer, if blocks.owned { Heap::OWNED } else { Heap::ROOT });
        if escape.storage_class != StorageClass::Region && !zeroed {
            for variable in self.layout.variables_of(self.facts, site) {
                let is_arbitrary =
                    variable.as_var().is_some_and(|id| self.output.model.variables[id].initial.is_none());
                if escape.repeats || !is_arbitrary {
                    let is_unwritten = starts_unwritten(self.facts.points_to, site);
                    let value =
                        if is_unwritten { self.unwritten(variable.sort()) } else { self.arbitrary(variable.sort()) };
                    self.builder.assign(variable, value);
                }
            }
        }
        pointer
    }

    fn list(&mut self, site: SiteId, pointer: Expr, state: u128) {
        if let Some(table) = self.layout.table.filter(|_| self.layout.sites[site].listed) {
            self.builder.assign(table, self.builder.read(table).store(block(pointer), Expr::bits(state, 2)));
        }
    }

    /// Moves the pointer's block from one state of the table to another, and says when it was in the first.
    pub fn relist(&mut self, pointer: Expr, from: u128, to: u128) -> Expr {
        let table = self.layout.table.expect("owned blocks are listed");
        let states = self.builder.read(table);
        let applies = states.select(block(pointer)).equals(Expr::bits(from, 2));
        self.when(applies, |this| this.builder.assign(table, states.store(block(pointer), Expr::bits(to, 2))));
        applies
    }

    fn end_unlisted_life(&mut self, site: SiteId) {
        let (blocks, escape) = (&self.layout.sites[site], self.facts.escapes[site]);
        if escape.published && escape.dangles {
            self.builder.share();
        }
        let life = if let Life::Flag(life) | Life::Generation(life) = blocks.life { Some(life) } else { None };
        for variable in blocks.roots.iter().copied().filter(|_| !escape.in_property).chain(life) {
            self.builder.assign(variable, Expr::zero(variable.sort()));
        }
    }

    pub fn leave(&mut self, site: SiteId) {
        self.list(site, self.start_of(site), 0);
        self.end_unlisted_life(site);
        // Else what each callback leaves on the stack would tell the states between callbacks apart.
        let escape = self.facts.escapes[site];
        if self.facts.program.is_driver && escape.storage_class == StorageClass::Thread && !escape.in_property {
            for variable in self.layout.variables_of(self.facts, site).into_iter().filter(|it| !it.sort().is_array()) {
                self.builder.assign(variable, Expr::zero(variable.sort()));
            }
        }
    }

    /// Ends what belongs to the call. The first function's locals last as long as the program.
    pub fn leave_frame(&mut self) {
        let is_first = self.id == self.facts.program.start;
        if self.facts.options.checks_memory && self.keeps_alloca_from_loop() {
            let reason = "returning while a block that alloca made in a loop may still be used is not modelled";
            self.builder.give_up(Expr::bool(true), reason);
        }
        for &site in self.layout.frames[self.id].iter().filter(|_| !is_first) {
            if !matches!(self.facts.escapes[site].storage_class, StorageClass::Local(_)) {
                self.leave(site);
            }
        }
    }

    /// A frame knows only the newest block of each allocation. A variable-length array ends before the next begins.
    fn keeps_alloca_from_loop(&self) -> bool {
        let points_to = self.facts.points_to;
        let is_freed = |site| {
            walk::instructions(self.function).any(|it| match it {
                Instruction::Free { pointer, stack: true } => points_to.may_point_to(pointer, site),
                _ => false,
            })
        };
        let is_kept =
            |site: SiteId| self.facts.escapes[site].is_kept || points_to.returned_by(self.id).any(|it| it == site);
        let blocks = self.function.blocks.iter().zip(&self.facts.structure.functions[self.id].in_loop);
        blocks.filter(|(_, in_loop)| **in_loop).flat_map(|(block, _)| &block.instructions).any(|(it, _)| {
            matches!(it, Instruction::Allocate { lifetime: Lifetime::Stack, .. })
                && is_kept(points_to.allocation_site(it))
                && !is_freed(points_to.allocation_site(it))
        })
    }

    /// Gives a starting thread its blocks of the thread-local objects that other threads can reach.
    pub fn begin_thread(&mut self) {
        for site in self.facts.points_to.site_ids().filter(|&site| self.facts.escapes[site].per_thread) {
            let pointer = self.begin_life(site, true);
            for (class, cells) in self.initial_cells(site) {
                let Cellar::Region(array) = self.layout.classes[class] else { continue };
                let stored = |all: Expr, (at, value)| all.store(pointers::displaced(pointer, bytes(at)), value);
                self.builder.assign(array, cells.into_iter().fold(self.builder.read(array), stored));
            }
        }
    }

    /// Ends what belongs to the thread: its thread-local objects, and the locals of calls that will not return.
    pub fn end_thread(&mut self) {
        for site in self.facts.points_to.site_ids().filter(|_| self.facts.options.checks_memory) {
            let escape = self.facts.escapes[site];
            if escape.per_thread {
                self.leave(site);
            } else if escape.storage_class == StorageClass::Thread
                || escape.storage_class == StorageClass::Local(self.id)
            {
                self.end_unlisted_life(site);
            } else if escape.storage_class == StorageClass::Global && escape.dangles && escape.published {
                self.when(self.is_on_own_stack(site), |this| this.end_unlisted_life(site));
            }
        }
    }

    /// Whether the site is a local of a function that only the running thread calls.
    fn is_on_own_stack(&self, site: SiteId) -> Expr {
        let functions = &self.facts.structure.functions;
        let Some(owner) = self.facts.points_to.owner(site) else { return Expr::bool(false) };
        let own = &functions[self.id];
        match functions[owner].threads {
            only @ Threads::One(_) if only == own.threads => Expr::bool(true),
            Threads::One(0) if own.in_first_thread => !Expr::thread().is_nonzero(),
            _ => Expr::bool(false),
        }
    }

    /// A fault if the pointer leads to an object whose life has ended.
    pub fn require_live(&mut self, given: &ir::Expr) {
        let (pointer, escapes) = (self.value(given), &self.facts.escapes);
        for site in self.facts.points_to.sites_where(given, |site| escapes[site].dangles) {
            if escapes[site].published {
                self.builder.share();
            }
            let (is_dead, name) =
                (self.points_into(pointer, site, None).and(!self.is_live(pointer, site)), self.describe(site));
            let user = if self.facts.program.is_driver { "the kernel" } else { "a function without a body" };
            self.builder.require(!is_dead, || format!("{name} is given to {user} after it is freed or gone"));
        }
    }

    /// From now on, the heap block that the pointer leads into is never lost.
    pub fn exempt_from_leaks(&mut self, given: &ir::Expr) {
        if self.facts.points_to.sites_of(given).any(|site| self.layout.sites[site].owned) {
            let pointer = self.value(given);
            self.builder.share();
            self.relist(pointer, Heap::OWNED, Heap::ROOT);
        }
    }

    pub fn largest_block(&self) -> i64 {
        if self.layout.encoding.narrow { (1 << (self.facts.program.pointer_bits - 1)) - 1 } else { MAX_BYTES }
    }

    pub fn allocate(&mut self, site: SiteId, size: &ir::Expr, zeroed: bool) -> Expr {
        let size = self.value(size);
        self.require_written(size, "the size of an allocation");
        let largest = self.largest_block();
        let fits = size.ule(number(largest, size.width()));
        if !fits.is_true() {
            self.take_for_granted(&format!("no allocation of more than {largest} bytes succeeds"));
            self.builder.assume(fits);
        }
        let (pointer, size) = (self.begin_life(site, zeroed), size.resize(cverify_model::OFFSET_BITS, false));
        if self.facts.points_to.is_on_heap(site) {
            self.stamp(pointer, false);
        }
        if let Some(sizes) = self.layout.sites[site].size {
            let value =
                if sizes.sort().is_array() { self.builder.read(sizes).store(block(pointer), size) } else { size };
            self.builder.assign(sizes, value);
        }
        pointer
    }

    /// For races, freeing a block writes all of it. `starts` say which of the sites it is from.
    fn note_freeing(&mut self, pointer: Expr, sites: &[SiteId], starts: &[Expr]) {
        let (cells, layout) = (&self.facts.cells, self.layout);
        let mut written: IndexMap<(Expr, Option<Expr>), Expr> = IndexMap::new();
        for (&site, &start) in sites.iter().zip(starts) {
            let mut write = |cell| _ = written.entry(cell).and_modify(|when| *when = when.or(start)).or_insert(start);
            for &class in cells.of_site[site].iter().filter(|class| cells.is_shared(site, **class)) {
                let Cellar::Region(array) = layout.classes[class] else {
                    layout.classes[class].variables().iter().for_each(|&variable| write((variable, None)));
                    continue;
                };
                let part = cells.classes[class].cells_in(site);
                if part.count() > RACING_CELLS {
                    write((array, Some(whole_block(pointer))));
                } else {
                    part.starts().for_each(|at| write((array, Some(pointers::displaced(pointer, bytes(at))))));
                }
            }
        }
        for ((variable, index), condition) in written {
            self.when(condition, |this| this.note_access(variable, index, true, ir::Atomicity::Plain));
        }
    }

    pub fn free(&mut self, given: &ir::Expr, stack: bool) {
        let (pointer, points_to) = (self.value(given), self.facts.points_to);
        self.require_written(pointer, "a pointer that is freed");
        let can_free = |site| points_to.lifetime(site).is_some_and(|lifetime| stack == (lifetime == Lifetime::Stack));
        let sites = points_to.sites_where(given, can_free);
        let starts: Vec<_> = sites.iter().map(|&site| self.points_into(pointer, site, Some(0))).collect();
        if !stack {
            let named = points_to.own_sites_of(given).filter(|_| points_to.is_guess());
            self.check_foreseen(pointer, self.points_into_any(pointer, named));
            let is_outside = points_to.may_point_to(given, SiteId::OUTSIDE);
            let harmless = (!pointer.is_nonzero()).or(Expr::bool(is_outside).and(!pointers::is_program_block(pointer)));
            let mut invalid = vec![!Expr::any(starts.iter().copied().chain([harmless]))];
            self.builder.fault(FaultKind::Memory, invalid[0], || {
                "free is given a pointer that is not the start of a heap block".into()
            });
            for (&site, start) in sites.iter().zip(&starts) {
                let (again, name) = (start.and(!self.is_live(pointer, site)), self.describe(site));
                self.builder.fault(FaultKind::Memory, again, || format!("{name} is freed twice"));
                invalid.push(again);
            }
            self.builder.assume(!Expr::any(invalid));
            if self.facts.options.checks_races {
                self.note_freeing(pointer, &sites, &starts);
            }
            self.when(Expr::any(starts.iter().copied()), |this| this.stamp(pointer, true));
            let owned = sites.iter().zip(&starts).filter(|(site, _)| self.layout.sites[**site].owned);
            self.when(Expr::any(owned.map(|(_, start)| *start)), |this| this.resume_tracing(pointer));
        }
        let listed = sites.iter().zip(&starts).filter(|(site, _)| self.layout.sites[**site].listed);
        if let Some((&site, _)) = listed.clone().next() {
            self.when(Expr::any(listed.map(|(_, start)| *start)), |this| this.list(site, pointer, 0));
        }
        sites.into_iter().zip(starts).for_each(|(site, start)| self.when(start, |this| this.end_unlisted_life(site)));
    }
}
