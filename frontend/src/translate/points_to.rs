//! Which memory each expression of a program may point to, whatever the path and the caller.
//!
//! Integers carry the targets of the pointers that they were computed from, so round trips and byte copies keep them.
//!
//! In a driver, one list that `container_of` walks can lead every pointer everywhere. The analysis then starts again
//! with two guesses: what is stored through a struct's member is loaded through no other, and narrow integers, bitmaps
//! and the results of bitwise operations hold no addresses. Each use of a pointer then checks as it runs that it was
//! foreseen.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::offsets::{Length, Offsets};
use super::path::{Move, Path};
use super::pattern::{MAX_BYTES, Pattern, capped};
use super::solver::{Change, Label, Node, SiteId, Solver, Target, Use};
use super::walk::{self, identity};
use crate::ir::{
    BinaryOp, Expr, FunctionId, Initial, Instruction, Lifetime, MemoryRef, OUTSIDE_ADDRESSES, Object, ObjectId,
    Program, RESERVED, Scalar, Span, Storage, TempId, Terminator, Text,
};
use crate::tuning::{AFFORDABLE_SITES, MAX_SITES_PER_NODE};

/// That of `malloc` and `alloca`.
const BLOCK_ALIGNMENT: i64 = 16;

#[derive(Clone, Copy, Debug)]
pub enum Origin {
    Foreign,
    Object(ObjectId),
    Function(FunctionId),
    Allocation { lifetime: Lifetime, zeroed: bool, span: Span, function: FunctionId },
}

#[derive(Clone, Copy, Debug)]
pub struct Site {
    pub origin: Origin,
    /// `None` if it is not a constant.
    pub size: Option<i64>,
    /// What the addresses of its blocks are multiples of.
    pub alignment: i64,
}

impl Site {
    pub fn limit(&self) -> i64 {
        self.size.unwrap_or(MAX_BYTES)
    }
}

#[derive(Clone, Copy)]
enum Value {
    Nothing,
    Constant(Target),
    Variable(Node),
}

struct Call {
    arguments: Vec<Value>,
    result: Option<(Node, Scalar)>,
}

pub struct PointsTo<'a> {
    program: &'a Program,
    trusted: Option<&'a FxHashSet<ObjectId>>,
    solver: Solver,
    /// Only what the program mentions has a site.
    pub sites: Vec<Site>,
    objects: FxHashMap<ObjectId, SiteId>,
    functions: FxHashMap<FunctionId, SiteId>,
    allocations: FxHashMap<usize, SiteId>,
    /// The values of expressions, without plain addresses. Most are nodes, which are much smaller than targets.
    nodes: FxHashMap<usize, Node>,
    constants: FxHashMap<usize, Target>,
    temporaries: FxHashMap<(FunctionId, TempId), Node>,
    results: Vec<Node>,
    arbitrary: Node,
    uninitialised: Vec<ObjectId>,
    calls: Vec<Call>,
    /// Conversions of integers to pointers.
    conversions: Vec<Node>,
    /// The addresses that less than a pointer is stored at, and those that pointers are loaded from, with their values.
    narrow_stores: Vec<(Value, Pattern)>,
    pointer_loads: Vec<(Value, Pattern, Node)>,
    loosened: FxHashSet<Node>,
    /// By a struct's tag and a member's name.
    labels: Option<FxHashMap<(Text, Text), Label>>,
    current: FunctionId,
}

pub fn length_of(bytes: Option<&Expr>) -> Length {
    bytes.and_then(walk::constant).filter(|bytes| (0..MAX_BYTES).contains(bytes)).map_or(Length::Unknown, Length::Known)
}

impl<'a> PointsTo<'a> {
    /// With `trusted`, the uninitialised pointers in these locals and in allocated blocks lead outside the program.
    pub fn analyse(program: &'a Program, trusted: Option<&'a FxHashSet<ObjectId>>) -> Self {
        Self::attempt(program, trusted, false)
            .or_else(|| Self::attempt(program, trusted, true))
            .expect("the second has no limit")
    }

    /// Whether a pointer may lead where the analysis does not say.
    pub fn is_guess(&self) -> bool {
        self.labels.is_some()
    }

