//! Converts floating-point numbers to integers as the GPU does, also where the optimiser knows them.
//!
//! The GPU saturates at 32 or 64 bits, and narrower types take the low bits of that. To LLVM a
//! number out of range is poison. The front end is told to saturate instead, which costs seven
//! instructions where the GPU needs one, so that is kept only for what turns out to be constant.

use super::lexer::Kind;
use super::module::name_of;
use super::{Device, Module};

struct Conversion {
    /// `fptosi` or `fptoui`
    operation: &'static str,
    /// 32 or 64
    from: u32,
    to: u32,
}

pub fn convert_as_the_gpu(module: &mut Module, _: &Device) {
    let mut conversions = Vec::new();
    module.edit("@llvm.", |item| {
        let name = name_of(item).filter(|_| item.starts_with("declare "))?.bare();
        conversions.push((name.to_owned(), Conversion::of(name)?));
        Some(String::new())
    });
    let own = |name: &str| format!("@cuclang.{name}");
    for (name, _) in &conversions {
        module.edit_tokens(name, |token| {
            (token.kind == Kind::Global && token.bare() == name).then(|| own(name))
        });
    }
    module.items.extend(conversions.iter().map(|(name, conversion)| conversion.definition(&own(name))));
    module.declare(conversions.iter().flat_map(|(_, conversion)| conversion.declarations()));
}

impl Conversion {
    /// Takes the front end's intrinsics, and NVIDIA's, which older optimisers turn into plain conversions.
    fn of(intrinsic: &str) -> Option<Self> {
        let (is_signed, from, to) = match intrinsic.split('.').collect::<Vec<_>>()[..] {
            ["llvm", kind @ ("fptosi" | "fptoui"), "sat", to, from] => {
                (kind == "fptosi", from.strip_prefix('f')?.parse().ok()?, to.strip_prefix('i')?.parse().ok()?)
            }
            ["llvm", "nvvm", name, "rz"] => {
                let (from, to) = name.split_once('2')?;
                let from = [("f", 32), ("d", 64)].iter().find(|it| it.0 == from)?.1;
                let bits = [("i", 32), ("ll", 64)].iter().find(|it| it.0 == to.trim_start_matches('u'))?.1;
                (!to.starts_with('u'), from, bits)
            }
            _ => return None,
        };
        let operation = if is_signed { "fptosi" } else { "fptoui" };
        (matches!(from, 32 | 64) && to <= 128).then_some(Self { operation, from, to })
    }

    /// The type converted from, the integer type that the GPU converts to, and the two intrinsics that are used.
    fn parts(&self) -> [String; 4] {
        let (wide, from) = (format!("i{}", self.to.next_power_of_two().max(32)), self.from);
        [
            if from == 32 { "float" } else { "double" }.into(),
            wide.clone(),
            format!("@llvm.is.constant.f{from}"),
            format!("@llvm.{}.sat.{wide}.f{from}", self.operation),
        ]
    }

    fn declarations(&self) -> [String; 2] {
        let [float, wide, is_constant, saturate] = self.parts();
        [format!("declare i1 {is_constant}({float})\n"), format!("declare {wide} {saturate}({float})\n")]
    }

    fn definition(&self, name: &str) -> String {
        let ([float, wide, is_constant, saturate], Self { operation, to, .. }) = (self.parts(), self);
        // The GPU makes zero of a NaN only between 32 bits and 32. Otherwise it sets the top bit.
        let of_nan = match (self.from, self.to) {
            (32, ..=32) => 0,
            (_, ..=32) => i32::MIN.into(),
            _ => i64::MIN,
        };
        let narrow = if wide == format!("i{to}") { "bitcast" } else { "trunc" };
        format!(
            "define internal i{to} {name}({float} %x) alwaysinline {{
  %is_known = call i1 {is_constant}({float} %x)
  %saturated = call {wide} {saturate}({float} %x)
  %is_nan = fcmp uno {float} %x, %x
  %known = select i1 %is_nan, {wide} {of_nan}, {wide} %saturated
  %unknown = {operation} {float} %x to {wide}
  %wide = select i1 %is_known, {wide} %known, {wide} %unknown
  %narrow = {narrow} {wide} %wide to i{to}
  ret i{to} %narrow
}}\n"
        )
    }
}
