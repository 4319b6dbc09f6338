//! The threads that call what a driver has registered, from then until it is unregistered.
//!
//! A registration keeps its arguments, and the structs that they led to, in a record. Each callback gets a function that
//! takes its arguments from there, and one or two threads pick among those functions. `c-models/linux/service.c` has the rest.

use indexmap::IndexMap;

use super::Writer;
use super::functions::{COMMON, Function, keys, parameter};
use super::objects::is_character;
use super::paths::{Action, Paths, Target};
use super::table::{CallbackRow, Moment, Role};
use super::text::Code;
use super::usage::Carrier;
use crate::lower::types::{Signature, Type};

/// A registration that is being written.
pub struct Registration<'r> {
    pub function: &'r Function<'r>,
    /// The tag of its record.
    pub record: String,
    /// The values that it keeps: parameters, the result, and for a bus the device.
    pub values: Vec<(String, Type)>,
    pub paths: Paths,
}

/// One thing that a thread can do.
struct Entry {
    function: String,
    at: Vec<Moment>,
    is_serial: bool,
    closes: bool,
}

/// How a callback stands to a pair such as `open` and `close`, whose bit says that it is in force.
#[derive(Clone, Copy)]
enum Pairing {
    Opens(usize),
    Closes(usize),
    Needs(usize),
}

impl Registration<'_> {
    /// The row of the struct that holds a target.
    fn holder(&self, node: Option<usize>) -> &str {
        node.map_or(self.function.name, |node| &self.paths.nodes[node].tag)
    }

    /// A temporary struct is gone when its callbacks are called, so they are kept too.
    fn kept_callback(&self, target: &Target) -> Option<String> {
        let (member, node) = (target.member()?, target.node?);
        let holder = &self.paths.nodes[node];
        (holder.is_temporary && !holder.is_chosen).then(|| format!("p{node}_{member}"))
    }

    fn callee(&self, target: &Target, member: &str) -> String {
        match (self.kept_callback(target), target.node) {
            (Some(kept), _) => format!("call->{kept}"),
            (_, Some(node)) => format!("p{node}->{member}"),
            _ => member.into(),
        }
    }
}

