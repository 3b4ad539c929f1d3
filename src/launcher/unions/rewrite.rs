//! Replaces the types that would lose bytes, wherever a module uses them as values.
//!
//! Memory keeps its types, so addresses and constants are untouched. A use that this missed would
//! be a type error in the second step, not a wrong program.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io;

use super::layout::{Types, is_union};

/// What begins a line whose first type is that of a value.
const VALUE_OPERATIONS: [&str; 10] =
    ["call", "declare", "define", "extractvalue", "invoke", "load", "musttail", "ret", "store", "tail"];

/// A stand-in for a structure: the same fields at the same offsets, the lossy ones as words.
struct Twin {
    fields: Vec<String>,
    is_packed: bool,
}

struct Rewriter<'a> {
    types: Types<'a>,
    /// The values taken from twins in the present function, with their types.
    extracted: BTreeMap<&'a str, String>,
}

pub fn whole_unions(module: &str) -> io::Result<Cow<'_, str>> {
    if !module.contains("union.") {
        return Ok(module.into());
    }
    let mut rewriter = Rewriter { types: Types::of(module), extracted: BTreeMap::new() };
    let mut mended = String::with_capacity(module.len());
    for line in module.split_inclusive('\n') {
        rewriter.line(line, &mut mended)?;
    }
    Ok(mended.into())
}

impl<'a> Rewriter<'a> {
    fn line(&mut self, line: &'a str, mended: &mut String) -> io::Result<()> {
        let (result, operation) = match line.split_once(" = ") {
            Some((result, operation)) if line.starts_with("  %") => (result.trim_start(), operation),
            _ => ("", line.trim_start()),
        };
        let (keyword, operands) = operation.split_once(' ').unwrap_or_default();
        if !VALUE_OPERATIONS.contains(&keyword) {
            mended.push_str(line);
            return Ok(());
        }
        if keyword == "define" {
            self.extracted.clear();
        }
        mended.push_str(&line[..line.len() - operands.len()]);
        let mut rest = self.value_type(result, keyword, operands, mended)?;
        while let Some((before, after)) = rest.split_once("byval(") {
            mended.extend([before, "byval("]);
            rest = after;
            if let Some((name, twin)) = self.twin(after)? {
                mended.push_str(&twin.name());
                rest = &after[name.len()..];
            }
        }
        mended.push_str(rest);
        Ok(())
    }

    /// Writes the operands up to the end of their first type if that changes. Returns the others.
    fn value_type(
        &mut self,
        result: &'a str,
        keyword: &str,
        operands: &'a str,
        mended: &mut String,
    ) -> io::Result<&'a str> {
        if keyword == "store"
            && let Some((typed_value, _)) = operands.split_once(", ptr ")
            && let Some((old, value)) = typed_value.rsplit_once(' ')
            && let Some(new) = self.extracted.get(value)
        {
            mended.extend([if old.starts_with("volatile ") { "volatile " } else { "" }, new]);
            return Ok(&operands[old.len()..]);
        }
        let (before, typed) = operands.split_at(operands.find(['%', '@', '(', ',', '[', '{']).unwrap_or(0));
        let Some((name, twin)) = self.twin(typed)? else { return Ok(operands) };
        if keyword == "extractvalue" {
            let index = typed[name.len()..].split(',').nth(1).and_then(|index| index.trim().parse().ok());
            let field = index.and_then(|index: usize| twin.fields.get(index));
            self.extracted.extend(field.map(|field| (result, field.clone())));
        }
        mended.extend([before, &twin.name()]);
        Ok(&typed[name.len()..])
    }

    /// The named type that `text` begins with and its twin, if it needs one.
    fn twin(&self, text: &'a str) -> io::Result<Option<(&'a str, Twin)>> {
        let end = match text.strip_prefix("%\"") {
            Some(quoted) => quoted.find('"').map(|quote| quote + "%\"\"".len()),
            None => text.find([' ', ',', ')']),
        };
        let name = &text[..end.unwrap_or(0)];
        let Some((fields, is_packed)) = self.types.fields(name).filter(|_| self.types.is_defined(name))
        else {
            return Ok(None);
        };
        if !self.types.layout(name)?.is_lossy {
            return Ok(None);
        }
        let field = |field| {
            let layout = self.types.layout(field)?;
            Ok(if layout.is_lossy || is_union(name) { layout.words() } else { field.to_owned() })
        };
        let fields = fields.into_iter().map(field).collect::<io::Result<_>>()?;
        Ok(Some((name, Twin { fields, is_packed })))
    }
}

impl Twin {
    fn name(&self) -> String {
        let (open, close) = if self.is_packed { ("<{", "}>") } else { ("{", "}") };
        format!("{open} {} {close}", self.fields.join(", "))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::base::fuzz::{damaged, seeded};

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
        fn a_damaged_module_keeps_its_lines_or_is_refused(module in damaged([TYPES, USES].concat())) {
            if let Ok(mended) = whole_unions(&module) {
                prop_assert_eq!(mended.lines().count(), module.lines().count());
            }
        }
    }

    #[test]
    fn a_field_that_does_not_exist_is_left_for_llvm_to_refuse() {
        let mended =
            whole_unions(&format!("{TYPES}  %1 = extractvalue %union.U %0, 7")).unwrap().into_owned();
        assert!(mended.ends_with("extractvalue { [2 x i64] } %0, 7"));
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
            assert_eq!(whole_unions(&format!("{TYPES}{before}")).unwrap(), format!("{TYPES}{after}"));
        }
    }
}
