//! Properties: built-in checks and CTL*, of which CTL and LTL are fragments.
//!
//! Atoms are boolean expressions over globals and control.
//!
//! Runs that fail an assumption are finite. `EX` and `EU` follow any finite run, so a dropped or unfair run still
//! counts for safety; `EG` needs an infinite fair one. Likewise an LTL formula is violated by an infinite fair run, or
//! by a finite run that refutes it however it might go on ([`Ltl::is_refuted_by_prefix`]).

use std::ops::Not;

mod path;

pub use path::{Connective, Path};

use crate::{Expr, FaultKind};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Property {
    /// As the user wrote or named it.
    pub name: String,
    pub specification: Specification,
    /// The conditions before its implications, as text and value. If no run meets one, that part holds vacuously.
    pub antecedents: Vec<(String, Expr)>,
}

impl Property {
    pub fn new(name: impl Into<String>, specification: Specification) -> Property {
        Property { name: name.into(), specification, antecedents: Vec::new() }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Specification {
    Check(Check),
    Ctl(Ctl),
    Ltl(Ltl),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Check {
    ErrorCall,
    Assert,
    Memory,
    Overflow,
    Race,
    Deadlock,
    Locking,
    Uninit,
    /// The two parts of `Memory`.
    Access,
    Leak,
    Abort,
    Wrap,
    Conversion,
    Termination,
    /// The part of `Overflow` that ends a run. Users do not ask for it alone.
    Division,
}

impl Check {
    /// Those that users can name.
    pub const ALL: [Check; 14] = {
        use Check::*;
        [
            ErrorCall,
            Assert,
            Memory,
            Overflow,
            Race,
            Deadlock,
            Locking,
            Uninit,
            Access,
            Leak,
            Abort,
            Wrap,
            Conversion,
            Termination,
        ]
    };

    /// What a program is checked for if no property is named.
    pub const DEFAULT: [Check; 8] = {
        use Check::*;
        [ErrorCall, Assert, Memory, Overflow, Race, Deadlock, Locking, Uninit]
    };

    pub fn name(self) -> &'static str {
        match self {
            Check::ErrorCall => "error-call",
            Check::Assert => "assert",
            Check::Memory => "memory",
            Check::Overflow => "overflow",
            Check::Race => "race",
            Check::Deadlock => "deadlock",
            Check::Locking => "locking",
            Check::Uninit => "uninit",
            Check::Access => "access",
            Check::Leak => "leak",
            Check::Abort => "abort",
            Check::Wrap => "wrap",
            Check::Conversion => "conversion",
            Check::Termination => "termination",
            Check::Division => "division",
        }
    }

    /// The one of [`Check::ALL`] that has this name.
    pub fn named(name: &str) -> Option<Check> {
        Check::ALL.into_iter().find(|check| check.name() == name)
    }

    pub fn is_violated_by(self, fault: FaultKind) -> bool {
        matches!(
            (self, fault),
            (Check::ErrorCall | Check::Assert, FaultKind::ErrorCall)
                | (Check::Assert, FaultKind::Assert)
                | (Check::Memory | Check::Access, FaultKind::Memory)
                | (Check::Overflow, FaultKind::Overflow)
                | (Check::Overflow | Check::Division, FaultKind::Division)
                | (Check::Uninit, FaultKind::Uninit)
                | (Check::Abort, FaultKind::Abort)
                | (Check::Wrap, FaultKind::Wrap)
                | (Check::Conversion, FaultKind::Conversion)
                | (Check::Locking, FaultKind::Locking)
        )
    }
}

/// Which infinite runs count.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Fairness {
    /// A thread that stays able to move does move in the end.
    pub weak: bool,
    /// Each of these is true infinitely often.
    pub recurring: Vec<Expr>,
}

/// A state formula of CTL*, in its existential basis. The constructors keep whatever has no temporal operator inside one atom.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Ctl {
    Atom(Expr),
    Not(Box<Ctl>),
    And(Box<Ctl>, Box<Ctl>),
    Or(Box<Ctl>, Box<Ctl>),
    ExistsNext(Box<Ctl>),
    ExistsUntil(Box<Ctl>, Box<Ctl>),
    ExistsGlobally(Box<Ctl>),
    /// All that CTL lacks. [`Ctl::exists`] makes one only where no other variant says the same.
    ExistsPath(Path),
}

/// A path formula, over `X` and `U`. The constructors keep whatever has no temporal operator inside one atom.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Ltl {
    Atom(Expr),
    Not(Box<Ltl>),
    And(Box<Ltl>, Box<Ltl>),
    Or(Box<Ltl>, Box<Ltl>),
    Next(Box<Ltl>),
    Until(Box<Ltl>, Box<Ltl>),
}

