//! One thread that interrupts each running check whose budget has stopped.

use std::sync::{Condvar, Mutex, MutexGuard, Once, PoisonError};
use std::thread::{self, ThreadId};
use std::time::Duration;

use cverify_model::Budget;

use crate::native::{Interrupter, NativeSolver};

const PERIOD: Duration = Duration::from_millis(3);

struct Check {
    thread: ThreadId,
    budget: Budget,
    solver: Interrupter,
}

static RUNNING: Mutex<Vec<Check>> = Mutex::new(Vec::new());
static BEGUN: Condvar = Condvar::new();

fn running() -> MutexGuard<'static, Vec<Check>> {
    RUNNING.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Runs `check`, and interrupts the solver if the budget stops meanwhile.
pub fn watch<T>(solver: &mut NativeSolver, budget: &Budget, check: impl FnOnce(&mut NativeSolver) -> T) -> T {
    struct Watched(ThreadId);

    impl Drop for Watched {
        fn drop(&mut self) {
            running().retain(|check| check.thread != self.0);
        }
    }

    static START: Once = Once::new();
    START.call_once(|| drop(thread::spawn(patrol)));
    let watched = Watched(thread::current().id());
    running().push(Check { thread: watched.0, budget: budget.clone(), solver: solver.interrupter() });
    BEGUN.notify_one();
    check(solver)
}

fn patrol() {
    loop {
        let checks = BEGUN.wait_while(running(), |checks| checks.is_empty()).unwrap_or_else(PoisonError::into_inner);
        for check in checks.iter().filter(|check| check.budget.check().is_err()) {
            // SAFETY: `watch` borrows the solver until it has taken the lock that is held here, and removed the entry.
            unsafe { check.solver.interrupt() };
        }
        drop(checks);
        thread::sleep(PERIOD);
    }
}
