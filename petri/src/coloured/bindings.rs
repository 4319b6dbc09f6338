//! Finds the bindings under which a transition's guard holds and its inputs are there.
//!
//! Variables are bound one at a time, to the colours that an input's tokens suggest, or else to all of their sort. A
//! binding is given up at the first guard or input that fails.

use std::cell::{Cell, OnceCell};
use std::collections::BTreeMap;

use indexmap::IndexSet;

use super::term::{Bag, Colour, Condition, Term, TooLarge};
use super::{Arc, Colouring, instance_name};
use crate::game::mix;
use crate::net::ArcKind;

/// For each place and colour, the tokens that a binding takes and those that it gives.
pub type Flow = BTreeMap<(usize, Colour), [u64; 2]>;

/// What is tested once a variable is bound.
#[derive(Default)]
struct Tests<'a> {
    guards: Vec<&'a Condition>,
    inputs: Vec<&'a Arc>,
}

/// An input of one colour, with the variables that stand in it by their offsets.
struct Pattern {
    place: usize,
    parts: Vec<(usize, usize)>,
}

struct Plan<'a> {
    /// Those of the inputs first, since inputs rule out the most.
    variables: IndexSet<usize>,
    /// By the number of variables that are bound.
    tests: Vec<Tests<'a>>,
    patterns: Vec<Pattern>,
}

pub struct Binder<'a> {
    pub net: &'a Colouring,
    plans: Vec<Plan<'a>>,
    domains: Vec<OnceCell<Option<Vec<Colour>>>>,
    /// The colours and tests that have been tried.
    pub tries: Cell<u64>,
}

/// What a search is about.
pub struct Wanted<'a> {
    pub transition: usize,
    /// By place.
    pub tokens: &'a [Bag],
    /// Where each variable's colours start; at the first if there is none.
    pub salt: Option<u64>,
    /// The value of [`Binder::tries`] at which to give up.
    pub limit: u64,
}

/// Gets a binding, and says whether to go on.
type Visit<'a> = &'a mut dyn FnMut(&[Colour]) -> Result<bool, TooLarge>;

/// Adds the variables that stand directly in a term of one colour, and returns where the term ends.
fn find_parts(net: &Colouring, term: &Term, offset: usize, parts: &mut Vec<(usize, usize)>) -> Option<usize> {
    match term {
        Term::Variable(variable) => {
            parts.push((*variable, offset));
            Some(offset + net.variables[*variable].1.len())
        }
        Term::Constant(bag) => bag.keys().next().map(|colour| offset + colour.len()),
        Term::Shift(term, _) => find_parts(net, term, offset, &mut Vec::new()),
        Term::Tuple(terms) => terms.iter().try_fold(offset, |offset, term| find_parts(net, term, offset, parts)),
        Term::Times(1.., term) => find_parts(net, term, offset, parts),
        _ => None,
    }
}

fn plan<'a>(net: &Colouring, transition: &'a super::Transition) -> Plan<'a> {
    let (inputs, outputs): (Vec<_>, Vec<_>) = transition.arcs.iter().partition(|arc| arc.kind == ArcKind::Input);
    let of_arcs = |arcs: &[&Arc]| Vec::from_iter(arcs.iter().flat_map(|arc| arc.tokens.variables()));
    let of_guards = transition.guards.iter().flat_map(Condition::variables);
    let variables: IndexSet<usize> = of_arcs(&inputs).into_iter().chain(of_guards).chain(of_arcs(&outputs)).collect();
    let level =
        |used: Vec<usize>| used.iter().filter_map(|it| variables.get_index_of(it)).max().map_or(0, |last| last + 1);
    let (mut tests, mut patterns) = (Vec::from_iter((0..=variables.len()).map(|_| Tests::default())), Vec::new());
    transition.guards.iter().for_each(|guard| tests[level(guard.variables())].guards.push(guard));
    for arc in inputs {
        tests[level(arc.tokens.variables())].inputs.push(arc);
        let mut parts = Vec::new();
        patterns.extend(find_parts(net, &arc.tokens, 0, &mut parts).map(|_| Pattern { place: arc.place, parts }));
    }
    Plan { variables, tests, patterns }
}

