//! GPU architectures.

use std::collections::BTreeSet;
use std::fmt;
use std::str::FromStr;

use serde_with::{DeserializeFromStr, SerializeDisplay};

use crate::base::error::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, SerializeDisplay, DeserializeFromStr)]
pub struct Arch {
    /// The compute capability without its dot: 90 for 9.0.
    pub number: u32,
    pub reach: Reach,
}

/// Which GPUs can run an architecture's code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    /// `sm_90`: that GPU and, through PTX, every later one.
    Forward,
    /// `sm_90a`: that GPU alone.
    Exact,
    /// `sm_100f`: later GPUs of the same major capability.
    Family,
}

impl Arch {
    pub const fn forward(number: u32) -> Self {
        Self { number, reach: Reach::Forward }
    }

    /// Reads one architecture, or several in the forms that CMake and PyTorch use (`8.0;9.0+PTX`).
    pub fn parse_list(text: &str) -> Result<BTreeSet<Self>> {
        let words = text.split([';', ',', ' ']).filter(|word| !word.is_empty());
        words.map(str::parse).collect()
    }

    /// Whether the machine code runs on `gpu` as it is.
    pub fn runs_on(self, gpu: Self) -> bool {
        match self.reach {
            Reach::Exact => self.number == gpu.number,
            _ => self.number / 10 == gpu.number / 10 && self.number <= gpu.number,
        }
    }

    /// Whether a driver can compile the embedded PTX for `gpu`.
    pub fn compiles_for(self, gpu: Self) -> bool {
        self.runs_on(gpu) || (self.reach == Reach::Forward && self.number <= gpu.number)
    }

    /// `90a` for `sm_90a`.
    pub fn bare(self) -> String {
        format!("{}{}", self.number, String::from_iter(self.suffix()))
    }

    pub fn suffix(self) -> Option<char> {
        match self.reach {
            Reach::Forward => None,
            Reach::Exact => Some('a'),
            Reach::Family => Some('f'),
        }
    }
}

impl FromStr for Arch {
    type Err = Error;

    // Every build holds both machine code and PTX, so spellings that ask for either mean the same.
    fn from_str(text: &str) -> Result<Self> {
        let lower = text.trim().to_lowercase();
        let mut name = lower.as_str();
        for prefix in ["sm_", "sm", "compute_"] {
            name = name.strip_prefix(prefix).unwrap_or(name);
        }
        for suffix in ["+ptx", "-real", "-virtual"] {
            name = name.strip_suffix(suffix).unwrap_or(name);
        }
        let (digits, reach) = match (name.strip_suffix('a'), name.strip_suffix('f')) {
            (Some(digits), _) => (digits, Reach::Exact),
            (_, Some(digits)) => (digits, Reach::Family),
            _ => (name, Reach::Forward),
        };
        let number = match digits.split_once('.') {
            Some((major, minor)) if minor.len() == 1 => format!("{major}{minor}").parse(),
            _ => digits.parse(),
        };
        match number {
            Ok(number @ 20..=999) => Ok(Self { number, reach }),
            _ => Err(Error::bad_request(format!("`{text}` is not a GPU architecture")).hint(
                "write it like \"sm_90\", \"9.0\" or \"sm_90a\"; `cuclang doctor` shows this machine's",
            )),
        }
    }
}

impl fmt::Display for Arch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "sm_{}", self.bare())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn arch(text: &str) -> Arch {
        text.parse().unwrap()
    }

    #[test]
    fn spellings() {
        for text in ["90", "9.0", "9.0+PTX", "compute_90", " SM_90 ", "sm90", "90-real"] {
            assert_eq!(arch(text).to_string(), "sm_90", "{text}");
        }
        assert_eq!(arch("12.0A").to_string(), "sm_120a");
        for text in ["", "9", "9.00", "sm_", "hopper", "sm_90x"] {
            assert!(text.parse::<Arch>().is_err(), "{text}");
        }
    }

    #[test]
    fn reach() {
        assert!(arch("80").runs_on(arch("86")));
        assert!(!arch("80").runs_on(arch("90")) && arch("80").compiles_for(arch("90")));
        assert!(!arch("86").compiles_for(arch("80")));
        assert!(!arch("90a").compiles_for(arch("100")));
        assert!(arch("100f").runs_on(arch("103")) && !arch("100f").compiles_for(arch("120")));
    }
}
