//! Initialisers (C11 6.7.9), with GNU ranges.
//!
//! An initialiser becomes a map from bit offsets to values that never overlap: a later value removes whatever it
//! overlaps. What is not in the map is zero, so a big array costs what is written of it.

use lang_c::ast::{Designator, Expression, InitializerListItem};
use lang_c::span::Node;

use crate::environment::Member;
use crate::ir::{Expr, Initial, Instruction, ObjectId, Scalar, Storage};
use crate::lower::state::{Entry, InitialValues, Lvalue, Mode, Source, Value};
use crate::lower::tree::identifier;
use crate::lower::types::{Kind, Length, Type};
use crate::lower::{Lowering, Result, fold};
use crate::syntax::marker;

/// The most values that ranges may expand to.
const MAX_VALUES: u64 = 1 << 20;

/// A subobject.
#[derive(Clone, Default)]
struct Slot {
    ty: Type,
    bit_offset: u64,
    width: Option<u32>,
    member: Option<Member>,
}

/// An aggregate whose subobjects are being initialised, and the index of the next.
struct Level {
    slot: Slot,
    next: u64,
}

/// `[low ... high]`: the item goes to `high` and is then copied to the `count` elements before it.
struct Repeat {
    count: u64,
    stride_bits: u64,
}

fn is_zero(expr: &Expr) -> bool {
    matches!(expr, Expr::Null | Expr::Int { value: 0, .. })
}

fn takes_value(ty: &Type, value: &Value, in_list: bool) -> bool {
    match ty.kind {
        Kind::Array(..) => false,
        Kind::Vector(..) => !in_list || value.ty.is_vector(),
        Kind::Record(_) => !in_list || ty.is_compatible(&value.ty),
        _ => true,
    }
}

impl<'a> Lowering<'a> {
    /// Returns the object's completed type, as does the next.
    pub fn initialize_automatic(&mut self, object: ObjectId, ty: &Type, source: Source<'a>) -> Result<Type> {
        let is_read = |item: &Node<InitializerListItem>| {
            let name = self.program.objects.get(object.index()).map_or("", |it| &it.name);
            self.unit().tokens(item.span).windows(2).any(|pair| pair == [name, "."])
        };
        let reads_itself = matches!(source, Source::List(items) if items.iter().any(is_read));
        let mut values = self.initial_values(ty, source, reads_itself.then_some(object))?;
        self.read_as_written(&mut values);
        self.note_if_constant(object, &values);
        let bytes = self.complete_object(object, &values);
        if values.entries.values().map(|entry| entry.bits).sum::<u64>() < bytes * 8 {
            self.emit(Instruction::Fill { to: Expr::Address(object), byte: fold::int(0, 8), bytes: self.word(bytes) });
        }
        for (offset, Entry { value, width, .. }) in values.entries {
            let mut place = Lvalue::new(value.ty.clone(), fold::offset(Expr::Address(object), offset / 8));
            place.bit_field = width.map(|width| ((offset % 8) as u32, width));
            self.store(place, value)?;
        }
        Ok(values.ty)
    }

    /// Keeps the reads in the order of the list, though the stores go by address.
    fn read_as_written(&mut self, values: &mut InitialValues) {
        let mut reading: Vec<_> = values.entries.values_mut().filter(|entry| entry.written.is_some()).collect();
        let is_shared = |value: &Value| value.ty.is_aggregate() || self.body.reads_shared(&value.expr);
        let is_overtaken = reading.iter().filter(|entry| is_shared(&entry.value)).count() > 1;
        reading.sort_by_key(|entry| entry.written);
        for entry in reading.into_iter().rev().filter(|entry| !fold::is_static(&entry.value.expr)) {
            if let Some(written) = entry.written {
                entry.value = self.read_at(values.points[written], entry.value.clone(), is_overtaken);
            }
        }
    }

