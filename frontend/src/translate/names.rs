//! What people call the cells of memory.

use cverify_model::{Field, Model, Notation, Record, Symbol};
use indexmap::IndexMap;

use super::Facts;
use super::cells::Class;
use super::escape::StorageClass;
use super::layout::Layout;
use super::pattern::Pattern;
use super::points_to::{Origin, PointsTo};
use super::solver::SiteId;
use crate::ir::{Expr, Lifetime, Program, RESERVED, Shape, ShapeId, Span};

/// The members and indices that lead to `cells`, such as `.queue[2].head`, and the notation of a scalar that they are
/// exactly. Indices that vary between the cells are left out.
fn path(program: &Program, mut shape: ShapeId, cells: Pattern) -> (String, Option<Notation>) {
    let (mut path, mut cells, mut varies) = (String::new(), cells, false);
    loop {
        match &program.shapes[shape] {
            &Shape::Array { element, element_bytes, .. } if element_bytes > 0 => {
                let size = element_bytes as i64;
                if cells.start / size == cells.last() / size && !varies {
                    path += &format!("[{}]", cells.start / size);
                } else {
                    varies |= cells.step() % size != 0;
                    cells = cells.single();
                }
                (shape, cells) = (element, cells.at(cells.start % size));
            }
            Shape::Record { members, .. } => {
                let (first, end) = (cells.start as u64 * 8, cells.end() as u64 * 8);
                let holders = members
                    .iter()
                    .filter(|member| member.bit_offset <= first && end <= member.bit_offset + member.bits);
                let bit_field = || {
                    members
                        .iter()
                        .find(|member| member.bit_offset == first && member.bits.div_ceil(8) * 8 == end - first)
                };
                let Some(member) = holders.min_by_key(|member| member.bits).or_else(bit_field) else { break };
                if !member.name.is_empty() {
                    path += &format!(".{}", member.name);
                }
                (shape, cells) = (member.shape, cells.at(cells.start - member.bit_offset as i64 / 8));
            }
            &Shape::Integer { bits, signed } | &Shape::Enum { bits, signed, .. }
                if i64::from(bits) == cells.width * 8 =>
            {
                return (path, Some(if signed { Notation::Signed } else { Notation::Unsigned }));
            }
            &Shape::Float { bits, format } if i64::from(bits) == cells.width * 8 => {
                return (path, Some(Notation::Float(format)));
            }
            Shape::Pointer if i64::from(program.pointer_bits) == cells.width * 8 => {
                return (path, Some(Notation::Pointer));
            }
            _ => break,
        }
    }
    if cells.start > 0 {
        path += &format!(".byte{}", cells.start);
    }
    (path, None)
}

/// For a sentence.
pub fn describe(program: &Program, origin: Origin) -> String {
    match origin {
        Origin::Foreign => "memory outside the program".into(),
        Origin::Function(function) => format!("the function {}", program.functions[function].name),
        Origin::Object(object) => match &program.objects[object] {
            object if object.name.is_empty() => format!("the unnamed object of line {}", object.span.line),
            object => object.name.to_string(),
        },
        Origin::Allocation { lifetime: Lifetime::Stack, span, .. } => {
            format!("the stack block allocated on line {}", span.line)
        }
        Origin::Allocation { lifetime: Lifetime::Lent, span, .. } => {
            format!("the block that a function without a body returns on line {}", span.line)
        }
        Origin::Allocation { span, .. } if span.file == 0 => format!("the heap block allocated on line {}", span.line),
        Origin::Allocation { span, .. } => {
            let file = program.files[span.file as usize].rsplit('/').next().unwrap_or_default();
            format!("the heap block allocated on line {} of {file}", span.line)
        }
    }
}

/// What the names of a site's variables begin with.
pub fn site(program: &Program, origin: Origin) -> String {
    match origin {
        Origin::Object(object) => match &program.objects[object] {
            object if object.name.is_empty() => format!("unnamed{}", object.span.line),
            object => object.name.to_string(),
        },
        Origin::Allocation { lifetime: Lifetime::Stack, span, .. } => format!("stack{}", span.line),
        Origin::Allocation { span, .. } => format!("heap{}", span.line),
        Origin::Foreign | Origin::Function(_) => "outside".into(),
    }
}

/// Stands for the index of a region's cell, which a trace works out from the cell's offset.
fn index_formula(cells: Pattern) -> String {
    format!("[@{}/{}]", cells.start, cells.step())
}

/// A variable's name without its [`index_formula`].
pub fn of_any_cell(name: &str) -> String {
    let around = name.split_once("[@").and_then(|(before, rest)| Some((before, rest.split_once(']')?.1)));
    around.map_or(name.into(), |(before, after)| format!("{before}[]{after}"))
}

