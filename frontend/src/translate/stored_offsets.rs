//! Members that keep where another member lies, as the tables of intrusive containers do.
//!
//! Moving a pointer by an unknown number of bytes blurs all members of its object. Where every store to a member is the
//! same distance between a struct and a member of it, a move by that member is expected to go so far. That is a guess,
//! which each such move checks when it runs.

use rustc_hash::FxHashMap;

use super::walk;
use crate::ir::{Expr, Function, Instruction, MemoryRef, Program, TempId, Text};

/// The tag of its struct, and its name.
type Member = (Text, Text);
/// `None` for a member that is given other values too.
type Distances = FxHashMap<Member, Option<i64>>;

pub fn expect(program: &mut Program) {
    let mut distances = Distances::default();
    for function in &program.functions {
        let definitions = Definitions::of(function);
        for instruction in walk::instructions(function) {
            if let Instruction::Store(place, value) = instruction
                && let Some(member) = member(place)
            {
                let new = definitions.distance(value);
                distances.entry(member).and_modify(|known| *known = known.filter(|_| *known == new)).or_insert(new);
            }
        }
    }
    if distances.values().all(Option::is_none) {
        return;
    }
    for function in &mut program.functions {
        let before = function.clone();
        let definitions = Definitions::of(&before);
        for expr in function.blocks.iter_mut().flat_map(walk::expressions_mut) {
            walk::rewrite(expr, &mut |expr| {
                if let Expr::Index { index, stride: 1, length: None, .. } = expr
                    && let Some(bytes) = definitions.expected(index, &distances)
                {
                    **index = Expr::Expected(index.clone(), bytes);
                }
            });
        }
    }
}

fn member(place: &MemoryRef) -> Option<Member> {
    place.record.clone().zip(place.member.clone())
}

/// Of the temporaries that are set once.
struct Definitions<'a>(FxHashMap<TempId, Option<&'a Expr>>);

impl<'a> Definitions<'a> {
    fn of(function: &'a Function) -> Self {
        let mut all = FxHashMap::default();
        for instruction in walk::instructions(function) {
            if let Instruction::Set(temp, value) = instruction {
                let may_be_circular = walk::nodes([value]).any(|it| matches!(it, Expr::Temp(read) if read >= temp));
                let first = (!may_be_circular).then_some(value);
                all.entry(*temp).and_modify(|known| *known = None).or_insert(first);
            }
        }
        Self(all)
    }

    fn origin(&self, expr: &'a Expr) -> &'a Expr {
        match expr {
            Expr::Resize { value, .. } => self.origin(value),
            Expr::Temp(temp) => self.0.get(temp).copied().flatten().map_or(expr, |value| self.origin(value)),
            _ => expr,
        }
    }

    fn distance(&self, value: &'a Expr) -> Option<i64> {
        let Expr::Distance(to, from) = self.origin(value) else { return None };
        let Expr::Offset(base, bytes) = &**to else { return None };
        let is_same = match (self.origin(base), self.origin(from)) {
            (Expr::Load(one), Expr::Load(other)) => {
                (walk::root(&one.address), &one.member) == (walk::root(&other.address), &other.member)
            }
            (Expr::Temp(one), Expr::Temp(other)) => one == other,
            _ => false,
        };
        is_same.then_some(*bytes)
    }

    fn expected(&self, index: &Expr, distances: &Distances) -> Option<i64> {
        match Definitions::origin(self, index) {
            Expr::Negate(value) => self.expected(value, distances)?.checked_neg(),
            Expr::Load(place) => *distances.get(&member(place)?)?,
            _ => None,
        }
    }
}
