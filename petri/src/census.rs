//! Counts a net's markings one at a time, or one class at a time.

use cverify_model::Budget;
use indexmap::IndexSet;
use num_bigint::BigUint;
use rustc_hash::FxBuildHasher;

use crate::game::{Circuit, Game, Halt, Rules, State};
use crate::net::Net;
use crate::symmetry::Group;

/// A count under way. All but `markings` and `has_deadlock` are about the markings that stand for the classes.
pub struct Census<'a> {
    game: Game<'a>,
    group: Option<(&'a Group, BigUint)>,
    found: IndexSet<State, FxBuildHasher>,
    pub classes: usize,
    pub markings: BigUint,
    pub has_deadlock: bool,
    /// By place, and by transition.
    pub bounds: Vec<u32>,
    pub firings: Vec<u64>,
}

impl<'a> Census<'a> {
    pub fn new(net: &'a Net, group: Option<&'a Group>) -> Result<Census<'a>, Halt> {
        let game = Game::new(Circuit::new(net), group.map_or(Rules::Plain, Rules::Symmetric))?;
        let (found, group) = (IndexSet::from_iter([game.start]), group.map(|group| (group, group.order())));
        let (bounds, firings) = (vec![0; net.places.len()], vec![0; net.transitions.len()]);
        Ok(Census { game, group, found, classes: 0, markings: BigUint::ZERO, has_deadlock: false, bounds, firings })
    }

    /// Goes on from where the last budget stopped.
    pub fn finish(&mut self, budget: &Budget) -> Result<(), Halt> {
        while let Some(&state) = self.found.get_index(self.classes) {
            self.game.pay(budget)?;
            self.game.go(state)?;
            for step in self.game.tokens.enabled.clone() {
                self.found.insert(self.game.successor(step)?);
                self.firings[step as usize] += 1;
            }
            let tokens = &mut self.game.tokens;
            tokens.ticks += 10 + tokens.marking.len() as u64 / 32 + 5 * tokens.enabled.len() as u64;
            self.bounds.iter_mut().zip(&tokens.marking).for_each(|(bound, &count)| *bound = count.max(*bound));
            self.has_deadlock |= tokens.enabled.is_empty();
            self.classes += 1;
            match &self.group {
                Some((group, order)) => self.markings += order / group.canonical(&tokens.marking, &mut tokens.ticks).1,
                None => self.markings += 1u8,
            }
        }
        Ok(())
    }
}