macro_rules! connectives {
    ($logic:ident, $next:ident, unary: $($unary:ident)*, binary: $($binary:ident)* $(, path: $path:ident)?) => {
        impl Not for $logic {
            type Output = $logic;

            fn not(self) -> $logic {
                match self {
                    $logic::Atom(atom) => $logic::Atom(!atom),
                    $logic::Not(inner) => *inner,
                    formula => $logic::Not(Box::new(formula)),
                }
            }
        }

        impl $logic {
            pub fn and(self, other: $logic) -> $logic {
                match (self, other) {
                    ($logic::Atom(left), $logic::Atom(right)) => $logic::Atom(left.and(right)),
                    (left, right) => $logic::And(Box::new(left), Box::new(right)),
                }
            }

            pub fn or(self, other: $logic) -> $logic {
                match (self, other) {
                    ($logic::Atom(left), $logic::Atom(right)) => $logic::Atom(left.or(right)),
                    (left, right) => $logic::Or(Box::new(left), Box::new(right)),
                }
            }

            pub fn implies(self, other: $logic) -> $logic {
                (!self).or(other)
            }

            pub fn operands(&self) -> Vec<&$logic> {
                match self {
                    $logic::Atom(_) => Vec::new(),
                    $($logic::$unary(inner))|* => vec![inner],
                    $($logic::$binary(left, right))|* => vec![left, right],
                    $($logic::$path(path) => path.operands().iter().collect(),)?
                }
            }

            /// The distinct atoms, from left to right.
            pub fn atoms(&self) -> Vec<Expr> {
                let mut atoms = indexmap::IndexSet::new();
                self.map_atoms(&mut |atom| {
                    atoms.insert(atom);
                    atom
                });
                atoms.into_iter().collect()
            }

            /// The same shape over other atoms.
            pub fn map_atoms(&self, map: &mut dyn FnMut(Expr) -> Expr) -> $logic {
                match self {
                    $logic::Atom(atom) => $logic::Atom(map(*atom)),
                    $($logic::$unary(inner) => $logic::$unary(Box::new(inner.map_atoms(map))),)*
                    $($logic::$binary(left, right) => {
                        $logic::$binary(Box::new(left.map_atoms(map)), Box::new(right.map_atoms(map)))
                    })*
                    $($logic::$path(path) => $logic::$path(path.map_operands(|it| it.map_atoms(map))),)?
                }
            }

            /// Whether the formula counts steps, which forbids merging or reordering them.
            pub fn uses_next(&self) -> bool {
                $(matches!(self, $logic::$path(path) if path.shape().uses_next()) ||)?
                matches!(self, $logic::$next(_)) || self.operands().into_iter().any($logic::uses_next)
            }
        }
    };
}

connectives!(Ctl, ExistsNext, unary: Not ExistsNext ExistsGlobally, binary: And Or ExistsUntil, path: ExistsPath);
connectives!(Ltl, Next, unary: Not Next, binary: And Or Until);

impl Ctl {
    pub fn ex(self) -> Ctl {
        Ctl::ExistsNext(Box::new(self))
    }

    pub fn eu(self, goal: Ctl) -> Ctl {
        Ctl::ExistsUntil(Box::new(self), Box::new(goal))
    }

    pub fn eg(self) -> Ctl {
        Ctl::ExistsGlobally(Box::new(self))
    }

    pub fn ef(self) -> Ctl {
        Ctl::Atom(Expr::bool(true)).eu(self)
    }

    pub fn ax(self) -> Ctl {
        !(!self).ex()
    }

    pub fn ag(self) -> Ctl {
        !(!self).ef()
    }

    pub fn af(self) -> Ctl {
        !(!self).eg()
    }

    pub fn au(self, goal: Ctl) -> Ctl {
        let pending = !goal;
        !pending.clone().eu((!self).and(pending.clone())).or(pending.eg())
    }

    /// Whether every path quantifier is `A` once negations are pushed inward.
    pub fn is_universal(&self) -> bool {
        self.quantifies_only(false)
    }

    /// Whether every path quantifier is `E` once negations are pushed inward.
    pub fn is_existential(&self) -> bool {
        self.quantifies_only(true)
    }

    fn quantifies_only(&self, exists: bool) -> bool {
        match self {
            Ctl::Not(inner) => inner.quantifies_only(!exists),
            Ctl::ExistsNext(_) | Ctl::ExistsUntil(..) | Ctl::ExistsGlobally(_) | Ctl::ExistsPath(_) if !exists => false,
            _ => self.operands().into_iter().all(|operand| operand.quantifies_only(exists)),
        }
    }

