//! The kernel's objects, made from their types.
//!
//! Only the members that some code names get a value, so the cost follows the driver and not the kernel. An integer is
//! arbitrary. A pointer leads to the one shared object of its type, which ends the recursion, and may be null where the
//! driver tests for that or the table says so.

use std::collections::BTreeSet;

use super::table::{StructRow, lists};
use super::text::{self, Code};
use super::usage::{Carrier, Test};
use super::{Wanted, Writer};
use crate::ir::INVENTED;
use crate::lower::types::{Field, Kind, Length, Rank, Record, Type};

/// Each starts a name that goes on with a tag: a fresh object, one that no other driver has bound, setting all members of
/// either, setting those that the driver leaves to the kernel, and the shared object.
pub const NEW: &str = "cverify_new_";
pub const OWN: &str = "cverify_own_";
const FILL: &str = "__cverify_fill_";
const COMPLETE: &str = "cverify_complete_";
const SHARED: &str = "__cverify_shared_";

/// Of a struct that the headers do not define, and past the end of one with a flexible array.
const OPAQUE_BYTES: u64 = 256;
/// On each side of a shared object that `container_of` may leave.
const MARGIN_BYTES: u64 = 4096;
/// An array with at most so many integers has a guess for each.
const GUESSED_ELEMENTS: u64 = 16;
/// The member in which the models keep their state.
pub const GHOST: &str = "cverify";

fn maker(name: &str) -> Option<(&'static str, &str)> {
    [NEW, OWN, FILL, COMPLETE, SHARED].into_iter().find_map(|prefix| Some((prefix, name.strip_prefix(prefix)?)))
}

pub fn is_maker(name: &str) -> bool {
    maker(name).is_some()
}

pub fn is_character(ty: &Type) -> bool {
    ty.integer().is_some_and(|integer| integer.rank == Rank::PlainChar)
}

/// An expression that makes the rest of the run a guess.
pub fn event(what: &str) -> String {
    format!("__cverify_guess(\"{what}\", (_Bool)0)")
}

pub fn completion(tag: &str, pointer: &str) -> String {
    format!("if ({pointer}) {COMPLETE}{tag}({pointer});")
}

