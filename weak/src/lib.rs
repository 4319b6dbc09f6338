//! Weak memory.
//!
//! A run is an execution [`graph`], and a memory model is a few rules over it ([`axioms`]). Two searches find graphs: one for
//! [`litmus`] tests, which follows herd's meaning, and one for the model of a C program ([`explore`]). The rules are plain
//! code that neither search is needed to read, and they have the last word on every counterexample.

pub mod axioms;
pub mod explain;
pub mod explore;
pub mod graph;
pub mod litmus;
pub mod picture;
mod relation;
pub mod repair;
pub mod run;
mod tuning;

use cverify_model::Order;

/// What a read may see of other threads' writes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum MemoryModel {
    Sequential,
    /// That of x86.
    Tso,
    /// RC11 (Lahav, Vafeiadis, Kang, Hur and Dreyer, PLDI 2017).
    #[default]
    C11,
    /// That of Linux 6.12 (Alglave, Maranget, McKenney, Parri and Stern, ASPLOS 2018).
    Lkmm,
}

impl MemoryModel {
    /// What a fence of either dialect comes to in this model.
    fn fence(self, order: Order) -> Order {
        match (self, order) {
            (MemoryModel::Lkmm, Order::Acquire | Order::Release | Order::AcquireRelease) => Order::Sequential,
            (MemoryModel::Lkmm, _) => order,
            (_, Order::ReadBarrier) => Order::Acquire,
            (_, Order::WriteBarrier) => Order::Release,
            (MemoryModel::C11, Order::BeforeAtomic | Order::AfterAtomic | Order::AfterSpinlock) => Order::Sequential,
            (_, Order::BeforeAtomic | Order::AfterAtomic | Order::AfterSpinlock) => Order::Relaxed,
            _ => order,
        }
    }
}
