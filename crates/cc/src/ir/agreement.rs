//! Compares what the host's pass says of kernels and device variables with what the device's passes made.

use std::collections::{BTreeMap, HashMap};

use super::Module;
use super::lexer::{Kind, Token, lex};
use super::module::{head, name_of, parameters};
use super::registration::Registered;
use super::types::{Type, Types};
use crate::sm::Sm;

pub struct Disagreement {
    pub text: String,
    /// It lies in what a lambda captures.
    pub is_of_captures: bool,
}

struct Side<'a> {
    module: &'a Module,
    globals: HashMap<&'a str, usize>,
    types: Types,
}

/// A kernel's parameter, if the IR tells its type, with its alignment if that is given too.
type Parameter = Option<(Type, Option<u64>)>;

/// The numbers of the lambdas in a name, and the name.
type Numbered = (Vec<u32>, String);

/// Lambdas are numbered in the order that a pass meets them, so one that only some passes see
/// shifts the names of kernels that take later ones. The order stays the same, so the device's
/// kernels can be given the host's names.
pub fn match_lambdas(host: &[Registered], device: &mut Module) {
    let mut families: BTreeMap<String, [Vec<Numbered>; 2]> = BTreeMap::new();
    let hosts = host.iter().filter(|entry| entry.is_kernel && entry.device.contains("Ul"));
    for entry in hosts {
        let (family, numbers) = without_numbers(&entry.device);
        families.entry(family).or_default()[0].push((numbers, entry.device.clone()));
    }
    if families.is_empty() {
        return;
    }
    for name in
        device.globals().keys().map(|name| name[1..].trim_matches('"')).filter(|name| name.contains("Ul"))
    {
        let (family, numbers) = without_numbers(name);
        families.entry(family).and_modify(|sides| sides[1].push((numbers, name.to_owned())));
    }
    let mut names = HashMap::new();
    for [mut hosts, mut devices] in
        families.into_values().filter(|[hosts, devices]| hosts.len() == devices.len())
    {
        hosts.sort();
        devices.sort();
        names.extend(
            devices.into_iter().zip(hosts).map(|(old, new)| (old.1, new.1)).filter(|(old, new)| old != new),
        );
    }
    if !names.is_empty() {
        device.edit_tokens("Ul", |token| {
            let name =
                matches!(token.kind, Kind::Global | Kind::Comdat).then(|| names.get(token.bare()))??;
            Some(format!("{}\"{name}\"", &token.text[..1]))
        });
    }
}

/// In relocatable code clang renames a static variable once it sees that the host uses it. Kernels
/// that it has compiled by then keep the first name, which nothing defines.
pub fn match_statics(device: &mut Module) {
    let renamed = device.items.iter().filter(|item| item.starts_with('@') && item.contains("__static__"));
    let names = renamed.filter_map(|item| name_of(item)).map(|name| name.text.to_owned());
    for new in names.collect::<Vec<_>>() {
        if let Some((old, _)) = new.split_once("__static__") {
            device.items.retain(|item| !item.starts_with(&format!("{old} = external ")));
            device.edit_tokens(old, |token| (token == old).then(|| new.clone()));
        }
    }
}

/// A lambda's name ends in `E_` for the first, and in `E0_`, `E1_` and so on for the next.
fn without_numbers(name: &str) -> (String, Vec<u32>) {
    let (mut family, mut numbers) = (String::new(), Vec::new());
    for piece in name.split_inclusive('_') {
        let stem = piece.trim_end_matches('_').trim_end_matches(|c: char| c.is_ascii_digit());
        if stem.ends_with('E') && piece.ends_with('_') {
            numbers.push(
                piece[stem.len()..piece.len() - 1].parse().map_or(0, |number: u32| number.saturating_add(1)),
            );
            family.extend([stem, "_"]);
        } else {
            family.push_str(piece);
        }
    }
    (family, numbers)
}

/// A kernel may be left out for some architectures, but not for all.
pub fn compare(host: &Module, entries: &[Registered], devices: &[(Sm, Module)]) -> Result<(), Disagreement> {
    let host = Side::of(host);
    let devices: Vec<_> = devices.iter().map(|(sm, module)| (sm, Side::of(module))).collect();
    for entry in entries {
        let fail = |text: String, is_of_captures| {
            let kind = if entry.is_kernel { "kernel" } else { "variable" };
            Err(Disagreement {
                text: format!(
                    "host and device code disagree on the {kind} {}: {text}",
                    readable(&entry.device)
                ),
                is_of_captures,
            })
        };
        let found: Vec<_> =
            devices.iter().filter_map(|(sm, side)| Some((sm, side, side.item(&entry.device)?))).collect();
        if found.is_empty() && !entry.is_external {
            return fail(
                "only the host has it. It, and the code that uses it, must not depend on __CUDA_ARCH__"
                    .into(),
                false,
            );
        }
        for (sm, device, item) in found {
            let (ours, theirs) = match entry.is_kernel {
                true => (host.stub_parameters(&entry.host), kernel_parameters(item)),
                false => (vec![host.item(&entry.host[1..]).and_then(variable)], vec![variable(item)]),
            };
            if ours.len() != theirs.len() {
                return fail(
                    format!("it has {} parameters on the host and {} for sm_{sm}", ours.len(), theirs.len()),
                    false,
                );
            }
            for (number, pair) in ours.into_iter().zip(theirs).enumerate() {
                let (Some(ours), Some(theirs)) = pair else { continue };
                if let Some((how, is_of_captures)) = difference((&host.types, ours), (&device.types, theirs))
                {
                    let what =
                        if entry.is_kernel { format!("parameter {}", number + 1) } else { "it".into() };
                    return fail(format!("{what} {how} for sm_{sm}"), is_of_captures);
                }
            }
        }
    }
    devices.iter().try_for_each(|(_, device)| compare_long_doubles(&host.types, &device.types))
}

