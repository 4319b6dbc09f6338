//! What an engine has established about the model itself, once its evidence has been judged.

use std::collections::BTreeMap;

use cverify_model::{Model, Round, Span, Stop, Trace};
use cverify_refine::SavedProof;

use super::judge::{Ruling, Verdict};

#[derive(Clone, Debug)]
pub struct Finding {
    pub ruling: Ruling,
    pub engine: &'static str,
    /// In a comparison, all the strategies that came to this verdict.
    pub agreeing: Vec<&'static str>,
    /// For an unknown verdict: why no other engine could do better.
    pub obstacle: Option<Obstacle>,
    pub trace: Option<Trace>,
    pub explanation: Option<String>,
    /// The variables that start arbitrary make no difference to the trace.
    pub is_from_every_start: bool,
    pub rounds: Vec<Round>,
    pub invariants: Vec<(Span, String)>,
    pub proof: SavedProof,
    pub statistics: Vec<(&'static str, u64)>,
    /// For an unknown verdict: how far each engine has got.
    pub progress: BTreeMap<String, String>,
    /// Faults of engines that did not keep another one from deciding.
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Obstacle {
    /// No run within the user's bound on contexts decides, and there are others.
    Contexts,
    /// A run gets to a construct that is not modelled.
    Unsupported(Span, String),
    /// A run violates the property, by what the model has guessed.
    Guess,
}

impl Finding {
    pub fn new(ruling: Ruling) -> Finding {
        Finding {
            ruling,
            engine: "auto",
            agreeing: Vec::new(),
            obstacle: None,
            trace: None,
            explanation: None,
            is_from_every_start: false,
            rounds: Vec::new(),
            invariants: Vec::new(),
            proof: SavedProof::default(),
            statistics: Vec::new(),
            progress: BTreeMap::new(),
            warnings: Vec::new(),
        }
    }

    pub fn unknown(reason: impl ToString) -> Finding {
        Finding::new(Ruling::unknown(reason))
    }

    pub fn blocked(obstacle: Obstacle, reason: impl ToString) -> Finding {
        Finding { obstacle: Some(obstacle), ..Finding::unknown(reason) }
    }

    /// An engine's own fault. It costs the engine its answer, never the user a wrong one.
    pub fn faulty(what: String) -> Finding {
        Finding { warnings: vec![format!("internal fault, please report it: {what}")], ..Finding::unknown(what) }
    }

    pub fn unsupported(model: &Model, span: Span, what: String) -> Finding {
        let reason = format!("{}: {what}", model.place(span));
        Finding::blocked(Obstacle::Unsupported(span, what), reason)
    }

    pub fn holds(&self) -> bool {
        *self.ruling == Verdict::Holds
    }

    pub fn is_violated(&self) -> bool {
        *self.ruling == Verdict::Violated
    }

    pub fn why_unknown(&self) -> Option<&String> {
        if let Verdict::Unknown(why) = &*self.ruling { Some(why) } else { None }
    }

    pub fn is_decided(&self) -> bool {
        self.why_unknown().is_none()
    }

    /// Whether there is no point in asking another engine.
    pub fn is_final(&self) -> bool {
        self.is_decided() || self.obstacle.is_some()
    }
}

impl From<Stop> for Finding {
    fn from(stop: Stop) -> Finding {
        Finding::unknown(stop)
    }
}
