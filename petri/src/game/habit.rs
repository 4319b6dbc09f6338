//! Ways to choose the next transition. No one way finds everything, so each run draws its own.

use fastrand::Rng;

use super::circuit::Signal;
use super::mix;
use super::needs::Needs;
use super::tokens::Tokens;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Order {
    Any,
    /// By fixed random priorities, which soon closes a cycle or empties a place.
    Ranked,
    /// The one that became enabled last, which follows one token far; or first, which moves all alike.
    Newest,
    Oldest,
    /// The same one while it is enabled, which moves a heap of tokens.
    Again,
    /// Toward a goal.
    Directed,
}

#[derive(Clone, Copy)]
pub struct Habit {
    pub order: Order,
    pub salt: u64,
    /// In so many of 256 choices it takes any transition.
    lapses: u8,
    last: Option<u32>,
}

impl Habit {
    pub const ANY: Habit = Habit { order: Order::Any, salt: 0, lapses: 0, last: None };

    pub fn random(rng: &mut Rng) -> Habit {
        use Order::*;
        let order = [Any, Any, Ranked, Ranked, Ranked, Newest, Oldest, Again, Directed, Directed, Directed, Directed]
            [rng.usize(..12)];
        Habit { order, salt: rng.u64(..), lapses: [0, 0, 4, 48][rng.usize(..4)], last: None }
    }

    /// `None` in a dead marking.
    pub fn choose(
        &mut self,
        tokens: &mut Tokens,
        needs: &mut Needs,
        goal: Option<Signal>,
        rng: &mut Rng,
    ) -> Option<u32> {
        let any = rng.choice(&tokens.enabled).copied()?;
        let order = if rng.u8(..) < self.lapses { Order::Any } else { self.order };
        let scans = matches!(order, Order::Ranked | Order::Newest | Order::Oldest);
        tokens.ticks += 2 + if scans { tokens.enabled.len() as u64 / 4 } else { 0 };
        let (enabled, salt) = (tokens.enabled.iter().copied(), self.salt);
        let chosen = match order {
            Order::Any => None,
            Order::Ranked => enabled.max_by_key(|&it| mix(salt ^ u64::from(it))),
            Order::Newest => enabled.max_by_key(|&it| tokens.since[it as usize]),
            Order::Oldest => enabled.min_by_key(|&it| tokens.since[it as usize]),
            Order::Again => self.last.filter(|&last| tokens.missing[last as usize] == 0),
            Order::Directed => {
                // Going round in circles is broken by turning to another part of the goal.
                self.salt ^= u64::from(salt & 2 == 0 && rng.u8(..16) == 0) * (rng.u64(..) << 2);
                goal.filter(|&goal| !tokens.holds(goal)).and_then(|goal| needs.nearest(tokens, goal, salt, rng.u64(..)))
            }
        };
        Some(*self.last.insert(chosen.unwrap_or(any)))
    }
}
