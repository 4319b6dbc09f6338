//! Structs, unions and enumerations: their tags (C11 6.7.2.3) and their layout, as gcc makes it.

use std::cell::OnceCell;
use std::ops::Range;
use std::rc::Rc;

use lang_c::ast::{
    Declaration, DeclarationSpecifier, EnumType, StaticAssert, StructDeclaration, StructField, StructKind, StructType,
    TypeSpecifier,
};
use lang_c::span::Node;

use super::specifiers::of_member;
use crate::ir::{BinaryOp, Expr, Instruction, Scalar, TempId};
use crate::lower::state::{Attributes, Binding, Declared, Mode};
use crate::lower::types::{Enumeration, Field, Integer, Kind, Layout, Length, Rank, Record, Type};
use crate::lower::{Lowering, Result, fold, text};
use crate::target::{Processor, Target};

/// Places members one after another.
#[derive(Default)]
struct Placer {
    abi: Target,
    is_union: bool,
    packed: bool,
    /// The limit of `#pragma pack`.
    most_alignment: Option<u64>,
    /// After a member of variable length: holds the byte from which `bits` counts, with the alignment that it has.
    base: Option<(TempId, u64)>,
    /// Where the members so far end.
    bits: u64,
    alignment: u64,
    fields: Vec<Field>,
    /// The last field is a bit-field, and none of width zero has followed it.
    in_bit_fields: bool,
    ms_layout: bool,
    /// With `ms_struct`, the size of the unit that bit-fields are filling, and its first free bit.
    open_unit: Option<(u64, u64)>,
}

impl Placer {
    fn alignment_of(&self, Declared { ty, attributes, .. }: &Declared) -> u64 {
        let natural = if self.packed || attributes.packed { 1 } else { ty.align(self.abi) };
        natural.max(attributes.aligned.unwrap_or(1)).min(self.most_alignment.unwrap_or(u64::MAX))
    }

    fn place(&mut self, member: Declared, width: Option<u32>) {
        if self.ms_layout {
            return self.place_as_microsoft(member, width);
        }
        let (alignment, Declared { name, ty, attributes, .. }) = (self.alignment_of(&member), member);
        let (natural, packed) = (ty.align(self.abi), self.packed || attributes.packed);
        let limited = |alignment: u64| alignment.min(self.most_alignment.unwrap_or(u64::MAX));
        let asked = attributes.aligned.unwrap_or(1);
        let type_bits = ty.bytes(self.abi).unwrap_or(0) * 8;
        let next = if self.is_union { 0 } else { self.bits };
        let bit_offset = match width.map(u64::from) {
            None => next.next_multiple_of(alignment * 8),
            Some(0) => next.next_multiple_of(natural * 8),
            Some(width) => {
                let next = attributes.aligned.map_or(next, |asked| next.next_multiple_of(limited(asked) * 8));
                // A bit-field may not span more units of its type's alignment than the type does.
                let straddles = (next % (natural * 8) + width).div_ceil(natural * 8) > type_bits / (natural * 8);
                if straddles && !packed && self.abi.processor != Processor::Avr && self.most_alignment.is_none() {
                    next.next_multiple_of(natural * 8)
                } else {
                    next
                }
            }
        };
        self.bits = self.bits.max(bit_offset + width.map_or(type_bits, u64::from));
        // On ARM a bit-field without a name counts too, and one without bits even in a packed struct.
        if width == Some(0) && self.abi.is_arm() {
            self.alignment = self.alignment.max(natural);
        } else if name.is_some() || width.is_none() || self.abi.is_arm() {
            let pragma_wins = width.is_some() && self.most_alignment.is_some();
            self.alignment = self.alignment.max(if pragma_wins { limited(natural.max(asked)) } else { alignment });
        }
        self.add(name, ty, bit_offset, width, alignment);
    }

