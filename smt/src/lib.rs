//! fastrand.
