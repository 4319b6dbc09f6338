//! Expands a coloured net into a place/transition net, but only as far as tokens can get.
//!
//! A colour on a place is possible if the initial marking has it, or if a binding gives it whose guard holds and whose inputs
//! are all possible. Bindings are built one variable at a time, and given up at the first guard or input that fails.
//!
//! Invariant: every binding that some reachable marking enables is among those found.

use std::collections::{BTreeMap, BTreeSet};

use cverify_model::VarId;
use cverify_model::text::TextError;
use indexmap::IndexSet;

use super::term::{Colour, Condition, TooLarge};
use super::{Arc, Colouring};
use crate::net::{ArcKind, Family, MOST_TOKENS, Net, Place, Transition};
use crate::tuning::{MOST_COLOURS, MOST_EXPANDED_ARCS, MOST_EXPANSION_WORK};

/// What is tested once a variable is bound.
#[derive(Default)]
struct Tests<'a> {
    guards: Vec<&'a Condition>,
    inputs: Vec<&'a Arc>,
}

struct Plan<'a> {
    /// Those of the inputs first, since inputs rule out the most.
    variables: Vec<usize>,
    /// By the number of variables that are bound.
    tests: Vec<Tests<'a>>,
}

type Arcs = BTreeMap<(usize, Colour, bool), u64>;

struct Expansion<'a> {
    net: &'a Colouring,
    domains: Vec<Option<Vec<Colour>>>,
    /// By place.
    possible: Vec<BTreeSet<Colour>>,
    /// By transition and binding: for each place, colour and whether it is an output, the tokens.
    found: Vec<BTreeMap<Vec<Colour>, Arcs>>,
    /// The transitions that may have new bindings.
    pending: BTreeSet<usize>,
    arcs: usize,
    work: u64,
}

fn plan(transition: &super::Transition) -> Plan<'_> {
    let (inputs, outputs): (Vec<_>, Vec<_>) = transition.arcs.iter().partition(|arc| arc.kind == ArcKind::Input);
    let (of_guards, of_arcs) = (transition.guards.iter().flat_map(Condition::variables), |arcs: &[&Arc]| {
        Vec::from_iter(arcs.iter().flat_map(|arc| arc.tokens.variables()))
    });
    let variables: IndexSet<usize> = of_arcs(&inputs).into_iter().chain(of_guards).chain(of_arcs(&outputs)).collect();
    let level =
        |used: Vec<usize>| used.iter().filter_map(|it| variables.get_index_of(it)).max().map_or(0, |last| last + 1);
    let mut tests = Vec::from_iter((0..=variables.len()).map(|_| Tests::default()));
    transition.guards.iter().for_each(|guard| tests[level(guard.variables())].guards.push(guard));
    for arc in inputs {
        tests[level(arc.tokens.variables())].inputs.push(arc);
    }
    Plan { variables: variables.into_iter().collect(), tests }
}

