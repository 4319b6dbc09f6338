//! Structural reduction for safety: a smaller net that reaches a bad marking exactly when the given one does.
//!
//! It drops transitions that can never fire or cannot help toward the goal, and merges a transition with those before
//! or after it where the goal cannot see the marking between them (Berthelot's agglomerations). Each transition of the
//! result stands for a firing sequence of the original.

use std::collections::BTreeSet;

use cverify_model::{Budget, EdgeId, Expr, Goal, Run, Sort, Step, Stop, VarId};

use crate::net::{ArcKind, Net, Transition};
use crate::tuning::LONGEST_SEQUENCE;

pub struct Reduced {
    pub net: Net,
    pub goal: Goal,
    sequences: Vec<Vec<usize>>,
}

impl Reduced {
    /// The same run in the original net.
    pub fn expand(&self, run: &Run) -> Run {
        let expand = |step: &Step| {
            let (sequence, process) = (&self.sequences[step.edge], step.process);
            sequence.iter().map(move |&original| Step { process, edge: EdgeId::new(original), inputs: Vec::new() })
        };
        Run { steps: run.steps.iter().flat_map(expand).collect(), ..Run::default() }
    }
}

struct Merged {
    transition: Transition,
    sequence: Vec<usize>,
}

struct Reducer<'a> {
    net: &'a Net,
    is_deadlock: bool,
    is_observed: Vec<bool>,
    /// The goal does not see the place, and tokens there only ever enable.
    is_plain: Vec<bool>,
    steps: Vec<Merged>,
}

