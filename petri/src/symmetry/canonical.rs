//! The one marking that stands for a class, by individualisation and refinement (McKay, "Practical graph isomorphism").
//!
//! Colours get labels from the tokens that they are in, until no label splits any more. Colours with one label that can
//! be swapped without changing the marking go in any order. Otherwise each is singled out in turn, and the least result wins.
//!
//! Invariant: labels depend on the marking's shape alone, so symmetric markings have the same results to choose from.

use num_bigint::BigUint;
use rustc_hash::FxHashMap;

use super::{Group, swap};
use crate::coloured::Atom;
use crate::game::mix;

/// A way to rename the colours: the marking that it gives, and the new names of those that were singled out.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Leaf(Vec<(u32, u32)>, Vec<usize>);

/// The least leaf, and how many renamings give it.
type Least = (Leaf, BigUint);

struct Labeller<'a> {
    group: &'a Group,
    marking: &'a [u32],
    /// The colours of all parts, one part after the other, with their positions in that list.
    atoms: &'a [Atom],
    numbers: &'a FxHashMap<Atom, usize>,
    /// By set, the positions that it is rotated by.
    turns: &'a [usize],
    /// Each marked place with a label for what no permutation changes, and its colours that are permuted.
    tokens: Vec<(usize, u64, smallvec::SmallVec<[usize; 3]>)>,
    ticks: u64,
}

fn keep_least(least: &mut Option<Least>, (leaf, ways): Least) {
    match least {
        Some(known) if known.0 == leaf => known.1 += ways,
        Some(known) if known.0 < leaf => {}
        _ => *least = Some((leaf, ways)),
    }
}

impl Group {
    /// The marking that stands for this one's class, and the number of symmetries that leave it as it is.
    pub fn canonical(&self, marking: &[u32], ticks: &mut u64) -> (Vec<u32>, BigUint) {
        let atoms = self.parts.concat();
        let numbers = atoms.iter().copied().zip(0..).collect();
        let (mut turns, mut least) = (vec![0; self.sizes.len()], None);
        loop {
            let mut labeller = Labeller {
                group: self,
                marking,
                atoms: &atoms,
                numbers: &numbers,
                turns: &turns,
                tokens: Vec::new(),
                ticks: 50,
            };
            keep_least(&mut least, labeller.least());
            *ticks += labeller.ticks + marking.len() as u64 / 4;
            let turn = |&(set, step): &(usize, usize)| {
                turns[set] = (turns[set] + step) % self.sizes[set];
                turns[set] != 0
            };
            if !self.rotations.iter().any(turn) {
                break;
            }
        }
        let ((Leaf(marked, _), ways), mut marking) =
            (least.expect("one rotation has been tried"), vec![0; marking.len()]);
        for (place, tokens) in marked {
            marking[place as usize] = tokens;
        }
        (marking, ways)
    }

    /// The place with its colours renamed.
    fn image(&self, place: usize, rename: impl Fn(Atom) -> Atom) -> usize {
        let instances = &self.coloured.instances;
        let renamed =
            instances.get_index(place).map(|(family, colour)| (*family, colour.iter().copied().map(rename).collect()));
        renamed.map_or(place, |it| instances.get_index_of(&it).expect("a symmetry maps places to places"))
    }
}

