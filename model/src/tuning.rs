//! The numbers that trade time for reach. No verdict is wrong for any value of them.

/// Below this size, evaluating a shared subtree again is cheaper than remembering it.
pub const WORTH_REMEMBERING: u32 = 48;
/// The iterations that a lasso's dead variables may need to settle.
pub const SETTLING_ITERATIONS: usize = 8;
/// How many sets of inputs are tried before a transition counts as disabled.
pub const ATTEMPTS: usize = 64;
