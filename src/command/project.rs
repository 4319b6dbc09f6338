//! `cverify.toml`: a project's named checks.

use std::path::Path;

use cverify::load::InputError;
use cverify::report::Answer;
use cverify::source::read_text;
use serde::Deserialize;
use toml::Spanned;

use super::batch::NamedCheck;

const VERSION: i64 = 1;

/// Read first, since another version may have other keys.
#[derive(Deserialize)]
struct Header {
    version: Option<Spanned<i64>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Project {
    #[serde(rename = "version")]
    _version: i64,
    #[serde(default)]
    defaults: Defaults,
    #[serde(default, rename = "check")]
    checks: Vec<Entry>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Defaults {
    flags: Vec<String>,
    timeout: Option<Timeout>,
    memory: Option<u32>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    name: Spanned<String>,
    files: Vec<String>,
    #[serde(default)]
    flags: Vec<String>,
    #[serde(default)]
    spec: Vec<String>,
    #[serde(default)]
    ltl: Vec<String>,
    #[serde(default)]
    check: Vec<String>,
    timeout: Option<Timeout>,
    memory: Option<u32>,
    expect: Option<Answer>,
}

/// The value of `--timeout`.
#[derive(Clone, Deserialize)]
#[serde(try_from = "toml::Value")]
struct Timeout(String);

impl TryFrom<toml::Value> for Timeout {
    type Error = &'static str;

    fn try_from(value: toml::Value) -> Result<Timeout, Self::Error> {
        match value {
            toml::Value::Integer(seconds) => Ok(Timeout(seconds.to_string())),
            toml::Value::Float(seconds) => Ok(Timeout(seconds.to_string())),
            toml::Value::String(word) if word == "none" => Ok(Timeout(word)),
            _ => Err("expected a number of seconds, or \"none\""),
        }
    }
}

pub fn read(path: &Path) -> Result<Vec<NamedCheck>, InputError> {
    let text = read_text(path).map_err(|cause| InputError::unreadable(path, &cause))?;
    let refuse = |offset: usize, message: &str| InputError::in_text(&path.to_string_lossy(), &text, offset, message);
    let malformed = |error: toml::de::Error| refuse(error.span().map_or(0, |span| span.start), error.message());
    match toml::from_str::<Header>(&text).map_err(malformed)?.version {
        None => return Err(refuse(0, &format!("the file must start with `version = {VERSION}`"))),
        Some(version) if *version.get_ref() != VERSION => {
            return Err(refuse(version.span().start, &format!("this cverify reads only version {VERSION}")));
        }
        Some(_) => {}
    }
    let project: Project = toml::from_str(&text).map_err(malformed)?;
    if project.checks.is_empty() {
        return Err(InputError::new(format!("{} has no [[check]]", path.display())));
    }
    let mut checks: Vec<NamedCheck> = Vec::new();
    for entry in project.checks {
        if checks.iter().any(|earlier| earlier.name == *entry.name.get_ref()) {
            return Err(refuse(entry.name.span().start, "an earlier check has this name"));
        }
        if entry.files.is_empty() {
            return Err(refuse(entry.name.span().start, "this check has no files"));
        }
        // A check hands its results to `cverify run` on standard output.
        let diverts = |flag: &String| flag.starts_with("--output") || flag.starts_with("-o");
        if project.defaults.flags.iter().chain(&entry.flags).any(diverts) {
            return Err(refuse(entry.name.span().start, "this check has the flag --output: give it to `cverify run`"));
        }
        checks.push(entry.resolve(&project.defaults));
    }
    Ok(checks)
}

impl Entry {
    fn resolve(self, defaults: &Defaults) -> NamedCheck {
        let limits = |timeout: Option<Timeout>, memory: Option<u32>| {
            let timeout = timeout.map(|Timeout(seconds)| format!("--timeout={seconds}"));
            timeout.into_iter().chain(memory.map(|mebibytes| format!("--memory={mebibytes}"))).collect()
        };
        let each = |option: &str, values: &[String]| values.iter().map(|value| format!("--{option}={value}")).collect();
        // Of two values for one option, the later counts.
        let options = [
            limits(defaults.timeout.clone(), defaults.memory),
            defaults.flags.clone(),
            limits(self.timeout, self.memory),
            self.flags,
            each("check", &self.check),
            each("spec", &self.spec),
            each("ltl", &self.ltl),
        ];
        let expected = self.expect.unwrap_or(Answer::Holds);
        NamedCheck { name: self.name.into_inner(), expected, options: options.concat(), files: self.files }
    }
}
