//! A thread that takes turns at a net, each with twice the work of the last.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::JoinHandle;

use cverify_model::{Budget, Stop};

use super::known::Known;
use crate::verify::{InternalError, Options, portfolio};

pub struct Lane {
    orders: Option<Sender<Order>>,
    /// A message for each order that is done.
    done: Mutex<Receiver<()>>,
    is_busy: AtomicBool,
    budget: Budget,
    thread: Option<JoinHandle<()>>,
    is_abandoned: bool,
}

struct Order {
    work: u64,
    /// Whether to go on for as long as there is anything to do.
    is_standing: bool,
}

/// The lane's end of the orders.
pub struct Turns {
    orders: Receiver<Order>,
    done: Sender<()>,
    budget: Budget,
}

impl Turns {
    /// `turn` gets the work for each question, and says whether any is left.
    pub fn take(self, mut turn: impl FnMut(u64, &Budget) -> bool) {
        for Order { mut work, is_standing } in self.orders.iter() {
            while self.budget.check().is_ok() && turn(work, &self.budget) && is_standing {
                work = work.saturating_mul(2);
            }
            _ = self.done.send(());
        }
    }
}

impl Lane {
    pub fn new(
        name: &'static str,
        known: &Arc<Known>,
        options: &Options,
        serve: impl FnOnce(&Known, Turns) + Send + 'static,
    ) -> Result<Lane, InternalError> {
        let ((sender, orders), (done, receiver), budget, known) =
            (channel(), channel(), known.budget.child(), known.clone());
        let turns = Turns { orders, done, budget: budget.clone() };
        let thread =
            Some(portfolio::spawn(name, move || tracing::info_span!("lane", name).in_scope(|| serve(&known, turns)))?);
        let (orders, done, is_abandoned) = (Some(sender), receiver.into(), options.abandons_threads);
        Ok(Lane { orders, done, is_busy: false.into(), budget, thread, is_abandoned })
    }

    /// Has it take one turn, and waits for that. Or else sets it going, unless it is.
    pub fn advance(&self, work: u64, waits: bool) {
        let done = self.done.lock().unwrap_or_else(PoisonError::into_inner);
        if !self.is_busy.load(Ordering::Relaxed) || done.try_recv().is_ok() {
            self.orders.iter().for_each(|orders| _ = orders.send(Order { work, is_standing: !waits }));
            self.is_busy.store(!waits || done.recv().is_err(), Ordering::Relaxed);
        }
    }

    /// It ends by itself only in a panic.
    pub fn has_failed(&self) -> bool {
        self.thread.as_ref().is_some_and(JoinHandle::is_finished)
    }

    pub fn stop(&self) {
        self.budget.stop(Stop::Cancelled);
    }
}

impl Drop for Lane {
    fn drop(&mut self) {
        self.stop();
        self.orders = None;
        self.thread.take().filter(|_| !self.is_abandoned).into_iter().for_each(|thread| _ = thread.join());
    }
}
