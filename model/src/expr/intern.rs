//! The process-wide table that makes equal expressions one node.

use std::hash::BuildHasher;
use std::sync::{Mutex, PoisonError};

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
}

/// Engines run side by side; shards keep them from waiting for each other.
const SHARDS: usize = 64;
static TABLE: [Mutex<HashTable<&'static Node>>; SHARDS] = [const { Mutex::new(HashTable::new()) }; SHARDS];

impl Expr {
    /// The node exactly as given, without simplification.
    pub(super) fn intern(kind: Kind, sort: Sort) -> Expr {
        let hash = FxBuildHasher.hash_one((kind, sort));
        let mut shard = TABLE[(hash >> 40) as usize % SHARDS].lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(node) = shard.find(hash, |node| node.hash == hash && node.kind == kind && node.sort == sort) {
            return Expr(node);
        }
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
        let node: &'static Node = Box::leak(Box::new(Node { kind, sort, hash, size, leaves }));
        shard.insert_unique(hash, node, |node| node.hash);
        Expr(node)
    }
}
