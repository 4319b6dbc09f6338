//! Turns a program into the constraints of the points-to analysis, and adds those of each call as its callees are found.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::{Origin, PointsTo, Site, Value, length_of};
use crate::ir::{
    BinaryOp, Expr, FunctionId, Initial, Instruction, Lifetime, MemoryRef, OUTSIDE_ADDRESSES, ObjectId, Program,
    RESERVED, Scalar, Span, Storage, TempId, Terminator, Text,
};
use crate::translate::offsets::{Length, Offsets};
use crate::translate::path::{Move, Path};
use crate::translate::pattern::{MAX_BYTES, Pattern, capped};
use crate::translate::solver::{Change, Label, Node, SiteId, Solver, Target, Use};
use crate::translate::walk::{self, identity};
use crate::tuning::{AFFORDABLE_SITES, MAX_SITES_PER_NODE};

/// That of `malloc` and `alloca`.
const BLOCK_ALIGNMENT: i64 = 16;

struct Call {
    arguments: Vec<Value>,
    result: Option<(Node, Scalar)>,
}

pub struct Constraints<'a> {
    program: &'a Program,
    known: PointsTo<'a>,
    trusted: Option<&'a FxHashSet<ObjectId>>,
    arbitrary: Node,
    uninitialised: Vec<ObjectId>,
    calls: Vec<Call>,
    /// Conversions of integers to pointers.
    conversions: Vec<Node>,
    loosened: FxHashSet<Node>,
    /// By a struct's tag and a member's name.
    labels: FxHashMap<(Text, Text), Label>,
    current: FunctionId,
}

