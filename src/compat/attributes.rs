//! The attributes that NVIDIA's `crt/host_defines.h` has macros for. Clang drops those that it does not know.

/// Each has nvcc's effect, in clang itself or by a fix, or only marks NVIDIA's own declarations.
#[rustfmt::skip]
const KNOWN: &[&str] = &[
    "__align__", "__annotate__", "__builtin_align__", "__cluster_dims__", "__constant__", "__cudart_builtin__",
    "__device__", "__device_builtin__", "__device_builtin_surface_type__", "__device_builtin_texture_type__",
    "__forceinline__", "__global__", "__grid_constant__", "__host__", "__inline_hint__", "__launch_bounds__",
    "__location__", "__managed__", "__maxnreg__", "__no_return__", "__noinline__", "__nv_pure__", "__shared__",
];

/// Source that makes an error of each use of any other, whichever release added it.
pub fn refuse_unknown(host_defines: &str) -> String {
    let text = host_defines.replace("\\\n", " ");
    let attribute = |line: &str| {
        let definition =
            line.trim_start().strip_prefix('#')?.trim_start().strip_prefix("define")?.trim_start();
        let (name, body) = definition.split_at(definition.find([' ', '\t', '('])?);
        let is_attribute =
            ["__attribute__", "__annotate__", "__location__"].iter().any(|it| body.contains(it));
        (is_attribute && !KNOWN.contains(&name)).then(|| name.to_owned())
    };
    let names: std::collections::BTreeSet<_> = text.lines().filter_map(attribute).collect();
    let refusal =
        |name| format!("#undef {name}\n#define {name} _Pragma(\"GCC error \\\"clang has no {name}\\\"\")\n");
    names.into_iter().map(refusal).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_new_attribute_is_refused() {
        let header = "#define __host__ \\\n __location__(host)\n# define __new__(n) \\\n __attribute__((new(n)))\n#define __x__ 1";
        let refused = super::refuse_unknown(header);
        assert!(refused.starts_with("#undef __new__\n") && refused.lines().count() == 2, "{refused}");
    }
}