    pub fn initialize_static(&mut self, object: ObjectId, ty: &Type, source: Option<Source<'a>>) -> Result<Type> {
        let (values, code) =
            self.aside(Mode::Static, |this| this.initial_values(ty, source.unwrap_or(Source::List(&[])), None))?;
        if self.body.mode == Mode::Unevaluated {
            return Ok(values.ty);
        }
        self.complete_object(object, &values);
        self.note_if_constant(object, &values);
        let is_modelled = self.program.startup.adopt(code);
        let mut initial = Vec::new();
        for (offset, Entry { value, width, .. }) in
            values.entries.into_iter().filter(|entry| !is_zero(&entry.1.value.expr))
        {
            match (value.ty.scalar(self.abi), width) {
                _ if value.ty.is_aggregate() || !fold::is_static(&value.expr) => {
                    if is_modelled {
                        return Err(self.problem("the initialiser of a variable with static storage must be constant"));
                    }
                }
                (Some(Scalar::Int(bits)), Some(width)) => {
                    initial.push((offset, fold::resize(value.expr, bits, width, false)))
                }
                _ => initial.push((offset, value.expr)),
            }
        }
        if let Storage::Static(place) | Storage::ThreadLocal(place) = &mut self.program.objects[object.index()].storage
        {
            *place = Initial::Values(initial);
        }
        Ok(values.ty)
    }

    /// Gives the object the size that its initialiser, which may fill a flexible array member, calls for.
    fn complete_object(&mut self, object: ObjectId, values: &InitialValues) -> u64 {
        let bytes = values.ty.bytes(self.abi).unwrap_or(0).max(values.extent.div_ceil(8));
        if let Some(object) = self.program.objects.get_mut(object.index()) {
            (object.shape, object.bytes) = (self.types.shapes.of(&values.ty, self.abi), bytes);
        }
        bytes
    }

    pub fn initial_values(
        &mut self,
        ty: &Type,
        source: Source<'a>,
        read_early: Option<ObjectId>,
    ) -> Result<InitialValues> {
        let mut values = InitialValues { ty: ty.clone(), read_early, ..InitialValues::default() };
        self.initialize(Slot { ty: ty.clone(), ..Slot::default() }, source, None, &mut values)?;
        if let Kind::Array(element, Length::Unknown) = &ty.kind {
            let length = values.extent.div_ceil((self.fixed_size(element)? * 8).max(1));
            values.ty = self.array_type(Type::clone(element), Length::Fixed(length))?;
        }
        Ok(values)
    }

    fn slot_bits(&self, slot: &Slot) -> u64 {
        slot.width.map_or_else(|| slot.ty.bytes(self.abi).unwrap_or(0) * 8, u64::from)
    }

    /// Initialises `slot`, or its first subobject if braces are left out; `levels` then follow into it. Returns the
    /// subobject that took the source.
    fn initialize(
        &mut self,
        mut slot: Slot,
        mut source: Source<'a>,
        mut levels: Option<&mut Vec<Level>>,
        values: &mut InitialValues,
    ) -> Result<Slot> {
        loop {
            source = match source {
                Source::List(items) => return self.initialize_from_list(&slot, items, values).map(|()| slot),
                Source::Expression(expression) => match &expression.node {
                    Expression::StringLiteral(parts) if self.takes_string(&slot.ty, &parts.node) => {
                        return self.initialize_from_string(&slot, &parts.node, values).map(|()| slot);
                    }
                    Expression::StringLiteral(_) if slot.ty.is_aggregate() => source,
                    // gcc takes a compound literal for its braces where a constant is needed.
                    Expression::CompoundLiteral(literal)
                        if self.body.mode == Mode::Static && self.type_of(expression)?.is_compatible(&slot.ty) =>
                    {
                        Source::List(&literal.node.initializer_list)
                    }
                    Expression::CompoundLiteral(_) if self.body.mode == Mode::Static && slot.ty.is_aggregate() => {
                        source
                    }
                    _ => Source::Value(self.value(expression)?),
                },
                Source::Value(_) => source,
            };
            match source {
                Source::List(_) => continue,
                Source::Value(value) if takes_value(&slot.ty, &value, levels.is_some()) => {
                    let (mut value, bits) =
                        (self.convert_implicitly(value, &slot.ty, slot.width)?, self.slot_bits(&slot));
                    if let Some(object) = values.read_early.filter(|_| slot.width.is_none()) {
                        value = self.snapshot(value)?;
                        let address = fold::offset(Expr::Address(object), slot.bit_offset / 8);
                        self.store(Lvalue::new(value.ty.clone(), address), value.clone())?;
                    }
                    self.note_store(&Expr::Null, slot.member.clone(), &value);
                    values.clear(slot.bit_offset, bits);
                    if value.ty.is_aggregate()
                        && let Some(part) = self.constant_part(&value.expr, 0, bits)?
                    {
                        values
                            .entries
                            .extend(part.entries.into_iter().map(|(offset, entry)| (slot.bit_offset + offset, entry)));
                        return Ok(slot);
                    }
                    let written = Some(values.points.len());
                    values.points.push(self.body.point());
                    values.entries.insert(slot.bit_offset, Entry { value, bits, width: slot.width, written });
                    return Ok(slot);
                }
                _ => {}
            }
            let mut level = Level { slot, next: 0 };
            let (Some(first), Some(levels)) = (self.next_subobject(&mut level), levels.as_deref_mut()) else {
                return Err(self.problem(format!("`{}` cannot be initialised with this", level.slot.ty)));
            };
            levels.push(level);
            slot = first;
        }
    }

