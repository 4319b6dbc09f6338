//! Structural reduction: a smaller net on which a query has the same answer.
//!
//! For any query it drops transitions that can never fire and places that never hold one back. Unless the query counts
//! steps, it merges a transition with those before or after it where the query cannot see the marking between them
//! (Berthelot's agglomerations). For reachability it also drops what cannot help toward the goal.
//!
//! Invariant: each transition of the result stands for a firing sequence of the original.

use std::collections::BTreeMap;

use cverify_model::{Budget, Ctl, Expr, Goal, Query, Run, Stop, VarId};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::game::{Circuit, Move, Tokens, run_of};
use crate::net::{ArcKind, Net, Transition};
use crate::tuning::LONGEST_SEQUENCE;

pub struct Reduced {
    pub net: Net,
    pub query: Query,
    /// For each place, the original one.
    pub origins: Vec<VarId>,
    /// For each original place that the query reads, its tokens in the reduced net.
    meanings: BTreeMap<VarId, Expr>,
    sequences: Vec<Vec<Move>>,
    /// Some transitions fire only once they are needed, so they may be enabled where the reduced net is dead.
    has_delays: bool,
}

impl Reduced {
    /// A condition on places that the query reads, in the reduced net.
    pub fn adopt(&self, condition: Expr) -> Expr {
        condition.substitute_variables(|place| self.meanings.get(&place).copied())
    }

    /// The same run in the original net.
    pub fn expand(&self, original: &Net, run: &Run) -> Run {
        let (stem, cycle) = run.steps.split_at(run.lasso.map_or(run.steps.len(), |lasso| lasso.start));
        let [mut stem, cycle] =
            [stem, cycle].map(|steps| Vec::from_iter(steps.iter().flat_map(|it| &self.sequences[it.edge]).copied()));
        let is_dead = self.query == Query::Safety(Goal::Deadlock) || (run.lasso.is_some() && cycle.is_empty());
        if is_dead && self.has_delays {
            let (mut tokens, mut changes) = (Tokens::new(Circuit::new(original)), Vec::new());
            for position in 0.. {
                stem.extend(tokens.enabled.first().filter(|_| position == stem.len()));
                if stem.get(position).is_none_or(|&step| !tokens.changes(step, &mut changes)) {
                    break;
                }
                tokens.set(&changes);
            }
        }
        run_of(&stem, run.lasso.map(|_| &cycle[..]))
    }
}

/// What of the net's behaviour the query depends on, from the least to the most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kept {
    Markings,
    Runs,
    Choices,
    Steps,
}

struct Merged {
    transition: Transition,
    sequence: Vec<Move>,
}

struct Reducer<'a> {
    net: &'a Net,
    kept: Kept,
    is_observed: Vec<bool>,
    /// The query does not see the place, and tokens there only ever enable.
    is_plain: Vec<bool>,
    steps: Vec<Merged>,
    has_delays: bool,
}

/// For a query without fairness.
pub fn reduce(net: &Net, query: &Query, budget: &Budget) -> Result<Reduced, Stop> {
    let mut is_observed = vec![false; net.places.len()];
    query.atoms().into_iter().flat_map(Expr::variables).for_each(|place| is_observed[place] = true);
    let is_plain =
        net.monotone_places().into_iter().zip(&is_observed).map(|(monotone, seen)| monotone && !seen).collect();
    let kept = match query {
        Query::Ctl(formula) if asks_only_what_is_reached(formula) => Kept::Markings,
        Query::Ctl(formula) if formula.uses_next() => Kept::Steps,
        Query::Ltl(formula) if formula.uses_next() => Kept::Steps,
        Query::Ctl(_) => Kept::Choices,
        Query::Ltl(_) | Query::Safety(Goal::Deadlock) => Kept::Runs,
        Query::Safety(_) => Kept::Markings,
    };
    let step = |(number, it): (Move, &Transition)| Merged {
        transition: Transition { rule: it.rule.clone(), ..Transition::default() },
        sequence: vec![number],
    };
    let steps = (0..).zip(&net.transitions).map(step).collect();
    let mut reducer = Reducer { net, kept, is_observed, is_plain, steps, has_delays: false };
    loop {
        let before = reducer.steps.len();
        budget.spend((2 * before + net.places.len() / 4) as u64)?;
        reducer.drop_dead();
        if kept == Kept::Markings {
            reducer.drop_useless();
        }
        reducer.drop_redundant_places();
        reducer.drop_repeats();
        let has_merged = kept < Kept::Steps && reducer.agglomerate();
        if !has_merged && reducer.steps.len() == before {
            return Ok(reducer.finish(query));
        }
    }
}

