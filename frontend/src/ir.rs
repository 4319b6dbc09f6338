//! The typed control-flow form that lies between C and the model.
//!
//! All of C's typing is over by here: conversions are explicit, layout is in bytes and bits, and signedness is part
//! of each operator. What is left is memory: objects, addresses, loads and stores.
//!
//! - Every C variable, parameter and literal is an [`Object`], reached through [`Expr::Address`]. One whose address is
//!   only ever loaded from and stored to becomes plain variables of the model.
//! - Only scalars are passed and returned. A struct argument travels as its address and the callee copies it; a struct
//!   result is written through an extra parameter; variadic arguments lie in an object of the caller's.
//! - Instructions are not steps. Those between two [`Instruction::Statement`] marks are fused into as few steps as the
//!   threads allow, so temporaries cost nothing.
//! - Memory faults are derived from the accesses. Arithmetic faults are spelled out as [`Instruction::Fault`].

use cverify_model::float::{Format, Operation};
use cverify_model::{Notation, Order, Ordering};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use std::ops::Range;
use std::rc::Rc;

pub use cverify_model::FaultKind;

cverify_model::ids! {
    /// An index into [`Program::objects`].
    ObjectId,
    /// An index into [`Program::functions`].
    FunctionId,
    /// An index into [`Program::shapes`].
    ShapeId,
    /// An index into [`Function::blocks`].
    BlockId,
    /// An index into [`Function::temporaries`].
    TempId
}

pub type Text = Rc<str>;

/// Starts the [`MemoryRef::member`] of what the library's models keep for themselves, which traces leave out.
pub const RESERVED: &str = "__cverify_";

/// In a driver, a constant address in this range leads to memory outside the program. No kernel object is there.
pub const OUTSIDE_ADDRESSES: std::ops::Range<i64> = -(7 << 44)..-(7 << 44) + (1 << 38);

/// Starts the name of an object that stands for whatever a pointer of the kernel's leads to, which may be an array.
pub const INVENTED: &str = "__cverify_the_";

/// Is entered, as a function would be, when a driver's probe has succeeded.
pub const PROBED: &str = "a successful probe";

/// On one core, a thread moves only while these two variables of the library's have no bit in common.
pub const TURNS: [&str; 2] = ["__cverify_stopped", "__cverify_runs_as"];

/// Starts the name of a function that binds further devices. It is left out where they could show nothing new.
pub const FURTHER_BINDINGS: &str = "__cverify_further_bindings";

/// A position in one of [`Program::files`]. Lines and columns count from 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub file: u32,
    pub line: u32,
    pub column: u32,
}

#[derive(Clone, Debug)]
pub struct Program {
    pub target: crate::Target,
    /// 16, 32 or 64.
    pub pointer_bits: u32,
    /// The first is the first file of the command line.
    pub files: Vec<String>,
    pub shapes: Vec<Shape>,
    pub objects: Vec<Object>,
    /// The objects that are string literals.
    pub literals: BTreeSet<ObjectId>,
    /// Functions that `start` cannot reach may be present; they are dropped.
    pub functions: Vec<Function>,
    /// What the first thread runs: a `library` function without parameters that prepares the arguments, calls `entry`
    /// once and does what follows it (exit handlers, [`Terminator::ExitProgram`], further threads). When it returns,
    /// that thread ends.
    pub start: FunctionId,
    /// `main`, or the function chosen in its place. Unless something runs after it, its locals outlive its return.
    pub entry: Option<FunctionId>,
    /// The C expressions in properties and predicates, of any scalar type. They use no temporaries.
    pub atoms: Vec<Expr>,
    pub dead_code: DeadCode,
    /// The names of which some call is lowered in place. A property would not see it, so none may name them.
    pub called_in_place: Vec<Text>,
    pub is_driver: bool,
    /// The environment alone calls the driver.
    pub is_module: bool,
    /// The functions that the user's files define.
    pub defined: Vec<Defined>,
    pub gaps: Vec<Gap>,
    /// For the user's calls whose only pointer argument is the address of a member: that member, as in `dev->lock`.
    pub members_passed: FxHashMap<Span, String>,
}

