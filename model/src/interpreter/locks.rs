//! Which thread holds which lock in a run, and what the locks are called.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::names::Names;
use crate::{Holding, LockEvent, LockEventKind};

#[derive(Default)]
pub struct Locks {
    /// By address. A lock keeps the name under which it was first met.
    names: BTreeMap<u128, String>,
    holdings: Vec<(u128, Holding)>,
    pub held: Arc<[Holding]>,
}

impl Locks {
    pub fn name(&mut self, address: u128, event: &LockEvent, names: &Names) -> String {
        let name = || match names.object(address) {
            _ if !event.name.is_empty() => event.name.clone(),
            Some((object, 0)) => object,
            Some((object, _)) => format!("a lock in {object}"),
            None => format!("a lock in {}", names.block(address)),
        };
        if let Some(known) = self.names.get(&address) {
            return known.clone();
        }
        let name = name();
        let namesakes = self
            .names
            .values()
            .filter(|known| known.strip_prefix(&name).is_some_and(|rest| rest.is_empty() || rest.starts_with('#')))
            .count();
        let name = if namesakes == 0 { name } else { format!("{name}#{}", namesakes + 1) };
        self.names.insert(address, name.clone());
        name
    }

    pub fn note(&mut self, thread: usize, address: u128, kind: LockEventKind, lock: String) {
        match kind {
            LockEventKind::Release => {
                // Some locks may be released by another thread than their holder.
                let find = |wanted: &dyn Fn(&Holding) -> bool| {
                    self.holdings.iter().rposition(|it| it.0 == address && wanted(&it.1))
                };
                let released = find(&|it| it.thread == thread).or_else(|| find(&|_| true));
                if let Some(at) = released {
                    self.holdings.remove(at);
                }
            }
            _ => {
                let is_shared = kind == LockEventKind::AcquireShared;
                self.holdings.retain(|it| is_shared || it.0 != address);
                self.holdings.push((address, Holding { lock, thread, is_shared }));
            }
        }
        self.held = self.holdings.iter().map(|it| it.1.clone()).collect();
    }

    pub fn holder(&self, address: u128) -> Option<usize> {
        self.holdings.iter().find(|it| it.0 == address).map(|it| it.1.thread)
    }
}