    /// Bit-fields share a unit only if their types have one size, and no other member lies in what is left of it.
    fn place_as_microsoft(&mut self, Declared { name, ty, attributes, .. }: Declared, width: Option<u32>) {
        let natural = if self.packed || attributes.packed { 1 } else { ty.preferred_align(self.abi) };
        let alignment = natural.max(attributes.aligned.unwrap_or(1)).min(self.most_alignment.unwrap_or(u64::MAX));
        let type_bits = ty.bytes(self.abi).unwrap_or(0) * 8;
        let fresh = if self.is_union { 0 } else { self.bits.next_multiple_of(alignment * 8) };
        let (bit_offset, end) = match (width.map(u64::from), self.open_unit.take()) {
            (Some(0), None) => return,
            (Some(0), Some(_)) => (fresh, fresh),
            (Some(width), Some((size, next))) if size == type_bits && next + width <= self.bits => (next, self.bits),
            (Some(_), Some((size, _))) if size == type_bits => (self.bits, self.bits + type_bits),
            _ => (fresh, fresh + type_bits),
        };
        self.open_unit = width.filter(|&width| width > 0).map(|width| (type_bits, bit_offset + u64::from(width)));
        (self.bits, self.alignment) = (self.bits.max(end), self.alignment.max(alignment));
        self.add(name, ty, bit_offset, width, alignment);
    }

    fn add(&mut self, name: Option<&str>, ty: Type, bit_offset: u64, width: Option<u32>, alignment: u64) {
        if name.is_some() || width.is_none() {
            let adjoins = self.in_bit_fields && width.is_some() && !self.is_union;
            let (name, base) = (text(name.unwrap_or_default()), self.base.map(|base| base.0));
            self.fields.push(Field { name, ty, base, bit_offset, width, adjoins, alignment });
        }
        self.in_bit_fields = width.is_some_and(|width| width > 0 && (name.is_some() || self.in_bit_fields));
    }
}

/// The bytes of the memory location that a bit-field shares with others, from the field's first byte.
pub fn shared_location(fields: &[Field], index: usize) -> Option<Range<i64>> {
    let first = fields[..=index].iter().rposition(|field| !field.adjoins)?;
    let last = index + fields[index + 1..].iter().take_while(|field| field.adjoins).count();
    let end = (fields[last].bit_offset + u64::from(fields[last].width?)).div_ceil(8);
    let from_field = |byte: u64| byte as i64 - (fields[index].bit_offset / 8) as i64;
    (first < last).then(|| from_field(fields[first].bit_offset / 8)..from_field(end))
}

fn new_record(record: &StructType) -> Kind {
    let name = text(record.identifier.as_ref().map_or("", |tag| &tag.node.name));
    Kind::Record(Rc::new(Record::incomplete(name, record.kind.node == StructKind::Union)))
}

impl<'a> Lowering<'a> {
    /// The type that `tag` names; a definition looks in the innermost scope alone. An unknown tag is declared.
    fn tagged(&mut self, tag: Option<&'a str>, defines: bool, make: impl FnOnce() -> Kind) -> Type {
        let Some(tag) = tag else { return make().into() };
        let scopes = self.visible_scopes().take(if defines { 1 } else { usize::MAX });
        let found = scopes.filter_map(|scope| scope.tags.get(tag));
        // A model sees all the files of a module, of which only some may define the struct.
        let is_model = self.sees_driver(self.body.unit);
        let known =
            if is_model { found.min_by_key(|ty| ty.bytes(self.abi).is_none()) } else { { found }.next() }.cloned();
        known.unwrap_or_else(|| self.innermost_scope().tags.entry(tag).or_insert(make().into()).clone())
    }

    /// `struct s;` starts a new type, even where an outer scope has one of that name.
    pub fn forward_declaration(&mut self, declaration: &'a Declaration) {
        if let ([Node { node: DeclarationSpecifier::TypeSpecifier(specifier), .. }], []) =
            (&declaration.specifiers[..], &declaration.declarators[..])
            && let TypeSpecifier::Struct(Node { node: record @ StructType { identifier: Some(tag), .. }, .. }) =
                &specifier.node
        {
            self.tagged(Some(&tag.node.name), true, || new_record(record));
        }
    }

