//! Findings that are known and accepted, by a file of fingerprints or by a comment, so that only a new one fails.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use cverify_model::Check;
use serde::{Deserialize, Serialize};

use super::sarif::{digest, uri};
use super::{Answer, PropertyResult, Report, Run};
use crate::load::{Acceptance, InputError};
use crate::source::{printable, read_lines};

const HEADER: &str = "cverify baseline 1";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "by", rename_all = "lowercase")]
pub enum Accepted {
    Baseline,
    Comment { why: String },
}

pub struct Baseline {
    /// The folder of its file, at which the paths in fingerprints start.
    root: PathBuf,
    fingerprints: BTreeSet<String>,
}

fn root_of(path: &Path) -> Result<PathBuf, InputError> {
    let folder = Path::new(".").join(path).with_file_name(".");
    folder.canonicalize().map_err(|cause| InputError::unreadable(&folder, &cause))
}

impl Baseline {
    pub fn read(path: &Path) -> Result<Baseline, InputError> {
        let text = read_lines(path).map_err(|cause| InputError::unreadable(path, &cause))?;
        let refuse = |line: usize, what: &str| InputError::at_line(&path.to_string_lossy(), line as u32, what);
        let lines = (1..).zip(text.lines().map(str::trim));
        let mut lines = lines.filter(|(_, line)| !line.is_empty() && !line.starts_with('#'));
        match lines.next() {
            Some((_, HEADER)) => {}
            first => return Err(refuse(first.map_or(1, |it| it.0), &format!("a baseline starts with `{HEADER}`"))),
        }
        let fingerprint = |(number, line): (usize, &str)| {
            let word = line.split_whitespace().next().unwrap_or_default();
            let is_digest = |it: &str| it.len() == 16 && it.bytes().all(|byte| byte.is_ascii_hexdigit());
            let is_valid =
                word.split_once(':').is_some_and(|(digest, copy)| is_digest(digest) && copy.parse::<u32>().is_ok());
            is_valid
                .then(|| word.to_lowercase())
                .ok_or_else(|| refuse(number, "expected a fingerprint, such as 3f9a0c11d2e84b67:1"))
        };
        Ok(Baseline { root: root_of(path)?, fingerprints: lines.map(fingerprint).collect::<Result<_, _>>()? })
    }

    /// A file at `path` that accepts every finding of the runs that no comment does.
    pub fn text_of(runs: &[Run], path: &Path) -> Result<String, InputError> {
        let (root, mut lines) = (root_of(path)?, BTreeSet::new());
        for report in runs.iter().flat_map(|run| &run.report) {
            for (result, fingerprint) in report.results.iter().zip(report.fingerprints(&root)) {
                if let Some(fingerprint) =
                    fingerprint.filter(|_| !matches!(result.accepted, Some(Accepted::Comment { .. })))
                {
                    let (file, function, subject) = result.subject(report, &root);
                    lines.insert((printable(&format!("{} {file} {function} {subject}", result.property)), fingerprint));
                }
            }
        }
        Ok(lines
            .iter()
            .fold(format!("{HEADER}\n"), |text, (about, fingerprint)| format!("{text}{fingerprint}  {about}\n")))
    }

    pub fn accept(&self, runs: &mut [Run]) {
        for run in runs {
            run.has_baseline = true;
            let Some(report) = &mut run.report else { continue };
            let fingerprints = report.fingerprints(&self.root);
            for (result, fingerprint) in report.results.iter_mut().zip(fingerprints) {
                let is_listed = fingerprint.is_some_and(|it| self.fingerprints.contains(&it));
                let by_comment = result.accepted.take().filter(|it| *it != Accepted::Baseline);
                result.accepted = by_comment.or(is_listed.then_some(Accepted::Baseline));
            }
        }
    }
}

impl Report {
    /// For each violated result. It survives moved lines, another trace to the same fault, and a change of engine.
    pub(super) fn fingerprints(&self, root: &Path) -> Vec<Option<String>> {
        let mut copies: BTreeMap<String, usize> = BTreeMap::new();
        let fingerprint = |result: &PropertyResult| {
            let (file, function, subject) = (result.verdict == Answer::Violated).then(|| result.subject(self, root))?;
            let digest = digest(&[&result.property, &file, &function, &subject]);
            let copy = copies.entry(digest.clone()).or_default();
            *copy += 1;
            Some(format!("{digest}:{copy}"))
        };
        self.results.iter().map(fingerprint).collect()
    }

    pub fn accept_commented(&mut self, comments: &[Acceptance]) {
        for result in self.results.iter_mut().filter(|result| result.verdict == Answer::Violated) {
            // A comment at either side of a race accepts it.
            let is_race = result.raced_on.is_some();
            let sides = result.trace.iter().flat_map(|trace| &trace.steps).filter(move |step| is_race && step.fails);
            let steps = sides.chain(result.site());
            let is_about = |it: &&Acceptance| {
                let is_part = it.check == Check::Memory
                    && matches!(Check::named(&result.property), Some(Check::Access | Check::Leak));
                (is_part || it.check.name() == result.property)
                    && steps.clone().any(|step| (&step.at.file, step.at.line) == (&it.file, it.line))
            };
            result.accepted = comments.iter().find(is_about).map(|it| Accepted::Comment { why: it.why.clone() });
        }
    }

    /// The worst of the verdicts, once the accepted findings and what follows from them are set aside.
    pub fn outstanding(&self) -> Answer {
        self.results.iter().map(|result| self.outstanding_of(result)).max().unwrap_or(Answer::Holds)
    }

    pub(super) fn outstanding_of(&self, result: &PropertyResult) -> Answer {
        let of_check = |name: &String| {
            let findings = self.results.iter().filter(|it| it.verdict == Answer::Violated && it.property == *name);
            findings.map(|it| self.outstanding_of(it)).max().map(|worst| worst.min(Answer::Unknown))
        };
        match (&result.accepted, &result.holds_but_for) {
            (Some(_), _) if result.may_have_more => Answer::Unknown,
            (Some(_), _) => Answer::Holds,
            (None, Some(check)) => of_check(check).unwrap_or(result.verdict),
            (None, None) => result.verdict,
        }
    }
}

impl PropertyResult {
    /// The name of the memory location, without the line that a heap block is named after.
    fn raced_location(&self) -> Option<String> {
        let name = self.raced_on.as_deref()?;
        Some(
            name.strip_prefix("heap")
                .map_or(name.into(), |rest| format!("heap{}", rest.trim_start_matches(|it: char| it.is_ascii_digit()))),
        )
    }

    /// The file, the function and the line's text. A race is known by its location, since any two accesses may show it.
    fn subject(&self, report: &Report, root: &Path) -> (String, String, String) {
        let (site, raced_on) = (self.site(), self.raced_location());
        let file = site.filter(|_| raced_on.is_none()).map(|step| &step.at.file).or(report.files.first());
        let file = file.map(|file| Path::new(file).canonicalize().unwrap_or(file.into())).unwrap_or_default();
        let file = uri(root, &file.to_string_lossy());
        match (raced_on, site) {
            (Some(name), _) => (file, String::new(), name),
            (None, Some(step)) => (file, step.function.clone(), step.at.source.clone()),
            (None, None) => (file, String::new(), String::new()),
        }
    }
}
