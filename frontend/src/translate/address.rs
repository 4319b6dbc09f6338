//! Resolves an address into the places that it may lead to, and checks that it leads to one.

use cverify_model::{BinaryOp, Expr, FaultKind, OFFSET_BITS};

use super::Facts;
use super::cells::{Aim, aims};
use super::layout::Life;
use super::offsets::Length;
use super::outside::OUTSIDE_POINTERS;
use super::path::Path;
use super::pattern::{MAX_BYTES, capped};
use super::pointers::{self, block, bytes};
use super::points_to::Origin;
use super::solver::SiteId;
use super::sum::{Sum, is_between};
use super::translator::Translator;
use super::walk::{self, identity};
use crate::ir::{self, Lifetime};

const ERROR_POINTER: &str = "an error code is dereferenced as a pointer";

#[derive(Clone)]
pub struct Address {
    /// The path's base.
    pub pointer: Expr,
    /// From there to the path's anchor, and to the address itself.
    pub to_anchor: Sum,
    pub to_end: Sum,
    pub aims: Vec<Aim>,
    /// The base is an object's own name, so it is live.
    pub is_direct: bool,
    /// The base may be a number of the program's own making, on a system that maps nothing at the top of memory.
    pub may_be_error: bool,
}

impl Address {
    pub fn map(&self, mut change: impl FnMut(Expr) -> Expr) -> Address {
        let (pointer, to_anchor, to_end) =
            (change(self.pointer), self.to_anchor.map(&mut change), self.to_end.map(change));
        Address { pointer, to_anchor, to_end, ..self.clone() }
    }

    /// The offset of the base in its block, if it has this aim.
    fn base_offset(&self, aim: &Aim) -> Sum {
        match aim.base.exact().filter(|_| !aim.site.is_foreign()) {
            Some(offset) => Sum::default().plus(offset),
            None => Sum::default().plus_scaled(pointers::offset(self.pointer), 1),
        }
    }

    pub fn offset(&self, aim: &Aim) -> Sum {
        self.base_offset(aim).plus_sum(&self.to_end)
    }

    pub fn as_pointer(&self) -> Expr {
        pointers::displaced(self.pointer, self.to_end.bytes())
    }
}

/// How much is accessed at an address.
#[derive(Clone, Copy)]
pub struct Extent {
    pub bytes: Expr,
    /// As the analyses saw it.
    pub length: Length,
    /// Bounded indices already keep the access within this many bytes of the anchor.
    pub bounded_by: Option<i64>,
    pub volatile: bool,
}

impl<'a> Translator<'a> {
    pub fn address(&mut self, address: &ir::Expr, path: &Path) -> Address {
        let is_direct = matches!(path.base, ir::Expr::Address(_));
        let pointer = self.value(path.base);
        self.trust_outside(path.base, pointer);
        let to_anchor = self.displacement(path.anchor, path.base, false);
        let to_end = to_anchor.plus_sum(&self.displacement(address, path.anchor, true));
        let Facts { program, points_to, .. } = self.facts;
        let may_be_error = !program.target.is_bare && points_to.may_point_to(path.base, SiteId::NUMERIC);
        Address { pointer, to_anchor, to_end, aims: aims(points_to, path), is_direct, may_be_error }
    }

    /// For an operation on many bytes.
    pub fn start_address(&mut self, address: &ir::Expr) -> Address {
        self.address(address, &Path::to_start(address))
    }

    fn displacement(&mut self, address: &ir::Expr, from: &ir::Expr, bounded: bool) -> Sum {
        match address {
            _ if identity(address) == identity(from) => Sum::default(),
            ir::Expr::Offset(base, offset) => {
                self.displacement(base, from, bounded).plus((*offset).clamp(-2 * MAX_BYTES, 2 * MAX_BYTES))
            }
            ir::Expr::Index { base, index, stride, length } => {
                let (sum, index) = (self.displacement(base, from, bounded), self.value(index));
                self.require_written(index, "an index");
                if let Some(length) = length.filter(|_| bounded && self.runs) {
                    let inside = is_between(index, 0, capped(length) - 1);
                    let named = walk::root(base).map(|object| &self.facts.program.objects[object].name);
                    self.builder.require(inside, || match named.filter(|name| !name.is_empty()) {
                        Some(name) => format!("an index is out of bounds of an array of {length} elements in {name}"),
                        None => format!("an index is out of bounds of an array of {length} elements"),
                    });
                }
                sum.plus_scaled(index, capped(*stride))
            }
            _ => Sum::default(),
        }
    }

