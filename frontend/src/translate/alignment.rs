//! Where in a page an object starts, and whether an access is aligned.
//!
//! A pointer's offset counts from its block's start. Its integer also has the block's skew: a multiple of the block's
//! alignment. The skew is zero unless the program can tell, by computing with an address's low bits or by overwriting a
//! part of a pointer.

use std::collections::BTreeMap;

use cverify_model::{BLOCK_BITS, Expr, FaultKind, Model, OFFSET_BITS, Sort};

use super::address::Address;
use super::layout::{Blocks, declare_arbitrary};
use super::pattern::Pattern;
use super::pointers::{self, bytes, displaced};
use super::points_to::Origin;
use super::solver::SiteId;
use super::translator::Translator;
use super::{Facts, names, walk};
use crate::ir::{self, BinaryOp};

pub const SKEW_BITS: u32 = 12;
/// Lower bits that a store to part of a pointer is most unlikely to restore.
const UNLIKELY_SKEW: i64 = 0x5a5a_5a5a;

#[derive(Clone, Copy, PartialEq)]
pub enum Skew {
    Unlikely,
    Arbitrary,
}

/// For some sites: a constant, a variable, or an array by block. Each is in units of the site's alignment.
#[derive(Default)]
pub struct Skews(BTreeMap<SiteId, Expr>);

/// The operand whose bits an operation looks at, and an alignment at which those are the same for every address.
fn inspected(expr: &ir::Expr) -> Vec<(&ir::Expr, i64)> {
    match expr {
        ir::Expr::Binary(BinaryOp::And | BinaryOp::Or, left, right) => {
            let harmless = |mask| walk::constant(mask).map_or(i64::MAX, |mask| mask.max(!mask).saturating_add(1));
            vec![(left, harmless(right)), (right, harmless(left))]
        }
        ir::Expr::Binary(BinaryOp::Remainder { .. } | BinaryOp::Divide { .. }, left, right) => {
            vec![(left, walk::constant(right).filter(|it| it.count_ones() == 1).unwrap_or(i64::MAX))]
        }
        ir::Expr::Binary(BinaryOp::ShiftRight { .. }, left, _) => vec![(left, i64::MAX)],
        ir::Expr::Resize { value, bits: ..32, .. } if matches!(**value, ir::Expr::ToInteger(_)) => {
            vec![(value, i64::MAX)]
        }
        _ => Vec::new(),
    }
}

impl Skews {
    /// The kernel aligns its blocks by their sizes, which its models do not say.
    pub fn needed(facts: &Facts) -> BTreeMap<SiteId, Skew> {
        let (program, points_to) = (facts.program, facts.points_to);
        if program.is_driver {
            return BTreeMap::new();
        }
        let mut needed: BTreeMap<_, _> = points_to.patched_sites().map(|site| (site, Skew::Unlikely)).collect();
        for function in &program.functions {
            let is_wide = |operand| {
                walk::scalar_of(operand, &function.temporaries, program.pointer_bits)
                    == ir::Scalar::Int(program.pointer_bits)
            };
            for (operand, harmless) in walk::nodes(walk::expressions(function)).flat_map(inspected) {
                if is_wide(operand) {
                    let sites = points_to.sites_of(operand).filter(|&site| points_to.site(site).alignment < harmless);
                    needed.extend(sites.map(|site| (site, Skew::Arbitrary)));
                }
            }
        }
        // An initial value is a constant, so an address that one holds as bits can have no arbitrary part.
        for class in facts.cells.classes.iter().filter(|class| class.is_static && !class.only_pointers) {
            let Origin::Object(object) = points_to.site(class.sites[0]).origin else { continue };
            for (_, value) in program.objects[object].initial_values() {
                let held = points_to.sites_of(value).filter(|&site| class.held(points_to).any(|held| held == site));
                held.for_each(|site| _ = needed.remove(&site));
            }
        }
        needed.retain(|&site, _| {
            let known = points_to.site(site);
            known.alignment < 1 << SKEW_BITS && matches!(known.origin, Origin::Object(_) | Origin::Allocation { .. })
        });
        needed
    }

    pub fn declare(facts: &Facts, blocks: &[Blocks], needed: BTreeMap<SiteId, Skew>, model: &mut Model) -> Skews {
        let skew = |(site, skew): (SiteId, Skew)| {
            let known = facts.points_to.site(site);
            let bits = SKEW_BITS - known.alignment.ilog2();
            if skew == Skew::Unlikely {
                return (site, Expr::bits((UNLIKELY_SKEW / known.alignment) as u128 | 1, bits));
            }
            let has_many = blocks[site].counter.is_some();
            let sort = if has_many { Sort::Array { index: BLOCK_BITS, element: bits } } else { Sort::Bits(bits) };
            let name = format!("{}.skew", names::site(facts.program, known.origin));
            (site, declare_arbitrary(model, name, sort))
        };
        Skews(needed.into_iter().map(skew).collect())
    }
}

impl Translator<'_> {
    fn skew_in(&self, site: SiteId, pointer: Expr) -> Option<Expr> {
        let units = *self.layout.skews.0.get(&site)?;
        let units = if units.sort().is_array() { units.select(pointers::block(pointer)) } else { units };
        Some(units.zero_extend(OFFSET_BITS) * bytes(self.facts.points_to.site(site).alignment))
    }

    fn skew(&self, pointer: Expr) -> Expr {
        self.layout.skews.0.keys().fold(bytes(0), |otherwise, &site| {
            let is_in = self.points_into(pointer, site, None).and(pointers::is_program_block(pointer));
            is_in.ite(self.skew_in(site, pointer).unwrap_or(otherwise), otherwise)
        })
    }

    /// A pointer as an integer of C's width, and when that is exact.
    pub fn integer_of(&self, pointer: Expr) -> (Expr, Expr) {
        self.layout.encoding.pack(if self.layout.skews.0.is_empty() {
            pointer
        } else {
            displaced(pointer, self.skew(pointer))
        })
    }

    pub fn unpack(&self, integer: Expr) -> Expr {
        let pointer = self.layout.encoding.unpack(integer);
        if self.layout.skews.0.is_empty() { pointer } else { displaced(pointer, -self.skew(pointer)) }
    }

    /// Reports an access to `piece` whose address is no multiple of `alignment`. The run goes on, as on x86.
    pub fn check_alignment(&mut self, address: &Address, piece: Pattern, alignment: i64) {
        if alignment <= 1 || !self.runs {
            return;
        }
        let mut matches = None;
        for (index, aim) in address.aims.iter().enumerate().filter(|(_, aim)| !aim.site.is_foreign()) {
            let ((position, stride), own) = (aim.anchor.congruence(), self.facts.points_to.site(aim.site).alignment);
            if [position + piece.start, stride, piece.step(), own].iter().all(|part| part % alignment == 0) {
                continue;
            }
            let is_off = |skew: Expr| (address.offset(aim).bytes() + skew).extract(0, alignment.ilog2()).is_nonzero();
            let is_misaligned = match self.skew_in(aim.site, address.pointer) {
                _ if own >= alignment => is_off(bytes(0)),
                Some(skew) if !skew.is_closed() => is_off(skew),
                _ => Expr::bool(true),
            };
            let (goes_there, name) =
                (matches.get_or_insert_with(|| self.matches(address))[index], self.describe(aim.site));
            self.builder.fault(FaultKind::Memory, goes_there.and(is_misaligned), || match own < alignment {
                true => {
                    format!("an access needs an alignment of {alignment} bytes, and {name} is aligned only to {own}")
                }
                false => format!("an access to {name} is misaligned: its address is no multiple of {alignment}"),
            });
        }
    }
}
