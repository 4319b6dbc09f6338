//! What the front end accepts, and what it says about the rest.

use std::path::Path;

use cverify_frontend::{Contracts, Error, Options, Position, PreprocessorFlag, Program, ir};
use tempfile::TempDir;

/// Writes the files, and gives options that name those of them that are not headers.
fn written(files: &[(&str, &[u8])]) -> (TempDir, Options) {
    let (folder, mut options) = (TempDir::new().unwrap(), Options::default());
    for (name, text) in files {
        std::fs::write(folder.path().join(name), text).unwrap();
        options.files.extend((!name.ends_with(".h")).then(|| folder.path().join(name)));
    }
    (folder, options)
}

fn lower(options: &Options, atoms: &[&str]) -> Result<(), Error> {
    Program::read(options)?.lower(&atoms.iter().map(ToString::to_string).collect::<Vec<_>>(), drop)
}

fn complaint(text: &str) -> String {
    let (folder, options) = written(&[("a.c", text.as_bytes())]);
    let error = lower(&options, &[]).expect_err("it was accepted");
    error.to_string().replace(&format!("{}/", folder.path().display()), "")
}

/// The file names and lines of the user's statements.
fn statements(options: &Options) -> Vec<(String, u32)> {
    let collect = |program: ir::Program| {
        let blocks = program.functions.iter().filter(|function| !function.library).flat_map(|it| &it.blocks);
        let starts =
            blocks.flat_map(|block| &block.instructions).filter(|it| matches!(it.0, ir::Instruction::Statement));
        let name = |file: u32| Path::new(&program.files[file as usize]).file_name().unwrap().to_string_lossy().into();
        starts.map(|(_, span)| (name(span.file), span.line)).collect()
    };
    Program::read(options).unwrap().lower(&[], collect).unwrap()
}

