use std::sync::Arc;

use cverify_model::interpreter::{Claim, replay};
use cverify_model::text::read_model;
use cverify_model::{Budget, Check, Model};

use super::coverage::Violation;
use super::{Search, guess_behind};

/// The fault needs two particular values, of which `source` gives the first, after a step that `event` marks.
fn model(source: &str, event: &str) -> Arc<Model> {
    let text = format!(
        r#"cverify model 1;
        global x: u32 = 0;
        global y: u32 = 0;
        process main;
        module main() {{
          start L0;
          L0: -> L1 choose $input0: u32 from "{source}", $input1: u1 from "{event}" do x := $input0;
          L1: -> L2 choose $input0: u32 from "register" when x > 1000000 do y := $input0;
          L2: -> L3 when y * 3 == 123456789;
          L3: fault overflow "division by zero" when x - y == 77;
        }}"#
    );
    Arc::new(read_model(&text).unwrap_or_else(|error| panic!("{error:?}")))
}

/// What the one violation rests on.
fn guess(model: &Arc<Model>) -> Option<String> {
    let mut search = Search::new(model);
    assert_eq!(search.advance(&Budget::default()), Ok(true));
    assert_eq!(search.advance(&Budget::default()), Ok(false));
    let [(Violation::Fault(_, site), witness)] = search.found() else { panic!("there is one fault") };
    replay(model, witness, Claim::Violates(Check::Overflow)).unwrap();
    guess_behind(model, witness, Some(*site), |_| false)
}

#[test]
fn the_solver_leads_to_a_fault_that_chance_would_miss() {
    assert_eq!(guess(&model("register", "choice")), None);
}

#[test]
fn a_fault_rests_on_a_guessed_value_in_its_condition_and_on_any_guessed_event() {
    assert_eq!(guess(&model("a guess at a rate", "choice")).as_deref(), Some("a rate"));
    assert_eq!(guess(&model("register", "a guess at a call")).as_deref(), Some("a call"));
}
