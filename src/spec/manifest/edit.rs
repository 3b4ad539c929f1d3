//! Adds to a manifest's text and removes from it, and leaves the rest as it was typed.

use itertools::Itertools;
use toml_edit::{Array, DocumentMut, Item, TableLike, Value};

use crate::base::error::{Error, Result};
use crate::spec::catalog::{self, Component};

const BYTE_ORDER_MARK: &str = "\u{feff}";
type Find = fn(&str) -> Result<&'static Component>;
/// Each table with a list of components, and the list's key.
const LISTS: [(&str, &str, Find); 2] =
    [("cuda", "libraries", catalog::library), ("llvm", "tools", catalog::tool)];
const COMPILERS: [&str; 2] = ["llvm", "cuda"];

/// Each addition is `NAME` or `NAME=VERSION`, or has conda's own constraint, as in `cmake>=4`.
pub fn add(text: &str, additions: &[String]) -> Result<String> {
    edited(text, additions, |document, addition| {
        let (name, rest) =
            addition.split_at(addition.find(['=', '<', '>', '!', '~']).unwrap_or(addition.len()));
        let version = rest.strip_prefix('=').filter(|bare| !bare.starts_with('=')).unwrap_or(rest).trim();
        let name = &name.trim().to_lowercase();
        match (list_of(name), COMPILERS.contains(&&**name), version.is_empty()) {
            (Some(_), _, false) => {
                return Err(Error::bad_request(format!("`{name}` takes its version from LLVM or CUDA"))
                    .hint(format!("run `cuclang add {name}`")));
            }
            (Some((owner, key, find)), ..) => {
                let (list, component) = (list(table(document, owner), key), find(name)?);
                if !list.iter().any(|item| is_named(item, component, find)) {
                    append(list, component.name);
                }
            }
            (None, true, true) => {}
            (None, true, false) => set(table(document, name), "version", version),
            (None, false, is_any) => {
                let packages = table(document, "packages");
                match key_of(packages, name) {
                    Some(_) if is_any => {}
                    key => set(packages, key.as_ref().unwrap_or(name), if is_any { "*" } else { version }),
                }
            }
        }
        Ok(())
    })
}

pub fn remove(text: &str, names: &[String]) -> Result<String> {
    edited(text, names, |document, name| {
        if let Some(packages) = document.get_mut("packages").and_then(Item::as_table_like_mut)
            && let Some(key) = key_of(packages, name)
        {
            let above = comments(packages.key(&key).and_then(|key| key.leaf_decor().prefix()));
            let next = packages.iter().map(|(it, _)| it.to_owned()).skip_while(|it| *it != key).nth(1);
            packages.remove(&key);
            // The lines above a key may be about more than that key.
            match next.and_then(|next| packages.key_mut(&next)) {
                Some(mut next) => {
                    let own = raw(next.leaf_decor().prefix());
                    next.leaf_decor_mut().set_prefix(above + &own);
                }
                None => document["packages"].as_table_mut().into_iter().for_each(|table| {
                    let own = raw(table.decor().suffix());
                    table.decor_mut().set_suffix(format!("{own}\n{above}").trim_end());
                }),
            }
            return Ok(());
        }
        let absent = || {
            Error::bad_request(format!("the manifest has no `{name}`"))
                .hint("`cuclang list` shows what is locked")
        };
        let (owner, key, find) = list_of(name).ok_or_else(absent)?;
        let (list, component) = (list(table(document, owner), key), find(name)?);
        let places: Vec<_> = (0..list.len())
            .filter(|&it| list.get(it).is_some_and(|it| is_named(it, component, find)))
            .collect();
        places.first().ok_or_else(absent)?;
        places.into_iter().rev().for_each(|place| take_out(list, place));
        Ok(())
    })
}

fn edited(
    text: &str,
    words: &[String],
    edit: impl Fn(&mut DocumentMut, &str) -> Result<()>,
) -> Result<String> {
    let body = text.trim_start_matches(BYTE_ORDER_MARK);
    let mut document: DocumentMut =
        body.replace("\r\n", "\n").parse().map_err(|error| Error::foreign(&error))?;
    words.iter().try_for_each(|word| edit(&mut document, word))?;
    // The library ends every line in the same way. Here a new one ends as the one before it does.
    let lines = body.split_inclusive('\n').filter_map(|line| line.strip_suffix('\n'));
    let mut returns =
        lines.rev().map(|line| (line.trim_end_matches('\r'), line.ends_with('\r'))).into_group_map();
    let mut has_return = body.contains("\r\n");
    let as_typed = |line| {
        has_return = returns.get_mut(line).and_then(Vec::pop).unwrap_or(has_return);
        format!("{line}{}\n", if has_return { "\r" } else { "" })
    };
    let edited = document.to_string();
    let edited = text[..text.len() - body.len()].to_owned() + &edited.lines().map(as_typed).join("");
    Ok(if body.ends_with('\n') { edited } else { edited.trim_end_matches(['\r', '\n']).into() })
}

fn list_of(name: &str) -> Option<(&'static str, &'static str, Find)> {
    LISTS.into_iter().find(|(.., find)| find(name).is_ok())
}

fn is_named(item: &Value, component: &Component, find: Find) -> bool {
    item.as_str().is_some_and(|name| find(name.trim()).is_ok_and(|found| found == component))
}

