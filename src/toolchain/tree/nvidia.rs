//! What cuclang adds to a toolchain whose compiler is NVIDIA's own nvcc, with GCC for the host.

use super::{Content, Plan, Tree};
use crate::base::error::{Error, Result};
use crate::fetch::recipe::NVCC_FILES;

/// nvcc asks the first GCC on PATH for its version, and then compiles with the one beside itself.
const LAUNCHER: &[u8] = br#"#!/bin/sh
bin=${0%/*}/../bin
PATH=$bin:$PATH exec "$bin/nvcc.real" "$@"
"#;

pub fn add(tree: &mut Tree, plan: &Plan) -> Result<()> {
    if let Some(missing) = NVCC_FILES.iter().find(|path| !tree.contains(path)) {
        return Err(Error::bad_request(format!("this CUDA has no {missing}"))
            .hint("`--compiler nvidia` needs a whole toolkit"));
    }
    let real = tree.files.remove("bin/nvcc").expect("it was just found");
    tree.add("bin/nvcc.real", real.origin, real.content)?;
    tree.add_own("bin/nvcc", Content::program(LAUNCHER))?;
    let triple = plan.locked.platform.triple();
    for (name, program) in [("gcc", "gcc"), ("cc", "gcc"), ("g++", "g++"), ("c++", "g++")] {
        if !tree.contains(&format!("bin/{name}")) {
            tree.add_own(&format!("bin/{name}"), Content::Link(format!("{triple}-{program}")))?;
        }
    }
    Ok(())
}
