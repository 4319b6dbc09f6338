//! The Linux kernel's memory model, as `tools/memory-model` of 6.12 defines it. Relations have the names that it gives them.
//!
//! A lock is taken by an acquiring read-modify-write, and given up by a releasing write. A fully ordered operation has its
//! two fences in the graph.

use cverify_model::Order;

use crate::graph::{Basics, Dependencies, Graph, INITIAL, Kind, Role};
use crate::relation::Relation;

pub struct Derived<'a> {
    graph: &'a Graph,
    basics: &'a Basics,
    marked: Relation,
    addr: Relation,
    /// `fence`, `strong-fence` and `nonrw-fence`; the first two with RCU's.
    fence: Relation,
    strong_fence: Relation,
    nonrw_fence: Relation,
    cumul_fence: Relation,
    rmw_sequence: Relation,
    hb: Relation,
    pb: Relation,
    rb: Relation,
}

/// What plain accesses are ordered by.
struct Visibility {
    ww_vis: Relation,
    wr_vis: Relation,
    rw_xbstar: Relation,
}

fn role(graph: &Graph, role: Role) -> Relation {
    graph.set(|event| event.role == role)
}

/// The pairs with such a fence between them.
fn across(graph: &Graph, po: &Relation, order: Order) -> Relation {
    po * graph.set(|event| event.kind == Kind::Fence && event.order == order) * po
}

fn dependency(graph: &Graph, of: impl Fn(&Dependencies) -> &Vec<usize>) -> Relation {
    let pairs = graph
        .events
        .iter()
        .enumerate()
        .flat_map(|(to, event)| of(&event.dependencies).iter().map(move |&from| (from, to)));
    Relation::of(graph.events.len(), pairs)
}

/// Data that is stored and loaded again carries its dependencies on.
fn carried(graph: &Graph, rf: &Relation) -> Relation {
    (dependency(graph, |it| &it.data) * graph.set(|it| it.role != Role::SrcuUnlock) * rf).star()
}

fn returning_reads(graph: &Graph) -> Relation {
    graph.set(|it| it.kind == Kind::Read && it.order != Order::NoReturn)
}

fn full_barriers(graph: &Graph, Basics { po, rmw, reads, writes, .. }: &Basics, unlock_lock: &Relation) -> Relation {
    let atomics =
        Relation::of(graph.events.len(), rmw.pairs().flat_map(|(read, write)| [(read, read), (write, write)]))
            - role(graph, Role::Lock);
    let atomics = atomics | role(graph, Role::FailedUpdate);
    let barriers = across(graph, po, Order::Sequential)
        | (across(graph, po, Order::BeforeAtomic) * &atomics * po.optional())
        | (po.optional() * &atomics * across(graph, po, Order::AfterAtomic))
        | (po.optional() * (role(graph, Role::Lock) & writes) * across(graph, po, Order::AfterSpinlock))
        | (unlock_lock * role(graph, Role::AfterUnlockLock) * po)
        | (po.optional() * role(graph, Role::SrcuUnlock) * po * role(graph, Role::AfterSrcuUnlock) * po);
    (reads | writes) * barriers * (reads | writes)
}

/// From each `rcu_read_unlock` to its `rcu_read_lock`.
fn critical_sections(graph: &Graph) -> Relation {
    let (mut open, mut pairs) = (Vec::<usize>::new(), Vec::new());
    for (id, event) in graph.events.iter().enumerate() {
        let own = open.iter().rposition(|&lock| graph.events[lock].thread == event.thread);
        match event.role {
            Role::RcuLock => open.push(id),
            Role::RcuUnlock => pairs.extend(own.map(|at| (id, open.remove(at)))),
            _ => {}
        }
    }
    Relation::of(graph.events.len(), pairs)
}

/// Chains with at least as many grace periods as critical sections.
fn rcu_order(graph: &Graph, rf: &Relation, link: &Relation) -> Relation {
    let (gp, srcu_gp, rscsi) =
        (role(graph, Role::GracePeriod), role(graph, Role::SrcuGracePeriod), critical_sections(graph));
    let srcu_rscs = role(graph, Role::SrcuLock)
        * carried(graph, rf)
        * dependency(graph, |it| &it.data)
        * role(graph, Role::SrcuUnlock);
    let srcu_rscsi = graph.at_one_location(&srcu_rscs).inverse();
    let mut order = &gp | &srcu_gp;
    loop {
        let inner = link | (link * &order * link);
        let of_rcu = (&gp * &inner * &rscsi) | (&rscsi * &inner * &gp);
        let of_srcu = graph.at_one_location(&((&srcu_gp * &inner * &srcu_rscsi) | (&srcu_rscsi * &inner * &srcu_gp)));
        let larger = &order | of_rcu | of_srcu | (&order * link * &order);
        if larger == order {
            return order;
        }
        order = larger;
    }
}

impl<'a> Derived<'a> {
    pub fn of(graph: &'a Graph, basics: &'a Basics) -> Derived<'a> {
        let Basics { po, rf, co, fr, rmw, reads, writes } = basics;
        let (accesses, rfe) = (reads | writes, graph.external(rf));
        let internal = |relation: &Relation| relation - graph.external(relation);
        let marked = graph.set(|it| it.kind == Kind::Fence || it.thread == INITIAL || it.order != Order::Plain);
        let (rfi, plain) = (rf - &rfe, &accesses - &marked);
        let carry = carried(graph, &rfi);
        let [addr, data, ctrl] = [
            dependency(graph, |it| &it.address),
            dependency(graph, |it| &it.data),
            dependency(graph, |it| &it.control),
        ]
        .map(|it| &carry * it);

