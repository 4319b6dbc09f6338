//! Bodies for the kernel's functions, from their prototypes, their rows and the kernel's conventions.

use super::objects::{completion, event, is_character};
use super::table::{FunctionRow, Returns, Role};
use super::text::Code;
use super::usage::{Carrier, Test};
use super::{Wanted, Writer};
use crate::ir::Text;
use crate::lower::types::{Kind, Rank, Signature, Type};

const REGISTERS: [&str; 6] = ["register", "add", "attach", "install", "probe", "bundle"];
/// Such a function registers a table of operations that it is given, and sets up whatever else.
const SETS_UP: [&str; 8] = ["create", "init", "setup", "alloc", "new", "request", "set", "open"];
/// Such a function sets up what it is given, and registers nothing.
const PREPARES: [&str; 2] = ["bind", "match"];
const UNREGISTERS: [&str; 11] =
    ["unregister", "deregister", "del", "delete", "remove", "destroy", "detach", "cleanup", "exit", "free", "release"];
const CALLS: [&str; 5] = ["each", "foreach", "walk", "iterate", "find"];
/// Such a function may take over a block that it is given.
const CONSUMES: [&str; 7] = ["put", "free", "release", "destroy", "consume", "queue", "submit"];
const LENGTHS: [&str; 5] = ["len", "size", "sz", "count", "num"];

/// A function that is being written.
pub struct Function<'f> {
    pub name: &'f str,
    pub signature: &'f Signature,
    pub row: FunctionRow,
    pub role: Role,
    /// Whether it registers all that its arguments lead to.
    pub is_thorough: bool,
    names: &'f [Text],
}

pub fn parameter(index: usize) -> String {
    format!("a{}", index + 1)
}

/// Whether the C of a row assigns to `result` before it says anything else of it, and not under a condition.
fn makes_result(effect: &str) -> bool {
    effect.split_once("result").is_some_and(|(before, after)| {
        let is_statement = before.trim_end().is_empty() || before.trim_end().ends_with([';', '}', '=']);
        after.starts_with(" = ") && is_statement && before.matches('{').count() == before.matches('}').count()
    })
}

fn always_returns(code: &str) -> bool {
    let last = code.trim_end().strip_suffix(';').and_then(|code| code.rsplit([';', '}']).next());
    last.is_some_and(|last| last.trim_start().starts_with("return"))
}

