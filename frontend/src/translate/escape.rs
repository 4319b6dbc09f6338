//! Where each site's memory lives in the model, from how far its address travels.

use cverify_analysis::FlowGraph;
use rustc_hash::FxHashSet;

use super::path::Path;
use super::points_to::PointsTo;
use super::solver::SiteId;
use super::structure::{Structure, Threads, Touch};
use super::walk;
use crate::Options;
use crate::ir::{Expr, Function, FunctionId, Instruction, Lifetime, Object, Program, Storage, Terminator};
use crate::tuning::SEPARATE_BLOCKS;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum StorageClass {
    #[default]
    Global,
    Thread,
    Local(FunctionId),
    /// Global arrays that are indexed by address, for a site that can have many blocks at once.
    Region,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Escape {
    pub storage_class: StorageClass,
    /// A pointer to it is made.
    pub exposed: bool,
    /// Another thread may get at it.
    pub published: bool,
    /// A pointer to it may outlive it.
    pub dangles: bool,
    /// A pointer to it is stored where it may outlast the call that made it.
    pub is_kept: bool,
    /// It may begin its life more than once in a run.
    pub repeats: bool,
    /// It may be allocated after another block was freed.
    pub follows_free: bool,
    /// A thread-local object that other threads can reach.
    pub per_thread: bool,
    accessed_by_others: bool,
    pub in_property: bool,
    /// An allocation that shares its arrays with others, because one access may reach many blocks of them.
    pooled: bool,
    has_inner_scope: bool,
    /// A local that may hold a heap block when its thread exits from within a call.
    may_be_abandoned: bool,
}

pub fn analyse(program: &Program, points_to: &PointsTo, structure: &Structure, options: &Options) -> Vec<Escape> {
    let mut analysis =
        Analysis { program, points_to, structure, sites: vec![Escape::default(); points_to.sites.len()] };
    analysis.find_exposed();
    analysis.find_lifetimes();
    analysis.find_uses();
    if options.checks_leaks {
        analysis.pool_cycles();
    }
    analysis.find_published();
    analysis.find_dangling();
    if options.checks_memory {
        analysis.find_ending_with_thread();
    }
    for site in points_to.site_ids() {
        let (storage_class, is_thread_local) =
            (analysis.storage_class(site), matches!(analysis.storage(site), Some(Storage::ThreadLocal(_))));
        let escape = &mut analysis.sites[site];
        (escape.storage_class, escape.per_thread) = (storage_class, is_thread_local && escape.published);
    }
    analysis.sites
}

fn exits_thread(function: &Function) -> bool {
    let mut reached = function.reverse_postorder().into_iter().map(|block| &function.blocks[block]);
    reached.any(|block| matches!(block.terminator.0, Terminator::ExitThread))
}

struct Analysis<'a> {
    program: &'a Program,
    points_to: &'a PointsTo<'a>,
    structure: &'a Structure,
    sites: Vec<Escape>,
}