impl Expansion<'_> {
    fn passes(&mut self, tests: &Tests, binding: &[Colour]) -> Result<bool, TooLarge> {
        for guard in &tests.guards {
            self.work += 1;
            if !self.net.colours.holds(guard, binding)? {
                return Ok(false);
            }
        }
        for arc in &tests.inputs {
            let needed = self.net.colours.bag(&arc.tokens, binding)?;
            self.work += needed.len() as u64;
            if !needed.keys().all(|colour| self.possible[arc.place].contains(colour)) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn bind(&mut self, transition: usize, plan: &Plan, level: usize, binding: &mut [Colour]) -> Result<(), TooLarge> {
        self.work += 1;
        (self.work <= MOST_EXPANSION_WORK && self.arcs <= MOST_EXPANDED_ARCS).then_some(()).ok_or(TooLarge)?;
        if !self.passes(&plan.tests[level], binding)? {
            return Ok(());
        }
        let Some(&variable) = plan.variables.get(level) else { return self.add(transition, plan, binding) };
        let all = || self.net.colours.all(&self.net.variables[variable].1).map(|bag| bag.into_keys().collect());
        let domain = self.domains[variable].take().map_or_else(all, Ok)?;
        for colour in &domain {
            binding[variable].clone_from(colour);
            self.bind(transition, plan, level + 1, binding)?;
        }
        self.domains[variable] = Some(domain);
        Ok(())
    }

    fn add(&mut self, transition: usize, plan: &Plan, binding: &[Colour]) -> Result<(), TooLarge> {
        let (key, mut arcs) = (Vec::from_iter(plan.variables.iter().map(|&it| binding[it].clone())), Arcs::new());
        if self.found[transition].contains_key(&key) {
            return Ok(());
        }
        for Arc { kind, place, tokens, .. } in &self.net.transitions[transition].arcs {
            for (colour, count) in self.net.colours.bag(tokens, binding)? {
                if self.possible[*place].insert(colour.clone()) {
                    let takes = |arc: &Arc| arc.place == *place && arc.kind == ArcKind::Input;
                    self.pending
                        .extend((0..self.found.len()).filter(|&it| self.net.transitions[it].arcs.iter().any(takes)));
                }
                let total = arcs.entry((*place, colour, *kind == ArcKind::Output)).or_default();
                *total = total.saturating_add(count);
            }
        }
        self.arcs += arcs.len().max(1);
        self.found[transition].insert(key, arcs);
        Ok(())
    }
}

/// `name(detail)`, or the name of what has no colours.
fn instance(name: &str, detail: &str) -> String {
    if detail.is_empty() { name.into() } else { format!("{name}({detail})") }
}

/// `skeleton` has the coloured net's places and transitions, for their names.
pub fn expand(skeleton: &Net, net: &Colouring) -> Result<Net, TextError> {
    let mut expansion = Expansion {
        net,
        domains: vec![None; net.variables.len()],
        possible: net.places.iter().map(|(_, marking)| marking.keys().cloned().collect()).collect(),
        found: vec![BTreeMap::new(); net.transitions.len()],
        pending: (0..net.transitions.len()).collect(),
        arcs: 0,
        work: 0,
    };
    let (plans, mut binding, mut next) =
        (Vec::from_iter(net.transitions.iter().map(plan)), vec![Colour::new(); net.variables.len()], 0);
    while let Some(&transition) = expansion.pending.range(next..).next().or(expansion.pending.first()) {
        expansion.pending.remove(&transition);
        next = transition + 1;
        expansion.bind(transition, &plans[transition], 0, &mut binding).map_err(|TooLarge| {
            let limits = format!("{MOST_EXPANDED_ARCS} arcs, {MOST_COLOURS} colours in a term and {MOST_EXPANSION_WORK} tries at bindings");
            TextError::new(net.transitions[transition].offset, format!("the net expands past the limits of {limits}"))
        })?;
    }

    // Places of one colour belong together, as the parts of one process do.
    let instances =
        expansion.possible.iter().enumerate().flat_map(|(place, all)| all.iter().map(move |colour| (colour, place)));
    let instances = IndexSet::<_>::from_iter(BTreeSet::from_iter(instances));
    let family = |id: &String, name: &String| Family { id: id.clone(), name: name.clone(), members: Vec::new() };
    let mut result = Net {
        name: skeleton.name.clone(),
        coloured_places: skeleton.places.iter().map(|it| family(&it.id, &it.name)).collect(),
        coloured_transitions: skeleton.transitions.iter().map(|it| family(&it.id, &it.name)).collect(),
        ..Net::default()
    };
    let too_many = |offset| TextError::new(offset, format!("this gives more than {MOST_TOKENS} tokens of a colour"));
    for &(colour, place) in &instances {
        let (own, tokens) = (&skeleton.places[place], net.places[place].1.get(colour).copied().unwrap_or(0));
        (tokens <= MOST_TOKENS).then_some(()).ok_or_else(|| too_many(0))?;
        result.coloured_places[place].members.push(result.places.len());
        result.places.push(Place::new(instance(&own.name, &net.colours.name(colour)), tokens));
    }
    for (number, bindings) in expansion.found.iter().enumerate() {
        let own = &skeleton.transitions[number];
        for (colours, arcs) in bindings {
            let bound = |(&variable, colour): (&usize, &Colour)| {
                format!("{}={}", net.variables[variable].0, net.colours.name(colour))
            };
            let detail = Vec::from_iter(plans[number].variables.iter().zip(colours).map(bound)).join(",");
            let mut transition = Transition { span: own.span, ..Transition::new(instance(&own.name, &detail)) };
            for ((place, colour, is_output), &weight) in arcs {
                let arc =
                    || net.transitions[number].arcs.iter().find(|it| it.place == *place).map_or(0, |it| it.offset);
                (weight <= MOST_TOKENS).then_some(()).ok_or_else(|| too_many(arc()))?;
                let place = instances.get_index_of(&(colour, *place)).expect("every colour on an arc is possible");
                transition.connect(
                    if *is_output { ArcKind::Output } else { ArcKind::Input },
                    VarId::new(place),
                    weight,
                );
            }
            result.coloured_transitions[number].members.push(result.transitions.len());
            result.transitions.push(transition);
        }
    }
    // One that has no binding stays, as a dead transition.
    for own in skeleton.transitions.iter().zip(&expansion.found).filter(|it| it.1.is_empty()).map(|it| it.0) {
        let (mut transition, empty) =
            (Transition { span: own.span, ..Transition::new(&own.name) }, format!("{}(no binding)", own.name));
        transition.connect(ArcKind::Input, VarId::push(&mut result.places, Place::new(empty, 0)), 1);
        result.transitions.push(transition);
    }
    Ok(result)
}
