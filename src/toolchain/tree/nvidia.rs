//! What cuclang adds to a toolchain whose compiler is NVIDIA's own nvcc, with GCC for the host.

use super::{Content, Plan, Tree};
use crate::base::error::{Error, Result};
use crate::fetch::recipe::NVCC_FILES;

pub fn add(tree: &mut Tree, plan: &Plan) -> Result<()> {
    if let Some(missing) = NVCC_FILES.iter().find(|path| !tree.contains(path)) {
        return Err(Error::bad_request(format!("this CUDA has no {missing}"))
            .hint("`--compiler nvidia` needs a whole toolkit"));
    }
    let triple = plan.locked.platform.triple();
    // nvcc looks for these beside itself first, so the host's GCC is never used.
    for (name, program) in [("gcc", "gcc"), ("cc", "gcc"), ("g++", "g++"), ("c++", "g++")] {
        if !tree.contains(&format!("bin/{name}")) {
            tree.add_own(&format!("bin/{name}"), Content::Link(format!("{triple}-{program}")))?;
        }
    }
    Ok(())
}
