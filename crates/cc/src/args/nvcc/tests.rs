//! Properties of reading nvcc's command line.

use std::path::Path;

use proptest::prelude::*;
use proptest::sample::select;

use super::options::{Effect, OPTIONS, Takes};
use crate::args::{self, Driver, Invocation, Targets};
use crate::fuzz::{damaged, seeded};
use crate::sm::Sm;
use crate::toolchain::{Settings, Toolchain};
use crate::words::{self, Words};

const LINE: &str = r#"-gencode arch=compute_80,code=[sm_80,compute_80] -gencode=arch=compute_90a,code=\"sm_90a\"
    -arch compute_86 -code=sm_86,compute_86 -Xcompiler "-fPIC,-O2 -g" -Xptxas=-v -DA=1,B\\,2 -I. -lm -std=c++17 -O3
    --use_fast_math -rdc=true -maxrregcount 32 --default-stream per-thread -MD -MF a.d -x cu -c a.cu -o a.o"#;

fn meaning(words: Words) -> Option<Invocation> {
    super::read(words, Path::new("")).ok()
}

#[test]
fn the_last_of_two_choices_wins() {
    for spec in OPTIONS.iter().filter(|spec| spec.takes == Takes::One) {
        let values = match spec.effect {
            Effect::Choice(choices) => choices.iter().map(|(value, _)| *value).collect(),
            Effect::SetAmong(values, _) => values.to_vec(),
            _ => vec!["1", "2"],
        };
        let option = |value| format!("--{}={value}", spec.long);
        for (first, last) in values.iter().flat_map(|first| values.iter().map(move |last| (first, last))) {
            assert_eq!(meaning(words![option(first), option(last)]), meaning(words![option(last)]));
        }
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn every_spelling_of_an_option_means_the_same(
        index in 0..OPTIONS.len(),
        value in prop_oneof![select(&["true", "false", "3", "sm_90", "c++17"][..]).prop_map(String::from), "[ -~]{1,12}"],
    ) {
        let spec = &OPTIONS[index];
        let (short, long) = (format!("-{}", spec.short), format!("--{}", spec.long));
        let spellings = match spec.takes {
            Takes::Nothing => vec![words![short], words![long]],
            _ => [short, long].iter().flat_map(|name| [words![format!("{name}={value}")], words![name, value]]).collect(),
        };
        for spelling in &spellings {
            prop_assert_eq!(meaning(spelling.clone()), meaning(spellings[0].clone()));
        }
    }

    #[test]
    fn a_damaged_command_line_is_read_or_refused(line in damaged(LINE)) {
        let words = words::split(line.as_bytes());
        let settings = Settings { archs: vec![Sm::parse("90")?], ..Settings::default() };
        let toolchain = Toolchain { root: "/nowhere".into(), settings, project: None };
        let here = Path::new("");
        for read in [args::clang::read(Driver::Cxx, &words, here), super::read(words, here)] {
            match read.and_then(|invocation| Targets::of(&invocation, &toolchain)) {
                Ok(targets) => prop_assert!(!targets.images.is_empty()),
                Err(error) => prop_assert!(!error.to_string().is_empty()),
            }
        }
    }
}
