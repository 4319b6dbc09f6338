//! From files to syntax trees: preprocessing, lexing, the token rewrite and lang-c.

pub mod contracts;
mod embedded;
mod kernel;
mod lexer;
pub mod literal;
mod macros;
mod outline;
pub mod pragmas;
mod preprocess;
mod print;
mod rewrite;

use std::borrow::Cow;
use std::io::Read;
use std::path::Path;

use indexmap::IndexSet;
use lang_c::ast::TranslationUnit;
use lang_c::driver::{Config, SyntaxError, parse_preprocessed};

pub use embedded::{Library, shipped_tables};
pub use kernel::{Models, PROFILED};
use lexer::{Kind, Lexed, Token};
use pragmas::{Naming, Settings};
pub use print::quoted;
pub use rewrite::marker;
use rewrite::{Origin, Rewritten};

use crate::error::{Error, Problem};
use crate::ir::Span;
use crate::options::{Contracts, Options};

/// The largest file, before and after preprocessing.
const MAX_BYTES: u64 = 64 << 20;

/// Starts the names of the files that cverify ships.
const SHIPPED: &str = "<cverify>/";

/// The headers that kbuild puts before every file, and so before any other of the kernel's.
const KERNEL_PREFIXES: [&str; 2] = ["include/linux/kconfig.h", "include/generated/autoconf.h"];

/// The names of the files that spans refer to.
#[derive(Clone, Default)]
pub struct Files {
    names: IndexSet<String>,
    /// Prefixes of the paths that the preprocessor prints, and what to show in their place.
    aliases: Vec<(String, String)>,
    /// The top folders of the kernel's tree, if the program is a driver.
    kernel_roots: Option<Vec<String>>,
    /// For each file.
    is_kernel_header: Vec<bool>,
}

impl Files {
    pub fn new(options: &Options) -> Files {
        Files { kernel_roots: options.linux.then(Vec::new), ..Files::default() }
    }

    pub fn intern(&mut self, name: String) -> u32 {
        if let Some(known) = self.names.get_index_of(&name) {
            return known as u32;
        }
        let plain = |path: &str| path.split('/').filter(|part| *part != ".").collect::<Vec<_>>().join("/");
        let is_kernels = self.kernel_roots.as_mut().is_some_and(|roots| {
            let name = plain(&name);
            roots.extend(KERNEL_PREFIXES.iter().find_map(|prefix| name.strip_suffix(prefix)).map(String::from));
            let mut inside = roots.iter().filter_map(|root| name.strip_prefix(root));
            inside.any(|path| path.starts_with("include/") || path.starts_with("arch/x86/include/"))
        });
        self.is_kernel_header.push(is_kernels);
        self.names.insert_full(name).0 as u32
    }

    /// Whether the kernel's own headers were read, in place of the shipped ones.
    pub fn has_kernel_headers(&self) -> bool {
        self.kernel_roots.as_ref().is_some_and(|roots| !roots.is_empty())
    }

    fn is_kernel_header(&self, file: u32) -> bool {
        self.is_kernel_header.get(file as usize) == Some(&true)
    }

    /// Whether the file is not the user's.
    pub fn is_library(&self, file: u32) -> bool {
        self.is_shipped(file) || self.is_kernel_header(file)
    }

    fn intern_marked(&mut self, path: &[u8]) -> u32 {
        let path = String::from_utf8_lossy(path);
        let mut aliased =
            self.aliases.iter().filter_map(|(from, to)| Some(format!("{to}{}", path.strip_prefix(from)?)));
        let name = aliased.next().unwrap_or_else(|| path.to_string());
        self.intern(name)
    }

    pub fn is_shipped(&self, file: u32) -> bool {
        self.names.get_index(file as usize).is_some_and(|name| name.starts_with(SHIPPED))
    }

    pub fn name(&self, file: u32) -> &str {
        &self.names[file as usize]
    }

    pub fn names(&self) -> Vec<String> {
        self.names.iter().cloned().collect()
    }
}

/// A parsed translation unit. The offsets in its tree refer to its rewritten text.
pub struct Unit {
    pub tree: TranslationUnit,
    text: String,
    origins: Vec<Origin>,
    literals: Vec<Box<[u8]>>,
    pub namings: Vec<Naming>,
    /// What a reader may expect to count, and gcc leaves out. The report lists it.
    pub omissions: Vec<String>,
    /// gcc drops its unused `static` variables, and emits the others last and backwards.
    pub is_reordered: bool,
    pub is_c90: bool,
}

