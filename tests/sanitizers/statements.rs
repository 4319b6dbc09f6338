//! Statements with defined behaviour. Each gets a block of its own.

use crate::program::{Array, Home, Program};

pub const STATEMENTS: [fn(&mut Program) -> String; 14] = [
    assignment,
    update,
    branch,
    pointer,
    byte_access,
    byte_copy,
    fill,
    comparison,
    record_copy,
    resize,
    list,
    strings,
    numbers,
    sort,
];

fn assignment(program: &mut Program) -> String {
    format!("fold({} = {});", program.lvalue(), program.value())
}

fn update(program: &mut Program) -> String {
    let (target, operator) = (program.lvalue(), program.pick(&["+=", "-=", "*=", "^=", "|=", "/=", "%="]));
    format!("fold({target} {operator} (unsigned long){} | 1);", program.value())
}

fn branch(program: &mut Program) -> String {
    let (then, otherwise) = (program.pick(&STATEMENTS[..9])(program), assignment(program));
    let (turns, condition) = (program.rng.u8(1..4), program.value());
    format!("for (int turn = 0; turn < {turns}; turn++) if ({condition} & 1) {{ {then} }} else {{ {otherwise} }}")
}

fn pointer(program: &mut Program) -> String {
    let one = program.array();
    let other = program.array_where(|it| it.element.bytes == one.element.bytes);
    let (ty, index, value) = (one.element.name, program.below(one.length.min(other.length)), program.value());
    format!(
        "{ty} *p = sum & 4 ? {} : ({ty} *){}, *q = p + {index}, **handle = &q; \
         **handle = {value}; fold(q - p); fold(*p);",
        one.name, other.name
    )
}

/// The start of `count` bytes of an array.
fn range(program: &mut Program, array: &Array, count: usize) -> String {
    format!("(unsigned char *){} + {}", array.name, program.below(array.bytes() - count + 1))
}

fn byte_access(program: &mut Program) -> String {
    let array = program.array();
    format!("unsigned char *p = {}; fold(*p); *p = {};", range(program, &array, 1), program.value())
}

/// Two ranges, and a length that fits both.
fn two_ranges(program: &mut Program) -> (String, String, String) {
    let (one, other) = (program.array(), program.array());
    let most = program.rng.usize(1..=one.bytes().min(other.bytes()));
    (range(program, &one, most), range(program, &other, most), program.below(most + 1))
}

fn byte_copy(program: &mut Program) -> String {
    if program.rng.bool() {
        let (to, from, count) = two_ranges(program);
        return format!("memmove({to}, {from}, {count});");
    }
    let (array, ty) = (program.array(), program.integer());
    let count = ty.bytes.min(array.bytes());
    let (from, to) = (range(program, &array, count), range(program, &array, count));
    format!("{} x = 0; memcpy(&x, {from}, {count}); fold(x); x = ~x; memcpy({to}, &x, {count});", ty.name)
}

fn fill(program: &mut Program) -> String {
    let (to, _, count) = two_ranges(program);
    format!("memset({to}, {}, {count});", program.value())
}

fn comparison(program: &mut Program) -> String {
    let (one, other, count) = two_ranges(program);
    format!(
        "unsigned char *p = {one}; int n = {count}; unsigned char *q = memchr(p, 0, n); \
         int order = memcmp(p, {other}, n); fold(sign(order)); fold(q ? q - p : -1);"
    )
}

fn record_copy(program: &mut Program) -> String {
    let records = program.records.clone();
    let (to, from) = (program.pick(&records), program.pick(&records));
    match program.rng.u8(..3) {
        0 => format!("struct record copy = {from}; copy.bits0 = {}; {to} = copy;", program.value()),
        1 => format!("memmove(&{to}, &{from}, sizeof {to});"),
        _ => {
            let name = program.fresh("changed");
            let body = "r.items[1] = x; r.bits1 ^= x; return r;";
            program.define(format!("static struct record {name}(struct record r, long x) {{ {body} }}"));
            format!("{to} = {name}({from}, {}); fold({name}({to}, 5).items[1]);", program.value())
        }
    }
}

fn resize(program: &mut Program) -> String {
    let (new_length, value) = (program.rng.usize(2..8), program.value());
    let array = program.arrays.iter_mut().find(|it| it.home == Home::Heap).unwrap();
    let (old_length, name) = (std::mem::replace(&mut array.length, new_length), &array.name);
    format!(
        "long x = {value}; void *p = realloc({name}, {new_length} * sizeof *{name}); if (!p) exit(0); {name} = p; \
         for (int i = {old_length}; i < {new_length}; i++) {name}[i] = x ^ i;"
    )
}

fn list(program: &mut Program) -> String {
    let (ty, count, value) = (program.integer().name, program.below(4), program.value());
    format!(
        "struct node {{ {ty} value; struct link {{ struct link *next; }} link; }} *node; struct link *first = NULL; \
         for (int i = {count}; i >= 0; i--) {{ if (!(node = malloc(sizeof *node))) exit(0); \
         node->value = {value} ^ i; node->link.next = first; first = &node->link; }} \
         while (first) {{ node = (struct node *)((char *)first - offsetof(struct node, link)); \
         first = first->next; fold(node->value); free(node); }}"
    )
}

pub fn word(program: &mut Program, length: usize) -> String {
    format!("\"{}\"", (0..length).map(|_| program.pick(&["a", "b", "c", "\\377"])).collect::<String>())
}

fn strings(program: &mut Program) -> String {
    let [one, other] = [(); 2].map(|()| program.rng.usize(..5)).map(|length| word(program, length));
    let count = program.below(6);
    let operation = match program.rng.u8(..7) {
        0 => format!("strcat(text, {other});"),
        1 => format!("strncat(text, {other}, {count});"),
        2 => format!("text[5] = 0; strncpy(text, {other}, {count}); text[4] = 0;"),
        3 => format!("fold(sign(strncmp(text, {other}, {count})));"),
        4 => format!("char *p = {}(text, 'b'); fold(p ? p - text : -1);", program.pick(&["strchr", "strrchr"])),
        5 => format!("fold({}(text, {other}));", program.pick(&["strspn", "strcspn"])),
        _ => format!("char *p = strdup(text); if (!p) exit(0); fold(strstr(p, {other}) == p); free(p);"),
    };
    format!(
        "char text[10] = \"ccccc\"; strcpy(text, {one}); {operation} \
         fold(strlen(text)); fold(sign(strcmp(text, {other})));"
    )
}

fn numbers(program: &mut Program) -> String {
    let format = program.pick(&["%d", "%u", "%x", "%#x", "%5d", "%-4hhd", "%+hd", "%03o", "%.3dz"]);
    let (size, value, base) = (program.rng.usize(1..12), program.value(), program.pick(&[0, 8, 10, 16]));
    format!(
        "char text[{size}], *end; fold(snprintf(text, sizeof text, \"{format}\", (int){value})); \
         long x = strtol(text, &end, {base}); fold(x); fold(end - text); fold(abs((short)x));"
    )
}

fn sort(program: &mut Program) -> String {
    let (Array { name, element, length, .. }, order) = (program.array(), program.fresh("order"));
    let body = format!("const {} *x = a, *y = b; return (*x > *y) - (*x < *y);", element.name);
    program.define(format!("static int {order}(const void *a, const void *b) {{ {body} }}"));
    format!("qsort({name}, {}, sizeof *{name}, {order});", length.min(4))
}
