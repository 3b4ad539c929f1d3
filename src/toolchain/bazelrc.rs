//! A toolchain as the Bazel rules of TensorFlow, XLA and JAX take it.

use itertools::Itertools;

use super::Toolchain;
use super::environment::text;
use crate::base::error::Result;
use crate::base::platform::Platform;
use cuclang_cc::toolchain::BAZEL_VARIABLE;
use cuclang_cc::toolchain::project::STATE;
use cuclang_cc::words;

impl Toolchain {
    pub fn bazelrc(&self) -> Result<String> {
        let (root, clang) = (text(&self.root)?, text(&self.program("clang"))?);
        let cuda = &self.description.cuda;
        // There `compute_` means machine code and PTX.
        let archs = self.description.archs.iter().map(|arch| format!("compute_{}", arch.bare())).join(",");
        let present = [
            "TF_NEED_CUDA=1".to_owned(),
            format!("HERMETIC_CUDA_VERSION={cuda}.0"),
            format!("HERMETIC_CUDA_COMPUTE_CAPABILITIES={archs}"),
            format!("LOCAL_CUDA_PATH={root}"),
            format!("CLANG_CUDA_COMPILER_PATH={clang}"),
            format!("CC={clang}"),
            format!("BAZEL_COMPILER={clang}"),
            format!("TF_SYSROOT={root}/{}/sysroot", Platform::HOST.triple()),
            // Bazel refuses a dependency file that names anything outside the folders which it has seen searched.
            format!("CPLUS_INCLUDE_PATH={root}/{STATE}"),
        ];
        let key = ["action", "host_action", "repo"]
            .map(|kind| format!("build --{kind}_env={BAZEL_VARIABLE}={}\n", self.description.key));
        let older = [
            "TF_CUDA_CLANG=1".to_owned(),
            format!("TF_CUDA_VERSION={cuda}"),
            format!("TF_CUDA_COMPUTE_CAPABILITIES={archs}"),
            format!("TF_CUDA_PATHS={root}"),
            format!("CUDA_TOOLKIT_PATH={root}"),
        ];
        let line = |variable: &String| {
            format!("build {}\n", words::join([format!("--repo_env={variable}")]).display())
        };
        Ok(format!(
            "build --@local_config_cuda//:cuda_compiler=clang\n{}{}\n# For the rules from before hermetic CUDA.\n{}",
            key.concat(),
            present.iter().map(line).join(""),
            older.iter().map(line).join("")
        ))
    }
}
