//! Each repair, with the error that calls for it.

use std::collections::BTreeSet;
use std::ops::Range;

use super::Edit;
use super::source::Site;

pub struct Rule {
    /// Part of clang's message.
    pub error: &'static str,
    pub what: &'static str,
    /// Is tried where the error points, and where each of its notes does.
    pub repair: fn(&Site) -> Option<Vec<Edit>>,
    pub is_for_host: bool,
    /// It defines what the error names, so a second declaration would become another variable.
    pub is_for_one_place: bool,
}

const fn rule(error: &'static str, what: &'static str, repair: fn(&Site) -> Option<Vec<Edit>>) -> Rule {
    Rule { error, what, repair, is_for_host: false, is_for_one_place: false }
}

/// What an emptied body calls.
pub const DEVICE_ONLY: &str = "__cuclang_device_only";

/// Of those that fit an error, the first that finds something to do is used.
pub const RULES: &[Rule] = &[
    rule("expected expression", "closed up the chevrons of a launch", close_chevrons),
    rule("expected expression", "wrote the #pragma in a macro as _Pragma", quote_pragma),
    rule("invalid % escape in inline assembly", "doubled a % in assembly", double_percent),
    rule("expected ')'", "put a comma between operands of assembly", separate_operands),
    rule("invalid input constraint 'C'", "passed a string into assembly", pass_string),
    rule("__cuda_builtin_", "copied a built-in variable as the vector that it is", copy_builtin),
    Rule {
        is_for_one_place: true,
        ..rule("cannot be 'extern'", "made a sized extern __shared__ variable a definition", define_shared)
    },
    rule(
        "initialization is not supported for __shared__",
        "left a __shared__ variable unconstructed",
        skip_constructor,
    ),
    rule("'=' is ambiguous (with operand types", "named the type of empty braces", name_braces),
    rule("'template' keyword", "added the keyword template", add_template),
    rule("overloaded function could not be resolved", "added the keyword template", add_template_after_class),
    rule("member function must be called", "added the keyword template", add_template_to_member),
    rule("from dependent base class", "named a member of a base class with this->", add_this),
    rule("non-literal type", "made a constexpr function that cannot be constant inline", drop_constexpr),
    rule("missing 'typename' prior to", "added the keyword typename", add_typename),
    rule("constant expression", "named a static member by its class", avoid_this),
    rule("to follow '#pragma unroll'", "dropped an unroll pragma that has no loop", drop_unroll),
    rule("directives '#pragma unroll", "dropped the first of two unroll pragmas", drop_earlier_unroll),
    rule("cannot overload __", "gave a function the attributes of all its declarations", merge_attributes),
    Rule {
        is_for_host: true,
        ..rule("[-Werror,", "kept the host's warnings out of a device function", silence_device_function)
    },
    Rule {
        is_for_host: true,
        ..rule("", "left a device function's body out of the host's pass", empty_device_function)
    },
];

/// What nvcc allows and no repair covers, by part of clang's message.
pub const ADVICE: &[(&str, &str)] = &[
    ("cannot overload __", "nvcc merges the attributes of a function's declarations; repeat them on each"),
    (
        "__host__ function '<deduction guide",
        "nvcc takes any deduction guide in device code; mark it __host__ __device__, or use LLVM 22",
    ),
    ("reference to __global__ function", "to launch from a kernel, use -rdc=true with LLVM 22 or later"),
    (
        "an attribute list cannot appear here",
        "nvcc takes alignas and [[...]] after __device__ or __shared__; put them first, or use LLVM 21",
    ),
    (
        "initialization is not supported for __shared__",
        "nvcc skips the constructor of a __shared__ variable; declare aligned bytes, and cast them",
    ),
    (
        "in __host__ __device__ function",
        "nvcc only warns of such a call; guard it with `#ifdef __CUDA_ARCH__`, or mark what it calls",
    ),
    (
        "cannot be 'extern'",
        "nvcc takes a sized extern __shared__ variable for a definition; define it once, outside any function",
    ),
    ("non-literal type", "nvcc does not check this in templates; drop `constexpr` from the function"),
];

/// `k << <1, 1 >> > (x)`
fn close_chevrons(site: &Site) -> Option<Vec<Edit>> {
    let open = site.at.checked_sub(2).filter(|&open| site.spells(open, &["<", "<", "<"]))?;
    let close = (open..site.tokens.len())
        .take_while(|&it| site.word(it) != ";")
        .find(|&it| site.spells(it, &[">", ">", ">", "("]))?;
    let closed = |first: usize| {
        let span = site.span(first..first + 3);
        let blanks = String::from_utf8_lossy(&site.text[span.clone()]).replace(site.word(first), "");
        (span, site.word(first).repeat(3) + &blanks)
    };
    Some(vec![closed(open), closed(close)])
}