    /// A formula that some run from a state satisfies exactly when this one has that truth there, if one run can
    /// show it (Maidl, "The common fragment of CTL and LTL", 2000).
    pub fn as_path_formula(&self, truth: bool) -> Option<Ltl> {
        match self {
            Ctl::Atom(atom) => Some(Ltl::Atom(if truth { *atom } else { !*atom })),
            Ctl::Not(inner) => inner.as_path_formula(!truth),
            Ctl::And(left, right) | Ctl::Or(left, right) => {
                let (left, right) = (left.as_path_formula(truth)?, right.as_path_formula(truth)?);
                if truth != matches!(self, Ctl::And(..)) {
                    return Some(left.or(right));
                }
                (matches!(left, Ltl::Atom(_)) || matches!(right, Ltl::Atom(_))).then(|| left.and(right))
            }
            Ctl::ExistsUntil(path, goal) if truth && matches!(**path, Ctl::Atom(_)) => {
                Some(path.as_path_formula(true)?.until(goal.as_path_formula(true)?))
            }
            Ctl::ExistsGlobally(held) if truth && matches!(**held, Ctl::Atom(_)) => {
                Some(held.as_path_formula(true)?.always())
            }
            Ctl::ExistsPath(path) if truth => path.as_ltl(),
            _ => None,
        }
    }

    /// Whether it needs more than CTL.
    pub fn is_starred(&self) -> bool {
        matches!(self, Ctl::ExistsPath(_)) || self.operands().into_iter().any(Ctl::is_starred)
    }

    /// The `p` of `EF p`, where it is an atom.
    pub fn as_reachability(&self) -> Option<Expr> {
        let Ctl::ExistsUntil(path, goal) = self else { return None };
        match (&**path, &**goal) {
            (Ctl::Atom(path), Ctl::Atom(goal)) if path.is_true() => Some(*goal),
            _ => None,
        }
    }

    /// The `p` of `AG p`, where it is an atom.
    pub fn as_invariant(&self) -> Option<Expr> {
        let Ctl::Not(inner) = self else { return None };
        inner.as_reachability().map(Expr::not)
    }
}

impl Ltl {
    pub fn next(self) -> Ltl {
        Ltl::Next(Box::new(self))
    }

    pub fn until(self, goal: Ltl) -> Ltl {
        Ltl::Until(Box::new(self), Box::new(goal))
    }

    pub fn eventually(self) -> Ltl {
        Ltl::Atom(Expr::bool(true)).until(self)
    }

    pub fn always(self) -> Ltl {
        !(!self).eventually()
    }

    pub fn release(self, held: Ltl) -> Ltl {
        !(!self).until(!held)
    }

    pub fn weak_until(self, goal: Ltl) -> Ltl {
        goal.clone().release(self.or(goal))
    }

    /// The `p` of `G p`, where it is an atom.
    pub fn as_invariant(&self) -> Option<Expr> {
        let Ltl::Not(inner) = self else { return None };
        let Ltl::Until(path, goal) = &**inner else { return None };
        match (&**path, &**goal) {
            (Ltl::Atom(path), Ltl::Atom(goal)) if path.is_true() => Some(!*goal),
            _ => None,
        }
    }

    /// The truth on `length` states of which the last is followed by state `loop_start`.
    pub fn holds_on_lasso(&self, length: usize, loop_start: usize, atom: &dyn Fn(Expr, usize) -> bool) -> bool {
        self.truth(length, Some(loop_start), atom)[0] == Some(true)
    }

    /// Whether `length` states make the formula false in Kleene's logic, with all that lies past them unknown.
    pub fn is_refuted_by_prefix(&self, length: usize, atom: &dyn Fn(Expr, usize) -> bool) -> bool {
        self.truth(length, None, atom)[0] == Some(false)
    }

    fn truth(&self, length: usize, loop_start: Option<usize>, atom: &dyn Fn(Expr, usize) -> bool) -> Vec<Option<bool>> {
        let not = |value: Option<bool>| value.map(bool::not);
        let and = |left: Option<bool>, right: Option<bool>| {
            if left == Some(false) || right == Some(false) { Some(false) } else { right.and(left) }
        };
        let or = |left, right| not(and(not(left), not(right)));
        let of: Vec<_> = self.operands().into_iter().map(|operand| operand.truth(length, loop_start, atom)).collect();
        let following =
            |values: &[Option<bool>], at: usize| values.get(at + 1).copied().unwrap_or_else(|| values[loop_start?]);
        let at_each = |value: &dyn Fn(usize) -> Option<bool>| (0..length).map(value).collect();
        match self {
            Ltl::Atom(condition) => at_each(&|at| Some(atom(*condition, at))),
            Ltl::Not(_) => at_each(&|at| not(of[0][at])),
            Ltl::And(..) => at_each(&|at| and(of[0][at], of[1][at])),
            Ltl::Or(..) => at_each(&|at| or(of[0][at], of[1][at])),
            Ltl::Next(_) => at_each(&|at| following(&of[0], at)),
            Ltl::Until(..) => {
                // The least fixpoint; the second pass carries it round the loop.
                let mut values = vec![Some(false); length];
                for at in (0..length).rev().chain((0..length).rev()) {
                    values[at] = or(of[1][at], and(of[0][at], following(&values, at)));
                }
                values
            }
        }
    }
}
