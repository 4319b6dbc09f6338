//! fastrand.

pub mod ir;
