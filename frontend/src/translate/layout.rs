//! The variables of the model: one for each class of cells, and those that say which blocks exist.

use cverify_model::{BLOCK_BITS, Expr, Heap, Model, Notation, OFFSET_BITS, POINTER_BITS, Scope, Sort, VarId, Variable};

use super::alignment::{SKEW_BITS, Skews};
use super::cells::{Class, ClassId, starts_unwritten, starts_zeroed};
use super::escape::StorageClass;
use super::outside::Sight;
use super::pointers::Encoding;
use super::points_to::Origin;
use super::reuse::Reuse;
use super::solver::SiteId;
use super::{Facts, names, untraced};
use crate::ir::{Lifetime, RESERVED, Storage};
use crate::tuning::{FEW_FIXED_SITES, SCALAR_CELLS};

#[derive(Clone, Debug)]
pub enum Cellar {
    /// One for each cell.
    Scalars(Vec<Expr>),
    /// Indexed by the cell's number.
    Array(Expr),
    /// Indexed by the cell's address.
    Region(Expr),
}

impl Cellar {
    pub fn variables(&self) -> &[Expr] {
        match self {
            Cellar::Scalars(variables) => variables,
            Cellar::Array(variable) | Cellar::Region(variable) => std::slice::from_ref(variable),
        }
    }
}

/// How a run knows that a block of a site is live.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Life {
    /// No pointer outlives it.
    #[default]
    Always,
    Flag(Expr),
    /// 0 while it is dead. Each life picks 1 or 2 as its block's count, so that on some run a pointer into an earlier
    /// life differs from one into this.
    Generation(Expr),
    /// See [`Layout::table`].
    Table,
}

#[derive(Clone, Debug, Default)]
pub struct Blocks {
    pub number: u32,
    pub life: Life,
    /// How many blocks the site has made, if it makes many.
    pub counter: Option<Expr>,
    /// The local that points at this call's block.
    pub frame: Option<Expr>,
    /// Unless the size is a constant: the size, or the array of sizes by block.
    pub size: Option<Expr>,
    /// It is a leak when the last pointer to one of them goes.
    pub owned: bool,
    /// The table says whether each is live.
    pub listed: bool,
    /// Its own variables that may hold the last pointer to a block.
    pub roots: Vec<Expr>,
}

pub struct Layout {
    pub encoding: Encoding,
    pub classes: Vec<Cellar>,
    pub sites: Vec<Blocks>,
    /// The array of [`Heap::blocks`].
    pub table: Option<Expr>,
    pub reuse: Option<Reuse>,
    /// Whether objects lie in the reverse order of their block numbers.
    pub reversed: Option<Expr>,
    /// How many live blocks the search for lost ones has given up on.
    pub untraced: Option<Expr>,
    pub skews: Skews,
    pub sight: Sight,
    /// For each function, its locals and its stack allocations.
    pub frames: Vec<Vec<SiteId>>,
}

pub fn declare(model: &mut Model, variable: Variable) -> Expr {
    let id = VarId::push(&mut model.variables, variable);
    model.var(id)
}

pub fn hidden(name: impl Into<String>, sort: Sort, scope: Scope) -> Variable {
    Variable { hidden: true, ..Variable::new(name, sort, scope) }
}

/// A hidden global that starts with any value.
pub fn declare_arbitrary(model: &mut Model, name: impl Into<String>, sort: Sort) -> Expr {
    declare(model, Variable { initial: None, ..hidden(name, sort, Scope::Global) })
}

