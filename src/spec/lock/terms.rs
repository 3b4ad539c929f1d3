//! Whether a lock entry answers a request.

use super::{Archive, Locked, NVIDIAS_TOOLS, WHOLE_CUDA, WHOLE_LLVM};
use crate::base::version::Version;
use crate::net::source::Source;
use crate::net::without_query;
use crate::spec::manifest::{Origin, Request};

/// The parts of a request that decide its archives. Architectures do not.
pub fn terms(request: &Request) -> Vec<String> {
    let mut terms =
        vec![format!("llvm {}", request.llvm), format!("cuda {}", request.cuda), glibc_term(&request.glibc)];
    for (name, origin) in [("llvm", &request.llvm_origin), ("cuda", &request.cuda_origin)] {
        terms.extend(match origin {
            Origin::Channel => None,
            Origin::Upstream { .. } => Some(format!("{name} source upstream")),
            Origin::Url { url, .. } => Some(format!("{name} url {}", without_query(url))),
            Origin::Folder { written, .. } => Some(format!("{name} path {}", written.escape_debug())),
        });
        terms.extend(origin.sha256().map(|digest| format!("{name} sha256 {digest}")));
    }
    terms.extend(request.cudnn.iter().map(|version| format!("cudnn {version}")));
    terms.extend(request.nvcc.then(|| "nvcc".into()));
    terms.extend(request.channels.iter().map(|channel| format!("channel {channel}")));
    terms.extend(request.libstdcxx.iter().map(|version| format!("libstdcxx {version}")));
    terms.extend(request.tools.iter().map(|tool| format!("tool {}", tool.name)));
    terms.extend(request.libraries.iter().map(|library| format!("library {}", library.name)));
    terms.extend(request.packages.iter().map(|(name, constraint)| format!("package {name} {constraint}")));
    terms
}

fn glibc_term(glibc: &Version) -> String {
    format!("glibc {glibc}")
}

impl Locked {
    pub fn is_for_glibc(&self, glibc: &Version) -> bool {
        self.request.contains(&glibc_term(glibc))
    }

    /// People review manifests, and seldom locks, so a lock gets no say in where things come from.
    pub(super) fn keeps_to(&self, request: &Request) -> bool {
        let is_allowed = |archive: &Archive| match (&archive.source, &*archive.name) {
            (Source::CondaForge, _) => true,
            (channel @ Source::Channel(_), _) => request.channels.contains(channel),
            (_, WHOLE_LLVM) => comes_from(archive, &request.llvm_origin, &Source::Llvm),
            (Source::Nvidia, WHOLE_CUDA) => false,
            (Source::Nvidia, _) | (_, WHOLE_CUDA) => {
                comes_from(archive, &request.cuda_origin, &Source::Nvidia)
            }
            _ => false,
        };
        let has_cuda = self.vendor_archive(WHOLE_CUDA).or(self.vendor_archive(NVIDIAS_TOOLS)).is_some();
        self.name == request.name()
            && request.llvm.admits(&self.llvm)
            && request.cuda.admits(&self.cuda)
            && self.vendor_archive(WHOLE_LLVM).is_some() == (request.llvm_origin != Origin::Channel)
            && has_cuda == (request.cuda_origin != Origin::Channel)
            && self.archives.iter().all(is_allowed)
    }
}

fn comes_from(archive: &Archive, origin: &Origin, maker: &Source) -> bool {
    origin.sha256().is_none_or(|pin| pin == archive.sha256)
        && match origin {
            Origin::Channel => false,
            Origin::Upstream { .. } => archive.source == *maker,
            Origin::Url { url, .. } => archive.source == Source::Url && archive.url.as_ref() == Some(url),
            Origin::Folder { .. } => archive.source == Source::Folder,
        }
}