#[test]
fn errors_have_a_place_and_suggest_near_names() {
    let programs = [
        "int main(void) {\n  int x = 1\n  return x;\n}",
        "int counter;\nint main(void) { return countr; }",
        "struct s { int length; } v;\nint main(void) { return v.lenght; }",
        "typedef int handle;\nhandel open_it;",
        "int main(void) { goto finsh; finish: return 0; }",
        "int main(void) { return (1]; }",
        "int main(void) { /* open",
        "int f(int a) { return a; }\nint main(void) { return f(1, 2); }",
        "int main(void) { switch (1) { case 1: case 0 ... 2:; } }",
        "int x = 1;\nint x = 2;",
        "#include <absent.h>",
        "\n#error not for this board",
        "_Static_assert(sizeof(int) == 2, \"16 bits\");",
        "",
    ];
    insta::assert_snapshot!(programs.map(complaint).join("\n"), @r#"
    a.c:3:3: syntax error: expected `;` before `return`
    a.c:2:25: unknown name `countr`; did you mean `counter`?
    a.c:2:27: `struct s` has no member `lenght`; did you mean `length`?
    a.c:2:1: unknown type name `handel`; did you mean `handle`?
    a.c:1:18: unknown label `finsh`; did you mean `finish`?
    a.c:1:27: `]` does not close the `(` of line 1
    a.c:1:18: this comment never ends
    a.c:2:25: this call has 2 arguments, but the function takes 1
    a.c:1:18: this switch has two cases for one value
    a.c:2:5: `x` is already defined at a.c:1
    a.c:1:10: cannot find the header absent.h. Name its folder with -I
    a.c:2:2: #error not for this board
    a.c:1:1: static assertion failed: "16 bits"
    the program defines no function `main`: say what runs with --entry, --thread or --irq
    "#);
}

#[test]
fn atoms_name_globals_enumerators_and_locals() {
    let text = b"enum { IDLE } state; struct { int size; } *queue; int next(void) { static int last; return last++; }
        int main(void) { int done = 0; return done; }";
    let (_folder, options) = written(&[("a.c", text)]);
    assert_eq!(lower(&options, &["state == IDLE", "queue->size > next::last", "main::done"]), Ok(()));
    let error = lower(&options, &["state", "1 + stale"]).unwrap_err();
    assert_eq!((error.place, error.suggestion), (Position::Atom { index: 1, column: 5 }, Some("state".into())));
    for impure in ["state++", "next()", "state = 1", "state; state", "*queue"] {
        assert!(lower(&options, &[impure]).is_err(), "{impure}");
    }
    let program = Program::read(&options).unwrap();
    assert!(program.accepts("queue->size") && !program.accepts("queue->state"));
}

#[test]
fn lines_are_the_same_however_the_file_was_saved() {
    for first_line in ["#include <assert.h>", "/* no preprocessor */"] {
        let plain = format!("{first_line}\nint main(void) {{ // @\n\tint x = 1; /* @\n*/\n  return x;\n}}\n");
        let latin = plain.bytes().map(|byte| if byte == b'@' { 0xe9 } else { byte }).collect();
        let variants: [(&str, Vec<u8>); 6] = [
            ("plain.c", plain.clone().into()),
            ("windows.c", plain.replace('\n', "\r\n").into()),
            ("marked.c", format!("\u{feff}{plain}").into()),
            ("latin.c", latin),
            ("-中文 \"name\".c", plain.replace('@', "注释").into()),
            ("unended.c", plain.trim_end().into()),
        ];
        for (name, text) in variants {
            let (_folder, options) = written(&[(name, &text)]);
            assert_eq!(statements(&options), [(name.to_string(), 3), (name.to_string(), 5)], "{first_line}");
        }
    }
}

#[test]
fn places_follow_line_directives() {
    for (name, first_line) in [("a.i", "# 900 \"other.c\" 2"), ("a.c", "#line 900 \"other.c\"\t")] {
        let text = format!("{first_line}\nint main(void) {{\n  int x = 1;\n#line 7\n  return x;\n}}\n");
        let (_folder, options) = written(&[(name, text.as_bytes())]);
        assert_eq!(statements(&options), [("other.c".to_string(), 901), ("other.c".to_string(), 7)]);
    }
}

#[test]
fn what_gcc_refuses_or_means_otherwise_is_refused() {
    let programs = [
        ("long char c;", "cannot be combined"),
        ("long long long n;", "cannot be combined"),
        ("struct s { unsigned double d; };", "cannot be combined"),
        ("static extern int n;", "storage classes"),
        ("__declspec(align(8)) int n;", "__declspec"),
        ("__attribute__((section(\".init\"))) void f(void) {}", ".init"),
        ("__asm__(\".section .init_array\");", "constructor"),
        ("#pragma GCC optimize(\"pack-struct\")", "pack-struct"),
        ("#pragma GCC target(\"avx2\")\n#ifdef __AVX2__\n#endif", "target"),
        ("i\0n\0t\0", "UTF-16"),
    ];
    for (text, cause) in programs {
        assert!(complaint(&format!("{text}\nint main(void) {{}}")).contains(cause), "{text}");
    }
    let for_clang = b"typedef float _Float32; typedef long double _Float64x; int main(void) {}";
    assert_eq!(lower(&written(&[("a.i", for_clang)]).1, &[]), Ok(()));
}

#[test]
fn a_predefined_macro_in_lower_case_is_expanded() {
    assert_eq!(lower(&written(&[("a.c", b"int main(void) { return linux + __x86_64__; }")]).1, &[]), Ok(()));
}

#[test]
fn places_survive_includes_and_macros() {
    let main = b"#include \"twice.h\"\nint main(void) {\n#if LEVEL > 1\n  return twice(1);\n#endif\n}";
    let (_folder, mut options) = written(&[("a.c", main), ("twice.h", b"\nstatic int twice(int x) { return 2 * x; }")]);
    options.preprocessor.push(PreprocessorFlag::Define("LEVEL=2".into()));
    assert_eq!(statements(&options), [("a.c".to_string(), 4), ("twice.h".to_string(), 2)]);
}

#[test]
fn static_names_are_kept_apart() {
    let first = b"int other(void);\nstatic int own(void) { return 1; }\nint main(void) { return own() + other(); }";
    let second = b"static int own(void) { return 2; }\n\n\nint other(void) { return own(); }";
    let (_folder, options) = written(&[("a.c", first), ("b.c", second)]);
    let expected = [("a.c", 3), ("a.c", 2), ("b.c", 4), ("b.c", 1)].map(|(name, line)| (name.to_string(), line));
    assert_eq!(statements(&options), expected);
}

#[test]
fn deep_programs_are_accepted_up_to_a_limit() {
    let returning = |value: String| format!("int x; int main(void) {{ return {value}; }}");
    let parentheses = |depth: usize| returning(format!("{}x{}", "(".repeat(depth), ")".repeat(depth)));
    let sum = |terms: usize| returning(format!("{}x", "x + ".repeat(terms)));
    for text in [parentheses(300), sum(2_000)] {
        assert_eq!(lower(&written(&[("a.c", text.as_bytes())]).1, &[]), Ok(()));
    }
    let types = returning(format!("{}1{}", "sizeof(char[".repeat(50), "])".repeat(50)));
    let range = "char big[1 << 30] = {[0 ... (1 << 30) - 1] = 1}; int main(void) { return big[0]; }".to_string();
    for text in [parentheses(100_000), sum(100_000), types, range, "char huge[1L << 50];".into()] {
        assert!(complaint(&text).ends_with("which is the limit"));
    }
}

#[test]
fn a_contract_is_not_lost_behind_another_annotation() {
    let has_contract = |annotations: &str| -> Result<bool, Error> {
        let text = format!("{annotations}\nint f(void) {{ return 2; }}\nint main(void) {{ return f(); }}");
        let (_folder, mut options) = written(&[("a.c", text.as_bytes())]);
        options.contracts = Contracts::Checked;
        Program::read(&options)?
            .lower(&[], |program| program.functions.iter().any(|it| &*it.name == "__cverify_contract_f"))
    };
    assert_eq!(has_contract("/*@ predicate small(integer x) = x < 2; */"), Ok(false));
    assert_eq!(has_contract("/*@ predicate small(integer x) = x < 2; */ /*@ ensures \\result == 1; */"), Ok(true));
    let error = has_contract("/*@ terminates \\true; ensures \\result == 1; */").unwrap_err();
    assert!(error.message.contains("not `terminates`"), "{error}");
}

#[test]
fn a_parameter_is_an_input_if_a_bound_or_a_property_names_it() {
    let text = b"int f(int width, char rows[][width], int observed, int unused) { return sizeof *rows; }";
    let (_folder, mut options) = written(&[("a.c", text)]);
    options.entry = Some("f".into());
    let inputs = |program: ir::Program| -> Vec<String> {
        let instructions = program.functions[program.start.index()].blocks.iter().flat_map(|block| &block.instructions);
        let sources = instructions.filter_map(|(instruction, _)| match instruction {
            ir::Instruction::Choose { source, .. } => Some(source.to_string()),
            _ => None,
        });
        sources.filter(|source| source.starts_with("f::")).collect()
    };
    let inputs = Program::read(&options).unwrap().lower(&["f::observed == 0".to_string()], inputs).unwrap();
    assert_eq!(inputs, ["f::width", "f::observed"]);
}

#[test]
fn strict_sees_a_function_without_a_body_in_a_conditional() {
    for callee in ["c ? absent : f", "c ? f : d ? f : absent"] {
        let text =
            format!("int absent(void), c, d; int f(void) {{ return 0; }} int main(void) {{ return ({callee})(); }}");
        let (_folder, mut options) = written(&[("a.c", text.as_bytes())]);
        options.strict = true;
        assert!(lower(&options, &[]).unwrap_err().message.contains("`absent` has no body"), "{callee}");
    }
}

#[test]
fn a_struct_cannot_end_in_an_array_of_itself() {
    assert!(complaint("struct s { int n; struct s rest[]; };").ends_with("the size of `struct s` is not known here"));
}

#[test]
fn checking_overflow_leaves_arithmetic_on_an_address_constant() {
    let (_folder, options) =
        written(&[("a.c", b"int x; long after = (long)&x + 4; int main(void) { return !after; }")]);
    assert!(options.overflow_faults);
    assert_eq!(lower(&options, &[]), Ok(()));
}

#[test]
fn an_endless_file_is_refused() {
    let error = lower(&Options { files: vec!["/dev/zero".into()], ..Options::default() }, &[]).unwrap_err();
    assert!(error.message.contains("more than 64 MiB"), "{error}");
}

#[test]
fn damaged_programs_are_translated_or_refused() {
    let samples = [include_str!("dialect/gnu.c"), include_str!("dialect/standard.c"), include_str!("dialect/layout.c")];
    let seeds: u64 = std::env::var("CVERIFY_MUTANTS").map_or(100, |count| count.parse().unwrap());
    let mut accepted = 0;
    for seed in 0..seeds {
        let mut random = fastrand::Rng::with_seed(seed);
        let lines = random.choice(samples).unwrap().lines();
        let code: Vec<_> = lines.filter(|line| !line.starts_with('#') && !line.contains("__label__")).collect();
        let code = code.join("\n").replace("va_", "__builtin_va_").replace("offsetof", "__builtin_offsetof");
        let code = format!("typedef int bool, atomic_int; typedef long uintptr_t; enum {{ UINT_MAX }};\n{code}");
        // Putting one word or number for another mostly keeps the syntax, and breaks the types.
        let is_word = |letter: char| letter.is_alphanumeric() || letter == '_';
        let mut parts: Vec<&str> = code.split_inclusive(|letter| !is_word(letter)).collect();
        parts.retain(|part| !part.is_empty());
        let words: Vec<&str> = parts.iter().map(|part| part.trim_end_matches(|letter| !is_word(letter))).collect();
        let places: Vec<usize> = (0..words.len()).filter(|&index| !words[index].is_empty()).collect();
        let [at, from] = [(); 2].map(|()| *random.choice(&places).unwrap());
        let changed = parts[at].replacen(words[at], words[from], 1);
        parts[at] = &changed;
        let (_folder, options) = written(&[("a.i", parts.concat().as_bytes())]);
        let translate =
            || Program::read(&options)?.translate(&[]).map(|translation| translation.model.validate().unwrap());
        let outcome = std::panic::catch_unwind(translate)
            .unwrap_or_else(|_| panic!("seed {seed}: {}", parts[at - 5..at + 5].concat()));
        accepted += u64::from(outcome.is_ok());
    }
    assert!(accepted > seeds / 10, "only {accepted} were accepted");
}

/// The instructions of a `main` with this body, as text, and the names of the objects.
fn main_code(body: &str, overflow_faults: bool) -> (String, Vec<String>) {
    let text = format!("int a, b, all[9], *p; int f(int, int); int main(int n) {{ {body}; }}");
    let (_folder, options) = written(&[("a.c", text.as_bytes())]);
    let code = |program: ir::Program| {
        let blocks = &program.functions[program.entry.unwrap().index()].blocks;
        let instructions = blocks.iter().flat_map(|block| &block.instructions).map(|it| &it.0);
        (
            format!("{:?}", instructions.collect::<Vec<_>>()),
            program.objects.iter().map(|it| it.name.to_string()).collect(),
        )
    };
    Program::read(&Options { overflow_faults, ..options }).unwrap().lower(&[], code).unwrap()
}

#[test]
fn other_threads_see_one_order_of_reads_whatever_is_checked() {
    let cases = [
        ("n = a - b * 2", "ab"),
        ("n = a >> b", "ab"),
        ("f(a, b * 2)", "ba"),
        ("f(a * 2, b)", "ba"),
        ("all[a] = b * 2", "ba"),
        ("all[a + 1] = b", "ab"),
        ("n = (a * 2)[p]", "ap"),
        ("int list[] = {[1] = a * 2, [0] = b}", "ab"),
    ];
    for ((body, expected), overflow_faults) in cases.into_iter().flat_map(|case| [(case, false), (case, true)]) {
        let (code, names) = main_code(body, overflow_faults);
        let loads = code.split("Load(MemoryRef { address: Address(ObjectId(").skip(1);
        let read = loads.map(|rest| &*names[rest.split(')').next().unwrap().parse::<usize>().unwrap()]);
        assert_eq!(read.collect::<String>(), expected, "{body}, {overflow_faults}");
    }
}

#[test]
fn an_operand_that_a_call_cannot_change_needs_no_temporary() {
    for body in [
        "all[n] = f(n, a)",
        "n = n * 2 - f(0, 0)",
        "all[a] = __VERIFIER_nondet_int()",
        "n = a - __VERIFIER_nondet_int()",
    ] {
        assert!(!main_code(body, false).0.contains("Set("), "{body}");
    }
}

/// What the program's functions say is not modelled.
fn not_modelled(text: &str) -> String {
    let (_folder, options) = written(&[("a.c", text.as_bytes())]);
    let reasons = |program: ir::Program| {
        let blocks = program.functions.iter().flat_map(|function| &function.blocks);
        let reasons = blocks.filter_map(|block| match &block.terminator.0 {
            ir::Terminator::Unsupported(reason) => Some(&**reason),
            _ => None,
        });
        reasons.collect()
    };
    Program::read(&options).unwrap().lower(&[], reasons).unwrap()
}

#[test]
fn arguments_of_unknown_type_do_not_slip_past_a_function_without_a_body() {
    let call = |parameters: &str| {
        not_modelled(&format!("int f({parameters}), x; int main(void) {{ int (*p)({parameters}) = f; p(1, &x); }}"))
    };
    assert!(call("int, ...").contains("variadic arguments"));
    assert!(call("").contains("no prototype"));
    assert_eq!(call("int, int *"), "");
}

#[test]
fn the_type_of_an_unknown_builtin_is_not_guessed() {
    assert!(
        not_modelled("int main(void) { return sizeof __builtin_apply_args(); }").contains("`__builtin_apply_args`")
    );
}

#[test]
fn a_bit_field_of_seventeen_bytes_is_refused() {
    let text = "struct __attribute__((packed)) { char a : 3; __int128 b : 127; } s;";
    assert!(complaint(text).ends_with("a bit-field that spans more than 16 bytes is not supported"));
}