    fn attempt(program: &'a Program, trusted: Option<&'a FxHashSet<ObjectId>>, by_member: bool) -> Option<Self> {
        let mut solver = Solver::default();
        let mut analysis = PointsTo {
            program,
            trusted,
            results: program.functions.iter().map(|_| solver.node()).collect(),
            arbitrary: solver.node(),
            solver,
            sites: Vec::new(),
            objects: FxHashMap::default(),
            functions: FxHashMap::default(),
            allocations: FxHashMap::default(),
            nodes: FxHashMap::default(),
            constants: FxHashMap::default(),
            temporaries: FxHashMap::default(),
            uninitialised: Vec::new(),
            calls: Vec::new(),
            conversions: Vec::new(),
            narrow_stores: Vec::new(),
            pointer_loads: Vec::new(),
            loosened: FxHashSet::default(),
            labels: by_member.then(FxHashMap::default),
            current: program.start,
        };
        for site in [SiteId::ARBITRARY, SiteId::OUTSIDE, SiteId::NUMERIC] {
            analysis.add_site(Origin::Foreign, None);
            // Under an operating system a run ends where it follows a number, so nothing is read from there.
            match site == SiteId::NUMERIC && !program.target.is_bare {
                true => analysis.solver.seal(site),
                false => analysis.make_arbitrary(site),
            }
        }
        analysis.solver.add(analysis.arbitrary, Target::start_of(SiteId::ARBITRARY));
        program.atoms.iter().for_each(|atom| _ = analysis.value(atom));
        FunctionId::range(program.functions.len()).for_each(|function| analysis.function(function));
        while let Some(object) = analysis.uninitialised.pop() {
            analysis.initialise(object);
        }
        analysis.seal_constants();
        let least = if program.is_driver { 0 } else { AFFORDABLE_SITES };
        let limit = least.max(MAX_SITES_PER_NODE * analysis.solver.nodes().max(2000));
        if analysis.solve(limit).is_none() {
            // The runs check a guess, so it may leave sites out.
            analysis.solver.is_crowded = by_member.then_some(true)?;
            analysis.solve(usize::MAX)?;
        }
        Some(analysis)
    }

    pub fn targets(&self, expr: &Expr) -> Vec<Target> {
        self.targets_of(self.found(expr))
    }

    fn targets_of(&self, value: Value) -> Vec<Target> {
        match value {
            Value::Constant(target) => vec![target],
            Value::Variable(node) => self.solver.targets(node),
            Value::Nothing => Vec::new(),
        }
    }

    fn found(&self, expr: &Expr) -> Value {
        let value = match expr {
            Expr::Address(object) => self.object_site(*object).map(|site| Value::Constant(Target::start_of(site))),
            _ => match self.nodes.get(&identity(expr)) {
                Some(&node) => Some(Value::Variable(node)),
                None => self.constants.get(&identity(expr)).copied().map(Value::Constant),
            },
        };
        value.unwrap_or(Value::Nothing)
    }

    /// With repetitions.
    pub fn sites_of(&self, expr: &Expr) -> impl Iterator<Item = SiteId> {
        let (constant, node) = match self.found(expr) {
            Value::Constant(target) => (Some(target.site), None),
            Value::Variable(node) => (None, Some(node)),
            Value::Nothing => (None, None),
        };
        constant.into_iter().chain(node.into_iter().flat_map(|node| self.solver.sites(node)))
    }

    /// Those of the program, with repetitions.
    pub fn own_sites_of(&self, expr: &Expr) -> impl Iterator<Item = SiteId> {
        self.sites_of(expr).filter(|site| !site.is_foreign())
    }

    /// In order, and each once.
    pub fn sites_where(&self, expr: &Expr, is_wanted: impl Fn(SiteId) -> bool) -> Vec<SiteId> {
        let mut sites: Vec<_> = self.sites_of(expr).filter(|&site| is_wanted(site)).collect();
        sites.sort_unstable();
        sites.dedup();
        sites
    }

    pub fn may_point_to(&self, expr: &Expr, site: SiteId) -> bool {
        self.sites_of(expr).any(|it| it == site)
    }

    /// Whether a value never is an address in the program's memory.
    pub fn is_number(&self, expr: &Expr) -> bool {
        self.sites_of(expr).all(SiteId::is_foreign)
    }