    fn takes_string(&self, ty: &Type, parts: &[String]) -> bool {
        let unit_bytes = self.string_element(parts).bytes(self.abi);
        matches!(&ty.kind, Kind::Array(element, _) if element.integer().is_some() && element.bytes(self.abi) == unit_bytes)
    }

    fn initialize_from_string(&mut self, slot: &Slot, parts: &[String], values: &mut InitialValues) -> Result<()> {
        let (element, mut units) = (self.string_element(parts), self.string_units(parts));
        let bits = self.fixed_size(&element)? * 8;
        if let Kind::Array(_, Length::Fixed(length)) = slot.ty.kind {
            units.truncate(length as usize);
        }
        values.clear(slot.bit_offset, self.slot_bits(slot).max(units.len() as u64 * bits));
        for (index, unit) in units.into_iter().enumerate() {
            let value = Value { ty: element.clone(), expr: fold::int(unit.into(), bits as u32) };
            values
                .entries
                .insert(slot.bit_offset + index as u64 * bits, Entry { value, bits, width: None, written: None });
        }
        Ok(())
    }

    fn initialize_from_list(
        &mut self,
        slot: &Slot,
        items: &'a [Node<InitializerListItem>],
        values: &mut InitialValues,
    ) -> Result<()> {
        values.clear(slot.bit_offset, self.slot_bits(slot));
        match items.first().map(|first| (&first.node.designation[..], Source::from(&*first.node.initializer))) {
            None => return Ok(()),
            Some((_, Source::Expression(only))) if identifier(only) == Some(marker::OMITTED) => return Ok(()),
            Some(([], Source::Expression(text @ Node { node: Expression::StringLiteral(parts), .. })))
                if self.takes_string(&slot.ty, &parts.node) =>
            {
                return self.initialize(slot.clone(), Source::Expression(text), None, values).map(drop);
            }
            Some(([], source)) if !matches!(slot.ty.kind, Kind::Array(..) | Kind::Record(_) | Kind::Vector(..)) => {
                return self.initialize(slot.clone(), source, None, values).map(drop);
            }
            Some(_) => {}
        }
        let mut levels = vec![Level { slot: slot.clone(), next: 0 }];
        items
            .iter()
            .try_for_each(|item| self.at(item.span.start, |this| this.list_item(&item.node, &mut levels, values)))
    }

    fn list_item(
        &mut self,
        item: &'a InitializerListItem,
        levels: &mut Vec<Level>,
        values: &mut InitialValues,
    ) -> Result<()> {
        let repeats = self.designate(&item.designation, levels)?;
        let slot = loop {
            match self.next_subobject(levels.last_mut().expect("the braces' own level stays")) {
                Some(slot) => break slot,
                None if levels.len() > 1 => levels.pop(),
                // As gcc does, ignore what is too much.
                None => return Ok(()),
            };
        };
        values.extent = values.extent.max(slot.bit_offset + self.slot_bits(&slot));
        let target = self.initialize(slot, Source::from(&*item.initializer), Some(levels), values)?;
        self.repeat(&target, &repeats, values)
    }