    pub fn record_type(&mut self, syntax: &'a Node<StructType>, attributes: &Attributes) -> Result<Type> {
        let StructType { kind, identifier, declarations } = &syntax.node;
        let tag = identifier.as_ref().map(|tag| tag.node.name.as_str());
        let ty = self.tagged(tag, declarations.is_some(), || new_record(&syntax.node));
        let is_union = kind.node == StructKind::Union;
        let Some(record) = ty.record().filter(|record| record.is_union == is_union) else {
            return Err(self.problem(format!("this tag already names `{ty}`")));
        };
        let Some(declarations) = declarations else { return Ok(ty) };
        let settings = self.unit().settings(syntax.span.end - 1);
        if settings.big_endian {
            return Err(self.problem("`#pragma scalar_storage_order big-endian` is not supported"));
        }
        if attributes.packed || attributes.ms_layout || attributes.aligned.is_some() {
            let mut own = Attributes::default();
            own.inherit(attributes);
            self.types.records.push((record.clone(), own));
        }
        let mut placer = Placer {
            abi: self.abi,
            is_union,
            packed: attributes.packed || self.options.dialect.packed_structs,
            most_alignment: Some(settings.pack.into()).filter(|&pack| pack > 0),
            alignment: attributes.aligned.unwrap_or(1),
            ms_layout: attributes.ms_layout,
            ..Placer::default()
        };
        for declaration in declarations {
            self.at(declaration.span.start, |this| match &declaration.node {
                StructDeclaration::Field(members) => this.members(&members.node, &mut placer),
                StructDeclaration::StaticAssert(assertion) => this.static_assertion(assertion),
            })?;
        }
        self.types.defined.0.push(record.clone());
        let variable_bytes = placer.base.map(|_| self.end_of_members(&placer, self.word(0), placer.alignment));
        let Placer { bits, alignment, fields, .. } = placer;
        let bytes = bits.div_ceil(8).next_multiple_of(alignment);
        match record.layout().set(Layout { fields, bytes, variable_bytes, alignment }) {
            Ok(()) if attributes.transparent => self.check_transparent(&ty).map(|()| ty.clone()),
            Ok(()) => Ok(ty),
            Err(_) => Err(self.problem(format!("`{ty}` is defined twice"))),
        }
    }

    /// Computes the first multiple of `alignment` past the members so far and `more` bytes.
    fn end_of_members(&mut self, placer: &Placer, more: Expr, alignment: u64) -> TempId {
        let add = |left, right| fold::binary(BinaryOp::Add, left, right);
        let base = placer.base.map_or(self.word(0), |base| Expr::Temp(base.0));
        let end = add(add(base, more), self.word(placer.bits.div_ceil(8) + alignment - 1));
        let result = self.body.temporary(Scalar::Int(self.pointer_bits()));
        self.emit(Instruction::Set(result, fold::binary(BinaryOp::And, end, self.word(alignment.wrapping_neg()))));
        result
    }

    /// Past a member of variable length, offsets count afresh from one that is computed.
    fn place_member(&mut self, placer: &mut Placer, member: Declared, width: Option<u32>) -> Result<()> {
        if placer.base.is_none() && !member.ty.is_variable_length() {
            placer.place(member, width);
            return Ok(());
        }
        let (alignment, ty) = (placer.alignment_of(&member), member.ty.clone());
        let lacks_alignment = placer.base.is_some_and(|base| base.1 < alignment);
        let is_shifted = width.is_some() && (lacks_alignment || width == Some(0) || placer.most_alignment.is_some());
        if placer.is_union || placer.ms_layout || is_shifted || self.body.mode != Mode::Run {
            return Err(self.problem("a member of variable length is not supported in this type"));
        }
        if lacks_alignment {
            (placer.base, placer.bits) = (Some((self.end_of_members(placer, self.word(0), alignment), alignment)), 0);
        }
        placer.place(member, width);
        if ty.is_variable_length() {
            let end = self.end_of_members(placer, self.size_of(&ty)?, 1);
            (placer.base, placer.bits) = (Some((end, alignment.min(ty.element().align(self.abi)))), 0);
        }
        Ok(())
    }

    fn members(&mut self, members: &'a StructField, placer: &mut Placer) -> Result<()> {
        let specified = self.member_specifiers(&members.specifiers)?;
        let is_anonymous = specified.ty.record().is_some_and(|record| record.name.is_empty());
        let is_typedef = |ty: &Node<_>| matches!(ty.node, TypeSpecifier::TypedefName(_));
        if members.declarators.is_empty() && is_anonymous && !of_member(&members.specifiers).into_iter().any(is_typedef)
        {
            let member = self.declarator(&specified, None)?;
            self.place_member(placer, member, None)?;
        }
        for declarator in &members.declarators {
            let mut member = self.declarator(&specified, declarator.node.declarator.as_ref())?;
            let width = declarator.node.bit_width.as_ref().map(|width| self.constant_count(width)).transpose()?;
            match &member.ty.kind {
                Kind::Array(element, Length::Unknown) => self.size_of(element)?,
                _ => self.size_of(&member.ty)?,
            };
            let most = member.ty.integer().map(|integer| u64::from(integer.bits(self.abi)));
            if width > most || (width == Some(0) && member.name.is_some()) {
                return Err(self.problem(format!("a bit-field of type `{}` cannot have this width", member.ty)));
            }
            if width.is_some() {
                member.ty = self.bit_field_type(member.ty, &members.specifiers)?;
                let Attributes { packed, aligned, .. } = member.attributes;
                let is_special = packed || aligned.or(member.ty.alignment).is_some() || placer.is_union;
                if placer.ms_layout && (is_special || (placer.packed && width == Some(0))) {
                    return Err(self.problem("this bit-field is not supported with `ms_struct`"));
                }
            }
            // gcc aligns such a struct by whether a register pair could hold it.
            if placer.ms_layout && member.ty.preferred_align(self.abi) != member.ty.align(self.abi) {
                return Err(self.problem("with ilp32, a 64-bit member is not supported with `ms_struct`"));
            }
            self.place_member(placer, member, width.map(|width| width as u32))?;
            if placer
                .fields
                .last()
                .is_some_and(|it| it.width.is_some_and(|width| it.bit_offset % 8 + u64::from(width) > 128))
            {
                return Err(self.problem("a bit-field that spans more than 16 bytes is not supported"));
            }
            self.within_size_limit(placer.bits / 8)?;
        }
        Ok(())
    }