impl Unit {
    /// `models` are given for a driver.
    pub fn read(path: &Path, options: &Options, models: Option<&Models>, files: &mut Files) -> Result<Unit, Error> {
        with_tokens(path, options, files, |text, lexed, files| {
            let (source, spans) = match options.contracts {
                Contracts::Ignored => Default::default(),
                _ => contracts::generate(path, text, &lexed, options, files)?,
            };
            let mut tokens = lexed.tokens;
            tokens.extend(contracts::tokens(&source, &spans));
            let parsed = match models.filter(|_| files.has_kernel_headers() && !tokens.is_empty()) {
                Some(models) => kernel::fit(&mut tokens, models, files).and_then(|fitted| Unit::parse(&fitted)),
                None => Unit::parse(&tokens),
            };
            let mut unit = parsed.map_err(|problem| problem.in_files(&files.names()))?;
            unit.namings = lexed.pragmas.namings;
            unit.is_reordered = macros::reorders(options);
            unit.is_c90 = macros::is_c90(options);
            if lexed.pragmas.has_openmp {
                unit.omissions.push("#pragma omp is ignored, as it is by gcc without -fopenmp".into());
            }
            if macros::is_defined_by_flag("NDEBUG", options) || lexed.defines_ndebug {
                unit.omissions.push("NDEBUG is defined: assert is compiled out, and checks nothing".into());
            }
            Ok(unit)
        })
    }

    /// Parses an expression as the only statement of a function. `function::local` becomes a [`marker::LOCAL`] call.
    pub fn atom(text: &str, is_typedef: impl Fn(&str) -> bool) -> Result<Unit, Problem> {
        let expression = lexer::lex(text.as_bytes(), 0, None).tokens;
        outline::Outline::new(&expression)?;
        let end = Span { file: 0, line: 1, column: text.len() as u32 + 1 };
        let glue = |text: &'static str| {
            lexer::lex(text.as_bytes(), 0, None).tokens.into_iter().map(move |token| Token { span: end, ..token })
        };
        let mut tokens = Vec::new();
        for name in expression.iter().filter(|token| token.kind == Kind::Word && is_typedef(&token.spelling())) {
            tokens.extend(glue("typedef int").chain([*name]).chain(glue(";")));
        }
        // An expression's place is that of the parentheses around it.
        let start = Span { column: 1, ..end };
        tokens.extend(glue("void __cverify_atom(void) { (").map(|token| Token { span: start, ..token }));
        let mut rest = expression.as_slice();
        while let Some((first, others)) = rest.split_first() {
            rest = match others {
                [one, two, local, others @ ..] if (one.text, two.text) == (b":", b":") => {
                    tokens.push(Token { text: marker::LOCAL.as_bytes(), ..*first });
                    tokens.extend(glue("(").chain([*first]).chain(glue(",")).chain([*local]).chain(glue(")")));
                    others
                }
                _ => {
                    tokens.push(*first);
                    others
                }
            };
        }
        tokens.extend(glue("); }"));
        Unit::parse(&tokens)
    }

    fn parse(tokens: &[Token]) -> Result<Unit, Problem> {
        let Rewritten { text, origins, literals, omissions } = rewrite::rewrite(tokens)?;
        match parse_preprocessed(&Config::with_gcc(), text) {
            Ok(parsed) => Ok(Unit {
                tree: parsed.unit,
                text: parsed.source,
                origins,
                literals,
                omissions,
                namings: Vec::new(),
                is_reordered: false,
                is_c90: false,
            }),
            Err(error) => Err(explain(&error, &origins, tokens)),
        }
    }

    fn origin(&self, offset: usize) -> Option<&Origin> {
        self.origins.get(origin_index(&self.origins, offset))
    }

    pub fn span(&self, offset: usize) -> Span {
        self.origin(offset).map(|origin| origin.span).unwrap_or_default()
    }

    /// Whether the rewrite made up the token at `offset`.
    pub fn is_inserted(&self, offset: usize) -> bool {
        self.origin(offset).is_none_or(|origin| origin.offset as usize != offset)
    }

    pub fn settings(&self, offset: usize) -> Settings {
        self.origin(offset).map(|origin| origin.settings).unwrap_or_default()
    }

    /// Whether the name may occur anywhere, also as an assembler label.
    pub fn may_name(&self, name: &str) -> bool {
        self.text.contains(name) || self.literals.iter().any(|literal| literal::narrow(literal) == name.as_bytes())
    }

    /// A literal as written, given what stands for it in the tree.
    pub fn literal(&self, placeholder: &str) -> &[u8] {
        let index = placeholder.trim_matches(['"', '\'']).parse::<usize>().ok();
        index.and_then(|index| self.literals.get(index)).map_or(b"\"\"", |literal| literal)
    }

    pub fn mentions(&self, span: lang_c::span::Span, text: &str) -> bool {
        self.text[span.start..span.end].contains(text)
    }

    pub fn tokens(&self, span: lang_c::span::Span) -> Vec<&str> {
        self.text[span.start..span.end].split_whitespace().collect()
    }
}