impl Writer<'_> {
    pub(super) fn objects(&mut self, wanted: &[Wanted]) {
        // The C of a row can name further members, of objects that are written already. So write until it names no more.
        loop {
            let (known, makers) = (self.state.named.len(), self.state.makers.clone());
            let preparation = self.define_objects(wanted);
            if self.state.named.len() == known {
                return self.preparation(&preparation);
            }
            (self.code, self.state.makers) = (Code::default(), makers);
        }
    }

    /// Returns what must run before the module does.
    fn define_objects(&mut self, wanted: &[Wanted]) -> Code {
        let (mut shared, mut variables) = (Code::default(), Code::default());
        for Wanted { name, ty, .. } in wanted.iter().filter(|wanted| wanted.ty.signature().is_none()) {
            self.code.line(format!("{};", self.driver.declare(ty, name)));
            match self.driver.table.variable(name).filter(|value| !value.is_empty()) {
                Some(value) => variables.line(format!("{name} = {value};")),
                None => self.set(name, ty, &Carrier::Result(name.clone()), FILL, &mut variables),
            }
        }
        let mut pending: BTreeSet<String> = wanted.iter().map(|wanted| wanted.name.to_string()).collect();
        let mut scanned = 0;
        pending.extend(text::words(variables.as_str()).map(String::from));
        loop {
            pending.extend(text::words(&self.code.as_str()[scanned..]).filter(|it| is_maker(it)).map(String::from));
            scanned = self.code.as_str().len();
            let Some(name) = pending.pop_first() else { break };
            if let Some((prefix, tag)) = maker(&name).filter(|_| self.state.makers.insert(name.clone())) {
                self.define_maker(prefix, tag, &mut shared);
                pending.extend((prefix == SHARED).then(|| format!("{FILL}{tag}")));
            }
        }
        if !variables.as_str().is_empty() {
            shared.line("const _Bool is_own = 0;");
        }
        shared.append(&variables);
        shared
    }

    pub(super) fn maker_declarations(&self) -> Code {
        let mut code = Code::default();
        for (prefix, tag) in text::words(self.code.as_str()).filter_map(maker).collect::<BTreeSet<_>>() {
            let pointer = self.pointer_to(tag);
            code.line(match prefix {
                NEW | OWN | SHARED => format!("{pointer}{prefix}{tag}(void);"),
                FILL => format!("void {FILL}{tag}({pointer}, _Bool);"),
                _ => format!("void {prefix}{tag}({pointer});"),
            });
        }
        code
    }

    fn pointer_to(&self, tag: &str) -> String {
        self.driver.tags.get(tag).map_or_else(|| "void *".into(), |ty| format!("{ty} *"))
    }

    fn define_maker(&mut self, prefix: &'static str, tag: &str, shared: &mut Code) {
        let (ty, pointer) = (self.driver.tags.get(tag), self.pointer_to(tag));
        let record = ty.and_then(|ty| self.driver.record(ty));
        let last = record.as_ref().and_then(|record| record.fields().last());
        let is_open =
            last.is_none_or(|last| matches!(last.ty.kind, Kind::Array(_, Length::Unknown | Length::Fixed(0))));
        let slack = if is_open { OPAQUE_BYTES } else { 0 };
        let mut body = Code::default();
        match prefix {
            NEW | OWN => {
                let slack = if is_open { format!(" + {slack}") } else { String::new() };
                let is_own = u8::from(prefix == OWN);
                body.line(format!(
                    "{pointer}self = cverify_zeroed(sizeof *self{slack});\n{FILL}{tag}(self, {is_own});\nreturn self;"
                ));
                self.code.block(format!("{pointer}{prefix}{tag}(void)"), &body);
            }
            SHARED => {
                let margin = if self.driver.usage.containers.contains_key(tag) { MARGIN_BYTES } else { 0 };
                let (name, ty) = (format!("{INVENTED}{tag}"), ty.map_or("char".into(), Type::to_string));
                let after = margin.max(slack);
                self.code.line(format!(
                    "static struct {{ char before[{margin}]; {ty} object; char after[{after}]; }} {name};\n\
                     {pointer}{SHARED}{tag}(void) {{\nreturn &{name}.object;\n}}"
                ));
                if margin > 0 {
                    shared.line(format!(
                        "cverify_write({name}.before, {margin});\ncverify_write({name}.after, {after});"
                    ));
                }
                shared.line(format!("{FILL}{tag}(&{name}.object, 0);"));
            }
            _ => {
                if let Some(record) = record {
                    self.set_members("self->", &record, prefix, &mut body);
                    self.mark_changes("self->", tag, &record, prefix, &mut body);
                }
                let is_own = if prefix == FILL { ", _Bool is_own" } else { "" };
                self.code.block(format!("void {prefix}{tag}({pointer}self{is_own})"), &body);
            }
        }
    }

    /// `mode` is [`FILL`] or [`COMPLETE`].
    fn set_members(&mut self, place: &str, record: &Record, mode: &'static str, body: &mut Code) {
        let empty = StructRow::default();
        let row = self.driver.table.row(&record.name).unwrap_or(&empty);
        let is_wanted = |field: &&Field| self.needs_value(record, field, mode);
        let fields: Vec<_> = record.fields().iter().filter(is_wanted).collect();
        for field in fields.iter().filter(|field| !row.values.contains_key(&*field.name)) {
            if let Some(inner) = field.anonymous() {
                self.set_members(place, inner, mode, body);
                continue;
            }
            let (carrier, mut given) = (Carrier::Member(record.key(field)), Code::default());
            self.set(&format!("{place}{}", field.name), &field.ty, &carrier, mode, &mut given);
            if mode == FILL && lists(&row.bound, &field.name) {
                body.block("if (!is_own)", &given);
            } else if lists(&row.optional, &field.name) {
                body.block("if (!cverify_maybe())", &given);
            } else {
                body.append(&given);
            }
        }
        let is_needed = |name: &str| {
            let first =
                record.path_to(text::words(name).next().unwrap_or_default()).map(|path| &record.fields()[path[0]]);
            first.is_some_and(|first| fields.iter().any(|field| std::ptr::eq(*field, first)))
        };
        for (name, value) in row.values.iter().filter(|(name, value)| is_needed(name) && !value.is_empty()) {
            self.state.named.extend(text::members(value).map(|(member, _)| member.to_string()));
            body.line(format!("{place}{name} = {value};"));
        }
    }

    /// Where the table does not say which members change, any may. A struct inside has its own rules, unless it is a `part`.
    fn mark_changes(&self, place: &str, tag: &str, record: &Record, mode: &str, body: &mut Code) {
        let (table, usage) = (self.driver.table, self.driver.usage);
        for field in record.fields() {
            let (name, element, member) = (&field.name, field.ty.element(), record.key(field));
            if let Some(inner) = field.anonymous() {
                self.mark_changes(place, tag, inner, mode, body);
                continue;
            }
            // The kernel may count in an integer that the driver has set first, but leaves its pointers alone.
            let is_integer = element.pointee().is_none() && usage.named_by_driver.contains(&member);
            let is_whole =
                element.tag().is_none_or(|it| it.is_empty() || table.row(it).is_some_and(|it| it.part == Some(true)));
            let changes = if table.knows_changes(tag) { table.changes(tag, name) } else { is_whole };
            if changes && !element.qualifiers.constant && (is_integer || self.needs_value(record, field, mode)) {
                body.line(format!("__cverify_changes(\"`{name}` in a struct {tag}\", {place}{name});"));
            }
        }
    }

    fn needs_value(&self, record: &Record, field: &Field, mode: &str) -> bool {
        let (usage, member) = (self.driver.usage, record.key(field));
        match field.anonymous() {
            Some(inner) => inner.fields().iter().any(|field| self.needs_value(inner, field, mode)),
            _ if *field.name == *GHOST || field.ty.qualifiers.constant && field.ty.is_aggregate() => false,
            _ if mode == FILL => usage.named.contains(&member) || self.state.named.contains(&*field.name),
            _ => {
                let is_callback = field.ty.callee().is_some();
                usage.named_by_driver.contains(&member) && !usage.written_by_driver.contains(&member) && !is_callback
            }
        }
    }

    fn set(&mut self, place: &str, ty: &Type, carrier: &Carrier, mode: &'static str, body: &mut Code) {
        match &ty.kind {
            Kind::Record(record) if record.name.is_empty() => {
                self.set_members(&format!("{place}."), record, mode, body)
            }
            Kind::Record(record) if mode == FILL => body.line(format!("{FILL}{}(&{place}, is_own);", record.name)),
            Kind::Record(record) => body.line(format!("{mode}{}(&{place});", record.name)),
            Kind::Array(element, Length::Fixed(1..)) if is_character(element) => {
                body.line(format!("__cverify_write_string({place}, sizeof {place});"));
            }
            Kind::Array(element, Length::Fixed(length @ 1..))
                if element.integer().is_some() && (*length > GUESSED_ELEMENTS || self.is_vouched_for(carrier)) =>
            {
                if !self.is_vouched_for(carrier) {
                    body.line(format!("{};", event(&format!("what `{}` holds", place.trim_start_matches("self->")))));
                }
                body.line(format!("cverify_write({place}, sizeof {place});"));
            }
            Kind::Array(element, Length::Fixed(length)) => {
                let (index, mut inner) = (format!("i{}", place.matches('[').count()), Code::default());
                self.set(&format!("{place}[{index}]"), element, carrier, mode, &mut inner);
                body.block(format!("for (unsigned {index} = 0; {index} < {length}; {index}++)"), &inner);
            }
            Kind::Pointer(pointee) => {
                let value = self.pointer_value(pointee, carrier);
                body.line(format!("{place} = {value};"));
            }
            _ if ty.integer().is_some() => body.line(format!("{place} = {};", self.member_value(ty, carrier))),
            _ => {}
        }
    }

    /// Null only where the driver tests for it. Without a row that is a guess, and so is memory of unknown layout.
    fn pointer_value(&mut self, pointee: &Type, carrier: &Carrier) -> String {
        let ranges = self.state.ranges;
        let (mut object, mut null) = (self.object(pointee, carrier, SHARED), "0".to_string());
        if let Carrier::Member((tag, name)) = carrier
            && self.driver.table.row(tag).is_none_or(|row| lists(&row.unsure, name))
        {
            null = format!("({}, (void *)0)", event(&format!("whether `{name}` can be null")));
            // Registers are reached through a `void *`, and may hold anything.
            if self.state.ranges > ranges && self.driver.usage.is_indexed(carrier) && !pointee.is_void() {
                object = format!("({}, {object})", event(&format!("what `{name}` leads to")));
            }
        }
        if self.driver.usage.is_tested(carrier, Test::Null) {
            format!("cverify_maybe() ? {null} : {object}")
        } else {
            object
        }
    }

    /// A row vouches for all members of its struct.
    fn is_vouched_for(&self, carrier: &Carrier) -> bool {
        matches!(carrier, Carrier::Member((tag, _)) if self.driver.table.row(tag).is_some())
    }

    fn member_value(&self, ty: &Type, carrier: &Carrier) -> String {
        match carrier {
            _ if self.is_vouched_for(carrier) => self.any(ty),
            Carrier::Member((tag, name)) if !tag.is_empty() => self.guess(ty, &format!("`{name}` in a struct {tag}")),
            Carrier::Member((_, name)) | Carrier::Result(name) => self.guess(ty, &format!("the kernel's `{name}`")),
            _ => self.any(ty),
        }
    }

    /// Like [`Writer::any`], where nothing says that every value can occur.
    pub(super) fn guess(&self, ty: &Type, what: &str) -> String {
        match ty.integer().filter(|_| !ty.is_bool()) {
            Some(_) => format!("__cverify_guess(\"{what}\", ({})0)", self.driver.declare(ty, "")),
            None => self.any(ty),
        }
    }

    /// An arbitrary value of an integer type, no wider than it needs to be.
    pub(super) fn any(&self, ty: &Type) -> String {
        let name = match ty.bytes(self.driver.abi) {
            _ if ty.is_bool() => "bool",
            Some(1) => "uchar",
            Some(2) => "ushort",
            Some(4) if ty.is_signed() => "int",
            Some(4) => "uint",
            _ => "longlong",
        };
        format!("__VERIFIER_nondet_{name}()")
    }

    /// A pointer to a fresh object, which the driver receives through `carrier`.
    pub(super) fn fresh(&mut self, pointee: &Type, carrier: &Carrier) -> String {
        let object = self.object(pointee, carrier, NEW);
        match object.strip_prefix(NEW).and_then(|call| call.strip_suffix("()")) {
            // The driver may expect a larger struct around it.
            Some(tag) if self.driver.usage.containers.contains_key(tag) => {
                let offset = self.guess(&Type::char(), &format!("what a struct {tag} is part of"));
                // The table may know that struct, as it does a `device_node`.
                let is_kernels = self.driver.table.row(&self.driver.usage.containers[tag]).is_some();
                let within = self.within_container(tag, NEW).filter(|_| is_kernels);
                let object = within.map_or(object.clone(), |it| format!("cverify_maybe() ? {object} : {it}"));
                format!("__cverify_at({object}, {offset})")
            }
            _ => object,
        }
    }

    /// A fresh struct inside the one that `container_of` leads to from it.
    pub(super) fn within_container(&self, tag: &str, maker: &str) -> Option<String> {
        let outer = self.driver.usage.containers.get(tag)?;
        Some(format!("&{maker}{outer}()->{}", self.embedded(self.driver.tags.get(&**outer)?, tag, 0)?))
    }

    fn object(&mut self, pointee: &Type, carrier: &Carrier, maker: &str) -> String {
        let usage = self.driver.usage;
        let pointee = if pointee.is_void() { usage.pointee(carrier).unwrap_or(pointee) } else { pointee };
        match (pointee.tag(), pointee.signature()) {
            _ if is_character(pointee) => "cverify_string()".into(),
            (Some(tag), _) if !usage.is_indexed(carrier) => format!("{maker}{tag}()"),
            (_, Some(_)) => {
                let name = self.helper("kernel_callback");
                self.plain_function(&Wanted { name: name.as_str().into(), ty: pointee.clone(), ..Wanted::default() });
                name
            }
            _ => self.outside(),
        }
    }
}
