//! Which claims of CTL a run can show.

use cverify_model::Ctl;

/// Whether a path can show that the formula has this truth.
pub fn starts_path(formula: &Ctl, truth: bool) -> bool {
    match formula {
        Ctl::Atom(_) => false,
        Ctl::Not(inner) => starts_path(inner, !truth),
        Ctl::And(left, right) | Ctl::Or(left, right) => starts_path(left, truth) || starts_path(right, truth),
        _ => truth,
    }
}