fn asks_only_what_is_reached(formula: &Ctl) -> bool {
    match formula {
        Ctl::Atom(_) | Ctl::Not(_) | Ctl::And(..) | Ctl::Or(..) => {
            formula.operands().into_iter().all(asks_only_what_is_reached)
        }
        _ => formula.as_reachability().is_some(),
    }
}

impl Merged {
    fn changes(&self) -> impl Iterator<Item = VarId> + '_ {
        self.transition.rule.effects.keys().chain(self.transition.rule.resets.keys()).copied()
    }

    /// This step and then the other, which must change only what is plain, or follow one that does.
    fn then(&self, other: &Merged) -> Merged {
        let mut transition = self.transition.clone();
        for (kind, place, weight) in other.transition.arcs() {
            match kind {
                ArcKind::Input => {
                    // What the first step leaves behind need not be there beforehand.
                    let needed = weight.saturating_add_signed(-self.transition.effect(place));
                    let test = transition.rule.tests.entry(place).or_default();
                    test.at_least = test.at_least.max(needed);
                }
                ArcKind::Inhibitor => transition.connect(kind, place, weight),
                ArcKind::Output => {}
            }
        }
        let rule = &mut transition.rule;
        other
            .transition
            .rule
            .effects
            .iter()
            .for_each(|(&place, effect)| *rule.effects.entry(place).or_default() += effect);
        rule.resets.extend(&other.transition.rule.resets);
        rule.effects.retain(|_, effect| *effect != 0);
        rule.tests.retain(|_, test| *test != Default::default());
        Merged { transition, sequence: [&self.sequence[..], &other.sequence].concat() }
    }
}

