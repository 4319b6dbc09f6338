//! The token game, for searches that visit markings one at a time: of a plain net, of one marking for each class of
//! symmetric ones, or of a coloured net whose bindings are found as they are needed.

mod circuit;
mod habit;
mod needs;
mod store;
mod tokens;

use cverify_model::{Budget, EdgeId, Loop, Outcome, ProcessId, Run, Step, Stop};
use fastrand::Rng;

pub use circuit::{Circuit, Signal};
pub use habit::{Habit, Order};
use needs::Needs;
pub use store::State;
use store::Store;
pub use tokens::Tokens;

use crate::coloured::{Coloured, Firings};
use crate::net::Net;
use crate::symmetry::Group;
use crate::tuning::{MOST_INSTANCES, MOST_TREE_NODES, TICKS_PER_WORK};

/// A transition, or a binding of a coloured one.
pub type Move = u32;

#[derive(Clone, Copy, Default)]
pub enum Rules<'a> {
    #[default]
    Plain,
    Symmetric(&'a Group),
    /// The net is the skeleton of this one.
    Coloured(&'a Coloured),
}

/// What a search has found.
#[derive(Clone)]
pub struct Answer {
    pub outcome: Outcome,
    /// The net that its run is a run of, if that is not the one that was searched. It has that one's places first.
    pub instance: Option<Net>,
}

impl From<Outcome> for Answer {
    fn from(outcome: Outcome) -> Answer {
        Answer { outcome, instance: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Halt {
    #[error(transparent)]
    Stopped(#[from] Stop),
    #[error("a condition is not linear in the tokens")]
    NotLinear,
    #[error("the markings, their tokens or their bindings are too many to follow")]
    TooLarge,
}

pub struct Game<'a> {
    pub tokens: Tokens,
    pub start: State,
    /// Where `tokens` is, unless it has been stepped since.
    at: Option<State>,
    store: Store,
    needs: Needs,
    group: Option<&'a Group>,
    firings: Option<Firings<'a>>,
    has_resets: bool,
    changes: Vec<(u32, u32)>,
    paid: u64,
}

/// Scatters the bits of a number.
pub fn mix(word: u64) -> u64 {
    let product = u128::from(word ^ 0x2545_f491_4f6c_dd1d) * 0x9e37_79b9_7f4a_7c15;
    (product as u64 ^ (product >> 64) as u64).wrapping_mul(0xbf58_476d_1ce4_e5b9)
}

/// Luby's lengths for restarts, from number 1: each length gets the same share of the work.
pub fn luby(number: u64) -> u64 {
    let half = 1 << number.ilog2();
    if number == 2 * half - 1 { half } else { luby(number - half + 1) }
}

/// `cycle` is empty where a dead marking stays.
pub fn run_of(stem: &[Move], cycle: Option<&[Move]>) -> Run {
    let step = |&transition: &Move| Step { process: ProcessId(0), edge: EdgeId(transition), inputs: Vec::new() };
    let steps = stem.iter().chain(cycle.into_iter().flatten()).map(step).collect();
    Run { steps, lasso: cycle.map(|_| Loop { start: stem.len(), recurrent: false }), ..Run::default() }
}

impl<'a> Game<'a> {
    pub fn new(circuit: Circuit<'a>, rules: Rules<'a>) -> Result<Game<'a>, Halt> {
        let net = circuit.net;
        let firings = if let Rules::Coloured(coloured) = rules {
            Some(Firings::new(coloured, net, &circuit.conditions))
        } else {
            None
        };
        let mut tokens = Tokens::new(circuit);
        let mut marking = match &firings {
            Some(firings) => firings.marking(&tokens),
            None => Vec::from_iter((0..).zip(tokens.marking.iter().copied())),
        };
        let mut store = Store::new(if firings.is_some() { MOST_INSTANCES } else { net.places.len() });
        let (start, needs, mut firings) = (store.changed(0, &mut marking), Needs::new(&tokens.wiring), firings);
        firings.iter_mut().try_for_each(|firings| firings.set(&[], &mut tokens))?;
        let group = if let Rules::Symmetric(group) = rules { Some(group) } else { None };
        let has_resets = net.reset_places().contains(&true);
        Ok(Game { tokens, start, at: Some(start), store, needs, group, firings, has_resets, changes: marking, paid: 0 })
    }

    pub fn ticks(&self) -> u64 {
        self.tokens.ticks + self.store.ticks
    }

    /// Call it after every few steps.
    #[inline]
    pub fn pay(&mut self, budget: &Budget) -> Result<(), Halt> {
        let owed = (self.ticks() - self.paid) / TICKS_PER_WORK;
        if owed < 128 {
            return Ok(());
        }
        self.paid = self.ticks();
        budget.spend(owed)?;
        if self.store.size() > MOST_TREE_NODES { Err(Halt::TooLarge) } else { Ok(()) }
    }

    pub fn go(&mut self, state: State) -> Result<(), Halt> {
        match self.at.replace(state) {
            Some(at) if at == state => return Ok(()),
            Some(at) => self.store.differences(at, state, &mut self.changes),
            None => {
                let now = self.store_afresh();
                self.store.differences(now, state, &mut self.changes);
            }
        }
        self.apply()
    }

    fn store_afresh(&mut self) -> State {
        let plain = || Vec::from_iter((0..).zip(self.tokens.marking.iter().copied()));
        self.store.changed(0, &mut self.firings.as_ref().map_or_else(plain, |it| it.marking(&self.tokens)))
    }

    fn apply(&mut self) -> Result<(), Halt> {
        match &mut self.firings {
            Some(firings) => firings.set(&self.changes, &mut self.tokens),
            None => {
                self.tokens.set(&self.changes);
                Ok(())
            }
        }
    }

    fn list_changes(&mut self, step: Move) -> Result<(), Halt> {
        let fits = match &self.firings {
            Some(firings) => firings.changes(step, &self.tokens, &mut self.changes),
            None => self.tokens.changes(step, &mut self.changes),
        };
        if fits { Ok(()) } else { Err(Halt::TooLarge) }
    }

    /// Fires, and stores nothing.
    pub fn step(&mut self, step: Move) -> Result<(), Halt> {
        self.at = None;
        self.list_changes(step)?;
        self.apply()
    }

    /// The marking that firing would lead to, or that of its class.
    pub fn successor(&mut self, step: Move) -> Result<State, Halt> {
        self.list_changes(step)?;
        if let Some(group) = self.group {
            let mut next = self.tokens.marking.clone();
            self.changes.iter().for_each(|&(place, tokens)| next[place as usize] = tokens);
            let least = group.canonical(&next, &mut self.tokens.ticks).0;
            self.changes =
                (0..).zip(least).filter(|&(place, tokens)| self.tokens.marking[place as usize] != tokens).collect();
        }
        Ok(self.store.changed(self.at.expect("only a stored marking has stored successors"), &mut self.changes))
    }

    /// `None` in a dead marking.
    pub fn choose(&mut self, habit: &mut Habit, goal: Option<Signal>, rng: &mut Rng) -> Result<Option<Move>, Halt> {
        let chosen = habit.choose(&mut self.tokens, &mut self.needs, goal, rng);
        let (Some(firings), Some(first)) = (&mut self.firings, chosen) else { return Ok(chosen) };
        let salt = if habit.order == Order::Ranked { habit.salt } else { rng.u64(..) };
        let mut others = self.tokens.enabled.clone();
        others.sort_by_key(|&it| (it != first, mix(salt ^ u64::from(it))));
        Ok(firings.find(&others, salt, 1, &mut self.tokens)?.pop())
    }

    /// Adds the enabled moves, or just enough to keep a false `goal` reachable. False if they are too many to list.
    pub fn list_moves(&mut self, goal: Option<Signal>, most: usize, moves: &mut Vec<Move>) -> Result<bool, Halt> {
        match (&mut self.firings, goal.filter(|_| !self.has_resets)) {
            (Some(firings), _) => {
                let found = firings.find(&self.tokens.enabled.clone(), self.tokens.ticks, most, &mut self.tokens)?;
                moves.extend(&found);
                return Ok(found.len() < most);
            }
            (None, Some(goal)) => moves.extend(self.needs.stubborn(&mut self.tokens, goal).iter().rev()),
            (None, None) => moves.extend(&self.tokens.enabled),
        }
        Ok(true)
    }

    /// For each signal, the value that it has in every marking from here on, if that is plain to see.
    pub fn lasting(&mut self) -> impl Fn(Signal) -> Option<bool> + use<> {
        // A skeleton does not say what a binding can change.
        let changes = self.firings.is_none().then(|| needs::may_change(&mut self.tokens));
        let missing = self.tokens.missing.clone();
        move |signal| (!changes.as_ref()?[signal.gate()]).then(|| (missing[signal.gate()] == 0) != signal.is_negated())
    }

    /// Puts a run through stored markings in terms that the interpreter can replay.
    pub fn present(
        &mut self,
        stem: &[Move],
        cycle: Option<&[Move]>,
        outcome: impl FnOnce(Run) -> Outcome,
    ) -> Result<Answer, Halt> {
        if self.group.is_some() {
            let (stem, cycle) = self.concrete(stem, cycle)?;
            return Ok(outcome(run_of(&stem, cycle.as_deref())).into());
        }
        let Some(firings) = &self.firings else { return Ok(outcome(run_of(stem, cycle)).into()) };
        let (instance, run) = firings.instance(&self.tokens, run_of(stem, cycle))?;
        Ok(Answer { outcome: outcome(run), instance: Some(instance) })
    }

    /// The run through markings whose classes these moves go through. A cycle of classes may need several laps to close.
    fn concrete(&mut self, stem: &[Move], cycle: Option<&[Move]>) -> Result<(Vec<Move>, Option<Vec<Move>>), Halt> {
        let (mut classes, mut state) = (Vec::new(), self.start);
        for &step in stem.iter().chain(cycle.into_iter().flatten()) {
            self.go(state)?;
            state = self.successor(step)?;
            classes.push(state);
        }
        let (mut moves, mut laps) = (Vec::new(), indexmap::IndexMap::<State, usize>::new());
        state = self.start;
        let (before, round) = classes.split_at(stem.len());
        for (position, &class) in before.iter().chain(round.iter().cycle()).enumerate() {
            if position >= before.len() && (position - before.len()) % round.len() == 0 {
                let first = *laps.entry(state).or_insert(position);
                if first < position {
                    let cycle = moves.split_off(first);
                    return Ok((moves, Some(cycle)));
                }
            }
            self.go(state)?;
            let mut enabled = self.tokens.enabled.clone();
            enabled.sort_unstable();
            let step = enabled.into_iter().find(|&it| self.successor(it) == Ok(class)).ok_or(Halt::TooLarge)?;
            self.list_changes(step)?;
            state = self.store.changed(state, &mut self.changes);
            moves.push(step);
            (moves.len() < MOST_INSTANCES).then_some(()).ok_or(Halt::TooLarge)?;
        }
        Ok((moves, cycle.map(|_| Vec::new())))
    }
}
