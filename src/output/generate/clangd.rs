//! clangd's configuration file.

use itertools::Itertools;

use crate::spec::manifest::Request;

pub fn configuration(request: &Request) -> String {
    // clangd would take an option's separate value for a second file, and drop it.
    let pattern = |(name, takes_value): (String, bool)| {
        let joined = takes_value.then(|| format!("{name}=*"));
        [name].into_iter().chain(joined)
    };
    let removed = cuclang_cc::nvcc_spellings().flat_map(pattern).chunks(4);
    let removed = removed.into_iter().map(|mut line| line.join(", ")).join(",\n    ");
    let arch = request.archs.last().expect("a request has an architecture");
    format!(include_str!("clangd.yaml"), arch = arch, removed = removed)
}
