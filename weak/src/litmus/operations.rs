//! The primitives that a litmus test may call (`linux-kernel.def`, and C11 7.17).

use cverify_model::Order;

use crate::graph::Role;

/// What a read-modify-write gives back.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Gives {
    Old,
    New,
    /// Whether the new value stands so to zero.
    Test(&'static str),
}

/// The arguments are, in this order: the address, the operands, and for C11 the orders.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    Load,
    Store,
    /// With a full barrier after it.
    StoreAndFence,
    Fence,
    /// With this operator; `=` for an exchange.
    Update(&'static str, Gives),
    CompareExchange,
    /// The expected value is behind a pointer, and the result says whether it was found.
    CompareExchangeInPlace {
        is_weak: bool,
    },
    AddUnless,
    Lock,
    TryLock,
    Unlock,
    SrcuGracePeriod,
}

#[derive(Clone, Copy, Debug)]
pub struct Operation {
    pub action: Action,
    pub order: Order,
    pub on_failure: Order,
    pub role: Role,
    pub is_c11: bool,
}

/// How a call is written.
pub struct Form {
    pub operation: Operation,
    /// Without the orders.
    pub arguments: usize,
    pub orders: usize,
    /// The first argument is the object itself, as that of `READ_ONCE` is.
    pub takes_object: bool,
    /// The address comes last, as that of `atomic_add` does.
    pub is_reversed: bool,
    /// The operand is 1, and is not written.
    pub counts: bool,
}

pub fn order_named(name: &str) -> Option<Order> {
    Order::named(&name.strip_prefix("memory_order_")?.replace("consume", "acquire")).filter(|order| order.is_c11())
}

fn form(action: Action, order: Order, arguments: usize) -> Form {
    let operation = Operation { action, order, on_failure: Order::Relaxed, role: Role::None, is_c11: false };
    Form { operation, arguments, orders: 0, takes_object: false, is_reversed: false, counts: false }
}

fn with_role(action: Action, order: Order, arguments: usize, role: Role) -> Form {
    let plain = form(action, order, arguments);
    Form { operation: Operation { role, ..plain.operation }, ..plain }
}

fn operator(name: &str) -> Option<&'static str> {
    let all = [
        ("add", "+"),
        ("inc", "+"),
        ("sub", "-"),
        ("dec", "-"),
        ("and", "&"),
        ("or", "|"),
        ("xor", "^"),
        ("andnot", "&~"),
    ];
    all.into_iter().find(|it| it.0 == name).map(|it| it.1)
}

pub fn named(name: &str) -> Option<Form> {
    use {Action::*, Order::*};
    let fence = |role| with_role(Fence, Relaxed, 0, role);
    let on_object = |form| Form { takes_object: true, ..form };
    Some(match name {
        "READ_ONCE" | "rcu_dereference" | "lockless_dereference" => on_object(form(Load, Relaxed, 1)),
        "WRITE_ONCE" => on_object(form(Store, Relaxed, 2)),
        "rcu_assign_pointer" => on_object(form(Store, Release, 2)),
        "smp_store_mb" => on_object(form(StoreAndFence, Relaxed, 2)),
        "smp_load_acquire" | "atomic_read_acquire" => form(Load, Acquire, 1),
        "smp_store_release" | "atomic_set_release" => form(Store, Release, 2),
        "atomic_read" | "spin_is_locked" => form(Load, Relaxed, 1),
        "atomic_set" => form(Store, Relaxed, 2),
        "smp_mb" => form(Fence, Sequential, 0),
        "smp_rmb" => form(Fence, ReadBarrier, 0),
        "smp_wmb" => form(Fence, WriteBarrier, 0),
        "smp_mb__before_atomic" => form(Fence, BeforeAtomic, 0),
        "smp_mb__after_atomic" => form(Fence, AfterAtomic, 0),
        "smp_mb__after_spinlock" => form(Fence, AfterSpinlock, 0),
        "smp_mb__after_unlock_lock" => fence(Role::AfterUnlockLock),
        "smp_mb__after_srcu_read_unlock" => fence(Role::AfterSrcuUnlock),
        "barrier" => fence(Role::CompilerBarrier),
        "rcu_read_lock" => fence(Role::RcuLock),
        "rcu_read_unlock" => fence(Role::RcuUnlock),
        "synchronize_rcu" | "synchronize_rcu_expedited" => fence(Role::GracePeriod),
        "srcu_read_lock" | "srcu_down_read" => with_role(Load, Relaxed, 1, Role::SrcuLock),
        "srcu_read_unlock" | "srcu_up_read" => with_role(Store, Relaxed, 2, Role::SrcuUnlock),
        "synchronize_srcu" | "synchronize_srcu_expedited" => {
            with_role(SrcuGracePeriod, Relaxed, 1, Role::SrcuGracePeriod)
        }
        "spin_lock" => with_role(Lock, Acquire, 1, Role::Lock),
        "spin_trylock" => with_role(TryLock, Acquire, 1, Role::Lock),
        "spin_unlock" => with_role(Unlock, Release, 1, Role::Unlock),
        "atomic_add_unless" => form(AddUnless, Sequential, 3),
        _ => return of_c11(name).or_else(|| kernel_update(name)),
    })
}