pub fn reduce(net: &Net, goal: Goal, budget: &Budget) -> Result<Reduced, Stop> {
    let mut is_observed = vec![false; net.places.len()];
    if let Goal::State(bad) = goal {
        bad.variables().into_iter().for_each(|place| is_observed[place] = true);
    }
    let is_plain =
        net.monotone_places().into_iter().zip(&is_observed).map(|(monotone, seen)| monotone && !seen).collect();
    let steps = net
        .transitions
        .iter()
        .enumerate()
        .map(|(number, it)| Merged { transition: it.clone(), sequence: vec![number] });
    let mut reducer =
        Reducer { net, is_deadlock: goal == Goal::Deadlock, is_observed, is_plain, steps: steps.collect() };
    loop {
        let before = reducer.steps.len();
        budget.spend(4 * (before + net.places.len()) as u64)?;
        reducer.drop_dead();
        if !reducer.is_deadlock {
            reducer.drop_useless();
        }
        reducer.agglomerate();
        if reducer.steps.len() == before {
            return Ok(reducer.finish(goal));
        }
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
    fn by_place<I: Iterator<Item = VarId>>(&self, places: impl Fn(&Merged) -> I) -> Vec<Vec<usize>> {
        let mut steps = vec![Vec::new(); self.net.places.len()];
        for (number, step) in self.steps.iter().enumerate() {
            places(step).for_each(|place| steps[place].push(number));
        }
        steps
    }

    fn testers(&self) -> Vec<Vec<usize>> {
        self.by_place(|step| step.transition.rule.tests.clone().into_keys())
    }

    fn changers(&self) -> Vec<Vec<usize>> {
        self.by_place(|step| step.changes().collect::<Vec<_>>().into_iter())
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

    fn agglomerate(&mut self) {
        let (testers, changers) = (self.testers(), self.changers());
        // The lists go stale around a merge, so each step takes part in one at most.
        let mut is_touched = vec![false; testers.len()];
        let mut is_kept = vec![true; self.steps.len()];
        for place in VarId::range(testers.len()) {
            let takers = &testers[place];
            let givers: Vec<usize> = changers[place].iter().copied().filter(|step| !takers.contains(step)).collect();
            let of = |step: &usize| &self.steps[*step].transition;
            let passes_on = self.is_plain[place]
                && !is_touched[place]
                && self.net.places[place].tokens == 0
                && (takers.len() == 1 || givers.len() == 1)
                && takers.iter().all(|step| of(step).takes(place) == 1 && of(step).effect(place) == -1)
                && givers.iter().all(|step| of(step).effect(place) == 1)
                && takers.iter().chain(&givers).all(|&step| self.steps[step].sequence.len() <= LONGEST_SEQUENCE / 2);
            let (gone, others, is_before) = match (&givers[..], &takers[..]) {
                _ if !passes_on => continue,
                (_, &[taker]) if self.can_hurry(taker) => (taker, &givers[..], false),
                (&[giver], _) if self.can_wait(giver, place, &testers) => (giver, &takers[..], true),
                _ => continue,
            };
            for &step in others.iter().chain([&gone]) {
                self.steps[step].transition.arcs().for_each(|(_, place, _)| is_touched[place] = true);
            }
            for &other in others {
                let (first, second) = if is_before { (gone, other) } else { (other, gone) };
                self.steps[other] = self.steps[first].then(&self.steps[second]);
            }
            is_kept[gone] = false;
        }
        self.keep(is_kept);
    }

    fn is_invisible(&self, step: &Merged) -> bool {
        step.changes().all(|place| self.is_plain[place])
    }

    /// The step needs one place alone and only gives to others, so it may as well fire at once.
    fn can_hurry(&self, step: usize) -> bool {
        self.steps[step].transition.rule.tests.len() == 1 && self.is_invisible(&self.steps[step])
    }

    /// The step gives to this place alone and has no rival for what it takes, so it can wait until the last moment.
    fn can_wait(&self, step: usize, place: VarId, testers: &[Vec<usize>]) -> bool {
        let rule = &self.steps[step].transition.rule;
        !self.is_deadlock
            && self.is_invisible(&self.steps[step])
            && rule.effects.iter().all(|(&other, &effect)| other == place || effect < 0)
            && rule.tests.keys().all(|&tested| self.is_plain[tested] && testers[tested] == [step])
    }

    /// Drops the places that nothing tests or observes.
    fn finish(self, goal: Goal) -> Reduced {
        let tested: BTreeSet<VarId> =
            self.steps.iter().flat_map(|it| it.transition.rule.tests.keys().copied()).collect();
        let mut net = Net { name: self.net.name.clone(), ..Net::default() };
        let mut keep = |(id, place): (VarId, &crate::Place)| {
            (self.is_observed[id] || tested.contains(&id)).then(|| VarId::push(&mut net.places, place.clone()))
        };
        let numbers: Vec<Option<VarId>> = VarId::enumerate(&self.net.places).map(&mut keep).collect();
        // Effects are read as signed numbers, and a merged one can outgrow a narrowed place.
        for (&place, effect) in self.steps.iter().flat_map(|it| &it.transition.rule.effects) {
            let is_too_narrow = effect.unsigned_abs() >> (self.net.places[place].sort.width() - 1) != 0;
            if let Some(kept) = numbers[place].filter(|_| is_too_narrow && self.is_plain[place]) {
                net.places[kept].sort = Sort::Bits(64);
            }
        }
        fn renumber<T>(map: &mut std::collections::BTreeMap<VarId, T>, numbers: &[Option<VarId>]) {
            *map = std::mem::take(map).into_iter().filter_map(|(place, it)| Some((numbers[place]?, it))).collect();
        }
        let mut sequences = Vec::new();
        for Merged { mut transition, sequence } in self.steps {
            renumber(&mut transition.rule.tests, &numbers);
            renumber(&mut transition.rule.effects, &numbers);
            renumber(&mut transition.rule.resets, &numbers);
            net.transitions.push(transition);
            sequences.push(sequence);
        }
        let goal = match goal {
            Goal::State(bad) => {
                Goal::State(bad.substitute(|leaf| Some(Expr::var(numbers[leaf.as_var()?]?, leaf.sort()))))
            }
            other => other,
        };
        Reduced { net, goal, sequences }
    }
}