impl<'f> Function<'f> {
    pub fn new(wanted: &'f Wanted, signature: &'f Signature, row: FunctionRow) -> Function<'f> {
        let (name, names) = (&*wanted.name, &wanted.parameters[..]);
        let mut function = Function { name, signature, row, role: Role::Plain, is_thorough: false, names };
        let takes_callback = function.takes_callback();
        let by_name = match () {
            () if function.says(&UNREGISTERS) => Role::Unregister,
            () if takes_callback && function.says(&CALLS) => Role::Calls,
            () if takes_callback || function.says(&REGISTERS) || function.says(&SETS_UP) => Role::Register,
            () => Role::Plain,
        };
        function.role = function.row.role.unwrap_or(by_name);
        function.is_thorough = function.row.role.is_some() || function.says(&REGISTERS);
        function
    }

    fn says(&self, words: &[&str]) -> bool {
        self.name.split('_').any(|word| words.contains(&word))
    }

    pub fn parameters(&self) -> &'f [Type] {
        self.signature.parameters.as_deref().unwrap_or_default()
    }

    pub fn named_parameters(&self) -> impl Iterator<Item = (String, Type)> {
        self.parameters().iter().enumerate().map(|(index, ty)| (parameter(index), ty.clone()))
    }

    pub fn takes_callback(&self) -> bool {
        self.parameters().iter().any(|ty| ty.callee().is_some())
    }

    /// The device at whose unbinding its work is undone.
    pub fn manager(&self) -> Option<String> {
        self.says(&["devm", "dmam", "pcim"]).then(|| self.device())
    }

    pub fn device(&self) -> String {
        let is_device = |ty: &Type| ty.pointee().is_some_and(|pointee| pointee.has_tag("device"));
        self.parameters().iter().position(is_device).map_or("cverify_device()".into(), parameter)
    }

    /// Whether a row speaks of the values that it gives.
    pub fn is_described(&self) -> bool {
        self.row.source.is_some() || self.row.effect.is_some() || self.row.before.is_some()
    }

    /// Whether a row, or its name, says what it does to memory.
    pub fn has_known_effects(&self) -> bool {
        self.is_described() || self.row.role.is_some() || self.row.writes.is_some() || self.role == Role::Unregister
    }

    /// Another module's code that makes or sets up an object leaves more in it than the type shows, such as a private area.
    fn sets_up_unknown(&self) -> bool {
        let is_particular =
            |ty: &Type| ty.complete_record().is_some() && ty.tag().is_some_and(|tag| !COMMON.contains(&&**tag));
        let is_maker = self.role == Role::Register || self.says(&PREPARES);
        let mut given = self.parameters().iter().flat_map(Type::pointee).filter(|it| !it.qualifiers.constant);
        let makes = self.signature.result.pointee().is_some_and(|it| it.is_void() || (is_maker && is_particular(it)));
        !self.has_known_effects() && (makes || (is_maker && !self.is_vouched_for() && given.any(is_particular)))
    }

    /// Whether it is sure to register what it is given. One that adds or attaches may do so to what is registered already.
    pub fn is_vouched_for(&self) -> bool {
        self.is_thorough && (self.is_described() || self.row.role.is_some() || self.says(&["register"]))
    }

    /// Whether nothing says that the `int` which it returns is a status.
    fn may_count(&self) -> bool {
        self.row.returns.is_none() && !self.is_described() && self.role != Role::Unregister && !self.is_vouched_for()
    }

    fn sleeps(&self) -> bool {
        self.row.sleeps.unwrap_or_else(|| self.says(&["register", "unregister", "deregister", "devm"]))
    }

    /// Old prototypes leave `const` off a name.
    pub fn takes_name(&self, index: usize) -> bool {
        self.names.get(index).is_some_and(|it| it.contains("name") || it.contains("label"))
    }

    /// The parameter that says how many elements the one at `index` leads to.
    pub fn length_of(&self, index: usize) -> Option<String> {
        self.length_after(index).or_else(|| self.length_before(index))
    }

    /// Only for the last parameter, and a buffer of bytes, since a count usually belongs to what comes before it.
    fn length_before(&self, index: usize) -> Option<String> {
        let [others @ .., length, buffer] = self.parameters() else { return None };
        let is_count = |name: &Text| name.starts_with("nr") || LENGTHS.iter().any(|word| name.contains(word));
        let holds_bytes = buffer.pointee()?.integer().is_some_and(|it| it.rank == Rank::Char && !it.signed);
        let is_free = others.last().is_none_or(|other| other.pointee().is_none());
        let is_named = self.names.get(others.len()).is_some_and(is_count);
        (index == others.len() + 1 && holds_bytes && is_free && is_named && length.integer().is_some())
            .then(|| parameter(index - 1))
    }

    fn length_after(&self, index: usize) -> Option<String> {
        let is_length = self.names.get(index + 1).is_some_and(|name| LENGTHS.iter().any(|word| name.contains(word)));
        let (ty, name) = (self.parameters().get(index + 1).filter(|_| is_length)?, parameter(index + 1));
        // A buffer with no type has no other way to say how much room there is.
        let is_untyped = self.parameters()[index].pointee().is_some_and(Type::is_void);
        match ty.pointee() {
            Some(length) => (is_untyped && length.integer().is_some()).then(|| format!("({name} ? *{name} : 0)")),
            None => ty.integer().map(|_| name),
        }
    }
}

