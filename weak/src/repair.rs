//! Finds orders or barriers that rule a counterexample out.
//!
//! It starts with every site at its strongest, and weakens one after another for as long as the axioms still forbid the
//! execution. Then the program is searched again with the changes, and a new counterexample adds to them.
//!
//! Invariant: a repair is only given out once a whole search has found nothing with it.

use std::collections::BTreeMap;

use cverify_model::{Access, Expr, Model, Order, Ordering, Scope, Sort, Span, VarId, Variable};

use crate::graph::{Event, Graph, Kind};
use crate::tuning::MOST_REVISIONS;
use crate::{MemoryModel, axioms};

/// For the kernel, the barrier that goes before each site. Otherwise the order that the site's access or fence gets.
#[derive(Clone, Debug)]
pub struct Repair {
    memory: MemoryModel,
    changes: BTreeMap<Span, Order>,
}

/// A counterexample, with the site of each event that can be changed.
pub struct Case {
    pub graph: Graph,
    pub sites: Vec<Option<Span>>,
    pub race: Option<(usize, usize)>,
}

fn stronger(own: Order, other: Order) -> Order {
    match (own.acquires() || other.acquires(), own.releases() || other.releases()) {
        _ if own == Order::Plain => own,
        _ if [own, other].contains(&Order::Sequential) => Order::Sequential,
        (true, true) => Order::AcquireRelease,
        (true, false) => Order::Acquire,
        (false, true) => Order::Release,
        (false, false) => own,
    }
}

impl Repair {
    pub fn none(memory: MemoryModel) -> Repair {
        Repair { memory, changes: BTreeMap::new() }
    }

    /// `search` gives a counterexample to the program with a repair, if there is one, and fails if it cannot tell.
    pub fn find<E>(
        memory: MemoryModel,
        mut case: Case,
        mut search: impl FnMut(&Repair) -> Result<Option<Case>, E>,
    ) -> Option<Repair> {
        let mut repair = Repair::none(memory);
        for _ in 0..MOST_REVISIONS {
            for (site, order) in Repair::weakest(memory, &case)?.changes {
                let both = |old: Order| {
                    if memory == MemoryModel::Lkmm && old != order { Order::Sequential } else { stronger(old, order) }
                };
                repair.changes.insert(
                    site,
                    repair.changes.get(&site).map_or(order, |&old| if old == order { old } else { both(old) }),
                );
            }
            let Some(next) = search(&repair).ok()? else { return Some(repair) };
            case = next;
        }
        None
    }

    fn weakest(memory: MemoryModel, case: &Case) -> Option<Repair> {
        let mut repair =
            Repair { memory, changes: case.sites.iter().flatten().map(|&site| (site, Order::Sequential)).collect() };
        repair.rules_out(case).then_some(())?;
        let sites: Vec<Span> = repair.changes.keys().copied().collect();
        let ladder = match memory {
            MemoryModel::Lkmm => &[Order::ReadBarrier, Order::WriteBarrier][..],
            _ => &[Order::AcquireRelease, Order::Acquire, Order::Release],
        };
        let lower = |repair: &mut Repair, site: Span, order: Option<Order>| {
            let mut lower = repair.clone();
            _ = order.map_or_else(|| lower.changes.remove(&site), |_| None);
            lower.changes.extend(order.map(|order| (site, order)));
            (repair.changes.contains_key(&site) && lower.rules_out(case)).then(|| *repair = lower).is_some()
        };
        // Full order is given up everywhere first, or one site would keep it for want of another's acquire.
        if memory != MemoryModel::Lkmm {
            for &site in &sites {
                lower(&mut repair, site, Some(Order::AcquireRelease));
            }
        }
        for order in [None].into_iter().chain(ladder.iter().copied().map(Some)) {
            for &site in &sites {
                lower(&mut repair, site, order);
            }
        }
        Some(repair)
    }

    fn rules_out(&self, case: &Case) -> bool {
        let (graph, numbers) = self.applied_to(&case.graph, &case.sites);
        let is_mended =
            |(first, second): (usize, usize)| !axioms::is_race(&graph, self.memory, (numbers[first], numbers[second]));
        case.race.is_some_and(is_mended) || !axioms::is_consistent(&graph, self.memory)
    }

    /// Also gives each event's new number.
    pub fn applied_to(&self, graph: &Graph, sites: &[Option<Span>]) -> (Graph, Vec<usize>) {
        let (mut events, mut numbers) = (Vec::new(), Vec::new());
        for (event, site) in graph.events.iter().zip(sites) {
            let mut event = event.clone();
            match site.and_then(|site| self.changes.get(&site).copied()) {
                Some(_) if self.memory == MemoryModel::Lkmm && event.kind == Kind::Write && event.source.is_some() => {}
                Some(order) if self.memory == MemoryModel::Lkmm => {
                    events.push(Event::new(event.thread, Kind::Fence, None, order))
                }
                Some(order) if event.kind == Kind::Read => event.order = stronger(event.order, order.of_read()),
                Some(order) if event.kind == Kind::Write => event.order = stronger(event.order, order.of_write()),
                Some(order) => event.order = stronger(event.order, order),
                None => {}
            }
            numbers.push(events.len());
            events.push(event);
        }
        for Event { source, dependencies, .. } in &mut events {
            let earlier =
                [&mut dependencies.address, &mut dependencies.data, &mut dependencies.control].into_iter().flatten();
            earlier.chain(source).for_each(|event| *event = numbers[*event]);
        }
        let coherence =
            graph.coherence.iter().map(|writes| writes.iter().map(|&write| numbers[write]).collect()).collect();
        (Graph { events, coherence }, numbers)
    }

    pub fn repaired(&self, model: &Model) -> Model {
        let mut model = model.clone();
        let variable = VarId::push(
            &mut model.variables,
            Variable { hidden: true, ..Variable::new("fences", Sort::Bool, Scope::Global) },
        );
        for procedure in &mut model.procedures {
            for at in 0..procedure.locations.len() {
                let location = &mut procedure.locations[at];
                let Some(&order) = self.changes.get(&location.span).filter(|_| !location.accesses.is_empty()) else {
                    continue;
                };
                if self.memory != MemoryModel::Lkmm {
                    for Access { ordering, .. } in &mut location.accesses {
                        (ordering.order, ordering.on_failure) =
                            (stronger(ordering.order, order), stronger(ordering.on_failure, order));
                    }
                    continue;
                }
                let (ordering, condition) = (Ordering { is_fence: true, ..order.into() }, Expr::bool(true));
                let (index, writes, relaxed, intended, continues, name) = Default::default();
                let fence = Access {
                    variable,
                    index,
                    condition,
                    writes,
                    atomic: true,
                    relaxed,
                    intended,
                    ordering,
                    continues,
                    name,
                };
                let span = location.span;
                procedure.precede(
                    cverify_model::LocationId::new(at),
                    cverify_model::Location { span, accesses: vec![fence], ..Default::default() },
                );
            }
        }
        model
    }

    /// One phrase for each change.
    pub fn phrases(&self, place: impl Fn(Span) -> String) -> Vec<String> {
        let phrase = |(&site, &order): (&Span, &Order)| match (self.memory, order) {
            (MemoryModel::Lkmm, Order::Sequential) => format!("smp_mb() before the access at {}", place(site)),
            (MemoryModel::Lkmm, _) => format!("smp_{}() before the access at {}", order.name(), place(site)),
            _ => format!("memory_order_{} at {}", order.name(), place(site)),
        };
        self.changes.iter().map(phrase).collect()
    }
}