/// `#define UNROLL #pragma unroll`, which works where preprocessed text is read again.
fn quote_pragma(site: &Site) -> Option<Vec<Edit>> {
    let start = site.tokens[site.at].span.start;
    let end = start + memchr::memchr(b'\n', &site.text[start..])?;
    let last = site.tokens[site.at..].iter().take_while(|token| token.span.end <= end).last()?;
    let is_whole_body = site.before(site.at, 2) == "define" && site.spells(site.at, &["#", "pragma"]);
    let words =
        str::from_utf8(site.text.get(site.tokens.get(site.at + 2)?.span.start..last.span.end)?).ok()?;
    let is_one_line = !site.text[start..end].contains(&b'\\');
    (is_whole_body && is_one_line).then(|| vec![(start..last.span.end, format!("_Pragma({words:?})"))])
}

/// nvcc leaves a `%` alone unless a number follows it.
fn double_percent(site: &Site) -> Option<Vec<Edit>> {
    let literals = site.tokens[site.at..].iter().take_while(|token| token.text.starts_with('"'));
    let mut edits = Vec::new();
    for literal in literals {
        let mut offset = literal.span.start;
        for piece in literal.text.split("%%") {
            let names = piece.match_indices('%').filter(|(at, _)| {
                matches!(piece.as_bytes()[at + 1..], [first, second, ..] if (first.is_ascii_alphabetic() || first == b'_') && !second.is_ascii_digit() && second != b'[')
            });
            edits.extend(names.map(|(at, _)| (offset + at..offset + at, "%".to_owned())));
            offset += piece.len() + 2;
        }
    }
    (!edits.is_empty()).then_some(edits)
}

/// `: "=r"(a) "=r"(b)`
fn separate_operands(site: &Site) -> Option<Vec<Edit>> {
    let is_assembly = site.statement(site.at).any(|it| matches!(site.word(it), "asm" | "__asm__" | "__asm"));
    let is_operand = site.word(site.at).starts_with('"')
        && site.word(site.at + 1) == "("
        && site.before(site.at, 1) == ")";
    (is_assembly && is_operand).then(|| vec![site.insert_before(site.at, ",")])
}

/// A pass over the IR puts the string in the operand's place.
fn pass_string(site: &Site) -> Option<Vec<Edit>> {
    let constraints = site.statement(site.at).filter(|&it| site.spells(it, &["\"C\"", "("]));
    Some(constraints.map(|it| (site.span(it..it + 1), "\"X\"".into())).collect::<Vec<_>>())
        .filter(|it| !it.is_empty())
}

/// `auto t = threadIdx`
fn copy_builtin(site: &Site) -> Option<Vec<Edit>> {
    let name = site.error.split_once("__cuda_builtin_")?.1.split_once("_t")?.0;
    let is_whole =
        |&it: &usize| site.word(it) == name && site.word(it + 1) != "." && site.before(it, 1) != "&";
    let used = (site.at..site.statement(site.at).end).find(is_whole).filter(|_| site.remark == site.error)?;
    let vector = if name.ends_with("Idx") { "uint3" } else { "dim3" };
    Some(vec![(site.span(used..used + 1), format!("{name}.operator {vector}()"))])
}

/// Without relocatable code, nvcc takes such a declaration for a static definition.
fn define_shared(site: &Site) -> Option<Vec<Edit>> {
    let keyword = site
        .statement(site.at)
        .find(|&it| site.word(it) == "extern" && !site.word(it + 1).starts_with('"'))?;
    // Each instance of a device function would have a variable of its own.
    let has_instances = site.blocks().iter().any(|block| {
        let head: Vec<_> = site.statement(block.start).map(|it| site.word(it)).collect();
        head.contains(&"template") && !head.contains(&"__global__")
    });
    (!has_instances).then(|| vec![(site.span(keyword..keyword + 1), "static".into())])
}

