//! The headers and the C models that are compiled into cverify.

use std::cell::OnceCell;
use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use include_dir::{Dir, File, include_dir};
use rustc_hash::{FxHashMap, FxHasher};
use tempfile::TempDir;

use super::lexer::{Token, lex};
use super::outline::Outline;
use super::{Files, SHIPPED, Unit, macros, print};
use crate::error::Problem;
use crate::options::DataModel;

static INCLUDE: Dir = include_dir!("$CARGO_MANIFEST_DIR/include");
static LIBRARY: Dir = include_dir!("$CARGO_MANIFEST_DIR/library");
static LINUX: Dir = include_dir!("$CARGO_MANIFEST_DIR/linux");

/// The shipped headers on disk, where the preprocessor can read them.
pub enum Headers {
    Cached(PathBuf),
    Temporary(TempDir),
}

impl Headers {
    /// Unpacks once into a cache folder named after the contents; without a writable cache, for this run alone.
    pub fn unpack() -> io::Result<Headers> {
        let contents = header_files();
        match cached(&contents) {
            Ok(folder) => Ok(Headers::Cached(folder)),
            Err(_) => write_all(&contents, &env::temp_dir()).map(Headers::Temporary),
        }
    }

    /// Holds `include/`, `linux/include/` and [`Headers::macros_file`].
    pub fn root(&self) -> &Path {
        match self {
            Headers::Cached(folder) => folder,
            Headers::Temporary(folder) => folder.path(),
        }
    }

    pub fn macros_file(model: DataModel) -> String {
        format!("predefined{}.h", model.pointer_bits())
    }
}

type Contents = Vec<(PathBuf, Vec<u8>)>;

fn header_files() -> Contents {
    let mut contents = Contents::new();
    let mut folders = vec![("include", &INCLUDE)];
    folders.extend(LINUX.get_dir("include").map(|folder| ("linux", folder)));
    while let Some((root, folder)) = folders.pop() {
        contents.extend(folder.files().map(|file| (Path::new(root).join(file.path()), file.contents().to_vec())));
        folders.extend(folder.dirs().map(|inner| (root, inner)));
    }
    for model in [DataModel::Lp64, DataModel::Ilp32] {
        let line = |definition: &String| format!("#define {}\n", definition.replacen('=', " ", 1));
        let text: String = macros::predefined(model).iter().map(line).collect();
        contents.push((Headers::macros_file(model).into(), text.into_bytes()));
    }
    contents
}

fn cached(contents: &Contents) -> io::Result<PathBuf> {
    let base = env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|base| base.is_absolute());
    let base = base.or_else(|| Some(env::home_dir()?.join(".cache"))).ok_or(io::ErrorKind::NotFound)?.join("cverify");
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

/// The models written in C. A file is parsed only when a name that it defines is asked for.
pub struct Library {
    members: Vec<LibraryFile>,
    definitions: OnceCell<FxHashMap<&'static [u8], usize>>,
}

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
    pub fn new(linux: bool) -> Library {
        let folders = [("library", &LIBRARY, "prelude.h"), ("linux", &LINUX, "include/cverify/objects.h")];
        let mut preludes = Vec::new();
        let mut members = Vec::new();
        let mut add = |name: String, preludes: &[&'static [u8]], text: &'static [u8]| {
            let name = format!("{SHIPPED}{name}");
            members.push(LibraryFile { name, preludes: preludes.to_vec(), text, unit: OnceCell::new() });
        };
        add("arguments.c".into(), &[], include_bytes!("arguments.c"));
        for (root, folder, prelude) in &folders[..if linux { 2 } else { 1 }] {
            preludes.extend(folder.get_file(prelude).map(File::contents));
            for file in folder.files().filter(|file| file.path().extension().is_some_and(|kind| kind == "c")) {
                add(format!("{root}/{}", file.path().display()), &preludes, file.contents());
            }
        }
        Library { members, definitions: OnceCell::new() }
    }

    /// The number of the file that defines `name` for others. Later files, the kernel's, win.
    pub fn definer(&self, name: &str) -> Option<usize> {
        let index = || {
            let numbered = self.members.iter().enumerate();
            numbered.flat_map(|(number, file)| exports(file.text).into_iter().map(move |name| (name, number))).collect()
        };
        self.definitions.get_or_init(index).get(name.as_bytes()).copied()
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
        print::text(&self.members[number].tokens(files), files)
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
        let (library, mut files) = (Library::new(true), Files::default());
        for number in 0..library.members.len() {
            if let Err(problem) = library.unit(number, &mut files) {
                panic!("{}", problem.in_files(&files.names()));
            }
        }
    }
}