/// On the device clang gives `long double` 8 bytes, where the host and nvcc give it 16.
fn compare_long_doubles(host: &Types, device: &Types) -> Result<(), Disagreement> {
    let scalars = |types: &Types, name: &str| {
        let (fields, _) = types.fields(&Type::Named(name.into()))?;
        let texts = fields.iter().map(Type::to_string).filter(|text| !text.ends_with("x i8]"));
        Some(texts.collect::<Vec<_>>().join(","))
    };
    // Those with quoted names are in namespaces, and mostly templates, whose instances all have one name.
    let differs = |name: &&str| {
        let ours = scalars(host, name).filter(|_| !name.contains('"') && !name.contains(".anon"));
        ours.map(|ours| ours.replace("x86_fp80", "double")) == scalars(device, name).or(Some(String::new()))
    };
    match host.holding("x86_fp80").filter(differs).min() {
        None => Ok(()),
        Some(name) => Err(Disagreement {
            text: format!(
                "host and device code disagree on the layout of {}: it holds a long double; use double",
                name[1..].replacen('.', " ", 1)
            ),
            is_of_captures: false,
        }),
    }
}

/// How two types differ, and whether in what a lambda captures.
fn difference(
    ours: (&Types, (Type, Option<u64>)),
    theirs: (&Types, (Type, Option<u64>)),
) -> Option<(String, bool)> {
    let ((host, (ours, our_align)), (device, (theirs, their_align))) = (ours, theirs);
    if host.captures_differ(&ours, device, &theirs) {
        return Some(("holds a lambda that captures other variables on the host than".into(), true));
    }
    let (our_size, their_size) = (host.layout(&ours).ok()?.size, device.layout(&theirs).ok()?.size);
    if our_size != their_size {
        return Some((format!("has {our_size} bytes on the host and {their_size}"), false));
    }
    // The host aligns what it passes on the stack to at least 8 bytes.
    let (our_align, their_align) = (our_align?, their_align?);
    (our_align.max(8) != their_align.max(8))
        .then(|| (format!("is aligned to {our_align} bytes on the host and {their_align}"), false))
}

impl<'a> Side<'a> {
    fn of(module: &'a Module) -> Self {
        Self { module, globals: module.globals(), types: Types::of(module) }
    }

    fn item(&self, name: &str) -> Option<&'a str> {
        let place =
            self.globals.get(&*format!("@{name}")).or_else(|| self.globals.get(&*format!("@\"{name}\"")))?;
        Some(&self.module.items[*place])
    }

    /// A stub's own parameters follow the host's calling convention. But it launches with an array
    /// of pointers to their values, each of which is on its stack.
    fn stub_parameters(&self, stub: &str) -> Vec<Parameter> {
        let lines: Vec<_> = self.item(&stub[1..]).unwrap_or_default().lines().map(lex).collect();
        let passed = lines.first().and_then(|signature| parameters(signature)).unwrap_or_default();
        let mut values: HashMap<_, _> =
            passed.iter().filter_map(|it| Some((it.last()?.text, after("byval", it)))).collect();
        let (mut array, mut slots, mut found) = ("", Vec::new(), Vec::new());
        for line in &lines {
            match &line.iter().map(|token| token.text).collect::<Vec<_>>()[..] {
                [name, "=", "alloca", "ptr", ",", "i32" | "i64", ..] => array = name,
                [name, "=", "alloca", ..] => drop(values.insert(name, after("alloca", line))),
                [name, "=", "getelementptr", "ptr", ",", "ptr", base, ..] if *base == array => {
                    slots.push(*name)
                }
                ["store", "ptr", value, ",", "ptr", slot, ..] if slots.contains(slot) => {
                    found.push(values.get(value).cloned().flatten())
                }
                _ => {}
            }
        }
        found
    }
}

fn kernel_parameters(kernel: &str) -> Vec<Parameter> {
    let signature = lex(head(kernel));
    let parameter =
        |tokens: &[Token]| after("byval", tokens).or_else(|| Some((Type::parse(tokens)?.0, None)));
    parameters(&signature).unwrap_or_default().into_iter().map(parameter).collect()
}

/// An array of unknown size has no type to compare.
fn variable(item: &str) -> Parameter {
    let tokens = lex(head(item));
    let (kind, _) = after("global", &tokens).or_else(|| after("constant", &tokens))?;
    (!matches!(kind, Type::Array(0, _))).then_some((kind, None))
}

/// The type that follows a keyword, and the alignment that follows that.
fn after(keyword: &str, tokens: &[Token]) -> Parameter {
    let rest = &tokens[tokens.iter().position(|token| *token == keyword)? + 1..];
    let (kind, rest) = Type::parse(rest.get(usize::from(*rest.first()? == "(")..)?)?;
    Some((kind, rest.windows(2).find(|it| it[0] == "align").and_then(|it| it[1].text.parse().ok())))
}

fn readable(name: &str) -> String {
    let name =
        name.split("__intern__").next().and_then(|name| name.split("__static__").next()).unwrap_or(name);
    let demangled = cpp_demangle::Symbol::new(name)
        .ok()
        .filter(|_| name.starts_with("_Z"))
        .and_then(|symbol| symbol.demangle().ok());
    format!("`{}`", demangled.as_deref().unwrap_or(name))
}

#[cfg(test)]
mod tests {
    #[test]
    fn lambdas_of_one_function_are_one_family() {
        let [first, third] = ["_Z1kIZ4mainEUlvE_EvT_", "_Z1kIZ4mainEUlvE1_EvT_"].map(super::without_numbers);
        assert_eq!((first.0, first.1, third.1), (third.0, vec![0], vec![2]));
    }
}
