//! Execution graphs: events, the write that each read sees, and the order of the writes to each location.

use cverify_model::Order;

use crate::relation::Relation;

/// The thread of the writes that give locations their first values.
pub const INITIAL: usize = usize::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Read,
    Write,
    Fence,
}

/// What the kernel's model knows of an event besides its order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    #[default]
    None,
    Lock,
    Unlock,
    /// The read of a conditional update that does not write.
    FailedUpdate,
    CompilerBarrier,
    AfterUnlockLock,
    AfterSrcuUnlock,
    RcuLock,
    RcuUnlock,
    GracePeriod,
    SrcuLock,
    SrcuUnlock,
    SrcuGracePeriod,
}

/// The earlier reads of its thread that an event depends on.
#[derive(Clone, Debug, Default)]
pub struct Dependencies {
    pub address: Vec<usize>,
    pub data: Vec<usize>,
    pub control: Vec<usize>,
}

#[derive(Clone, Debug)]
pub struct Event {
    pub thread: usize,
    pub kind: Kind,
    /// Of an access, or of a grace period of SRCU.
    pub location: Option<usize>,
    pub order: Order,
    pub role: Role,
    /// For a read, the write that it sees; for the write of a read-modify-write, its read.
    pub source: Option<usize>,
    pub dependencies: Dependencies,
}

/// A thread's events are in program order.
#[derive(Clone, Debug, Default)]
pub struct Graph {
    pub events: Vec<Event>,
    /// For each location, its writes in order.
    pub coherence: Vec<Vec<usize>>,
}

impl Event {
    pub fn new(thread: usize, kind: Kind, location: Option<usize>, order: Order) -> Event {
        Event { thread, kind, location, order, role: Role::None, source: None, dependencies: Dependencies::default() }
    }
}

/// What every model is made of, under the usual names.
pub(crate) struct Basics {
    pub po: Relation,
    pub rf: Relation,
    pub co: Relation,
    pub fr: Relation,
    pub rmw: Relation,
    pub reads: Relation,
    pub writes: Relation,
}

impl Graph {
    pub(crate) fn set(&self, is_member: impl Fn(&Event) -> bool) -> Relation {
        Relation::set(self.events.len(), |event| is_member(&self.events[event]))
    }

    /// The pairs of events of different threads.
    pub(crate) fn external(&self, relation: &Relation) -> Relation {
        relation.filter(|from, to| self.events[from].thread != self.events[to].thread)
    }

    pub(crate) fn at_one_location(&self, relation: &Relation) -> Relation {
        relation.filter(|from, to| {
            self.events[from].location.is_some() && self.events[from].location == self.events[to].location
        })
    }

    pub(crate) fn basics(&self) -> Basics {
        let (size, events) = (self.events.len(), &self.events);
        let ordered = (0..size).flat_map(|to| (0..to).map(move |from| (from, to)));
        let po = Relation::of(
            size,
            ordered.filter(|&(from, to)| events[from].thread == events[to].thread && events[to].thread != INITIAL),
        );
        let sourced = |kind| {
            Relation::of(
                size,
                (0..size).filter(|&it| events[it].kind == kind).filter_map(|it| Some((events[it].source?, it))),
            )
        };
        let later = self.coherence.iter().flat_map(|writes| {
            (0..writes.len()).flat_map(move |to| (0..to).map(move |from| (writes[from], writes[to])))
        });
        let (rf, co) = (sourced(Kind::Read), Relation::of(size, later));
        let [reads, writes] = [Kind::Read, Kind::Write].map(|kind| self.set(|event| event.kind == kind));
        Basics { po, fr: rf.inverse() * &co, rf, co, rmw: sourced(Kind::Write), reads, writes }
    }

    /// Whether each read sees a write to its own location, and each write has one place in its location's order.
    pub fn is_complete(&self) -> bool {
        let fits = |(id, event): (usize, &Event)| {
            let source =
                event.source.and_then(|source| self.events.get(source)).filter(|it| it.location == event.location);
            let places = event
                .location
                .and_then(|it| self.coherence.get(it))
                .map_or(0, |all| all.iter().filter(|&&it| it == id).count());
            match event.kind {
                Kind::Read => source.is_some_and(|it| it.kind == Kind::Write),
                Kind::Write => {
                    places == 1
                        && (event.source.is_none()
                            || source.is_some_and(|it| (it.kind, it.thread) == (Kind::Read, event.thread)))
                }
                Kind::Fence => true,
            }
        };
        let starts_first =
            |writes: &Vec<usize>| writes.iter().skip(1).all(|&write| self.events[write].thread != INITIAL);
        self.events.iter().enumerate().all(fits) && self.coherence.iter().all(starts_first)
    }

    /// The writes that a read does not see though they come after the one that it does.
    pub fn missed_by(&self, read: usize) -> &[usize] {
        let Event { location: Some(location), source: Some(source), .. } = self.events[read] else { return &[] };
        let writes = &self.coherence[location];
        writes.iter().position(|&write| write == source).map_or(&[], |at| &writes[at + 1..])
    }
}
