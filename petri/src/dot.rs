//! Draws a net in Graphviz's language.

use crate::net::{ArcKind, Net};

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
    let body: String = lines.iter().map(|line| format!("  {line};\n")).collect();
    format!("digraph \"{}\" {{\n{body}}}\n", escaped(&net.name))
}
