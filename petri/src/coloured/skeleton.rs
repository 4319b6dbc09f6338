//! A coloured net without its colours, which stands for it where the expansion is too large.
//!
//! Each place counts its tokens of all colours. Each transition also reads a flag, a place that says whether some binding
//! is enabled; only a search that knows the colours can keep that right.
//!
//! Invariant: outside the loose places, every firing of the coloured net changes the counts as its transition here does.

use cverify_model::VarId;

use super::Colouring;
use super::term::Term;
use crate::net::{ArcKind, Family, MOST_TOKENS, Net, Place};

/// The fewest and the most tokens of a term, under any binding.
fn tokens(net: &Colouring, term: &Term) -> (u64, u64) {
    let join = |terms: &[Term], first, both: fn(u64, u64) -> u64| {
        terms.iter().map(|it| tokens(net, it)).fold((first, first), |all, own| (both(all.0, own.0), both(all.1, own.1)))
    };
    match term {
        Term::Constant(bag) => [bag.values().copied().fold(0, u64::saturating_add); 2].into(),
        Term::Variable(_) => (1, 1),
        Term::Shift(term, _) => tokens(net, term),
        Term::Tuple(parts) => join(parts, 1, u64::saturating_mul),
        Term::Times(factor, term) => <[u64; 2]>::from(tokens(net, term)).map(|it| it.saturating_mul(*factor)).into(),
        Term::Sum(terms) => join(terms, 0, u64::saturating_add),
        Term::Difference(left, right) => {
            let (whole, part) = (tokens(net, left), tokens(net, right));
            let is_within = part.1 <= of_every_colour(net, left);
            (whole.0.saturating_sub(part.1), if is_within { whole.1.saturating_sub(part.0) } else { whole.1 })
        }
    }
}

/// How many tokens the term surely has of every colour of its sort.
fn of_every_colour(net: &Colouring, term: &Term) -> u64 {
    match term {
        Term::Constant(bag) => {
            let sizes = bag.keys().next().into_iter().flatten().map(|atom| net.colours.sets[atom.set].len());
            bag.values().copied().min().filter(|_| sizes.fold(1, usize::saturating_mul) == bag.len()).unwrap_or(0)
        }
        Term::Times(factor, term) => of_every_colour(net, term).saturating_mul(*factor),
        Term::Sum(terms) => terms.iter().map(|it| of_every_colour(net, it)).fold(0, u64::saturating_add),
        _ => 0,
    }
}

/// The skeleton and its loose places: the flags, and those whose arcs carry more tokens under some bindings than under
/// others. `None` if there are too many tokens.
pub fn skeleton(names: &Net, net: &Colouring) -> Option<(Net, Vec<VarId>)> {
    let (mut skeleton, mut loose) = (names.clone(), Vec::new());
    let family =
        |number, id: &String, name: &String| Family { id: id.clone(), name: name.clone(), members: vec![number] };
    skeleton.coloured_places =
        names.places.iter().enumerate().map(|(number, it)| family(number, &it.id, &it.name)).collect();
    for (place, (_, marking)) in skeleton.places.iter_mut().zip(&net.places) {
        place.tokens = Some(marking.values().copied().fold(0, u64::saturating_add)).filter(|&it| it <= MOST_TOKENS)?;
    }
    for (transition, own) in skeleton.transitions.iter_mut().zip(&net.transitions) {
        for arc in &own.arcs {
            let (fewest, most) = Some(tokens(net, &arc.tokens)).filter(|it| it.1 <= MOST_TOKENS)?;
            transition.connect(arc.kind, VarId::new(arc.place), fewest);
            loose.extend((fewest < most).then_some(VarId::new(arc.place)));
        }
        let flag = VarId::push(&mut skeleton.places, Place::new(format!("enabled({})", transition.name), 1));
        for kind in [ArcKind::Input, ArcKind::Output] {
            transition.connect(kind, flag, 1);
        }
        loose.push(flag);
    }
    Some((skeleton, loose))
}