fn kernel_update(name: &str) -> Option<Form> {
    let suffixes = [
        ("_relaxed", Order::Relaxed),
        ("_acquire", Order::Acquire),
        ("_release", Order::Release),
        ("", Order::Sequential),
    ];
    let (name, order) = suffixes.into_iter().find_map(|(suffix, order)| Some((name.strip_suffix(suffix)?, order)))?;
    let words: Vec<&str> = name.split('_').collect();
    let (verb, gives, order) = match words[..] {
        ["xchg"] | ["atomic", "xchg"] => return Some(form(Action::Update("=", Gives::Old), order, 2)),
        ["cmpxchg"] | ["atomic", "cmpxchg"] => return Some(form(Action::CompareExchange, order, 3)),
        ["atomic", verb] if order == Order::Sequential => (verb, Gives::New, Order::NoReturn),
        ["atomic", "fetch", verb] => (verb, Gives::Old, order),
        ["atomic", verb, "return"] => (verb, Gives::New, order),
        ["atomic", verb, "and", "test"] => (verb, Gives::Test("=="), order),
        ["atomic", verb, "negative"] => (verb, Gives::Test("<"), order),
        _ => return None,
    };
    let counts = matches!(verb, "inc" | "dec");
    Some(Form {
        is_reversed: true,
        counts,
        ..form(Action::Update(operator(verb)?, gives), order, 2 - usize::from(counts))
    })
}

fn of_c11(name: &str) -> Option<Form> {
    let (name, is_explicit) =
        name.strip_prefix("atomic_").map(|it| it.strip_suffix("_explicit").map_or((it, false), |it| (it, true)))?;
    let (action, arguments, orders) = match name {
        "thread_fence" => (Action::Fence, 0, 1),
        "load" => (Action::Load, 1, 1),
        "store" => (Action::Store, 2, 1),
        "exchange" => (Action::Update("=", Gives::Old), 2, 1),
        "compare_exchange_strong" | "compare_exchange_weak" => {
            (Action::CompareExchangeInPlace { is_weak: name.ends_with("weak") }, 3, 2)
        }
        // Without `_explicit` these are the kernel's, whose address comes last.
        _ => (Action::Update(operator(name.strip_prefix("fetch_").filter(|_| is_explicit)?)?, Gives::Old), 2, 1),
    };
    let plain = form(action, Order::Sequential, arguments);
    let operation = Operation { on_failure: Order::Sequential, is_c11: true, ..plain.operation };
    Some(Form { operation, orders: if is_explicit || action == Action::Fence { orders } else { 0 }, ..plain })
}