/// A place in the user's code that is not modelled.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Gap {
    pub file: String,
    pub line: u32,
    pub what: String,
    pub remedy: String,
}

#[derive(Clone, Debug)]
pub struct Defined {
    pub name: Text,
    /// Code outside the program could call it, since its address is taken or it is not `static`.
    pub is_exposed: bool,
}

/// What the user wrote or declared and no function here holds, so that a property that names it is no error.
#[derive(Clone, Debug, Default)]
pub struct DeadCode {
    pub statements: Vec<Span>,
    pub labels: Vec<Text>,
    pub functions: Vec<Text>,
}

/// The layout of a type. It gives names and display types to parts of objects, and never restricts an access.
#[derive(Clone, Debug)]
pub enum Shape {
    /// Also `_Bool`, and a bit-field with its own width.
    Integer {
        bits: u32,
        signed: bool,
    },
    Float {
        bits: u32,
        format: Format,
    },
    Enum {
        bits: u32,
        signed: bool,
        name: Text,
        constants: Vec<(Text, i128)>,
    },
    Pointer,
    Array {
        element: ShapeId,
        element_bytes: u64,
        length: u64,
    },
    /// A struct, or a union if members overlap.
    Record {
        name: Text,
        members: Vec<Member>,
    },
}

#[derive(Clone, Debug)]
pub struct Member {
    /// Empty for an anonymous struct or union.
    pub name: Text,
    pub bit_offset: u64,
    pub bits: u64,
    pub shape: ShapeId,
}

/// A piece of memory whose size is a constant.
#[derive(Clone, Debug)]
pub struct Object {
    /// As in the source (`function::name` for a static local); need not be unique. Empty for an object that the
    /// user did not name.
    pub name: Text,
    pub shape: ShapeId,
    pub bytes: u64,
    /// Its address is a multiple of this, and perhaps of nothing larger.
    pub alignment: u64,
    pub storage: Storage,
    /// It is defined `const`, so a write is a fault. For a local, only one after [`Instruction::Initialised`].
    pub read_only: bool,
    /// Present for a variable of the kernel's that it may write at any time.
    pub change: Option<Change>,
    pub span: Span,
}

/// The kernel may give some memory other values at any time.
#[derive(Clone, Debug)]
pub struct Change {
    /// A phrase that names it.
    pub what: Text,
    /// Otherwise only its integers change.
    pub has_pointers: bool,
}

impl Object {
    /// Whether it is declared `extern` and defined nowhere.
    pub fn is_undefined(&self) -> bool {
        matches!(self.storage, Storage::Static(Initial::Arbitrary))
    }

    /// The function whose local it is.
    pub fn owner(&self) -> Option<FunctionId> {
        if let Storage::Automatic(function) = self.storage { Some(function) } else { None }
    }

    pub fn initial_values(&self) -> &[(u64, Expr)] {
        match &self.storage {
            Storage::Static(Initial::Values(values)) | Storage::ThreadLocal(Initial::Values(values)) => values,
            _ => &[],
        }
    }

    pub fn initial_values_mut(&mut self) -> &mut [(u64, Expr)] {
        match &mut self.storage {
            Storage::Static(Initial::Values(values)) | Storage::ThreadLocal(Initial::Values(values)) => values,
            _ => &mut [],
        }
    }
}

#[derive(Clone, Debug)]
pub enum Storage {
    Static(Initial),
    ThreadLocal(Initial),
    /// A local or a parameter: one for each call of the function, live and arbitrary when the call begins.
    Automatic(FunctionId),
}

#[derive(Clone, Debug)]
pub enum Initial {
    /// Declared `extern` and defined nowhere.
    Arbitrary,
    /// Zero, overwritten in order by these values at these bit offsets. They use no loads and no temporaries.
    Values(Vec<(u64, Expr)>),
}

