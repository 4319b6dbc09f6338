//! The contest's questions about a whole net, as formulas. A coloured place counts all its tokens, and a coloured
//! transition is enabled when any of its bindings is.

use cverify_model::{Ctl, Expr, Property, Specification};

use crate::net::{Net, balanced};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Examination {
    /// No place ever has two tokens.
    OneSafe,
    /// Every transition can fire from the initial marking, and from every reachable one.
    QuasiLiveness,
    Liveness,
    /// Some place always has the same number of tokens.
    StableMarking,
}

impl Examination {
    pub const ALL: [Examination; 4] =
        [Examination::OneSafe, Examination::QuasiLiveness, Examination::Liveness, Examination::StableMarking];

    pub fn name(self) -> &'static str {
        match self {
            Examination::OneSafe => "one-safe",
            Examination::QuasiLiveness => "quasi-liveness",
            Examination::Liveness => "liveness",
            Examination::StableMarking => "stable-marking",
        }
    }

    pub fn property(self, net: &Net) -> Property {
        let totals = net.totals().into_iter().map(|total| total.1);
        let enabled = || match &net.coloured_transitions[..] {
            [] => Vec::from_iter(net.transitions.iter().map(|transition| net.is_enabled(transition))),
            families => families.iter().map(|family| net.is_any_enabled(&family.members)).collect(),
        };
        let all = |parts: Vec<Ctl>| balanced(&parts, Ctl::and).unwrap_or(Ctl::Atom(Expr::bool(true)));
        let at_start =
            |total: Expr| total.substitute_variables(|place| Some(Expr::bits(net.places[place].tokens.into(), 64)));
        let formula = match self {
            Examination::OneSafe => Ctl::Atom(Expr::all(totals.map(|total| total.sle(Expr::bits(1, 64))))).ag(),
            Examination::QuasiLiveness => all(enabled().into_iter().map(|it| Ctl::Atom(it).ef()).collect()),
            Examination::Liveness => all(enabled().into_iter().map(|it| Ctl::Atom(it).ef().ag()).collect()),
            Examination::StableMarking => {
                !all(totals.map(|total| Ctl::Atom(!total.equals(at_start(total))).ef()).collect())
            }
        };
        Property::new(self.name(), Specification::Ctl(formula))
    }
}
