//! An LLVM or CUDA that the manifest names by its address or its folder.

use std::borrow::Cow;
use std::path::PathBuf;

use itertools::Itertools;
use percent_encoding::percent_decode_str;

use super::wanted::spec;
use super::{Pick, Wanted};
use crate::base::error::{Error, Result};
use crate::base::files::check_present;
use crate::base::version::Version;
use crate::fetch::Fetcher;
use crate::fetch::recipe::Recipe;
use crate::net::source::Source;
use crate::net::without_query;
use crate::spec::lock::{Archive, Locked, WHOLE_CUDA, WHOLE_LLVM};
use crate::spec::manifest::{Origin, Request};
use crate::store::Store;
use crate::store::folder::Pin;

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
        let (Fetcher { store, network }, version) = (self.resolver.fetcher, version.to_string());
        let Origin::Url { url, sha256 } = origin else {
            return of_folder(store, name, &version, recipe);
        };
        let own_name =
            percent_decode_str(url.path().rsplit('/').next().unwrap_or_default()).decode_utf8_lossy();
        let file = format!("{sha256}/{name}-{own_name}");
        let mut earlier = self.previous.iter().flat_map(|locked| &locked.archives);
        let size = match earlier.find(|it| it.url.as_ref() == Some(url) && it.sha256 == *sha256) {
            Some(same) => same.size,
            None => {
                let address = network.addresses.mirrored(&Source::Url, &file).unwrap_or(url.clone());
                network.size(&address)?.ok_or_else(|| {
                    Error::bad_request(format!("there is nothing at {}", without_query(&address)))
                        .hint("check `url`; a private server may also say this when it gets no credentials")
                })?
            }
        };
        let archive = archive(name, &version, Source::Url, &file, Pin { sha256: *sha256, size })?;
        Ok(Archive { url: Some(url.clone()), ..archive })
    }
}

/// An entry with its folders as they are now, and those that have changed.
pub struct Repinned<'a> {
    pub locked: Cow<'a, Locked>,
    pub changed: Vec<PathBuf>,
}

/// It needs no index. A folder that is absent has nothing to say against the lock.
pub fn repin_folders<'a>(store: &Store, request: &Request, locked: &'a Locked) -> Result<Repinned<'a>> {
    let mut repinned = Repinned { locked: Cow::Borrowed(locked), changed: Vec::new() };
    for (index, archive) in
        locked.archives.iter().enumerate().filter(|(_, archive)| archive.source == Source::Folder)
    {
        let recipe = Recipe::of(archive, request, locked);
        let Some(folder) = recipe.folder.as_ref().filter(|folder| check_present(&folder.root).is_ok()) else {
            continue;
        };
        let present = of_folder(store, &archive.name, &archive.version, &recipe)?;
        if present.sha256 != archive.sha256 {
            repinned.locked.to_mut().archives[index] = present;
            repinned.changed.push(folder.root.clone());
        }
    }
    Ok(repinned)
}

fn of_folder(store: &Store, name: &str, version: &str, recipe: &Recipe) -> Result<Archive> {
    let folder = recipe.folder.as_ref().expect("the manifest names a folder");
    let survey = folder.survey(&recipe.keep)?;
    recipe.check(&folder.root.to_string_lossy(), survey.names()).map_err(|error| survey.explain(error))?;
    let pin = survey.pin(store)?;
    archive(name, version, Source::Folder, &format!("{name}-{}", pin.sha256.short()), pin)
}

fn archive(
    name: &str,
    version: &str,
    source: Source,
    file: &str,
    Pin { sha256, size }: Pin,
) -> Result<Archive> {
    let (name, version, file) = (name.parse()?, version.into(), file.parse()?);
    Ok(Archive { name, version, source, file, url: None, size, sha256, license: None })
}