        let acq_po = (graph.set(|it| it.order.acquires()) & reads) * po * &accesses;
        let po_rel = &accesses * po * (graph.set(|it| it.order.releases()) & writes);
        let unlock_lock = po * role(graph, Role::Unlock) * (po | rf) * (role(graph, Role::Lock) & reads) * po;
        let rmb = returning_reads(graph) * across(graph, po, Order::ReadBarrier) * returning_reads(graph);
        let wmb = writes * across(graph, po, Order::WriteBarrier) * writes;
        let grace_periods = role(graph, Role::GracePeriod) | role(graph, Role::SrcuGracePeriod);
        let strong_fence = full_barriers(graph, basics, &unlock_lock) | (po * &grace_periods * po.optional());
        let nonrw_fence = &strong_fence | &po_rel | acq_po;
        let fence = &nonrw_fence | &wmb | rmb;

        let (dep, overwrite) = (&addr | data, co | fr);
        let to_w = ((&dep | ctrl) * writes) | internal(&overwrite) | (&addr * plain * &wmb);
        let to_r = (&addr * reads) | (dep * &marked * rfi);
        let ppo = to_r | to_w | internal(&fence) | internal(&unlock_lock);
        let rmw_sequence = (rf * rmw).star();
        let cumulative = (&rfe * &marked).optional() * (&strong_fence | po_rel);
        let cumul_fence = &marked * (cumulative | wmb | unlock_lock) * &marked * &rmw_sequence;
        let prop =
            &marked * graph.external(&overwrite).optional() * cumul_fence.star() * &marked * rfe.optional() * &marked;
        let hb = &marked * (ppo | rfe | internal(&prop).filter(|from, to| from != to)) * &marked;
        let hb_star = hb.star();
        let pb = &prop * &strong_fence * &hb_star * &marked;

        let (mut rcu_fence, mut rb) = (Relation::empty(graph.events.len()), Relation::empty(graph.events.len()));
        if !grace_periods.is_empty() {
            let later = hb_star * pb.star();
            rcu_fence = po * rcu_order(graph, rf, &(po.optional() * &later * &prop * po)) * po.optional();
            rb = prop * &rcu_fence * later * &marked;
        }
        let (fence, strong_fence) = (fence | &rcu_fence, strong_fence | rcu_fence);
        Derived { graph, basics, marked, addr, fence, strong_fence, nonrw_fence, cumul_fence, rmw_sequence, hb, pb, rb }
    }

    pub fn is_consistent(&self) -> bool {
        let Basics { rf, co, fr, .. } = self.basics;
        let is_coherent = |Visibility { ww_vis, wr_vis, rw_xbstar }| {
            self.may_race(&((rf & rw_xbstar.inverse()) | (fr & wr_vis.inverse()) | (co & ww_vis.inverse()))).is_empty()
        };
        self.hb.is_acyclic()
            && self.pb.is_acyclic()
            && self.rb.is_irreflexive()
            && self.visibility().is_none_or(is_coherent)
    }

    pub fn races(&self) -> Relation {
        let Basics { rf, co, fr, .. } = self.basics;
        let Some(Visibility { ww_vis, wr_vis, rw_xbstar }) = self.visibility() else {
            return Relation::empty(self.graph.events.len());
        };
        let is_marked = |event| self.marked.has(event, event);
        let ww_nonrace = ww_vis
            .filter(|from, to| (is_marked(from) || rw_xbstar.has(from, to)) && (is_marked(to) || wr_vis.has(from, to)));
        self.may_race(&((co - ww_nonrace) | ((co.optional() * rf) - &wr_vis - rw_xbstar.inverse()) | (fr - &rw_xbstar)))
    }

    /// `xbstar`
    pub fn executes_before(&self) -> Relation {
        (&self.hb | &self.pb | &self.rb).star()
    }

    /// Its part of `pre-race`.
    fn may_race(&self, relation: &Relation) -> Relation {
        let is_plain = |event| !self.marked.has(event, event);
        self.graph
            .external(relation)
            .filter(|from, to| is_plain(from) || (is_plain(to) && self.graph.events[from].thread != INITIAL))
    }

    /// `None` without a plain access.
    fn visibility(&self) -> Option<Visibility> {
        let Derived { graph, basics: Basics { po, rf, .. }, marked, addr, fence, strong_fence, nonrw_fence, .. } = self;
        (0..graph.events.len()).find(|&event| !marked.has(event, event))?;
        let xbstar = self.executes_before();
        let settled = (strong_fence * marked * &xbstar) | (&xbstar - graph.external(&xbstar));
        let vis = self.cumul_fence.star() * graph.external(rf).optional() * marked * settled;
        let (rmb, returning) = (across(graph, po, Order::ReadBarrier), graph.set(|it| it.order != Order::NoReturn));
        let w_pre_bounded = marked * (addr | fence).optional();
        let r_pre_bounded = marked * (addr | nonrw_fence | (returning_reads(graph) * &rmb * &returning)).optional();
        let w_post_bounded = fence.optional() * marked * &self.rmw_sequence;
        let r_post_bounded = (nonrw_fence | (returning * rmb * returning_reads(graph))).optional() * marked;
        let visible = (strong_fence * &xbstar) | (w_post_bounded * vis);
        Some(Visibility {
            ww_vis: fence | (&visible * &w_pre_bounded),
            wr_vis: fence | (visible * r_pre_bounded),
            rw_xbstar: fence | (r_post_bounded * xbstar * w_pre_bounded),
        })
    }
}