/// Every function has a body: one that the program only declares gets a `library` body that says what is assumed.
#[derive(Clone, Debug)]
pub struct Function {
    pub name: Text,
    /// Each is an automatic object of this function that holds one scalar.
    pub parameters: Vec<(ObjectId, Scalar)>,
    pub result: Option<Scalar>,
    /// Scalars without an address, one set for each call. They may be assigned many times and used across blocks.
    pub temporaries: Vec<Scalar>,
    /// Execution begins in the first. Unreachable blocks are fine.
    pub blocks: Vec<Block>,
    /// Not the user's code: it is inlined where it is called, and its steps stand at the caller's line.
    pub library: bool,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Block {
    pub instructions: Vec<(Instruction, Span)>,
    pub terminator: (Terminator, Span),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    /// A condition. It lives in expressions and temporaries, never in memory.
    Bool,
    /// 1 to 128 bits. Also those of a floating-point number.
    Int(u32),
    Pointer,
}

/// A scalar in memory.
#[derive(Clone, Debug)]
pub struct MemoryRef {
    pub address: Expr,
    /// For a bit-field, `Int` of the field's own width.
    pub scalar: Scalar,
    /// For a bit-field, how many bits past `address` it starts; otherwise 0.
    pub bit_offset: u32,
    /// For a bit-field with neighbours: the bytes of their memory location (C11 3.14), from `address`.
    pub location: Option<Range<i64>>,
    /// An address that is no multiple of this is a fault.
    pub alignment: u64,
    pub volatile: bool,
    pub atomicity: Atomicity,
    /// For display only, since heap blocks have no shape: how the type is read, and the member's name.
    pub notation: Notation,
    pub member: Option<Text>,
    /// The tag of the struct that has the member.
    pub record: Option<Text>,
}

/// Two atomic accesses are never a race. Read-modify-write also needs an atomic section.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Atomicity {
    Plain,
    Ordered(Ordering),
    /// Relaxed, inside the kernel's `data_race()`: it is no race with a plain access either.
    Intended,
    /// An acquiring test-and-set or a releasing clear. Where a variable has no other atomic accesses, it is a lock, and
    /// these are as good as sequentially consistent.
    Locking(Order),
    /// Under a lock of the kernel's that the environment leaves out.
    Guarded,
}