fn key_of(packages: &dyn TableLike, name: &str) -> Option<String> {
    packages.iter().map(|(key, _)| key.to_owned()).find(|key| key.trim().eq_ignore_ascii_case(name))
}

fn table<'a>(document: &'a mut DocumentMut, name: &str) -> &'a mut dyn TableLike {
    if !document.contains_key(name) {
        // The comments at the end belong to what is above them.
        let mut table = toml_edit::Table::new();
        table.decor_mut().set_prefix(raw(Some(document.trailing())) + "\n");
        document.set_trailing("");
        document.insert(name, Item::Table(table));
    }
    document[name].as_table_like_mut().expect("the manifest has been read")
}

/// A lone value becomes a list of one.
fn list<'a>(table: &'a mut dyn TableLike, key: &str) -> &'a mut Array {
    let value = table.entry(key).or_insert(toml_edit::value(Array::new())).as_value_mut();
    let value = value.expect("the manifest has been read");
    if !value.is_array() {
        replace(value, Array::from_iter([value.clone().decorated("", "")]).into());
    }
    value.as_array_mut().expect("it is one now")
}

fn set(table: &mut dyn TableLike, key: &str, text: &str) {
    match table.get_mut(key).and_then(Item::as_value_mut) {
        Some(value) => replace(value, text.into()),
        None => drop(table.insert(key, toml_edit::value(text))),
    }
}

fn replace(value: &mut Value, mut new: Value) {
    *new.decor_mut() = value.decor().clone();
    *value = new;
}

/// In a list with a line for each item, it gets a line too, and each comment stays on its own.
fn append(list: &mut Array, name: &str) {
    let before = raw(list.iter().last().and_then(|last| last.decor().prefix()));
    let Some((_, indent)) = before.rsplit_once('\n') else { return list.push(name) };
    let last = list.iter_mut().last().expect("it has a prefix");
    let after = raw(last.decor().suffix());
    last.decor_mut().set_suffix("");
    let after = after + &raw(Some(list.trailing()));
    let (comment, closing) = after.rfind('\n').map_or(("", &*after), |end| after.split_at(end));
    list.push_formatted(Value::from(name).decorated(format!("{comment}\n{indent}"), ""));
    list.set_trailing(closing);
}

/// What stands before an item holds the comment on the one before, so the next item takes it over.
fn take_out(list: &mut Array, place: usize) {
    let removed = list.remove(place);
    let (before, after) = (raw(removed.decor().prefix()), raw(removed.decor().suffix()));
    let without_own_line = |text: String| text.find('\n').map(|end| text[end..].to_owned());
    let kept = before.rfind('\n').map_or("", |end| &before[..end]);
    match list.get_mut(place) {
        Some(next) => {
            let own = without_own_line(raw(next.decor().prefix())).map(|own| format!("{kept}{own}"));
            next.decor_mut().set_prefix(own.unwrap_or(before.clone()));
        }
        None => {
            let closing = after + &raw(Some(list.trailing()));
            let line_end = if kept.contains('#') { "\n".into() } else { closing.clone() };
            list.set_trailing(format!("{kept}{}", without_own_line(closing).unwrap_or(line_end)));
        }
    }
}

fn raw(text: Option<&toml_edit::RawString>) -> String {
    text.and_then(|text| text.as_str()).unwrap_or_default().to_owned()
}

/// Without the blanks that indent what follows them.
fn comments(prefix: Option<&toml_edit::RawString>) -> String {
    raw(prefix).trim_end_matches([' ', '\t']).to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(text: &str) -> Vec<String> {
        text.split(' ').map(String::from).collect()
    }

    const TYPED: &str = "# top\n[llvm]\nversion = 22  # why\n[cuda]\nversion = 12.9\nlibraries = [\n  \"cuBLAS\", # gemm\n  # sparse\n  \"cusparse\",\n]\n[packages]\n# tools\ncmake = \"4\" # pinned\n# end\n";

    #[test]
    fn adding_and_removing_leave_the_text_as_it_was() {
        let inline = "llvm = { version = 22, tools = ['lld'] }\ncuda.version = 12.9\ncuda.libraries = ['npp']\npackages.make = '*'\n";
        let with_tools = TYPED.replace("[cuda]", "tools = [\"lld\"]\n[cuda]");
        for text in [
            format!("\u{feff}{}", with_tools.replace('\n', "\r\n")),
            with_tools.replacen('\n', "\r\n", 2),
            inline.trim_end().into(),
        ] {
            let names = words("nvtx clangd ninja");
            let added = add(&text, &names).unwrap();
            assert!(names.iter().all(|name| added.contains(name)), "{added}");
            assert_eq!(add(&added, &names).unwrap(), added);
            assert_eq!(remove(&added, &names).unwrap(), text);
        }
    }

    #[test]
    fn comments_stay_with_what_they_are_about() {
        let added = add(TYPED, &words("nvtx llvm=21 cmake>=3")).unwrap();
        let expected =
            TYPED.replace("22", "\"21\"").replace("\"4\"", "\">=3\"").replace("\n]", "\n  \"nvtx\",\n]");
        assert_eq!(added, expected);
        let removed = remove(TYPED, &words("cublas cmake")).unwrap();
        assert_eq!(
            removed,
            TYPED.replace("  \"cuBLAS\", # gemm\n", "").replace("cmake = \"4\" # pinned\n", "")
        );
    }
}