    fn repeat(&mut self, slot: &Slot, repeats: &[Repeat], values: &mut InitialValues) -> Result<()> {
        let Some((Repeat { count, stride_bits }, inner)) = repeats.split_first() else { return Ok(()) };
        let bits = self.slot_bits(slot);
        let mut pattern = Vec::new();
        for (offset, entry) in values.entries.range_mut(slot.bit_offset..slot.bit_offset + bits) {
            entry.value = self.freeze(entry.value.clone());
            pattern.extend(Some((*offset, entry.clone())).filter(|_| !is_zero(&entry.value.expr)));
        }
        if pattern.is_empty() && bits == *stride_bits && inner.is_empty() {
            values.clear(slot.bit_offset - count * bits, count * bits);
            return Ok(());
        }
        let copies =
            repeats.iter().fold(pattern.len().max(1) as u64, |total, range| total.saturating_mul(range.count + 1));
        if copies.saturating_add(values.entries.len() as u64) > MAX_VALUES {
            return Err(self.problem(format!("this range makes more than {MAX_VALUES} values, which is the limit")));
        }
        for distance in (0..=*count).map(|step| step * stride_bits) {
            let copy = Slot { bit_offset: slot.bit_offset - distance, ..slot.clone() };
            values.clear(copy.bit_offset, bits);
            values.entries.extend(pattern.iter().map(|(offset, entry)| (offset - distance, entry.clone())));
            self.repeat(&copy, inner, values)?;
        }
        Ok(())
    }

    /// Moves `levels` so that the designated subobject is next.
    fn designate(&mut self, designators: &'a [Node<Designator>], levels: &mut Vec<Level>) -> Result<Vec<Repeat>> {
        let mut repeats = Vec::new();
        for (position, designator) in designators.iter().enumerate() {
            let mut path = Vec::new();
            if position == 0 {
                levels.truncate(1);
            } else {
                self.descend(levels);
            }
            let ty = levels.last().expect("the braces' own level stays").slot.ty.clone();
            match (&designator.node, &ty.kind) {
                (Designator::Member(name), _) => {
                    path.extend(self.member_path(&ty, &name.node.name)?.into_iter().map(|index| index as u64))
                }
                (Designator::Index(index), Kind::Array(..)) => path.push(self.array_index(&ty, index)?),
                (Designator::Range(range), Kind::Array(element, _)) => {
                    let (low, high) =
                        (self.array_index(&ty, &range.node.from)?, self.array_index(&ty, &range.node.to)?);
                    let count = high.checked_sub(low).ok_or_else(|| self.problem("this range is empty"))?;
                    repeats.push(Repeat { count, stride_bits: self.fixed_size(element)? * 8 });
                    path.push(high);
                }
                _ => return Err(self.problem(format!("`{ty}` is not an array"))),
            }
            for (depth, index) in path.into_iter().enumerate() {
                if depth > 0 {
                    self.descend(levels);
                }
                levels.last_mut().expect("the braces' own level stays").next = index;
            }
        }
        Ok(repeats)
    }

    fn descend(&mut self, levels: &mut Vec<Level>) {
        let inner = levels.last_mut().and_then(|level| self.next_subobject(level));
        levels.extend(inner.map(|slot| Level { slot, next: 0 }));
    }

    fn array_index(&mut self, array: &Type, index: &'a Node<Expression>) -> Result<u64> {
        let index = self.constant_count(index)?;
        match &array.kind {
            Kind::Array(_, Length::Fixed(length)) if index < *length => Ok(index),
            Kind::Array(element, Length::Unknown) => {
                self.array_type(Type::clone(element), Length::Fixed(index.saturating_add(1))).map(|_| index)
            }
            _ => Err(self.problem("this index lies outside the array")),
        }
    }

    fn next_subobject(&mut self, level: &mut Level) -> Option<Slot> {
        let (index, base) = (level.next, level.slot.bit_offset);
        match &level.slot.ty.kind {
            Kind::Array(_, Length::Fixed(length)) if index >= *length => None,
            Kind::Vector(_, count) if index >= *count => None,
            Kind::Array(element, _) | Kind::Vector(element, _) => {
                level.next += 1;
                let bit_offset = base + index * element.bytes(self.abi)? * 8;
                Some(Slot { ty: Type::clone(element), bit_offset, ..Slot::default() })
            }
            Kind::Record(record) => {
                let field = record.fields().get(index as usize)?;
                level.next = if record.is_union { record.fields().len() as u64 } else { index + 1 };
                self.note_member(record.key(field));
                let bit_offset = base + field.bit_offset;
                Some(Slot { ty: field.ty.clone(), bit_offset, width: field.width, member: Some(record.key(field)) })
            }
            _ => None,
        }
    }
}
