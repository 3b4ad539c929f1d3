//! An LLVM or CUDA that the manifest names by its address or its folder.

use std::path::PathBuf;

use itertools::Itertools;
use percent_encoding::percent_decode_str;

use super::wanted::spec;
use super::{Pick, Wanted};
use crate::error::{Error, Result};
use crate::folder::Pin;
use crate::lock::{Archive, Locked, WHOLE_CUDA, WHOLE_LLVM};
use crate::manifest::{Origin, Request};
use crate::net::without_query;
use crate::recipe::Recipe;
use crate::source::Source;
use crate::store::Store;
use crate::version::Version;

impl Wanted<'_> {
    pub fn own_llvm(&self) -> Result<Pick> {
        let Request { llvm, llvm_origin, .. } = self.request;
        let archives =
            vec![self.own_archive(WHOLE_LLVM, llvm, llvm_origin, &Recipe::of_llvm(self.request))?];
        Ok(Pick {
            version: llvm.clone(),
            archives,
            specs: self.llvm_libraries(llvm).into_iter().map(spec).try_collect()?,
        })
    }

    pub fn own_cuda(&self) -> Result<Pick> {
        let Request { cuda, cuda_origin, .. } = self.request;
        let archives =
            vec![self.own_archive(WHOLE_CUDA, cuda, cuda_origin, &Recipe::of_toolkit(self.request))?];
        Ok(Pick { version: cuda.clone(), archives, specs: self.libraries_of_the_channel(cuda)? })
    }

    fn own_archive(
        &self,
        name: &str,
        version: &Version,
        origin: &Origin,
        recipe: &Recipe,
    ) -> Result<Archive> {
        let fetcher = self.resolver.fetcher;
        let (source, file, url, Pin { sha256, size }) = match origin {
            Origin::Url { url, sha256 } => {
                let own_name =
                    percent_decode_str(url.path().rsplit('/').next().unwrap_or_default()).decode_utf8_lossy();
                let file = format!("{sha256}/{name}-{own_name}");
                let address = fetcher.network.addresses.mirrored(&Source::Url, &file).unwrap_or(url.clone());
                let size = fetcher.network.size(&address)?.ok_or_else(|| {
                    Error::bad_request(format!("there is nothing at {}", without_query(&address)))
                        .hint("check `url`; a private server may also say this when it gets no credentials")
                })?;
                (Source::Url, file, Some(url.clone()), Pin { sha256: *sha256, size })
            }
            _ => {
                let pin = pin(fetcher.store, recipe)?;
                (Source::Folder, format!("{name}-{}", pin.sha256.short()), None, pin)
            }
        };
        let version = version.to_string();
        Ok(Archive {
            name: name.parse()?,
            version,
            source,
            file: file.parse()?,
            url,
            size,
            sha256,
            license: None,
        })
    }
}

/// A folder that no longer holds what was locked. One that is absent has nothing to say against the lock.
pub fn changed_folder(store: &Store, request: &Request, locked: &Locked) -> Result<Option<PathBuf>> {
    for archive in locked.archives.iter().filter(|archive| archive.source == Source::Folder) {
        let recipe = Recipe::of(archive, request, locked);
        if let Some(folder) = recipe.folder.as_ref().filter(|folder| folder.root.exists())
            && pin(store, &recipe)?.sha256 != archive.sha256
        {
            return Ok(Some(folder.root.clone()));
        }
    }
    Ok(None)
}

fn pin(store: &Store, recipe: &Recipe) -> Result<Pin> {
    let folder = recipe.folder.as_ref().expect("the manifest names a folder");
    let name = folder.root.to_string_lossy();
    if !folder.root.exists() {
        return Err(
            Error::bad_request(format!("{name} does not exist")).hint("correct `path` in the manifest")
        );
    }
    let survey =
        folder.survey(&recipe.keep).map_err(|error| error.context(format!("could not read {name}")))?;
    recipe.check(&name, survey.names())?;
    survey.pin(store)
}
