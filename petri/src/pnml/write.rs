//! Writes a net in the 2009 grammar.

use quick_xml::escape::escape;

use crate::net::{ArcKind, Net};

fn label(tag: &str, text: &str) -> String {
    let is_illegal = |letter: char| letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}');
    format!("<{tag}><text>{}</text></{tag}>", escape(text.replace(is_illegal, " ")))
}

pub fn write_pnml(net: &Net) -> String {
    let mut lines = Vec::new();
    for (number, place) in net.places.iter().enumerate() {
        let marking = if place.tokens > 0 { label("initialMarking", &place.tokens.to_string()) } else { String::new() };
        lines.push(format!(r#"<place id="place-{number}">{}{marking}</place>"#, label("name", &place.name)));
    }
    for (number, transition) in net.transitions.iter().enumerate() {
        let id = format!("transition-{number}");
        lines.push(format!(r#"<transition id="{id}">{}</transition>"#, label("name", &transition.name)));
        for (index, (kind, place, weight)) in transition.arcs().enumerate() {
            let place = format!("place-{}", place.0);
            let (source, target) = if kind == ArcKind::Output { (&id, &place) } else { (&place, &id) };
            let kind = if kind == ArcKind::Inhibitor { r#" type="inhibitor""# } else { "" };
            let weight = if weight == 1 { String::new() } else { label("inscription", &weight.to_string()) };
            lines.push(format!(
                r#"<arc id="arc-{number}-{index}" source="{source}" target="{target}"{kind}>{weight}</arc>"#
            ));
        }
    }
    let page: String = lines.iter().map(|line| format!("      {line}\n")).collect();
    format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<pnml xmlns="http://www.pnml.org/version-2009/grammar/pnml">
  <net id="net" type="http://www.pnml.org/version-2009/grammar/ptnet">
    {}
    <page id="page">
{page}    </page>
  </net>
</pnml>
"#,
        label("name", &net.name)
    )
}
