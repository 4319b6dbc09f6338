//! What a compiler's target decides about C's types and arithmetic.

mod dialect;

use cverify_model::float::{Format, Nans};
use serde::{Deserialize, Serialize};

pub use dialect::Dialect;

/// The widths of `long` and of pointers, which choose between x86-64 and i386 where no target is named.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum DataModel {
    #[default]
    Lp64,
    Ilp32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Processor {
    #[default]
    X86_64,
    /// x86-64 with 32-bit pointers.
    X32,
    I386,
    Aarch64,
    /// 32-bit ARM of the A or R profile.
    Arm,
    CortexM(Profile),
    Riscv32,
    Riscv64,
    Avr,
}

/// The versions of ARM's M profile.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Profile {
    V6,
    V7,
    V7Dsp,
    V8Base,
    V8Main,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Target {
    pub processor: Processor,
    /// No operating system runs below the program, which has one core and all addresses.
    pub is_bare: bool,
    pub is_big_endian: bool,
}

impl From<DataModel> for Target {
    fn from(model: DataModel) -> Target {
        let processor = if model == DataModel::Lp64 { Processor::X86_64 } else { Processor::I386 };
        Target { processor, ..Target::default() }
    }
}

impl Profile {
    /// Of a triple's first part, or of the value of `-march=` or `-mcpu=`.
    pub fn named(name: &str) -> Option<Profile> {
        let name = name.split('+').next()?.replace('-', "");
        let version = ["thumbeb", "armeb", "thumb", "arm"].iter().find_map(|start| name.strip_prefix(start));
        Some(match version.or(name.strip_prefix("cortex"))?.trim_end_matches(".smallmultiply") {
            "v6m" | "v6sm" | "m0" | "m0plus" | "m1" => Profile::V6,
            "v7m" | "m3" => Profile::V7,
            "v7em" | "m4" | "m7" => Profile::V7Dsp,
            "v8m.base" | "m23" => Profile::V8Base,
            "v8m.main" | "v8.1m.main" | "m33" | "m35p" | "m52" | "m55" | "m85" => Profile::V8Main,
            _ => return None,
        })
    }
}

impl Target {
    /// The target of a triple such as `aarch64-linux-gnu`, if it is modelled.
    pub fn named(triple: &str) -> Option<Target> {
        let mut parts = triple.split('-');
        let (machine, system) = (parts.next()?, Vec::from_iter(parts));
        let is_arm = machine.starts_with("arm") || machine.starts_with("thumb");
        let processor = match machine {
            "x86_64" | "amd64" if triple.ends_with("x32") => Processor::X32,
            "x86_64" | "amd64" => Processor::X86_64,
            "i386" | "i486" | "i586" | "i686" => Processor::I386,
            "aarch64" | "aarch64_be" | "arm64" if !triple.ends_with("ilp32") => Processor::Aarch64,
            "riscv32" | "riscv" => Processor::Riscv32,
            "riscv64" => Processor::Riscv64,
            "avr" => Processor::Avr,
            _ if is_arm && !machine.starts_with("arm64") => {
                Profile::named(machine).map_or(Processor::Arm, Processor::CortexM)
            }
            _ => return None,
        };
        let names = |words: &[&str]| system.iter().any(|part| words.iter().any(|word| part.starts_with(word)));
        let is_microcontroller = matches!(processor, Processor::Avr | Processor::CortexM(_));
        let is_bare = !names(&["linux", "freebsd", "netbsd", "openbsd"])
            && (is_microcontroller || names(&["none", "elf", "eabi"]));
        let is_big_endian = machine.ends_with("_be") || (is_arm && machine.contains("eb"));
        let target = Target { processor, is_bare, is_big_endian };
        // These lay out types in other ways, though Apple's x86 does not.
        let is_other = names(&["mingw", "windows", "cygwin", "w64"]) || (names(&["apple"]) && !target.is_x86());
        (!is_other).then_some(target)
    }

    /// What a compiler for it does without flags.
    pub fn dialect(self) -> Dialect {
        Dialect { unsigned_char: !self.is_x86() && self.processor != Processor::Avr, ..Dialect::default() }
    }

    /// `None` for a 16-bit target.
    pub fn data_model(self) -> Option<DataModel> {
        [(64, DataModel::Lp64), (32, DataModel::Ilp32)]
            .into_iter()
            .find(|it| it.0 == self.pointer_bits())
            .map(|it| it.1)
    }

    pub fn is_x86(self) -> bool {
        matches!(self.processor, Processor::X86_64 | Processor::X32 | Processor::I386)
    }

    pub fn is_arm(self) -> bool {
        matches!(self.processor, Processor::Aarch64 | Processor::Arm | Processor::CortexM(_))
    }

    pub fn is_cortex_m(self) -> bool {
        matches!(self.processor, Processor::CortexM(_))
    }

    pub fn is_riscv(self) -> bool {
        matches!(self.processor, Processor::Riscv32 | Processor::Riscv64)
    }

    pub fn pointer_bits(self) -> u32 {
        match self.processor {
            Processor::X86_64 | Processor::Aarch64 | Processor::Riscv64 => 64,
            Processor::Avr => 16,
            _ => 32,
        }
    }

    pub fn int_bits(self) -> u32 {
        self.pointer_bits().min(32)
    }

    pub fn long_bits(self) -> u32 {
        self.pointer_bits().max(32)
    }

    /// The widest access that the processor makes in one piece.
    pub fn word_bits(self) -> u32 {
        match self.processor {
            Processor::Avr => 8,
            Processor::X32 => 64,
            _ => self.pointer_bits(),
        }
    }

    /// No type needs more.
    pub fn biggest_alignment(self) -> u64 {
        match self.processor {
            Processor::Avr => 1,
            Processor::Arm | Processor::CortexM(_) => 8,
            _ => 16,
        }
    }

    pub fn double(self) -> Format {
        if self.processor == Processor::Avr { Format::Single } else { Format::Double }
    }

    pub fn long_double(self) -> Format {
        match self.processor {
            _ if self.is_x86() => Format::Extended,
            Processor::Aarch64 | Processor::Riscv32 | Processor::Riscv64 => Format::Quad,
            _ => self.double(),
        }
    }

    pub fn nans(self) -> Nans {
        match () {
            () if self.is_x86() => Nans::X86,
            () if self.is_arm() => Nans::Arm,
            () => Nans::Canonical,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_triple_says_which_processor_and_whether_a_system_runs_on_it() {
        use Processor::*;
        for (triple, processor, is_bare, is_big_endian) in [
            ("x86_64-pc-linux-gnu", X86_64, false, false),
            ("x86_64-linux-gnux32", X32, false, false),
            ("arm-none-linux-gnueabihf", Arm, false, false),
            ("armeb-linux-gnueabi", Arm, false, true),
            ("aarch64_be-none-elf", Aarch64, true, true),
            ("thumbv8m.main-none-eabihf", CortexM(Profile::V8Main), true, false),
            ("riscv32-unknown-elf", Riscv32, true, false),
            ("avr", Avr, true, false),
        ] {
            assert_eq!(Target::named(triple), Some(Target { processor, is_bare, is_big_endian }), "{triple}");
        }
        for triple in ["x86_64-w64-mingw32", "arm64-apple-darwin", "mips-linux-gnu", ""] {
            assert_eq!(Target::named(triple), None, "{triple}");
        }
    }
}
