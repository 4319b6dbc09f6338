//! The symmetries of a coloured net, and with them its symbolic reachability graph (Chiola, Dutheillet, Franceschinis and
//! Haddad, 1993), which has one marking for each class.
//!
//! Each basic set is split into parts whose colours can be swapped, or else is tried for rotations. Symmetries are tested
//! on the expansion, so it makes no difference how the net is written. Colours that a guard, an arc, the initial marking
//! or a condition tells apart fall into different parts, and the others stay symmetric.
//!
//! Invariant: each member of the group maps the transitions, the initial marking and each condition to themselves.

mod canonical;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use cverify_checker::symbolic::Linear;
use cverify_model::system::CounterRule;
use cverify_model::{BinaryOp, Budget, Expr, Kind, Stop, VarId};
use num_bigint::BigUint;
use rustc_hash::FxHashSet;

use crate::coloured::{Atom, Coloured};
use crate::net::Net;

pub struct Group {
    coloured: Arc<Coloured>,
    /// The colours of each part are permuted in every way. None has fewer than two.
    parts: Vec<Vec<Atom>>,
    /// Sets that are rotated, each by the multiples of so many positions.
    rotations: Vec<(usize, usize)>,
    sizes: Vec<usize>,
}

/// A condition in a form that does not depend on the order of its parts.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Form {
    All(BTreeSet<Form>),
    Not(Box<Form>),
    AtMostZero(BTreeMap<VarId, i128>, i128),
    /// Not linear, so only its own places may stand in it.
    Other(Expr, Vec<VarId>),
}

fn form(condition: Expr, truth: bool, image: &dyn Fn(VarId) -> VarId) -> Form {
    let negated = |form| if let Form::Not(inner) = form { *inner } else { Form::Not(Box::new(form)) };
    let (own, is_negated) = match condition.kind() {
        Kind::Not(inner) => return form(inner, !truth, image),
        Kind::Binary(op @ (BinaryOp::And | BinaryOp::Or), ..) => {
            let conjunction = if op == BinaryOp::And { condition } else { !condition };
            (
                Form::All(conjunction.conjuncts().into_iter().map(|part| form(part, true, image)).collect()),
                op == BinaryOp::Or,
            )
        }
        _ => match Linear::of_comparison(condition, &|_| (0, u32::MAX.into())) {
            Some(sums) => {
                let sum = |it: Linear| {
                    Form::AtMostZero(it.weights.into_iter().map(|term| (image(term.0), term.1)).collect(), it.constant)
                };
                (Form::All(sums.into_iter().map(sum).collect()), false)
            }
            None => (Form::Other(condition, condition.variables().into_iter().map(image).collect()), false),
        },
    };
    if truth == is_negated { negated(own) } else { own }
}

struct Tester<'a> {
    net: &'a Net,
    coloured: &'a Coloured,
    rules: FxHashSet<&'a CounterRule>,
    /// By place, the rules that touch it; and by colour, its places.
    touching: Vec<Vec<&'a CounterRule>>,
    places: BTreeMap<Atom, Vec<usize>>,
    conditions: Vec<(Expr, Form)>,
    budget: &'a Budget,
}

impl Tester<'_> {
    /// Whether the map, which moves just these colours, is a symmetry.
    fn admits(&self, moved: &[Atom], map: impl Fn(Atom) -> Atom) -> Result<bool, Stop> {
        let mut images = BTreeMap::new();
        for &place in moved.iter().filter_map(|atom| self.places.get(atom)).flatten() {
            self.budget.spend(1)?;
            let (family, colour) = &self.coloured.instances[place];
            match self.coloured.instances.get_index_of(&(*family, colour.iter().copied().map(&map).collect())) {
                Some(image) if self.net.places[image].tokens == self.net.places[place].tokens => {
                    images.insert(VarId::new(place), VarId::new(image))
                }
                _ => return Ok(false),
            };
        }
        let image = |place: VarId| images.get(&place).copied().unwrap_or(place);
        fn mapped<T: Copy>(map: &BTreeMap<VarId, T>, image: impl Fn(VarId) -> VarId) -> BTreeMap<VarId, T> {
            map.iter().map(|(&place, &value)| (image(place), value)).collect()
        }
        for CounterRule { tests, effects, resets } in images.keys().flat_map(|&place| &self.touching[place]) {
            self.budget.spend(1 + tests.len() as u64 / 4)?;
            if !self.rules.contains(&CounterRule {
                tests: mapped(tests, image),
                effects: mapped(effects, image),
                resets: resets.clone(),
            }) {
                return Ok(false);
            }
        }
        self.budget.spend(self.conditions.iter().map(|it| u64::from(it.0.size())).sum())?;
        Ok(self.conditions.iter().all(|(condition, own)| form(*condition, true, &image) == *own))
    }
}

impl Group {
    /// The symmetries of the expansion that keep these conditions. `None` if it has none.
    pub fn of(
        net: &Net,
        coloured: &Arc<Coloured>,
        conditions: &[Expr],
        budget: &Budget,
    ) -> Result<Option<Group>, Stop> {
        let (mut touching, mut places) = (vec![Vec::new(); net.places.len()], BTreeMap::<_, Vec<_>>::new());
        for transition in &net.transitions {
            for place in BTreeSet::from_iter(transition.arcs().map(|arc| arc.1)) {
                touching[place].push(&transition.rule);
            }
        }
        for (place, (_, colour)) in coloured.instances.iter().enumerate() {
            colour.iter().for_each(|&atom| places.entry(atom).or_default().push(place));
        }
        let conditions = conditions.iter().map(|&it| (it, form(it, true, &|place| place))).collect();
        let rules = net.transitions.iter().map(|transition| &transition.rule).collect();
        let tester = Tester { net, coloured, rules, touching, places, conditions, budget };
        let mut group =
            Group { coloured: coloured.clone(), parts: Vec::new(), rotations: Vec::new(), sizes: coloured.set_sizes() };
        for (set, size) in group.sizes.clone().into_iter().enumerate() {
            let atoms = Vec::from_iter(tester.places.keys().copied().filter(|atom| atom.set == set));
            let mut parts: Vec<Vec<Atom>> = Vec::new();
            'atoms: for &atom in &atoms {
                for part in &mut parts {
                    if tester.admits(&[part[0], atom], swap(part[0], atom))? {
                        part.push(atom);
                        continue 'atoms;
                    }
                }
                parts.push(vec![atom]);
            }
            let may_rotate = parts.len() == size;
            group.parts.extend(parts.into_iter().filter(|part| part.len() > 1));
            for step in (1..size).filter(|step| may_rotate && size % step == 0) {
                let rotate = |atom: Atom| {
                    if atom.set == set { Atom { set, position: (atom.position + step) % size } } else { atom }
                };
                if tester.admits(&atoms, rotate)? {
                    group.rotations.push((set, step));
                    break;
                }
            }
        }
        Ok(Some(group).filter(|group| !group.parts.is_empty() || !group.rotations.is_empty()))
    }

    pub fn order(&self) -> BigUint {
        let rotations = self.rotations.iter().map(|&(set, step)| self.sizes[set] / step);
        self.parts.iter().flat_map(|part| 1..=part.len()).chain(rotations).map(BigUint::from).product()
    }
}

fn swap(one: Atom, other: Atom) -> impl Fn(Atom) -> Atom {
    move |atom| {
        if atom == one {
            other
        } else if atom == other {
            one
        } else {
            atom
        }
    }
}
