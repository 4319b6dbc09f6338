//! Which target a compiler's name and flags choose, and the macros that describe its variant of the processor.

use cverify_frontend::{DataModel, Dialect, Processor, Profile, Target};

/// What one file's command says.
#[derive(Default)]
pub struct Choice {
    triple: Option<String>,
    /// The triple is that of a gcc's name.
    is_gcc: bool,
    /// The flags that start with `-m`.
    machine: Vec<String>,
}

impl Choice {
    pub fn of_compiler(compiler: &str) -> Choice {
        let name = compiler.rsplit('/').next().unwrap_or(compiler);
        let triple = ["-gcc", "-clang", "-cc"].iter().find_map(|driver| Some(name.split_once(driver)?.0));
        let triple = triple.filter(|triple| triple.contains('-') || *triple == "avr").map(String::from);
        Choice { triple, is_gcc: name.contains("-gcc"), machine: Vec::new() }
    }

    pub fn read(&mut self, words: &[String]) {
        for (word, next) in words.iter().zip(words.iter().skip(1).map(Some).chain([None])) {
            let apart = next.filter(|_| matches!(&**word, "--target" | "-target"));
            if let Some(triple) = word.strip_prefix("--target=").or(apart.map(|it| &**it)) {
                (self.triple, self.is_gcc) = (Some(triple.into()), false);
            } else if word.starts_with("-m") {
                self.machine.push(word.clone());
            }
        }
    }

    fn value(&self, option: &str) -> Option<&str> {
        self.machine.iter().rev().find_map(|flag| flag.strip_prefix(option))
    }

    fn last_of(&self, flags: &[&str]) -> Option<&str> {
        self.machine.iter().rev().map(|flag| &**flag).find(|flag| flags.contains(flag))
    }

    fn profile(&self) -> Option<Profile> {
        self.value("-march=").or(self.value("-mcpu=")).and_then(Profile::named)
    }

    /// Without a triple, a Makefile's flags may name a processor that only one compiler is usual for.
    fn implied_triple(&self) -> Option<&'static str> {
        match () {
            () if self.profile().is_some() => Some("arm-none-eabi"),
            () if self.value("-mmcu=").is_some() => Some("avr"),
            () if self.value("-march=rv").is_some() => Some("riscv64-unknown-elf"),
            () => None,
        }
    }

    /// `named` is the user's data model, and `usual` the target if nothing says otherwise. An error continues a sentence
    /// about the flags.
    pub fn target(&self, usual: Target, named: Option<DataModel>) -> Result<Target, String> {
        let modelled = |triple: &str| {
            Target::named(triple).ok_or_else(|| format!("is for the target {triple}, and only x86, ARM, RISC-V and AVR are modelled, on Linux or on no system"))
        };
        let mut target = self.triple.as_deref().or(self.implied_triple()).map_or(Ok(usual), modelled)?;
        target.processor = match (self.last_of(&["-m32", "-m64", "-mx32"]), self.profile()) {
            (Some("-m32"), _) if target.is_x86() => Processor::I386,
            (Some("-m64"), _) if target.is_x86() => Processor::X86_64,
            (Some(_), _) if target.is_x86() => Processor::X32,
            (Some(flag), _) => return Err(format!("has {flag}, which is for x86")),
            (_, Some(profile)) if target.is_arm() && target.pointer_bits() == 32 => Processor::CortexM(profile),
            _ if target.is_riscv() && self.value("-march=rv32").is_some() => Processor::Riscv32,
            _ if target.is_riscv() && self.value("-march=rv64").is_some() => Processor::Riscv64,
            _ => target.processor,
        };
        if let Some(order) = self.last_of(&["-mbig-endian", "-mlittle-endian"]) {
            target.is_big_endian = order == "-mbig-endian";
        }
        if target.is_big_endian && !target.is_arm() {
            return Err("has -mbig-endian, which cverify models for ARM only".into());
        }
        match named.filter(|model| target.data_model() != Some(*model)) {
            Some(model) => {
                let model = if model == DataModel::Lp64 { "lp64" } else { "ilp32" };
                Err(format!("is for a {}-bit target, which contradicts --data-model {model}", target.pointer_bits()))
            }
            None => Ok(target),
        }
    }

    /// gcc makes enumerations short on bare 32-bit ARM, and clang does not.
    pub fn dialect(&self, target: Target) -> Dialect {
        let is_gcc = self.is_gcc || (self.triple.is_none() && self.implied_triple().is_some());
        Dialect {
            short_enums: is_gcc && target.is_bare && target.is_arm() && target.pointer_bits() == 32,
            ..target.dialect()
        }
    }

    /// Each is `NAME=VALUE` to define, or `!NAME` to undefine.
    pub fn macros(&self, target: Target) -> Vec<String> {
        match target.processor {
            Processor::Avr => self.value("-mmcu=").map(avr_macros).unwrap_or_default(),
            Processor::Arm | Processor::CortexM(_) => self.arm_macros(target),
            Processor::Riscv32 | Processor::Riscv64 => self.riscv_macros(),
            // A data model alone names no processor, and so not x87 either.
            Processor::I386 if self.triple.is_some() || self.last_of(&["-m32"]).is_some() => {
                vec!["__FLT_EVAL_METHOD__=2".into()]
            }
            _ => Vec::new(),
        }
    }

    fn arm_macros(&self, target: Target) -> Vec<String> {
        let is_hard = self.triple.as_ref().is_some_and(|triple| triple.ends_with("hf"));
        let calls = self.value("-mfloat-abi=").unwrap_or(if is_hard { "hard" } else { "soft" });
        let is_single = self.value("-mfpu=").map_or(target.is_cortex_m(), |unit| unit.contains("-sp"));
        let mut macros = Vec::new();
        if calls != "soft" {
            macros.extend(["!__SOFTFP__", if is_single { "__ARM_FP=4" } else { "__ARM_FP=12" }]);
            macros.extend((calls == "hard").then_some("__ARM_PCS_VFP=1"));
        }
        macros.extend(self.last_of(&["-mthumb", "-marm"]).filter(|it| *it == "-mthumb").map(|_| "__thumb__=1"));
        macros.extend(self.last_of(&["-mcmse"]).map(|_| "__ARM_FEATURE_CMSE=3"));
        macros.into_iter().map(String::from).collect()
    }

    fn riscv_macros(&self) -> Vec<String> {
        let Some(isa) = self.value("-march=rv") else { return Vec::new() };
        let letters = isa.split(['_', 'z', 'x']).next().unwrap_or(isa).replace('g', "imafd");
        let features = [
            ('m', "mul=1 div=1 muldiv=1"),
            ('a', "atomic=1"),
            ('c', "compressed=1"),
            ('e', "32e=1"),
            ('f', "flen=32 fdiv=1 fsqrt=1"),
            ('d', "flen=64"),
        ];
        let each = features.iter().flat_map(|(letter, list)| list.split(' ').map(|it| (letters.contains(*letter), it)));
        let (mut present, absent): (Vec<_>, Vec<_>) = each.partition(|it| it.0);
        let calls = self.value("-mabi=").and_then(|abi| abi.chars().last());
        present.push((
            true,
            match calls {
                Some('d') => "float_abi_double=1",
                Some('f') => "float_abi_single=1",
                _ => "float_abi_soft=1",
            },
        ));
        let absent = absent.iter().map(|it| it.1).chain(["float_abi_soft", "float_abi_double"]);
        let absent = absent.map(|it| format!("!__riscv_{}", it.split('=').next().unwrap_or(it)));
        absent.chain(present.iter().map(|it| format!("__riscv_{}", it.1))).collect()
    }
}