/// `__shared__ T name[4];` becomes a type, storage for one that is never constructed, and a reference to that.
fn skip_constructor(site: &Site) -> Option<Vec<Edit>> {
    let (name, statement) = (site.word(site.at), site.statement(site.at));
    let mut depth = 0;
    let is_bound = |it| {
        depth += i32::from(site.word(it) == "[") - i32::from(site.word(it) == "]");
        depth > 0 || site.word(it) == "]"
    };
    let is_alone = site.before(site.at, 1) != ","
        && (site.at + 1..statement.end).all(is_bound)
        && site.word(statement.end) == ";";
    let is_in_function =
        site.blocks().iter().any(|block| site.statement(block.start).any(|it| site.word(it) == "("));
    let keyword = statement.clone().find(|&it| site.word(it) == "__shared__")?;
    // A type cannot carry the alignment of a variable.
    if !is_alone || !is_in_function || statement.clone().any(|it| site.word(it).contains("align")) {
        return None;
    }
    let dropped = statement.clone().filter(|&it| it == keyword || site.word(it) == "static");
    let mut edits: Vec<_> = dropped
        .map(|it| (site.span(it..it + 1), if it == keyword { "typedef" } else { "" }.to_owned()))
        .collect();
    edits.push((site.span(site.at..site.at + 1), format!("__type_of_{name}")));
    let storage = format!(
        "; __shared__ __cuclang_raw<__type_of_{name}> __raw_{name}; __type_of_{name}& {name} = __raw_{name}.__value"
    );
    edits.push(site.insert_before(statement.end, &storage));
    Some(edits)
}

/// `half2 h; h = {};`, where the other candidates take the same bits.
fn name_braces(site: &Site) -> Option<Vec<Edit>> {
    let types = ["__half", "__half2", "__nv_bfloat16", "__nv_bfloat162"];
    let name = (1..3).filter_map(|nth| site.quoted(nth)).find(|name| types.contains(name))?;
    site.spells(site.at, &["=", "{", "}"]).then(|| vec![site.insert_before(site.at + 1, name)])
}

/// `Tile<N>::plus<1>(x)`
fn add_template(site: &Site) -> Option<Vec<Edit>> {
    let name = site.quoted(1).filter(|_| site.remark == site.error)?.rsplit(':').next()?;
    let is_member = |&it: &usize| {
        site.spells(it, &[name, "<"])
            && matches!((site.before(it, 2), site.before(it, 1)), (":", ":") | ("-", ">") | (_, "."))
    };
    Some(vec![site.insert_before((site.at..site.statement(site.at).end).find(is_member)?, "template ")])
}

/// `Cast<T>::to<size>(x)`, which clang reads as two comparisons of a function.
fn add_template_after_class(site: &Site) -> Option<Vec<Edit>> {
    let mut name = (site.at..site.statement(site.at).end).take_while(|&it| site.word(it) != "(");
    let end = name.find(|&it| site.spells(it, &[">", ":", ":"]) && site.word(it + 4) == "<")?;
    (site.remark == site.error).then(|| vec![site.insert_before(end + 3, "template ")])
}

/// `member.insert<wide()>(x)`, where the member's type depends on a parameter of its class.
fn add_template_to_member(site: &Site) -> Option<Vec<Edit>> {
    let is_member = matches!((site.before(site.at, 2), site.before(site.at, 1)), ("-", ">") | (_, "."));
    let has_arguments = site.word(site.at + 1) == "<" || site.spells(site.at, &["operator", "(", ")", "<"]);
    (is_member && has_arguments && site.remark == site.error)
        .then(|| vec![site.insert_before(site.at, "template ")])
}

/// nvcc takes a variable such as a `std::vector` in a `constexpr` template, as C++23 does.
fn drop_constexpr(site: &Site) -> Option<Vec<Edit>> {
    let is_variable = site.remark == site.error && site.error.starts_with("variable of");
    let mut heads = site.blocks().into_iter().rev().flat_map(|block| site.statement(block.start));
    let keyword = heads.find(|&it| site.word(it) == "constexpr" && site.before(it, 1) != "if")?;
    let is_inline = site.statement(keyword).any(|it| site.word(it).contains("inline"));
    is_variable.then(|| vec![(site.span(keyword..keyword + 1), if is_inline { "" } else { "inline" }.into())])
}

/// nvcc looks in a base class that depends on a template's parameter, once it knows that class.
fn add_this(site: &Site) -> Option<Vec<Edit>> {
    let is_member = site.remark == site.error && site.quoted(0) == Some(site.word(site.at));
    let keyword = if site.word(site.at + 1) == "<" { "this->template " } else { "this->" };
    is_member.then(|| vec![site.insert_before(site.at, keyword)])
}

fn add_typename(site: &Site) -> Option<Vec<Edit>> {
    let is_whole_name =
        site.before(site.at, 1) != "typename" && site.before(site.at, 1) != ":" && site.remark == site.error;
    (is_whole_name && site.statement(site.at).any(|it| site.spells(it, &[":", ":"])))
        .then(|| vec![site.insert_before(site.at, "typename ")])
}

