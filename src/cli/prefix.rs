//! `cuclang prefix`

use super::{Context, print};
use crate::base::error::Result;

pub fn run(context: &Context) -> Result<()> {
    print(format_args!("{}\n", context.toolchain()?.root.display()))
}
