//! What binary and multi-valued diagrams share: handles that keep nodes alive, and the operations on sets.

use std::cell::RefCell;
use std::rc::Rc;

use super::meter::Fallible;
use super::space::{Connective, StateSet};

/// In every store, 0 is the empty set.
pub type Ref = u32;

/// Nodes in which equal sets have equal references.
pub trait Store {
    /// How many handles hold the node.
    fn handles(&mut self, root: Ref) -> &mut u32;

    /// Comes before each operation. Only here may garbage be collected.
    fn begin(&mut self) -> Fallible<()>;

    fn combine(&mut self, connective: Connective, left: Ref, right: Ref) -> Fallible<Ref>;
}

pub struct Manager<S>(pub Rc<RefCell<S>>);

pub struct Diagram<S: Store> {
    pub root: Ref,
    pub manager: Manager<S>,
}

impl<S: Store> Manager<S> {
    pub fn new(store: S) -> Self {
        Manager(Rc::new(RefCell::new(store)))
    }

    pub fn hold(&self, root: Ref) -> Diagram<S> {
        *self.0.borrow_mut().handles(root) += 1;
        Diagram { root, manager: Manager(self.0.clone()) }
    }

    pub fn run(&self, operation: impl FnOnce(&mut S) -> Fallible<Ref>) -> Fallible<Diagram<S>> {
        let mut store = self.0.borrow_mut();
        store.begin()?;
        let root = operation(&mut store)?;
        drop(store);
        Ok(self.hold(root))
    }
}

impl<S: Store> StateSet for Diagram<S> {
    fn is_empty(&self) -> bool {
        self.root == 0
    }

    fn combine(&self, connective: Connective, other: &Self) -> Fallible<Self> {
        self.manager.run(|store| store.combine(connective, self.root, other.root))
    }
}

impl<S: Store> PartialEq for Diagram<S> {
    fn eq(&self, other: &Self) -> bool {
        self.root == other.root
    }
}

impl<S: Store> Clone for Diagram<S> {
    fn clone(&self) -> Self {
        self.manager.hold(self.root)
    }
}

impl<S: Store> Drop for Diagram<S> {
    fn drop(&mut self) {
        *self.manager.0.borrow_mut().handles(self.root) -= 1;
    }
}
