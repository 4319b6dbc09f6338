//! Draws a net, its unfolding or its markings in Graphviz's language.

use crate::net::{ArcKind, Net};
use crate::parameters::ParameterisedGraph;
use crate::unfolding::Prefix;

fn escaped(text: &str) -> String {
    text.replace('\\', r"\\").replace('"', "\\\"").replace('&', "&amp;").replace(char::is_control, " ")
}

pub fn write_dot(net: &Net) -> String {
    let mut lines = Vec::new();
    for (number, place) in net.places.iter().enumerate() {
        let tokens = match place.tokens {
            few @ 0..=3 => "•".repeat(few as usize),
            many => many.to_string(),
        };
        lines.push(format!(r#"p{number} [shape=circle, label="{tokens}", xlabel="{}"]"#, escaped(&place.name)));
    }
    for (number, transition) in net.transitions.iter().enumerate() {
        lines.push(format!(r#"t{number} [shape=box, label="{}"]"#, escaped(&transition.name)));
        for (kind, place, weight) in transition.arcs() {
            let arc = match kind {
                ArcKind::Input => format!("p{} -> t{number}", place.0),
                ArcKind::Output => format!("t{number} -> p{}", place.0),
                ArcKind::Inhibitor => format!("p{} -> t{number} [arrowhead=odot]", place.0),
            };
            lines.push(if weight == 1 { arc } else { format!("{arc} [label={weight}]") });
        }
    }
    graph(net, &lines)
}

/// Cut-offs are dashed.
pub fn write_prefix(net: &Net, prefix: &Prefix) -> String {
    let mut lines = Vec::new();
    for (number, condition) in prefix.conditions.iter().enumerate() {
        lines.push(format!(
            r#"c{number} [shape=circle, label="", xlabel="{}"]"#,
            escaped(&net.places[condition.place].name)
        ));
        lines.extend(condition.producer.map(|event| format!("e{event} -> c{number}")));
    }
    for (number, event) in prefix.events.iter().enumerate() {
        let (name, style) =
            (escaped(&net.transitions[event.transition].name), if event.is_cut_off { "dashed" } else { "solid" });
        lines.push(format!(r#"e{number} [shape=box, style={style}, label="{name}"]"#));
        lines.extend(event.preset.iter().map(|condition| format!("c{condition} -> e{number}")));
    }
    graph(net, &lines)
}

/// The initial nodes have two borders.
pub fn write_markings(net: &Net, markings: &ParameterisedGraph) -> String {
    let mut lines = Vec::new();
    for (number, node) in markings.nodes.iter().enumerate() {
        let marked = net.places.iter().zip(node).zip(&markings.thresholds).filter(|((_, count), _)| **count > 0);
        let counts = marked.map(|((place, count), most)| {
            format!("{} {} {count}", escaped(&place.name), if count == most { '≥' } else { '=' })
        });
        let (label, borders) = (Vec::from_iter(counts).join(r"\n"), 1 + usize::from(number < markings.initial));
        lines.push(format!(r#"m{number} [shape=box, peripheries={borders}, label="{label}"]"#));
    }
    for &[from, transition, to] in &markings.arcs {
        lines.push(format!(r#"m{from} -> m{to} [label="{}"]"#, escaped(&net.transitions[transition].name)));
    }
    graph(net, &lines)
}

fn graph(net: &Net, lines: &[String]) -> String {
    let body: String = lines.iter().map(|line| format!("  {line};\n")).collect();
    format!("digraph \"{}\" {{\n{body}}}\n", escaped(&net.name))
}
