//! What the driver does with the kernel's structs and results, as far as its text shows.
//!
//! Lowering gathers it, whatever the path. It decides what the environment builds: a member that nothing reads needs no
//! value, and a `void *` leads to an object of the type that it is converted to.

use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::{ObjectId, Text};
use crate::lower::types::Type;

/// A struct's tag, which is empty for an anonymous one, and a member's name.
pub type Member = (Text, Text);

/// What can hold a pointer.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Carrier {
    Member(Member),
    Variable(ObjectId),
    Result(Text),
    /// The result of a call whose arguments speak of a `parent`.
    ResultForParent(Text),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Test {
    Null,
    Error,
}

#[derive(Default)]
pub struct Usage {
    /// Named by any code, the models' included.
    pub named: FxHashSet<Member>,
    pub named_by_driver: FxHashSet<Member>,
    pub written_by_driver: FxHashSet<Member>,
    /// Given a pointer that is neither null nor a function of the kernel's.
    pub linked: FxHashSet<Member>,
    /// Pointers that are subscripted.
    pub indexed: FxHashSet<Member>,
    /// For the tag of each struct that `container_of` starts from, that of the first which it leads to.
    pub containers: FxHashMap<Text, Text>,
    /// The functions' parameters, from 0, that are given the address of a local.
    pub locals: FxHashSet<(Text, usize)>,
    /// The tags of the structs that the driver passes around as `void *`.
    pub erased: FxHashSet<Text>,
    /// The bits that the driver masks a file's `f_flags` with, and how many of its uses of that member have no such mask.
    pub flag_masks: u32,
    pub unmasked_flags: u32,
    pub flows: FxHashMap<Carrier, Vec<Carrier>>,
    pub tests: FxHashSet<(Carrier, Test)>,
    /// What a `void *` is taken to point to.
    pub conversions: FxHashMap<Carrier, Vec<Type>>,
}

impl Usage {
    /// Where a pointer may get to, the nearest first.
    fn reach(&self, start: &Carrier) -> IndexSet<Carrier> {
        let (mut reached, mut done) = (IndexSet::from([start.clone()]), 0);
        while let Some(next) = reached.get_index(done).map(|carrier| self.flows.get(carrier)) {
            reached.extend(next.into_iter().flatten().cloned());
            done += 1;
        }
        reached
    }

    pub fn is_tested(&self, carrier: &Carrier, test: Test) -> bool {
        self.reach(carrier).into_iter().any(|carrier| self.tests.contains(&(carrier, test)))
    }

    /// Whether the driver reads some device's `driver_data` and sets none, so that a parent may have.
    pub fn expects_driver_data(&self) -> bool {
        let member = ("device".into(), "driver_data".into());
        self.named_by_driver.contains(&member) && !self.written_by_driver.contains(&member)
    }

    pub fn is_indexed(&self, carrier: &Carrier) -> bool {
        matches!(carrier, Carrier::Member(member) if self.indexed.contains(member))
    }

    /// What the driver takes a `void *` from the kernel for. Its own data comes back through the same members, so
    /// those types do not count, unless it asks a parent device.
    pub fn pointee(&self, carrier: &Carrier) -> Option<&Type> {
        let reached = self.reach(carrier);
        let types = |carrier| self.conversions.get(carrier).into_iter().flatten();
        let mut of_parent = reached.iter().filter(|it| matches!(it, Carrier::ResultForParent(_))).flat_map(types);
        let is_kernels = |ty: &&Type| ty.tag().is_none_or(|tag| !self.erased.contains(tag));
        let is_written = matches!(carrier, Carrier::Member(member) if self.written_by_driver.contains(member));
        of_parent.next().or_else(|| reached.iter().flat_map(types).find(|ty| !is_written || is_kernels(ty)))
    }
}
