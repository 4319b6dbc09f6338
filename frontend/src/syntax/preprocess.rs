//! Runs the host's C preprocessor, with cverify's headers and macros in place of the host's.

use std::ffi::OsString;
use std::io::{self, Read};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use rustc_hash::FxHashSet;
use tempfile::TempDir;

use super::embedded::Headers;
use super::files::{Files, MAX_BYTES, SHIPPED, too_large};
use super::lexer::Lexed;
use super::macros;
use super::token::Kind;
use crate::error::{Error, Position, Problem};
use crate::ir::Span;
use crate::options::{Contracts, Options, PreprocessorFlag};
use crate::target::{Processor, Target};

/// How long the preprocessor may take when the caller sets no deadline.
const PATIENCE: Duration = Duration::from_secs(60);

/// Where distributions put avr-libc, which describes each device's registers.
const AVR_LIBC: [&str; 2] = ["/usr/lib/avr/include", "/usr/avr/include"];

/// Whether preprocessing could change the file. Skipping it saves a process.
pub fn is_needed(path: &Path, lexed: &Lexed, options: &Options) -> bool {
    let may_use_macros = || {
        let predefined = macros::predefined(options);
        let names: FxHashSet<_> = predefined.iter().map(|it| macros::name(it).as_bytes()).collect();
        let may_be_predefined = |word: &[u8]| match word {
            [b'_', b'_', b'A'..=b'Z', ..] => {
                !word.starts_with(b"__VERIFIER_") && !word.starts_with(b"__CPROVER_") && word != b"__PRETTY_FUNCTION__"
            }
            _ => word == b"_Pragma" || word.starts_with(b"__has_") || names.contains(word),
        };
        // A strict standard has trigraphs.
        let may_matter = |flag: &_| {
            matches!(flag, PreprocessorFlag::Define(_) | PreprocessorFlag::Prefix(_) | PreprocessorFlag::Standard(_))
        };
        options.preprocessor.iter().any(may_matter)
            || lexed.tokens.iter().any(|token| token.kind == Kind::Word && may_be_predefined(token.text))
    };
    lexed.needs_preprocessor || (path.extension().is_none_or(|extension| extension != "i") && may_use_macros())
}

/// Preprocesses the file at `path`, or `text` in its stead, and tells `files` how to name what the output refers to.
pub fn run(path: &Path, text: Option<&[u8]>, options: &Options, files: &mut Files) -> Result<Vec<u8>, Error> {
    let unpacking = |error| Error::unplaced(format!("cannot write files for the preprocessor: {error}"));
    let headers = Headers::unpack().map_err(unpacking)?;
    let input = Input::new(path, text).map_err(unpacking)?;
    files.aliases = vec![
        (input.path.display().to_string(), path.display().to_string()),
        (format!("{}/", headers.root.display()), SHIPPED.to_string()),
    ];
    let mut outcome = execute(command(&input, Some(&headers), options), path, options)?;
    if outcome.as_ref().is_err_and(|log| missing_header(log).is_some())
        && options.abi() == Target::default()
        && !options.linux
    {
        outcome = execute(command(&input, None, options), path, options)?;
    }
    outcome.map_err(|log| diagnose(&log, options, files))
}

/// The file that the preprocessor is given.
struct Input {
    path: PathBuf,
    /// For a copy: the folder that holds it, and the original's folder, where its `#include "..."` must look.
    copy: Option<(TempDir, PathBuf)>,
}

impl Input {
    fn new(path: &Path, text: Option<&[u8]>) -> io::Result<Input> {
        let plain = not_an_option(path);
        let Some(text) = text else { return Ok(Input { path: plain, copy: None }) };
        let folder = TempDir::with_prefix("cverify-")?;
        let copy = folder.path().join(path.file_name().unwrap_or("input.c".as_ref()));
        std::fs::write(&copy, text)?;
        Ok(Input { path: copy, copy: Some((folder, plain.with_file_name("."))) })
    }
}

fn not_an_option(path: &Path) -> PathBuf {
    let looks_special = matches!(path.as_os_str().as_encoded_bytes().first(), Some(b'-' | b'@' | b'=') | None);
    if looks_special { Path::new(".").join(path) } else { path.to_path_buf() }
}

