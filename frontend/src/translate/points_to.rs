//! Which memory each expression of a program may point to, whatever the path and the caller.
//!
//! Integers carry the targets of the pointers that they were computed from, so round trips and byte copies keep them.
//!
//! In a driver, one list that `container_of` walks can lead every pointer everywhere. The analysis then starts again
//! with two guesses: what is stored through a struct's member is loaded through no other, and narrow integers, bitmaps
//! and the results of bitwise operations hold no addresses. Each use of a pointer then checks as it runs that it was
//! foreseen.

mod constraints;

use rustc_hash::{FxHashMap, FxHashSet};

use self::constraints::Constraints;
use super::offsets::Length;
use super::pattern::{MAX_BYTES, Pattern};
use super::solver::{Node, SiteId, Solver, Target};
use super::walk::{self, identity};
use crate::ir::{Expr, FunctionId, Instruction, Lifetime, Object, ObjectId, Program, Span, TempId};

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

pub struct PointsTo<'a> {
    program: &'a Program,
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
    /// The addresses that less than a pointer is stored at, and those that pointers are loaded from, with their values.
    narrow_stores: Vec<(Value, Pattern)>,
    pointer_loads: Vec<(Value, Pattern, Node)>,
    is_guess: bool,
}

pub fn length_of(bytes: Option<&Expr>) -> Length {
    bytes.and_then(walk::constant).filter(|bytes| (0..MAX_BYTES).contains(bytes)).map_or(Length::Unknown, Length::Known)
}

impl<'a> PointsTo<'a> {
    /// With `trusted`, the uninitialised pointers in these locals and in allocated blocks lead outside the program.
    pub fn analyse(program: &'a Program, trusted: Option<&'a FxHashSet<ObjectId>>) -> Self {
        Constraints::solved(program, trusted, false)
            .or_else(|| Constraints::solved(program, trusted, true))
            .expect("the second has no limit")
    }

    /// Whether a pointer may lead where the analysis does not say.
    pub fn is_guess(&self) -> bool {
        self.is_guess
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
}
