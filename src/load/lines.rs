//! `reach(10)` and `here` mean lines of the file as it is seen, while places follow its `#line` directives.

use std::path::Path;

use cverify_model::{Expr, FileId, Mark, Model};

use super::comments::{comments, read_lines};

/// A line that has code, and the file and line that gcc takes it for.
struct Line {
    seen: u32,
    place: (String, u32),
}

/// The text with blanks for its comments, apart from their line ends.
fn without_comments(text: &str) -> String {
    let mut bytes = text.as_bytes().to_vec();
    for inside in comments(text) {
        let start = inside.as_ptr() as usize - text.as_ptr() as usize;
        let closer = if text[..start].ends_with('*') { 2 } else { 0 };
        let whole = &mut bytes[start - 2..text.len().min(start + inside.len() + closer)];
        whole.iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

/// `None` if nothing renumbers the file. An error is the line of a directive that only a preprocessor can follow.
fn renumbered(file: &str) -> Option<Result<Vec<Line>, u32>> {
    let text = without_comments(&read_lines(Some(Path::new(file)).filter(|path| path.is_file())?).ok()?);
    let (mut lines, mut place, mut depth, mut is_renumbered) = (Vec::new(), (file.to_string(), 0u32), 0, false);
    for (seen, line) in (1..).zip(text.lines().map(str::trim)) {
        place.1 = place.1.wrapping_add(1);
        let Some(directive) = line.strip_prefix('#').map(str::trim_start) else {
            lines.extend((!line.is_empty()).then(|| Line { seen, place: place.clone() }));
            continue;
        };
        depth += i32::from(directive.starts_with("if")) - i32::from(directive.starts_with("endif"));
        let Some(marker) =
            directive.strip_prefix("line").or(directive.starts_with(char::is_numeric).then_some(directive))
        else {
            continue;
        };
        let (number, rest) = marker.trim_start().split_once(char::is_whitespace).unwrap_or((marker.trim_start(), ""));
        let name = rest.trim_start().strip_prefix('"').and_then(|rest| Some(rest.rsplit_once('"')?.0));
        let (Ok(number), 0, true) = (number.parse::<u32>(), depth, name.is_some() || rest.is_empty()) else {
            return Some(Err(seen));
        };
        place = (name.map_or(place.0, |name| name.replace("\\\\", "\\")), number.wrapping_sub(1));
        is_renumbered = true;
    }
    is_renumbered.then_some(Ok(lines))
}

/// `reach` of the first statement on one of the `wanted` lines of `file`, or why there is none. `None` if places in that
/// file are its own lines.
fn statement(model: &Model, file: &str, wanted: std::ops::RangeInclusive<u32>) -> Option<Result<Expr, String>> {
    let advice = "use a label, or reach(FILE:LINE) with the place that the directive gives";
    let lines = match renumbered(file)? {
        Ok(lines) => lines,
        Err(line) => return Some(Err(format!("the #line at {file}:{line} depends on the preprocessor: {advice}"))),
    };
    let mark = |Line { place: (name, line), .. }: &Line| {
        model.find_mark(&Mark::Line(FileId::new(model.files.iter().position(|known| known == name)?), *line))
    };
    let found = lines.iter().filter(|line| wanted.contains(&line.seen)).find_map(|line| Some((line, mark(line)?)));
    Some(match found {
        None => Err(format!("no statement starts on line {} of {file}", wanted.start())),
        Some((line, _)) if lines.iter().any(|other| other.place == line.place && other.seen != line.seen) => {
            Err(format!("#line makes several lines of {file} into {}:{}: {advice}", line.place.0, line.place.1))
        }
        Some((_, mark)) => Ok(Expr::at(mark)),
    })
}

/// The meaning of an atom, if it is `reach` of a bare line or `here` in a comment at `comment`, in a renumbered file.
pub fn reach(model: &Model, atom: &str, comment: Option<(&str, u32)>) -> Option<Result<Expr, String>> {
    if let Some((file, line)) = comment {
        return statement(model, file, line..=u32::MAX);
    }
    let line = atom.strip_prefix("reach")?.trim().strip_prefix('(')?.strip_suffix(')')?.trim().parse().ok()?;
    statement(model, model.files.first()?, line..=line)
}
