//! Notes what a driver does with structs and pointers as it is lowered, for [`crate::environment::Usage`].

use lang_c::ast::Expression;
use lang_c::span::Node;

use crate::environment::{Carrier, Member, Test, Usage};
use crate::ir::{Expr, RESERVED, Text};
use crate::lower::state::{Provenance, Value};
use crate::lower::types::Type;
use crate::lower::{Lowering, fold, text};

const ERROR_TESTS: [&str; 4] = ["IS_ERR", "IS_ERR_OR_NULL", "PTR_ERR_OR_ZERO", "PTR_ERR"];
const COPIES: [&str; 2] = ["memcpy", "memmove"];

pub fn member(record: &Option<Text>, name: &Option<Text>) -> Option<Member> {
    let name = name.as_ref()?;
    Some((record.clone()?, name.strip_prefix(RESERVED).map_or_else(|| name.clone(), Text::from)))
}

fn carrier_at(address: &Expr, member: Option<Member>) -> Option<Carrier> {
    let variable = if let Expr::Address(object) = address { Some(Carrier::Variable(*object)) } else { None };
    member.map(Carrier::Member).or(variable)
}

fn is_open_flags((tag, name): &Member) -> bool {
    (&**tag, &**name) == ("file", "f_flags")
}

impl Lowering<'_> {
    fn note(&mut self, note: impl FnOnce(&mut Usage)) {
        if self.gathers_usage() {
            self.kernel.iter_mut().map(|kernel| &mut kernel.usage).next().map(note);
        }
    }

    /// The inline functions of the kernel's headers count as the driver's.
    fn is_drivers(&self) -> bool {
        self.provenance() == Provenance::User
    }

    pub fn carrier_of(&self, expr: &Expr) -> Option<Carrier> {
        match expr {
            _ if !self.gathers_usage() => None,
            Expr::Load(place) => carrier_at(&place.address, member(&place.record, &place.member)),
            Expr::Temp(temp) => self.body.carriers.get(temp).cloned(),
            _ => None,
        }
    }

    fn note_flow(&mut self, value: &Expr, to: Option<Carrier>) {
        if let Some((from, to)) = self.carrier_of(value).zip(to) {
            self.note(|usage| usage.flows.entry(from).or_default().push(to));
        }
    }

    pub fn note_member(&mut self, member: Member) {
        let is_drivers = self.is_drivers();
        self.note(|usage| {
            usage.unmasked_flags += u32::from(is_drivers && is_open_flags(&member));
            usage.named_by_driver.extend(is_drivers.then(|| member.clone()));
            usage.named.insert(member);
        });
    }

    /// `left & right`
    pub fn note_mask(&mut self, left: &Value, right: &Value) {
        let is_flags = matches!(self.carrier_of(&left.expr), Some(Carrier::Member(member)) if is_open_flags(&member));
        if let Some(mask) = fold::constant(&right.expr).filter(|_| is_flags && self.is_drivers()) {
            self.note(|usage| {
                (usage.flag_masks, usage.unmasked_flags) =
                    (usage.flag_masks | mask as u32, usage.unmasked_flags.saturating_sub(1));
            });
        }
    }

    /// A value is stored, by an assignment or an initialiser.
    pub fn note_store(&mut self, address: &Expr, member: Option<Member>, value: &Value) {
        let Some(kernel) = self.kernel.as_ref().filter(|_| self.gathers_usage()) else { return };
        let is_link = match &value.expr {
            Expr::Null => false,
            Expr::Function(function) => kernel.own_functions.contains(function),
            _ => value.ty.pointee().is_some(),
        };
        // What the environment puts into the objects that it makes leads to no callback of the driver's.
        let (is_drivers, is_made) = (
            self.is_drivers(),
            self.body.name.starts_with("__cverify_fill") || self.body.name.starts_with("cverify_complete"),
        );
        if value.ty.pointee().is_some() && is_drivers {
            self.note_flow(&value.expr, carrier_at(address, member.clone()));
        }
        let Some(member) = member else { return };
        self.note(|usage| {
            usage.linked.extend((is_link && !is_made).then(|| member.clone()));
            usage.written_by_driver.extend(is_drivers.then_some(member));
        });
    }

    pub fn note_return(&mut self, value: &Value) {
        if value.ty.pointee().is_some() {
            self.note_flow(&value.expr, Some(Carrier::Result(self.body.name.clone())));
        }
    }

    pub fn note_test(&mut self, pointer: &Expr, test: Test) {
        if let Some(carrier) = self.carrier_of(pointer).filter(|_| self.is_drivers()) {
            self.note(|usage| _ = usage.tests.insert((carrier, test)));
        }
    }

    pub fn note_subscript(&mut self, base: &Value) {
        if let Some(Carrier::Member(member)) = self.carrier_of(&base.expr).filter(|_| self.is_drivers()) {
            self.note(|usage| _ = usage.indexed.insert(member));
        }
    }

    pub fn note_offset(&mut self, outer: &Type, inner: &Type) {
        if let Some((outer, inner)) = outer.tag().zip(inner.tag()) {
            self.note(|usage| _ = usage.containers.entry(inner.clone()).or_insert(outer.clone()));
        }
    }

    /// From one pointer type to another.
    pub fn note_conversion(&mut self, value: &Value, to: &Type) {
        match (value.ty.pointee(), to.pointee(), self.carrier_of(&value.expr)) {
            _ if !self.gathers_usage() || !self.is_drivers() => {}
            (Some(from), Some(to), Some(carrier)) if from.is_void() && !to.is_void() => {
                self.note(|usage| usage.conversions.entry(carrier).or_default().push(to.unqualified()));
            }
            // A pointer to `const void` is only looked at, as by `IS_ERR`.
            (Some(from), Some(to), _) if to.is_void() && !to.qualifiers.constant => {
                self.note(|usage| usage.erased.extend(from.tag().cloned()));
            }
            _ => {}
        }
    }

    pub fn note_arguments(&mut self, name: &str, arguments: &[Value]) {
        if !self.gathers_usage() {
            return;
        }
        if let Some(first) = arguments.first().filter(|_| ERROR_TESTS.contains(&name)) {
            self.note_test(&first.expr, Test::Error);
            if name == "IS_ERR_OR_NULL" {
                self.note_test(&first.expr, Test::Null);
            }
        }
        // What is copied from a `void *` has the type of the place that it is copied to.
        if let [to, from, _] = arguments
            && COPIES.contains(&name.trim_start_matches("__builtin").trim_start_matches('_'))
            && to.ty.pointee().is_some_and(|it| it.tag().is_some())
        {
            self.note_conversion(from, &to.ty);
        }
        for (index, argument) in arguments.iter().enumerate() {
            if matches!(argument.expr, Expr::Address(object) if self.program.is_automatic(object)) {
                self.note(|usage| _ = usage.locals.insert((text(name), index)));
            }
        }
    }

    pub fn note_result(&mut self, name: &str, written: &[Node<Expression>], result: &Value) {
        let (Expr::Temp(temp), true) = (&result.expr, self.gathers_usage() && result.ty.pointee().is_some()) else {
            return;
        };
        let mut carrier = Carrier::Result(text(name));
        if written.iter().any(|argument| self.unit().mentions(argument.span, "parent")) {
            let plain = std::mem::replace(&mut carrier, Carrier::ResultForParent(text(name)));
            self.note(|usage| usage.flows.entry(plain).or_default().push(carrier.clone()));
        }
        self.body.carriers.insert(*temp, carrier);
    }
}
