//! Property files, with lines such as `CHECK( init(main()), LTL(G ! overflow) )`.

use std::path::Path;

use cverify_model::text::TextError;
use cverify_model::{Check, FaultKind};

use crate::load::{InputError, Statement};
use crate::source::read_lines;
use crate::verify::{Decision, Verdict};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Property {
    pub entry: String,
    pub(super) claim: Claim,
    /// As the file has it.
    pub(super) text: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Claim {
    NoCall(String),
    NoOverflow,
    /// With whether no block may be lost either.
    ValidAccesses {
        tracks_blocks: bool,
    },
    NoRace,
    Termination,
}

/// The entry and the formula, without blanks.
fn parts(line: &str) -> Option<(String, String)> {
    let line: String = line.split_whitespace().collect();
    let (entry, formula) = line.strip_prefix("CHECK(init(")?.strip_suffix("))")?.split_once("()),LTL(")?;
    is_name(entry).then(|| (entry.into(), formula.into()))
}

fn is_name(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|letter| letter.is_alphanumeric() || letter == '_')
}

fn claim(formulas: &[&str]) -> Option<Claim> {
    Some(match formulas {
        ["G!overflow"] => Claim::NoOverflow,
        ["G!data-race"] => Claim::NoRace,
        ["Fend"] => Claim::Termination,
        ["Gvalid-deref", "Gvalid-free"] => Claim::ValidAccesses { tracks_blocks: false },
        ["Gvalid-deref", "Gvalid-free", "Gvalid-memtrack"] => Claim::ValidAccesses { tracks_blocks: true },
        [call] => Claim::NoCall(call.strip_prefix("G!call(")?.strip_suffix("())").filter(|it| is_name(it))?.into()),
        _ => return None,
    })
}

impl Property {
    pub fn read(path: &Path) -> Result<Property, InputError> {
        InputError::parse_file(path, read_lines, Property::parse)
    }

    fn parse(text: &str) -> Result<Property, TextError> {
        let (mut lines, mut offset) = (Vec::new(), 0);
        for line in text.split_inclusive('\n') {
            if !line.trim().is_empty() {
                let message = "expected `CHECK( init(FUNCTION()), LTL(FORMULA) )`".into();
                lines.push(parts(line).ok_or(TextError { offset, message })?);
            }
            offset += line.len();
        }
        lines.sort();
        let has_one_entry = lines.iter().all(|(entry, _)| *entry == lines[0].0);
        let claim = claim(&Vec::from_iter(lines.iter().map(|(_, formula)| &**formula))).filter(|_| has_one_entry);
        let known = "unreach-call, valid-memsafety, no-overflow, no-data-race and termination";
        let claim = claim.ok_or_else(|| TextError { offset: 0, message: format!("cverify checks only {known}") })?;
        Ok(Property { entry: lines.swap_remove(0).0, claim, text: text.trim().into() })
    }

    pub(super) fn statement(&self) -> Statement {
        Statement::Check(match &self.claim {
            Claim::NoCall(name) if self.fault().is_none() => return Statement::Ctl(format!("AG !call({name})")),
            Claim::NoCall(_) => Check::ErrorCall,
            Claim::NoOverflow => Check::Overflow,
            Claim::ValidAccesses { tracks_blocks: true } => Check::Memory,
            Claim::ValidAccesses { tracks_blocks: false } => Check::Access,
            Claim::NoRace => Check::Race,
            Claim::Termination => Check::Termination,
        })
    }

    /// What violates it in one statement, and the name that C code has for that. Only such properties have witnesses.
    pub(super) fn fault(&self) -> Option<(FaultKind, &'static str)> {
        match &self.claim {
            Claim::NoCall(name) if matches!(&**name, "reach_error" | "__VERIFIER_error") => {
                Some((FaultKind::ErrorCall, "error-call"))
            }
            Claim::NoOverflow => Some((FaultKind::Overflow, "overflow")),
            Claim::ValidAccesses { .. } => Some((FaultKind::Memory, "memory")),
            _ => None,
        }
    }

    /// In the competition's words: `true`, `unknown`, or `false` with the part that is violated.
    pub fn result(&self, decision: &Decision) -> String {
        let is_of_free = |why: &String| why.starts_with("free ") || why.ends_with(" is freed twice");
        let part = match (&decision.verdict, &self.claim) {
            (Verdict::Holds, _) => return "true".into(),
            (Verdict::Unknown(_), _) => return "unknown".into(),
            (_, Claim::NoCall(_)) => "unreach-call",
            (_, Claim::NoOverflow) => "no-overflow",
            (_, Claim::NoRace) => "no-data-race",
            (_, Claim::Termination) => "termination",
            _ if decision.trace.as_ref().is_some_and(|trace| trace.fault_site.is_none()) => "valid-memtrack",
            _ if decision.reason.as_ref().is_some_and(is_of_free) => "valid-free",
            _ => "valid-deref",
        };
        format!("false({part})")
    }
}
