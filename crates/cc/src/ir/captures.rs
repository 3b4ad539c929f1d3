//! What each lambda captures, as a module's debug information tells it.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;

use super::Module;
use super::lexer::{Kind, Token, lex, list};

/// For a file and a line, the captures of each instance of a lambda there.
pub type Captures = BTreeMap<(PathBuf, usize), Vec<Vec<String>>>;

pub fn captures(module: &Module) -> Captures {
    let nodes: HashMap<_, _> = module
        .items
        .iter()
        .filter(|item| item.starts_with('!'))
        .filter_map(|item| item.split_once(" = "))
        .collect();
    let node = |name: Token| Some(lex(nodes.get(name.text)?));
    let lambda = |text: &str| {
        let closure = lex(text);
        field(&closure, "name").is_none().then_some(())?;
        let file = node(field(&closure, "file")?)?;
        let path = PathBuf::from(field(&file, "directory")?.bare()).join(field(&file, "filename")?.bare());
        let members =
            node(field(&closure, "elements")?)?.into_iter().filter(|token| token.kind == Kind::Metadata);
        let members =
            members.filter_map(node).filter(|it| field(it, "tag").is_some_and(|tag| tag == "DW_TAG_member"));
        let names =
            members.map(|member| Some(field(&member, "name")?.bare().to_owned())).collect::<Option<_>>()?;
        Some(((path, field(&closure, "line")?.text.parse().ok()?), names))
    };
    let mut captures = Captures::new();
    for (place, names) in
        nodes.values().filter(|text| text.contains("DW_TAG_class_type")).filter_map(|text| lambda(text))
    {
        captures.entry(place).or_default().push(names);
    }
    captures.values_mut().for_each(|instances| instances.sort());
    captures
}

fn field<'a>(node: &[Token<'a>], name: &str) -> Option<Token<'a>> {
    let (fields, _) = list(&node[node.iter().position(|token| *token == "(")?..])?;
    fields.into_iter().find(|field| field[0] == name)?.get(2).copied()
}
