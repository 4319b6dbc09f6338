//! The process-wide table that makes equal expressions one node.
//!
//! Engines make millions of expressions that nobody needs after the verdict. Those that are made in a
//! [`scratch`] scope are freed when the last such scope ends; all others stay.
//!
//! Invariant: the operands of a node that stays do too.

use std::cell::Cell;
use std::hash::BuildHasher;
use std::ptr::NonNull;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use super::{Expr, Kind, Sort};

pub const VARIABLES: u8 = 1;
pub const INPUTS: u8 = 2;
pub const SYMBOLS: u8 = 4;
pub const CONTROL: u8 = 8;

pub struct Node {
    pub kind: Kind,
    pub sort: Sort,
    pub hash: u64,
    pub size: u32,
    /// Which kinds of leaf occur below, so that traversals can skip a subtree.
    pub leaves: u8,
    stays: AtomicBool,
}

/// Engines run side by side; shards keep them from waiting for each other.
const SHARDS: usize = 64;
static TABLE: [Mutex<HashTable<Owned>>; SHARDS] = [const { Mutex::new(HashTable::new()) }; SHARDS];
static OPEN_SCOPES: Mutex<usize> = Mutex::new(0);

thread_local! {
    static IS_IN_SCOPE: Cell<bool> = const { Cell::new(false) };
}

/// A leaked box, which is freed only when it leaves the table.
struct Owned(NonNull<Node>);

// SAFETY: a node is `Send` and `Sync`.
unsafe impl Send for Owned {}

impl Owned {
    fn node(&self) -> &'static Node {
        // SAFETY: the node is in the table, and the callers of `scratch` use no expression after its node has left.
        unsafe { self.0.as_ref() }
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Expr {
    /// The node exactly as given, without simplification.
    pub(super) fn intern(kind: Kind, sort: Sort) -> Expr {
        let hash = FxBuildHasher.hash_one((kind, sort));
        let mut shard = lock(&TABLE[(hash >> 40) as usize % SHARDS]);
        let is_same = |it: &Owned| it.node().hash == hash && it.node().kind == kind && it.node().sort == sort;
        let entry = shard.entry(hash, is_same, |it| it.node().hash);
        let expr =
            Expr(entry.or_insert_with(|| Owned(Box::leak(Box::new(Node::new(kind, sort, hash))).into())).get().node());
        if expr.0.stays.load(Relaxed) || IS_IN_SCOPE.get() { expr } else { expr.kept() }
    }

    /// Lets the expression outlive every [`scratch`] scope.
    pub fn kept(self) -> Expr {
        let (mut next, mut pending) = (Some(self), Vec::new());
        while let Some(expr) = next {
            expr.0.stays.store(true, Relaxed);
            pending.extend(expr.kind().operands().filter(|operand| !operand.0.stays.load(Relaxed)));
            next = pending.pop();
        }
        self
    }
}

impl Node {
    fn new(kind: Kind, sort: Sort, hash: u64) -> Node {
        let mut size = 1u32;
        let mut leaves = match kind {
            Kind::Var(_) => VARIABLES,
            Kind::Input(_) => INPUTS,
            Kind::Symbol(_) => SYMBOLS,
            Kind::Thread | Kind::At(_) | Kind::Terminated => CONTROL,
            _ => 0,
        };
        for operand in kind.operands() {
            size = size.saturating_add(operand.size());
            leaves |= operand.0.leaves;
        }
        Node { kind, sort, hash, size, leaves, stays: AtomicBool::new(false) }
    }
}

/// While there is one, no node is freed.
struct Scope;

impl Scope {
    fn open() -> Scope {
        *lock(&OPEN_SCOPES) += 1;
        Scope
    }

    fn run<T>(self, work: impl FnOnce() -> T) -> T {
        struct Restore(bool);
        impl Drop for Restore {
            fn drop(&mut self) {
                IS_IN_SCOPE.set(self.0);
            }
        }
        let _outer = Restore(IS_IN_SCOPE.replace(true));
        work()
    }
}

impl Drop for Scope {
    fn drop(&mut self) {
        let mut open = lock(&OPEN_SCOPES);
        *open -= 1;
        // All at once, so that no other thread meets a node whose operand has gone.
        for mut shard in TABLE.iter().filter(|_| *open == 0).map(lock).collect::<Vec<_>>() {
            for Owned(node) in shard.extract_if(|it| !it.node().stays.load(Relaxed)) {
                // SAFETY: it came from a box and has left the table. Only scopes knew it, and they have all ended.
                drop(unsafe { Box::from_raw(node.as_ptr()) });
            }
            shard.shrink_to_fit(|it| it.node().hash);
        }
    }
}

/// Does the work, and frees the expressions that it has made once no other scope is open.
///
/// # Safety
/// No expression that the work makes may be used after it, unless it was [`kept`](Expr::kept). A thread that is handed
/// one must run [`in_same_scope`].
pub unsafe fn scratch<T>(work: impl FnOnce() -> T) -> T {
    Scope::open().run(work)
}

/// Work for another thread, which keeps this thread's [`scratch`] scope open, if it is in one.
pub fn in_same_scope<T>(work: impl FnOnce() -> T) -> impl FnOnce() -> T {
    let scope = IS_IN_SCOPE.get().then(Scope::open);
    move || match scope {
        Some(scope) => scope.run(work),
        None => work(),
    }
}