impl<'a> Constraints<'a> {
    /// `None` if the sets grow too large, which with `by_member` they cannot.
    pub fn solved(
        program: &'a Program,
        trusted: Option<&'a FxHashSet<ObjectId>>,
        by_member: bool,
    ) -> Option<PointsTo<'a>> {
        let mut solver = Solver::default();
        let (results, arbitrary) = (program.functions.iter().map(|_| solver.node()).collect(), solver.node());
        let (sites, objects, functions, allocations, nodes, constants, temporaries, narrow_stores, pointer_loads) =
            Default::default();
        let known = PointsTo {
            program,
            solver,
            sites,
            objects,
            functions,
            allocations,
            nodes,
            constants,
            temporaries,
            results,
            narrow_stores,
            pointer_loads,
            is_guess: by_member,
        };
        let (uninitialised, calls, conversions, loosened, labels) = Default::default();
        let mut analysis = Constraints {
            program,
            known,
            trusted,
            arbitrary,
            uninitialised,
            calls,
            conversions,
            loosened,
            labels,
            current: program.start,
        };
        for site in [SiteId::ARBITRARY, SiteId::OUTSIDE, SiteId::NUMERIC] {
            analysis.add_site(Origin::Foreign, None);
            // Under an operating system a run ends where it follows a number, so nothing is read from there.
            match site == SiteId::NUMERIC && !program.target.is_bare {
                true => analysis.known.solver.seal(site),
                false => analysis.make_arbitrary(site),
            }
        }
        analysis.known.solver.add(analysis.arbitrary, Target::start_of(SiteId::ARBITRARY));
        program.atoms.iter().for_each(|atom| _ = analysis.value(atom));
        FunctionId::range(program.functions.len()).for_each(|function| analysis.function(function));
        while let Some(object) = analysis.uninitialised.pop() {
            analysis.initialise(object);
        }
        analysis.seal_constants();
        let least = if program.is_driver { 0 } else { AFFORDABLE_SITES };
        let limit = least.max(MAX_SITES_PER_NODE * analysis.known.solver.nodes().max(2000));
        if analysis.solve(limit).is_none() {
            // The runs check a guess, so it may leave sites out.
            analysis.known.solver.is_crowded = by_member.then_some(true)?;
            analysis.solve(usize::MAX)?;
        }
        Some(analysis.known)
    }

    fn add_site(&mut self, origin: Origin, size: Option<i64>) -> SiteId {
        let alignment = match origin {
            Origin::Object(object) if !self.program.is_driver => self.program.objects[object].alignment as i64,
            _ => BLOCK_ALIGNMENT,
        };
        let site = Site { origin, size, alignment };
        self.known.sites.push(site);
        self.known.solver.site(site.limit(), alignment)
    }

    fn make_arbitrary(&mut self, site: SiteId) {
        let everything = Use::Store(Pattern::bytes(MAX_BYTES), Label::default(), Length::Unknown, self.arbitrary);
        self.known.solver.apply(everything, Target { site, offsets: Offsets::at(0) });
    }

    fn object(&mut self, object: ObjectId) -> Value {
        let site = self.known.object_site(object).unwrap_or_else(|| {
            let bytes = capped(self.program.objects[object].bytes);
            let site = self.add_site(Origin::Object(object), Some(bytes));
            self.known.objects.insert(object, site);
            self.uninitialised.push(object);
            site
        });
        Value::Constant(Target::start_of(site))
    }

    fn initialise(&mut self, object: ObjectId) {
        let (Storage::Static(initial) | Storage::ThreadLocal(initial)) = &self.program.objects[object].storage else {
            if self.trusted.is_some_and(|trusted| trusted.contains(&object)) {
                self.make_arbitrary(self.known.objects[&object]);
            }
            return;
        };
        let Initial::Values(values) = initial else { return self.make_arbitrary(self.known.objects[&object]) };
        for (bit, value) in values {
            let (address, value) = (self.object(object), self.value(value));
            self.store(address, Pattern::exact(*bit as i64 / 8, self.pointer_bytes()), Label::default(), value);
        }
    }

    /// A store to a driver's constant is a fault, and ends the run as it would in the kernel.
    fn seal_constants(&mut self) {
        for (object, &site) in self.known.objects.iter().filter(|_| self.program.is_driver) {
            if self.program.objects[*object].read_only {
                self.known.solver.seal(site);
            }
        }
    }

    fn pointer_bytes(&self) -> i64 {
        (self.program.pointer_bits / 8).into()
    }

    fn is_too_narrow(&self, bits: i64) -> bool {
        self.known.is_guess() && bits < self.program.pointer_bits.into()
    }

    fn solve(&mut self, limit: usize) -> Option<()> {
        let mut linked = FxHashSet::default();
        loop {
            let found = self.known.solver.solve(limit)?;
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
                if self.known.solver.sites(node).next().is_none() {
                    self.known.solver.add(node, Target::start_of(SiteId::NUMERIC));
                }
            }
        }
    }

    /// A store to one particular byte of a pointer may move it anywhere in its object. Says whether it found one.
    fn loosen_patched_pointers(&mut self) -> bool {
        let mut found = self.known.patched_by(1);
        found.retain(|&node| self.loosened.insert(node));
        for &node in found.iter() {
            self.known.solver.connect(node, Use::Flow(node, Change::Scramble));
        }
        !found.is_empty()
    }

    fn link(&mut self, call: usize, callee: SiteId) {
        let returned = match self.known.site(callee).origin {
            Origin::Function(callee) => {
                let arguments = self.calls[call].arguments.clone();
                for (&(parameter, _), argument) in self.program.functions[callee].parameters.iter().zip(arguments) {
                    let address = self.object(parameter);
                    let bytes = self.program.objects[parameter].bytes.max(1) as i64;
                    self.store(address, Pattern::exact(0, bytes), Label::default(), argument);
                }
                self.known.results[callee]
            }
            Origin::Foreign => self.arbitrary,
            _ => return,
        };
        if let Some((result, scalar)) = self.calls[call].result {
            self.known.solver.connect(returned, Use::Flow(result, received_as(scalar)));
        }
    }

    fn connect(&mut self, value: Value, usage: Use) {
        match value {
            Value::Nothing => {}
            Value::Constant(target) => self.known.solver.apply(usage, target),
            Value::Variable(node) => self.known.solver.connect(node, usage),
        }
    }

    fn merged(&mut self, values: &[Value], change: Change) -> Value {
        match (values, change) {
            _ if values.iter().all(|value| matches!(value, Value::Nothing)) => Value::Nothing,
            ([Value::Constant(target)], _) => {
                self.known.solver.changed(*target, change).map_or(Value::Nothing, Value::Constant)
            }
            ([only] | [only, Value::Nothing] | [Value::Nothing, only], Change::None) => *only,
            _ => {
                let node = self.known.solver.node();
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
                let node = self.known.solver.node();
                self.known.solver.add(node, target);
                node
            }
        };
        self.connect(address, Use::Store(piece, label, Length::Known(piece.width), node));
    }

    fn temporary(&mut self, temp: TempId) -> Node {
        *self.known.temporaries.entry((self.current, temp)).or_insert_with(|| self.known.solver.node())
    }

    fn place(&mut self, place: &MemoryRef) -> (Value, Pattern) {
        self.value(&place.address);
        let path = Path::to_scalar(place, self.program.pointer_bits);
        (self.known.found(path.anchor), path.piece)
    }

    /// The members of an anonymous struct or union have none.
    fn label(&mut self, place: &MemoryRef) -> Label {
        let name = place.member.as_deref().map(|name| name.trim_start_matches(RESERVED).into());
        let member = place.record.clone().filter(|tag| !tag.is_empty()).zip(name);
        let Some(member) = member.filter(|_| self.known.is_guess()) else { return Label::default() };
        let next = Label(self.labels.len() as u32 + 1);
        *self.labels.entry(member).or_insert(next)
    }

    fn value(&mut self, expr: &Expr) -> Value {
        let value = match expr {
            Expr::Address(object) => return self.object(*object),
            Expr::Function(function) => {
                let known = self.known.functions.get(function).copied();
                let site = known.unwrap_or_else(|| self.add_site(Origin::Function(*function), Some(0)));
                self.known.functions.insert(*function, site);
                Value::Constant(Target::start_of(site))
            }
            Expr::Temp(temp) => Value::Variable(self.temporary(*temp)),
            Expr::Load(place) => {
                let (address, piece) = self.place(place);
                // A word of a bitmap, as a rule, which may lie anywhere past the first.
                let is_data = self.known.is_guess()
                    && !piece.pointer
                    && place.member.is_none()
                    && walk::root(&place.address).is_none();
                if is_data || self.is_too_narrow(piece.width * 8) {
                    return Value::Nothing;
                }
                let (label, node) = (self.label(place), self.known.solver.node());
                self.connect(address, Use::Load(piece, label, node));
                if place.volatile {
                    self.connect(address, Use::Flow(node, Change::FromDevice { is_pointer: piece.pointer }));
                }
                self.known.pointer_loads.extend((piece.pointer && piece.is_exact()).then_some((address, piece, node)));
                Value::Variable(node)
            }
            _ => {
                let operands: SmallVec<[_; 3]> = walk::children(expr).into_iter().map(|it| self.value(it)).collect();
                self.operation(expr, &operands)
            }
        };
        match value {
            Value::Nothing => {}
            Value::Constant(target) => _ = self.known.constants.insert(identity(expr), target),
            Value::Variable(node) => _ = self.known.nodes.insert(identity(expr), node),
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
                let node = self.known.solver.node();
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
                    _ if self.known.is_guess() => return Value::Nothing,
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
                    self.connect(value, Use::Flow(self.known.results[id], Change::None));
                }
            }
        }
    }

    fn instruction(&mut self, instruction: &Instruction, span: Span) {
        if let Instruction::Store(place, value) = instruction {
            let ((address, piece), value) = (self.place(place), self.value(value));
            self.known
                .narrow_stores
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
                self.known.allocations.insert(identity(instruction), site);
                if !zeroed && (matches!(lifetime, Lifetime::Kept | Lifetime::Lent) || self.trusted.is_some()) {
                    self.make_arbitrary(site);
                }
                (Value::Constant(Target::start_of(site)), Change::None)
            }
            Instruction::Copy { bytes, .. } => {
                let copy = self.known.solver.copy(length_of(Some(bytes)));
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
