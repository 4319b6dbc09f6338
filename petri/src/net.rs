//! Nets, and their models and systems.

use std::collections::BTreeSet;

use cverify_model::system::CounterRule;
use cverify_model::{
    Action, DeadEnds, Edge, Expr, Goal, LocationId, LocationKind, Model, Node, NodeKind, Notation, Process, Scope,
    Sort, Span, System, VarId, Variable,
};

/// The most tokens of an initial marking, and the greatest weight. No search then fills a 64-bit counter.
pub const MOST_TOKENS: u64 = (1 << 31) - 1;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Net {
    pub name: String,
    pub places: Vec<Place>,
    pub transitions: Vec<Transition>,
    /// Of the coloured net that this one is the expansion of. Only the net that a file gives has any.
    pub coloured_places: Vec<Family>,
    pub coloured_transitions: Vec<Family>,
}

/// A coloured place or transition, with the numbers of its instances.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Family {
    pub id: String,
    pub name: String,
    pub members: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    pub id: String,
    /// What results call it.
    pub name: String,
    pub tokens: u64,
    /// Of its variable in a model.
    pub sort: Sort,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Transition {
    pub id: String,
    pub name: String,
    pub span: Span,
    /// Its variables are the numbers of places.
    pub rule: CounterRule,
}

/// An arc, seen from its transition.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ArcKind {
    Input,
    Output,
    Inhibitor,
}

impl Place {
    pub fn new(name: impl Into<String>, tokens: u64) -> Place {
        let name = name.into();
        Place { id: name.clone(), name, tokens, sort: Sort::Bits(64) }
    }
}

impl Transition {
    pub fn new(name: impl Into<String>) -> Transition {
        let name = name.into();
        Transition { id: name.clone(), name, ..Transition::default() }
    }

    /// Parallel arcs add up.
    pub fn connect(&mut self, kind: ArcKind, place: VarId, weight: u64) {
        let rule = &mut self.rule;
        if kind == ArcKind::Inhibitor {
            let below = &mut rule.tests.entry(place).or_default().below;
            *below = Some(below.map_or(weight, |known| known.min(weight)));
            return;
        }
        if kind == ArcKind::Input && weight > 0 {
            rule.tests.entry(place).or_default().at_least += weight;
        }
        let effect = rule.effects.remove(&place).unwrap_or(0);
        let effect = if kind == ArcKind::Input { effect - weight as i64 } else { effect + weight as i64 };
        rule.effects.extend((effect != 0).then_some((place, effect)));
    }

    /// The tokens that it needs on a place.
    pub fn takes(&self, place: VarId) -> u64 {
        self.rule.tests.get(&place).map_or(0, |test| test.at_least)
    }

    pub fn effect(&self, place: VarId) -> i64 {
        self.rule.effects.get(&place).copied().unwrap_or(0)
    }

    pub fn gives(&self, place: VarId) -> u64 {
        self.takes(place).saturating_add_signed(self.effect(place))
    }

    pub fn arcs(&self) -> impl Iterator<Item = (ArcKind, VarId, u64)> + '_ {
        let (tests, effects) = (&self.rule.tests, &self.rule.effects);
        let places = tests.keys().chain(effects.keys().filter(|place| !tests.contains_key(place)));
        places.flat_map(|&place| {
            let moving = [(ArcKind::Input, place, self.takes(place)), (ArcKind::Output, place, self.gives(place))];
            let below = tests.get(&place).and_then(|test| test.below);
            moving.into_iter().filter(|arc| arc.2 > 0).chain(below.map(|weight| (ArcKind::Inhibitor, place, weight)))
        })
    }
}

impl Net {
    pub fn tokens(&self, place: VarId) -> Expr {
        Expr::var(place, self.places[place].sort)
    }

    /// The name and the tokens of each place, with all colours together.
    pub fn totals(&self) -> Vec<(String, Expr)> {
        match &self.coloured_places[..] {
            [] => VarId::enumerate(&self.places).map(|(id, place)| (place.name.clone(), self.tokens(id))).collect(),
            families => families.iter().map(|family| (family.name.clone(), self.total(family))).collect(),
        }
    }

    pub(crate) fn total(&self, places: &Family) -> Expr {
        let counts = Vec::from_iter(places.members.iter().map(|&place| self.tokens(VarId::new(place))));
        balanced(&counts, |left, right| left + right).unwrap_or(Expr::bits(0, 64))
    }

    pub(crate) fn is_any_enabled(&self, transitions: &[usize]) -> Expr {
        let conditions = BTreeSet::from_iter(transitions.iter().map(|&it| self.is_enabled(&self.transitions[it])));
        balanced(&Vec::from_iter(conditions), Expr::or).unwrap_or(Expr::bool(false))
    }

    /// The condition on a marking.
    pub fn meets(&self, goal: Goal) -> Expr {
        match goal {
            Goal::State(bad) => bad,
            Goal::Deadlock => !Expr::any(self.transitions.iter().map(|transition| self.is_enabled(transition))),
            Goal::Error | Goal::Race | Goal::Leak => Expr::bool(false),
        }
    }

    pub fn is_enabled(&self, transition: &Transition) -> Expr {
        Expr::all(transition.rule.tests.iter().flat_map(|(&place, test)| {
            let is_below = |limit: u64| self.tokens(place).ult(Expr::constant(limit.into(), self.places[place].sort));
            // `n <= tokens < n` would fold to false, from which the checkers cannot read the rule back.
            let (at_least, below) = match test.below {
                Some(below) if below == test.at_least || below == 0 => (test.at_least.max(2), Some(1)),
                below => (test.at_least, below),
            };
            [!is_below(at_least)].into_iter().chain(below.map(is_below))
        }))
    }