impl Writer<'_> {
    pub(super) fn function(&mut self, wanted: &Wanted) {
        if let Some(definition) = self.about_files(&wanted.name) {
            return self.code.line(definition);
        }
        self.define_function(wanted, self.driver.table.function(&wanted.name), "");
    }

    /// One that the driver finds in an object of the kernel's.
    pub(super) fn plain_function(&mut self, wanted: &Wanted) {
        self.define_function(wanted, FunctionRow { role: Some(Role::Plain), ..FunctionRow::default() }, "static ");
    }

    fn define_function(&mut self, wanted: &Wanted, row: FunctionRow, storage: &str) {
        let Some(signature) = wanted.ty.signature() else { return };
        let function = Function::new(wanted, signature, row);
        let (returns, mut body) = (self.convention(&function), Code::default());
        let head = format!("{storage}{}", self.driver.head(&wanted.name, signature, parameter));
        let is_written_out = function.row.before.as_deref().is_some_and(always_returns);
        if storage.is_empty() && !is_written_out {
            body.line(format!(
                "__cverify_assumption(\"{} has no body: it {}\");",
                wanted.name,
                summary(wanted, returns)
            ));
        }
        if function.sleeps() {
            body.line("cverify_sleep();");
        }
        body.row(&function.row.before);
        if is_written_out {
            return self.code.block(head, &body);
        }
        self.receive(&function, &mut body);
        if wanted.noreturn {
            body.line("__cverify_exit();");
        }
        let is_buffer = |ty: &Type| ty.pointee().is_some_and(|it| !it.qualifiers.constant && !it.is_aggregate());
        if storage.is_empty() && self.writes_unknown_amount(&function) {
            body.line(format!("{};", event(&format!("what {} writes", wanted.name))));
        } else if !storage.is_empty() && function.parameters().iter().any(is_buffer) {
            body.line(format!("{};", event("what a callback of the kernel's writes")));
        }
        if storage.is_empty()
            && function.takes_callback()
            && !function.has_known_effects()
            && !function.is_vouched_for()
        {
            body.line(format!("{};", event(&format!("whether {} calls back before it returns", wanted.name))));
        }
        if !storage.is_empty() || !function.has_known_effects() {
            self.guess_writes(
                &function,
                if storage.is_empty() { &wanted.name } else { "a callback of the kernel's" },
                &mut body,
            );
        }
        self.fail(&function, returns, &mut body);
        if let Some(tag) = self.unknown_struct(&function).filter(|_| storage.is_empty()) {
            body.line(format!("{};", event(&format!("what {} leaves in a struct {tag}", wanted.name))));
        } else if storage.is_empty() && function.sets_up_unknown() {
            body.line(format!("{};", event(&format!("what {} sets up", wanted.name))));
        }
        self.make_result(&function, returns, &mut body);
        if function.row.writes != Some(false) {
            (0..function.parameters().len()).for_each(|index| self.write_through(&function, index, &mut body));
        }
        body.row(&function.row.effect);
        if let Some(device) = function.manager().filter(|_| function.row.allocates == Some(true)) {
            body.line(format!("cverify_manage({device}, result);"));
        }
        let is_served = matches!(function.role, Role::Register | Role::Calls) && self.register(&function, &mut body);
        self.retain(&function, is_served, &mut body);
        if !signature.result.is_void() {
            body.line("return result;");
        }
        self.code.block(head, &body);
    }

    /// `None` for a pointer of which nothing says whether it can fail.
    fn convention(&self, function: &Function) -> Option<Returns> {
        let (result, usage) = (&function.signature.result, self.driver.usage);
        let is_tested = |test| usage.is_tested(&Carrier::Result(function.name.into()), test);
        let is_for_pointers =
            |it: &Returns| matches!(it, Returns::Null | Returns::Error | Returns::Optional | Returns::Valid);
        let stated = function.row.returns.filter(|it| is_for_pointers(it) == result.pointee().is_some());
        stated.or(match result.bytes(self.driver.abi) {
            _ if result.pointee().is_some() => match (is_tested(Test::Null), is_tested(Test::Error)) {
                (true, true) => Some(Returns::Optional),
                (true, false) => Some(Returns::Null),
                (false, true) => Some(Returns::Error),
                (false, false) => None,
            },
            Some(4) if result.is_signed() && matches!(result.kind, Kind::Integer(_)) => Some(Returns::Status),
            Some(8) if result.is_signed() => Some(Returns::Count),
            _ => Some(Returns::Any),
        })
    }

    /// Checks the arguments, and ends the registrations that they name.
    fn receive(&self, function: &Function, body: &mut Code) {
        for (index, ty) in function.parameters().iter().enumerate() {
            let (Some(pointee), name) = (ty.pointee(), parameter(index)) else { continue };
            if pointee.tag().is_some() {
                body.line(format!("__cverify_use({name});"));
            } else if let Some(length) = function.length_of(index).filter(|_| pointee.qualifiers.constant)
                && pointee.bytes(self.driver.abi) == Some(1)
                && !pointee.qualifiers.volatile
                && !is_character(pointee)
            {
                body.line(format!("if ({name}) cverify_read({name}, {length});"));
            }
        }
        for key in
            keys(&Vec::from_iter(function.named_parameters())).iter().filter(|_| function.role == Role::Unregister)
        {
            body.line(format!("__cverify_unregister({key});"));
        }
    }

    fn fail(&self, function: &Function, returns: Option<Returns>, body: &mut Code) {
        let fails =
            if function.row.allocates == Some(true) { "__cverify_is_short_of_memory()" } else { "cverify_maybe()" };
        if matches!(returns, Some(Returns::Null | Returns::Optional)) {
            body.line(format!("if ({fails}) return 0;"));
        }
        match returns {
            _ if function.signature.result.is_void() => {}
            Some(Returns::Status | Returns::Count) => body.line("if (cverify_maybe()) return cverify_errno();"),
            Some(Returns::Error | Returns::Optional) => body.line(format!("if ({fails}) return (void *)(long)cverify_errno();")),
            None => body.line(format!(
                "if (cverify_maybe()) __cverify_unsupported(\"whether `{}` can fail, which the driver does not test and no \
                 row of the kernel table says,\");",
                function.name
            )),
            _ => {}
        }
    }

    fn make_result(&mut self, function: &Function, returns: Option<Returns>, body: &mut Code) {
        let ty = &function.signature.result;
        let declaration = self.driver.declare(ty, "result");
        let value = match (ty.pointee(), returns) {
            _ if ty.is_void() => return,
            (Some(_), _) if function.row.effect.as_deref().is_some_and(makes_result) => {
                return body.line(format!("{declaration};"));
            }
            (Some(pointee), _) if function.row.allocates == Some(true) => {
                let size = if self.driver.record(pointee).is_some() { "sizeof *result" } else { "256" };
                body.line(format!("{declaration} = cverify_owned({size});"));
                return pointee.tag().into_iter().for_each(|tag| body.line(completion(tag, "result")));
            }
            (Some(pointee), _) => self.fresh(pointee, &Carrier::Result(function.name.into())),
            _ if ty.is_aggregate() => return body.line(format!("{declaration};")),
            (_, Some(Returns::Status)) if function.may_count() => {
                let guess = event(&format!("whether {} can give a positive value", function.name));
                format!("cverify_maybe() ? ({guess}, cverify_between(1, 0x7fffffff)) : 0")
            }
            (_, Some(Returns::Status | Returns::Zero)) => "0".into(),
            _ => self.given_by(function, ty),
        };
        body.line(format!("{declaration} = {value};"));
        if returns == Some(Returns::Count) {
            body.line("cverify_assume(result >= 0);");
        }
    }

    pub(super) fn given_by(&self, function: &Function, ty: &Type) -> String {
        if function.is_described() { self.any(ty) } else { self.guess(ty, &format!("what {} gives", function.name)) }
    }

    /// Frees what the row says, and takes the blocks that the kernel may keep out of the search for leaks.
    fn retain(&self, function: &Function, is_served: bool, body: &mut Code) {
        if let Some(number) = function.row.frees {
            return body.line(format!("cverify_free((void *)a{number});"));
        }
        let takes_structs = function.says(&CONSUMES) || (function.says(&REGISTERS) && !is_served);
        for (index, ty) in function.parameters().iter().enumerate() {
            let is_kept = |pointee: &Type| match pointee.tag() {
                Some(tag) => takes_structs && **tag != *"device",
                None => pointee.is_void() && !pointee.qualifiers.volatile && function.length_of(index).is_none(),
            };
            if ty.pointee().is_some_and(is_kept) {
                body.line(format!("cverify_keep({});", parameter(index)));
            }
        }
    }
}

