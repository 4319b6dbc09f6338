//! Sleep sets (Godefroid, "Partial-order methods for the verification of concurrent systems", 1996).
//!
//! Of two independent steps only one order is taken. Every state is still reached: a process sleeps in a state only
//! if its successors there are also successors of states that a breadth-first search expands earlier. That holds for
//! as long as every state is expanded in full.

use cverify_model::ProcessId;

use super::footprint::{Footprints, Stride};
use crate::explicit::machine::Machine;

/// One bit for each process.
pub type Asleep = u32;

pub struct SleepSets {
    strides: Vec<Vec<Stride>>,
}

impl SleepSets {
    pub fn new(machine: &Machine) -> Option<SleepSets> {
        let fits = (2..=Asleep::BITS as usize).contains(&machine.processes().count());
        fits.then(|| SleepSets { strides: Footprints::new(machine).strides(machine) })
    }

    /// Those of `covered` that are independent of the mover's step.
    #[inline]
    pub fn after(&self, machine: &Machine, state: &[u64], mover: ProcessId, covered: Asleep) -> Asleep {
        let footprint = |process: ProcessId| &self.strides[process][machine.node(state, process)].footprint;
        let (own, mut rest, mut asleep) = (footprint(mover), covered & !(1 << mover.0), 0);
        while rest != 0 {
            let other = rest.trailing_zeros();
            rest &= rest - 1;
            asleep |= Asleep::from(!own.conflicts_with(footprint(ProcessId(other)))) << other;
        }
        asleep
    }
}
