//! The headers and the C models that are compiled into cverify.

use std::cell::OnceCell;
use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::{env, fs, io};

use include_dir::{Dir, File, include_dir};
use rustc_hash::{FxHashMap, FxHasher};
use tempfile::TempDir;
use typed_arena::Arena;

use super::files::{Files, SHIPPED};
use super::lexer::lex;
use super::outline::Outline;
use super::print;
use super::token::Token;
use super::unit::Unit;
use crate::error::Problem;
use crate::options::Options;

static INCLUDE: Dir = include_dir!("$CARGO_MANIFEST_DIR/../c-models/include");
static LIBRARY: Dir = include_dir!("$CARGO_MANIFEST_DIR/../c-models/libc");
static LINUX: Dir = include_dir!("$CARGO_MANIFEST_DIR/../c-models/linux");
static BARE: Dir = include_dir!("$CARGO_MANIFEST_DIR/../c-models/bare");
static FREERTOS: Dir = include_dir!("$CARGO_MANIFEST_DIR/../c-models/freertos");

/// The parts of the model, as one text.
pub fn freertos() -> Vec<u8> {
    ["scheduler.c", "tasks.c", "queues.c", "notifications.c", "event_groups.c", "timers.c"]
        .map(|name| contents(&FREERTOS, name))
        .concat()
}

/// The shipped headers on disk, where the preprocessor can read them.
pub struct Headers {
    /// Holds `include/` and `linux/include/`.
    pub root: PathBuf,
    /// Removes them at the end, if they are not cached.
    _temporary: Option<TempDir>,
}

impl Headers {
    /// Unpacks once into a cache folder named after the contents; without a writable cache, for this run alone.
    pub fn unpack() -> io::Result<Headers> {
        let contents = header_files();
        cached(&contents).map(|root| Headers { root, _temporary: None }).or_else(|_| {
            let folder = write_all(&contents, &env::temp_dir())?;
            Ok(Headers { root: folder.path().into(), _temporary: Some(folder) })
        })
    }
}

type Contents = Vec<(PathBuf, &'static [u8])>;

fn header_files() -> Contents {
    let mut contents = Contents::new();
    let mut folders = vec![("include", &INCLUDE)];
    folders.extend(LINUX.get_dir("include").map(|folder| ("linux", folder)));
    while let Some((root, folder)) = folders.pop() {
        contents.extend(folder.files().map(|file| (Path::new(root).join(file.path()), file.contents())));
        folders.extend(folder.dirs().map(|inner| (root, inner)));
    }
    contents
}

/// cverify's part of the user's cache.
pub fn cache_folder() -> Option<PathBuf> {
    let base = env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|base| base.is_absolute());
    Some(base.or_else(|| Some(env::home_dir()?.join(".cache")))?.join("cverify"))
}

fn cached(contents: &Contents) -> io::Result<PathBuf> {
    let base = cache_folder().ok_or(io::ErrorKind::NotFound)?;
    let mut hasher = FxHasher::default();
    contents.hash(&mut hasher);
    let folder = base.join(format!("headers-{:016x}", hasher.finish()));
    if !folder.is_dir() {
        fs::create_dir_all(&base)?;
        // The rename is atomic. It fails if another process was faster, which is as good.
        let fresh = write_all(contents, &base)?;
        fs::rename(fresh.path(), &folder).or_else(|error| if folder.is_dir() { Ok(()) } else { Err(error) })?;
    }
    Ok(folder)
}

fn write_all(contents: &Contents, parent: &Path) -> io::Result<TempDir> {
    let folder = TempDir::with_prefix_in("cverify-headers-", parent)?;
    for (path, text) in contents {
        let path = folder.path().join(path);
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        fs::write(path, text)?;
    }
    Ok(folder)
}

/// The tables in the order in which they apply: the mined ones first, and then by name.
pub fn shipped_tables() -> Vec<(String, &'static str)> {
    let mut files: Vec<_> = LINUX.get_dir("tables").into_iter().flat_map(Dir::files).collect();
    files.sort_by_key(|file| {
        (!["conventions.toml", "parents.toml"].iter().any(|it| file.path().ends_with(it)), file.path())
    });
    let named =
        |file: &'static File| (format!("{SHIPPED}linux/{}", file.path().display()), file.contents_utf8().unwrap_or(""));
    files.into_iter().map(named).collect()
}