fn summary(wanted: &Wanted, returns: Option<Returns>) -> &'static str {
    match returns {
        _ if wanted.noreturn => "ends the program",
        _ if wanted.ty.signature().is_some_and(|it| it.result.is_void()) => "follows the kernel's conventions",
        Some(Returns::Status) => "returns 0 or an errno",
        Some(Returns::Count) => "returns a count or an errno",
        Some(Returns::Any) => "returns any value",
        Some(Returns::Zero) => "succeeds",
        Some(Returns::Null) => "returns an object or null",
        Some(Returns::Error) => "returns an object or an error pointer",
        Some(Returns::Optional) => "returns an object, null or an error pointer",
        Some(Returns::Valid) | None => "returns an object",
    }
}

/// Structs that many registrations share, so that they name none.
pub const COMMON: [&str; 6] = ["device", "module", "device_node", "fwnode_handle", "kobject", "lock_class_key"];

/// The values by which a registration is known: its result and the structs that are particular to it, or else a pointer.
pub fn keys(values: &[(String, Type)]) -> Vec<&str> {
    let is_particular = |ty: &Type| {
        let tag = ty.pointee().and_then(|it| it.pointee().unwrap_or(it).tag());
        tag.is_some_and(|tag| !COMMON.contains(&&**tag))
    };
    let (result, parameters): (Vec<_>, Vec<_>) = values.iter().partition(|(name, _)| name == "result");
    let mut keys: Vec<_> = parameters.iter().filter(|(_, ty)| is_particular(ty)).collect();
    if keys.is_empty() && result.is_empty() {
        keys.extend(parameters.iter().find(|(_, ty)| ty.pointee().is_some()));
    }
    result.iter().chain(keys).map(|(name, _)| name.as_str()).collect()
}
