//! The orders of atomic accesses and fences, in C11 and in the Linux kernel.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Order {
    /// No atomic operation, though the access may lie in an atomic section.
    #[default]
    Plain,
    Relaxed,
    Acquire,
    Release,
    AcquireRelease,
    /// For the kernel: fully ordered, or `smp_mb`.
    Sequential,
    /// A relaxed update that gives back no value, so that `smp_rmb` does not order it.
    NoReturn,
    /// The kernel's weaker fences.
    ReadBarrier,
    WriteBarrier,
    BeforeAtomic,
    AfterAtomic,
    AfterSpinlock,
    /// Chosen as the program runs, or hidden in headers that are not cverify's.
    Unknown,
}

/// How an access is ordered.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Ordering {
    pub order: Order,
    /// That of a compare-and-exchange that does not write.
    pub on_failure: Order,
    /// It is a fence, and its variable stands for no memory.
    pub is_fence: bool,
}

impl Order {
    pub const NAMES: [(&str, Order); 12] = [
        ("relaxed", Order::Relaxed),
        ("acquire", Order::Acquire),
        ("release", Order::Release),
        ("acq_rel", Order::AcquireRelease),
        ("seq_cst", Order::Sequential),
        ("noreturn", Order::NoReturn),
        ("rmb", Order::ReadBarrier),
        ("wmb", Order::WriteBarrier),
        ("before_atomic", Order::BeforeAtomic),
        ("after_atomic", Order::AfterAtomic),
        ("after_spinlock", Order::AfterSpinlock),
        ("unknown", Order::Unknown),
    ];

    pub fn named(name: &str) -> Option<Order> {
        Order::NAMES.iter().find(|it| it.0 == name).map(|it| it.1)
    }

    pub fn name(self) -> &'static str {
        Order::NAMES.iter().find(|it| it.1 == self).map_or("plain", |it| it.0)
    }

    /// As the `__atomic` builtins number C11's, with `consume` as compilers take it. The kernel's follow.
    pub fn numbered(number: i128) -> Order {
        let index = usize::try_from(if number >= 2 { number - 1 } else { number });
        index.ok().and_then(|index| Order::NAMES.get(index)).map_or(Order::Unknown, |it| it.1)
    }

    pub fn is_c11(self) -> bool {
        (Order::Relaxed..=Order::Sequential).contains(&self)
    }

    pub fn acquires(self) -> bool {
        matches!(self, Order::Acquire | Order::AcquireRelease | Order::Sequential)
    }

    pub fn releases(self) -> bool {
        matches!(self, Order::Release | Order::AcquireRelease | Order::Sequential)
    }

    /// What an update with this order has for its read, and for its write.
    pub fn of_read(self) -> Order {
        match self {
            Order::Release => Order::Relaxed,
            Order::AcquireRelease => Order::Acquire,
            _ => self,
        }
    }

    pub fn of_write(self) -> Order {
        match self {
            Order::Acquire | Order::NoReturn => Order::Relaxed,
            Order::AcquireRelease => Order::Release,
            _ => self,
        }
    }
}

impl From<Order> for Ordering {
    fn from(order: Order) -> Ordering {
        Ordering { order, on_failure: order, is_fence: false }
    }
}
