//! How much memory the process has and may have.

use std::alloc::{GlobalAlloc, Layout};
use std::fs;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use mimalloc::MiMalloc;

static IS_EXHAUSTED: AtomicBool = AtomicBool::new(false);

/// A fast allocator (the C library's costs a quarter of the front end's time), except that a refusal holds its thread
/// up instead of aborting the process at once. That leaves the supervisor time to print what was decided.
struct Patient;

#[global_allocator]
static ALLOCATOR: Patient = Patient;

#[inline]
fn granted(block: *mut u8) -> *mut u8 {
    if block.is_null() {
        IS_EXHAUSTED.store(true, Ordering::Relaxed);
        std::thread::sleep(Duration::from_secs(2));
    }
    block
}

// SAFETY: each method passes its arguments to `MiMalloc` and returns the result unchanged.
unsafe impl GlobalAlloc for Patient {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller keeps the contract, which is the same.
        granted(unsafe { MiMalloc.alloc(layout) })
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller keeps the contract, which is the same.
        granted(unsafe { MiMalloc.alloc_zeroed(layout) })
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller keeps the contract, which is the same.
        granted(unsafe { MiMalloc.realloc(block, layout, size) })
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller keeps the contract, which is the same.
        unsafe { MiMalloc.dealloc(block, layout) }
    }
}

/// Whether the system has refused an allocation.
pub fn is_exhausted() -> bool {
    IS_EXHAUSTED.load(Ordering::Relaxed)
}

/// The bytes of the process that are in physical memory.
pub fn resident() -> u64 {
    kernel_figure("/proc/self/status", "VmRSS:").unwrap_or(0)
}

/// Three quarters of what the machine or the container has, in bytes: past that the kernel may kill the process.
pub fn default_limit() -> u64 {
    let container = fs::read_to_string("/sys/fs/cgroup/memory.max").ok().and_then(|text| text.trim().parse().ok());
    let machine = kernel_figure("/proc/meminfo", "MemTotal:");
    container.into_iter().chain(machine).min().map_or(u64::MAX, |bytes| bytes / 4 * 3)
}

fn kernel_figure(file: &str, label: &str) -> Option<u64> {
    let text = fs::read_to_string(file).ok()?;
    let kibibytes: u64 = text.split_once(label)?.1.split_whitespace().next()?.parse().ok()?;
    Some(kibibytes << 10)
}