    /// The pointer to the start of a site's only block, or of the one that belongs to this call or thread.
    pub fn start_of(&self, site: SiteId) -> Expr {
        let blocks = &self.layout.sites[site];
        let count = match (blocks.frame, blocks.life) {
            (Some(frame), _) => return self.builder.read(frame),
            (_, Life::Generation(generation)) => self.builder.read(generation),
            _ if self.facts.escapes[site].per_thread => Expr::thread(),
            _ => Expr::bits(0, 1),
        };
        pointers::start_of(self.layout.encoding.block(blocks.number, count))
    }

    /// Whether a pointer points into a site of the program, at `offset` if that is given.
    pub fn points_into(&self, pointer: Expr, site: SiteId, offset: Option<i64>) -> Expr {
        let blocks = &self.layout.sites[site];
        if blocks.counter.is_some() || matches!(blocks.life, Life::Generation(_)) || self.facts.escapes[site].per_thread
        {
            let at_offset = offset.map(|offset| pointers::offset(pointer).equals(bytes(offset)));
            return Expr::all([self.layout.encoding.is_from(pointer, blocks.number)].into_iter().chain(at_offset));
        }
        let only = self.layout.encoding.block(blocks.number, Expr::bits(0, 1));
        offset.map_or_else(|| block(pointer).equals(only), |offset| pointer.equals(only.concat(bytes(offset))))
    }

    pub fn points_into_any(&self, pointer: Expr, sites: impl Iterator<Item = SiteId>) -> Expr {
        Expr::any(sites.map(|site| self.points_into(pointer, site, None)))
    }

    /// For each aim, whether the base has it. Where the analysis allows several offsets in a site, several may hold.
    pub fn matches(&self, address: &Address) -> Vec<Expr> {
        let has_foreign = address.aims.iter().any(|aim| aim.site.is_foreign());
        let of_program = |aim: &Aim| match aim.site {
            site if site.is_foreign() => Expr::bool(false),
            _ if address.is_direct => Expr::bool(true),
            site => {
                let has_many = self.layout.sites[site].counter.is_some();
                let is_in_doubt = self.facts.points_to.is_guess()
                    || aim.rivalled
                    || !has_many
                    || self.facts.held_in_pieces.contains(&site);
                let inside = self.points_into(address.pointer, site, aim.base.exact().filter(|_| is_in_doubt));
                if has_foreign && has_many { inside.and(pointers::is_program_block(address.pointer)) } else { inside }
            }
        };
        let mut matches: Vec<_> = address.aims.iter().map(of_program).collect();
        if has_foreign {
            let is_address = self.layout.encoding.is_past_null(address.pointer).and(!self.is_error(address));
            matches[0] = is_address.and(!Expr::any(matches.iter().copied()));
        }
        matches
    }

    fn is_error(&self, address: &Address) -> Expr {
        Expr::bool(address.may_be_error).and(self.layout.encoding.is_error(address.pointer))
    }

    pub fn is_live(&self, pointer: Expr, site: SiteId) -> Expr {
        match (self.layout.sites[site].life, self.layout.table) {
            (Life::Flag(live), _) => self.builder.read(live),
            (Life::Generation(_), _) => block(pointer).equals(block(self.start_of(site))),
            (Life::Table, Some(table)) => self.builder.read(table).select(block(pointer)).is_nonzero(),
            _ => Expr::bool(true),
        }
    }

    pub fn size_of(&self, pointer: Expr, site: SiteId) -> Expr {
        match self.layout.sites[site].size.map(|size| self.builder.read(size)) {
            Some(sizes) if sizes.sort().is_array() => sizes.select(block(pointer)),
            size => size.unwrap_or_else(|| bytes(self.facts.points_to.site(site).limit())),
        }
    }

    pub fn is_in_bounds(&self, address: &Address, aim: &Aim, extent: Extent) -> Expr {
        if aim.site.is_foreign() {
            // Under an operating system, a number is an address only if it is a device's.
            return Expr::bool(aim.site == SiteId::OUTSIDE || extent.volatile || self.facts.program.target.is_bare);
        }
        let anchor = address.base_offset(aim).plus_sum(&address.to_anchor).as_constant();
        match (anchor, extent.bounded_by, self.facts.points_to.site(aim.site).size) {
            (Some(anchor @ 0..), Some(reach), Some(size)) if anchor + reach <= size => Expr::bool(true),
            _ => address.offset(aim).is_at_most(self.size_of(address.pointer, aim.site) - extent.bytes),
        }
    }

