use cverify_checker::testing::{Case, Logic, Shape};
use cverify_model::Budget;

use crate::{Options, check};

#[test]
fn refinement_agrees_with_exhaustive_search() {
    let mut undecided = Vec::new();
    for seed in 0..200 {
        let case = Case::random(seed, Logic::Safety, &Shape::default());
        let outcome = check(&case.system, &case.query, &Options::default(), &Budget::default());
        case.assert_sound(&outcome);
        if let cverify_model::Verdict::Unknown(reason) = outcome.verdict {
            assert!(!reason.contains("confirmed"), "{reason}\n{case}");
            undecided.push(seed);
        }
    }
    assert!(undecided.len() <= 4, "{undecided:?}");
}
