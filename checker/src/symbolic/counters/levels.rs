//! Orders of the counters for saturation, the most promising first.
//!
//! Local search finds orders in which each rule spans few levels. They are then rated by how many independent linear
//! invariants cross each level, since a node must remember a partial sum of each (the i-Rank of Amparore, Ciardo,
//! Donatelli and Miner, 2019), and by how far the rules reach.

use std::collections::{BTreeMap, BTreeSet};

use cverify_model::system::CounterRule;

use crate::symbolic::meter::{Fallible, Meter};
use crate::symbolic::order::{force, positions, total_span};
use crate::tuning::symbolic::STARTS;

const PRIME: u64 = (1 << 31) - 1;

/// A row of the incidence matrix, modulo the prime, by ascending column.
type Row = Vec<(usize, u64)>;

/// Each order lists the counters from the lowest level up.
pub fn orders(rules: &[CounterRule], initial: &[u64], meter: &Meter) -> Fallible<Vec<Vec<usize>>> {
    let group = |rule: &CounterRule| -> Vec<usize> {
        let counters = rule.tests.keys().chain(rule.effects.keys()).chain(rule.resets.keys());
        counters.map(|counter| counter.index()).collect::<BTreeSet<_>>().into_iter().collect()
    };
    let groups: Vec<_> = rules.iter().map(group).collect::<BTreeSet<_>>().into_iter().collect();
    let mut rows = vec![Row::new(); initial.len()];
    for (column, rule) in rules.iter().enumerate() {
        for (counter, &effect) in rule.effects.iter().filter(|(_, effect)| **effect % PRIME as i64 != 0) {
            rows[counter.index()].push((column, effect.rem_euclid(PRIME as i64) as u64));
        }
    }
    let arcs: u64 = groups.iter().map(|group| group.len() as u64).sum();
    let given: Vec<usize> = (0..initial.len()).collect();
    let mut candidates = BTreeSet::from([given.clone()]);
    for seed in 0..STARTS.min(1 + 200_000 / (arcs + 1)) {
        meter.charge(40 * arcs)?;
        let start = if seed == 0 { given.clone() } else { traversal(&groups, initial.len(), seed) };
        let order = force(&groups, start);
        candidates.insert(shorten(&groups, order.clone(), seed, meter)?);
        candidates.insert(order);
    }
    let values = initial.iter().max().map_or(2.0, |&most| most.clamp(1, 16) as f64 + 1.0);
    let mut rated = Vec::new();
    for mut order in candidates {
        let position = positions(&order);
        let reach = total_span(&groups, &position) as f64 / groups.len().max(1) as f64;
        let crossing = meter.attempt(2_000_000, || crossing_invariants(&rows, &order, meter))?;
        let nodes = crossing.map_or(1e100, |ranks| ranks.into_iter().map(|rank| values.powi(rank.min(60))).sum());
        // Saturation is quicker where the rules start low.
        let ends = |group: &Vec<usize>| {
            let levels = group.iter().map(|&counter| position[counter]);
            levels.clone().min().unwrap_or(0) + levels.max().unwrap_or(0)
        };
        if groups.iter().map(ends).sum::<usize>() > groups.len() * order.len().saturating_sub(1) {
            order.reverse();
        }
        rated.push((nodes * (reach + 1.0).powi(2), order));
    }
    rated.sort_by(|left, right| left.0.total_cmp(&right.0));
    rated.dedup_by(|left, right| left.0 == right.0);
    let both_ways = |(_, order): (f64, Vec<usize>)| [order.clone(), order.into_iter().rev().collect()];
    Ok(rated.into_iter().flat_map(both_ways).collect())
}

fn memberships(groups: &[Vec<usize>], count: usize) -> Vec<Vec<usize>> {
    let mut memberships = vec![Vec::new(); count];
    for (index, group) in groups.iter().enumerate() {
        for &item in group.iter() {
            memberships[item].push(index);
        }
    }
    memberships
}