impl<'a> Binder<'a> {
    pub fn new(net: &'a Colouring) -> Binder<'a> {
        let plans = net.transitions.iter().map(|transition| plan(net, transition)).collect();
        Binder { net, plans, domains: vec![OnceCell::new(); net.variables.len()], tries: Cell::new(0) }
    }

    /// Visits the bindings under which each input is there by itself. A binding has a colour for each of the net's variables.
    pub fn search(&self, wanted: &Wanted, visit: Visit) -> Result<(), TooLarge> {
        self.bind(wanted, 0, &mut vec![Colour::new(); self.net.variables.len()], visit).map(|_| ())
    }

    /// The colours of the transition's own variables.
    pub fn key(&self, transition: usize, binding: &[Colour]) -> Vec<Colour> {
        self.plans[transition].variables.iter().map(|&variable| binding[variable].clone()).collect()
    }

    /// The transition's name with such a key.
    pub fn name(&self, transition: usize, name: &str, key: &[Colour]) -> String {
        let bound =
            |(&it, colour): (&usize, _)| format!("{}={}", self.net.variables[it].0, self.net.colours.name(colour));
        instance_name(name, &Vec::from_iter(self.plans[transition].variables.iter().zip(key).map(bound)).join(","))
    }

    pub fn flow(&self, transition: usize, binding: &[Colour]) -> Result<Flow, TooLarge> {
        let mut flow = Flow::new();
        for Arc { kind, place, tokens, .. } in &self.net.transitions[transition].arcs {
            self.net.colours.each(tokens, binding, |colour, count| {
                let total = &mut flow.entry((*place, colour)).or_default()[usize::from(*kind == ArcKind::Output)];
                *total = total.saturating_add(count);
            })?;
        }
        self.count(4 * flow.len());
        Ok(flow)
    }

    fn count(&self, tries: usize) {
        self.tries.set(self.tries.get() + tries as u64);
    }

    fn passes(&self, tests: &Tests, tokens: &[Bag], binding: &[Colour]) -> Result<bool, TooLarge> {
        let mut passes = true;
        self.count(1 + tests.guards.len());
        for guard in &tests.guards {
            passes = passes && self.net.colours.holds(guard, binding)?;
        }
        for arc in &tests.inputs {
            if passes {
                self.net.colours.each(&arc.tokens, binding, |colour, count| {
                    self.count(1);
                    passes &= tokens[arc.place].get(&colour) >= Some(&count);
                })?;
            }
        }
        Ok(passes)
    }

    fn bind(&self, wanted: &Wanted, level: usize, binding: &mut [Colour], visit: Visit) -> Result<bool, TooLarge> {
        let plan = &self.plans[wanted.transition];
        (self.tries.get() <= wanted.limit).then_some(()).ok_or(TooLarge)?;
        if !self.passes(&plan.tests[level], wanted.tokens, binding)? {
            return Ok(true);
        }
        let Some(&variable) = plan.variables.get_index(level) else { return visit(binding) };
        let suggested = self.suggested(plan, level, wanted.tokens, binding);
        let all = || self.net.colours.all(&self.net.variables[variable].1).ok().map(|bag| bag.into_keys().collect());
        let colours =
            suggested.as_ref().or_else(|| self.domains[variable].get_or_init(all).as_ref()).ok_or(TooLarge)?;
        let first = wanted.salt.map_or(0, |salt| (mix(salt ^ variable as u64) >> 32) as usize % colours.len().max(1));
        for colour in colours[first..].iter().chain(&colours[..first]) {
            binding[variable].clone_from(colour);
            if !self.bind(wanted, level + 1, binding, visit)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The colours that the tokens of the emptiest input leave for the next variable, if that is the shorter list.
    fn suggested(&self, plan: &Plan, level: usize, tokens: &[Bag], binding: &[Colour]) -> Option<Vec<Colour>> {
        let (variable, sets) = (plan.variables[level], &self.net.colours.sets);
        let sort = &self.net.variables[variable].1;
        let has = |pattern: &'_ Pattern| pattern.parts.iter().find(|part| part.0 == variable).map(|part| part.1);
        let having = plan.patterns.iter().filter_map(|pattern| Some((pattern, has(pattern)?)));
        let (pattern, offset) = having.min_by_key(|it| tokens[it.0.place].len())?;
        let there = &tokens[pattern.place];
        (there.len() < sort.iter().fold(1, |size: usize, &set| size.saturating_mul(sets[set].len())).div_ceil(2))
            .then_some(())?;
        self.count(there.len() / 4);
        let bound =
            Vec::from_iter(pattern.parts.iter().filter(|part| plan.variables.get_index_of(&part.0) < Some(level)));
        let fitting =
            there.keys().filter(|colour| bound.iter().all(|part| colour[part.1..].starts_with(&binding[part.0])));
        let mut colours = Vec::from_iter(fitting.map(|colour| Colour::from(&colour[offset..][..sort.len()])));
        colours.sort_unstable();
        colours.dedup();
        Some(colours)
    }
}