impl Analysis<'_> {
    fn storage(&self, site: SiteId) -> Option<&Storage> {
        Some(&self.points_to.object_of(site)?.storage)
    }

    fn find_exposed(&mut self) {
        let (program, points_to) = (self.program, self.points_to);
        let objects = points_to.site_ids().filter_map(|site| points_to.object_of(site));
        let constants = objects.flat_map(Object::initial_values).map(|(_, value)| value).chain(&program.atoms);
        let mut exposed: Vec<_> = program.functions.iter().flat_map(walk::exposed_by).collect();
        constants.clone().for_each(|value| walk::exposed_in(value, false, &mut exposed));
        let instructions = program.functions.iter().flat_map(walk::instructions);
        let callees: FxHashSet<_> = instructions.filter_map(walk::callee).map(walk::identity).collect();
        let functions = walk::nodes(program.functions.iter().flat_map(walk::expressions).chain(constants))
            .filter(|&expr| matches!(expr, Expr::Function(_)) && !callees.contains(&walk::identity(expr)));
        let objects = exposed.into_iter().filter_map(|object| points_to.object_site(object));
        for site in objects.chain(functions.flat_map(|function| points_to.sites_of(function))) {
            self.sites[site].exposed = true;
        }
    }

    fn find_uses(&mut self) {
        let (program, points_to, structure) = (self.program, self.points_to, self.structure);
        structure.for_each_touch(program, |touch, function, _| {
            let addresses = match touch {
                Touch::Scalar { place, .. } => [Some(&place.address), None],
                Touch::Other(Instruction::Copy { to, from, .. }) => [Some(to), Some(from)],
                Touch::Other(Instruction::Fill { to, .. } | Instruction::Havoc { to, .. }) => [Some(to), None],
                Touch::Other(_) => return,
            };
            for base in addresses.into_iter().flatten().map(|address| Path::to_start(address).base) {
                let blocks: Vec<_> = points_to.sites_of(base).filter(|site| points_to.is_allocation(*site)).collect();
                let pooled = blocks.len() > SEPARATE_BLOCKS || blocks.iter().any(|site| self.sites[*site].repeats);
                for site in blocks.iter() {
                    self.sites[*site].pooled |= pooled;
                }
                for site in points_to.sites_of(base) {
                    self.sites[site].accessed_by_others |= points_to.owner(site) != Some(function);
                }
            }
        });
        for site in walk::nodes(&program.atoms).flat_map(|expr| points_to.sites_of(expr)) {
            self.sites[site].in_property = true;
        }
    }

    /// Pointers in plain variables keep blocks from being lost, which would hide a lost cycle.
    fn pool_cycles(&mut self) {
        let blocks_in = |site| self.points_to.held_in(site, None).filter(|held| self.points_to.is_allocation(*held));
        let holds_blocks: Vec<_> = self.points_to.site_ids().map(|site| blocks_in(site).next().is_some()).collect();
        let linked: Vec<_> =
            self.points_to.site_ids().filter(|site| blocks_in(*site).any(|held| holds_blocks[held])).collect();
        for site in linked {
            self.sites[site].pooled = true;
        }
    }

    fn find_lifetimes(&mut self) {
        for (function, runs) in self.program.functions.iter().zip(&self.structure.functions) {
            for (block, position, instruction) in walk::positioned(function) {
                self.note_lifetime(instruction, runs.repeats(block), position >= runs.before_free[block]);
            }
        }
    }

    fn note_lifetime(&mut self, instruction: &Instruction, repeats: bool, follows_free: bool) {
        match instruction {
            Instruction::Allocate { lifetime, .. } => {
                let site = &mut self.sites[self.points_to.allocation_site(instruction)];
                (site.exposed, site.repeats, site.follows_free) = (true, repeats, follows_free);
                site.dangles |= *lifetime == Lifetime::Stack;
            }
            Instruction::Free { pointer, .. } => {
                for site in self.points_to.sites_of(pointer) {
                    self.sites[site].dangles |= self.points_to.is_allocation(site);
                }
            }
            Instruction::Enter(object) | Instruction::Leave(object) => {
                let Some(site) = self.points_to.object_site(*object) else { return };
                let site = &mut self.sites[site];
                site.repeats |= repeats;
                site.has_inner_scope |= matches!(instruction, Instruction::Leave(_));
            }
            _ => {}
        }
    }

    fn find_published(&mut self) {
        let is_static = |site: &SiteId| site.is_foreign() || matches!(self.storage(*site), Some(Storage::Static(_)));
        let mut pending: Vec<_> = self.points_to.site_ids().filter(is_static).collect();
        for instruction in self.program.functions.iter().flat_map(walk::instructions) {
            if let Instruction::Spawn { arguments, .. } = instruction {
                pending.extend(arguments.iter().flat_map(|argument| self.points_to.sites_of(argument)));
            }
        }
        while let Some(site) = pending.pop().filter(|_| self.structure.threaded) {
            if !std::mem::replace(&mut self.sites[site].published, true) {
                pending.extend(self.points_to.held_in(site, None));
            }
        }
    }

    /// A pointer to a local gets to an outer call only as a result or through memory that the outer call can read.
    fn find_dangling(&mut self) {
        let mut outliving = Vec::new();
        for holder in self.points_to.site_ids() {
            let outlives = |local: &SiteId| match self.points_to.owner(holder) {
                Some(function) if Some(function) == self.points_to.owner(*local) => {
                    self.sites[*local].has_inner_scope || self.structure.functions[function].recursive
                }
                Some(_) => self.sites[holder].exposed,
                None => true,
            };
            outliving.extend(self.points_to.held_in(holder, None).filter(outlives));
        }
        for function in FunctionId::range(self.program.functions.len()) {
            let is_own = |&site: &SiteId| self.points_to.owner(site) == Some(function);
            outliving.extend(self.points_to.returned_by(function).filter(is_own));
        }
        outliving.extend(self.points_to.site_ids().filter(|site| self.sites[*site].published));
        for site in outliving {
            self.sites[site].is_kept = true;
            if let Some(owner) = self.points_to.owner(site) {
                let escape = &mut self.sites[site];
                escape.dangles = owner != self.program.start || escape.has_inner_scope;
                escape.repeats |= self.structure.functions[owner].repeatedly;
            }
        }
    }

    fn find_ending_with_thread(&mut self) {
        let functions = self.program.functions.iter().zip(&self.structure.functions);
        let exiting: Vec<_> =
            functions.filter(|(function, _)| self.structure.threaded && exits_thread(function)).collect();
        let (exits, first_exits) = (!exiting.is_empty(), exiting.iter().any(|(_, runs)| runs.in_first_thread));
        for site in self.points_to.site_ids() {
            let is_thread_local = matches!(self.storage(site), Some(Storage::ThreadLocal(_)));
            let is_abandoned = |owner: FunctionId| {
                owner != self.program.start
                    && !self.structure.functions[owner].recursive
                    && self.points_to.held_in(site, None).any(|held| self.points_to.is_allocation(held))
            };
            let may_be_abandoned = exits && self.points_to.owner(site).is_some_and(is_abandoned);
            let ends_early = is_thread_local || (first_exits && self.points_to.owner(site) == Some(self.program.start));
            let escape = &mut self.sites[site];
            escape.dangles |= ends_early && escape.published;
            escape.may_be_abandoned = may_be_abandoned;
        }
    }

    fn storage_class(&self, site: SiteId) -> StorageClass {
        let escape = self.sites[site];
        let private = if self.structure.threaded { StorageClass::Thread } else { StorageClass::Global };
        match self.storage(site) {
            None if self.points_to.is_allocation(site) && !escape.repeats && !escape.pooled => StorageClass::Global,
            None => StorageClass::Region,
            Some(Storage::Static(_)) => StorageClass::Global,
            Some(Storage::ThreadLocal(_)) if escape.published => StorageClass::Region,
            Some(Storage::ThreadLocal(_)) => private,
            Some(Storage::Automatic(function)) => {
                let runs = &self.structure.functions[*function];
                if (escape.exposed && runs.recursive) || (escape.published && runs.threads == Threads::Many) {
                    StorageClass::Region
                } else if escape.published || (escape.in_property && !runs.recursive && runs.threads != Threads::Many) {
                    StorageClass::Global
                } else if escape.accessed_by_others || escape.dangles || escape.may_be_abandoned {
                    private
                } else {
                    StorageClass::Local(*function)
                }
            }
        }
    }
}