/// Grows an order from a random counter, always taking next one that completes the most rules and opens the fewest.
fn traversal(groups: &[Vec<usize>], count: usize, seed: u64) -> Vec<usize> {
    let mut rng = fastrand::Rng::with_seed(seed);
    let memberships = memberships(groups, count);
    let mut placed = vec![0; groups.len()];
    let mut pull: Vec<i64> = (0..count).map(|_| rng.i64(0..16)).collect();
    let mut waiting: BTreeSet<(i64, usize)> = pull.iter().copied().zip(0..).collect();
    let mut order = Vec::new();
    while let Some((_, item)) = waiting.pop_last() {
        order.push(item);
        for &group in &memberships[item] {
            placed[group] += 1;
            for &other in &groups[group] {
                if waiting.remove(&(pull[other], other)) {
                    let share = 4096 * placed[group] / (groups[group].len() * memberships[other].len());
                    pull[other] += share as i64;
                    waiting.insert((pull[other], other));
                }
            }
        }
    }
    order
}

/// Simulated annealing on the total span, by swaps of counters that are near each other.
fn shorten(groups: &[Vec<usize>], mut order: Vec<usize>, seed: u64, meter: &Meter) -> Fallible<Vec<usize>> {
    let mut rng = fastrand::Rng::with_seed(seed);
    let memberships = memberships(groups, order.len());
    let mut position = positions(&order);
    let arcs_of_a_swap = groups.iter().map(|group| 4 * group.len().pow(2)).sum::<usize>() / order.len().max(1);
    let swaps = (20 * order.len().pow(2)).min(4_000_000 / (arcs_of_a_swap + 8));
    let heat = memberships.iter().map(Vec::len).sum::<usize>() as f64 / order.len().max(1) as f64;
    for swap in 0..swaps {
        meter.charge(1 + arcs_of_a_swap as u64 / 64)?;
        let first = rng.usize(..order.len());
        let second = (first + rng.usize(1..8)).min(order.len() - 1);
        let items = [order[first], order[second]];
        let span = |position: &[usize]| -> usize {
            let touched = items.iter().flat_map(|&item| &memberships[item]);
            touched.map(|&group| total_span(&groups[group..=group], position)).sum()
        };
        let before = span(&position);
        position.swap(items[0], items[1]);
        let tolerance = -rng.f64().ln() * heat * (1.0 - swap as f64 / swaps as f64).powi(2);
        if span(&position) as f64 <= before as f64 + tolerance {
            order.swap(first, second);
        } else {
            position.swap(items[0], items[1]);
        }
    }
    Ok(order)
}

/// For each cut of the order, the number of independent invariants that need counters on both sides.
fn crossing_invariants(rows: &[Row], order: &[usize], meter: &Meter) -> Fallible<Vec<i32>> {
    let below = prefix_ranks(order.iter().map(|&counter| &rows[counter]), meter)?;
    let above = prefix_ranks(order.iter().rev().map(|&counter| &rows[counter]), meter)?;
    Ok(below.iter().zip(above.iter().rev()).map(|(lower, upper)| lower + upper - below[order.len()]).collect())
}

/// The rank of the first 0, 1, 2, ... rows.
fn prefix_ranks<'a>(rows: impl Iterator<Item = &'a Row>, meter: &Meter) -> Fallible<Vec<i32>> {
    let mut basis: BTreeMap<usize, Row> = BTreeMap::new();
    let mut ranks = vec![0];
    for row in rows {
        let mut row = row.clone();
        while let Some(pivot) = row.first().and_then(|(column, _)| basis.get(column)) {
            meter.charge(1 + (row.len() + pivot.len()) as u64 / 4)?;
            let scaled =
                |row: &Row, factor: u64| -> Row { row.iter().map(|it| (it.0, it.1 * factor % PRIME)).collect() };
            row = [scaled(&row, pivot[0].1), scaled(pivot, PRIME - row[0].1)].concat();
            row.sort_by_key(|entry| entry.0);
            let sums = row.chunk_by(|left, right| left.0 == right.0);
            let sums = sums.map(|same| (same[0].0, same.iter().map(|entry| entry.1).sum::<u64>() % PRIME));
            row = sums.filter(|entry| entry.1 != 0).collect();
        }
        if let Some(&(column, _)) = row.first() {
            basis.insert(column, row);
        }
        ranks.push(basis.len() as i32);
    }
    Ok(ranks)
}
