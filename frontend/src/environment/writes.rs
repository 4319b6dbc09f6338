//! What a function of the kernel's writes through its parameters: what it is sure to, and what else it may.

use cverify_model::Input;

use super::Writer;
use super::functions::{COMMON, Function, parameter};
use super::objects::{GHOST, completion, is_character};
use super::table::Role;
use super::text::Code;
use super::usage::Carrier;
use crate::ir::Text;
use crate::lower::types::{Kind, Length, Rank, Record, Type};

fn has_pointers(ty: &Type) -> bool {
    match &ty.kind {
        Kind::Pointer(_) => true,
        Kind::Array(element, _) => has_pointers(element),
        // The models' state counts as one, since it must not be overwritten either.
        Kind::Record(record) => {
            record.layout().get().is_none()
                || record.fields().iter().any(|it| *it.name == *GHOST || has_pointers(&it.ty))
        }
        _ => false,
    }
}

impl Writer<'_> {
    /// A prototype does not say how much is written through a pointer without a length, nor whether a failure writes.
    pub(super) fn writes_unknown_amount(&self, function: &Function) -> bool {
        let is_unknown = |(index, ty): (usize, &Type)| {
            let Some(pointee) = ty.pointee().filter(|it| !it.qualifiers.constant) else { return false };
            let is_local = self.driver.usage.locals.contains(&(function.name.into(), index));
            match &pointee.kind {
                _ if function.length_of(index).is_some() && !pointee.is_aggregate() => false,
                Kind::Function(_) => false,
                Kind::Void => is_local,
                Kind::Record(_) => is_local || !has_pointers(pointee),
                _ => is_local || !is_character(pointee),
            }
        };
        !function.has_known_effects() && function.parameters().iter().enumerate().any(is_unknown)
    }

    /// A struct that the function makes or sets up and the driver reads, where no row speaks of either.
    pub(super) fn unknown_struct<'f>(&self, function: &Function<'f>) -> Option<&'f str> {
        let is_unknown = |ty: &&Type| {
            let is_read = |tag: &Text| self.driver.usage.named_by_driver.iter().any(|(owner, _)| owner == tag);
            has_pointers(ty) && ty.tag().is_some_and(|tag| self.driver.table.row(tag).is_none() && is_read(tag))
        };
        let given = function.parameters().iter().flat_map(Type::pointee);
        let given = given.filter(|it| !it.qualifiers.constant && function.role == Role::Register);
        let unknown = given.chain(function.signature.result.pointee()).find(is_unknown);
        unknown.filter(|_| !function.is_described())?.tag().map(|tag| &**tag)
    }

    pub(super) fn write_through(&mut self, function: &Function, index: usize, body: &mut Code) {
        let (name, pointee) = (parameter(index), function.parameters()[index].pointee());
        let Some(pointee) = pointee.filter(|it| !it.qualifiers.constant && !it.qualifiers.volatile) else { return };
        let is_local = self.driver.usage.locals.contains(&(function.name.into(), index));
        let is_unknown = pointee.tag().is_some_and(|tag| Some(&**tag) == self.unknown_struct(function));
        let is_registered = function.role == Role::Register && (function.is_vouched_for() || is_unknown);
        let statement = match (&pointee.kind, function.length_of(index)) {
            _ if function.role == Role::Unregister || function.row.frees == Some(index + 1) => return,
            (Kind::Function(_), _) | (Kind::Void, None) => return,
            // Old prototypes leave `const` off a name.
            (_, None) if is_character(pointee) && !is_local => return,
            (Kind::Record(record), _) if has_pointers(pointee) => {
                if (is_local || is_registered) && !record.name.is_empty() && *record.name != *"device" {
                    body.line(completion(&record.name, &name));
                }
                return;
            }
            (Kind::Pointer(inner), _) => {
                format!("*{name} = {}", self.fresh(inner, &Carrier::Result(function.name.into())))
            }
            (_, Some(length)) if !pointee.is_aggregate() => format!("cverify_write({name}, {length} * sizeof *{name})"),
            (Kind::Record(record), _) if is_registered && !self.driver.table.knows_changes(&record.name) => {
                format!(
                    "cverify_write({name}, sizeof *{name}), __cverify_changes(\"a struct {}\", *{name})",
                    record.name
                )
            }
            _ if pointee.is_aggregate() => format!("cverify_write({name}, sizeof *{name})"),
            _ => format!("*{name} = {}", self.given_by(function, pointee)),
        };
        body.line(format!("if ({name}) {statement};"));
    }

    /// Whether or not it fails, a function that no row speaks of may change what it is given.
    pub(super) fn guess_writes(&self, function: &Function, who: &str, body: &mut Code) {
        let mut writes = Code::default();
        let is_drivers = |it: &Type| it.tag().is_some_and(|tag| !COMMON.contains(&&**tag) && self.is_written(tag));
        if function.parameters().iter().flat_map(Type::pointee).any(is_drivers) {
            body.line("cverify_may_call_back();");
        }
        for (index, ty) in function.parameters().iter().enumerate() {
            let Some(pointee) = ty.pointee().filter(|it| is_writable(it)) else { continue };
            let (name, mut given) = (parameter(index), Code::default());
            let is_local = self.driver.usage.locals.contains(&(function.name.into(), index));
            match (self.driver.record(pointee), function.length_of(index)) {
                // The row of what is registered says what the core does to it.
                (Some(record), _) if function.is_vouched_for() && self.driver.table.row(&record.name).is_some() => {}
                (Some(record), _) if self.may_be_set_up(&record) || is_local => {
                    let with_pointers = !self.driver.table.knows_changes(&record.name);
                    self.change_members(&format!("{name}->"), &record, with_pointers, &mut given);
                }
                _ if pointee.tag().is_some() || pointee.is_aggregate() || pointee.signature().is_some() => {}
                (_, Some(length)) => given.line(format!("cverify_write({name}, {length} * sizeof *{name});")),
                _ if is_character(pointee) && !is_local && function.takes_name(index) => {}
                _ if is_local || is_bytes(pointee) => given.line(format!("__cverify_havoc({name});")),
                _ if pointee.integer().is_none() => {}
                _ => given.line(format!("*{name} = {};", self.any(pointee))),
            }
            writes.block_unless_empty(format!("if ({name})"), &given);
        }
        body.block_unless_empty(
            format!("if (__cverify_guess(\"{}what {who} is given\", (char)0))", Input::CHANGE),
            &writes,
        );
    }

    /// For one that the kernel makes, and the driver only reads, the table says what changes.
    fn may_be_set_up(&self, record: &Record) -> bool {
        !COMMON.contains(&&*record.name)
            && (!self.driver.table.knows_changes(&record.name) || self.is_written(&record.name))
    }

    fn is_written(&self, tag: &Text) -> bool {
        self.driver.usage.written_by_driver.iter().any(|(owner, _)| owner == tag)
    }

    fn change_members(&self, place: &str, record: &Record, with_pointers: bool, body: &mut Code) {
        for field in record.fields().iter().filter(|it| *it.name != *GHOST) {
            let member = record.key(field);
            match field.anonymous() {
                Some(inner) => self.change_members(place, inner, with_pointers, body),
                None if !self.driver.usage.named_by_driver.contains(&member) => {}
                // The environment calls these.
                None if field.ty.callee().is_some() && self.driver.usage.linked.contains(&member) => {}
                None => self.change(&format!("{place}{}", field.name), &field.ty, with_pointers, body),
            }
        }
    }

    fn change(&self, place: &str, ty: &Type, with_pointers: bool, body: &mut Code) {
        match &ty.kind {
            _ if !is_writable(ty.element()) => {}
            Kind::Record(record) if self.may_be_set_up(record) => {
                self.change_members(&format!("{place}."), record, with_pointers, body)
            }
            Kind::Array(element, Length::Fixed(1..)) if !has_pointers(element) && !is_character(element) => {
                body.line(format!("cverify_write({place}, sizeof {place});"));
            }
            Kind::Array(element, Length::Fixed(1..)) if is_character(element) => {
                body.line(format!("__cverify_write_string({place}, sizeof {place});"));
            }
            Kind::Array(element, Length::Fixed(length @ 1..)) => {
                let (index, mut inner) = (format!("i{}", place.matches('[').count()), Code::default());
                self.change(&format!("{place}[{index}]"), element, with_pointers, &mut inner);
                body.block_unless_empty(format!("for (unsigned {index} = 0; {index} < {length}; {index}++)"), &inner);
            }
            Kind::Pointer(pointee) if with_pointers => {
                if is_writable(pointee) && (pointee.is_void() || pointee.integer().is_some()) && !is_character(pointee)
                {
                    body.line(format!("__cverify_havoc({place});"));
                }
                // Nothing is proved of the use of such a pointer.
                body.line(format!("{place} = (void *)(unsigned long)__VERIFIER_nondet_uchar();"));
            }
            _ if ty.integer().is_some() => body.line(format!("{place} = {};", self.any(ty))),
            _ => {}
        }
    }
}

fn is_writable(ty: &Type) -> bool {
    !ty.qualifiers.constant && !ty.qualifiers.volatile
}

fn is_bytes(ty: &Type) -> bool {
    ty.integer().is_some_and(|it| it.rank == Rank::Char)
}
