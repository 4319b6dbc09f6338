//! The values of an initialiser, by their bit offsets.

use std::collections::BTreeMap;

use lang_c::ast::{Expression, Initializer, InitializerListItem};
use lang_c::span::Node;

use super::body::Point;
use super::value::Value;
use crate::ir::{Expr, ObjectId};
use crate::lower::types::Type;

#[derive(Clone)]
pub enum Source<'a> {
    Expression(&'a Node<Expression>),
    List(&'a [Node<InitializerListItem>]),
    Value(Value),
}

impl<'a> From<&'a Node<Initializer>> for Source<'a> {
    fn from(initializer: &'a Node<Initializer>) -> Self {
        match &initializer.node {
            Initializer::Expression(expression) => Source::Expression(expression),
            Initializer::List(items) => Source::List(items),
        }
    }
}

#[derive(Clone)]
pub struct Entry {
    pub value: Value,
    pub bits: u64,
    pub width: Option<u32>,
    /// An index into [`InitialValues::points`], unless the value is from a string.
    pub written: Option<usize>,
}

#[derive(Clone, Default)]
pub struct InitialValues {
    /// With the length that the initialiser gives an array of unknown size.
    pub ty: Type,
    pub entries: BTreeMap<u64, Entry>,
    /// Where the code of each expression ends, in the order written.
    pub points: Vec<Point>,
    /// Where the last subobject that was mentioned ends.
    pub extent: u64,
    /// The object, if the list reads it. gcc stores each member before it evaluates the next, and Linux relies on that.
    pub read_early: Option<ObjectId>,
}

impl InitialValues {
    /// The values in these bits, counted from `start`. `None` if one lies across an edge.
    pub fn part(&self, start: u64, bits: u64) -> Option<InitialValues> {
        let before_end = self.entries.range(..start + bits).rev();
        let entries = before_end.take_while(|(offset, entry)| *offset + entry.bits > start).map(|(offset, entry)| {
            let offset = offset.checked_sub(start).filter(|offset| offset + entry.bits <= bits)?;
            Some((offset, Entry { written: None, ..entry.clone() }))
        });
        Some(InitialValues { entries: entries.collect::<Option<_>>()?, extent: bits, ..InitialValues::default() })
    }

    /// The one value of this type and width that is there, which may be an implied zero.
    pub fn scalar(&self, ty: &Type, bits: u64) -> Option<Value> {
        let Some(entry) = self.entries.values().next() else { return Some(Value::bool(Expr::Bool(false))) };
        (entry.bits == bits && entry.value.ty.is_compatible(ty)).then(|| entry.value.clone())
    }

    pub fn clear(&mut self, start: u64, bits: u64) {
        self.extent = self.extent.max(start + bits);
        while let Some((&offset, entry)) = self.entries.range(..start + bits).next_back()
            && offset + entry.bits > start
            && bits > 0
        {
            self.entries.remove(&offset);
        }
    }
}
