//! Two accesses race only if their cells can be the same, and their threads can know what they do at the same time.

use std::collections::BTreeMap;
use std::rc::Rc;

use cverify_model::{Budget, Expr, Location, Stop, TransitionId, VarId};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::Place;
use crate::check::Sites;
use crate::evaluate::Facts;
use crate::guarantee::Knowledge;
use crate::memory::Address;
use crate::program::{Owner, Program};
use crate::protocol::{Protocol, Ways, may_meet};
use crate::rely::{View, translated};
use crate::state::State;
use crate::step::Machine;
use crate::value::ThreadId;

/// All that decides whether an access races.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Kind {
    /// The owner and its offsets, or `None` for all of the variable.
    cells: Option<(u32, u64, u64)>,
    ways: Ways,
    /// A position in [`Accesses::views`].
    view: usize,
    writes: bool,
    is_atomic: bool,
    is_relaxed: bool,
    is_intended: bool,
    /// No other thread has a pointer to the block.
    is_private: bool,
    /// It reads or writes a value, as freeing does not.
    is_real: bool,
}

type Places = IndexSet<(Place, usize), FxBuildHasher>;

#[derive(Default)]
pub struct Accesses {
    views: IndexSet<(ThreadId, u32), FxBuildHasher>,
    known: Vec<Rc<View>>,
    by_variable: BTreeMap<VarId, BTreeMap<Kind, Places>>,
}

/// Whether two threads can know these things at once.
pub fn agree(first: (ThreadId, &Knowledge), second: (ThreadId, &Knowledge), program: &Program) -> bool {
    (first.0 != second.0 || !first.0.is_unique)
        && first
            .1
            .paired(second.1, program)
            .all(|(own, theirs)| own.agrees(&translated(&theirs.value, second.0, first.0), theirs.share))
}

impl Accesses {
    pub fn note(
        &mut self,
        machine: &Machine,
        place: Place,
        location: &Location,
        outgoing: &[TransitionId],
        state: &State,
    ) {
        let (rely, program) = (machine.rely, machine.rely.program);
        // A thread that this section starts stands at its first location already.
        let view = if state.section.children.is_empty() { state.view.clone() } else { rely.ignorant_view() };
        let (at, is_new) = self.views.insert_full((rely.thread, view.id));
        self.known.extend(is_new.then_some(view));
        for (index, access) in location.accesses.iter().enumerate() {
            let mut evaluator = machine.evaluator(state, Facts::new());
            if !evaluator.assume(access.condition, true) || access.index.is_some_and(|index| is_unborn(index, program))
            {
                continue;
            }
            let mut steps = outgoing.iter().map(|&step| &program.model.procedures[place.0].transitions[step]);
            let is_real = rely.protocol.borrow().synchronises(access.variable, program)
                && steps.any(|step| {
                    step.writes().chain(step.expressions().flat_map(Expr::variables)).any(|it| it == access.variable)
                });
            let (writes, is_atomic, is_relaxed) =
                (access.writes, access.atomic || state.section.depth > 0, access.relaxed);
            let whole = Kind {
                cells: None,
                ways: 0,
                view: at,
                writes,
                is_atomic,
                is_relaxed,
                is_intended: access.intended,
                is_private: false,
                is_real,
            };
            let of = |Address { targets, ways, .. }: Address| {
                targets.into_iter().map(move |it| {
                    let is_private =
                        matches!(program.owner(it.first.slot), Owner::Base(base) if machine.is_private(state, base));
                    Kind { cells: Some((it.first.slot, it.first.offset, it.last)), ways, is_private, ..whole }
                })
            };
            let kinds = access.index.map(|index| evaluator.address(access.variable, index)).into_iter().flat_map(of);
            for kind in kinds.chain(access.index.is_none().then_some(whole)) {
                self.by_variable.entry(access.variable).or_default().entry(kind).or_default().insert((place, index));
            }
        }
    }

    pub fn compare(
        &self,
        program: &Program,
        protocol: &Protocol,
        sites: &mut Sites,
        budget: &Budget,
    ) -> Result<(), Stop> {
        let (mut agreeing, knowledge) =
            (FxHashMap::default(), |view: usize| (self.views[view].0, &self.known[view].knowledge));
        (sites.is_robust, sites.orders_accesses) = (true, true);
        for (&variable, kinds) in &self.by_variable {
            let is_plain = |kind: &Kind| !kind.is_atomic || kind.is_relaxed;
            for (first, own) in kinds.iter().filter(|(kind, _)| is_plain(kind)) {
                budget.spend(1 + kinds.len() as u64 / 32)?;
                for (second, theirs) in
                    kinds.iter().filter(|(second, _)| (first.writes || second.writes) && overlap(first, second))
                {
                    let is_ignorant = |view: usize| self.known[view].id == u32::MAX;
                    let together = || match is_ignorant(first.view) || is_ignorant(second.view) {
                        true => {
                            self.views[first.view].0 != self.views[second.view].0 || !self.views[first.view].0.is_unique
                        }
                        false => agree(knowledge(first.view), knowledge(second.view), program),
                    };
                    if !*agreeing.entry((first.view, second.view)).or_insert_with(together) {
                        continue;
                    }
                    sites.is_robust &= !(first.is_real && second.is_real && protocol.synchronises(variable, program));
                    sites.orders_accesses &= !first.is_relaxed;
                    if !((first.is_atomic && second.is_atomic) || first.is_intended || second.is_intended) {
                        for (sides, rival) in [(own, theirs[0]), (theirs, own[0])] {
                            sides.iter().for_each(|&site| _ = sites.races.entry(site).or_insert(rival));
                        }
                    }
                }
            }
        }
        Ok(())
    }
}

fn overlap(first: &Kind, second: &Kind) -> bool {
    let (Some(own), Some(theirs)) = (first.cells, second.cells) else { return true };
    let in_one_owner = own.0 == theirs.0 && own.1 <= theirs.2 && theirs.1 <= own.2;
    (in_one_owner && !first.is_private && !second.is_private) || may_meet(first.ways, second.ways)
}

/// Whether the address lies in a block that the next step makes.
fn is_unborn(index: Expr, program: &Program) -> bool {
    let (start, _) = index.split_offset();
    matches!(start.kind(), cverify_model::Kind::Binary(cverify_model::BinaryOp::Concat, block, _) if program.allocation(block).is_some())
}
