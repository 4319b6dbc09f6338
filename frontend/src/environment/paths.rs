//! The ways from a registering function's arguments to the driver's callbacks.
//!
//! Types say which ways there are, and the driver's text which pointers it sets at all. Which of them lead anywhere is left
//! to the run: the generated code follows the values, and stops at a null pointer.

use std::rc::Rc;

use super::Writer;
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

impl Node {
    /// `None` unless the type has a tag.
    fn new(ty: &Type, expression: String, is_chosen: bool) -> Option<Node> {
        let tag = ty.tag()?.clone();
        Some(Node { ty: ty.unqualified(), tag, parent: None, expression, is_chosen, is_temporary: false })
    }

    /// The struct that `pointer` leads to, straight or through a null-terminated list of pointers.
    fn behind(pointer: String, pointee: &Type) -> Option<Node> {
        match pointee.pointee() {
            Some(listed) => Node::new(listed, format!("cverify_pick({pointer})"), true),
            None => Node::new(pointee, pointer, false),
        }
    }
}

impl Target {
    pub fn call(node: Option<usize>, member: &str, signature: &Rc<Signature>) -> Target {
        Target { node, action: Action::Call(member.into(), signature.clone()) }
    }

    /// Of a callback.
    pub fn member(&self) -> Option<&str> {
        if let Action::Call(member, _) = &self.action { Some(member) } else { None }
    }
}

impl Paths {
    /// The node and those on the way to it, from the last.
    pub fn way_to(&self, node: Option<usize>) -> impl Iterator<Item = usize> {
        std::iter::successors(node, |&node| self.nodes[node].parent)
    }

    /// Adds the struct that a variable leads to, if there is one.
    pub fn add_root(&mut self, name: &str, ty: &Type, is_temporary: bool) -> Option<usize> {
        self.nodes.push(Node { is_temporary, ..Node::behind(name.into(), ty.pointee()?)? });
        Some(self.nodes.len() - 1)
    }
}

impl Writer<'_> {
    fn is_linked(&self, owner: &Record, field: &Field) -> bool {
        self.driver.usage.linked.contains(&owner.key(field)) || self.state.assigned.contains(&*field.name)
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
        for (owner, field) in record.members().into_iter().filter(|(_, field)| !is_ignored(field)) {
            if let Some(signature) = field.ty.callee() {
                let target = Target::call(Some(index), &field.name, signature);
                paths.targets.extend(self.is_linked(owner, field).then_some(target));
                continue;
            }
            let element = row.and_then(|row| row.elements.get(&*field.name));
            let Some(next) = self.step(owner, field, element).filter(|_| depth > 0) else { continue };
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
    fn step(&self, owner: &Record, field: &Field, element: Option<&String>) -> Option<Node> {
        let (name, is_linked) = (&field.name, self.is_linked(owner, field));
        let is_named = is_linked || self.driver.usage.named.contains(&owner.key(field));
        match (&field.ty.kind, element) {
            (Kind::Record(_), _) if is_named => Node::new(&field.ty, format!("&@->{name}"), false),
            (Kind::Pointer(_), _) if !is_linked => None,
            (Kind::Pointer(inner) | Kind::Array(inner, _), Some(index)) if is_named => match inner.pointee() {
                Some(pointee) => Node::new(pointee, format!("@->{name} ? @->{name}[{index}] : 0"), true),
                None => Node::new(inner, format!("({{ long at = ({index}); @->{name} ? &@->{name}[at] : 0; }})"), true),
            },
            (Kind::Pointer(pointee), _) => Node::behind(format!("@->{name}"), pointee),
            _ => None,
        }
    }

    /// The members that lead from a struct to one with this tag inside it, as in `driver` or `common.driver`.
    pub(super) fn embedded(&self, ty: &Type, tag: &str, depth: usize) -> Option<String> {
        let record = self.driver.record(ty)?;
        let members = record.members();
        let direct = members.iter().find(|(_, field)| field.ty.has_tag(tag));
        direct.map(|(_, field)| field.name.to_string()).or_else(|| {
            let mut inner = members.iter().filter(|_| depth > 0);
            inner.find_map(|(_, field)| Some(format!("{}.{}", field.name, self.embedded(&field.ty, tag, depth - 1)?)))
        })
    }
}
