//! The atoms that are about control, not data.

use std::path::Path;

use super::Atom;
use crate::text::TextError;
use crate::{Expr, FileId, Mark, Model};

impl Atom {
    /// Whether [`resolve_control`] gives this atom its meaning.
    pub fn is_control(&self) -> bool {
        matches!(&*self.text, "true" | "false" | "terminated") || self.event().is_some()
    }

    /// The word and the argument of `reach(...)`, `call(...)` or `return(...)`.
    fn event(&self) -> Option<(&str, &str)> {
        let (word, rest) = self.text.split_once('(')?;
        let argument =
            rest.strip_suffix(')').filter(|argument| argument.starts_with('"') || !argument.contains(')'))?;
        matches!(word.trim_end(), "reach" | "call" | "return").then_some((word.trim_end(), argument.trim()))
    }
}

/// The meaning of an atom for which [`Atom::is_control`] is true. A place that the model does not have is an error.
pub fn resolve_control(model: &Model, atom: &Atom) -> Result<Expr, TextError> {
    let Some((word, argument)) = atom.event() else {
        return Ok(if atom.text == "terminated" { Expr::terminated() } else { Expr::bool(atom.text == "true") });
    };
    let offset = atom.offset + atom.text.rfind(argument).unwrap_or(0);
    let (file, line) = argument.rsplit_once(':').map_or((None, argument), |(file, line)| (Some(file), line));
    let (what, wanted): (_, fn(String) -> Mark) = match (word, line.trim().parse()) {
        ("reach", Ok(line)) => return statement(model, file, line).map_err(|error| error.shifted(offset)),
        ("reach", _) => ("label", Mark::Label),
        ("call", _) => ("function", Mark::Call),
        _ => ("function", Mark::Return),
    };
    let known = model.marks.iter().filter_map(|mark| match mark {
        Mark::Label(name) | Mark::Call(name) | Mark::Return(name) if wanted(name.clone()) == *mark => Some(&**name),
        _ => None,
    });
    let mark = model.find_mark(&wanted(argument.into()));
    mark.map(Expr::at).ok_or_else(|| TextError::unknown(offset, what, argument, known))
}

fn statement(model: &Model, file: Option<&str>, line: u32) -> Result<Expr, TextError> {
    let file = file.map_or(Ok(FileId(0)), |name| find_file(model, name.trim().trim_matches('"')))?;
    model.find_mark(&Mark::Line(file, line)).map(Expr::at).ok_or_else(|| {
        let lines = model.marks.iter().filter_map(|mark| match *mark {
            Mark::Line(other, at) if other == file => Some(at),
            _ => None,
        });
        let nearest = lines.min_by_key(|&at| (at.abs_diff(line), at));
        let hint = nearest.map(|at| format!("; the nearest is on line {at}")).unwrap_or_default();
        let name = model.files.get(file.index()).map_or("the model", String::as_str);
        TextError::new(0, format!("no statement starts on line {line} of {name}{hint}"))
    })
}

/// The file of this name, or the only one whose path ends so.
fn find_file(model: &Model, name: &str) -> Result<FileId, TextError> {
    let files = FileId::enumerate(&model.files);
    if let Some((id, _)) = files.clone().find(|(_, path)| *path == name) {
        return Ok(id);
    }
    match files.filter(|(_, path)| Path::new(path).ends_with(name)).collect::<Vec<_>>()[..] {
        [(only, _)] => Ok(only),
        [(_, first), (_, second), ..] => Err(TextError::new(0, format!("`{name}` could be {first} or {second}"))),
        [] => Err(TextError::unknown(0, "file", name, model.files.iter().filter_map(|path| path.rsplit('/').next()))),
    }
}