/// avr-libc picks the device's header by a macro that has the name as the data sheet writes it.
fn avr_macros(device: &str) -> Vec<String> {
    let families = [("atmega", "ATmega", 5), ("attiny", "ATtiny", 25), ("atxmega", "ATxmega", 102)];
    let known = families.iter().find_map(|(start, name, core)| Some((*name, device.strip_prefix(start)?, *core)));
    let (family, rest, core) = known.unwrap_or(("", device, 5));
    let mut macros = vec![
        format!("__AVR_{family}{}__=1", rest.to_uppercase()),
        format!("__AVR_DEVICE_NAME__={device}"),
        format!("__AVR_ARCH__={core}"),
        "__AVR_HAVE_LPMX__=1".into(),
    ];
    if core == 102 {
        macros.extend(["__AVR_XMEGA__=1".into(), "__AVR_SFR_OFFSET__=0x0".into()]);
    }
    macros
}

#[cfg(test)]
mod tests {
    use super::*;

    fn choice(line: &str) -> Choice {
        let words = shlex::split(line).unwrap();
        let mut choice = Choice::of_compiler(&words[0]);
        choice.read(&words[1..]);
        choice
    }

    #[test]
    fn the_compiler_and_its_flags_choose_the_processor() {
        for (line, processor, short_enums) in [
            ("x86_64-linux-gnu-gcc-12 -m32", Processor::I386, false),
            ("/opt/bin/arm-none-eabi-gcc -mcpu=cortex-m4 -mthumb", Processor::CortexM(Profile::V7Dsp), true),
            ("clang --target=arm-none-eabi -mcpu=cortex-m0plus", Processor::CortexM(Profile::V6), false),
            ("cc -mcpu=cortex-m3", Processor::CortexM(Profile::V7), true),
            ("riscv64-unknown-elf-gcc -march=rv32imac", Processor::Riscv32, false),
            ("avr-gcc -mmcu=atmega328p", Processor::Avr, false),
        ] {
            let target = choice(line).target(Target::default(), None).unwrap();
            assert_eq!(
                (target.processor, choice(line).dialect(target).short_enums),
                (processor, short_enums),
                "{line}"
            );
        }
        assert!(choice("mips-linux-gnu-gcc").target(Target::default(), None).unwrap_err().contains("mips"));
        assert!(choice("gcc -mbig-endian").target(Target::default(), None).is_err());
        assert!(choice("gcc -m32").target(Target::default(), Some(DataModel::Lp64)).is_err());
        assert_eq!(avr_macros("atmega328p")[0], "__AVR_ATmega328P__=1");
    }
}
