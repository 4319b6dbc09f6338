//! What a compiler's flags change about C's types and arithmetic.

use serde::{Deserialize, Serialize};

/// How a build departs from its target's defaults.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Dialect {
    pub unsigned_char: bool,
    pub short_wchar: bool,
    pub short_enums: bool,
    pub packed_structs: bool,
    /// A bit-field that does not say `signed` is unsigned.
    pub unsigned_bit_fields: bool,
    /// Signed arithmetic wraps, and is no fault.
    pub wraps: bool,
    /// No call of a library function is replaced with the compiler's own code.
    pub no_builtins: bool,
    /// A floating constant without a suffix is a `float`.
    pub single_constants: bool,
}

/// One property of a [`Dialect`], as gcc's flags name it.
struct Switch {
    field: fn(&mut Dialect) -> &mut bool,
    on: &'static [&'static str],
    off: &'static [&'static str],
    /// The predefined macros that differ while it is on.
    macros: &'static [&'static str],
}

const SWITCHES: [Switch; 8] = [
    Switch {
        field: |it| &mut it.single_constants,
        on: &["-fsingle-precision-constant"],
        off: &["-fno-single-precision-constant"],
        macros: &[],
    },
    Switch {
        field: |it| &mut it.unsigned_char,
        on: &["-funsigned-char", "-fno-signed-char"],
        off: &["-fsigned-char", "-fno-unsigned-char"],
        macros: &["__CHAR_UNSIGNED__=1"],
    },
    Switch {
        field: |it| &mut it.short_wchar,
        on: &["-fshort-wchar"],
        off: &["-fno-short-wchar"],
        macros: &[
            "__WCHAR_TYPE__=short unsigned int",
            "__GNUC_WIDE_EXECUTION_CHARSET_NAME=\"UTF-16LE\"",
            "__WCHAR_MIN__=0",
            "__WCHAR_MAX__=0xffff",
            "__WCHAR_WIDTH__=16",
            "__SIZEOF_WCHAR_T__=2",
        ],
    },
    Switch { field: |it| &mut it.short_enums, on: &["-fshort-enums"], off: &["-fno-short-enums"], macros: &[] },
    Switch { field: |it| &mut it.packed_structs, on: &["-fpack-struct"], off: &["-fno-pack-struct"], macros: &[] },
    Switch {
        field: |it| &mut it.unsigned_bit_fields,
        on: &["-funsigned-bitfields", "-fno-signed-bitfields"],
        off: &["-fsigned-bitfields", "-fno-unsigned-bitfields"],
        macros: &[],
    },
    Switch {
        field: |it| &mut it.wraps,
        on: &["-fwrapv", "-fno-strict-overflow"],
        off: &["-fno-wrapv", "-fstrict-overflow", "-ftrapv"],
        macros: &[],
    },
    Switch {
        field: |it| &mut it.no_builtins,
        on: &["-fno-builtin", "-ffreestanding", "-fno-builtin-abs", "-fno-builtin-labs", "-fno-builtin-llabs"],
        off: &["-fbuiltin"],
        macros: &[],
    },
];

impl Dialect {
    /// As the top Makefile of Linux has it, from 6.2 on.
    pub const LINUX: Dialect = Dialect {
        unsigned_char: true,
        short_wchar: true,
        short_enums: false,
        packed_structs: false,
        unsigned_bit_fields: false,
        wraps: true,
        no_builtins: false,
        single_constants: false,
    };

    /// Says whether the flag is about the dialect.
    pub fn obey(&mut self, flag: &str) -> bool {
        let switch = SWITCHES.iter().find(|switch| switch.on.contains(&flag) || switch.off.contains(&flag));
        switch.map(|switch| *(switch.field)(self) = switch.on.contains(&flag)).is_some()
    }

    fn switches(mut self) -> impl Iterator<Item = &'static Switch> {
        SWITCHES.iter().filter(move |switch| *(switch.field)(&mut self))
    }

    /// The flags that have gcc compile this dialect.
    pub fn flags(self) -> impl Iterator<Item = &'static str> {
        self.switches().map(|switch| switch.on[0])
    }

    /// Each is `NAME=VALUE`.
    pub(crate) fn macros(self) -> impl Iterator<Item = &'static str> {
        self.switches().flat_map(|switch| switch.macros).copied()
    }
}