    pub fn callees(&self, callee: &Expr) -> Vec<FunctionId> {
        let origins = self.sites_of(callee).map(|site| self.site(site).origin);
        let mut callees: Vec<_> =
            origins.filter_map(|it| if let Origin::Function(id) = it { Some(id) } else { None }).collect();
        callees.sort_unstable();
        callees.dedup();
        callees
    }

    /// The sites that pointers stored in `part` of a site lead to, with repetitions.
    pub fn held_in(&self, site: SiteId, part: Option<Pattern>) -> impl Iterator<Item = SiteId> {
        let slots = self.solver.contents(site).filter(move |(slot, _)| part.is_none_or(|part| part.overlaps(*slot)));
        slots.flat_map(|(_, node)| self.solver.sites(node))
    }

    pub fn held_by_temporary(&self, function: FunctionId, temp: TempId) -> impl Iterator<Item = SiteId> {
        self.temporaries.get(&(function, temp)).into_iter().flat_map(|node| self.solver.sites(*node))
    }

    pub fn returned_by(&self, function: FunctionId) -> impl Iterator<Item = SiteId> {
        self.solver.sites(self.results[function])
    }

    pub fn site(&self, site: SiteId) -> &Site {
        &self.sites[site]
    }

    pub fn site_ids(&self) -> impl Iterator<Item = SiteId> + Clone + use<> {
        SiteId::range(self.sites.len())
    }

