//! The macros that gcc predefines on x86 Linux, for either data model, so that the host's own do not matter.

use crate::target::DataModel;

const COMMON: &str = "__CVERIFY__=1 __GNUC__=12 __GNUC_MINOR__=2 __GNUC_PATCHLEVEL__=0 __GNUC_STDC_INLINE__=1 \
    __NO_INLINE__=1 __linux__=1 __linux=1 __gnu_linux__=1 __unix__=1 __unix=1 __ELF__=1 __USER_LABEL_PREFIX__= \
    __CHAR_BIT__=8 __ORDER_LITTLE_ENDIAN__=1234 __ORDER_BIG_ENDIAN__=4321 __ORDER_PDP_ENDIAN__=3412 \
    __BYTE_ORDER__=1234 __BIGGEST_ALIGNMENT__=16 __SIZEOF_FLOAT__=4 __SIZEOF_DOUBLE__=8 __FLT_EVAL_METHOD__=0 \
    __ATOMIC_RELAXED=0 __ATOMIC_CONSUME=1 __ATOMIC_ACQUIRE=2 __ATOMIC_RELEASE=3 __ATOMIC_ACQ_REL=4 __ATOMIC_SEQ_CST=5 \
    __FLT_RADIX__=2 __FLT_MANT_DIG__=24 __DBL_MANT_DIG__=53 __LDBL_MANT_DIG__=64 __FLT_DIG__=6 __DBL_DIG__=15 \
    __FLT_MAX__=0x1.fffffep127F __FLT_MIN__=0x1p-126F __FLT_EPSILON__=0x1p-23F \
    __DBL_MAX__=0x1.fffffffffffffp1023 __DBL_MIN__=0x1p-1022 __DBL_EPSILON__=0x1p-52 \
    __WCHAR_MIN__=(-0x7fffffff-1) __WINT_MIN__=0U __SIG_ATOMIC_MIN__=(-0x7fffffff-1)";

/// An integer type: its signed name, its width and its literals' suffix.
type Integer = (&'static str, u32, &'static str);

/// Each is `NAME=VALUE`.
pub fn predefined(model: DataModel) -> Vec<String> {
    let (char, short, int) = (("char", 8, ""), ("short", 16, ""), ("int", 32, ""));
    let (long, long_long) = (("long", model.pointer_bits(), "L"), ("long long", 64, "LL"));
    let (word, widest, specific) = match model {
        DataModel::Lp64 => {
            (long, long, "__x86_64__=1 __LP64__=1 _LP64=1 __SIZEOF_INT128__=16 __SIZEOF_LONG_DOUBLE__=16")
        }
        DataModel::Ilp32 => (int, long_long, "__i386__=1 __ILP32__=1 _ILP32=1 __SIZEOF_LONG_DOUBLE__=12"),
    };
    let mut macros: Vec<String> = COMMON.split_whitespace().chain(specific.split(' ')).map(String::from).collect();
    let signed = [("SCHAR", char), ("SHRT", short), ("INT", int), ("LONG", long), ("LONG_LONG", long_long)];
    for (name, integer) in signed.into_iter().chain([("PTRDIFF", word), ("WCHAR", int), ("SIG_ATOMIC", int)]) {
        describe(name, integer, true, &mut macros);
    }
    for (name, integer) in [("SIZE", word), ("WINT", int), ("CHAR16", short), ("CHAR32", int)] {
        describe(name, integer, false, &mut macros);
    }
    let mut pairs = vec![("INTPTR".to_string(), word), ("INTMAX".to_string(), widest)];
    for (exact, fast) in [(char, char), (short, word), (int, word), (widest, widest)] {
        let bits = exact.1;
        pairs.extend([
            (format!("INT{bits}"), exact),
            (format!("INT_LEAST{bits}"), exact),
            (format!("INT_FAST{bits}"), fast),
        ]);
    }
    for (name, integer) in pairs {
        describe(&name, integer, true, &mut macros);
        describe(&format!("U{name}"), integer, false, &mut macros);
    }
    let sized = [("SHORT", short), ("INT", int), ("LONG", long), ("LONG_LONG", long_long), ("WCHAR_T", int)];
    for (name, (_, bits, _)) in sized.into_iter().chain(["POINTER", "SIZE_T", "PTRDIFF_T"].map(|name| (name, word))) {
        macros.push(format!("__SIZEOF_{name}__={}", bits / 8));
    }
    macros
}

fn describe(name: &str, (spelling, bits, suffix): Integer, signed: bool, macros: &mut Vec<String>) {
    let sign = if signed { "signed" } else { "unsigned" };
    let suffix = format!("{}{suffix}", if signed || bits < 32 { "" } else { "U" });
    let max = u64::MAX >> (64 - bits + u32::from(signed));
    macros.push(format!("__{name}_TYPE__={sign} {spelling}"));
    macros.push(format!("__{name}_MAX__={max:#x}{suffix}"));
    macros.push(format!("__{name}_WIDTH__={bits}"));
    macros.push(format!("__{name}_C(c)=c{}{suffix}", if suffix.is_empty() { "" } else { "##" }));
}