    /// For each aim, whether a valid access goes there.
    pub fn choices(&self, address: &Address, extent: Extent) -> Vec<Expr> {
        let remainder = |op, value, by| if by == 0 { value } else { Expr::binary(op, value, bytes(by)) };
        let refine = |(aim, matches): (&Aim, Expr)| {
            let mut conditions = vec![matches];
            if let Some(window) = aim.window(extent.length) {
                let (offset, last) = (address.offset(aim).plus(-window.origin), bytes(window.bytes) - extent.bytes);
                conditions.push(if window.period == 0 {
                    offset.is_at_most(last)
                } else {
                    let in_row =
                        Sum::default().plus_scaled(remainder(BinaryOp::URem, offset.bytes(), window.period), 1);
                    offset.is_at_most(bytes(window.period * window.repeats)).and(in_row.is_at_most(last))
                });
            }
            if aim.rivalled && aim.base.exact().is_none() && !aim.site.is_foreign() {
                let (position, stride) = aim.anchor.congruence();
                let anchor = address.base_offset(aim).plus_sum(&address.to_anchor).plus(-position);
                conditions.push(!remainder(BinaryOp::SRem, anchor.bytes(), stride).is_nonzero());
            }
            Expr::all(conditions)
        };
        address.aims.iter().zip(self.valid_matches(address, extent)).map(refine).collect()
    }

    /// Without a number that no access can go to.
    fn valid_matches(&self, address: &Address, extent: Extent) -> Vec<Expr> {
        let valid = |(aim, matches): (&Aim, Expr)| match aim.site.is_foreign() {
            true => matches.and(self.is_in_bounds(address, aim, extent)),
            false => matches,
        };
        address.aims.iter().zip(self.matches(address)).map(valid).collect()
    }

    /// Where the analysis is a guess, leaves the run if the pointer leads to a block that it does not name.
    pub fn check_foreseen(&mut self, pointer: Expr, is_named: Expr) {
        if self.facts.points_to.is_guess() {
            let reason =
                "a pointer that is taken apart, or stored and loaded through different members, is not modelled here";
            let is_missed = pointers::is_program_block(pointer).and(!is_named);
            self.builder.give_up(is_missed, reason);
        }
    }

    /// Reports an invalid access, and drops its run.
    pub fn check(&mut self, address: &Address, extent: Extent) {
        if !self.runs {
            return;
        }
        self.require_written(address.pointer, "a pointer that is dereferenced");
        let matches = self.matches(address);
        let own = address.aims.iter().zip(&matches).filter(|(aim, _)| !aim.site.is_foreign());
        self.check_foreseen(address.pointer, Expr::any(own.map(|(_, matches)| *matches)));
        let state = |aim: &Aim| {
            let live = if address.is_direct { Expr::bool(true) } else { self.is_live(address.pointer, aim.site) };
            (live, self.is_in_bounds(address, aim, extent))
        };
        let cases: Vec<_> = address.aims.iter().map(state).zip(matches.iter().copied()).collect();
        // Sites of one kind have one test between them.
        let alike = cases.chunk_by(|first, second| first.0 == second.0).map(|group| {
            let (live, inside) = group[0].0;
            Expr::any(group.iter().map(|(_, matches)| *matches)).and(live.and(inside))
        });
        let valid = Expr::any(alike);
        for (aim, &((_, inside), matches)) in address.aims.iter().zip(&cases) {
            let object = self.facts.points_to.object_of(aim.site);
            if let Some(tag) = object.and_then(|it| it.name.strip_prefix(ir::INVENTED)) {
                let reason = format!("what lies beside a struct {tag} of the kernel's is not known");
                self.builder.give_up(matches.and(!inside), &reason);
            }
        }
        if address.aims.first().is_some_and(|aim| aim.site == SiteId::OUTSIDE) {
            self.take_for_granted(OUTSIDE_POINTERS);
            if self.facts.cells.of_site[SiteId::OUTSIDE].len() > 1 {
                self.take_for_granted("accesses of different sizes to memory outside the program do not overlap");
            }
        }
        if self.facts.program.is_driver && address.aims.first().is_some_and(|aim| aim.site == SiteId::OUTSIDE) {
            let reason = "whether a pointer in kernel memory of unknown layout can be an error code is not known";
            self.builder
                .give_up(self.layout.encoding.is_near_errors(address.pointer).and(!self.is_error(address)), reason);
        }
        if self.facts.program.is_driver && matches!(address.aims[..], [Aim { site: SiteId::OUTSIDE, .. }]) {
            let is_error = self.is_error(address);
            self.builder.fault(FaultKind::Memory, is_error, || ERROR_POINTER.into());
            self.builder.assume(!is_error);
            let reason = "whether a pointer in kernel memory of unknown layout can be null is not known";
            self.builder.give_up(!valid, reason);
        } else if !self.builder.knows(valid) {
            self.report_faults(address, &cases);
            self.builder.assume(valid);
        }
        let choices = self.choices(address, extent);
        if choices != self.valid_matches(address, extent) {
            // A pointer may go back from the array to its struct, as `container_of` does.
            let is_past_start = |(aim, matches): (&Aim, &Expr)| {
                let origin = aim.window(extent.length)?.origin;
                Some(matches.and(bytes(origin).sle(address.offset(aim).bytes())))
            };
            let overruns = Expr::any(address.aims.iter().zip(&matches).filter_map(is_past_start));
            self.builder.fault(FaultKind::Memory, overruns.and(!Expr::any(choices.iter().copied())), || {
                "an access is out of bounds of an array inside a struct".into()
            });
            let reason = "a pointer into an array inside a struct leaves that array";
            self.builder.give_up(!Expr::any(choices), reason);
        }
    }

