//! `cuclang init`

use std::collections::BTreeSet;
use std::io::{self, Write};

use super::Context;
use crate::base::error::{Error, Result};
use crate::base::files;
use crate::base::report;
use crate::base::version::Version;
use crate::compat::Combination;
use crate::compat::gpu::Gpus;
use crate::spec::arch::Arch;
use crate::spec::manifest::{self, Origin, Request, schema};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    choice: Choice,
}

/// Versions and architectures given on the command line.
#[derive(clap::Args)]
pub struct Choice {
    /// The LLVM version [default: 22]
    #[arg(long, value_name = "V")]
    llvm: Option<Version>,
    /// The CUDA version [default: 12.9]
    #[arg(long, value_name = "V", value_parser = |text: &str| manifest::cuda_version(text, &Origin::Channel).map_err(with_advice))]
    cuda: Option<Version>,
    /// A GPU architecture, such as sm_90; may be repeated [default for init: this machine's, or sm_80]
    #[arg(long = "arch", value_name = "A", value_parser = |text: &str| Arch::parse_list(text).map_err(with_advice))]
    archs: Vec<BTreeSet<Arch>>,
}

pub fn run(context: &Context, Args { choice }: Args) -> Result<()> {
    let mut request = Request::default();
    if choice.archs.is_empty()
        && let Some(driver) = Gpus::find().driver()
    {
        request.archs = driver.gpus.iter().map(|gpu| gpu.arch).collect();
    }
    let request = choice.over(request);
    Combination::of(&request).check()?;

    let path = context.options.manifest.clone().unwrap_or(manifest::FILE_NAME.into());
    let mut file = fs_err::File::create_new(&path).map_err(|error| match error.kind() {
        io::ErrorKind::AlreadyExists => Error::new(format!("{} already exists", path.display()))
            .hint("edit it, or delete it to start again"),
        _ => error.into(),
    })?;
    file.write_all(request.starter_manifest().as_bytes())?;
    files::replace(&path.with_file_name(schema::FILE_NAME), format!("{:#}\n", schema::schema()).as_bytes())?;
    report::status("Wrote", format_args!("{}; next, run `cuclang smoke`", path.display()));
    Ok(())
}

impl Choice {
    /// `request`, with whatever was chosen in place of its own.
    pub fn over(&self, mut request: Request) -> Request {
        request.llvm = self.llvm.clone().unwrap_or(request.llvm);
        request.cuda = self.cuda.clone().unwrap_or(request.cuda);
        let archs: BTreeSet<_> = self.archs.iter().flatten().copied().collect();
        if !archs.is_empty() {
            request.archs = archs;
        }
        request
    }
}

/// clap prints only an error's headline.
fn with_advice(error: Error) -> String {
    format!("{error}; {}", error.advice().unwrap_or_default())
}
