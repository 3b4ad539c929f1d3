//! What a toolchain is to be, before it has files.

use std::collections::BTreeSet;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::arch::Arch;
use crate::compat::{Needs, Verdict};
use crate::digest::Digest;
use crate::lock::Locked;
use crate::manifest::Request;
use crate::version::Version;

/// Everything that decides a toolchain's files.
pub struct Plan<'a> {
    pub request: &'a Request,
    pub locked: &'a Locked,
    pub verdict: Verdict,
}

/// What a toolchain says of itself.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Description {
    pub key: String,
    pub llvm: Version,
    pub cuda: Version,
    pub archs: BTreeSet<Arch>,
    /// The CUDA release whose PTX version it emits.
    pub ptx_of: Version,
    pub fixes: Vec<String>,
}

impl Description {
    pub fn needs(&self) -> Needs<'_> {
        Needs { cuda: &self.cuda, archs: &self.archs, ptx_of: &self.ptx_of }
    }
}

impl Plan<'_> {
    pub fn describe(&self) -> Description {
        let fixes = self.verdict.fixes.iter().map(|fix| fix.name.to_owned()).collect_vec();
        let inputs = (env!("CUCLANG_FINGERPRINT"), self.locked, &self.request.archs, &fixes);
        Description {
            key: Digest::of(&inputs).short(),
            llvm: self.locked.llvm.clone(),
            cuda: self.locked.cuda.clone(),
            archs: self.request.archs.clone(),
            ptx_of: self.verdict.ptx_of.clone(),
            fixes,
        }
    }
}