impl Writer<'_> {
    /// Adds the registration to a function's body. Says whether there is anything to call.
    pub(super) fn register(&mut self, function: &Function, body: &mut Code) -> bool {
        let result =
            Some(("result".into(), function.signature.result.clone())).filter(|(_, ty)| ty.pointee().is_some());
        let values: Vec<_> = function.named_parameters().chain(result).filter(|(_, ty)| !ty.is_aggregate()).collect();
        let mut paths = Paths::default();
        for (name, ty) in &values {
            let index = (0..function.parameters().len()).find(|&index| parameter(index) == *name);
            let is_local = index.is_some_and(|index| self.driver.usage.locals.contains(&(function.name.into(), index)));
            let is_followed = function.row.follows.as_ref().map(|list| list.split_whitespace().any(|it| it == name));
            if let Some(signature) = ty.callee().filter(|_| is_followed != Some(false)) {
                paths.targets.push(Target::call(None, name, signature));
            }
            let Some(root) = paths.add_root(name, ty, is_local) else { continue };
            let tag = paths.nodes[root].tag.clone();
            let is_table = paths.nodes[root].is_chosen
                || ty.pointee().is_some_and(|it| it.qualifiers.constant)
                || tag.ends_with("ops");
            let is_given = function.row.role.is_some() && function.parameters().len() == 1;
            match () {
                () if is_followed == Some(true) => self.explore(&mut paths, root, usize::MAX),
                () if is_followed == Some(false) => {}
                () if COMMON.contains(&&*tag) && name != "result" && !is_given => {}
                () if name == "result" && function.row.effect.is_none() => {}
                () if function.is_thorough && (!function.takes_callback() || tag.ends_with("driver")) => {
                    self.explore(&mut paths, root, usize::MAX)
                }
                () if is_table => self.explore(&mut paths, root, 0),
                () => {}
            }
        }
        if paths.targets.is_empty() {
            return false;
        }
        let registration = Registration { function, record: self.helper(function.name), values, paths };
        let bus = self.bus(&registration);
        if function.role == Role::Register {
            body.line("cverify_may_call_back();");
        }
        let inner = bus.as_ref().and_then(|bus| self.inner_driver(&registration, bus));
        let mut keys: Vec<_> = inner.as_deref().into_iter().chain(keys(&registration.values)).collect();
        keys.resize(3, "0");
        let service = format!("__cverify_new_service({})", keys.join(", "));
        match bus {
            Some(bus) => self.serve_bus(&registration, &bus, &service, body),
            None => self.serve(&registration, &service, body),
        }
        if let Some(device) = function.manager().filter(|_| function.role == Role::Register) {
            body.line(format!("__cverify_manage_service({device}, service);"));
        } else if let Some(condition) = &function.row.managed {
            body.line(format!("if ({condition}) __cverify_manage_service({}, service);", function.device()));
        }
        true
    }

    /// Declares the record, and adds to `body` the variables `service` and `call`, which points to one.
    pub(super) fn keep(&mut self, registration: &Registration, service: &str, body: &mut Code) {
        let Registration { record, values, paths, .. } = registration;
        let mut members = Code::default();
        members.line("struct __cverify_service *service;");
        body.line(format!(
            "struct __cverify_service *service = {service};\n\
             struct {record} *call = cverify_zeroed(sizeof *call);\ncall->service = service;"
        ));
        for (name, ty) in values {
            members.line(format!("{};", self.driver.declare(ty, name)));
            body.line(format!("call->{name} = {name};"));
        }
        for (index, node) in paths.nodes.iter().enumerate().filter(|(_, node)| !node.is_chosen) {
            members.line(format!("{} *p{index};", node.ty));
            let parent = node.parent.map(|parent| format!("call->p{parent}"));
            let guard = parent.as_ref().map(|parent| format!("if ({parent}) ")).unwrap_or_default();
            body.line(format!(
                "{guard}call->p{index} = {};",
                node.expression.replace('@', &parent.unwrap_or_default())
            ));
        }
        for target in &paths.targets {
            if let (Some(kept), Some(member), Some(node)) =
                (registration.kept_callback(target), target.member(), target.node)
            {
                members.line(format!("__typeof__((({} *)0)->{member}) {kept};", paths.nodes[node].ty));
                body.line(format!("if (call->p{node}) call->{kept} = call->p{node}->{member};"));
            }
        }
        self.code.line(format!("struct {record} {{\n{}}};", members.as_str()));
    }

    /// Adds to `body` what starts the calls.
    pub(super) fn serve(&mut self, registration: &Registration, service: &str, body: &mut Code) {
        self.keep(registration, service, body);
        let entries = self.entries(registration);
        let at = |moment| entries.iter().filter(move |entry| entry.at.contains(&moment));
        let calls = |moment| at(moment).map(|entry| format!("{}(call);\n", entry.function)).collect::<String>();
        body.line(calls(Moment::Registration));
        let mut choice = Code::default();
        for (number, entry) in at(Moment::Any).enumerate() {
            choice.line(format!("case {number}: {}(call); break;", entry.function));
        }
        let (count, mut thread) = (at(Moment::Any).count(), Code::default());
        let switch = format!("switch (__VERIFIER_nondet_uchar() % {}) {{\n{}}}", count.max(1), choice.as_str());
        if registration.function.role == Role::Calls {
            return body.line(format!("while (cverify_maybe()) {switch}"));
        }
        let closers: String =
            entries.iter().filter(|it| it.closes).map(|it| format!("{}(call);\n", it.function)).collect();
        let ending = closers + &calls(Moment::Unregistration);
        if count == 0 && ending.is_empty() {
            return;
        }
        // Nor is it known what ends a guessed registration, so it may outlive the module.
        let is_known = registration.paths.targets.iter().all(|target| self.guessed(registration, target).is_none());
        thread.line(format!(
            "struct {} *call = record;\nwhile (__cverify_next_call(service, {})) {switch}",
            registration.record,
            u8::from(is_known)
        ));
        if !ending.is_empty() {
            thread.line(format!("if (__cverify_is_last_caller(service)) {{\n{ending}}}"));
        }
        thread.line("__cverify_leave_service(service, record);");
        let name = self.helper(&format!("serve_{}", registration.function.name));
        self.code.block(format!("static void {name}(void *service, void *record)"), &thread);
        let callers = if at(Moment::Any).all(|entry| entry.is_serial) { 1 } else { 2 };
        let row = |target: &Target| self.driver.table.row(registration.holder(target.node));
        let waits =
            registration.paths.targets.iter().all(|target| row(target).is_none_or(|row| row.waits != Some(false)));
        body.line(format!("__cverify_start_service(service, {callers}, {});", u8::from(waits)));
        (0..callers).for_each(|_| body.line(format!("__cverify_spawn({name}, service, call);")));
    }

    fn entries(&mut self, registration: &Registration) -> Vec<Entry> {
        let (table, targets) = (self.driver.table, &registration.paths.targets);
        let has = |node, name: &str| targets.iter().any(|it| it.node == node && it.member() == Some(name));
        let mut pairs: IndexMap<(Option<usize>, &str), &str> = IndexMap::new();
        for target in targets {
            let stated = table.row(registration.holder(target.node)).and_then(|row| row.pairs.as_ref());
            let present = stated.into_iter().flatten().filter(|pair| pair.iter().any(|name| has(target.node, name)));
            pairs.extend(present.map(|[first, second]| ((target.node, &**first), &**second)));
        }
        let mut entries = Vec::new();
        for target in targets {
            let holder = registration.holder(target.node);
            let member = target.member().unwrap_or_default();
            let row = table.callback(holder, member);
            let position = |wanted: &dyn Fn(Option<usize>, &str, &str) -> bool| {
                pairs.iter().position(|((node, first), second)| wanted(*node, first, second))
            };
            let opens = position(&|node, first, _| node == target.node && first == member).map(Pairing::Opens);
            let closes = position(&|node, _, second| node == target.node && second == member).map(Pairing::Closes);
            let needs = position(&|_, first, _| row.needs.as_deref() == Some(first)).map(Pairing::Needs);
            let at = match target.action {
                Action::Publish => vec![Moment::Registration],
                _ => row.at.clone().unwrap_or(vec![Moment::Any]),
            };
            if !at.is_empty() {
                let pairing = opens.or(closes).or(needs);
                let function = self.entry(registration, target, &row, pairing);
                let is_serial = row.serial.unwrap_or(opens.or(closes).is_some());
                entries.push(Entry { function, at, is_serial, closes: closes.is_some() });
            }
        }
        // A pair goes on without the half that the driver leaves out.
        for (bit, ((node, first), second)) in pairs.iter().enumerate() {
            for (_, is_open) in [(*first, 1), (*second, 0)].into_iter().filter(|(name, _)| !has(*node, name)) {
                let function = self.helper("absent");
                self.code.line(format!(
                    "static void {function}(struct {} *call) {{\n__cverify_begin_call(call->service, ALONE, PROCESS);\n\
                     __cverify_set_open(call->service, {bit}, {is_open});\n__cverify_end_call(call->service, ALONE, PROCESS);\n}}",
                    registration.record
                ));
                entries.push(Entry { function, at: vec![Moment::Any], is_serial: true, closes: false });
            }
        }
        entries
    }

    /// What is guessed about the calls of a callback, unless the table has both its struct and how that is registered.
    fn guessed(&self, registration: &Registration, target: &Target) -> Option<String> {
        let (function, holder) = (registration.function, registration.holder(target.node));
        match (self.driver.table.row(holder), target.node) {
            _ if holder == super::exports::EXPORT => Some("when and how other modules call this one".into()),
            (None, Some(_)) => Some(format!("when and how the kernel calls the callbacks in a struct {holder}")),
            (None, None) => Some(format!("when and how the kernel calls the callbacks given to {holder}")),
            (_, Some(_)) if !function.is_vouched_for() => {
                Some(format!("whether {} registers callbacks", function.name))
            }
            _ => None,
        }
    }

    /// Writes the function for one target, and returns its name.
    fn entry(
        &mut self,
        registration: &Registration,
        target: &Target,
        row: &CallbackRow,
        pairing: Option<Pairing>,
    ) -> String {
        let holder = registration.holder(target.node);
        let of_struct = self.driver.table.row(holder);
        let mut work = Code::default();
        let name = match (&target.action, of_struct) {
            (Action::Call(member, signature), _) => {
                if let Some(what) = self.guessed(registration, target) {
                    work.line(format!("__cverify_assumption(\"{what} is a guess\");"));
                    work.line(format!("{};", super::objects::event(&what)));
                }
                self.invoke(registration, target, &registration.callee(target, member), signature, row, &mut work);
                if let Some(Pairing::Opens(bit)) = pairing {
                    let succeeded = if signature.result.is_signed() { "returned == 0" } else { "1" };
                    work.line(format!("__cverify_set_open(service, {bit}, {succeeded});"));
                }
                format!("{holder}_{member}")
            }
            (action, of_struct) => {
                of_struct.inspect(|it| work.row(if matches!(action, Action::Use) { &it.r#use } else { &it.publish }));
                holder.into()
            }
        };
        let mut guarded = Code::default();
        guarded.row(&of_struct.and_then(|row| row.setup.clone()));
        let mut inner = Code::default();
        inner.row(&row.setup);
        inner.block(format!("if ({})", row.when.as_deref().unwrap_or("1")), &work);
        guarded.block("", &inner);
        let of_pair = if row.serial == Some(false) { "PAIRED" } else { "ALONE" };
        let (mode, condition) = match pairing {
            Some(Pairing::Opens(bit)) => (of_pair, format!("!__cverify_is_open(service, {bit})")),
            Some(Pairing::Closes(bit)) => (of_pair, format!("__cverify_set_open(service, {bit}, 0)")),
            Some(Pairing::Needs(bit)) => (exclusion(row), format!("__cverify_is_open(service, {bit})")),
            None => (exclusion(row), "1".into()),
        };
        let present = target.member().map(|it| format!(" && {}", registration.callee(target, it))).unwrap_or_default();
        let mut call = Code::default();
        if registration.function.role == Role::Calls {
            call.block(format!("if (1{present})"), &guarded);
        } else {
            let context = format!("{:?}", row.context.unwrap_or_default()).to_uppercase();
            call.line(format!("__cverify_begin_call(service, {mode}, {context});"));
            call.block(format!("if ({condition}{present})"), &guarded);
            call.line(format!("__cverify_end_call(service, {mode}, {context});"));
        }
        let mut body = self.scope(registration, target, &call);
        body.append(&call);
        let name = self.helper(&name);
        self.code.block(format!("static void {name}(struct {} *call)", registration.record), &body);
        name
    }

    /// Adds the call itself, whose result is `returned`.
    pub(super) fn invoke(
        &mut self,
        registration: &Registration,
        target: &Target,
        callee: &str,
        signature: &Signature,
        row: &CallbackRow,
        work: &mut Code,
    ) {
        let mut arguments = Vec::new();
        for (index, ty) in signature.parameters.iter().flatten().enumerate() {
            let stated = row.arguments.iter().flatten().nth(index).filter(|text| !text.is_empty());
            arguments.push(stated.cloned().unwrap_or_else(|| self.argument(registration, target, ty, index, work)));
        }
        let receiver = if signature.result.is_void() {
            String::new()
        } else {
            self.driver.declare(&signature.result, "returned") + " = "
        };
        work.line(format!("{receiver}{callee}({});", arguments.join(", ")));
        work.row(&row.after);
    }

    fn argument(
        &mut self,
        registration: &Registration,
        target: &Target,
        ty: &Type,
        index: usize,
        work: &mut Code,
    ) -> String {
        let local = format!("argument{}", index + 1);
        let Some(pointee) = ty.pointee() else {
            if ty.is_aggregate() {
                work.line(format!("{};", self.driver.declare(ty, &local)));
                return local;
            }
            return self.any(ty);
        };
        let cookie = registration.values.iter().rfind(|(_, ty)| ty.pointee().is_some_and(Type::is_void));
        match pointee.tag() {
            Some(tag) if **tag == *"device" || self.named_structs(registration, target).contains_key(&**tag) => {
                tag.to_string()
            }
            Some(tag)
                if registration.function.name == super::exports::EXPORT && self.driver.usage.erased.contains(tag) =>
            {
                format!("__cverify_driver_data() ?: {}", self.fresh(pointee, &Carrier::Result(local.into())))
            }
            None if pointee.is_void() && cookie.is_some() && !pointee.qualifiers.constant => {
                cookie.map(|it| it.0.clone()).unwrap_or_default()
            }
            None if is_character(pointee) && pointee.qualifiers.constant => "__cverify_page_of_text()".into(),
            None if pointee.bytes(self.driver.abi) == Some(1) && pointee.signature().is_none() => {
                "cverify_bytes(4096)".into()
            }
            None if pointee.scalar(self.driver.abi).is_some() => {
                work.line(format!("{};", self.driver.declare(pointee, &format!("{local}[32]"))));
                local
            }
            _ => self.fresh(pointee, &Carrier::Result(local.into())),
        }
    }

    /// The pointers that the C of a row can name by their tags, and the last chosen node that each needs.
    fn named_structs(
        &self,
        registration: &Registration,
        target: &Target,
    ) -> IndexMap<String, (Type, String, Option<usize>)> {
        let (paths, mut named) = (&registration.paths, IndexMap::new());
        let roots = (0..paths.nodes.len()).filter(|&it| paths.nodes[it].parent.is_none() && !paths.nodes[it].is_chosen);
        let mut way: Vec<_> = paths.way_to(target.node).collect();
        way.reverse();
        let mut inside = None;
        for index in roots.chain(way) {
            let node = &paths.nodes[index];
            let (pointer, chosen) =
                if node.is_chosen { (format!("p{index}"), Some(index)) } else { (format!("call->p{index}"), None) };
            let member = self.embedded(&node.ty, "device", 0).filter(|_| !node.is_chosen);
            inside = member.map(|member| format!("{pointer} ? &{pointer}->{member} : 0")).or(inside);
            named.insert(node.tag.to_string(), (node.ty.clone(), pointer, chosen));
        }
        if let Some(ty) = self.driver.tags.get("device") {
            // A sysfs file belongs to the device that is registered, and not to its parent.
            let is_own = target.member().is_none() && registration.values.iter().all(|it| it.0 != "device");
            let kobject = named.get("kobject").map(|(_, pointer, _)| format!("(void *){pointer}"));
            if !named.contains_key("device") || (is_own && inside.is_some()) {
                named.insert(
                    "device".into(),
                    (ty.clone(), inside.or(kobject).unwrap_or("cverify_device()".into()), None),
                );
            }
        }
        named
    }

    /// Declares what `code` names of the registration, and returns where the way to the target ends early.
    fn scope(&self, registration: &Registration, target: &Target, code: &Code) -> Code {
        let (paths, named) = (&registration.paths, self.named_structs(registration, target));
        let (mut scope, mut chosen) = (Code::default(), Code::default());
        let aliases = |node: Option<usize>, wanted: &dyn Fn(&str) -> bool| {
            let fitting = named.iter().filter(|(tag, (_, _, last))| *last == node && wanted(tag));
            fitting.map(|(tag, (ty, pointer, _))| format!("{ty} *{tag} = {pointer};\n")).collect::<String>()
        };
        let way: Vec<_> = paths.way_to(target.node).collect();
        let first = way.iter().position(|&node| !paths.nodes[node].is_chosen).map_or(way.len(), |last| last + 1);
        for &index in way[..first].iter().rev() {
            let node = &paths.nodes[index];
            let parent = node.parent.map(|parent| format!("p{parent}")).unwrap_or_default();
            let value = if node.is_chosen { node.expression.replace('@', &parent) } else { format!("call->p{index}") };
            chosen.line(format!("{} *p{index} = {value};\nif (!p{index}) return;", node.ty));
            chosen.line(aliases(Some(index), &|_| true));
        }
        let is_used = |name: &str| code.mentions(name) || chosen.mentions(name);
        scope.line("struct __cverify_service *service = call->service;");
        for (name, ty) in registration.values.iter().filter(|(name, _)| is_used(name) && !named.contains_key(name)) {
            scope.line(format!("{} = call->{name};", self.driver.declare(ty, name)));
        }
        scope.line(aliases(None, &is_used));
        scope.append(&chosen);
        scope
    }
}

fn exclusion(row: &CallbackRow) -> &'static str {
    if row.serial == Some(true) { "SERIAL" } else { "CONCURRENT" }
}