impl Reducer<'_> {
    /// For each place, the steps that the function lists it for.
    fn by_place<'s, I: Iterator<Item = VarId>>(&'s self, places: impl Fn(&'s Merged) -> I) -> Vec<Vec<usize>> {
        let mut steps = vec![Vec::new(); self.net.places.len()];
        for (number, step) in self.steps.iter().enumerate() {
            places(step).for_each(|place| steps[place].push(number));
        }
        steps
    }

    fn testers(&self) -> Vec<Vec<usize>> {
        self.by_place(|step| step.transition.rule.tests.keys().copied())
    }

    fn changers(&self) -> Vec<Vec<usize>> {
        self.by_place(Merged::changes)
    }

    fn keep(&mut self, is_kept: Vec<bool>) {
        let mut is_kept = is_kept.into_iter();
        self.steps.retain(|_| is_kept.next() == Some(true));
    }

    /// Drops the steps that need more tokens on some place than it ever has.
    fn drop_dead(&mut self) {
        let testers = self.testers();
        let (mut may_grow, mut may_fire) = (vec![false; testers.len()], vec![false; self.steps.len()]);
        let mut pending: Vec<usize> = (0..self.steps.len()).collect();
        while let Some(number) = pending.pop() {
            let step = &self.steps[number];
            let suffices =
                |&place: &VarId| may_grow[place] || step.transition.takes(place) <= self.net.places[place].tokens;
            if !may_fire[number] && step.transition.rule.tests.keys().all(suffices) {
                may_fire[number] = true;
                for place in step.changes().filter(|&place| step.transition.effect(place) >= 0) {
                    if !std::mem::replace(&mut may_grow[place], true) {
                        pending.extend(&testers[place]);
                    }
                }
            }
        }
        self.keep(may_fire);
    }

    /// Keeps the steps that change what the goal sees, and those that may help a kept one to fire.
    fn drop_useless(&mut self) {
        let changers = self.changers();
        let (mut is_needed, mut is_useful) = (self.is_observed.clone(), vec![false; self.steps.len()]);
        let mut pending: Vec<VarId> = VarId::range(is_needed.len()).filter(|&place| is_needed[place]).collect();
        while let Some(place) = pending.pop() {
            for &number in &changers[place] {
                let transition = &self.steps[number].transition;
                let helps = !self.is_plain[place] || transition.effect(place) > 0;
                if helps && !std::mem::replace(&mut is_useful[number], true) {
                    let tested = transition.rule.tests.keys().copied();
                    pending.extend(tested.filter(|&tested| !std::mem::replace(&mut is_needed[tested], true)));
                }
            }
        }
        self.keep(is_useful);
    }

    /// Drops the arcs of a plain place that never holds a step back: since it never has fewer tokens than at the start,
    /// or than another place with the same arcs.
    fn drop_redundant_places(&mut self) {
        let mut columns = vec![Vec::new(); self.net.places.len()];
        for (number, step) in self.steps.iter().enumerate() {
            step.transition.arcs().for_each(|(kind, place, weight)| columns[place].push((number, kind, weight)));
        }
        let mut places = Vec::from_iter(VarId::range(columns.len()).filter(|&place| !columns[place].is_empty()));
        places.sort_by_key(|&place| (self.net.places[place].tokens, self.is_plain[place]));
        let (mut seen, is_reset) = (FxHashSet::default(), self.net.reset_places());
        for place in places.into_iter().filter(|&place| !is_reset[place]) {
            let is_met = |&(step, ..): &(usize, _, _)| {
                let transition = &self.steps[step].transition;
                transition.effect(place) >= 0 && transition.takes(place) <= self.net.places[place].tokens
            };
            if (!seen.insert(&columns[place]) || columns[place].iter().all(is_met)) && self.is_plain[place] {
                for &(step, ..) in &columns[place] {
                    let rule = &mut self.steps[step].transition.rule;
                    rule.tests.remove(&place);
                    rule.effects.remove(&place);
                }
            }
        }
    }

    fn drop_repeats(&mut self) {
        let mut shortest = FxHashMap::default();
        for (number, step) in self.steps.iter().enumerate() {
            let known = shortest.entry(&step.transition.rule).or_insert(number);
            *known = if step.sequence.len() < self.steps[*known].sequence.len() { number } else { *known };
        }
        let mut is_kept = vec![false; self.steps.len()];
        for number in shortest.into_values() {
            is_kept[number] = true;
        }
        self.keep(is_kept);
    }

    /// Replaces the steps that give to a place and those that take from it with their pairs. False if it merged none.
    fn agglomerate(&mut self) -> bool {
        let (testers, changers) = (self.testers(), self.changers());
        // The lists go stale around a merge, so each step takes part in one at most.
        let mut is_touched = vec![false; testers.len()];
        let mut is_kept = vec![true; self.steps.len()];
        for place in VarId::range(testers.len()).filter(|&it| self.is_plain[it] && self.net.places[it].tokens == 0) {
            let (takers, of) = (&testers[place], |step: &usize| &self.steps[*step].transition);
            let givers = Vec::from_iter(changers[place].iter().copied().filter(|step| of(step).takes(place) == 0));
            let passes_on = !is_touched[place]
                && (1..=givers.len() + takers.len()).contains(&(givers.len() * takers.len()))
                && takers.iter().all(|step| of(step).takes(place) == 1 && of(step).effect(place) == -1)
                && givers.iter().all(|step| of(step).effect(place) == 1)
                && takers.iter().chain(&givers).all(|&step| self.steps[step].sequence.len() <= LONGEST_SEQUENCE / 2);
            // Among several takers, hurrying would make the choice earlier than the net does.
            let hurries =
                || (takers.len() == 1 || self.kept < Kept::Choices) && takers.iter().all(|&it| self.can_hurry(it));
            let waits = || {
                (givers.len() == 1 || self.kept == Kept::Markings)
                    && givers.iter().all(|&it| self.can_wait(it, place, &testers))
            };
            if !passes_on || !(hurries() || waits()) {
                continue;
            }
            self.has_delays |= !hurries();
            for &step in givers.iter().chain(takers) {
                self.steps[step].transition.arcs().for_each(|(_, place, _)| is_touched[place] = true);
                is_kept[step] = false;
            }
            for (&giver, &taker) in givers.iter().flat_map(|giver| takers.iter().map(move |taker| (giver, taker))) {
                self.steps.push(self.steps[giver].then(&self.steps[taker]));
                is_kept.push(true);
            }
        }
        self.keep(is_kept);
        is_touched.contains(&true)
    }

    fn is_invisible(&self, step: &Merged) -> bool {
        step.changes().all(|place| self.is_plain[place])
    }

    /// The step needs one place alone and only gives to others, so it may as well fire at once.
    fn can_hurry(&self, step: usize) -> bool {
        self.steps[step].transition.rule.tests.len() == 1 && self.is_invisible(&self.steps[step])
    }

    /// The step gives to this place alone, and what it needs stays there for it, so it can wait until the last moment.
    fn can_wait(&self, step: usize, place: VarId, testers: &[Vec<usize>]) -> bool {
        let (transition, is_for_markings) = (&self.steps[step].transition, self.kept == Kept::Markings);
        // A run that would have fired it can set its tokens aside, whoever else wants them.
        let stays = |&tested: &VarId| testers[tested] == [step] || (is_for_markings && transition.gives(tested) == 0);
        self.is_invisible(&self.steps[step])
            && (is_for_markings || transition.rule.effects.len() > 1)
            && transition.rule.effects.iter().all(|(&other, &effect)| other == place || effect < 0)
            && transition.rule.tests.keys().all(|tested| self.is_plain[*tested] && stays(tested))
    }

    /// Drops the places that nothing tests, unless the query reads them and they change.
    fn finish(self, query: &Query) -> Reduced {
        let (testers, changers, places) = (self.testers(), self.changers(), &self.net.places);
        let is_kept = |&it: &VarId| !testers[it].is_empty() || (self.is_observed[it] && !changers[it].is_empty());
        let origins = Vec::from_iter(VarId::range(places.len()).filter(is_kept));
        let number = |place: VarId| origins.binary_search(&place).ok().map(VarId::new);
        let meaning = |place: VarId| match number(place) {
            Some(kept) => Expr::var(kept, places[place].sort),
            None => Expr::constant(places[place].tokens.into(), places[place].sort),
        };
        let meanings =
            VarId::range(places.len()).filter(|&it| self.is_observed[it]).map(|it| (it, meaning(it))).collect();
        fn renumber<T>(map: &mut BTreeMap<VarId, T>, number: impl Fn(VarId) -> Option<VarId>) {
            *map = std::mem::take(map).into_iter().filter_map(|(place, it)| Some((number(place)?, it))).collect();
        }
        let (mut net, mut sequences) =
            (Net { places: origins.iter().map(|&it| places[it].clone()).collect(), ..Net::default() }, Vec::new());
        for Merged { mut transition, sequence } in self.steps {
            renumber(&mut transition.rule.tests, number);
            renumber(&mut transition.rule.effects, number);
            renumber(&mut transition.rule.resets, number);
            net.transitions.push(transition);
            sequences.push(sequence);
        }
        let reduced = Reduced { net, query: query.clone(), origins, meanings, sequences, has_delays: self.has_delays };
        Reduced { query: query.map_atoms(&mut |atom| reduced.adopt(atom)), ..reduced }
    }
}