/// `if constexpr (this->wide)`, where `wide` is static.
fn avoid_this(site: &Site) -> Option<Vec<Edit>> {
    (site.remark.contains("'this' pointer") && site.spells(site.at, &["this", "-", ">"]))
        .then(|| vec![(site.span(site.at..site.at + 3), "__cuclang_class<decltype(*this)>::".into())])
}

fn drop_unroll(site: &Site) -> Option<Vec<Edit>> {
    let directive = (0..site.at).rev().take_while(|&it| site.tokens[it].is_in_directive);
    let start = directive.into_iter().find(|&it| site.spells(it, &["#", "pragma", "unroll"]))?;
    Some(vec![(site.span(start + 2..start + 3), "cuclang_unroll".into())])
}

/// The error points at the second.
fn drop_earlier_unroll(site: &Site) -> Option<Vec<Edit>> {
    let own = (0..=site.at).rev().find(|&it| site.word(it) == "#")?;
    drop_unroll(&Site { at: own, tokens: site.tokens.clone(), ..*site })
}

/// A function that is for the host in one declaration and for the device in another is for both.
fn merge_attributes(site: &Site) -> Option<Vec<Edit>> {
    let name = site.quoted(0).filter(|_| !site.error.contains("__global__"))?;
    let is_declaration = site.remark == site.error || site.remark.starts_with("previous");
    let statement =
        Some(site.statement(site.at)).filter(|_| is_declaration && name.contains(site.word(site.at)))?;
    // Before the declaration's other words, but after `public:` and each `template <...>`.
    let (mut start, mut depth) = (statement.start, 0);
    for it in statement.start..site.at {
        match site.word(it) {
            "public" | "protected" | "private" => start = it + 2,
            "<" if depth > 0 || site.before(it, 1) == "template" => depth += 1,
            ">" if depth > 0 => (depth, start) = (depth - 1, it + 1),
            _ => {}
        }
    }
    Some(vec![site.insert_before(start, "__attribute__((host, device)) ")])
}

/// The words before a function's body, if it is only for the device.
fn device_head<'a>(site: &Site<'a>, body: &Range<usize>) -> Option<BTreeSet<&'a str>> {
    let written: Vec<_> = site.statement(body.start).map(|it| site.word(it)).collect();
    let head = written.contains(&"(").then(|| site.macros.closure(written))?;
    let is_for_device = head.contains("__device__") || head.contains("__global__");
    (is_for_device && !head.contains("__host__")).then_some(head)
}

/// The warning may also be of a parameter, and so lie before the body.
fn silence_device_function(site: &Site) -> Option<Vec<Edit>> {
    let next = Site { at: site.statement(site.at).end, tokens: site.tokens.clone(), ..*site };
    let body = next.blocks().into_iter().find(|body| device_head(site, body).is_some())?;
    let start = site.statement(body.start).start;
    let pragma = |words: &str| format!("_Pragma({:?}) ", format!("clang diagnostic {words}"));
    let end = site.tokens[body.end - 1].span.end;
    let silence = pragma("push") + &pragma("ignored \"-Weverything\"");
    (site.remark == site.error).then(|| vec![site.insert_before(start, &silence), (end..end, pragma("pop"))])
}

/// nvcc's host compiler never sees the body of a function that is only for the device, nor the templates that it uses.
fn empty_device_function(site: &Site) -> Option<Vec<Edit>> {
    // The body of these can decide types and values, or what a lambda captures.
    let is_needed = |word: &&str| ["auto", "constexpr", "decltype", "]"].contains(word);
    let may_go =
        |body: &Range<usize>| device_head(site, body).is_some_and(|head| !head.iter().any(is_needed));
    let is_cause = site.remark == site.error || site.remark.starts_with("in instantiation of");
    let body = site.blocks().into_iter().find(may_go).filter(|_| is_cause)?;
    let code = (body.start + 1..body.end - 1).filter(|&it| !site.tokens[it].is_in_directive);
    let mut edits: Vec<_> =
        code.map(|it| (site.span(it..it + 1), "\n".repeat(site.word(it).matches('\n').count()))).collect();
    let pragmas = body
        .clone()
        .filter(|&it| site.before(it, 1) == "pragma" && matches!(site.word(it), "unroll" | "nounroll"));
    edits.extend(pragmas.map(|it| (site.span(it..it + 1), "cuclang_unroll".to_owned())));
    let is_empty = edits.is_empty();
    // A macro with parameters can hide `__host__`. Clang refuses this call in a function that the host may run.
    let guard = format!("__attribute__((device)) void {DEVICE_ONLY}(); {DEVICE_ONLY}(); __builtin_trap();");
    edits.push(site.insert_before(body.end - 1, &guard));
    (!is_empty).then_some(edits)
}
