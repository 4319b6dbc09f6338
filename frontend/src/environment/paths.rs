//! The ways from a registering function's arguments to the driver's callbacks.
//!
//! Types say which ways there are, and the driver's text which pointers it sets at all. Which of them lead anywhere is left
//! to the run: the generated code follows the values, and stops at a null pointer.

use std::rc::Rc;

use super::Writer;
use super::functions::is_callback;
use super::table::lists;
use crate::ir::Text;
use crate::lower::types::{Field, Kind, Record, Signature, Type};
use crate::tuning::MAX_MEMBERS_ON_A_WAY;

/// A struct on the way.
#[derive(Clone)]
pub struct Node {
    pub ty: Type,
    pub tag: Text,
    pub parent: Option<usize>,
    /// A pointer to it, in which `@` is the pointer to its parent.
    pub expression: String,
    /// It is one of several, or lies beyond such a choice, and is found anew for each call. The others are found once.
    pub is_chosen: bool,
    /// It lies on the stack of the registering function's caller.
    pub is_temporary: bool,
}

pub enum Action {
    /// A callback, in this member or parameter.
    Call(Text, Rc<Signature>),
    /// What the row's `use` says.
    Use,
    /// What the row's `publish` says.
    Publish,
}

pub struct Target {
    /// `None` for a parameter.
    pub node: Option<usize>,
    pub action: Action,
}

#[derive(Default)]
pub struct Paths {
    pub nodes: Vec<Node>,
    pub targets: Vec<Target>,
}

impl Paths {
    /// The node and those on the way to it, from the last.
    pub fn way_to(&self, node: Option<usize>) -> impl Iterator<Item = usize> {
        std::iter::successors(node, |&node| self.nodes[node].parent)
    }

    /// Adds the struct that a variable leads to, if it is a pointer to one or to a null-terminated list of such pointers.
    pub fn add_root(&mut self, name: &str, ty: &Type, is_temporary: bool) -> Option<usize> {
        let (ty, expression, is_chosen) = match ty.pointee()? {
            list if list.pointee().is_some() => (list.pointee()?, format!("cverify_pick({name})"), true),
            plain => (plain, name.to_string(), false),
        };
        self.nodes.push(Node {
            ty: ty.unqualified(),
            tag: ty.tag()?.clone(),
            parent: None,
            expression,
            is_chosen,
            is_temporary,
        });
        Some(self.nodes.len() - 1)
    }
}

/// The members, with those of anonymous structs and unions in their place, each with the tag under which its use is noted.
pub fn members(record: &Record) -> Vec<(Text, Field)> {
    let flattened = record.fields().iter().flat_map(|field| match &field.ty.kind {
        Kind::Record(inner) if field.name.is_empty() => members(inner),
        _ => vec![(record.name.clone(), field.clone())],
    });
    flattened.collect()
}

impl Writer<'_> {
    fn is_linked(&self, tag: &Text, field: &Field) -> bool {
        self.driver.usage.linked.contains(&(tag.clone(), field.name.clone()))
            || self.state.assigned.contains(&*field.name)
    }

    /// Finds what lies at most `depth` members beyond a node, and keeps only the nodes that lead to something.
    pub(super) fn explore(&self, paths: &mut Paths, index: usize, depth: usize) {
        let node = paths.nodes[index].clone();
        let row = self.driver.table.row(&node.tag);
        if let Some(row) = row.filter(|row| row.r#use.is_some() || row.publish.is_some()) {
            let action = if row.publish.is_some() { Action::Publish } else { Action::Use };
            return paths.targets.push(Target { node: Some(index), action });
        }
        // A table's `owner` leads to the module's init and exit, which are no callbacks of it.
        let Some(record) = self.driver.record(&node.ty).filter(|_| *node.tag != *"module") else { return };
        let is_ignored = |field: &Field| row.is_some_and(|row| lists(&row.ignore, &field.name));
        for (tag, field) in members(&record).into_iter().filter(|(_, field)| !is_ignored(field)) {
            if let Some(signature) = field.ty.pointee().and_then(Type::signature).filter(|_| is_callback(&field.ty)) {
                let action = Action::Call(field.name.clone(), signature.clone());
                paths.targets.extend(self.is_linked(&tag, &field).then_some(Target { node: Some(index), action }));
                continue;
            }
            let element = row.and_then(|row| row.elements.get(&*field.name));
            let Some(next) = self.step(&tag, &field, element).filter(|_| depth > 0) else { continue };
            if paths.way_to(Some(index)).any(|earlier| paths.nodes[earlier].tag == next.tag) {
                continue;
            }
            let (nodes, targets) = (paths.nodes.len(), paths.targets.len());
            let is_temporary = node.is_temporary && field.ty.is_aggregate();
            paths.nodes.push(Node {
                parent: Some(index),
                is_chosen: next.is_chosen || node.is_chosen,
                is_temporary,
                ..next
            });
            self.explore(paths, nodes, (depth - 1).min(MAX_MEMBERS_ON_A_WAY));
            if paths.targets.len() == targets {
                paths.nodes.truncate(nodes);
            }
        }
    }

    /// The struct that a member is or leads to. `element` is the index of one of several.
    fn step(&self, tag: &Text, field: &Field, element: Option<&String>) -> Option<Node> {
        let name = &field.name;
        let is_named = self.driver.usage.named.contains(&(tag.clone(), name.clone())) || self.is_linked(tag, field);
        let (ty, expression, is_chosen) = match (&field.ty.kind, element) {
            (Kind::Record(_), _) if is_named => (&field.ty, format!("&@->{name}"), false),
            (Kind::Pointer(_), _) if !self.is_linked(tag, field) => return None,
            (Kind::Pointer(inner) | Kind::Array(inner, _), Some(index)) if is_named => match inner.pointee() {
                Some(pointee) => (pointee, format!("@->{name} ? @->{name}[{index}] : 0"), true),
                None => (&**inner, format!("@->{name} ? &@->{name}[{index}] : 0"), true),
            },
            (Kind::Pointer(list), _) if list.pointee().is_some() => {
                (list.pointee()?, format!("cverify_pick(@->{name})"), true)
            }
            (Kind::Pointer(pointee), _) => (&**pointee, format!("@->{name}"), false),
            _ => return None,
        };
        Some(Node {
            ty: ty.unqualified(),
            tag: ty.tag()?.clone(),
            parent: None,
            expression,
            is_chosen,
            is_temporary: false,
        })
    }

    /// The members that lead from a struct to one with this tag inside it, as in `driver` or `common.driver`.
    pub(super) fn embedded(&self, ty: &Type, tag: &str, depth: usize) -> Option<String> {
        let members = members(&*self.driver.record(ty)?);
        let direct = members.iter().find(|(_, field)| field.ty.tag().is_some_and(|own| **own == *tag));
        direct.map(|(_, field)| field.name.to_string()).or_else(|| {
            let mut inner = members.iter().filter(|_| depth > 0);
            inner.find_map(|(_, field)| Some(format!("{}.{}", field.name, self.embedded(&field.ty, tag, depth - 1)?)))
        })
    }
}
