//! Static variable orders: puts items that a step uses together near each other.
//!
//! The heuristic is FORCE (Aloul, Markov and Sakallah): every item moves to the mean of the centres of its groups.

use crate::tuning::symbolic::MOST_ROUNDS;

/// The sum of the groups' extents, given each item's position.
pub fn total_span(groups: &[Vec<usize>], position: &[usize]) -> usize {
    let span = |group: &Vec<usize>| {
        let positions = group.iter().map(|&item| position[item]);
        positions.clone().max().unwrap_or(0) - positions.min().unwrap_or(0)
    };
    groups.iter().map(span).sum()
}

/// Each item's position in an order.
pub fn positions(order: &[usize]) -> Vec<usize> {
    let mut position = vec![0; order.len()];
    order.iter().enumerate().for_each(|(at, &item)| position[item] = at);
    position
}

/// An order of the same items whose total span is no greater.
pub fn force(groups: &[Vec<usize>], mut order: Vec<usize>) -> Vec<usize> {
    let mut position = positions(&order);
    let mut best = (total_span(groups, &position), order.clone());
    for _ in 0..MOST_ROUNDS {
        let mut pull = vec![(0.0, 0.0); order.len()];
        for group in groups.iter().filter(|group| group.len() > 1) {
            let centre = group.iter().map(|&item| position[item]).sum::<usize>() as f64 / group.len() as f64;
            for &item in group.iter() {
                pull[item] = (pull[item].0 + centre, pull[item].1 + 1.0);
            }
        }
        let wanted = |item: usize| if pull[item].1 > 0.0 { pull[item].0 / pull[item].1 } else { position[item] as f64 };
        order.sort_by(|&left, &right| wanted(left).total_cmp(&wanted(right)));
        if std::mem::replace(&mut position, positions(&order)) == position {
            break;
        }
        let span = total_span(groups, &position);
        if span < best.0 {
            best = (span, order.clone());
        }
    }
    best.1
}
