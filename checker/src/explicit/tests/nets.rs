//! Petri nets as counter systems: random ones, and the two on which the reductions were published.

use std::collections::BTreeMap;

use cverify_model::{Edge, Expr, LocationId, Node, NodeKind, Process, Sort, VarId};
use fastrand::Rng;

use super::*;
use crate::testing::build::declare;

const WIDTH: u32 = 8;

struct Net {
    system: System,
}

impl Net {
    fn new() -> Net {
        let nodes = vec![Node { kind: NodeKind::Waiting, ..Node::default() }];
        Net { system: System { processes: vec![Process { nodes, ..Process::default() }], ..System::default() } }
    }

    fn place(&mut self, tokens: u128) -> VarId {
        declare(&mut self.system, Sort::Bits(WIDTH), Some(tokens)).as_var().unwrap()
    }

    fn places(&mut self, count: usize, tokens: impl Fn(usize) -> bool) -> Vec<VarId> {
        (0..count).map(|at| self.place(tokens(at).into())).collect()
    }

    fn has(&self, place: VarId, tokens: usize) -> Expr {
        !self.system.var(place).ult(Expr::bits(tokens as u128, WIDTH))
    }

    fn transition(&mut self, takes: &[VarId], gives: &[VarId], inhibitor: Option<VarId>) {
        let enough = takes.iter().map(|&place| self.has(place, takes.iter().filter(|&&it| it == place).count()));
        let guard = Expr::all(enough.chain(inhibitor.map(|place| !self.has(place, 1))));
        let mut changes = BTreeMap::<VarId, i128>::new();
        for (place, change) in takes.iter().map(|&it| (it, -1)).chain(gives.iter().map(|&it| (it, 1))) {
            *changes.entry(place).or_default() += change;
        }
        let changed = |(place, change)| (place, self.system.var(place) + Expr::bits(change as u8 as u128, WIDTH));
        let assignments = changes.into_iter().filter(|&(_, change)| change != 0).map(changed).collect();
        self.system.processes[0].edges.push(Edge { guard, assignments, ..Edge::new(LocationId(0), LocationId(0)) });
    }

    /// The markings stored to prove that no marking is dead.
    fn stored(&self, reductions: Reductions) -> u64 {
        let outcome = check(
            &self.system,
            &Query::Safety(Goal::Deadlock),
            &Options { reductions, workers: 1, is_for_proofs: false },
            &Budget::default(),
        );
        assert_eq!(outcome.claim(), Ok(true));
        stored(&outcome)
    }
}

const STUBBORN: Reductions = Reductions { stubborn: true, ..Reductions::NONE };
const COVERING: Reductions = Reductions { covering: true, ..Reductions::NONE };

/// A site starts its task when it is idle and has the turn, which it passes on; it ends the task at any time.
fn scheduler(sites: usize) -> Net {
    let mut net = Net::new();
    let (turn, idle) = (net.places(sites, |site| site == 0), net.places(sites, |_| true));
    let busy = net.places(sites, |_| false);
    for site in 0..sites {
        net.transition(&[turn[site], idle[site]], &[busy[site], turn[(site + 1) % sites]], None);
        net.transition(&[busy[site]], &[idle[site]], None);
    }
    net
}

/// Jensen's database managers: one updates and tells the others, each of which performs the update and answers.
fn database(sites: usize) -> Net {
    let mut net = Net::new();
    let (passive, inactive) = (net.place(1), net.places(sites, |_| true));
    for sender in 0..sites {
        let waiting = net.place(0);
        let (mut sent, mut answered) = (vec![waiting], vec![waiting]);
        for receiver in (0..sites).filter(|&receiver| receiver != sender) {
            let [message, performing, answer] = [0; 3].map(|tokens| net.place(tokens));
            net.transition(&[message, inactive[receiver]], &[performing], None);
            net.transition(&[performing], &[answer, inactive[receiver]], None);
            sent.push(message);
            answered.push(answer);
        }
        net.transition(&[passive, inactive[sender]], &sent, None);
        net.transition(&answered, &[passive, inactive[sender]], None);
    }
    net
}

#[test]
fn milners_scheduler_takes_no_more_markings_than_published() {
    assert_eq!(scheduler(6).stored(Reductions::NONE), 6 << 6);
    let net = scheduler(300);
    assert!(net.stored(STUBBORN) <= 1394);
    assert!(net.stored(COVERING) <= 301);
}

#[test]
fn the_distributed_database_takes_no_more_markings_than_published() {
    assert_eq!(database(5).stored(Reductions::NONE), 5 * 3u64.pow(4) + 1);
    let net = database(10);
    assert_eq!(net.stored(STUBBORN), 191);
    assert_eq!(net.stored(COVERING), 31);
}

#[test]
fn reductions_keep_the_verdicts_on_random_nets() {
    for seed in seeds(200) {
        let (mut rng, mut net) = (Rng::with_seed(seed), Net::new());
        let places: Vec<VarId> = (0..9).map(|_| net.place(rng.u128(..5) / 2)).collect();
        for _ in 0..rng.usize(5..12) {
            let (near, arcs) = (rng.usize(..places.len()), 1 + rng.usize(..4) / 3);
            let mut some = |count| (0..count).map(|_| places[(near + rng.usize(..3)) % 9]).collect::<Vec<_>>();
            let (takes, gives, inhibitor) = (some(arcs), some(arcs), some(1)[0]);
            net.transition(&takes, &gives, (rng.u8(..6) == 0).then_some(inhibitor));
        }
        let atoms = [0, 4].map(|place| net.has(places[place], rng.usize(1..4)));
        let query = match seed % 3 {
            0 => Query::Safety(Goal::Deadlock),
            1 => Query::Safety(Goal::State(atoms[0].and(atoms[1]))),
            _ => Query::Ltl(testing::random_ltl(&mut rng, &atoms, 3, false)),
        };
        assert_reductions_agree(seed, net.system, query, &[STUBBORN, COVERING, Reductions::default()]);
    }
}
