//! Assume-guarantee checking: proofs come from the model in which contracts replace bodies, violations from the other.

use cverify_model::{Budget, Check, Model, Specification};

use super::{Decision, InternalError, Options, Verdict, share, verify};

/// `exact` runs every body and checks its contract on the way. `summarised` has the same properties.
pub fn verify_modular(
    exact: &Model,
    summarised: &Model,
    options: &Options,
    budget: &Budget,
) -> Result<Vec<Decision>, InternalError> {
    // No verdict is final until both models have been asked.
    let options = &Options { early: None, ..options.clone() };
    // A summary always returns, so it says nothing of termination.
    let is_safety = |index: &usize| matches!(exact.properties[*index].specification, Specification::Check(check) if check != Check::Termination);
    let only = |model: &Model, chosen: &[usize]| Model {
        properties: chosen.iter().map(|&index| model.properties[index].clone()).collect(),
        ..model.clone()
    };
    let mut decisions: Vec<Option<Decision>> = vec![None; exact.properties.len()];
    let safety: Vec<_> = (0..decisions.len()).filter(is_safety).collect();
    for (&index, decision) in safety.iter().zip(verify(&only(summarised, &safety), options, &share(budget, 2))?) {
        decisions[index] = Some(decision);
    }
    let is_open = |index: &usize| decisions[*index].as_ref().is_none_or(|decision| decision.verdict != Verdict::Holds);
    let open: Vec<_> = (0..decisions.len()).filter(is_open).collect();
    let mut of_exact = verify(&only(exact, &open), options, budget)?;
    let unasked = of_exact.split_off(open.len());
    for (&index, real) in open.iter().zip(of_exact) {
        let suspicion =
            decisions[index].take().filter(|it| it.verdict == Verdict::Violated && real.verdict != Verdict::Violated);
        decisions[index] = Some(match suspicion {
            Some(suspicion) => blame_contracts(summarised, suspicion, real),
            None => real,
        });
    }
    let mut decisions: Vec<_> = decisions.into_iter().flatten().collect();
    withdraw_unfounded_proofs(exact, &mut decisions);
    let is_asked = |found: &Decision| exact.properties.iter().any(|property| property.name == found.property);
    decisions.extend(unasked.into_iter().filter(|found| !is_asked(found)));
    Ok(decisions)
}

/// In both models a run ends at a broken contract, so only a proof of `assert` shows that the others saw every run.
fn withdraw_unfounded_proofs(model: &Model, decisions: &mut [Decision]) {
    let assert = model.properties.iter().position(|it| it.specification == Specification::Check(Check::Assert));
    if assert.is_none_or(|index| decisions[index].verdict != Verdict::Holds) {
        for decision in decisions.iter_mut().filter(|decision| decision.verdict == Verdict::Holds) {
            *decision =
                Decision::unknown(&decision.property, "it holds if every contract does, which `assert` did not show");
        }
    }
}

fn blame_contracts(model: &Model, suspicion: Decision, real: Decision) -> Decision {
    let place = suspicion
        .trace
        .as_ref()
        .and_then(|trace| trace.steps.last())
        .map(|step| format!(" at {}", model.place(step.span)));
    let bodies = if real.verdict == Verdict::Holds { "do not" } else { "were not seen to" };
    let reason = format!(
        "a contract is too weak: the contracts allow a failure{} ({}), which the bodies {bodies}",
        place.unwrap_or_default(),
        suspicion.reason.unwrap_or_default(),
    );
    Decision {
        verdict: Verdict::Unknown(reason.clone()),
        reason: Some(reason),
        evidence: None,
        invariants: Vec::new(),
        ..real
    }
}