fn contents(folder: &'static Dir, name: &str) -> &'static [u8] {
    folder.get_file(name).map_or(b"", File::contents)
}

/// The functions of `<math.h>` are written once, with `real` for the type and `_F` for the suffix of names.
fn math_files() -> &'static [(String, String)] {
    static FILES: OnceLock<Vec<(String, String)>> = OnceLock::new();
    FILES.get_or_init(|| {
        let templates = LIBRARY.get_dir("math").into_iter().flat_map(Dir::files);
        let instances = templates.flat_map(|file| {
            [("float", "f"), ("double", ""), ("long double", "l")].map(|(ty, suffix)| {
                let text = file.contents_utf8().unwrap_or_default().replace("_F(", &format!("{suffix}("));
                (format!("{}{suffix}", file.path().display()), format!("typedef {ty} real; {text}"))
            })
        });
        instances.collect()
    })
}

/// What the kernel's models and the generated environment see before their own text.
fn kernel_preludes() -> Vec<&'static [u8]> {
    vec![contents(&LIBRARY, "prelude.h"), contents(&LINUX, "kernel.h")]
}

/// The models written in C. A file is parsed only when a name that it defines is asked for.
pub struct Library {
    members: Vec<LibraryFile>,
    definitions: &'static Definitions,
    generated: Arena<Unit>,
    names: Arena<String>,
}

type Definitions = FxHashMap<&'static [u8], usize>;

struct LibraryFile {
    name: String,
    preludes: Vec<&'static [u8]>,
    text: &'static [u8],
    unit: OnceCell<Unit>,
}

impl LibraryFile {
    fn tokens(&self, files: &mut Files) -> Vec<Token<'static>> {
        let (prelude, file) = (files.intern(format!("{SHIPPED}prelude.h")), files.intern(self.name.clone()));
        let preludes = self.preludes.iter().flat_map(|text| lex(text, prelude, None).tokens);
        preludes.chain(lex(self.text, file, None).tokens).collect()
    }
}

impl Library {
    pub fn new(options: &Options) -> Library {
        static DEFINITIONS: [OnceLock<Definitions>; 3] = [const { OnceLock::new() }; 3];
        let system = if options.linux { 1 } else { 2 * usize::from(options.has_one_core()) };
        let mut members = Vec::new();
        let mut add = |name: String, preludes: &[&'static [u8]], text: &'static [u8]| {
            let name = format!("{SHIPPED}{name}");
            members.push(LibraryFile { name, preludes: preludes.to_vec(), text, unit: OnceCell::new() });
        };
        add("arguments.c".into(), &[], include_bytes!("arguments.c"));
        let prelude = vec![contents(&LIBRARY, "prelude.h")];
        let folders =
            [("library", &LIBRARY, prelude.clone()), ("linux", &LINUX, kernel_preludes()), ("bare", &BARE, prelude)];
        for (_, (root, folder, preludes)) in folders.iter().enumerate().filter(|it| it.0 == 0 || it.0 == system) {
            for file in folder.files().filter(|file| file.path().extension().is_some_and(|kind| kind == "c")) {
                add(format!("{root}/{}", file.path().display()), preludes, file.contents());
            }
        }
        for (name, text) in math_files() {
            add(format!("library/{name}"), &folders[0].2, text.as_bytes());
        }
        let index = || {
            let numbered = members.iter().enumerate();
            numbered.flat_map(|(number, file)| exports(file.text).into_iter().map(move |name| (name, number))).collect()
        };
        Library {
            definitions: DEFINITIONS[system].get_or_init(index),
            members,
            generated: Arena::new(),
            names: Arena::new(),
        }
    }

    /// The number of the file that defines `name` for others. Later files, the kernel's, win.
    pub fn definer(&self, name: &str) -> Option<usize> {
        self.definitions.get(name.as_bytes()).copied()
    }

    /// The name, if a file defines it.
    pub fn defined_name(&self, name: &str) -> Option<&'static str> {
        str::from_utf8(self.definitions.get_key_value(name.as_bytes())?.0).ok()
    }

