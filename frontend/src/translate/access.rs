//! Reads and writes the cells at an address.

use std::rc::Rc;

use cverify_model::{Access, BinaryOp, Expr, Input, Order, Ordering, POINTER_BITS, Scope, Sort, VarId};
use smallvec::{SmallVec, smallvec};

use super::Facts;
use super::address::{Address, Extent};
use super::cells::{Aim, ClassId};
use super::layout::{Cellar, hidden};
use super::lifetime::{RACING_CELLS, whole_block};
use super::offsets::Length;
use super::operators::{number, sort_of};
use super::path::Path;
use super::pattern::Pattern;
use super::pointers::{self, bytes};
use super::solver::SiteId;
use super::sum::Sum;
use super::translator::{Output, Translator};
use crate::ir::{self, Atomicity, MemoryRef, Object, Scalar};

/// The library's name for a member that a defined program never reads uninitialised, such as the kind of a mutex.
const SET_UP: &str = "__cverify_set_up";

/// A variable, and the index if it is an array.
type Cell = (Expr, Option<Expr>);

/// The cells that an access takes when a condition holds, the lowest byte first.
pub struct Spot {
    condition: Expr,
    class: ClassId,
    cells: SmallVec<[Cell; 1]>,
    is_shared: bool,
    is_foreign: bool,
    /// It is in a large block that may be freed.
    races_as_whole: bool,
    /// Only the byte that lies so far into the cell is read.
    byte: Option<Expr>,
    /// Its site, if the kernel changes it or it is in a variable of which nothing is known.
    kernels: Option<SiteId>,
}

pub fn index_bits(array: Expr) -> u32 {
    if let Sort::Array { index, .. } = array.sort() { index } else { 0 }
}