impl Labeller<'_> {
    fn turned(&self, Atom { set, position }: Atom) -> Atom {
        Atom { set, position: (position + self.turns[set]) % self.group.sizes[set] }
    }

    fn least(&mut self) -> Least {
        for (place, &count) in self.marking.iter().enumerate().filter(|it| *it.1 > 0) {
            let (family, colour) =
                self.group.coloured.instances.get_index(place).map_or((0, &[][..]), |it| (it.0, &it.1));
            let fixed =
                |&atom: &Atom| if self.numbers.contains_key(&atom) { 0 } else { 1 + self.turned(atom).position as u64 };
            let label = colour
                .iter()
                .map(fixed)
                .fold(mix((family as u64) << 32 | u64::from(count)), |label, own| mix(label ^ own));
            self.tokens.push((
                place,
                label,
                colour.iter().filter_map(|atom| self.numbers.get(atom).copied()).collect(),
            ));
        }
        let parts = self.group.parts.iter().enumerate().flat_map(|(number, part)| part.iter().map(move |_| number));
        self.search(parts.map(|part| (part, 0)).collect(), &mut Vec::new(), false)
    }

    /// Returns the colours in the order of their labels, each of which starts with its part.
    fn refine(&mut self, labels: &mut [(usize, u64)]) -> Vec<usize> {
        let (mut order, mut cells) = (Vec::from_iter(0..labels.len()), 0);
        loop {
            self.ticks += 2 * (self.tokens.len() + labels.len()) as u64;
            let mut sums = vec![0u64; labels.len()];
            for (_, label, atoms) in &self.tokens {
                let whole =
                    atoms.iter().fold(*label, |whole, &atom| mix(whole ^ mix(labels[atom].0 as u64) ^ labels[atom].1));
                (1..)
                    .zip(atoms)
                    .for_each(|(position, &atom)| sums[atom] = sums[atom].wrapping_add(mix(whole ^ position)));
            }
            labels.iter_mut().zip(sums).for_each(|(label, sum)| label.1 = mix(mix(label.1) ^ sum));
            order.sort_by_key(|&atom| labels[atom]);
            let before =
                std::mem::replace(&mut cells, order.chunk_by(|&one, &next| labels[one] == labels[next]).count());
            if cells <= before || cells == labels.len() {
                return order;
            }
        }
    }

    fn are_twins(&mut self, one: usize, other: usize) -> bool {
        self.ticks += self.tokens.len() as u64 / 2 + 20;
        let mut having = self.tokens.iter().filter(|it| it.2.contains(&one) || it.2.contains(&other));
        having.all(|it| {
            self.marking[self.group.image(it.0, swap(self.atoms[one], self.atoms[other]))] == self.marking[it.0]
        })
    }

    /// If it `is_hasty`, it follows only the first choice.
    fn search(&mut self, mut labels: Vec<(usize, u64)>, path: &mut Vec<usize>, is_hasty: bool) -> Least {
        let order = self.refine(&mut labels);
        let cells = || order.chunk_by(|&one, &next| labels[one] == labels[next]);
        let Some(cell) = cells().find(|cell| !cell[1..].iter().all(|&other| self.are_twins(cell[0], other))) else {
            return (self.leaf(&order, path), cells().flat_map(|cell| 2..=cell.len()).map(BigUint::from).product());
        };
        // Each choice that has been followed, with its first leaf and its result. An equal first leaf shows a symmetry.
        let (mut tried, mut least): (Vec<(usize, Leaf, Least)>, _) = (Vec::new(), None);
        for &atom in &cell[..if is_hasty { 1 } else { cell.len() }] {
            let mut finer = labels.clone();
            finer[atom].1 = mix(!finer[atom].1);
            path.push(atom);
            let known = match tried.iter().position(|it| self.are_twins(it.0, atom)) {
                Some(twin) => twin,
                None => {
                    let first = self.search(finer.clone(), path, true);
                    tried.iter().position(|it| it.1 == first.0).unwrap_or_else(|| {
                        tried.push((
                            atom,
                            first.0.clone(),
                            if is_hasty { first } else { self.search(finer, path, false) },
                        ));
                        tried.len() - 1
                    })
                }
            };
            path.pop();
            keep_least(&mut least, tried[known].2.clone());
        }
        least.expect("a cell has a colour")
    }

    fn leaf(&mut self, order: &[usize], path: &[usize]) -> Leaf {
        self.ticks += 6 * self.tokens.len() as u64;
        let mut names = vec![0; order.len()];
        order.iter().enumerate().for_each(|(name, &atom)| names[atom] = name);
        let rename =
            |atom: Atom| self.numbers.get(&atom).map_or_else(|| self.turned(atom), |&it| self.atoms[names[it]]);
        let mut marked =
            Vec::from_iter(self.tokens.iter().map(|it| (self.group.image(it.0, rename) as u32, self.marking[it.0])));
        marked.sort_unstable();
        Leaf(marked, path.iter().map(|&atom| names[atom]).collect())
    }
}