/// A name of the tree as the user wrote it.
pub fn spelling(name: &str) -> Cow<'_, str> {
    let Some(digits) = name.strip_prefix(marker::ENCODED_NAME) else { return name.into() };
    let byte = |start| u8::from_str_radix(digits.get(start..start + 2)?, 16).ok();
    let bytes: Vec<u8> = (0..digits.len()).step_by(2).filter_map(byte).collect();
    String::from_utf8_lossy(&bytes).into_owned().into()
}

/// The file as the parser sees it, in a form that a compiler takes.
pub fn preprocessed(path: &Path, options: &Options, files: &mut Files) -> Result<Vec<u8>, Error> {
    with_tokens(path, options, files, |_, lexed, files| Ok(print::text(&lexed.tokens, &lexed.pragmas.namings, files)))
}

fn with_tokens<T>(
    path: &Path,
    options: &Options,
    files: &mut Files,
    work: impl FnOnce(&[u8], Lexed, &mut Files) -> Result<T, Error>,
) -> Result<T, Error> {
    let file = files.intern(path.display().to_string());
    let text = read_limited(path)?;
    let plain = lexer::lex(&text, file, None);
    let is_needed = preprocess::is_needed(path, &plain, options);
    // A pipe cannot be read again.
    let copy = (!path.is_file()).then_some(&*text);
    let output = is_needed.then(|| preprocess::run(path, copy, options, files)).transpose()?;
    let (seen, defines_ndebug) = (output.as_deref().unwrap_or(&text), plain.defines_ndebug);
    let mut lexed = if is_needed || plain.is_renumbered { lexer::lex(seen, file, Some(files)) } else { plain };
    lexed.defines_ndebug = defines_ndebug;
    let stale = is_needed.then(|| lexed.pragmas.stale_macros(&text)).flatten();
    match lexed.pragmas.refused.take().or(stale) {
        Some(problem) => Err(problem.in_files(&files.names())),
        None => work(seen, lexed, files),
    }
}

fn read_limited(path: &Path) -> Result<Vec<u8>, Error> {
    let mut text = Vec::new();
    std::fs::File::open(path)
        .and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut text))
        .map_err(|error| Error::unplaced(format!("cannot read {}: {error}", path.display())))?;
    if text.len() as u64 > MAX_BYTES {
        return Err(too_large(path));
    }
    if matches!(
        text[..],
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [0, _, 0, ..] | [_, 0, _, 0, ..] | [0, 0, 0xfe, 0xff, ..]
    ) {
        let message = format!("{} is in UTF-16 or UTF-32, which gcc does not read: save it as UTF-8", path.display());
        return Err(Error::unplaced(message));
    }
    Ok(text)
}

fn too_large(path: &Path) -> Error {
    Error::unplaced(format!("{} comes to more than {} MiB, which is the limit", path.display(), MAX_BYTES >> 20))
}

fn origin_index(origins: &[Origin], offset: usize) -> usize {
    origins.partition_point(|origin| origin.offset as usize <= offset).saturating_sub(1)
}

fn explain(error: &SyntaxError, origins: &[Origin], tokens: &[Token]) -> Problem {
    // lang-c reads a whole word before it refuses it, and then points at the blank after it.
    let span = origins.get(origin_index(origins, error.offset)).map(|origin| origin.span).unwrap_or_default();
    let Some(index) = tokens.iter().rposition(|token| token.span == span) else {
        return Problem::new(span, "syntax error");
    };
    let found = tokens[index].spelling();
    if error.offset >= error.source.len() {
        return Problem::new(span, format!("syntax error: the input ends too early, after `{found}`"));
    }
    if let Some(problem) = (index.saturating_sub(1)..=index).find_map(|name| unknown_type(tokens, name)) {
        return problem;
    }
    match [";", ")", "]", ":", "}"].iter().find(|wanted| error.expected.contains(**wanted)) {
        Some(wanted) => Problem::new(span, format!("syntax error: expected `{wanted}` before `{found}`")),
        None => Problem::new(span, format!("syntax error: unexpected `{found}`")),
    }
}

/// Two names in a row where a declaration may start.
fn unknown_type(tokens: &[Token], index: usize) -> Option<Problem> {
    let (earlier, [name, next, ..]) = tokens.split_at(index) else { return None };
    let starts =
        |before: &Token| matches!(before.text, b";" | b"{" | b"}" | b"(" | b"," | b"static" | b"const" | b"extern");
    let is_unknown = earlier.last().is_none_or(starts)
        && (name.kind, next.kind, name.span.line) == (Kind::Word, Kind::Word, next.span.line)
        && !outline::Outline::new(tokens).ok()?.may_start_type(index)
        && !matches!(name.text, b"return" | b"else" | b"goto" | b"case" | b"static" | b"extern" | b"typedef");
    let words = earlier.iter().filter_map(|token| str::from_utf8(token.text).ok());
    let problem = Problem::new(name.span, format!("unknown type name `{}`", name.spelling()));
    is_unknown.then(|| problem.suggesting(&name.spelling(), words))
}