    /// Reports a write to a `const` object, and one to a string literal, whose run it drops.
    pub fn check_writable(&mut self, address: &Address) {
        let Facts { program, points_to, .. } = self.facts;
        let protected = |aim: &Aim| match points_to.site(aim.site).origin {
            Origin::Object(object) if self.initialising.contains(&object) => None,
            Origin::Object(object) if program.literals.contains(&object) => Some(true),
            Origin::Object(object) if program.objects[object].read_only => Some(false),
            _ => None,
        };
        if !self.runs || !address.aims.iter().any(|aim| protected(aim).is_some()) {
            return;
        }
        let matches = self.matches(address);
        let hits = |is_literal| {
            let cases = address.aims.iter().zip(&matches);
            Expr::any(cases.filter(|(aim, _)| protected(aim) == Some(is_literal)).map(|(_, matches)| *matches))
        };
        let (constant, literal) = (hits(false), hits(true));
        self.builder.fault(FaultKind::Memory, constant, || "an object that is defined const is written to".into());
        self.builder.fault(FaultKind::Memory, literal, || "a string literal is written to".into());
        self.builder.assume(!literal.or(constant.and(Expr::bool(program.is_driver))));
    }

    /// `cases` say of each aim whether it is live and the access in its bounds, and whether the address has it.
    fn report_faults(&mut self, address: &Address, cases: &[((Expr, Expr), Expr)]) {
        let is_null = !self.layout.encoding.is_past_null(address.pointer).or(Expr::bool(address.is_direct));
        self.builder.fault(FaultKind::Memory, is_null, || "a null pointer is dereferenced".into());
        let is_error = self.is_error(address);
        self.builder.fault(FaultKind::Memory, is_error, || ERROR_POINTER.into());
        for (aim, &((live, inside), matches)) in address.aims.iter().zip(cases) {
            if !live.and(inside).is_true() {
                let (name, points_to) = (self.describe(aim.site), self.facts.points_to);
                let end = if points_to.is_on_heap(aim.site) { "it is freed" } else { "its lifetime has ended" };
                self.builder.fault(FaultKind::Memory, matches.and(!live), || format!("{name} is used after {end}"));
                let has_bounds = Expr::bool(points_to.lifetime(aim.site) != Some(Lifetime::Lent));
                let is_outside = Expr::all([matches, live, has_bounds, !inside]);
                self.builder.fault(FaultKind::Memory, is_outside, || match aim.site.is_foreign() {
                    true => "a number that is no object's address is dereferenced".into(),
                    false => format!("an access is out of bounds of {name}"),
                });
            }
        }
        let is_wild = (!is_null.or(is_error)).and(!Expr::any(cases.iter().map(|(_, matches)| *matches)));
        self.builder.fault(FaultKind::Memory, is_wild, || "an invalid pointer is dereferenced".into());
    }

    /// See [`ir::Expr::IsOwn`].
    pub fn is_own(&mut self, given: &ir::Expr, count: u64) -> Expr {
        let address = self.observed(|this| this.start_address(given));
        let (length, count) = (Length::Known(count as i64), bytes(count as i64));
        let extent = Extent { bytes: count, length, bounded_by: None, volatile: false };
        let fits = |aim: &Aim| match self.facts.points_to.site(aim.site).origin {
            Origin::Foreign => Expr::bool(false),
            Origin::Function(_) => (!count.is_nonzero()).and(address.pointer.equals(self.start_of(aim.site))),
            _ => Expr::all([
                count.is_nonzero(),
                self.is_live(address.pointer, aim.site),
                self.is_in_bounds(&address, aim, extent),
            ]),
        };
        Expr::any(address.aims.iter().zip(self.choices(&address, extent)).map(|(aim, choice)| choice.and(fits(aim))))
    }

    /// A size of C's width as one of an offset's. What is too large for any object stays so.
    pub fn byte_count(&self, size: Expr) -> Expr {
        if size.width() < OFFSET_BITS {
            return size.zero_extend(OFFSET_BITS);
        }
        let limit = Expr::bits(MAX_BYTES as u128, size.width());
        limit.ult(size).ite(bytes(MAX_BYTES + 1), size.extract(0, OFFSET_BITS))
    }
}
