//! Whether an output file may be written, which is settled before the work starts.
//!
//! An option whose value is forgotten takes the next argument, as in `cverify --report a.c b.c`. So a file that exists
//! is replaced only if its contents or its name show that it is of the kind to be written.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::output;

/// How much of a file is read to tell its kind.
const READ_BYTES: u64 = 1 << 20;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Format {
    Text,
    Json,
    Sarif,
    Junit,
}

#[derive(Clone, Copy)]
pub enum Kind {
    Results(Format),
    Baseline,
    Page,
    Trace,
    Proof,
    Model,
    Pnml,
    Dot,
    Aut,
    Environment,
    Witness,
}

impl Kind {
    fn description(self) -> &'static str {
        match self {
            Kind::Results(_) => "a file of results",
            Kind::Baseline => "a baseline",
            Kind::Page => "an HTML report",
            Kind::Trace => "a saved run",
            Kind::Proof => "a saved proof",
            Kind::Model => "a saved model",
            Kind::Pnml => "a net",
            Kind::Dot => "a Graphviz file",
            Kind::Aut => "an Aldebaran file",
            Kind::Environment => "a generated environment",
            Kind::Witness => "a witness",
        }
    }

    fn extensions(self) -> &'static [&'static str] {
        match self {
            Kind::Results(Format::Text) => &["log", "out"],
            Kind::Results(Format::Json) | Kind::Trace => &["json"],
            Kind::Results(Format::Sarif) => &["sarif", "json"],
            Kind::Results(Format::Junit) => &["xml"],
            Kind::Baseline => &["baseline"],
            Kind::Page => &["html", "htm"],
            Kind::Proof => &["proof"],
            Kind::Model => &["model"],
            Kind::Pnml => &["pnml"],
            Kind::Dot => &["dot", "gv"],
            Kind::Aut => &["aut"],
            // A name that ends in `.c` or `.yml` is more likely the user's own work.
            Kind::Environment | Kind::Witness => &[],
        }
    }

    /// Whether a file that starts with this text is such an output. Results may replace those in another format.
    fn is_shown_by(self, text: &str) -> bool {
        let has_keys =
            |keys: &[&str]| text.starts_with('{') && keys.iter().all(|key| text.contains(&format!("\"{key}\"")));
        match self {
            Kind::Results(_) => {
                ["holds     ", "violated  ", "unknown   ", "accepted  ", "Scanned "]
                    .iter()
                    .any(|verdict| text.starts_with(verdict))
                    || (text.ends_with(" as expected\n") && text.contains("verdict   expected"))
                    || has_keys(&["schema", "results"])
                    || has_keys(&["schema", "checks"])
                    || (has_keys(&["$schema"]) && text.contains("/sarif-schema-"))
                    || (text.starts_with("<?xml") && text.contains("<testsuites name=\"cverify\""))
            }
            Kind::Page => text.starts_with("<!doctype html>") && text.contains("<title>cverify report</title>"),
            Kind::Baseline => text.starts_with("cverify baseline "),
            Kind::Trace => has_keys(&["schema", "shows"]),
            Kind::Proof => text.starts_with("cverify proof "),
            Kind::Model => text.starts_with("cverify model "),
            Kind::Pnml => text.starts_with("<?xml") && text.contains("<pnml"),
            Kind::Dot => text.starts_with("digraph "),
            Kind::Aut => text.starts_with("des ("),
            Kind::Environment => text.contains("__cverify_load_module(void)"),
            Kind::Witness => text.contains("entry_type:"),
        }
    }

    fn may_replace(self, path: &Path) -> io::Result<bool> {
        let mut bytes = Vec::new();
        File::open(path)?.take(READ_BYTES).read_to_end(&mut bytes)?;
        let text = String::from_utf8_lossy(&bytes);
        let start = text.trim_start_matches('\u{feff}').trim_start();
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        // JSON and XML hold anything, such as a compilation database, so there the name says too little.
        let is_other_document = matches!(&*extension, "json" | "xml") && start.starts_with(['{', '[', '<']);
        Ok(start.is_empty()
            || self.is_shown_by(&text)
            || (self.extensions().contains(&&*extension) && !is_other_document))
    }
}

/// Refuses outputs that cannot be written, or that would destroy an input, each other or a file of another kind.
pub fn check<'a>(inputs: &[PathBuf], outputs: impl IntoIterator<Item = (Option<&'a Path>, Kind)>) -> Result<()> {
    let inputs: Vec<PathBuf> = inputs.iter().filter_map(|file| file.canonicalize().ok()).collect();
    let mut taken = Vec::new();
    for (path, kind) in outputs.into_iter().filter_map(|(path, kind)| Some((path?, kind))) {
        let (name, failure) = (path.display(), || format!("cannot write {}", path.display()));
        match path.metadata() {
            Ok(found) if found.is_dir() => bail!("cannot write {name}: it is a folder"),
            Ok(found) if !found.is_file() => continue,
            _ => {}
        }
        let (target, _) = output::draft(path).with_context(failure)?;
        ensure!(!inputs.contains(&target), "{name} is an input, so it is not written");
        ensure!(!taken.contains(&target), "{name} is named for two outputs");
        ensure!(
            !target.exists() || kind.may_replace(&target).with_context(failure)?,
            "{name} exists and is not {}, so it is not replaced: name another file, or remove it first",
            kind.description()
        );
        taken.push(target);
    }
    Ok(())
}
