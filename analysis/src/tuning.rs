//! The numbers that trade time for reach. No verdict is wrong for any value of them.

/// The most values that stand for all those of an input. More would take longer than a solver.
pub const MAX_VALUES: u128 = 1 << 10;
/// The largest bound up to which a clamped input is enumerated.
pub const MAX_CLAMP: u128 = 256;
/// The values that are tried where none stand for all.
pub const MAX_SAMPLES: usize = 8;
/// In nodes. Intervals walk an expression as a tree, so larger ones get no bounds.
pub const MAX_TREE_SIZE: u32 = 2000;
/// In nodes. Walking a smaller expression twice is quicker than remembering it.
pub const SMALL: u32 = 32;
