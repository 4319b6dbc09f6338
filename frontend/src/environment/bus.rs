//! The life of a device on any bus: matched, probed, served and removed (drivers/base/dd.c).
//!
//! One thread does it all, so probe may come at any time after the registration, and remove at any time after probe.

use std::rc::Rc;

use cverify_model::Input;

use super::Writer;
use super::calls::Registration;
use super::objects::{NEW, OWN, event};
use super::paths::{Node, Paths, Target};
use super::text::Code;
use super::usage::{Carrier, Test};
use crate::ir::{FURTHER_BINDINGS, RESERVED};
use crate::lower::types::{Signature, Type};

/// Whoever adds one may set its `driver_data` first.
const PLATFORM_DEVICE: &str = "platform_device";

/// A member of a bus driver that binds or unbinds, such as `probe` or `ops.add`.
type Binder = (String, Rc<Signature>);

pub struct Bus {
    node: usize,
    probes: Vec<Binder>,
    removes: Vec<Binder>,
    /// The struct that the kernel makes for a device.
    device: Type,
}

impl Writer<'_> {
    /// If the registration is that of a bus driver.
    pub(super) fn bus(&self, registration: &Registration) -> Option<Bus> {
        let nodes = registration.paths.nodes.iter().enumerate();
        nodes.filter(|(_, node)| !node.is_chosen).find_map(|(index, node)| {
            let row = self.driver.table.row(&node.tag);
            let (probe, remove) = (row.and_then(|row| row.probe.as_deref()), row.and_then(|row| row.remove.as_deref()));
            let probes = self.binders(&node.ty, &[probe.unwrap_or("probe")]);
            let removes = self.binders(&node.ty, &remove.map_or(vec!["remove", "disconnect"], |remove| vec![remove]));
            let device = probes.first()?.1.parameters.as_ref()?.first()?.pointee()?.unqualified();
            let is_device = **device.tag()? == *"device" || self.embedded(&device, "device", 1).is_some();
            let is_driver = *node.tag != *"device_driver" || node.parent.is_none();
            ((is_device && is_driver) || probe.is_some()).then_some(Bus { node: index, probes, removes, device })
        })
    }

    /// The `struct device_driver` in a bus driver, by which an inline function may unregister it.
    pub(super) fn inner_driver(&self, registration: &Registration, bus: &Bus) -> Option<String> {
        let node = Some(&registration.paths.nodes[bus.node]).filter(|node| node.parent.is_none())?;
        Some(format!("&{}->{}", node.expression, self.embedded(&node.ty, "device_driver", 1)?))
    }

    /// Some kernels have a second member for each, whose name ends in `_new`. It may share a union with the first.
    fn binders(&self, driver: &Type, names: &[&str]) -> Vec<Binder> {
        let member = |(ty, start): (Type, u64), name: &str| {
            let mut record = self.driver.record(&ty)?;
            record.path_to(name)?.into_iter().try_fold((ty, start), |(_, start), index| {
                let field = record.fields()[index].clone();
                record = self.driver.record(&field.ty).unwrap_or(record.clone());
                Some((field.ty, start + field.bit_offset))
            })
        };
        let mut found: Vec<(u64, Binder)> = Vec::new();
        for name in names.iter().flat_map(|name| [name.to_string(), format!("{name}_new")]) {
            let Some((ty, offset)) = name.split('.').try_fold((driver.clone(), 0), member) else { continue };
            let signature = ty.callee().filter(|_| found.iter().all(|known| known.0 != offset));
            found.extend(signature.map(|signature| (offset, (name, signature.clone()))));
        }
        found.into_iter().map(|(_, binder)| binder).collect()
    }

    pub(super) fn serve_bus(&mut self, registration: &Registration, bus: &Bus, service: &str, body: &mut Code) {
        self.keep(registration, service, body);
        let (name, thread) = (self.helper("bind"), self.helper(&format!("serve_{}", registration.function.name)));
        let binding = self.binding(registration, bus);
        self.code.block(format!("static void {name}(struct {} *registration)", registration.record), &binding);
        let repeats = self.driver.probes as usize - 1;
        let bindings = if self.driver.are_probes_chosen {
            format!("{name}(record);\n")
                + &format!("if (__cverify_next_call(service, 1)) {name}(record);\n").repeat(repeats)
        } else {
            self.any_bindings(&name, repeats)
        };
        self.code.line(format!(
            "static void {thread}(void *service, void *record) {{\n{bindings}__cverify_leave_service(service, record);\n}}"
        ));
        body.line(format!("__cverify_start_service(service, 1, 1);\n__cverify_spawn({thread}, service, call);"));
    }

    /// One binding among stand-ins for all others, which a proof needs. The `repeats` are there for faults to be shown by.
    fn any_bindings(&mut self, bind: &str, repeats: usize) -> String {
        let others = format!(
            "while (__cverify_guess(\"{}the driver's static variables, by binding another device\", (char)0)) \
             __cverify_other_bindings();",
            Input::CHANGE
        );
        let again = format!(
            "if (__cverify_next_call(service, 1) && !__cverify_choose(\"{}\")) {bind}(record);\n",
            Input::SKIPS_COVERED
        );
        let [earlier, later] = [(); 2].map(|()| self.helper(FURTHER_BINDINGS.trim_start_matches(RESERVED)));
        self.code.line(format!(
            "static void {earlier}(void) {{\n{others}\n}}\nstatic void {later}(void *service, void *record) {{\n{}\
             while (__cverify_next_call(service, 1)) {{\n__cverify_binds_again();\n{others}\n}}\n}}",
            again.repeat(repeats)
        ));
        format!("{earlier}();\n{bind}(record);\n{later}(service, record);\n")
    }

    /// From a new device to its unbinding.
    fn binding(&mut self, outer: &Registration, bus: &Bus) -> Code {
        let holder = &outer.paths.nodes[bus.node];
        let (driver, tag) = (&holder.tag, bus.device.tag().cloned().unwrap_or_default());
        let mut code = Code::default();
        code.line(format!("{} *{driver} = registration->p{};\nif (!{driver}) return;", holder.ty, bus.node));
        code.line(format!("{} *{tag} = {};", bus.device, self.bus_device(&bus.device, &tag)));
        let mut values =
            vec![(driver.to_string(), holder.ty.clone().pointer()), (tag.to_string(), bus.device.clone().pointer())];
        if *tag != *"device" {
            let inside = self.embedded(&bus.device, "device", 1).map(|member| format!("&{tag}->{member}"));
            code.line(format!("struct device *device = {};", inside.unwrap_or("cverify_own_device()".into())));
            values.extend(self.driver.tags.get("device").map(|ty| ("device".into(), ty.clone().pointer())));
        }
        if *tag == *PLATFORM_DEVICE && !self.driver.usage.expects_driver_data() {
            let change = format!(
                "__cverify_guess(\"{}the driver data of a device before probe\", (unsigned char)0)",
                Input::CHANGE
            );
            code.line(format!("device->driver_data = (void *)(unsigned long){change};"));
        }
        let board = Carrier::Member(("device".into(), "platform_data".into()));
        if matches!(&board, Carrier::Member(it) if self.driver.usage.named_by_driver.contains(it))
            && !self.driver.usage.is_tested(&board, Test::Null)
        {
            code.line(format!(
                "if (cverify_maybe()) {}, device->platform_data = 0;",
                event("whether the device can lack platform data")
            ));
        }
        values.extend(self.identify(holder, bus, &mut code));
        let mut prepare = Code::default();
        prepare.row(&self.driver.table.row(driver).and_then(|row| row.prepare.clone()));
        code.block("", &prepare);

        let mut paths = Paths::default();
        for (name, ty) in &values {
            _ = paths.add_root(name, ty, false);
        }
        self.explore(&mut paths, 0, usize::MAX);
        let binds = |member: &str| {
            let mut all =
                bus.probes.iter().chain(&bus.removes).map(|(path, _)| path.rsplit('.').next().unwrap_or(path));
            all.any(|own| own == member.strip_suffix("_new").unwrap_or(member))
        };
        paths.targets.retain(|it| !it.member().is_some_and(binds));
        let inner = Registration { function: outer.function, record: self.helper("device"), values, paths };

        code.line("_Bool is_bound = 1;");
        bus.probes.iter().for_each(|probe| self.bind_or_unbind(&inner, probe, true, &mut code));
        let mut bound = Code::default();
        bound.line("__cverify_note_bound();");
        let is_served = !inner.paths.targets.is_empty();
        if is_served {
            self.serve(&inner, "__cverify_new_service(0, 0, 0)", &mut bound);
        }
        let driver_inside = self.embedded(&holder.ty, "device_driver", 1);
        let is_fixed = driver_inside.map_or("0".into(), |member| format!("{driver}->{member}.suppress_bind_attrs"));
        bound.line(format!("__cverify_await_unbinding(registration->service, {is_fixed});"));
        if is_served {
            bound.line("__cverify_withdraw(service);");
        }
        bus.removes.iter().for_each(|remove| self.bind_or_unbind(&inner, remove, false, &mut bound));
        code.block("if (is_bound)", &bound);
        code.line("__cverify_detach(device);");
        code
    }

    /// Whoever adds an auxiliary device, say, puts it in a struct of its own, which the driver knows.
    fn bus_device(&self, ty: &Type, tag: &str) -> String {
        let maker = if tag == PLATFORM_DEVICE && self.driver.usage.expects_driver_data() { NEW } else { OWN };
        let within = self.within_container(tag, maker).filter(|_| tag != "device" && self.driver.record(ty).is_some());
        within.unwrap_or_else(|| format!("{maker}{tag}()"))
    }

    /// Matches the device with an entry of one of the driver's tables. Returns the variable for that of its bus.
    fn identify(&self, holder: &Node, bus: &Bus, code: &mut Code) -> Option<(String, Type)> {
        let (driver, device) = (&holder.tag, bus.device.tag()?);
        let has = |ty: &Type, name: &str| self.driver.record(ty).is_some_and(|record| record.path_to(name).is_some());
        let record = self.driver.record(&holder.ty)?;
        let table = record.members().into_iter().find(|(_, field)| ["id_table", "ids"].contains(&&*field.name));
        let table = table.and_then(|(_, field)| Some((&field.name, field.ty.pointee()?, field.ty.pointee()?.tag()?)));
        // A driver that lacks the header of the ids has no table of them.
        let table = table.filter(|(_, ty, _)| self.driver.record(ty).is_some());
        let inside =
            self.embedded(&holder.ty, "device_driver", 1).map_or("0".into(), |member| format!("&{driver}->{member}"));
        let listed = table.map_or("0".into(), |(member, ..)| format!("{driver}->{member} != 0"));
        code.line(format!("_Bool has_firmware = __cverify_attach(device, {inside}, {listed});"));
        if self.driver.tags.get("device").is_some_and(|device| has(device, "fwnode")) {
            if self.driver.tags.contains_key("device_node") {
                code.line("if (device->of_node) device->fwnode = &device->of_node->fwnode;");
            }
            if self.driver.usage.containers.contains_key("fwnode_handle")
                && self.driver.tags.contains_key("acpi_device")
            {
                code.line("if (device->cverify.acpi_id) device->fwnode = &cverify_new_acpi_device()->fwnode;");
            }
        }
        let (member, ty, id) = table?;
        code.line(format!(
            "{ty} *{id} = __cverify_any_id({driver}->{member}, sizeof *{id});\ndevice->cverify.id = {id};"
        ));
        if has(ty, "driver_data") {
            code.line(format!("if ({id}) device->cverify.id_data = (void *){id}->driver_data;"));
        }
        if has(&bus.device, "id_entry") {
            code.line(format!("{device}->id_entry = has_firmware ? 0 : {id};"));
        }
        Some((id.to_string(), ty.unqualified().pointer()))
    }

    fn bind_or_unbind(&mut self, inner: &Registration, (member, signature): &Binder, binds: bool, code: &mut Code) {
        let (driver, mut call) = (&inner.paths.nodes[0].tag, Code::default());
        let (row, callee) = (self.driver.table.callback(driver, member), format!("{driver}->{member}"));
        call.row(&row.setup);
        self.invoke(inner, &Target::call(Some(0), member, signature), &callee, signature, &row, &mut call);
        call.line("__cverify_on_return();");
        if binds && signature.result.integer().is_some() {
            call.line("is_bound = returned == 0;");
        }
        code.block(format!("if ({callee})"), &call);
    }
}
