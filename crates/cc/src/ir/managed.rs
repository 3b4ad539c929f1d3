//! `__managed__` variables, which the forced header marks.
//!
//! The runtime puts each where both sides can reach it. So the host's code must ask for its
//! address, wherever the front end has written that of its stand-in.

use std::collections::BTreeMap;

use super::attributes::annotations;
use super::lexer::{Kind, Token, lex, list, splice, tokens};
use super::module::{head, name_of};
use super::{Device, Module};
use crate::error::Result;

/// Begins a line of PTX that names such a variable.
pub const MANAGED: &str = ".cuclang.managed ";
const SECTION: &str = ", section \"cuclang.managed\"";
const CONVERSIONS: [&str; 4] = ["getelementptr", "ptrtoint", "inttoptr", "trunc"];
const ARITHMETIC: [&str; 4] = ["add", "sub", "mul", "xor"];
const HANDLE: &str = "@cuclang.handle";

pub fn mark_on_device(module: &mut Module, _: &Device) {
    let managed = annotations(module).into_iter().filter(|annotation| annotation.name == "cuclang.managed");
    let names = managed.filter_map(|annotation| name_of(&module.items[annotation.place]));
    let declared =
        module.items.iter().filter(|item| item.starts_with('@') && item.contains(" = external protected "));
    let names = names.chain(declared.filter_map(|item| name_of(item)));
    let marks: Vec<_> = names.map(|name| format!("module asm \"{MANAGED}{}\"\n", name.bare())).collect();
    module.items.extend(marks);
}

pub fn reach_from_host(module: &mut Module) -> Result<()> {
    // Each variable's name, and that of the function which gives its address.
    let (mut getters, mut additions) = (BTreeMap::new(), Vec::new());
    module.edit(SECTION, |item| {
        let name = name_of(item)?;
        let getter = format!("@\"{}.managed\"", name.bare());
        additions.push(getter_for(item, &getter, name.bare()));
        getters.insert(name.text.to_owned(), getter);
        Some(item.replace(SECTION, ""))
    });
    if getters.is_empty() {
        return Ok(());
    }
    let mut hoister = Hoister { getters, count: 0, instructions: String::new() };
    module.items.retain(|item| !item.starts_with("declare void @__cudaRegisterManagedVar("));
    for item in module
        .items
        .iter_mut()
        .filter(|item| hoister.getters.keys().any(|name| item.contains(name)))
        .collect::<Vec<_>>()
    {
        if item.starts_with("define internal void @__cuda_register_globals") {
            *item = item
                .split_inclusive('\n')
                .map(|line| hoister.registration(line).unwrap_or(line.into()))
                .collect();
        } else if item.starts_with("define ") {
            *item = hoister.function(item);
        } else if let Some(used) = tokens(item).skip(1).find(|token| hoister.is_managed(token))
            && item.starts_with('@')
            && !item.starts_with("@llvm.")
            && !item.starts_with("@__clang_gpu_used_external ")
        {
            fail!(
                "the address of the __managed__ variable {} is not a constant; assign it in a function",
                used.bare()
            );
        }
    }
    module.items.extend(additions);
    module.items.push(format!("{HANDLE} = internal global ptr null\n"));
    module.declare(
        [
            "declare i8 @__cudaInitModule(ptr)\n",
            "declare void @__cudaRegisterManagedVar(ptr, ptr, ptr, ptr, i32, i64, i32, i32)\n",
        ]
        .map(String::from),
    );
    Ok(())
}

/// The runtime fills in the address when it loads the module, which it puts off until it is asked.
fn getter_for(variable: &str, getter: &str, name: &str) -> String {
    let linkage = match lex(head(variable)).get(2).map(|token| token.text) {
        Some("external") => return format!("declare ptr {getter}()\n"),
        Some("internal") => "internal",
        _ => "weak",
    };
    format!(
        "@\"{name}.address\" = internal global ptr null
define {linkage} ptr {getter}() nounwind {{
  %known = load ptr, ptr @\"{name}.address\"
  %is_unset = icmp eq ptr %known, null
  br i1 %is_unset, label %load, label %done
load:
  %handle = load ptr, ptr {HANDLE}
  %loaded = call i8 @__cudaInitModule(ptr %handle)
  br label %done
done:
  %address = load ptr, ptr @\"{name}.address\"
  ret ptr %address
}}\n"
    )
}

/// Turns the constant expressions that hold such a variable into instructions.
struct Hoister {
    getters: BTreeMap<String, String>,
    count: usize,
    instructions: String,
}

impl Hoister {
    fn is_managed(&self, token: &Token) -> bool {
        token.kind == Kind::Global && self.getters.contains_key(token.text)
    }

    fn registration(&self, line: &str) -> Option<String> {
        let tokens = lex(line);
        let (callee, variable) = (
            tokens.iter().find(|it| **it == "@__cudaRegisterVar")?,
            tokens.iter().find(|it| self.is_managed(it))?,
        );
        let edits = [
            (callee.span(), "@__cudaRegisterManagedVar".into()),
            (variable.span(), format!("@\"{}.address\"", variable.bare())),
        ];
        Some(format!("  store ptr %0, ptr {HANDLE}\n{}", splice(line, edits)))
    }

    fn function(&mut self, function: &str) -> String {
        let (mut lines, mut first) = (Vec::new(), String::new());
        for line in function.split_inclusive('\n') {
            let edited = self.hoist(line);
            // Nothing may stand before a phi in its block.
            let instructions = std::mem::take(&mut self.instructions);
            if line.contains(" = phi ") {
                first += &instructions
            } else {
                lines.push(instructions)
            }
            lines.push(edited);
        }
        let mut function = lines.concat();
        function.insert_str(function.find("\n  ").map_or(0, |end| end + 1), &first);
        function
    }

    /// The text with new values in the place of those expressions.
    fn hoist(&mut self, text: &str) -> String {
        let (tokens, mut edits, mut place) = (lex(text), Vec::new(), 0);
        while let Some(token) = tokens.get(place) {
            place += 1;
            if self.is_managed(token) {
                edits.push((token.span(), self.value(format!("call ptr {}()", self.getters[token.text]))));
            } else if CONVERSIONS.contains(&token.text) || ARITHMETIC.contains(&token.text) {
                let open = place + tokens[place..].iter().take_while(|it| it.kind == Kind::Word).count();
                let Some((_, rest)) = list(&tokens[open..]).filter(|_| tokens[open] == "(") else { continue };
                let close = tokens.len() - rest.len() - 1;
                if tokens[open..close].iter().any(|it| self.is_managed(it)) {
                    let mut operands = self.hoist(&text[tokens[open].at + 1..tokens[close].at]);
                    if ARITHMETIC.contains(&token.text) {
                        // As an instruction it names the type once.
                        operands = operands.replacen(&format!(", {} ", tokens[open + 1].text), ", ", 1);
                    }
                    let value = self.value(format!("{}{operands}", &text[token.at..tokens[open].at]));
                    edits.push((token.at..tokens[close].at + 1, value));
                    place = close + 1;
                }
            }
        }
        splice(text, edits)
    }

    fn value(&mut self, instruction: String) -> String {
        self.count += 1;
        self.instructions += &format!("  %managed.{} = {instruction}\n", self.count);
        format!("%managed.{}", self.count)
    }
}
