//! The numbers that trade time for reach. No verdict is wrong for any value of them.

/// With more bits than this, one input is cheaper than one for each.
pub const FEW_FLAGS: u32 = 4;
/// The most members on a way from an argument to an object. Subsystems nest no deeper.
pub const MAX_MEMBERS_ON_A_WAY: usize = 5;
/// Inside an atomic section, up to this many ways that cannot be merged each get a copy of the block that they meet in.
pub const COPIES: usize = 4;
/// An access tells apart at most this many allocations that have variables of their own.
pub const SEPARATE_BLOCKS: usize = 4;
/// An allocation wrapper is cloned if it has at most this many instructions, with those of the wrappers that it calls.
pub const WRAPPER_INSTRUCTIONS: usize = 150;
/// A class that is only accessed at constant offsets is split into scalars if it has no more cells than this.
pub const SCALAR_CELLS: i64 = 16;
/// So many static objects and functions are numbered in order with the other sites, which keeps a model easy to read.
pub const FEW_FIXED_SITES: usize = 16;
/// The sites that a pointer may lead to on average, before members are told apart.
pub const MAX_SITES_PER_NODE: usize = 4;
/// If they still lead to more, no set grows past this.
pub const SITES_OF_A_CROWDED_SET: usize = 8;
/// That leaves some runs unmodelled, so outside drivers the sets may hold so many sites in any case.
pub const AFFORDABLE_SITES: usize = 600_000;
/// A piece with more ranges than this is moved in a loop.
pub const UNROLLED: i64 = 64;
/// How many offsets into one site a node tells apart.
pub const OFFSETS_KEPT: usize = 16;
/// Once this many sets have lost track of the offsets into one site, all others do at their second offset. Such a site,
/// as a rule one with lists that `container_of` walks, would get there anyway, after many more steps.
pub const BLURRED_SETS: u32 = 64;
/// After this many copies in a row, contents are taken to be anywhere in their site. It ends cycles of shifted copies.
pub const COPY_DEPTH: u32 = 12;
/// So does this many pieces in one copy, since such a cycle can multiply them at each turn.
pub const PIECES_KEPT: usize = 128;
/// Keeps long initialisers and conditions from taking quadratic time and making deep expressions.
pub const OPERATIONS_PER_STEP: usize = 96;
/// A read of any of more bytes cuts a struct's members into bytes, instead of choosing among them.
pub const BYTES_READ_APART: i64 = 256;
