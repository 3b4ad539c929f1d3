//! Keeps unions whole when device code passes or returns them by value.
//!
//! Clang describes a union to LLVM as one of its members, and LLVM does not copy that member's
//! padding, where another member may keep data. So the types that would lose bytes are replaced by
//! plain words wherever they are used as values. Memory keeps its types, so addresses and constants
//! are untouched. A use that this missed would be a type error in the back end, not a wrong program.

use std::collections::HashMap;
use std::ops::Range;

use super::lexer::{Kind, Token, lex, splice};
use super::types::{Type, Types};
use super::{Device, Module};

/// What begins a line whose first type is that of a value.
const VALUE_OPERATIONS: [&str; 10] =
    ["call", "declare", "define", "extractvalue", "invoke", "load", "musttail", "ret", "store", "tail"];

struct Rewriter {
    /// A stand-in for each lossy structure: the same fields at the same offsets, the lossy ones as words.
    twins: HashMap<String, Type>,
    /// The values taken from twins in the present function, with their types.
    extracted: HashMap<String, Type>,
}

pub fn keep_whole(module: &mut Module, _: &Device) {
    if !module.items.iter().any(|item| item.starts_with("%union.") || item.starts_with("%\"union.")) {
        return;
    }
    let mut rewriter = Rewriter { twins: twins(&Types::of(module)), extracted: HashMap::new() };
    if !rewriter.twins.is_empty() {
        module.edit_lines("%", |line| Some(splice(line, rewriter.edits(&lex(line)))));
    }
}

fn twins(types: &Types) -> HashMap<String, Type> {
    let twin = |name: &str| {
        let named = Type::Named(name.into());
        let (fields, is_packed) = types.layout(&named).ok()?.is_lossy.then(|| types.fields(&named))??;
        let field = |field: Type| {
            let layout = types.layout(&field).ok()?;
            Some(if layout.is_lossy || named.is_union() { layout.words() } else { field })
        };
        let fields = fields.into_iter().map(field).collect::<Option<_>>()?;
        Some((name.to_owned(), Type::Structure { fields, is_packed }))
    };
    types.names().filter_map(twin).collect()
}

impl Rewriter {
    fn edits(&mut self, line: &[Token]) -> Vec<(Range<usize>, String)> {
        let (result, keyword, operands) = match line {
            [result, equals, keyword, operands @ ..] if *equals == "=" => {
                (result.text, keyword.text, operands)
            }
            [keyword, operands @ ..] => ("", keyword.text, operands),
            [] => return Vec::new(),
        };
        if !VALUE_OPERATIONS.contains(&keyword) {
            return Vec::new();
        }
        if keyword == "define" {
            self.extracted.clear();
        }
        let mut edits = Vec::from_iter(
            self.stored(keyword, operands).or_else(|| self.first_type(result, keyword, operands)),
        );
        let passed = operands.windows(3).filter(|it| it[0] == "byval" && it[1] == "(");
        let end = edits.first().map_or(0, |(span, _)| span.end);
        edits.extend(passed.filter_map(|it| self.replaced(&it[2])).filter(|(span, _)| span.start >= end));
        edits
    }

    /// The new type of a stored value that was taken from a twin.
    fn stored(&self, keyword: &str, operands: &[Token]) -> Option<(Range<usize>, String)> {
        let typed =
            operands.split_first().filter(|(first, _)| **first == "volatile").map_or(operands, |it| it.1);
        let value = Type::parse(typed).filter(|_| keyword == "store")?.1.first()?;
        Some((typed[0].at..value.at, format!("{} ", self.extracted.get(value.text)?)))
    }

    fn first_type(
        &mut self,
        result: &str,
        keyword: &str,
        operands: &[Token],
    ) -> Option<(Range<usize>, String)> {
        let place = operands.iter().position(|token| token.kind != Kind::Word)?;
        if let ("extractvalue", Type::Structure { fields, .. }) =
            (keyword, self.twins.get(operands[place].text)?)
        {
            let index = operands.get(place + 3).and_then(|index| index.text.parse::<usize>().ok());
            self.extracted
                .extend(index.and_then(|index| Some((result.to_owned(), fields.get(index)?.clone()))));
        }
        self.replaced(&operands[place])
    }

    fn replaced(&self, name: &Token) -> Option<(Range<usize>, String)> {
        Some((name.span(), self.twins.get(name.text)?.to_string()))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::fuzz::{damaged, seeded};

    fn whole_unions(text: &str) -> String {
        let mut module = Module::parse(text);
        keep_whole(&mut module, &Device::default());
        module.items.concat()
    }

    const TYPES: &str = r#"%struct.A = type { ptr, i32 }
%union.U = type { %struct.A }
%union.Plain = type { double }
%"class.O<a, b>" = type <{ i8, [2 x %union.U] }>
"#;

    const USES: &str = "define %union.U @f(ptr byval(%\"class.O<a, b>\") %0, <3 x half> %1) {\n  \
        %2 = extractvalue %\"class.O<a, b>\" %0, 1\n  store [2 x %union.U] %2, ptr %3\n  ret %union.U %4\n}\n";

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn a_damaged_module_keeps_its_lines(module in damaged([TYPES, USES].concat())) {
            prop_assert_eq!(whole_unions(&module).lines().count(), module.lines().count());
        }
    }

    #[test]
    fn a_field_that_does_not_exist_is_left_for_llvm_to_refuse() {
        let rewritten = whole_unions(&format!("{TYPES}  %1 = extractvalue %union.U %0, 7"));
        assert!(rewritten.ends_with("extractvalue { [2 x i64] } %0, 7"));
    }

    #[test]
    fn values_change_and_memory_does_not() {
        let cases = [
            (
                "define %union.U @f(ptr byval(%union.U) %0) {",
                "define { [2 x i64] } @f(ptr byval({ [2 x i64] }) %0) {",
            ),
            (
                "  %1 = extractvalue %\"class.O<a, b>\" %0, 1\n  store [2 x %union.U] %1, ptr %2",
                "  %1 = extractvalue <{ i8, [4 x i64] }> %0, 1\n  store [4 x i64] %1, ptr %2",
            ),
        ];
        let untouched = [
            "  %1 = getelementptr %union.U, ptr %0, i32 0, i32 0, i32 1",
            "  %1 = load i32, ptr getelementptr (%union.U, ptr @u, i32 0, i32 0)",
            "@u = global %union.U { %struct.A zeroinitializer }",
            "declare %struct.A @f(ptr byval(%union.Plain))",
        ];
        for (before, after) in cases.into_iter().chain(untouched.map(|line| (line, line))) {
            assert_eq!(whole_unions(&format!("{TYPES}{before}")), format!("{TYPES}{after}"));
        }
    }
}
