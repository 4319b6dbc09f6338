//! What types cannot say about the kernel's functions and structs. `docs/kernel-table.md` describes the format.

use std::path::PathBuf;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;
use serde::Deserialize;

use crate::error::{Error, Position};
use crate::syntax;

const VERSION: u32 = 1;

/// Declares a row whose fields a later row overrides one by one.
macro_rules! row {
    ($name:ident { $($field:ident: $ty:ty),* } { $($map:ident: $entry:ty),* }) => {
        #[derive(Clone, Debug, Default, Deserialize)]
        #[serde(default, deny_unknown_fields)]
        pub struct $name {
            $(pub $field: Option<$ty>,)*
            $(pub $map: IndexMap<String, $entry>,)*
        }

        impl $name {
            fn update(&mut self, later: &$name) {
                $(if later.$field.is_some() {
                    self.$field.clone_from(&later.$field);
                })*
                $(self.$map.extend(later.$map.clone());)*
            }
        }
    };
}

row!(FunctionRow {
    names: String, source: String, returns: Returns, sleeps: bool, role: Role, effect: String, before: String,
    writes: bool, allocates: bool, frees: usize, replaces: bool, managed: String, follows: String
} {});

row!(StructRow {
    source: String, context: Context, serial: bool, waits: bool, pairs: Vec<[String; 2]>, probe: String, remove: String,
    prepare: String, setup: String, ignore: String, optional: String, unsure: String, bound: String, part: bool, r#use: String,
    publish: String
} { elements: String, values: String, callbacks: CallbackRow });

row!(CallbackRow {
    source: String, context: Context, serial: bool, arguments: Vec<String>, setup: String, after: String, when: String,
    needs: String, at: Vec<Moment>
} {});

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Returns {
    Status,
    Count,
    Any,
    Zero,
    Null,
    Error,
    Optional,
    Valid,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Register,
    Unregister,
    Calls,
    Plain,
}

/// In the order of the constants in `c-models/linux/kernel.h`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Context {
    #[default]
    Process,
    Softirq,
    Interrupt,
    Atomic,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Moment {
    Registration,
    Any,
    Unregistration,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    version: u32,
    kernels: Option<[String; 2]>,
    #[serde(default)]
    function: Vec<FunctionRow>,
    #[serde(default, rename = "struct")]
    structs: IndexMap<String, StructRow>,
    #[serde(default)]
    variables: IndexMap<String, String>,
    #[serde(default)]
    changes: IndexMap<String, String>,
}

#[derive(Default)]
pub struct Table {
    /// The oldest and the newest version that the rows fit.
    pub kernels: [String; 2],
    functions: Vec<FunctionRow>,
    /// Indices into `functions`, by whole name and by pattern.
    named: FxHashMap<String, Vec<usize>>,
    patterns: Vec<(String, usize)>,
    structs: IndexMap<String, StructRow>,
    variables: IndexMap<String, String>,
    /// For a pattern of tags, those of the members that change. The last that matches counts.
    changes: Vec<(String, String)>,
}

/// `*` in the pattern stands for anything.
fn matches(pattern: &str, name: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else { return pattern == name };
    name.strip_prefix(start)
        .is_some_and(|tail| (0..=tail.len()).filter_map(|skipped| tail.get(skipped..)).any(|end| matches(rest, end)))
}

/// Whether a list of names, if there is one, has this one.
pub fn lists(names: &Option<String>, name: &str) -> bool {
    names.iter().flat_map(|names| names.split_whitespace()).any(|pattern| matches(pattern, name))
}

impl Table {
    /// The shipped rows, then those of the user's files.
    pub fn read(paths: &[PathBuf]) -> Result<Table, Error> {
        let mut table = Table::default();
        for (name, text) in syntax::shipped_tables() {
            table.add(&name, text)?;
        }
        for path in paths {
            let text = std::fs::read_to_string(path)
                .map_err(|error| Error::unplaced(format!("cannot read {}: {error}", path.display())))?;
            table.add(&path.display().to_string(), &text)?;
        }
        Ok(table)
    }

