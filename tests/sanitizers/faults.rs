//! Statements with one fault. Each has a twin that just avoids it, to draw a false alarm.

use crate::program::{Array, Home, Program};
use crate::statements::word;

#[derive(Clone)]
pub struct Fault {
    pub name: &'static str,
    /// The faulty statement for `true`, and its twin for `false`.
    pub write: fn(&mut Program, bool) -> String,
}

pub const FAULTS: [Fault; 20] = [
    Fault { name: "heap overrun", write: |program, is_bad| overrun(program, Home::Heap, is_bad) },
    Fault { name: "stack overrun", write: |program, is_bad| overrun(program, Home::Stack, is_bad) },
    Fault { name: "global overrun", write: |program, is_bad| overrun(program, Home::Global, is_bad) },
    Fault { name: "member overrun", write: member_overrun },
    Fault { name: "string overrun", write: string_overrun },
    Fault { name: "use after free", write: use_after_free },
    Fault { name: "use after scope", write: use_after_scope },
    Fault { name: "use after realloc", write: use_after_realloc },
    Fault { name: "double free", write: double_free },
    Fault { name: "invalid free", write: invalid_free },
    Fault { name: "null access", write: null_access },
    Fault { name: "misaligned access", write: misaligned_access },
    Fault { name: "write to const", write: write_to_const },
    Fault { name: "write to a literal", write: write_to_literal },
    Fault { name: "leak", write: leak },
    Fault { name: "signed overflow", write: signed_overflow },
    Fault { name: "bad shift", write: bad_shift },
    Fault { name: "division by zero", write: division_by_zero },
    Fault { name: "uninitialised local", write: uninitialised_local },
    Fault { name: "uninitialised block", write: uninitialised_block },
];

/// Reads or writes what `p` points to.
fn access(program: &mut Program) -> &'static str {
    program.pick(&["fold(*p);", "*p = sum;", "p[0] ^= 1;", "memset(p, 1, sizeof *p);", "fold(!memchr(p, 7, 1));"])
}

/// Declares `p`, which points to three written elements.
fn allocation(program: &mut Program) -> String {
    let call = program.pick(&["malloc(3 * sizeof *p)", "calloc(3, sizeof *p)", "realloc(NULL, 3 * sizeof *p)"]);
    format!("{} *p = {call}; if (!p) exit(0); p[0] = p[1] = p[2] = sum;", program.integer().name)
}

fn in_order(first: &str, second: &str, is_swapped: bool) -> String {
    if is_swapped { format!("{second} {first}") } else { format!("{first} {second}") }
}

fn overrun(program: &mut Program, home: Home, is_bad: bool) -> String {
    let array = program.array_where(|it| it.home == home);
    let (name, ty, excess) = (&array.name, array.element.name, usize::from(is_bad));
    let last = program.hidden((array.length - 1 + excess) as i64);
    match program.rng.u8(..5) {
        0 => format!("{ty} *p = {name} + {last}; {}", access(program)),
        1 => format!("for (int i = 0; i <= {last}; i++) fold({name}[i]);"),
        2 => format!("memset({name}, sum, {});", array.bytes() + excess),
        // The sanitizer puts no guard before a global.
        3 if home != Home::Global => format!("{ty} *p = {name} + {} - {last}; {}", array.length - 1, access(program)),
        _ => format!("char copy[64]; memcpy(copy, {name}, ({last} + 1) * sizeof *{name}); fold(copy[1]);"),
    }
}

fn member_overrun(program: &mut Program, is_bad: bool) -> String {
    let Array { name, length, .. } = program.array_where(|it| it.name.ends_with(".items"));
    let (inside, outside) = program.pick(&[(0, -1), (length as i64 - 1, length as i64)]);
    let element = format!("{name}[{}]", program.hidden(if is_bad { outside } else { inside }));
    if program.rng.bool() { format!("fold({element});") } else { format!("{element} = {};", program.value()) }
}

