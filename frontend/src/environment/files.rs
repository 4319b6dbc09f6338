//! What the models of open files ask about the driver, so that they vary only what it can tell apart.

use super::Writer;
use crate::tuning::FEW_FLAGS;

const O_ACCMODE: u32 = 3;

impl Writer<'_> {
    /// The definition of a function of this name, if it is one of those questions.
    pub(super) fn about_files(&self, name: &str) -> Option<String> {
        let usage = self.driver.usage;
        let (ty, value) = match name {
            "__cverify_tells_files_apart" => {
                let has_open = usage.linked.contains(&("file_operations".into(), "open".into()));
                let does = has_open || usage.named_by_driver.iter().any(|(tag, _)| **tag == *"file");
                ("_Bool", u8::from(does).to_string())
            }
            "__cverify_reads_minor" => {
                ("_Bool", u8::from(usage.named_by_driver.contains(&("inode".into(), "i_rdev".into()))).to_string())
            }
            "__cverify_open_flags" => ("unsigned", self.open_flags()),
            _ => return None,
        };
        Some(format!("{ty} {name}(void) {{\nreturn {value};\n}}"))
    }

    /// Zero inputs give `O_RDWR`, which allows every call that another mode does.
    fn open_flags(&self) -> String {
        let usage = self.driver.usage;
        let tested = if usage.unmasked_flags == 0 { usage.flag_masks } else { u32::MAX };
        let reads_mode = usage.named_by_driver.contains(&("file".into(), "f_mode".into()));
        let bits = if reads_mode || tested & O_ACCMODE != 0 { tested | O_ACCMODE } else { tested };
        if bits.count_ones() > FEW_FLAGS {
            return "2 ^ __VERIFIER_nondet_uint()".into();
        }
        let bits = (0..u32::BITS).map(|bit| bits & 1 << bit).filter(|bit| *bit != 0);
        bits.fold("2".into(), |flags, bit| format!("{flags} ^ (cverify_maybe() ? {bit}u : 0)"))
    }
}