impl Translator<'_> {
    /// Where one of the ranges of `piece` is, which lies `shift` past the address.
    pub fn spots(&self, address: &Address, choices: &[Expr], piece: Pattern, length: Length, shift: &Sum) -> Vec<Spot> {
        let mut spots: Vec<Spot> = Vec::new();
        for (aim, &condition) in address.aims.iter().zip(choices).filter(|(_, condition)| !condition.is_false()) {
            let Some(located) = aim.locate(piece, length) else { continue };
            if let Some(cells) = self.facts.cells.read_bytewise(aim.site, located) {
                let offset = address.offset(aim).plus_sum(shift);
                let each = cells.iter().filter_map(|&cell| self.spot_of_byte(address, aim, condition, &offset, cell));
                spots.extend(each);
                continue;
            }
            let class = self.facts.cells.class(aim.site, located);
            let from_base = address.to_end.plus_sum(shift);
            let offset = if located.is_exact() {
                Sum::default().plus(located.start)
            } else {
                address.offset(aim).plus_sum(shift)
            };
            let cell = |within: i64| {
                self.cell(class, &offset.plus(within), || {
                    match (aim.base.exact(), from_base.plus(within).as_constant()) {
                        // Nothing carries into the block's number here. A foreign pointer may have any offset.
                        (Some(0..), Some(further)) if !aim.site.is_foreign() => {
                            address.pointer + number(further, POINTER_BITS)
                        }
                        _ => pointers::displaced(address.pointer, from_base.plus(within).bytes()),
                    }
                })
            };
            let width = self.facts.cells.classes[class].cells.width;
            let Some(cells) = (0..piece.width).step_by(width as usize).map(cell).collect() else { continue };
            let new = self.spot(aim.site, class, condition, cells);
            let is_same = |spot: &&mut Spot| spot.cells == new.cells && spot.kernels == new.kernels;
            match spots.iter_mut().rev().take(4).filter(|spot| spot.byte.is_none()).find(is_same) {
                Some(spot) => {
                    (spot.condition, spot.is_shared) = (spot.condition.or(condition), spot.is_shared | new.is_shared);
                    spot.races_as_whole |= new.races_as_whole;
                }
                None => spots.push(new),
            }
        }
        spots
    }

    /// The cell of a class at an offset in its block, whose address a region needs.
    fn cell(&self, class: ClassId, offset: &Sum, address: impl FnOnce() -> Expr) -> Option<Cell> {
        let pattern = self.facts.cells.classes[class].cells;
        let (step, offset) = (pattern.step().max(1), offset.plus(-pattern.start));
        Some(match &self.layout.classes[class] {
            Cellar::Scalars(variables) => (*variables.get((offset.constant / step) as usize)?, None),
            Cellar::Array(array) => (*array, Some(offset.in_units(step, index_bits(*array)))),
            Cellar::Region(array) => (*array, Some(address())),
        })
    }

    fn spot(&self, site: SiteId, class: ClassId, condition: Expr, cells: SmallVec<[Cell; 1]>) -> Spot {
        let is_shared = self.facts.cells.is_shared(site, class);
        let races_as_whole = is_shared
            && self.facts.options.checks_races
            && self.facts.escapes[site].dangles
            && matches!(self.layout.classes[class], Cellar::Region(_))
            && self.facts.points_to.is_allocation(site)
            && self.facts.cells.classes[class].cells_in(site).count() > RACING_CELLS;
        let Facts { program, points_to, changes, .. } = self.facts;
        let site = if site.is_foreign() { SiteId::OUTSIDE } else { site };
        let is_unknown = program.is_driver && points_to.object_of(site).is_some_and(Object::is_undefined);
        let kernels = (is_unknown || changes.contains_key(&(site, class))).then_some(site);
        Spot { condition, class, cells, is_shared, is_foreign: site.is_foreign(), races_as_whole, byte: None, kernels }
    }

    /// For a read of the byte at `offset`, if that is in the class's cell at `start`.
    fn spot_of_byte(
        &self,
        address: &Address,
        aim: &Aim,
        condition: Expr,
        offset: &Sum,
        (class, start): (ClassId, i64),
    ) -> Option<Spot> {
        let within = offset.plus(-start);
        let is_inside = within.is_at_most(bytes(self.facts.cells.classes[class].cells.width - 1));
        let whole = || pointers::block(address.pointer).concat(bytes(start));
        let cell = self.cell(class, &Sum::default().plus(start), whole).filter(|_| !is_inside.is_false())?;
        Some(Spot {
            byte: Some(within.bytes()),
            ..self.spot(aim.site, class, condition.and(is_inside), smallvec![cell])
        })
    }

    pub fn note_access(&mut self, variable: Expr, index: Option<Expr>, writes: bool, atomicity: Atomicity) {
        self.note_part((variable, index), writes, atomicity, false);
    }

    fn note_part(&mut self, (variable, index): Cell, writes: bool, atomicity: Atomicity, continues: bool) {
        let Some(variable) = variable.as_var().filter(|_| self.runs) else { return };
        let name = super::names::of_any_cell(&self.output.model.variables[variable].name);
        let atomic = atomicity != Atomicity::Plain;
        let ordering = match atomicity {
            Atomicity::Ordered(ordering) => ordering,
            Atomicity::Locking(order) => order.into(),
            Atomicity::Intended => Order::Relaxed.into(),
            Atomicity::Plain | Atomicity::Guarded => Order::Plain.into(),
        };
        let relaxed = ![Order::Plain, Order::Sequential].map(Ordering::from).contains(&ordering);
        if atomic && !matches!(atomicity, Atomicity::Locking(_)) {
            self.output.atomics.insert(variable);
        }
        let (condition, intended) = (Expr::bool(true), atomicity == Atomicity::Intended);
        self.builder.access(Access {
            variable,
            index,
            condition,
            writes,
            atomic,
            relaxed,
            intended,
            ordering,
            continues,
            name,
        });
    }

    /// A fence is a read of a variable that nothing writes, which only the engine for weak memory takes note of.
    pub fn fence(&mut self, order: Order) {
        if !self.runs || !self.facts.structure.threaded {
            return;
        }
        let (Output { model, fences, .. }, name) = (&mut *self.output, "fences".to_owned());
        let variable =
            *fences.get_or_insert_with(|| VarId::push(&mut model.variables, hidden(&name, Sort::Bool, Scope::Global)));
        let (condition, ordering) = (Expr::bool(true), Ordering { is_fence: true, ..order.into() });
        let (writes, relaxed, intended, continues) = Default::default();
        self.builder.access(Access {
            variable,
            index: None,
            condition,
            writes,
            atomic: true,
            relaxed,
            intended,
            ordering,
            continues,
            name,
        });
    }

    fn note_spot(&mut self, spot: &Spot, writes: bool, atomicity: Atomicity) {
        for (part, &cell) in spot.cells.iter().enumerate().filter(|_| spot.is_shared) {
            self.note_part(cell, writes, atomicity, part > 0);
        }
        if let (true, Some(&(array, Some(index)))) = (spot.races_as_whole, spot.cells.first()) {
            self.note_access(array, Some(whole_block(index)), false, atomicity);
        }
    }

    /// The value that a class has for ever, if no run changes it.
    fn constant_value(&self, class: ClassId, variable: Expr) -> Option<Expr> {
        let class = &self.facts.cells.classes[class];
        let initial = self.output.model.variables[variable.as_var()?].initial;
        let is_set_up = class.member.as_deref() == Some(SET_UP) && !class.written_nonzero;
        let initial = if class.is_static { initial? } else { is_set_up.then(|| Expr::zero(variable.sort()))? };
        (!class.written || (!class.written_nonzero && initial == Expr::zero(initial.sort()))).then_some(initial)
    }

    pub fn holds_only_pointers(&self, spot: &Spot) -> bool {
        self.facts.cells.classes[spot.class].only_pointers
    }

    /// Where the `bits` that lie `skipped` bits into some bytes of memory start in the value of those.
    fn lowest_bit(&self, skipped: u32, bits: u32, all: u32) -> u32 {
        if self.facts.program.target.is_big_endian { all - skipped - bits } else { skipped }
    }

    fn raw_value(&self, spot: &Spot) -> Expr {
        let cell = |&(variable, index): &Cell| {
            let constant = self
                .constant_value(spot.class, variable)
                .filter(|all| index.is_none_or(|index| index.is_closed() || all.size() <= 2));
            let whole = constant.unwrap_or_else(|| self.builder.read(variable));
            index.map_or(whole, |index| whole.select(index))
        };
        let is_big_endian = self.facts.program.target.is_big_endian;
        let join =
            |earlier: Expr, later: Expr| if is_big_endian { earlier.concat(later) } else { later.concat(earlier) };
        spot.cells[1..].iter().map(cell).fold(cell(&spot.cells[0]), join)
    }

    fn byte_of(&mut self, spot: &Spot, byte: Expr) -> Expr {
        let raw = self.raw_value(spot);
        let whole = if self.holds_only_pointers(spot) { self.pack(raw) } else { raw };
        let width = whole.width();
        let skipped = byte.resize(width, false) * number(8, width);
        let low =
            if self.facts.program.target.is_big_endian { number((width - 8).into(), width) - skipped } else { skipped };
        Expr::binary(BinaryOp::LShr, whole, low).extract(0, 8)
    }

    /// A pointer if the piece is one, and otherwise its bits.
    pub fn read(&mut self, spots: &[Spot], piece: Pattern, atomicity: Atomicity) -> Expr {
        let mut result = None;
        for spot in spots.iter().rev() {
            self.when(only_if_rivalled(spot, spots), |this| this.note_spot(spot, false, atomicity));
            let is_packed = piece.pointer && !self.holds_only_pointers(spot);
            let value = match spot.byte {
                Some(byte) => self.when(spot.condition, |this| this.byte_of(spot, byte)),
                None if is_packed => self.unpack(self.raw_value(spot)),
                None => self.raw_value(spot),
            };
            let value = self.guessed(spot, piece, value);
            if piece.pointer && spot.is_foreign && spots.len() == 1 && self.facts.program.is_driver && self.runs {
                self.guess("a pointer in kernel memory of unknown layout", Sort::Bool);
            }
            result = Some(result.map_or(value, |otherwise| spot.condition.ite(value, otherwise)));
        }
        result.unwrap_or_else(|| number(0, if piece.pointer { POINTER_BITS } else { piece.width as u32 * 8 }))
    }

    /// Writes what `change` makes of the old bits; for a pointer, it must ignore them.
    pub fn write(&mut self, spots: &[Spot], piece: Pattern, atomicity: Atomicity, change: impl Fn(Expr) -> Expr) {
        for spot in spots {
            self.when(only_if_rivalled(spot, spots), |this| {
                this.note_spot(spot, true, atomicity);
                if this.facts.cells.classes[spot.class].sites.iter().any(|&site| this.facts.escapes[site].in_property) {
                    this.builder.change_observed();
                }
                let mut value = change(this.raw_value(spot));
                if piece.pointer && !this.holds_only_pointers(spot) {
                    value = this.pack(value);
                }
                let width = value.width() / spot.cells.len() as u32;
                for (&(variable, index), position) in spot.cells.iter().zip(0..) {
                    let part = value.extract(this.lowest_bit(position * width, width, value.width()), width);
                    let whole = index.map_or(part, |index| this.builder.read(variable).store(index, part));
                    if this.constant_value(spot.class, variable).is_none() {
                        this.builder.assign(variable, whole);
                    }
                }
            });
        }
    }

    /// Checks the access, and also says when it goes to a device.
    fn spots_of(&mut self, place: &MemoryRef, path: &Path, address: &Address) -> (Rc<[Spot]>, Expr) {
        let (piece, first_byte) = (path.piece, (place.bit_offset / 8).into());
        let address = &Address { to_end: address.to_end.plus(first_byte), ..address.clone() };
        let length = Length::Known(piece.width);
        let extent =
            Extent { bytes: bytes(piece.width), length, bounded_by: Some(piece.end()), volatile: place.volatile };
        self.check(address, extent);
        self.check_alignment(address, piece, place.alignment as i64);
        let mut spots = self.spots(address, &self.choices(address, extent), piece, length, &Sum::default());
        // What the models keep in a variable of the kernel's changes only as they say.
        if place.record.as_ref().is_some_and(|tag| tag.starts_with(ir::RESERVED)) {
            for spot in &mut spots {
                spot.kernels = None;
            }
        }
        let device =
            spots.first().filter(|spot| spot.is_foreign && place.volatile && self.runs).map(|spot| spot.condition);
        let device = device.map(|condition| if spots.len() == 1 { Expr::bool(true) } else { condition });
        spots.drain(..usize::from(device.is_some()));
        (spots.into(), device.unwrap_or(Expr::bool(false)))
    }

    /// The spots of a scalar that is accessed by its name. That cannot fail, and they are the same in every step.
    fn named_spots(&mut self, place: &MemoryRef, path: &Path) -> Option<Rc<[Spot]>> {
        let ir::Expr::Address(object) = place.address else { return None };
        if let Some(known) = self.known_spots.get(&(object, path.piece)) {
            return Some(known.clone());
        }
        let size = self.facts.points_to.site(self.facts.points_to.object_site(object)?).size?;
        if size < path.piece.end()
            || place.alignment > self.facts.program.objects[object].alignment
            || self.facts.program.literals.contains(&object)
        {
            return None;
        }
        let address = self.address(&place.address, path);
        let spots = self.spots_of(place, path, &address).0;
        if spots.iter().flat_map(|spot| &spot.cells).any(|(_, index)| index.is_some()) {
            return None;
        }
        self.known_spots.insert((object, path.piece), spots.clone());
        Some(spots)
    }

    /// Whether a volatile access goes to an object that no file defines, as a linker script places a register.
    fn is_register(&self, place: &MemoryRef, spots: &[Spot]) -> Expr {
        let Facts { program, points_to, cells, .. } = self.facts;
        let is_undefined =
            |spot: &&Spot| points_to.object_of(cells.classes[spot.class].sites[0]).is_some_and(Object::is_undefined);
        let undefined = spots.iter().filter(|_| place.volatile && self.runs && !program.is_driver).filter(is_undefined);
        Expr::any(undefined.map(|spot| only_if_rivalled(spot, spots)))
    }

    fn guess(&mut self, what: &str, sort: Sort) -> Expr {
        self.builder.input(Input { source: Some(format!("{}{what}", Input::GUESS)), ..Input::unnamed(sort) })
    }

    /// What a driver reads in memory of the kernel's.
    fn guessed(&mut self, spot: &Spot, piece: Pattern, value: Expr) -> Expr {
        let Some(site) = spot.kernels.filter(|_| self.runs) else { return value };
        let change = self.facts.changes.get(&(site, spot.class));
        if let Some(object) = self.facts.points_to.object_of(site).filter(|it| it.is_undefined()) {
            let what = format!("the kernel's `{}`", object.name);
            if change.is_some() && !piece.pointer {
                return self.guess(&what, value.sort());
            }
            self.guess(&what, Sort::Bool);
        }
        change.map_or(value, |change| self.changed(value, piece.pointer, change))
    }

    pub fn load(&mut self, place: &MemoryRef) -> Expr {
        let path = Path::to_scalar(place, self.facts.program.pointer_bits);
        let (spots, is_device) = match self.named_spots(place, &path) {
            Some(spots) => (spots, Expr::bool(false)),
            None => {
                let address = self.address(&place.address, &path);
                self.spots_of(place, &path, &address)
            }
        };
        let mut value = self.when(!is_device, |this| this.read(&spots, path.piece, place.atomicity));
        if let Scalar::Int(bits) = place.scalar {
            value = value.extract(self.lowest_bit(place.bit_offset % 8, bits, value.width()), bits);
        }
        let is_device = is_device.or(self.is_register(place, &spots));
        if is_device.is_false() {
            return value;
        }
        self.take_for_granted("a volatile access outside the program's memory goes to a device: it reads any value");
        is_device.ite(self.arbitrary(sort_of(place.scalar)), value)
    }

    pub fn store(&mut self, place: &MemoryRef, value: impl FnOnce(&mut Self) -> Expr) {
        let path = Path::to_scalar(place, self.facts.program.pointer_bits);
        let is_read_only = matches!(place.address, ir::Expr::Address(it) if self.facts.program.objects[it].read_only);
        let (value, (spots, is_device)) = match self.named_spots(place, &path).filter(|_| !is_read_only) {
            Some(spots) => (value(self), (spots, Expr::bool(false))),
            None => {
                let address = self.address(&place.address, &path);
                let found = (value(self), self.spots_of(place, &path, &address));
                self.check_writable(&address);
                found
            }
        };
        if !is_device.is_false() {
            self.when(is_device, |this| this.require_written(value, "a value that is written to a device"));
        }
        let all = if path.piece.pointer { value.width() } else { path.piece.width as u32 * 8 };
        let low = self.lowest_bit(place.bit_offset % 8, value.width(), all);
        let high = low + value.width();
        let inserted = |old: Expr| {
            let lower = if low > 0 { value.concat(old.extract(0, low)) } else { value };
            if high < old.width() { old.extract(high, old.width() - high).concat(lower) } else { lower }
        };
        self.when(!is_device, |this| this.write(&spots, path.piece, place.atomicity, inserted));
    }
}

/// A checked access that can go to one spot only goes there.
fn only_if_rivalled(spot: &Spot, all: &[Spot]) -> Expr {
    if all.len() == 1 { Expr::bool(true) } else { spot.condition }
}