/// An allocation has no type, but for the members by which the program reaches its cells.
fn allocated_path(member: Option<&str>, all: Pattern, cells: Pattern, in_region: bool) -> String {
    let member = member.map(|member| format!(".{}", member.trim_start_matches(RESERVED)));
    // Without a member, indices count from the start of the block.
    let first = if member.is_none() && all.start % all.step().max(1) == 0 { 0 } else { all.start };
    let index = match () {
        () if all.is_exact() && (member.is_some() || cells.start == 0) => String::new(),
        () if all.is_exact() && cells.start % cells.width == 0 => format!("[{}]", cells.start / cells.width),
        () if all.is_exact() => format!(".byte{}", cells.start),
        () if cells.is_exact() => format!("[{}]", (cells.start - first) / all.step()),
        () if in_region => index_formula(all.at(first)),
        () if member.is_none() && cells.start > 0 => format!(".byte{}", cells.start),
        () => String::new(),
    };
    let member = member.unwrap_or_default();
    if all.step() > all.width { index + &member } else { member + &index }
}

/// The name and the notation of the variable for `cells`, which are all or one of a class's.
pub fn variable(facts: &Facts, class: &Class, cells: Pattern) -> (String, Notation) {
    let (program, first) = (facts.program, class.sites[0]);
    let (origin, in_region) =
        (facts.points_to.site(first).origin, facts.escapes[first].storage_class == StorageClass::Region);
    let is_allocated = !matches!(origin, Origin::Object(_));
    let is_record =
        is_allocated && facts.cells.of_site[first].iter().any(|&it| facts.cells.classes[it].member.is_some());
    let (path, declared) = match (origin, &class.member) {
        (Origin::Object(object), _) => {
            let (path, declared) = path(program, program.objects[object].shape, cells);
            (if in_region && !cells.is_exact() { path + &index_formula(cells) } else { path }, declared)
        }
        (_, Some(member)) if class.has_one_member => {
            (allocated_path(Some(member), class.cells, cells, in_region), None)
        }
        _ if is_record && cells.is_exact() => (format!(".byte{}", cells.start), None),
        _ if is_record => (if in_region { ".byte[@0/1]".into() } else { format!(".byte{}", cells.start) }, None),
        _ => (allocated_path(None, class.cells, cells, in_region), None),
    };
    let notation =
        if class.only_pointers { Some(Notation::Pointer) } else { declared.filter(|it| *it != Notation::Pointer) };
    (site(program, origin) + &path, notation.unwrap_or(class.notation))
}

/// Members that lead into a lock's own state.
const LOCK_MEMBERS: [&str; 4] = [".__", ".cverify", ".rlock", ".raw_lock"];

/// The lock that an address names at the user's call at `span`. It is empty if only a run can tell.
pub fn lock(program: &Program, points_to: &PointsTo, address: &Expr, span: Span) -> String {
    if let [only] = points_to.targets(address)[..]
        && let (origin @ Origin::Object(object), (position, 0)) =
            (points_to.site(only.site).origin, only.offsets.congruence())
        && is_users(&program.objects[object].name)
    {
        let (path, _) = path(program, program.objects[object].shape, Pattern::exact(position.max(0), 1));
        let own = LOCK_MEMBERS.iter().fold(&*path, |path, member| path.split(member).next().unwrap_or(path));
        return site(program, origin) + own;
    }
    program.members_passed.get(&span).cloned().unwrap_or_default()
}

fn is_users(name: &str) -> bool {
    !name.is_empty() && !name.starts_with("__cverify")
}

pub fn symbols(facts: &Facts, layout: &Layout) -> Vec<Symbol> {
    let symbol = |site: SiteId| {
        let (escape, program) = (facts.escapes[site], facts.program);
        let block =
            layout.only_block(site).filter(|_| escape.exposed && escape.storage_class != StorageClass::Region)?;
        let (name, stride) = match facts.points_to.site(site).origin {
            Origin::Function(function) => (&program.functions[function].name, None),
            Origin::Object(object) if !facts.library_statics.contains(&object) => {
                let (object, shape) = (&program.objects[object], &program.shapes[program.objects[object].shape]);
                (&object.name, if let &Shape::Array { element_bytes, .. } = shape { Some(element_bytes) } else { None })
            }
            _ => return None,
        };
        is_users(name).then(|| Symbol { block, name: name.to_string(), stride })
    };
    facts.points_to.site_ids().filter_map(symbol).collect()
}

/// The structs with a tag that variables stand for. Objects share a record if they use the same members alike.
pub fn records(facts: &Facts, layout: &Layout, model: &Model) -> Vec<Record> {
    let mut records: IndexMap<_, Record> = IndexMap::new();
    for site in facts.points_to.site_ids() {
        let Some(object) = facts.points_to.object_of(site) else { continue };
        let Shape::Record { name, .. } = &facts.program.shapes[object.shape] else { continue };
        let field = |variable: cverify_model::Expr| {
            let variable = Some(&model.variables[variable.as_var()?]).filter(|variable| !variable.hidden)?;
            let name = variable.name.strip_prefix(&*object.name)?.strip_prefix('.')?.to_string();
            Some(Field { name, sort: variable.sort, notation: variable.notation })
        };
        let fields: Vec<_> = layout.variables_of(facts, site).into_iter().filter_map(field).collect();
        if !fields.is_empty() && !name.is_empty() {
            let key = (name, fields.iter().map(|it| (it.name.clone(), it.sort, it.notation)).collect::<Vec<_>>());
            let record = records.entry(key).or_insert(Record { name: name.to_string(), fields, instances: Vec::new() });
            record.instances.push(object.name.to_string());
        }
    }
    records.into_values().collect()
}
