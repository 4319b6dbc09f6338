//! The shape of the models that the translation makes.

use cverify_frontend::{Options, Program};
use cverify_model::text::print_model;
use cverify_model::{Model, Scope};

fn model(source: &str) -> Model {
    let file = tempfile::Builder::new().suffix(".c").tempfile().unwrap();
    std::fs::write(&file, source).unwrap();
    let options = Options { files: vec![file.path().into()], overflow_faults: false, ..Options::default() };
    let mut model = Program::read(&options).and_then(|program| program.translate(&[])).unwrap().model;
    model.validate().unwrap();
    model.files = vec!["a.c".into()];
    model
}

fn text(model: &Model) -> String {
    print_model(model, &|_| None)
}

/// The user's globals, with `[]` after an array.
fn globals(source: &str) -> Vec<String> {
    let variables = model(source).variables.into_iter().filter(|it| it.scope == Scope::Global && !it.hidden);
    let mut names: Vec<_> = variables.map(|it| it.name + if it.sort.is_array() { "[]" } else { "" }).collect();
    names.sort();
    names
}

#[test]
fn memory_is_cut_by_how_it_is_used() {
    let declarations = "struct s { int a, b[4]; } x, y, all[9]; int i; void *malloc(unsigned long);";
    let cases: [(&str, &[&str]); 5] = [
        ("struct s *p = i ? &x : &y; p->a = p->b[2];", &["i", "x.a", "x.b[2]", "y.a", "y.b[2]"]),
        ("x.b[i] = x.a;", &["i", "x.a", "x.b[]"]),
        ("all[i].a = all[i].b[i];", &["all.a[]", "all.b[]", "i"]),
        ("struct s *p = malloc(sizeof *p); p->a = 1;", &["heap1.a"]),
        ("for (;;) { struct s *p = malloc(sizeof *p); p->a = 1; }", &["heap1.a[]"]),
    ];
    for (body, expected) in cases {
        assert_eq!(globals(&format!("{declarations} int main(void) {{ {body} }}")), expected, "{body}");
    }
}

#[test]
fn a_step_makes_one_shared_access_and_takes_a_lock_at_once() {
    let model = model(
        "#include <pthread.h>
         pthread_mutex_t lock; int count;
         void *work(void *unused) { pthread_mutex_lock(&lock); count += count; pthread_mutex_unlock(&lock); return 0; }
         int main(void) { pthread_t thread; for (;;) pthread_create(&thread, 0, work, 0); }",
    );
    let work = model.procedures.iter().find(|procedure| procedure.name == "work").unwrap();
    let plain = |at: &cverify_model::Location| at.accesses.iter().filter(|access| !access.atomic).count();
    let accesses: Vec<_> = work.transitions.iter().map(|step| plain(&work.locations[step.from])).collect();
    assert_eq!(accesses, [0, 1, 1, 1, 0, 0]);
}

#[test]
fn a_list_is_one_array_for_each_member() {
    insta::assert_snapshot!(text(&model(
        "void *calloc(unsigned long, unsigned long), free(void *);
         struct node { int value; struct node *next; } *head;
         int main(void) {
           for (struct node *new; (new = calloc(1, sizeof *new)); head = new)
             new->next = head;
           return head->next->value;
         }"
    )));
}

#[test]
fn a_union_of_a_word_and_bit_fields_is_bytes() {
    insta::assert_snapshot!(text(&model(
        "union { unsigned short word; struct { unsigned char low : 4, high : 4, flags; }; } control = {0x1234};
         int main(void) {
           control.high = 7;
           return control.word;
         }"
    )));
}