    /// A name that no text has.
    pub fn keep(&self, name: String) -> &str {
        self.names.alloc(name)
    }

    pub fn is_kernel_model(&self, number: usize) -> bool {
        self.members[number].preludes.len() > 1
    }

    /// The text of the kernel's models, and that which defines the state that they keep in its structs.
    pub fn kernel_texts(&self) -> (impl Iterator<Item = &'static str>, &'static [u8]) {
        let models = (0..self.members.len()).filter(|&number| self.is_kernel_model(number));
        (
            models.filter_map(|number| str::from_utf8(self.members[number].text).ok()),
            contents(&LINUX, "include/cverify/state.h"),
        )
    }

    /// Parses more of the environment, which has `lines` so far. The text uses these typedefs of the driver's.
    pub fn generated(&self, text: &str, lines: u32, typedefs: &[&str], files: &mut Files) -> Result<&Unit, Problem> {
        let (prelude, file) =
            (files.intern(format!("{SHIPPED}prelude.h")), files.intern(format!("{SHIPPED}environment.c")));
        let known: String = typedefs.iter().map(|name| format!("typedef int {name};")).collect();
        let before =
            [known.as_bytes()].into_iter().chain(kernel_preludes()).flat_map(|text| lex(text, prelude, None).tokens);
        let mut own = lex(text.as_bytes(), file, None).tokens;
        for token in &mut own {
            token.span.line += lines;
        }
        let mut unit = Unit::parse(&before.chain(own).collect::<Vec<_>>())?;
        unit.tree.0.drain(..typedefs.len());
        Ok(self.generated.alloc(unit))
    }

    pub fn unit(&self, number: usize, files: &mut Files) -> Result<&Unit, Problem> {
        let member = &self.members[number];
        if let Some(unit) = member.unit.get() {
            return Ok(unit);
        }
        let unit = Unit::parse(&member.tokens(files))?;
        Ok(member.unit.get_or_init(|| unit))
    }

    /// The file in a form that a compiler takes.
    pub fn preprocessed(&self, number: usize, files: &mut Files) -> Vec<u8> {
        print::text(&self.members[number].tokens(files), &[], files)
    }
}

/// The functions and variables with external linkage that a file defines.
fn exports(text: &'static [u8]) -> Vec<&'static [u8]> {
    let tokens = lex(text, 0, None).tokens;
    let Ok(outline) = Outline::new(&tokens) else { return Vec::new() };
    let mut names = Vec::new();
    let (mut start, mut hidden) = (0, false);
    while start < tokens.len() {
        let mut end = outline.find(start, &[b";", b",", b"=", b"{"]);
        while outline.text(end) == b"{" && outline.before(end) != b")" {
            end = outline.find(outline.skip(end), &[b";", b",", b"=", b"{"]);
        }
        let has_body = outline.text(end) == b"{";
        hidden |= (start..end).any(|index| matches!(outline.text(index), b"static" | b"extern" | b"typedef"));
        let name = outline.declared_name(start, end).filter(|&name| has_body || outline.text(name + 1) != b"(");
        names.extend(name.filter(|_| !hidden).map(|name| tokens[name].text));
        if outline.text(end) == b"=" {
            end = outline.find(end, &[b";", b","]);
        }
        hidden &= outline.text(end) == b",";
        start = outline.skip(end);
    }
    names
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exports_are_the_visible_definitions() {
        let text = b"typedef int T; static int hidden, too; extern int other; int declared(void); struct s { int m; };
            T first = 1, second[2] = {1, 2}; void (*hook)(int); struct s *make(T n) { return 0; } static void local(void) {}";
        let names: Vec<_> = exports(text).into_iter().map(String::from_utf8_lossy).collect();
        assert_eq!(names, ["first", "second", "hook", "make"]);
    }

    #[test]
    fn every_library_file_parses() {
        for (linux, freertos) in [(true, false), (false, true)] {
            let (library, mut files) =
                (Library::new(&Options { linux, freertos, ..Options::default() }), Files::default());
            for number in 0..library.members.len() {
                if let Err(problem) = library.unit(number, &mut files) {
                    panic!("{}", problem.in_files(&files.names()));
                }
            }
        }
    }
}
