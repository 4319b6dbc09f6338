//! `cverify states`: counts the reachable states, and for a net says more about them.

use anyhow::Result;
use cverify::load::{Input, load};
use cverify::nets::{Survey, survey};
use cverify::report::{self, SCHEMA};
use cverify::{Budget, states};
use cverify_petri::Net;
use serde::Serialize;

use super::arguments::InputArguments;
use super::format::TextOrJson;
use super::limits::Limits;
use super::{Status, output};

#[derive(Clone, clap::Args)]
pub struct Arguments {
    /// The form of the results
    #[arg(long, value_name = "FORMAT", default_value = "text")]
    format: TextOrJson,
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
    let (limits, input) = (arguments.limits, arguments.input);
    let census =
        limits.supervise(&limits.budget(), move |budget| count(&input.input_for_its_properties(budget), budget))?;
    output::print(&match arguments.format {
        TextOrJson::Text => output::lines(&census.lines()),
        TextOrJson::Json => report::json(&census),
    })?;
    Ok(if census.states.is_some() { Status::Success } else { Status::Unknown })
}

fn count(input: &Input, budget: &Budget) -> Result<Census> {
    let model = load(input)?.model;
    let Some(net) = Net::of_model(&model) else {
        let count = states::count(&model, budget);
        let reason = count.as_ref().err().map(ToString::to_string);
        return Ok(Census { schema: SCHEMA, states: count.ok().map(|count| count.to_string()), reason, net: None });
    };
    let net = survey(&net, budget);
    let states = net.markings.as_ref().map(ToString::to_string).or(net.unbounded.as_ref().map(|_| "infinite".into()));
    Ok(Census { schema: SCHEMA, states, reason: net.obstacle.clone(), net: Some(net) })
}

impl Census {
    fn lines(&self) -> Vec<String> {
        let line = |name: &str, value: Option<&str>| format!("{name}: {}", value.unwrap_or("unknown"));
        let truth = |value: Option<bool>| value.map(|value| if value { "yes" } else { "no" });
        let list = |names: &[String]| if names.is_empty() { "none".into() } else { names.join(", ") };
        let mut lines = vec![line("states", self.states.as_deref())];
        if let Some(net) = &self.net {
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
