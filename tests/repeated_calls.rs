//! A process that loads and verifies again and again keeps no threads and no memory for it.
//!
//! It counts for the whole process, so it must stay the only test of its binary. Z3's own memory is not counted.
#![cfg(target_os = "linux")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use cverify::load::{Input, Statement, load};
use cverify::verify::{Options, verify};
use cverify::{Budget, Check};

/// A list that stays may grow once more when more engines than before happen to overlap.
const SLACK_BYTES: usize = 1024;

static LIVE_BYTES: AtomicUsize = AtomicUsize::new(0);

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: each method passes its arguments to `System` and returns the result unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        LIVE_BYTES.fetch_add(layout.size(), Relaxed);
        // SAFETY: the caller keeps the contract, which is the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        LIVE_BYTES.fetch_sub(layout.size(), Relaxed);
        // SAFETY: the caller keeps the contract, which is the same.
        unsafe { System.dealloc(block, layout) }
    }
}

/// The threads and the live bytes after each strategy that suits them has had these questions.
fn footprint_after_a_round() -> (usize, usize) {
    for (file, statement) in [
        ("driver.c", Statement::Ctl("AG !reach(10)".into())),
        ("driver.c", Statement::Ltl("F G locked == 0".into())),
        ("heap/queue.c", Statement::Check(Check::Assert)),
        ("producer_consumer.c", Statement::Check(Check::Race)),
        ("nets/vending.pnml", Statement::Check(Check::Deadlock)),
    ] {
        let mut input = Input { statements: vec![statement], ..Input::default() };
        input.program.files = vec![format!("c-examples/{file}").into()];
        let options = Options { compare: Some(5_000), ..Options::default() };
        verify(&load(&input).unwrap().model, &options, &Budget::default().with_work(100_000)).unwrap();
    }
    (std::fs::read_dir("/proc/self/task").unwrap().count(), LIVE_BYTES.load(Relaxed))
}

#[test]
fn repeated_calls_do_not_grow_the_process() {
    let rounds = [(); 6].map(|()| footprint_after_a_round());
    let [_, (threads, bytes), .., last_but_one, last] = rounds;
    // A thread is still listed for a moment after it has been joined.
    assert!(last.0.min(last_but_one.0) <= threads, "threads are left: {rounds:?}");
    assert!(last.1 <= bytes + SLACK_BYTES, "memory is left: {rounds:?}");
}