impl Layout {
    pub fn new(facts: &Facts, model: &mut Model) -> Layout {
        let points_to = facts.points_to;
        let is_exposed = |site: &SiteId| facts.escapes[*site].exposed;
        let exposed = || points_to.site_ids().filter(is_exposed);
        let largest = exposed().map(|site| points_to.site(site).size.unwrap_or(1 << 16)).max().unwrap_or(0);
        let is_fixed = |site: &SiteId| match points_to.site(*site).origin {
            Origin::Object(object) => matches!(facts.program.objects[object].storage, Storage::Static(_)),
            origin => matches!(origin, Origin::Function(_)),
        };
        let (mut fixed, mut numbered): (Vec<_>, Vec<_>) = exposed().partition(is_fixed);
        // Many string literals would leave few bits to count blocks with. A 32-bit pointer needs small numbers instead.
        let fit = (fixed.len() + 1) * 2 * (numbered.len() + 1) < 1 << (BLOCK_BITS - 1);
        if fixed.len() <= FEW_FIXED_SITES || facts.program.pointer_bits < 64 || !fit {
            (fixed, numbered) = (Vec::new(), exposed().collect());
        }
        // Those that no pointer is made to share the last number.
        let last = numbered.len() as u32 + 1;
        let skewed = Skews::needed(facts);
        let largest = if skewed.is_empty() { largest } else { largest + (1 << SKEW_BITS) };
        let mut encoding = Encoding::new(facts.program.target, last, largest);
        encoding.borrows = super::integers::may_borrow(facts);
        let mut layout = Layout {
            encoding,
            classes: Vec::new(),
            sites: vec![Blocks { number: last, ..Blocks::default() }; points_to.sites.len()],
            table: None,
            reuse: Reuse::new(facts, model),
            reversed: super::order::declare_reversal(facts, model),
            untraced: None,
            skews: Skews::default(),
            sight: Sight::of(facts),
            frames: vec![Vec::new(); facts.program.functions.len()],
        };
        for (site, number) in
            numbered.into_iter().zip(1..).chain(fixed.into_iter().zip((1..).map(|it| encoding.fixed_site(it))))
        {
            let is_heap = matches!(points_to.lifetime(site), Some(Lifetime::Heap | Lifetime::Filled));
            layout.sites[site] = Blocks { number, owned: is_heap && facts.options.checks_leaks, ..Blocks::default() };
        }
        if layout.sites.iter().any(|blocks| blocks.owned) {
            let blocks = layout.table(model).as_var().unwrap_or_default();
            model.heap = Some(Heap { blocks, roots: Vec::new(), regions: Vec::new() });
            let count = hidden("blocks.untraced", Sort::Bits(BLOCK_BITS), Scope::Global);
            layout.untraced = untraced::may_happen(facts, &layout).then(|| declare(model, count));
        }
        for (id, class) in ClassId::enumerate(&facts.cells.classes) {
            let cellar = layout.declare_class(facts, model, class);
            layout.classes.push(cellar);
            layout.note_roots(facts, model, id);
        }
        points_to.site_ids().filter(|site| !site.is_foreign()).for_each(|site| layout.declare_site(facts, model, site));
        layout.skews = Skews::declare(facts, &layout.sites, skewed, model);
        layout
    }

    /// The variables of memory that has no value when its life begins. Some of them start arbitrary for that reason.
    pub fn unwritten(&self, facts: &Facts) -> Vec<VarId> {
        let classes = facts.cells.classes.iter().zip(&self.classes);
        let unwritten = classes.filter(|(class, _)| starts_unwritten(facts.points_to, class.sites[0]));
        unwritten.flat_map(|(_, cellar)| cellar.variables()).filter_map(|variable| variable.as_var()).collect()
    }

    /// Whether a variable that holds pointers to these sites keeps a block from being lost.
    pub fn is_root(&self, sort: Sort, mut held: impl Iterator<Item = SiteId>) -> bool {
        sort.width() == POINTER_BITS && held.any(|site| self.sites[site].owned)
    }

    pub fn only_block(&self, site: SiteId) -> Option<u32> {
        self.encoding.block(self.sites[site].number, Expr::bits(0, 1)).as_const().map(|block| block as u32)
    }

    fn table(&mut self, model: &mut Model) -> Expr {
        let sort = Sort::Array { index: BLOCK_BITS, element: 2 };
        *self.table.get_or_insert_with(|| declare(model, hidden("blocks", sort, Scope::Global)))
    }

    fn note_roots(&mut self, facts: &Facts, model: &mut Model, id: ClassId) {
        let Some(heap) = &mut model.heap else { return };
        let (class, cellar) = (&facts.cells.classes[id], &self.classes[id]);
        let first = class.sites[0];
        let held = class.held(facts.points_to);
        if !cellar.variables().first().is_some_and(|variable| self.is_root(variable.sort(), held)) {
            return;
        }
        let variables = cellar.variables().iter().filter_map(|variable| variable.as_var());
        if matches!(cellar, Cellar::Region(_)) && !first.is_foreign() {
            heap.regions.extend(variables);
        } else {
            heap.roots.extend(variables);
            self.sites[first].roots.extend(cellar.variables());
        }
    }