fn string_overrun(program: &mut Program, is_bad: bool) -> String {
    let length = program.rng.usize(2..6);
    let (text, size) = (word(program, length), length + usize::from(!is_bad));
    let write = match program.rng.u8(..4) {
        0 => format!("strcpy(text, {text});"),
        1 => format!("text[0] = 0; strcat(text, {text});"),
        2 => format!("snprintf(text, 16, \"%s\", {text});"),
        _ => format!("strncpy(text, {text}, sizeof text);"),
    };
    format!("char text[{size}]; {write} fold(strlen(text));")
}

fn use_after_free(program: &mut Program, is_bad: bool) -> String {
    let (allocation, index) = (allocation(program), program.below(3));
    format!("{allocation} void *start = p; p += {index}; {}", in_order(access(program), "free(start);", is_bad))
}

fn use_after_scope(program: &mut Program, is_bad: bool) -> String {
    let (ty, access) = (program.integer().name, access(program));
    let inner = format!("{}{ty} inner[2] = {{1, 2}};", if is_bad { "" } else { "static " });
    match program.rng.u8(..3) {
        0 => format!("{ty} *p; {{ {inner} p = inner + 1; }} {access}"),
        1 => format!("{ty} *p; for (;;) {{ {inner} p = inner; if (*p) break; }} {access}"),
        _ => {
            let name = program.fresh("lend");
            program.define(format!("static void {name}({ty} **out) {{ {inner} *out = inner; }}"));
            format!("{ty} *p; {name}(&p); {access}")
        }
    }
}

fn use_after_realloc(program: &mut Program, is_bad: bool) -> String {
    let (allocation, length) = (allocation(program), program.rng.usize(1..6));
    let uses = in_order("p = moved;", access(program), is_bad);
    format!("{allocation} void *moved = realloc(p, {length} * sizeof *p); if (!moved) exit(0); {uses} free(moved);")
}

fn double_free(program: &mut Program, is_bad: bool) -> String {
    let again = program.pick(&["free(kept[1]);", "for (int i = 0; i < 2; i++) free(kept[i]);"]);
    let frees = in_order("kept[1] = NULL;", again, is_bad);
    format!("{} void *kept[2] = {{NULL, p}}; free(p); {frees}", allocation(program))
}

fn invalid_free(program: &mut Program, is_bad: bool) -> String {
    let array = program.array_where(|it| matches!(it.home, Home::Global | Home::Stack));
    let (wrong, choice) = (program.pick(&["p + 1", "(char *)p + 1", &array.name]), program.hidden(is_bad.into()));
    format!("{} free({choice} ? (void *)({wrong}) : p);", allocation(program))
}

fn null_access(program: &mut Program, is_bad: bool) -> String {
    let (record, choice) = (program.pick(&program.records.clone()), program.hidden(is_bad.into()));
    let access = program.pick(&["fold(p->head);", "p->bits1 = sum;", "fold(p->items[1]);", "local = *p;"]);
    format!("struct record *p = {choice} ? NULL : &{record}; {access}")
}

fn misaligned_access(program: &mut Program, is_bad: bool) -> String {
    let (ty, bytes) = program.pick(&[("short", 2), ("int", 4), ("unsigned long", 8)]);
    let offset = if is_bad { program.rng.i64(1..bytes) } else { bytes };
    let (offset, access) = (program.hidden(offset), program.pick(&["fold(*p);", "*p = sum;"]));
    let (buffer, end) = program.pick(&[
        ("_Alignas(8) char buffer[16] = {1, 2, 3};", ""),
        ("static long words[2] = {-2, 3}; char *buffer = (char *)words;", ""),
        ("char *buffer = calloc(16, 1); if (!buffer) exit(0);", " free(buffer);"),
    ]);
    format!("{buffer} {ty} *p = ({ty} *)(buffer + {offset}); {access} fold(buffer[8]);{end}")
}

fn write_to_const(program: &mut Program, is_bad: bool) -> String {
    let (ty, values, index) = (program.integer().name, program.constants(3), program.below(3));
    let (qualifier, write) = (if is_bad { "const " } else { "" }, program.pick(&["*p = sum;", "memset(p, 1, 1);"]));
    format!(
        "static {qualifier}{ty} table[] = {{{values}}}; const {ty} *view = table; {ty} *p = ({ty} *)view + {index}; \
         {write} fold(table[1]);"
    )
}

