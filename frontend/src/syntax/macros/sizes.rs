//! The predefined macros that follow from the sizes of a target's types and from its byte order, as gcc spells them.

use cverify_model::expr::mask;
use cverify_model::float::Format;

use crate::lower::types::{Float, Integer, Rank};
use crate::target::{Processor, Target};

struct Writer {
    target: Target,
    macros: Vec<String>,
}

impl Writer {
    fn define(&mut self, name: &str, value: impl std::fmt::Display) {
        self.macros.push(format!("{name}={value}"));
    }

    /// `parts` are those of `TYPE MAX MIN WIDTH C` that gcc has for the type.
    fn integer(&mut self, name: &str, integer: Integer, parts: &str) {
        let (bits, promoted) = (integer.bits(self.target), integer.promoted(self.target));
        let (size, letters) = match integer.rank {
            Rank::Short => ("short ", ""),
            Rank::Long => ("long ", "L"),
            Rank::LongLong => ("long long ", "LL"),
            _ => ("", ""),
        };
        let suffix = format!("{}{letters}", if promoted.signed { "" } else { "U" });
        for part in parts.split(' ') {
            let value = match (part, integer.signed) {
                ("TYPE", true) if bits == 8 => "signed char".into(),
                ("TYPE", false) if bits == 8 => "unsigned char".into(),
                ("TYPE", signed) => format!("{size}{}int", if signed { "" } else { "unsigned " }),
                ("MAX", signed) => format!("{:#x}{suffix}", mask(bits - u32::from(signed))),
                ("MIN", true) => format!("(-__{name}_MAX__ - 1)"),
                ("MIN", false) => format!("0{suffix}"),
                ("WIDTH", _) => bits.to_string(),
                _ if suffix.is_empty() => "c".into(),
                _ => format!("c ## {suffix}"),
            };
            self.define(&if part == "C" { format!("__{name}_C(c)") } else { format!("__{name}_{part}__") }, value);
        }
    }

    /// The signed type and the unsigned one.
    fn pair(&mut self, name: &str, rank: Rank, parts: &str) {
        self.integer(name, Integer { rank, signed: true }, parts);
        self.integer(&format!("U{name}"), Integer { rank, signed: false }, &parts.replace(" WIDTH", ""));
    }

    fn integers(&mut self) {
        let target = self.target;
        let exactly =
            |bits| if bits == target.int_bits() { Rank::Int } else { Integer::with_bits(bits, true, target).rank };
        let (word, is_avr) = (exactly(target.pointer_bits()), target.processor == Processor::Avr);
        for bits in [8, 16, 32, 64] {
            let is_widened = bits > 8 || (target.is_bare && !is_avr);
            let least_fast = if target.is_bare { target.int_bits() } else { target.pointer_bits() };
            self.pair(&format!("INT{bits}"), exactly(bits), "TYPE MAX C");
            self.pair(&format!("INT_LEAST{bits}"), exactly(bits), "TYPE MAX WIDTH");
            self.pair(
                &format!("INT_FAST{bits}"),
                exactly(if is_widened { bits.max(least_fast) } else { bits }),
                "TYPE MAX WIDTH",
            );
        }
        self.pair("INTMAX", exactly(64), "TYPE MAX WIDTH C");
        self.pair("INTPTR", word, "TYPE MAX WIDTH");
        let wide = if target.is_x86() && target.pointer_bits() == 32 { Rank::Long } else { Rank::Int };
        let named = [
            ("INT", Rank::Int, true, "MAX WIDTH", "INT"),
            ("LONG", Rank::Long, true, "MAX WIDTH", "LONG"),
            ("PTRDIFF", word, true, "TYPE MAX WIDTH", "PTRDIFF_T"),
            ("SIZE", word, false, "TYPE MAX WIDTH", "SIZE_T"),
            ("WCHAR", wide, !target.is_arm(), "TYPE MAX MIN WIDTH", "WCHAR_T"),
            ("WINT", Rank::Int, is_avr, "TYPE MAX MIN WIDTH", "WINT_T"),
            ("SIG_ATOMIC", if is_avr { Rank::Char } else { Rank::Int }, true, "TYPE MAX MIN WIDTH", ""),
            ("CHAR16", exactly(16), false, "TYPE", ""),
            ("CHAR32", exactly(32), false, "TYPE", ""),
        ];
        for (name, rank, signed, parts, sized) in named {
            self.integer(name, Integer { rank, signed }, parts);
            if !sized.is_empty() {
                self.define(&format!("__SIZEOF_{sized}__"), Integer { rank, signed }.bits(target) / 8);
            }
        }
    }

    /// `listed` describe x86's types and each interchange format, from which those of other targets are copied.
    fn floats(&mut self, listed: &[&str]) {
        for (own, size, float, usual) in
            [("DBL", "DOUBLE", Float::Double, Format::Double), ("LDBL", "LONG_DOUBLE", Float::Long, Format::Extended)]
        {
            let width = float.format(self.target).width();
            self.define(&format!("__SIZEOF_{size}__"), float.bits(self.target) / 8);
            let described = listed.iter().filter_map(|it| it.strip_prefix(&format!("__FLT{width}_"))?.split_once('='));
            for (name, value) in described.filter(|_| width != usual.width()) {
                let number = value.strip_suffix(&format!("F{width}"));
                let number = number.map(|it| format!("{it}{}", if float == Float::Long { "L" } else { "" }));
                self.define(&format!("__{own}_{name}"), number.as_deref().unwrap_or(value));
                if (own, name) == ("LDBL", "DECIMAL_DIG__") {
                    self.define("__DECIMAL_DIG__", value);
                }
            }
        }
    }
}

pub fn macros(target: Target, listed: &[&str]) -> Vec<String> {
    let (mut writer, bits) = (Writer { target, macros: Vec::new() }, target.pointer_bits());
    writer.integers();
    writer.floats(listed);
    writer.define("__SIZEOF_POINTER__", bits / 8);
    writer.define("__BIGGEST_ALIGNMENT__", target.biggest_alignment());
    let (order, end) = if target.is_big_endian { ("BIG", "EB") } else { ("LITTLE", "EL") };
    for name in ["__BYTE_ORDER__", "__FLOAT_WORD_ORDER__"] {
        writer.define(name, format!("__ORDER_{order}_ENDIAN__"));
    }
    let flags = [
        ("_LP64 __LP64__", bits == 64),
        ("_ILP32 __ILP32__", bits == 32 && target.is_x86()),
        ("__ARM_BIG_ENDIAN", target.is_big_endian),
        (&format!("__AARCH64{end}__"), target.is_arm() && bits == 64),
        (&format!("__ARM{end}__"), target.is_arm() && bits == 32),
        (&format!("__THUMB{end}__"), target.is_cortex_m()),
    ];
    flags.iter().filter(|it| it.1).flat_map(|it| it.0.split(' ')).for_each(|name| writer.define(name, 1));
    if target.word_bits() == 64 {
        writer.define("__SIZEOF_INT128__", 16);
    }
    if target.is_riscv() {
        writer.define("__riscv_xlen", bits);
    }
    writer.macros
}
