//! `cverify states`: counts the reachable states, and for a net says more about them.

use anyhow::{Result, bail};
use cverify::load::{Input, Loaded, load};
use cverify::nets::{Survey, survey};
use cverify::report::{self, SCHEMA};
use cverify::{Budget, states};
use cverify_petri::Net;
use serde::Serialize;

use super::arguments::{InputArguments, Reduction, reductions};
use super::format::TextOrJson;
use super::limits::Limits;
use super::{Status, output};

#[derive(Clone, clap::Args)]
pub struct Arguments {
    /// The form of the results
    #[arg(long, value_name = "FORMAT", default_value = "text")]
    format: TextOrJson,
    /// For a net: count only the markings that a search for deadlock stores with these reductions
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    reduction: Vec<Reduction>,
    #[command(flatten)]
    input: InputArguments,
    #[command(flatten)]
    limits: Limits,
}

#[derive(Serialize)]
struct Census {
    schema: u32,
    /// In decimal, or `infinite`.
    states: Option<String>,
    /// Why something is unknown.
    reason: Option<String>,
    #[serde(flatten)]
    net: Option<Survey>,
}

pub fn run(arguments: Arguments) -> Result<Status> {
    let (limits, input, named) = (arguments.limits, arguments.input, arguments.reduction);
    let census = limits.supervise(&limits.budget(), move |budget| {
        count(&Input { takes_origin: named.is_empty(), ..input.input_for_its_properties(budget) }, &named, budget)
    })?;
    output::print(&match arguments.format {
        TextOrJson::Text => output::lines(&census.lines()),
        TextOrJson::Json => report::json(&census),
    })?;
    Ok(if census.states.is_some() { Status::Success } else { Status::Unknown })
}

fn count(input: &Input, named: &[Reduction], budget: &Budget) -> Result<Census> {
    let Loaded { model, origin, .. } = load(input)?;
    let count = match (Net::of_model(&model), named.is_empty()) {
        (None, true) => states::count(&model, budget),
        (None, false) => bail!("--reduction needs a Petri net here"),
        (Some(net), false) => states::count_reduced(&net, reductions(named), budget),
        (Some(net), true) => {
            let net = survey(&net, &origin, budget);
            let states = net
                .markings
                .as_ref()
                .map(ToString::to_string)
                .or((net.bounded == Some(false)).then(|| "infinite".into()));
            return Ok(Census { schema: SCHEMA, states, reason: net.obstacle.clone(), net: Some(net) });
        }
    };
    let reason = count.as_ref().err().map(ToString::to_string);
    Ok(Census { schema: SCHEMA, states: count.ok().map(|count| count.to_string()), reason, net: None })
}

impl Census {
    fn lines(&self) -> Vec<String> {
        let line = |name: &str, value: Option<&str>| format!("{name}: {}", value.unwrap_or("unknown"));
        let truth = |value: Option<bool>| value.map(|value| if value { "yes" } else { "no" });
        let list = |names: &[String]| if names.is_empty() { "none".into() } else { names.join(", ") };
        let mut lines = vec![line("states", self.states.as_deref())];
        if let Some(net) = &self.net {
            lines.extend(net.classes.iter().map(|classes| line("classes of symmetric markings", Some(classes))));
            lines.extend(
                net.parameterised.iter().map(|it| format!("parameterised graph: {} nodes, {} arcs", it.nodes, it.arcs)),
            );
            lines.extend(net.firings.iter().map(|firings| line("firings", Some(firings))));
            lines.push(line("bounded", truth(net.bounded)));
            if let Some(growth) = &net.unbounded {
                let start = if growth.stem.is_empty() {
                    "from the start".into()
                } else {
                    format!("after {}", list(&growth.stem))
                };
                lines.push(format!("  {start}, each repetition of {} adds to {}", list(&growth.lap), growth.place));
            }
            lines.push(line("deadlock", truth(net.deadlock)));
            lines.push(line("live", truth(net.live)));
            lines.push(line("dead transitions", net.dead_transitions.as_deref().map(list).as_deref()));
            lines.extend(net.bounds.iter().map(|_| "most tokens:".into()));
            for (place, bound) in net.bounds.iter().flatten() {
                lines.push(format!("  {place}: {}", bound.map_or("any number".into(), |most| most.to_string())));
            }
        }
        lines.extend(self.reason.iter().map(|reason| line("not finished", Some(reason))));
        lines
    }
}
