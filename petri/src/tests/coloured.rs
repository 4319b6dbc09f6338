//! Expansions of small coloured nets, each worked out by hand.

use crate::{ArcKind, Net, read_pnml};

const RANGE: &str = r#"<finiteintrange start="1" end="3"/>"#;
const X: &str = r#"<variable refvariable="x"/>"#;
const Y: &str = r#"<variable refvariable="y"/>"#;

pub(super) fn term(operator: &str, operands: &[&str]) -> String {
    let operands: String = operands.iter().map(|operand| format!("<subterm>{operand}</subterm>")).collect();
    format!("<{operator}>{operands}</{operator}>")
}

fn number(value: u32) -> String {
    format!(r#"<finiteintrangeconstant value="{value}">{RANGE}</finiteintrangeconstant>"#)
}

/// `t` moves tokens from `p`, over 1 to 3, to `q`, over pairs of those.
fn text(marking: &str, guard: &str, taken: &str, given: &str) -> String {
    let label = |tag: &str, inside: &str| format!("<{tag}><structure>{inside}</structure></{tag}>");
    let variables =
        ["x", "y"].map(|it| format!(r#"<variabledecl id="{it}" name="{it}">{RANGE}</variabledecl>"#)).concat();
    format!(
        r#"<pnml><net id="n" type="symmetricnet">{}<place id="p">{}{}</place><place id="q">{}</place>
        <transition id="t">{}</transition><arc source="p" target="t">{}</arc><arc source="t" target="q">{}</arc></net></pnml>"#,
        label("declaration", &format!("<declarations>{variables}</declarations>")),
        label("type", RANGE),
        label("hlinitialMarking", marking),
        label("type", &format!("<productsort>{RANGE}{RANGE}</productsort>")),
        label("condition", guard),
        label("hlinscription", taken),
        label("hlinscription", given),
    )
}

fn rules(net: &Net) -> Vec<String> {
    let rule = |transition: &crate::Transition| {
        let arcs = transition.arcs().map(|(kind, place, weight)| {
            format!(" {}{weight}{}", if kind == ArcKind::Input { "-" } else { "+" }, net.places[place].name)
        });
        format!("{}:{}", transition.name, arcs.collect::<String>())
    };
    net.transitions.iter().map(rule).collect()
}

#[test]
fn only_the_bindings_that_tokens_and_the_guard_allow_are_made() {
    let marking = term("subtract", &[&format!("<all>{RANGE}</all>"), &number(2)]);
    let given = term("numberof", &[r#"<numberconstant value="2"/>"#, &term("tuple", &[X, &term("successor", &[Y])])]);
    let net = read_pnml(&text(&marking, &term("lessthan", &[X, Y]), X, &given)).unwrap();
    assert_eq!(rules(&net), ["t(x=1,y=2): -1p(1) +2q(1,3)", "t(x=1,y=3): -1p(1) +2q(1,1)"]);
    assert_eq!(net.coloured_places.iter().map(|it| it.members.len()).collect::<Vec<_>>(), [2, 2]);
}

#[test]
fn equal_colours_add_up_and_a_tuple_of_bags_is_their_product() {
    let given = term("tuple", &[X, &term("add", &[&number(1), &number(3)])]);
    let net = read_pnml(&text(&number(1), &term("equality", &[X, Y]), &term("add", &[X, Y]), &given)).unwrap();
    assert_eq!(rules(&net), ["t(x=1,y=1): -2p(1) +1q(1,1) +1q(1,3)"]);
}

#[test]
fn what_cannot_be_read_is_refused_at_its_place() {
    let (guard, pair) = (term("inequality", &[X, Y]), term("tuple", &[X, Y]));
    let huge = text(&number(1), &guard, X, &pair).replace(r#"end="3""#, r#"end="999999""#);
    for (text, start, message) in [
        (text(X, &guard, X, &pair), "<place", "no variable"),
        (text(&number(4), &guard, X, &pair), "<finiteintrangeconstant", "not in this range"),
        (text(&number(1), &guard, &pair, &pair), "<tuple", "another sort"),
        (text(&number(1), &guard, r#"<variable refvariable="z"/>"#, &pair), "<variable", "`z`"),
        (text(&number(1), "<stringlength/>", X, &pair), "<stringlength", "not supported"),
        (huge, "<transition", "limits"),
    ] {
        let error = read_pnml(&text).unwrap_err();
        assert!(text[error.offset..].starts_with(start) && error.message.contains(message), "{error:?}");
    }
}