    pub fn static_assertion(&mut self, assertion: &'a Node<StaticAssert>) -> Result<()> {
        // The compiler has judged these, with an optimiser behind `__builtin_constant_p` and with smaller locks.
        if self.files.has_kernel_headers() || self.constant(&assertion.node.expression)? != 0 {
            return Ok(());
        }
        let message = self.string_text(&assertion.node.message.node);
        Err(self.problem_at(assertion.span.start, format!("static assertion failed: {message:?}")))
    }

    pub fn enum_type(&mut self, syntax: &'a EnumType, attributes: &Attributes) -> Result<Type> {
        let tag = syntax.identifier.as_ref().map(|tag| tag.node.name.as_str());
        let make = || Kind::Enum(Rc::new(Enumeration { name: text(tag.unwrap_or_default()), body: OnceCell::new() }));
        let ty = self.tagged(tag, !syntax.enumerators.is_empty(), make);
        let Kind::Enum(enumeration) = &ty.kind else {
            return Err(self.problem(format!("this tag already names `{ty}`")));
        };
        if syntax.enumerators.is_empty() {
            return Ok(ty);
        }
        let fixed = attributes.underlying.as_ref().map(|ty| self.require_integer(ty)).transpose()?;
        let mut constants = Vec::new();
        let mut next = 0;
        for enumerator in &syntax.enumerators {
            let value = enumerator.node.expression.as_ref().map_or(Ok(next), |value| self.constant(value))?;
            let name = &enumerator.node.identifier.node.name;
            let signed = value < 0 || Integer::INT.holds(value, self.abi);
            let own = fixed
                .unwrap_or_else(|| self.narrowest(self.abi.int_bits(), signed, [value].into_iter()).promoted(self.abi));
            if !own.holds(value, self.abi) {
                return Err(self.problem(format!("`{name}` does not fit in `{}`", Type::from(own))));
            }
            self.bind(name, Binding::Constant(own.into(), value));
            constants.push((text(name), value));
            next = value.wrapping_add(1);
        }
        let values = constants.iter().map(|constant| constant.1);
        let is_short = attributes.packed || self.options.dialect.short_enums;
        let integer = self.narrowest(8, values.clone().any(|value| value < 0), values);
        let is_raised = !is_short && integer.rank < Rank::Int;
        let integer = fixed.unwrap_or(if is_raised { Integer { rank: Rank::Int, ..integer } } else { integer });
        let integer = self.resized_by(integer.into(), attributes)?.integer().unwrap_or(integer);
        for (enumerator, &(_, value)) in syntax.enumerators.iter().zip(&constants) {
            if fixed.is_some() || !Integer::INT.holds(value, self.abi) {
                self.bind(&enumerator.node.identifier.node.name, Binding::Constant(ty.clone(), value));
            }
        }
        match enumeration.body.set((integer, constants)) {
            Ok(()) => Ok(ty),
            Err(_) => Err(self.problem(format!("`{ty}` is defined twice"))),
        }
    }

    fn narrowest(&self, least_bits: u32, signed: bool, values: impl Iterator<Item = i128>) -> Integer {
        values.fold(Integer::with_bits(least_bits, signed, self.abi), |mut integer, value| {
            while !integer.holds(value, self.abi) && integer.bits(self.abi) < 128 {
                integer = Integer::with_bits(2 * integer.bits(self.abi), signed, self.abi);
            }
            integer
        })
    }
}
