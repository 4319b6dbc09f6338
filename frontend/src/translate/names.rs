//! What people call the cells of memory.

use cverify_model::{Field, Model, Notation, Record};
use indexmap::IndexMap;

use super::Facts;
use super::cells::Class;
use super::layout::Layout;
use super::pattern::Pattern;
use super::points_to::{Origin, PointsTo};
use crate::ir::{Expr, Lifetime, Program, RESERVED, Shape, ShapeId};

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
        Origin::Allocation { span, .. } => format!("the heap block allocated on line {}", span.line),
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

/// The name and the notation of the variable for `cells`, which are all or one of a class's.
pub fn variable(program: &Program, origin: Origin, class: &Class, cells: Pattern) -> (String, Notation) {
    let (path, declared) = match (origin, &class.member) {
        (Origin::Object(object), _) => path(program, program.objects[object].shape, cells),
        (_, Some(member)) => (format!(".{}", member.trim_start_matches(RESERVED)), None),
        _ if cells.start > 0 => (format!(".byte{}", cells.start), None),
        _ => (String::new(), None),
    };
    let notation =
        if class.only_pointers { Some(Notation::Pointer) } else { declared.filter(|it| *it != Notation::Pointer) };
    (site(program, origin) + &path, notation.unwrap_or(class.notation))
}

/// The members that lead into the kernel's locks, innermost first. Those of the C library start with `__`.
const LOCK_MEMBERS: [&str; 2] = [".locked", ".writer"];

/// The lock that an address names, without the library's own members.
pub fn lock(program: &Program, points_to: &PointsTo, address: &Expr) -> String {
    let [only] = points_to.targets(address)[..] else { return "a lock".into() };
    match points_to.site(only.site).origin {
        origin @ Origin::Object(object) => {
            let (position, stride) = only.offsets.congruence();
            let object = &program.objects[object];
            let cells = Pattern::exact(position.max(0), 1).repeated(stride, object.bytes as i64 / stride.max(1));
            let (path, _) = path(program, object.shape, cells);
            let own = LOCK_MEMBERS.iter().fold(&*path, |path, member| path.strip_suffix(member).unwrap_or(path));
            site(program, origin) + own.split(".__").next().unwrap_or_default()
        }
        origin => format!("a lock in {}", describe(program, origin)),
    }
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