    /// Variables are numbered as places, and edges as transitions.
    pub fn to_system(&self) -> System {
        let variable = |place: &Place| Variable {
            initial: Some(Expr::constant(place.tokens.into(), place.sort)),
            ..Variable::new(&place.name, place.sort, Scope::Global)
        };
        let edge = |transition: &Transition| {
            let constant = |place: VarId, value| Expr::constant(value, self.places[place].sort);
            let sums = transition.rule.effects.iter();
            let sums = sums.map(|(&place, &change)| (place, self.tokens(place) + constant(place, change as u128)));
            let resets = transition.rule.resets.iter().map(|(&place, &value)| (place, constant(place, value.into())));
            let assignments = sums.chain(resets).collect();
            Edge { guard: self.is_enabled(transition), assignments, ..Edge::new(LocationId(0), LocationId(0)) }
        };
        let process = Process {
            name: "net".into(),
            nodes: vec![Node { kind: NodeKind::Waiting, ..Node::default() }],
            edges: self.transitions.iter().map(edge).collect(),
            ..Process::default()
        };
        let variables = self.places.iter().map(variable).collect();
        System { variables, processes: vec![process], dead_ends: DeadEnds::Stop, ..System::default() }
    }

    /// Token counts are signed there, so that a property may subtract them.
    pub fn to_model(&self, file: &str) -> Model {
        let mut model = Model { files: vec![file.into()], ..self.to_system().to_model() };
        model.variables.iter_mut().for_each(|variable| variable.notation = Notation::Signed);
        for (step, transition) in model.procedures[0].transitions.iter_mut().zip(&self.transitions) {
            (step.name, step.span) = (Some(transition.name.clone()), transition.span);
        }
        model
    }

    /// The net that a model is, if it is one. Variables that observe firings become places that transitions reset.
    pub fn of_model(model: &Model) -> Option<Net> {
        let ([procedure], [_]) = (&model.procedures[..], &model.processes[..]) else { return None };
        let [location] = &procedure.locations[..] else { return None };
        let is_net = model.dead_ends == DeadEnds::Stop
            && location.kind == LocationKind::Waiting
            && location.faults.is_empty()
            && procedure.transitions.iter().all(|step| matches!(step.action, Action::None) && step.inputs.is_empty());
        let edge = |step: &cverify_model::Transition| Edge {
            guard: step.guard,
            assignments: step.assignments.clone(),
            optional: step.optional,
            ..Edge::new(step.from, step.to)
        };
        let mut system = System { variables: model.variables.clone(), ..Net::default().to_system() };
        system.processes[0].edges = procedure.transitions.iter().map(edge).collect();
        let rules = system.counter_rules().filter(|_| is_net)?;
        let place = |variable: &Variable| {
            let tokens = variable.initial?.as_const()? as u64;
            Some(Place { sort: variable.sort, ..Place::new(&variable.name, tokens) })
        };
        let transition = |(step, rule): (&cverify_model::Transition, CounterRule)| {
            Some(Transition { span: step.span, rule, ..Transition::new(step.name.as_ref()?) })
        };
        Some(Net {
            name: procedure.name.clone(),
            places: model.variables.iter().map(place).collect::<Option<_>>()?,
            transitions: procedure.transitions.iter().zip(rules).map(transition).collect::<Option<_>>()?,
            ..Net::default()
        })
    }

    /// The same net with no more bits for a place than its bound needs, which keeps stored markings small.
    pub fn narrowed(&self, bounds: &[u64]) -> Net {
        let mut greatest = bounds.to_vec();
        for (_, place, weight) in self.transitions.iter().flat_map(Transition::arcs) {
            // Effects are read as signed numbers.
            greatest[place] = greatest[place].max(2 * weight);
        }
        let mut net = self.clone();
        for (place, greatest) in net.places.iter_mut().zip(greatest).filter(|(place, _)| place.sort != Sort::Bool) {
            place.sort = Sort::Bits((greatest.max(2).ilog2() + 1).min(place.sort.width()));
        }
        net
    }

    /// A condition on a net with the same places, over this one's variables.
    pub fn adopt(&self, condition: Expr) -> Expr {
        condition.substitute(|leaf| {
            let own = self.tokens(leaf.as_var()?);
            Some(if own.sort() == leaf.sort() { own } else { own.zero_extend(leaf.width()) })
        })
    }

    /// For each place, whether transitions set it to constants. No linear reasoning holds for those.
    pub(crate) fn reset_places(&self) -> Vec<bool> {
        let mut is_reset = vec![false; self.places.len()];
        self.transitions.iter().flat_map(|it| it.rule.resets.keys()).for_each(|&place| is_reset[place] = true);
        is_reset
    }

    /// For each place, whether more tokens there can only enable more.
    pub(crate) fn monotone_places(&self) -> Vec<bool> {
        let mut is_monotone: Vec<bool> = self.reset_places().into_iter().map(|is_reset| !is_reset).collect();
        for (&place, test) in self.transitions.iter().flat_map(|transition| &transition.rule.tests) {
            is_monotone[place] &= test.below.is_none();
        }
        is_monotone
    }
}

/// Joins the parts as a balanced tree, so that a long list does not nest deeply.
pub(crate) fn balanced<T: Clone>(parts: &[T], join: fn(T, T) -> T) -> Option<T> {
    let (left, right) = parts.split_at(parts.len() / 2);
    if left.is_empty() { right.first().cloned() } else { Some(join(balanced(left, join)?, balanced(right, join)?)) }
}
