//! A module's life: its parameters and static objects, its init and its exit (kernel/module/main.c, kernel/params.c).

use super::Writer;
use super::text::Code;
use crate::lower::types::{Kind, Length, Type};

/// Runs before all else. Each round that has objects to set up adds one more to a chain of these.
pub const PREPARE: &str = "__cverify_on_prepare";
/// Says whether the module is loaded.
pub const LOAD: &str = "__cverify_load_module";
pub const UNLOAD: &str = "__cverify_unload_module";

/// The structs that an initialiser can give a callback, with that member and the model that must hear of it.
const JOBS: [(&str, &str, &str); 3] = [
    ("work_struct", "func", "__cverify_init_work"),
    ("timer_list", "function", "__cverify_init_timer"),
    ("tasklet_struct", "callback", "__cverify_init_tasklet"),
];

/// `param_set_charp` refuses a longer one.
const PARAMETER_TEXT: &str = "cverify_text(1024)";

const PARAMETER_TYPES: [(&str, &str); 11] = [
    ("byte", "unsigned char"),
    ("short", "short"),
    ("ushort", "unsigned short"),
    ("int", "int"),
    ("uint", "unsigned"),
    ("hexint", "unsigned"),
    ("long", "long"),
    ("ulong", "unsigned long"),
    ("ullong", "unsigned long long"),
    ("bool", "_Bool"),
    ("invbool", "_Bool"),
];

/// A variable at file scope that has an initialiser.
pub struct Static<'m> {
    pub name: &'m str,
    pub ty: Type,
    pub initializer: Vec<&'m str>,
}

pub struct Module<'m> {
    pub has_init: bool,
    pub has_exit: bool,
    pub statics: Vec<Static<'m>>,
    pub exported: Vec<(&'m str, Type)>,
}

impl Static<'_> {
    /// Of a parameter or an array of them: `int` for `param_ops_int`.
    fn kind(&self) -> Option<&str> {
        self.initializer.iter().find_map(|word| word.strip_prefix("param_ops_"))
    }

    fn scalar(&self) -> Option<&'static str> {
        PARAMETER_TYPES.iter().find(|(kind, _)| Some(*kind) == self.kind()).map(|(_, ty)| *ty)
    }
}

impl Writer<'_> {
    pub(super) fn module(&mut self, module: &Module) {
        let mut body = Code::default();
        for variable in &module.statics {
            if variable.ty.has_tag("kernel_param") {
                self.parameter(variable, module, &mut body);
            } else {
                self.start_jobs(variable.name, &variable.ty, &mut body);
            }
        }
        self.preparation(&body);
        let [start, end] = self.export(&module.exported);
        self.code.line(format!(
            "_Bool {LOAD}(void) {{\nint result = {};\n__cverify_on_return();\n{start}\
             return __cverify_finish_load(result);\n}}",
            if module.has_init { "init_module()" } else { "0" }
        ));
        let exit = format!("__cverify_begin_unload();\n{end}cleanup_module();\n__cverify_finish_unload();");
        self.code.line(format!("void {UNLOAD}(void) {{\n{}\n}}", if module.has_exit { &exit } else { "" }));
    }

    /// What later rounds prepare comes first, since this may use it.
    pub(super) fn preparation(&mut self, body: &Code) {
        let name = |round| if round == 0 { PREPARE.into() } else { format!("{PREPARE}_{round}") };
        let (own, next) = (name(self.state.preparations), name(self.state.preparations + 1));
        self.state.preparations += 1;
        self.code.line(format!("void {next}(void);\nvoid {own}(void) {{\n{next}();\n{}}}", body.as_str()));
    }

    fn parameter(&mut self, parameter: &Static, module: &Module, body: &mut Code) {
        let name = parameter.name;
        let array =
            module.statics.iter().find(|it| it.ty.has_tag("kparam_array") && parameter.initializer.contains(&it.name));
        body.line(match (array, parameter.kind(), parameter.scalar()) {
            (Some(array), ..) => {
                let (list, ty) = (array.name, array.scalar().unwrap_or("const char *"));
                let value = if array.scalar().is_some() { "cverify_any()" } else { PARAMETER_TEXT };
                format!(
                    "for (unsigned i = 0; i < {list}.max && cverify_maybe(); i++) {{\n(({ty} *){list}.elem)[i] = {value};\n\
                     if ({list}.num) *{list}.num = i + 1;\n}}"
                )
            }
            (_, _, Some(ty)) => {
                let writer = self.helper("change_parameter");
                self.code.line(format!(
                    "static void {writer}(void *variable, void *unused) {{\n\
                     while (__cverify_next_change()) *({ty} _Atomic *)variable = cverify_any();\n}}"
                ));
                format!(
                    "if (cverify_maybe()) *({ty} *){name}.arg = cverify_any();\n\
                     if ({name}.perm & 0222) __cverify_spawn({writer}, {name}.arg, 0);"
                )
            }
            (_, Some("charp"), _) => format!("if (cverify_maybe()) *(const char **){name}.arg = {PARAMETER_TEXT};"),
            (_, Some("string"), _) => {
                format!("if (cverify_maybe()) __cverify_write_string({name}.str->string, {name}.str->maxlen);")
            }
            _ => format!(
                "if ({name}.ops->set && cverify_maybe()) cverify_assume({name}.ops->set(cverify_text(LONGEST_STRING), &{name}) == 0);\n\
                 if ({name}.ops->get && cverify_maybe()) {name}.ops->get(cverify_bytes(4096), &{name});"
            ),
        });
    }

    fn start_jobs(&self, place: &str, ty: &Type, body: &mut Code) {
        if let Some((_, member, start)) = JOBS.iter().find(|(tag, ..)| ty.has_tag(tag)) {
            return body.line(format!("if ({place}.{member}) {start}(&{place});"));
        }
        match &ty.kind {
            _ if ty.qualifiers.constant => {}
            Kind::Array(element, Length::Fixed(length)) if element.tag().is_some() => {
                (0..*length).for_each(|index| self.start_jobs(&format!("{place}[{index}]"), element, body));
            }
            Kind::Record(record) => {
                // A driver that never names the member has no initialiser for it either.
                let fields = record.fields().iter().filter(|field| !field.name.is_empty());
                for field in fields.filter(|it| self.driver.usage.named.contains(&record.key(it))) {
                    self.start_jobs(&format!("{place}.{}", field.name), &field.ty, body);
                }
            }
            _ => {}
        }
    }
}