    fn add(&mut self, name: &str, text: &str) -> Result<(), Error> {
        let file: File = toml::from_str(text).map_err(|error| {
            let before = &text[..error.span().map_or(0, |span| span.start)];
            let (line, column) = (before.split('\n').count(), before.rsplit('\n').next().unwrap_or("").chars().count());
            let place = Position::Source { file: name.into(), line: line as u32, column: column as u32 + 1 };
            Error { place, message: error.message().into(), suggestion: None }
        })?;
        if file.version != VERSION {
            let found = file.version;
            return Err(Error::unplaced(format!(
                "{name} has version {found}, and this cverify reads version {VERSION}"
            )));
        }
        self.kernels = file.kernels.unwrap_or(std::mem::take(&mut self.kernels));
        for mut row in file.function {
            let names =
                row.names.take().ok_or_else(|| Error::unplaced(format!("{name}: a function has no `names`")))?;
            for name in names.split_whitespace().map(|name| name.trim_end_matches(syntax::PROFILED)) {
                match name.contains('*') {
                    true => self.patterns.push((name.into(), self.functions.len())),
                    false => self.named.entry(name.into()).or_default().push(self.functions.len()),
                }
            }
            self.functions.push(row);
        }
        for (tag, row) in file.structs {
            self.structs.entry(tag).or_default().update(&row);
        }
        for (names, value) in file.variables {
            self.variables.extend(names.split_whitespace().map(|name| (name.into(), value.clone())));
        }
        for (tags, members) in file.changes {
            self.changes.extend(tags.split_whitespace().map(|tag| (tag.into(), members.clone())));
        }
        Ok(())
    }

    /// The expression for the value of one of the kernel's variables.
    pub fn variable(&self, name: &str) -> Option<&str> {
        self.variables.get(name).map(String::as_str)
    }

    fn changing_members(&self, tag: &str) -> Option<&String> {
        self.changes.iter().rfind(|(pattern, _)| matches(pattern, tag)).map(|(_, members)| members)
    }

    /// Whether the kernel leaves alone what [`Table::changes`] does not list of this struct.
    pub fn knows_changes(&self, tag: &str) -> bool {
        self.row(tag).is_some() || self.changing_members(tag).is_some()
    }

    pub fn changes(&self, tag: &str, member: &str) -> bool {
        self.changing_members(tag).is_some_and(|members| members.split_whitespace().any(|it| matches(it, member)))
    }

    pub fn function(&self, name: &str) -> FunctionRow {
        let by_pattern = self.patterns.iter().filter(|(pattern, _)| matches(pattern, name)).map(|(_, index)| index);
        let mut indices: Vec<_> = self.named.get(name).into_iter().flatten().chain(by_pattern).collect();
        indices.sort_unstable();
        let mut row = FunctionRow::default();
        for &index in indices {
            row.update(&self.functions[index]);
        }
        row
    }

    /// Whether a row stands in for this inline function of the kernel's headers.
    pub fn replaces(&self, name: &str) -> bool {
        self.function(name).replaces == Some(true)
    }

    pub fn row(&self, tag: &str) -> Option<&StructRow> {
        self.structs.get(tag)
    }

    pub fn callback(&self, tag: &str, member: &str) -> CallbackRow {
        let Some(holder) = self.row(tag) else { return CallbackRow::default() };
        let mut row = CallbackRow { context: holder.context, serial: holder.serial, ..CallbackRow::default() };
        let fits = |(names, _): &(&String, _)| names.split_whitespace().any(|pattern| matches(pattern, member));
        let fitting = holder.callbacks.iter().filter(fits).map(|(_, later)| later);
        fitting.clone().for_each(|later| row.update(later));
        CallbackRow { setup: Some(fitting.flat_map(|it| &it.setup).map(|text| format!("{text}\n")).collect()), ..row }
    }

    /// All the C of the rows.
    pub fn code(&self) -> impl Iterator<Item = &str> {
        let of_functions =
            self.functions.iter().flat_map(|row| row.before.iter().chain(&row.effect).chain(&row.managed));
        let of_structs = self.structs.values().flat_map(|row| {
            let of_calls = row.callbacks.values().flat_map(|call| {
                [&call.setup, &call.after, &call.when].into_iter().flatten().chain(call.arguments.iter().flatten())
            });
            let own = [&row.prepare, &row.setup, &row.r#use, &row.publish].into_iter().flatten();
            own.chain(row.elements.values()).chain(row.values.values()).chain(of_calls)
        });
        of_functions.chain(of_structs).chain(self.variables.values()).map(String::as_str)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_later_row_wins_field_by_field() {
        let mut table = Table::default();
        let first = "version = 1\n[[function]]\nnames = 'bus_*_read other'\nreturns = 'count'\nsleeps = true";
        table.add("first", first).unwrap();
        table.add("second", "version = 1\n[[function]]\nnames = 'bus_fast_read'\nsleeps = false").unwrap();
        let (fast, slow) = (table.function("bus_fast_read"), table.function("bus_slow_read"));
        assert_eq!((fast.returns, fast.sleeps, slow.sleeps), (Some(Returns::Count), Some(false), Some(true)));
        assert_eq!(table.function("bus_fast_read_all").returns, None);
    }

    #[test]
    fn a_mistake_is_refused_with_its_place() {
        let error = Table::default().add("mine.toml", "version = 1\n[struct.ops]\nserail = true").unwrap_err();
        assert!(error.to_string().starts_with("mine.toml:3:1: unknown field `serail`"), "{error}");
    }
}