    fn declare_class(&self, facts: &Facts, model: &mut Model, class: &Class) -> Cellar {
        let site = class.sites[0];
        let (escape, origin) = (facts.escapes[site], facts.points_to.site(site).origin);
        let Some(scope) = scope_of(facts, escape.storage_class) else { return Cellar::Scalars(Vec::new()) };
        let element = if class.only_pointers { POINTER_BITS } else { class.cells.width as u32 * 8 };
        let is_hidden = matches!(origin, Origin::Object(object)
            if facts.library_statics.contains(&object) || facts.program.objects[object].name.is_empty());
        let in_region = escape.storage_class == StorageClass::Region;
        let block = self.only_block(site).filter(|_| escape.exposed && !in_region);
        let is_private = !escape.published && !escape.in_property && !is_hidden && !matches!(scope, Scope::Local(_));
        let local_of = facts.points_to.owner(site).filter(|_| is_private).map(|it| &facts.program.functions[it].name);
        let mut variable = |cells, sort: Sort| {
            let (name, notation) = names::variable(facts, class, cells);
            let is_arbitrary = match facts.points_to.object_of(site) {
                Some(object) if object.owner().is_none() => object.is_undefined(),
                _ => !starts_zeroed(facts.points_to, site) && (in_region || starts_arbitrary(facts, site, sort)),
            };
            let variable = Variable {
                notation,
                initial: (!is_arbitrary).then(|| Expr::zero(sort)),
                length: (sort.is_array() && !in_region).then_some(class.cells.count() as u64),
                hidden: is_hidden || class.member.as_ref().is_some_and(|member| member.starts_with(RESERVED)),
                block,
                local_of: local_of.map(ToString::to_string),
                ..Variable::new(name, sort, scope)
            };
            declare(model, variable)
        };
        if in_region {
            Cellar::Region(variable(class.cells, Sort::Array { index: POINTER_BITS, element }))
        } else if !class.indexed && class.cells.count() <= SCALAR_CELLS {
            let each = class.cells.starts().map(|start| variable(class.cells.single().at(start), Sort::Bits(element)));
            Cellar::Scalars(each.collect())
        } else {
            let index = if self.encoding.narrow || class.cells.count() < 1 << 31 { 32 } else { OFFSET_BITS };
            Cellar::Array(variable(class.cells, Sort::Array { index, element }))
        }
    }

    fn declare_site(&mut self, facts: &Facts, model: &mut Model, site: SiteId) {
        let (escape, known) = (facts.escapes[site], facts.points_to.site(site));
        let owner = match known.origin {
            Origin::Allocation { lifetime: Lifetime::Stack, function, .. } => Some(function),
            _ => facts.points_to.owner(site),
        };
        let (Some(scope), local) = (scope_of(facts, escape.storage_class), owner.and_then(|it| facts.procedures[it]))
        else {
            return;
        };
        if matches!(known.origin, Origin::Function(_)) || (owner.is_some() && local.is_none()) {
            return;
        }
        if let Some(function) = owner {
            self.frames[function].push(site);
        }
        let (in_region, is_object) =
            (escape.storage_class == StorageClass::Region, matches!(known.origin, Origin::Object(_)));
        let listed = self.sites[site].owned || (in_region && (escape.dangles || model.heap.is_some()));
        if listed {
            self.table(model);
        }
        let name = names::site(facts.program, known.origin);
        let block = self.only_block(site).filter(|_| escape.exposed && !in_region);
        let mut part = |part: &str, sort, scope| {
            declare(model, Variable { block, ..hidden(format!("{name}.{part}"), sort, scope) })
        };
        let blocks = &mut self.sites[site];
        blocks.listed = listed;
        blocks.life = match escape.dangles {
            false => Life::Always,
            true if in_region => Life::Table,
            true if escape.repeats && facts.options.checks_memory => {
                Life::Generation(part("life", Sort::Bits(2), scope))
            }
            true => Life::Flag(part("live", Sort::Bool, scope)),
        };
        if in_region && (if is_object { owner.is_some() } else { escape.repeats }) {
            blocks.counter = Some(part("count", Sort::Bits(self.encoding.count_bits()), Scope::Global));
        }
        if in_region && (is_object || listed) {
            blocks.frame = local.map(|procedure| part("address", Sort::Bits(POINTER_BITS), Scope::Local(procedure)));
        }
        if known.size.is_none() {
            let by_block = Sort::Array { index: BLOCK_BITS, element: OFFSET_BITS };
            let sort = if blocks.counter.is_some() { by_block } else { Sort::Bits(OFFSET_BITS) };
            blocks.size = Some(part("size", sort, Scope::Global));
        }
        if let Some(frame) = blocks.frame.and_then(Expr::as_var) {
            model.variables[frame].notation = Notation::Pointer;
        }
    }

    /// The variables of a site that is not in a region, each once.
    pub fn variables_of(&self, facts: &Facts, site: SiteId) -> Vec<Expr> {
        facts.cells.of_site[site].iter().flat_map(|&class| self.classes[class].variables()).copied().collect()
    }
}

/// `None` for a local of a function that never runs.
fn scope_of(facts: &Facts, storage_class: StorageClass) -> Option<Scope> {
    match storage_class {
        StorageClass::Global | StorageClass::Region => Some(Scope::Global),
        StorageClass::Thread => Some(Scope::Thread),
        StorageClass::Local(function) => facts.procedures[function].map(Scope::Local),
    }
}

/// Whether a variable of a local or of an allocation is arbitrary from the start of the run, and not only of its life.
fn starts_arbitrary(facts: &Facts, site: SiteId, sort: Sort) -> bool {
    let escape = facts.escapes[site];
    escape.storage_class == StorageClass::Global && (escape.in_property || (sort.is_array() && !escape.repeats))
}