    pub fn object_of(&self, site: SiteId) -> Option<&'a Object> {
        if let Origin::Object(object) = self.site(site).origin { Some(&self.program.objects[object]) } else { None }
    }

    /// The function whose local a site is.
    pub fn owner(&self, site: SiteId) -> Option<FunctionId> {
        self.object_of(site)?.owner()
    }

    /// `None` unless the site is an allocation.
    pub fn lifetime(&self, site: SiteId) -> Option<Lifetime> {
        if let Origin::Allocation { lifetime, .. } = self.site(site).origin { Some(lifetime) } else { None }
    }

    pub fn is_allocation(&self, site: SiteId) -> bool {
        self.lifetime(site).is_some()
    }

    pub fn is_on_heap(&self, site: SiteId) -> bool {
        self.lifetime(site).is_some_and(|lifetime| lifetime != Lifetime::Stack)
    }

    pub fn object_site(&self, object: ObjectId) -> Option<SiteId> {
        self.objects.get(&object).copied()
    }

    pub fn function_site(&self, function: FunctionId) -> SiteId {
        self.functions[&function]
    }

    pub fn allocation_site(&self, allocate: &Instruction) -> SiteId {
        self.allocations[&identity(allocate)]
    }

    fn add_site(&mut self, origin: Origin, size: Option<i64>) -> SiteId {
        let alignment = match origin {
            Origin::Object(object) if !self.program.is_driver => self.program.objects[object].alignment as i64,
            _ => BLOCK_ALIGNMENT,
        };
        let site = Site { origin, size, alignment };
        self.sites.push(site);
        self.solver.site(site.limit(), alignment)
    }

    fn make_arbitrary(&mut self, site: SiteId) {
        let everything = Use::Store(Pattern::bytes(MAX_BYTES), Label::default(), Length::Unknown, self.arbitrary);
        self.solver.apply(everything, Target { site, offsets: Offsets::at(0) });
    }

    fn object(&mut self, object: ObjectId) -> Value {
        let site = self.object_site(object).unwrap_or_else(|| {
            let bytes = capped(self.program.objects[object].bytes);
            let site = self.add_site(Origin::Object(object), Some(bytes));
            self.objects.insert(object, site);
            self.uninitialised.push(object);
            site
        });
        Value::Constant(Target::start_of(site))
    }

    fn initialise(&mut self, object: ObjectId) {
        let (Storage::Static(initial) | Storage::ThreadLocal(initial)) = &self.program.objects[object].storage else {
            if self.trusted.is_some_and(|trusted| trusted.contains(&object)) {
                self.make_arbitrary(self.objects[&object]);
            }
            return;
        };
        let Initial::Values(values) = initial else { return self.make_arbitrary(self.objects[&object]) };
        for (bit, value) in values {
            let (address, value) = (self.object(object), self.value(value));
            self.store(address, Pattern::exact(*bit as i64 / 8, self.pointer_bytes()), Label::default(), value);
        }
    }

    /// A store to a driver's constant is a fault, and ends the run as it would in the kernel.
    fn seal_constants(&mut self) {
        for (object, &site) in self.objects.iter().filter(|_| self.program.is_driver) {
            if self.program.objects[*object].read_only {
                self.solver.seal(site);
            }
        }
    }

    fn pointer_bytes(&self) -> i64 {
        (self.program.pointer_bits / 8).into()
    }

    fn is_too_narrow(&self, bits: i64) -> bool {
        self.is_guess() && bits < self.program.pointer_bits.into()
    }

    fn solve(&mut self, limit: usize) -> Option<()> {
        let mut linked = FxHashSet::default();
        loop {
            let found = self.solver.solve(limit)?;
            for &(call, site) in found.iter().filter(|found| linked.insert(**found)) {
                self.link(call, site);
            }
            if !found.is_empty() || self.loosen_patched_pointers() {
                continue;
            }
            if self.conversions.is_empty() {
                return Some(());
            }
            for node in std::mem::take(&mut self.conversions) {
                if self.solver.sites(node).next().is_none() {
                    self.solver.add(node, Target::start_of(SiteId::NUMERIC));
                }
            }
        }
    }

    /// The loaded pointers that a store of at most this many bytes may have changed in part.
    fn patched_by(&self, width: i64) -> Vec<Node> {
        let places = |address: Value, piece: Pattern| {
            let targets = self.targets_of(address).into_iter().filter(|target| !target.site.is_foreign());
            targets.filter_map(move |target| Some((target.site, target.offsets.exact()? + piece.start)))
        };
        let stores = self.narrow_stores.iter().filter(|(_, piece)| piece.width <= width);
        let patched: FxHashSet<_> = stores.flat_map(|&(address, piece)| places(address, piece)).collect();
        let is_patched = |&&(address, piece, _): &&(Value, Pattern, Node)| {
            places(address, piece)
                .any(|(site, start)| (start..start + piece.width).any(|at| patched.contains(&(site, at))))
        };
        self.pointer_loads.iter().filter(is_patched).map(|&(.., node)| node).collect()
    }

    /// The sites of pointers that may be overwritten in part, with repetitions.
    pub fn patched_sites(&self) -> impl Iterator<Item = SiteId> {
        self.patched_by(i64::MAX).into_iter().flat_map(|node| self.solver.sites(node))
    }

    /// A store to one particular byte of a pointer may move it anywhere in its object. Says whether it found one.
    fn loosen_patched_pointers(&mut self) -> bool {
        let mut found = self.patched_by(1);
        found.retain(|&node| self.loosened.insert(node));
        for &node in found.iter() {
            self.solver.connect(node, Use::Flow(node, Change::Scramble));
        }
        !found.is_empty()
    }

    fn link(&mut self, call: usize, callee: SiteId) {
        let returned = match self.site(callee).origin {
            Origin::Function(callee) => {
                let arguments = self.calls[call].arguments.clone();
                for (&(parameter, _), argument) in self.program.functions[callee].parameters.iter().zip(arguments) {
                    let address = self.object(parameter);
                    let bytes = self.program.objects[parameter].bytes.max(1) as i64;
                    self.store(address, Pattern::exact(0, bytes), Label::default(), argument);
                }
                self.results[callee]
            }
            Origin::Foreign => self.arbitrary,
            _ => return,
        };
        if let Some((result, scalar)) = self.calls[call].result {
            self.solver.connect(returned, Use::Flow(result, received_as(scalar)));
        }
    }

    fn connect(&mut self, value: Value, usage: Use) {
        match value {
            Value::Nothing => {}
            Value::Constant(target) => self.solver.apply(usage, target),
            Value::Variable(node) => self.solver.connect(node, usage),
        }
    }

    fn merged(&mut self, values: &[Value], change: Change) -> Value {
        match (values, change) {
            _ if values.iter().all(|value| matches!(value, Value::Nothing)) => Value::Nothing,
            ([Value::Constant(target)], _) => {
                self.solver.changed(*target, change).map_or(Value::Nothing, Value::Constant)
            }
            ([only] | [only, Value::Nothing] | [Value::Nothing, only], Change::None) => *only,
            _ => {
                let node = self.solver.node();
                for value in values.iter() {
                    self.connect(*value, Use::Flow(node, change));
                }
                Value::Variable(node)
            }
        }
    }

    fn store(&mut self, address: Value, piece: Pattern, label: Label, value: Value) {
        let node = match value {
            Value::Nothing => return,
            Value::Variable(node) => node,
            Value::Constant(target) => {
                let node = self.solver.node();
                self.solver.add(node, target);
                node
            }
        };
        self.connect(address, Use::Store(piece, label, Length::Known(piece.width), node));
    }

    fn temporary(&mut self, temp: TempId) -> Node {
        *self.temporaries.entry((self.current, temp)).or_insert_with(|| self.solver.node())
    }

    fn place(&mut self, place: &MemoryRef) -> (Value, Pattern) {
        self.value(&place.address);
        let path = Path::to_scalar(place, self.program.pointer_bits);
        (self.found(path.anchor), path.piece)
    }

    /// The members of an anonymous struct or union have none.
    fn label(&mut self, place: &MemoryRef) -> Label {
        let name = place.member.as_deref().map(|name| name.trim_start_matches(RESERVED).into());
        let member = place.record.clone().filter(|tag| !tag.is_empty()).zip(name);
        let Some((labels, member)) = self.labels.as_mut().zip(member) else { return Label::default() };
        let next = Label(labels.len() as u32 + 1);
        *labels.entry(member).or_insert(next)
    }

    fn value(&mut self, expr: &Expr) -> Value {
        let value = match expr {
            Expr::Address(object) => return self.object(*object),
            Expr::Function(function) => {
                let known = self.functions.get(function).copied();
                let site = known.unwrap_or_else(|| self.add_site(Origin::Function(*function), Some(0)));
                self.functions.insert(*function, site);
                Value::Constant(Target::start_of(site))
            }
            Expr::Temp(temp) => Value::Variable(self.temporary(*temp)),
            Expr::Load(place) => {
                let (address, piece) = self.place(place);
                // A word of a bitmap, as a rule, which may lie anywhere past the first.
                let is_data =
                    self.is_guess() && !piece.pointer && place.member.is_none() && walk::root(&place.address).is_none();
                if is_data || self.is_too_narrow(piece.width * 8) {
                    return Value::Nothing;
                }
                let (label, node) = (self.label(place), self.solver.node());
                self.connect(address, Use::Load(piece, label, node));
                if place.volatile {
                    self.connect(address, Use::Flow(node, Change::FromDevice { is_pointer: piece.pointer }));
                }
                self.pointer_loads.extend((piece.pointer && piece.is_exact()).then_some((address, piece, node)));
                Value::Variable(node)
            }
            _ => {
                let operands: SmallVec<[_; 3]> = walk::children(expr).into_iter().map(|it| self.value(it)).collect();
                self.operation(expr, &operands)
            }
        };
        match value {
            Value::Nothing => {}
            Value::Constant(target) => _ = self.constants.insert(identity(expr), target),
            Value::Variable(node) => _ = self.nodes.insert(identity(expr), node),
        }
        value
    }

    fn operation(&mut self, expr: &Expr, operands: &[Value]) -> Value {
        if let Some((step, _)) = Move::of(expr) {
            return self.merged(&operands[..1], Change::Move(step));
        }
        match expr {
            Expr::Select(..) => self.merged(&operands[1..], Change::None),
            Expr::Resize { bits, .. } if self.is_too_narrow((*bits).into()) => Value::Nothing,
            Expr::Resize { .. } | Expr::ToInteger(_) => operands[0],
            Expr::ToPointer(number)
                if self.program.is_driver
                    && walk::constant(number).is_some_and(|it| OUTSIDE_ADDRESSES.contains(&it)) =>
            {
                Value::Constant(Target::start_of(SiteId::OUTSIDE))
            }
            Expr::ToPointer(_) => {
                let node = self.solver.node();
                self.connect(operands[0], Use::Flow(node, Change::AsPointer));
                self.conversions.push(node);
                Value::Variable(node)
            }
            Expr::Not(_) | Expr::Negate(_) => self.merged(operands, Change::Scramble),
            Expr::Binary(op, left, right) => {
                let shift = |bytes| Change::Move(Move::Element { index: Some(bytes), stride: 1, array: None });
                let change = match (op, walk::constant(left), walk::constant(right)) {
                    (
                        BinaryOp::Equal | BinaryOp::Less { .. } | BinaryOp::LessOrEqual { .. } | BinaryOp::Float(_),
                        ..,
                    ) => {
                        return Value::Nothing;
                    }
                    // A few bits are a tag or an alignment, but a pointer can be put together from its bytes.
                    (BinaryOp::And, _, Some(mask @ 0..4096)) if mask != 0xff => return Value::Nothing,
                    (BinaryOp::Add, Some(bytes), _) | (BinaryOp::Add, _, Some(bytes)) => shift(bytes),
                    (BinaryOp::Subtract, _, Some(bytes)) => shift(bytes.wrapping_neg()),
                    (BinaryOp::And, _, Some(mask @ -8..0)) => Change::ClearBits(!mask),
                    (BinaryOp::Or, _, Some(bits @ 0..8)) => Change::SetBits(bits),
                    (BinaryOp::Add | BinaryOp::Subtract, ..) => Change::Scramble,
                    _ if self.is_guess() => return Value::Nothing,
                    _ => Change::Scramble,
                };
                self.merged(operands, change)
            }
            _ => Value::Nothing,
        }
    }

    fn function(&mut self, id: FunctionId) {
        self.current = id;
        let function = &self.program.functions[id];
        function.parameters.iter().for_each(|(parameter, _)| _ = self.object(*parameter));
        for block in &function.blocks {
            block.instructions.iter().for_each(|(instruction, span)| self.instruction(instruction, *span));
            for tested in walk::tested(&block.terminator.0) {
                let value = self.value(tested);
                if matches!(block.terminator.0, Terminator::Return(_)) {
                    self.connect(value, Use::Flow(self.results[id], Change::None));
                }
            }
        }
    }

    fn instruction(&mut self, instruction: &Instruction, span: Span) {
        if let Instruction::Store(place, value) = instruction {
            let ((address, piece), value) = (self.place(place), self.value(value));
            self.narrow_stores
                .extend((piece.width < self.pointer_bytes() && piece.is_exact()).then_some((address, piece)));
            let label = self.label(place);
            return self.store(address, piece, label, value);
        }
        let operands: Vec<_> = walk::operands(instruction).into_iter().map(|operand| self.value(operand)).collect();
        let temporaries = &self.program.functions[self.current].temporaries;
        let result = walk::defined(instruction).first().map(|&&temp| (self.temporary(temp), temporaries[temp]));
        let (given, change) = match instruction {
            Instruction::Set(..) => (operands[0], Change::None),
            Instruction::Choose { source, result, .. } if !source.is_empty() => match temporaries[*result] {
                Scalar::Int(bits) if bits < self.program.pointer_bits => return,
                scalar => (Value::Variable(self.arbitrary), received_as(scalar)),
            },
            &Instruction::Allocate { ref bytes, zeroed, lifetime, .. } => {
                let size = length_of(Some(bytes)).known();
                let site = self.add_site(Origin::Allocation { lifetime, zeroed, span, function: self.current }, size);
                self.allocations.insert(identity(instruction), site);
                if !zeroed && (matches!(lifetime, Lifetime::Kept | Lifetime::Lent) || self.trusted.is_some()) {
                    self.make_arbitrary(site);
                }
                (Value::Constant(Target::start_of(site)), Change::None)
            }
            Instruction::Copy { bytes, .. } => {
                let copy = self.solver.copy(length_of(Some(bytes)));
                self.connect(operands[0], Use::CopyTo(copy));
                return self.connect(operands[1], Use::CopyFrom(copy));
            }
            Instruction::Havoc { bytes, .. } => {
                let length = length_of(bytes.as_ref());
                let all = Pattern::bytes(length.known().unwrap_or(MAX_BYTES));
                return self.connect(operands[0], Use::Store(all, Label::default(), length, self.arbitrary));
            }
            Instruction::Call { .. } | Instruction::Spawn { .. } => {
                let result = result.filter(|_| matches!(instruction, Instruction::Call { .. }));
                self.calls.push(Call { arguments: operands[1..].to_vec(), result });
                return self.connect(operands[0], Use::Call(self.calls.len() - 1));
            }
            _ => return,
        };
        if let Some((result, _)) = result {
            self.connect(given, Use::Flow(result, change));
        }
    }
}

fn received_as(scalar: Scalar) -> Change {
    if scalar == Scalar::Pointer { Change::AsPointer } else { Change::None }
}