/// Without `headers`, the host's headers and macros are used.
fn command(input: &Input, headers: Option<&Headers>, options: &Options) -> Command {
    let mut command = Command::new("cc");
    command.args(["-E", "-w", "-fdiagnostics-color=never", "-U_FORTIFY_SOURCE", "-D__CVERIFY__"]).env("LC_ALL", "C");
    command.arg(format!("-std={}", macros::standard(options)));
    if let Some((_, folder)) = &input.copy {
        command.arg("-iquote").arg(folder);
    }
    command.args(options.dialect.flags());
    if headers.is_some() {
        command.args(["-nostdinc", "-undef"]);
        command.args(macros::predefined(options).into_iter().map(|definition| format!("-D{definition}")));
    } else {
        // Else glibc's `tolower` and kin are macros that read its own tables, and never get to the models.
        command.arg("-D__NO_CTYPE");
        command.args(macros::keywords(options).map(|definition| format!("-D{definition}")));
    }
    if options.linux {
        // Code that is built into the kernel has its entry points in linker sections. As a module it names them.
        command.args(["-D__KERNEL__", "-DMODULE"]);
    }
    for flag in &options.preprocessor {
        let path = |path| not_an_option(path).into_os_string();
        let (option, value) = match flag {
            PreprocessorFlag::Include(folder) => ("-I", path(folder)),
            PreprocessorFlag::Quote(folder) => ("-iquote", path(folder)),
            PreprocessorFlag::System(folder) => ("-isystem", path(folder)),
            PreprocessorFlag::After(folder) => ("-idirafter", path(folder)),
            PreprocessorFlag::Prefix(header) => ("-include", path(header)),
            // With these, the kernel's headers only add checks: those that the compiler has made, and a sanitizer's.
            PreprocessorFlag::Define(it)
                if options.linux && (it == "__OPTIMIZE__=1" || it.starts_with("__SANITIZE_")) =>
            {
                continue;
            }
            // A leading blank keeps an empty or odd name from being read as something else.
            PreprocessorFlag::Define(definition) => ("-D", OsString::from(format!(" {definition}"))),
            PreprocessorFlag::Undefine(name) => ("-U", OsString::from(format!(" {name}"))),
            PreprocessorFlag::Standard(_) | PreprocessorFlag::NoStandardHeaders => continue,
        };
        command.arg(option).arg(value);
    }
    if let Some(headers) = headers.filter(|_| !options.names_kernel_tree()) {
        if options.linux {
            command.arg("-isystem").arg(headers.root.join("linux/include"));
        }
        command.arg("-isystem").arg(headers.root.join("include"));
    }
    if options.abi().processor == Processor::Avr {
        command.args(AVR_LIBC.iter().flat_map(|folder| ["-idirafter", folder]));
    }
    if options.contracts != Contracts::Ignored {
        // Contracts stand in comments, and may use macros.
        command.args(["-C", "-dD"]);
    }
    command.args(["-x", "c"]).arg(&input.path);
    command
}

/// The preprocessor's output, or its complaints.
fn execute(mut command: Command, path: &Path, options: &Options) -> Result<Result<Vec<u8>, String>, Error> {
    // A group of its own lets the driver's children be stopped with it.
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).process_group(0);
    let mut child = crate::bind_to_this_thread(&mut command).spawn().map_err(|error| {
        Error::unplaced(format!(
            "cannot run the C preprocessor `cc`: {error}. Install gcc or clang, or give cverify a preprocessed .i file"
        ))
    })?;
    let (output, log) = (collect(child.stdout.take()), collect(child.stderr.take()));
    let patience = options.deadline.map_or(PATIENCE, |deadline| deadline.saturating_duration_since(Instant::now()));
    match output.recv_timeout(patience) {
        Ok(output) if output.len() as u64 <= MAX_BYTES => {
            let succeeded = child.wait().is_ok_and(|status| status.success());
            Ok(if succeeded {
                Ok(output)
            } else {
                Err(String::from_utf8_lossy(&log.recv().unwrap_or_default()).into())
            })
        }
        Ok(_) => {
            stop(child);
            Err(too_large(path))
        }
        Err(_) => {
            stop(child);
            let message = format!("time ran out while preprocessing {}", path.display());
            Err(Error { place: Position::Deadline, message, suggestion: None })
        }
    }
}

fn collect(pipe: Option<impl Read + Send + 'static>) -> mpsc::Receiver<Vec<u8>> {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        let mut bytes = Vec::new();
        if pipe.is_some_and(|pipe| pipe.take(MAX_BYTES + 1).read_to_end(&mut bytes).is_ok()) {
            let _ = sender.send(bytes);
        }
    });
    receiver
}

fn stop(mut child: Child) {
    // SAFETY: `killpg` has no memory effects, and the group is ours until its leader is reaped below.
    unsafe { libc::killpg(child.id() as libc::pid_t, libc::SIGKILL) };
    let _ = child.wait();
}

/// The place and the message of the first error in a log.
fn first_error(log: &str) -> Option<(&str, &str)> {
    log.lines().find_map(|line| line.split_once(": fatal error: ").or_else(|| line.split_once(": error: ")))
}

fn missing_header(log: &str) -> Option<&str> {
    let (_, message) = first_error(log)?;
    let as_clang_says = || Some(message.strip_suffix(" file not found")?.trim_matches('\''));
    message.strip_suffix(": No such file or directory").or_else(as_clang_says)
}

fn diagnose(log: &str, options: &Options, files: &mut Files) -> Error {
    let Some((place, message)) = first_error(log) else {
        return Error::unplaced(format!("the C preprocessor failed: {}", log.lines().next().unwrap_or("no message")));
    };
    let message = match missing_header(log) {
        Some(header) if options.linux && !options.names_kernel_tree() => format!(
            "the header {header} is not among the shipped ones. Read the kernel's own with --kernel DIR or \
             --compile-commands FILE, or write a {header} and name its folder with -I"
        ),
        Some(header) if options.abi() != Target::default() => format!(
            "cannot find the header {header}. The host's headers are not used for this target: name its folder with -I"
        ),
        Some(header) => format!("cannot find the header {header}. Name its folder with -I"),
        None => message.to_string(),
    };
    let numbered =
        |text: &'_ str| text.rsplit_once(':').and_then(|(rest, last)| Some((rest.len(), last.parse().ok()?)));
    let (file, line, column) = match numbered(place) {
        Some((end, last)) => numbered(&place[..end]).map_or((end, last, 1), |(end, line)| (end, line, last)),
        None => return Error::unplaced(format!("{place}: {message}")),
    };
    let file = files.intern_marked(&place.as_bytes()[..file]);
    Problem::new(Span { file, line, column }, message).in_files(&files.names())
}
