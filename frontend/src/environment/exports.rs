//! The functions that other modules can call. Nothing says when they do, so every such call is a guess.

use super::calls::Registration;
use super::functions::Function;
use super::paths::{Paths, Target};
use super::table::FunctionRow;
use super::text::Code;
use super::{Wanted, Writer};
use crate::lower::types::{Type, function_type};

/// Starts the calls. They end when the module begins to unload, since a caller holds a reference to it.
pub const EXPORT: &str = "__cverify_export";

impl Writer<'_> {
    /// Returns the statements that start and end the calls.
    pub(super) fn export(&mut self, exported: &[(&str, Type)]) -> [String; 2] {
        // By another name, since a variable of the generated code could hide the function.
        let target = |(name, ty): &(&str, Type)| {
            self.code.line(format!("static __typeof__({name}) *const __cverify_exported_{name} = {name};"));
            Some(Target::call(None, &format!("__cverify_exported_{name}"), ty.signature()?))
        };
        let paths = Paths { nodes: Vec::new(), targets: exported.iter().filter_map(target).collect() };
        let ty = function_type(Type::void(), Some(Vec::new()), false);
        let wanted = Wanted { name: EXPORT.into(), ty, ..Wanted::default() };
        let Some(signature) = wanted.ty.signature().filter(|_| !paths.targets.is_empty()) else {
            return Default::default();
        };
        let function = &Function::new(&wanted, signature, FunctionRow::default());
        let (registration, mut body) =
            (Registration { function, record: self.helper(EXPORT), values: Vec::new(), paths }, Code::default());
        self.serve(&registration, &format!("__cverify_new_service({EXPORT}, 0, 0)"), &mut body);
        self.code.block(format!("static void {EXPORT}(void)"), &body);
        [format!("if (result >= 0) {EXPORT}();\n"), format!("__cverify_unregister({EXPORT});\n")]
    }
}
