//! The cells that the kernel may change behind a driver's back, such as a network device's `mtu`.
//!
//! No thread writes them. Instead each read takes an input by which it differs from what is stored, which covers every
//! sequence of writes. A run on which all these inputs are zero is one on which the kernel has changed nothing.

use cverify_model::{BinaryOp, Expr, Input, POINTER_BITS, Sort};
use rustc_hash::FxHashMap;

use super::cells::{Cells, ClassId, aims};
use super::offsets::Length;
use super::operators::number;
use super::path::Path;
use super::pattern::Pattern;
use super::points_to::PointsTo;
use super::solver::SiteId;
use super::translator::Translator;
use super::walk;
use crate::ir::{Change, Instruction, Program};

/// A changed pointer is null or a number in the null page. So it may differ from any other, and nothing is proved of its use.
const POINTER_CHANGE_BITS: u32 = 8;

pub type Changes = FxHashMap<(SiteId, ClassId), Change>;

pub fn find(program: &Program, points_to: &PointsTo, cells: &Cells) -> Changes {
    let mut changes = Changes::default();
    let mut mark = |site: SiteId, range: Option<Pattern>, change: &Change| {
        for class in range.map_or_else(|| cells.of_site[site].clone(), |it| cells.overlapping(site, it).collect()) {
            let known = changes.entry((site, class)).or_insert_with(|| change.clone());
            if change.has_pointers && !known.has_pointers {
                known.clone_from(change);
            }
        }
    };
    if program.is_driver {
        mark(SiteId::OUTSIDE, None, &Change { what: "memory of unknown layout".into(), has_pointers: false });
    }
    for site in points_to.site_ids() {
        points_to.object_of(site).and_then(|object| object.change.as_ref()).inspect(|change| mark(site, None, change));
    }
    for instruction in program.functions.iter().flat_map(walk::instructions) {
        let Instruction::Changes { address, bytes, change } = instruction else { continue };
        let path = Path::to_start(address);
        // A local is lent to the kernel for one call at most.
        for aim in
            aims(points_to, &path).iter().filter(|aim| !aim.site.is_foreign() && points_to.owner(aim.site).is_none())
        {
            if let Some(range) = aim.locate(Pattern::exact(0, *bytes), Length::Known(*bytes)) {
                mark(aim.site, Some(range), change);
            }
        }
    }
    changes
}

impl Translator<'_> {
    /// What a read gives of a cell that holds `stored`.
    pub fn changed(&mut self, stored: Expr, is_pointer: bool, change: &Change) -> Expr {
        if let Some(awaited) = &mut self.awaited_changes {
            let source = format!("{}whether a change of {} ends a wait", Input::GUESS, change.what);
            awaited.push(Input { source: Some(source), ..Input::unnamed(Sort::Bool) });
            return stored;
        }
        let mut difference = |sort| {
            let source = format!("{}{}{}", Input::GUESS, Input::CHANGE, change.what);
            self.builder.input(Input { source: Some(source), ..Input::unnamed(sort) })
        };
        match (is_pointer, change.has_pointers) {
            (false, _) => Expr::binary(BinaryOp::Xor, stored, difference(stored.sort())),
            (true, false) => stored,
            (true, true) => {
                let choice = difference(Sort::Bits(POINTER_CHANGE_BITS));
                // Otherwise the runs that follow the number would be dropped, and with them those that it stands for.
                let is_dropped = choice.is_nonzero().and(Expr::bool(self.facts.options.assume_defined));
                self.builder.give_up(
                    is_dropped,
                    &format!("a change of {} under --assume-defined is not modelled", change.what),
                );
                choice.is_nonzero().ite((choice - number(1, POINTER_CHANGE_BITS)).zero_extend(POINTER_BITS), stored)
            }
        }
    }
}