/// A value without side effects. Operands are evaluated from left to right, and each `Load` is a read of its own: a
/// value that is needed twice (by a check and by the operation) goes into a temporary first.
#[derive(Clone, Debug)]
pub enum Expr {
    Bool(bool),
    /// `value` is taken modulo 2 to the `bits`.
    Int {
        value: u128,
        bits: u32,
    },
    Null,
    Address(ObjectId),
    Function(FunctionId),
    Temp(TempId),
    Load(Box<MemoryRef>),
    /// Logical on `Bool`, bitwise on `Int`.
    Not(Box<Expr>),
    Negate(Box<Expr>),
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    /// `condition ? then : otherwise` on any scalar. Loads in the arm that is not chosen do not happen, so this is also
    /// `&&` and `||`, and the conversion from `Bool` to `Int`.
    Select(Box<Expr>, Box<Expr>, Box<Expr>),
    /// From one `Int` to another: truncates, or extends with the sign if `signed`.
    Resize {
        value: Box<Expr>,
        bits: u32,
        signed: bool,
    },
    /// A pointer plus a constant number of bytes: the address of a member.
    Offset(Box<Expr>, i64),
    /// `base + index * stride` bytes, where `index` is a signed `Int` of the pointer's width. `length` is given when
    /// `base` is an array of that many elements (not a pointer, nor an array that ends a struct and has at most one
    /// element): a load or store right at this address, or at a member of it, must then stay inside that array.
    Index {
        base: Box<Expr>,
        index: Box<Expr>,
        stride: u64,
        length: Option<u64>,
    },
    /// The bytes from the second pointer to the first, as an `Int` of the pointer's width.
    Distance(Box<Expr>, Box<Expr>),
    /// An index that is guessed to have this value. A run on which it has another is not modelled.
    Expected(Box<Expr>, i64),
    /// To and from an `Int` of the pointer's width.
    ToInteger(Box<Expr>),
    ToPointer(Box<Expr>),
    /// Something about the object or heap block that the pointer is in, as an `Int` of the pointer's width.
    Block(BlockProperty, Box<Expr>),
    /// Whether the pointer leads to so many bytes of a live object of the program, or with none to a function of it.
    IsOwn(Box<Expr>, u64),
    /// The running thread's number, an `Int(32)`.
    Thread,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlockProperty {
    Size,
    /// Of the pointer in the block.
    Offset,
    /// Differs from that of every other live block, and is 0 for null.
    Number,
    /// These are 1 or 0.
    IsLive,
    IsWritable,
    IsOnHeap,
}

/// Both operands have the same type, those of shifts included. Everything wraps; division by zero and shifts past the
/// width mean what they mean in SMT-LIB.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp {
    Add,
    Subtract,
    Multiply,
    Divide {
        signed: bool,
    },
    Remainder {
        signed: bool,
    },
    ShiftLeft,
    ShiftRight {
        signed: bool,
    },
    Float(Operation),
    /// These three are logical on `Bool`, where both sides are evaluated.
    And,
    Or,
    Xor,
    /// The rest give a `Bool`. The comparisons also take two pointers.
    Equal,
    Less {
        signed: bool,
    },
    LessOrEqual {
        signed: bool,
    },
    /// Whether the signed operation overflows.
    AddOverflows,
    SubtractOverflows,
    MultiplyOverflows,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lifetime {
    Heap,
    /// A heap block that the library has filled with input.
    Filled,
    /// A heap block that is never a leak.
    Kept,
    /// Like `Kept`, for one that stands for a block of unknown size. A run that leaves it is dropped, with no fault.
    Lent,
    /// A variable-length array or `alloca`: it ends when it is freed or when the function returns.
    Stack,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WaitKind {
    Blocking,
    /// May also go on, optionally, while the condition is false.
    Spurious,
    /// The waiting thread does not keep the program alive.
    Idle,
    /// Both of those.
    IdleOrSpurious,
}

/// Sizes are unsigned `Int`s of the pointer's width.
#[derive(Clone, Debug)]
pub enum Instruction {
    /// A statement starts here (also each test of a loop's condition): a new step, and a place for `reach`.
    Statement,
    /// Comes just before the `Statement` that it labels.
    Label(Text),
    /// Inside a statement: a property sees the stores so far before any that follow.
    SequencePoint,
    /// Where an inlined function was called, and where it returned. Only inlining makes these.
    Entering(Text),
    Leaving(Text),
    Set(TempId, Expr),
    /// An input: any value of the temporary's type. `source` names it in traces and tests (`__VERIFIER_nondet_int`).
    Choose {
        result: TempId,
        source: Text,
        /// Present if the user's code asks for it.
        notation: Option<Notation>,
    },
    /// The address is evaluated before the value.
    Store(MemoryRef, Expr),
    /// `memmove`, and the assignment of structs. With `disjoint` it is `memcpy`, in which a partial overlap is a fault.
    Copy {
        to: Expr,
        from: Expr,
        bytes: Expr,
        disjoint: bool,
    },
    /// `memset`; `byte` is an `Int(8)`.
    Fill {
        to: Expr,
        byte: Expr,
        bytes: Expr,
    },
    /// Makes memory arbitrary. Without `bytes`: all from `to` to the end of its object, and nothing if `to` is not a
    /// valid pointer.
    Havoc {
        to: Expr,
        bytes: Option<Expr>,
    },
    /// Gives a pointer to unknown code. Not modelled, for this reason, if it is to a function of the program, or into
    /// an object that may hold a pointer to one or to an object that can be written.
    Hand {
        pointer: Expr,
        reason: Text,
    },
    /// A struct is about to be copied to or from here, which is a fault if the address is no multiple of `alignment`.
    Aligned {
        address: Expr,
        alignment: u64,
    },
    /// Says so of these bytes, for the whole run and in every object that the address may lead to. It does nothing itself.
    Changes {
        address: Expr,
        bytes: i64,
        change: Change,
    },
    /// A further device is bound. Not modelled, unless [`Instruction::OtherBindings`] covers that.
    BindsAgain,
    /// A callback returns with a lock held. Not modelled if a further binding may want that lock.
    KeepsLock,
    /// Gives any values to the static variables that a binding writes.
    OtherBindings,
    /// A value leaves the program, which is a fault if it was never written.
    Reveal(Expr),
    /// Code outside the program uses what a pointer leads to, which is a fault if that is no live object. With `keeps`
    /// it takes the object over instead, so that a heap block is no leak.
    Pass {
        pointer: Expr,
        keeps: bool,
    },
    /// The automatic object is live and arbitrary from here: at its declaration, and on a jump past that into its
    /// scope.
    Enter(ObjectId),
    /// The initialiser of a read-only one is done.
    Initialised(ObjectId),
    /// Its scope is left, by falling out or by a jump. Returning leaves every scope without saying so.
    Leave(ObjectId),
    /// Never fails.
    Allocate {
        result: TempId,
        bytes: Expr,
        zeroed: bool,
        lifetime: Lifetime,
    },
    /// `free` (null is allowed); with `stack`, the end of a variable-length array's scope (never a fault).
    Free {
        pointer: Expr,
        stack: bool,
    },
    /// Direct if `callee` is an [`Expr::Function`]. Where arguments or result do not match the function that is
    /// reached, they are converted as unsigned values, and missing ones are arbitrary.
    Call {
        result: Option<TempId>,
        callee: Expr,
        arguments: Vec<Expr>,
    },
    /// Starts a thread; `result` gets its number, an `Int(32)`.
    Spawn {
        result: Option<TempId>,
        function: Expr,
        arguments: Vec<Expr>,
    },
    /// Drops the runs on which the `Bool` is false.
    Assume(Expr),
    /// A fault if the `Bool` is true. The run goes on, unless `fatal` (a division by zero), which drops it.
    Fault {
        kind: FaultKind,
        condition: Expr,
        message: Text,
        fatal: bool,
    },
    Fence(Order),
    /// Atomic sections nest.
    AtomicBegin,
    AtomicEnd,
    /// Waits until the `Bool` is true, reading it in one step, and begins an atomic section in that step.
    Wait(Expr, WaitKind),
    /// Comes just before a `Wait` that only the thread with this number can end. `lock` is null for a join.
    Awaits {
        thread: Expr,
        lock: Expr,
    },
    /// An optional step from an idle location.
    Optionally,
    /// Notes for lock-set analysis and reports.
    Acquired {
        lock: Expr,
        exclusive: bool,
    },
    Released {
        lock: Expr,
    },
    /// To be listed among the assumptions if it can be reached.
    Assumption(Text),
}

#[derive(Clone, Debug)]
pub enum Terminator {
    Goto(BlockId),
    /// On a `Bool`: then, otherwise.
    Branch(Expr, BlockId, BlockId),
    /// On an `Int`. Each case is an inclusive range, `value - low <= high - low` in wrapping unsigned arithmetic; they
    /// do not overlap.
    Switch {
        value: Expr,
        cases: Vec<(u128, u128, BlockId)>,
        default: BlockId,
    },
    /// `None` in a function with a result returns an arbitrary value.
    Return(Option<Expr>),
    ExitThread,
    ExitProgram,
    /// A construct that is not modelled, and what to tell the user if a run gets here.
    Unsupported(Text),
}