fn write_to_literal(program: &mut Program, is_bad: bool) -> String {
    let write = program.pick(&["text[1] = 'x';", "*strchr(text, 0) = 0;", "strcpy(text, \"x\");"]);
    format!("char {} = {}; {write} fold(text[1]);", if is_bad { "*text" } else { "text[]" }, word(program, 3))
}

fn leak(program: &mut Program, is_bad: bool) -> String {
    let (allocation, name) = (allocation(program), program.fresh("kept"));
    let (keep, lose, release) = program.pick(&[
        ("@ = p;", "@ = NULL;", "free(@);"),
        ("@ = (char *)p + 1;", "memset(&@, 0, sizeof @);", "free((char *)@ - 1);"),
        ("if (!(@ = malloc(sizeof p))) exit(0); *(void **)@ = p;", "free(@);", "free(*(void **)@);"),
    ]);
    let release = if is_bad { "" } else { release };
    // In a function, so that no stale copy of the pointer stays on the stack for the sanitizer to find.
    program.define(format!("void *@; static void fill_@(void) {{ {allocation} {keep} }}").replace('@', &name));
    format!("fill_@(); {release} {lose}").replace('@', &name)
}

fn signed_overflow(program: &mut Program, is_bad: bool) -> String {
    let (ty, limit) = program.pick(&[("int", "INT"), ("long", "LONG")]);
    let (start, operation) = program.pick(&[
        ("@_MAX - 3", "x + 3"),
        ("@_MAX - 1", "++x"),
        ("@_MAX / 3", "x *= 3"),
        ("@_MIN + 2", "x - 2"),
        ("@_MIN + 1", "-x"),
        ("@_MIN + 1", "x / minus_one"),
    ]);
    let (outward, excess) = (if start.contains("MAX") { '+' } else { '-' }, program.hidden(is_bad.into()));
    let start = start.replace('@', limit);
    format!("{ty} minus_one = -1, x = {start} {outward} {excess}; x = {operation}; fold(x);")
}

fn bad_shift(program: &mut Program, is_bad: bool) -> String {
    let (shift, good, bad) = program.pick(&[
        ("sum <<", 31, 32),
        ("sum >>", 0, -1),
        ("(unsigned char)sum >>", 31, 32),
        ("(long)sum >>", 63, 64),
        ("5 <<", 28, 30),
    ]);
    format!("fold({shift} {});", program.hidden(if is_bad { bad } else { good }))
}

fn division_by_zero(program: &mut Program, is_bad: bool) -> String {
    let (divisor, operator) = (program.lvalue(), program.pick(&["/", "%"]));
    format!("{divisor} = {}; fold(sum {operator} {divisor});", u8::from(!is_bad))
}

fn branch_on(program: &mut Program, value: &str) -> String {
    let branch = program.pick(&[
        "if (@) fold(1); else fold(2);",
        "switch (@) { case 0: fold(1); break; default: fold(2); }",
        "while (@ != 0) { fold(1); break; }",
    ]);
    branch.replace('@', value)
}

fn uninitialised_local(program: &mut Program, is_bad: bool) -> String {
    let (written, other) = program.pick(&[("head", "tail"), ("items[0]", "items[1]"), ("tail", "items[0]")]);
    let copy = program.pick(&["copy = part;", "memcpy(&copy, &part, sizeof part);"]);
    let branch = branch_on(program, &format!("copy.{}", if is_bad { other } else { written }));
    format!(
        "struct record part, copy; part.{written} = {}; part.bits0 = 1; {copy} fold(copy.bits0); {branch}",
        program.value()
    )
}

fn uninitialised_block(program: &mut Program, is_bad: bool) -> String {
    let (ty, written) = (program.integer().name, program.rng.usize(1..4));
    let index = program.hidden((written - usize::from(!is_bad)) as i64);
    let grow = program.pick(&["", "void *moved = realloc(p, 6 * sizeof *p); if (!moved) exit(0); p = moved; "]);
    format!(
        "{ty} *p = malloc(4 * sizeof *p); if (!p) exit(0); for (int i = 0; i < {written}; i++) p[i] = sum; \
         {grow}{} free(p);",
        branch_on(program, &format!("p[{index}]"))
    )
}
