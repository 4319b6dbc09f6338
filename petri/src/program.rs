//! A program's control and synchronisation as a net.
//!
//! Each location of each thread is a place. So is each value of a variable that threads wait on, such as a mutex, if it
//! takes few values and they depend on no other data. A branch on other data becomes a free choice, so the net has
//! every run of the program and perhaps more.

use std::collections::{BTreeMap, BTreeSet};

use cverify_model::{Budget, Edge, Expr, NodeKind, Process, Stop, System, VarId};

use crate::net::{ArcKind, Net, Place, Transition};
use crate::tuning::{MOST_CASES, MOST_VALUES};

/// The values that each tracked variable may take.
type Domains = BTreeMap<VarId, BTreeSet<u128>>;

/// For each tracked variable that an edge uses, its value before and, if that is known, after.
type Case = Vec<(VarId, u128, Option<u128>)>;

/// The ways to take an edge. An error names a variable to give up.
fn cases(system: &System, edge: &Edge, domains: &Domains) -> Result<Vec<Case>, VarId> {
    let used: BTreeSet<VarId> = edge.guard.variables().into_iter().chain(edge.writes()).collect();
    let sources = used.iter().filter(|it| domains.contains_key(it)).filter_map(|&it| edge.assigned(it));
    let used: BTreeSet<VarId> = sources.flat_map(Expr::variables).chain(used.iter().copied()).collect();
    let mut valuations = vec![BTreeMap::new()];
    for (&variable, values) in used.iter().filter_map(|variable| domains.get_key_value(variable)) {
        let extend =
            |known: &BTreeMap<VarId, u128>, value| known.clone().into_iter().chain([(variable, value)]).collect();
        valuations = valuations.iter().flat_map(|known| values.iter().map(|&value| extend(known, value))).collect();
        if valuations.len() > MOST_CASES {
            return Err(variable);
        }
    }
    let case = |valuation: BTreeMap<VarId, u128>| {
        let constant =
            |variable: VarId| Some(Expr::constant(*valuation.get(&variable)?, system.variables[variable].sort));
        let after = |variable| edge.before(system.var(variable)).substitute_variables(constant).as_const();
        let values = || valuation.iter().map(|(&variable, &value)| (variable, value, after(variable))).collect();
        (!edge.guard.substitute_variables(constant).is_false()).then(values)
    };
    Ok(valuations.into_iter().filter_map(case).collect())
}

fn domains(system: &System, budget: &Budget) -> Result<Domains, Stop> {
    let waits = |process: &Process| -> Vec<VarId> {
        let waiting = process.edges.iter().filter(|edge| process.nodes[edge.from].kind != NodeKind::Plain);
        waiting.flat_map(|edge| edge.guard.variables()).collect()
    };
    let mut tracked: BTreeSet<VarId> = system.processes.iter().flat_map(waits).collect();
    'afresh: loop {
        let start = |&it: &VarId| Some((it, BTreeSet::from([system.variables[it].initial?.as_const()?])));
        let mut domains: Domains = tracked.iter().filter_map(start).collect();
        loop {
            let before = domains.clone();
            for edge in system.edges() {
                budget.check()?;
                let learned = cases(system, edge, &domains).and_then(|cases| {
                    cases.concat().into_iter().try_for_each(|(variable, _, after)| {
                        let values = domains.entry(variable).or_default();
                        values.insert(after.ok_or(variable)?);
                        if values.len() > MOST_VALUES { Err(variable) } else { Ok(()) }
                    })
                });
                if let Err(untracked) = learned {
                    tracked.remove(&untracked);
                    continue 'afresh;
                }
            }
            if domains == before {
                return Ok(domains);
            }
        }
    }
}

/// Names are identifiers, so that properties can use them.
#[derive(Default)]
struct Names(BTreeMap<String, usize>);

impl Names {
    fn fresh(&mut self, wanted: String) -> String {
        let words = wanted.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
        let name = words.collect::<Vec<_>>().join("_");
        match *self.0.entry(name.clone()).and_modify(|copies| *copies += 1).or_insert(1) {
            1 => name,
            copy => format!("{name}.n{copy}"),
        }
    }
}

pub fn control_net(system: &System, budget: &Budget) -> Result<Net, Stop> {
    let domains = domains(system, budget)?;
    let (mut net, mut names) =
        (Net { name: system.files.first().cloned().unwrap_or_default(), ..Net::default() }, Names::default());
    let mut values = BTreeMap::new();
    for (&id, domain) in &domains {
        let variable = &system.variables[id];
        for &value in domain {
            let is_initial = variable.initial.and_then(Expr::as_const) == Some(value);
            let place = Place::new(names.fresh(format!("{}_is_{value}", variable.name)), is_initial.into());
            values.insert((id, value), VarId::push(&mut net.places, place));
        }
    }
    // A thread holds this token inside an atomic section, and keeps it when it ends the program.
    let excludes =
        system.processes.len() > 1 && system.processes.iter().flat_map(|it| &it.nodes).any(|it| it.exclusive);
    let turn = excludes.then(|| VarId::push(&mut net.places, Place::new(names.fresh("anyone_may_run".into()), 1)));
    for (number, process) in system.processes.iter().enumerate() {
        let (first, thread) = (net.places.len(), format!("thread{number}"));
        for (number, node) in process.nodes.iter().enumerate() {
            let has_ended = process.edges.iter().all(|edge| edge.from.index() != number);
            let place = if has_ended { "end".into() } else { format!("at_{}", node.span.line) };
            net.places.push(Place::new(names.fresh(format!("{thread}_{place}")), (number == 0).into()));
        }
        for edge in &process.edges {
            budget.check()?;
            for case in cases(system, edge, &domains).expect("the domains are closed under every edge") {
                let line = edge.spans().first().unwrap_or(&process.nodes[edge.from].span).line;
                let mut transition = Transition::new(names.fresh(format!("{thread}_line_{line}")));
                for (kind, node) in [(ArcKind::Input, edge.from), (ArcKind::Output, edge.to)] {
                    let turn = turn.filter(|_| !process.nodes[node].exclusive);
                    let value = |&(variable, before, after): &(VarId, u128, Option<u128>)| {
                        values[&(variable, after.filter(|_| kind == ArcKind::Output).unwrap_or(before))]
                    };
                    let places = case.iter().map(value).chain(turn).chain([VarId::new(first + node.index())]);
                    places.for_each(|place| transition.connect(kind, place, 1));
                }
                net.transitions.push(transition);
            }
        }
    }
    Ok(net)
}
