//! On one core, a shared scalar that is wider than the processor's word is read and written a word at a time.
//!
//! A compiler may go up or down through the words, so each access does either.

use cverify_model::{Expr, Sort};

use super::cells::aims;
use super::offsets::Length;
use super::path::Path;
use super::translator::Translator;
use crate::ir::{self, Atomicity, Instruction, MemoryRef, Scalar, TempId};

impl Translator<'_> {
    fn is_torn(&self, place: &MemoryRef) -> bool {
        let (facts, path) = (self.facts, Path::to_scalar(place, self.facts.program.pointer_bits));
        let is_wide = path.piece.width * 8 > facts.program.target.word_bits().into();
        let is_whole = place.scalar == Scalar::Pointer || place.scalar == Scalar::Int(path.piece.width as u32 * 8);
        let is_library = |site| matches!(facts.points_to.site(site).origin, super::points_to::Origin::Object(it) if facts.library_statics.contains(&it));
        let is_shared = |aim: &super::cells::Aim| {
            let located = aim
                .locate(path.piece, Length::Known(path.piece.width))
                .filter(|_| !aim.site.is_foreign() && !is_library(aim.site));
            located.is_some_and(|cells| facts.cells.is_shared(aim.site, facts.cells.class(aim.site, cells)))
        };
        let is_users =
            !place.member.as_ref().is_some_and(|it| it.starts_with(ir::RESERVED)) && !self.builder.is_atomic();
        facts.options.has_one_core()
            && is_wide
            && is_whole
            && is_users
            && place.atomicity == Atomicity::Plain
            && aims(facts.points_to, &path).iter().any(is_shared)
    }

    /// For each word but the last, the kept mask of the bits that have been accessed once it has.
    fn progress(&mut self, bits: u32) -> Vec<Expr> {
        let is_upwards = self.operation(|this| {
            let choice = this.arbitrary(Sort::Bool);
            this.remember(choice, false)
        });
        let word = self.facts.program.target.word_bits();
        let mask =
            |done: u32| is_upwards.ite(Expr::bits((1 << done) - 1, bits), Expr::bits(u128::MAX << (bits - done), bits));
        (word..bits).step_by(word as usize).map(mask).collect()
    }

    fn merged(&self, done: Expr, first: Expr, rest: Expr) -> Expr {
        let done = done.substitute(|leaf| Some(self.builder.recall(leaf)));
        first.and(done).or(rest.and(!done))
    }

    fn load_in_parts(&mut self, result: TempId, value: &ir::Expr, scalar: Scalar) {
        let result = self.temporary(result);
        let masks = if let Scalar::Int(bits) = scalar { self.progress(bits) } else { vec![Expr::bool(true)] };
        self.operation(|this| {
            let first = this.value(value);
            this.builder.set(result, first);
        });
        for done in masks {
            self.operation(|this| {
                let (earlier, now) = (this.builder.recall(result), this.value(value));
                match scalar {
                    Scalar::Int(_) => this.builder.set(result, this.merged(done, earlier, now)),
                    _ => this.builder.give_up(
                        !earlier.equals(now),
                        "a pointer that an interrupt changes between its two bytes is not modelled",
                    ),
                }
            });
        }
    }

    /// Says whether the instruction is such an access, which it then has translated.
    pub fn access_in_parts(&mut self, instruction: &Instruction) -> bool {
        match instruction {
            Instruction::Set(result, value) => {
                // A load on one side of a condition has been set aside in this form.
                let loaded = if let ir::Expr::Select(_, then, _) = value { then } else { value };
                let ir::Expr::Load(place) = loaded else { return false };
                self.is_torn(place).then(|| self.load_in_parts(*result, value, place.scalar)).is_some()
            }
            Instruction::Store(place @ MemoryRef { scalar: Scalar::Int(bits), .. }, value) if self.is_torn(place) => {
                let whole = self.operation(|this| {
                    let value = this.value(value);
                    this.keep(value)
                });
                for done in self.progress(*bits) {
                    self.operation(|this| {
                        this.store(place, |this| {
                            let old = this.observed(|this| this.load(place));
                            this.merged(done, this.builder.recall(whole), old)
                        })
                    });
                }
                self.operation(|this| this.store(place, |this| this.builder.recall(whole)));
                true
            }
            _ => false,
        }
    }
}
