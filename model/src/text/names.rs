//! How a model file spells names, strings, types and the words of its enumerations.

use rustc_hash::FxHashMap;

use crate::float::Format;
use crate::{FaultKind, LocationKind, LockEventKind, Model, Notation, Scope, Sort};

/// Words with a meaning in expressions or formulas.
const RESERVED: &str = "true false let in bool concat bits block offset pointer filled reach call return terminated \
    A E U R W before after between and until absence existence universality response precedence";

pub const FAULT_KINDS: [(&str, FaultKind); 10] = [
    ("error_call", FaultKind::ErrorCall),
    ("assert", FaultKind::Assert),
    ("memory", FaultKind::Memory),
    ("overflow", FaultKind::Overflow),
    ("division", FaultKind::Division),
    ("locking", FaultKind::Locking),
    ("uninit", FaultKind::Uninit),
    ("abort", FaultKind::Abort),
    ("wrap", FaultKind::Wrap),
    ("conversion", FaultKind::Conversion),
];

/// A plain location has no word, and an unsupported one has its reason too.
pub const LOCATION_KINDS: [(&str, LocationKind); 4] = [
    ("waiting", LocationKind::Waiting),
    ("idle", LocationKind::Idle),
    ("thread_end", LocationKind::ThreadEnd),
    ("program_end", LocationKind::ProgramEnd),
];

pub const LOCK_EVENTS: [(&str, LockEventKind); 3] =
    [("acquire", LockEventKind::Acquire), ("share", LockEventKind::AcquireShared), ("release", LockEventKind::Release)];

pub fn word_for<T: PartialEq>(table: &[(&'static str, T)], value: T) -> &'static str {
    table.iter().find(|(_, known)| *known == value).expect("the table lists every case").0
}

/// The length of the name at the start of `text`, such as `x`, `dev.lock` or `main::i`.
pub fn name_length(text: &str) -> usize {
    let is_start = |letter: char| letter.is_alphabetic() || letter == '_';
    let mut length = 0;
    let mut part = text;
    while part.starts_with(is_start) {
        let rest = part.trim_start_matches(|letter: char| letter.is_alphanumeric() || letter == '_');
        length = text.len() - rest.len();
        part = rest.strip_prefix('.').or(rest.strip_prefix("::")).unwrap_or("");
    }
    length
}

/// The width and notation that a word such as `i32`, `u8`, `ptr64`, `f32` or `f80in128` names.
pub fn scalar_type(word: &str) -> Option<(u32, Notation)> {
    let mut floats =
        Format::ALL.into_iter().flat_map(|it| [it.width(), 96, 128].map(|width| (width, Notation::Float(it))));
    if word.starts_with('f') {
        return floats.find(|&(width, notation)| type_name(Sort::Bits(width), notation) == word);
    }
    let prefixes = [("i", Notation::Signed), ("u", Notation::Unsigned), ("ptr", Notation::Pointer)];
    prefixes.into_iter().find_map(|(prefix, notation)| {
        let width = word.strip_prefix(prefix)?.parse().ok()?;
        (1..=crate::expr::MAX_WIDTH).contains(&width).then_some((width, notation))
    })
}

pub fn type_name(sort: Sort, notation: Notation) -> String {
    match (sort, notation) {
        (Sort::Bool, _) => "bool".into(),
        (Sort::Bits(width), Notation::Signed) => format!("i{width}"),
        (Sort::Bits(width), Notation::Unsigned) => format!("u{width}"),
        (Sort::Bits(width), Notation::Pointer) => format!("ptr{width}"),
        (Sort::Bits(width), Notation::Float(format)) if width == format.width() => format!("f{width}"),
        (Sort::Bits(width), Notation::Float(format)) => format!("f{}in{width}", format.width()),
        (Sort::Array { index, element }, _) => format!("{}[u{index}]", type_name(Sort::Bits(element), notation)),
    }
}

/// The name itself where it is plain, and otherwise in backquotes.
pub fn spell(name: &str) -> String {
    let is_reserved = RESERVED.split(' ').any(|word| word == name)
        || scalar_type(name).is_some()
        || super::formula::is_temporal_prefix(name);
    if !name.is_empty() && name_length(name) == name.len() && !is_reserved { name.into() } else { quote(name, '`') }
}

pub fn string(text: &str) -> String {
    quote(text, '"')
}

fn quote(text: &str, mark: char) -> String {
    let escaped = text.replace('\\', "\\\\").replace('\n', "\\n").replace('\r', "\\r");
    format!("{mark}{}{mark}", escaped.replace(mark, &format!("\\{mark}")))
}

/// The spelling of the `copy`th thing of this name, counting from 1.
pub fn spell_copy(name: &str, copy: u128) -> String {
    if copy == 1 { spell(name) } else { format!("{}#{copy}", spell(name)) }
}

/// A spelling for each procedure that no other has.
pub fn procedure_names(model: &Model) -> Vec<String> {
    let mut copies: FxHashMap<&str, u128> = FxHashMap::default();
    let names = model.procedures.iter().map(|procedure| procedure.name.as_str());
    names.map(|name| spell_copy(name, *copies.entry(name).and_modify(|count| *count += 1).or_insert(1))).collect()
}

/// A spelling for each variable that no other has wherever it is in scope.
pub fn variable_names(model: &Model) -> Vec<String> {
    let mut names = vec![String::new(); model.variables.len()];
    let mut copies: FxHashMap<(Scope, &str), u128> = FxHashMap::default();
    for index in declaration_order(model) {
        let variable = &model.variables[index];
        let scope = if variable.scope == Scope::Thread { Scope::Global } else { variable.scope };
        let outer = copies.get(&(Scope::Global, variable.name.as_str())).copied().unwrap_or(0);
        let copy = copies.entry((scope, &variable.name)).or_insert(outer);
        *copy += 1;
        names[index] = spell_copy(&variable.name, *copy);
    }
    names
}

/// Globals and threads' variables, then parameters, then other locals.
fn declaration_order(model: &Model) -> impl Iterator<Item = usize> {
    let is_local = |index: &usize| matches!(model.variables[*index].scope, Scope::Local(_));
    let (locals, outer): (Vec<_>, Vec<_>) = (0..model.variables.len()).partition(is_local);
    let parameters = model.procedures.iter().flat_map(|procedure| &procedure.parameters).map(|id| id.index());
    outer.into_iter().chain(parameters).chain(locals).collect::<indexmap::IndexSet<_>>().into_iter()
}
