//! Properties of reading nvcc's command line.

use std::path::Path;

use proptest::prelude::*;
use proptest::sample::select;

use super::super::command_line::CommandLine;
use super::super::{Settings, Sm, words};
use super::dependencies;
use super::options::{OPTIONS, Takes};
use super::request::{Input, Request};
use super::targets::Targets;
use crate::base::fuzz::{damaged, seeded};

const LINE: &str = r#"-gencode arch=compute_80,code=[sm_80,compute_80] -gencode=arch=compute_90a,code=\"sm_90a\"
    -arch sm_86 -code=sm_86,compute_86 -Xcompiler "-fPIC,-O2 -g" -Xptxas=-v -DA=1,B\\,2 -I. -lm -std=c++17 -O3
    --use_fast_math -rdc=true -maxrregcount 32 --default-stream per-thread -MD -MF a.d -x cu -c a.cu -o a.o"#;

fn meaning(words: &[String]) -> Option<String> {
    let request = Request::read(words).ok()?;
    let inputs: Vec<_> =
        request.inputs.iter().map(|(Input::File(text) | Input::LinkerFlag(text))| text).collect();
    Some(format!("{:?}", (&request.phases, inputs, &request.flags, &request.settings, &request.warnings)))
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
            Takes::Nothing => vec![vec![short], vec![long]],
            _ => [short, long].into_iter().flat_map(|name| [vec![format!("{name}={value}")], vec![name, value.clone()]]).collect(),
        };
        for spelling in &spellings {
            prop_assert_eq!(meaning(spelling), meaning(&spellings[0]));
        }
    }

    #[test]
    fn a_damaged_command_line_is_read_or_refused(line in damaged(LINE)) {
        let words = words::split(&line);
        CommandLine::read(&words.iter().map(Into::into).collect::<Vec<_>>());
        let settings = Settings { archs: vec![Sm::parse("90")?], ..Settings::default() };
        match Request::read(&words).and_then(|request| Targets::of(&request, Path::new("/nowhere"), &settings)) {
            Ok(targets) => prop_assert!(!targets.0.is_empty()),
            Err(error) => prop_assert!(!error.to_string().is_empty()),
        }
    }

    #[test]
    fn a_rule_names_each_file_once(files in prop::collection::btree_set("[a-z][a-z #$.é]{0,8}", 1..5)) {
        let files: Vec<_> = files.iter().map(|file| dependencies::escape(file)).collect();
        let rule = format!("a.o: {}\n", files.join(" "));
        prop_assert_eq!(dependencies::merge("t", &[rule.clone(), rule], false), format!("t : {}\n", files.join(" \\\n    ")));
    }
}
