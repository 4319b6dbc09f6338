//! PNML and property sets as text.

use cverify_model::{Ctl, Expr, Ltl, Specification, VarId};

use super::{markings, net};
use crate::*;

fn read(body: &str) -> Result<Net, String> {
    read_pnml(&format!(r#"<pnml><net id="n">{body}</net></pnml>"#)).map_err(|error| error.message)
}

#[test]
fn editors_spell_weights_and_inhibitors_differently() {
    let arcs = |arc: &str| {
        let net = read(&format!(r#"<arc source="p" target="t" {arc}</arc><place id="p"/><transition id="t"/>"#));
        net.unwrap().transitions[0].arcs().map(|(kind, _, weight)| (kind, weight)).collect::<Vec<_>>()
    };
    for weight in ["<text> 2 </text>", "<value>2</value>", "<value>Default,2</value>"] {
        assert_eq!(arcs(&format!("><inscription>{weight}</inscription>")), [(ArcKind::Input, 2)]);
    }
    for kind in [r#"type="inhibitor">"#, r#"><type value="inhibitor"/>"#, "><arctype><text>inhibitor</text></arctype>"]
    {
        assert_eq!(arcs(kind), [(ArcKind::Inhibitor, 1)]);
    }
    assert_eq!(arcs(r#"type="read">"#), [(ArcKind::Input, 1), (ArcKind::Output, 1)]);
}

#[test]
fn references_lead_across_pages_and_a_capacity_blocks() {
    let net = read(
        r#"<page id="a"><referencePlace id="r" ref="s"/><transition id="t"/><arc source="t" target="r"/></page>
           <page id="b"><page id="c"><place id="p"><capacity><value>4</value></capacity></place></page>
           <referencePlace id="s" ref="p"/></page>
           <finalmarkings><marking><place idref="p"/></marking></finalmarkings>"#,
    );
    assert_eq!(markings(&net.unwrap()), 5u8.into());
}

#[test]
fn a_name_that_two_nodes_share_gives_way_to_their_ids() {
    let place = |(id, name)| format!(r#"<place id="{id}"><name><text>{name}</text></name></place>"#);
    let net = read(&[("a", "twin"), ("b", "twin"), ("c", "a"), ("d", "own")].map(place).concat()).unwrap();
    assert_eq!(net.places.iter().map(|place| &*place.name).collect::<Vec<_>>(), ["a", "b", "c", "own"]);
}

#[test]
fn what_would_be_misread_is_refused() {
    let nodes = r#"<place id="p"/><transition id="t"/>"#;
    for (rest, expected) in [
        (r#"<place id="q"><hlinitialMarking/></place>"#, "coloured"),
        (r#"<place id="q"><initialMarking><text>1.5</text></initialMarking></place>"#, "whole number"),
        (r#"<place id="p"/>"#, "used twice"),
        (r#"<arc source="p" target="p"/>"#, "must join"),
        (r#"<arc source="p" target="u"/>"#, "unknown node `u`"),
        (r#"<arc source="p" target="t" type="reset"/>"#, "not supported"),
        (r#"<inputArc source="p" target="t"/>"#, "own format"),
        (r#"<referencePlace id="r" ref="r"/><arc source="r" target="t"/>"#, "back to itself"),
        (r#"</net><net id="m">"#, "more than one"),
        ("<page>", "well-formed"),
        (&"<page>".repeat(100_000), "nest deeper"),
    ] {
        let message = read(&format!("{nodes}{rest}")).unwrap_err();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn the_id_says_which_logic_a_formula_of_both_has() {
    let net = net(&[1, 0], &[(&[0], &[1])]);
    let formula = |id: &str| {
        let atom = "<integer-le><tokens-count><place>p0</place><place>p1</place></tokens-count>\
                    <integer-constant>1</integer-constant></integer-le>";
        let formula = format!("<formula><all-paths><next>{atom}</next></all-paths></formula>");
        let set = format!("<property-set><property><id>{id}</id>{formula}</property></property-set>");
        read_properties(&set, &net).unwrap().remove(0).specification
    };
    let atom = (net.tokens(VarId(0)) + net.tokens(VarId(1))).sle(Expr::bits(1, 64));
    assert_eq!(formula("n-CTLCardinality-00"), Specification::Ctl(Ctl::Atom(atom).ax()));
    assert_eq!(formula("n-LTLCardinality-00"), Specification::Ltl(Ltl::Atom(atom).next()));
}
