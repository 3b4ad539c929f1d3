use std::path::Path;

use crate::args::{Driver, Goal, Invocation, Scope};
use crate::words;

fn read(line: &str) -> Invocation {
    super::read(Driver::Cxx, &words::split(line.as_bytes()), Path::new("")).unwrap()
}

#[test]
fn finds_cuda_sources() {
    for line in
        ["a.cu", "-x cuda a.cpp", "-xcuda -", "--language=cuda a.c", "-x c a.c -x none b.cu", "-- a.cu"]
    {
        assert!(read(line).has_cuda_source(), "{line}");
    }
    for line in ["a.cpp", "-x c++ a.cu", "a.cpp -o a.cu", "-include a.cu b.c", "a.cu.o"] {
        assert!(!read(line).has_cuda_source(), "{line}");
    }
}

#[test]
fn knows_a_link() {
    for line in ["a.cu", "a.o -o a", "a.o -Xlinker -S", "-lfoo", "-MD -MF a.d a.c"] {
        assert_eq!(read(line).goal(), Goal::Link, "{line}");
    }
    for line in ["-v", "--version", "-c a.cu", "a.hpp -o a.pch", "-x c++-header a", "-v -I include"] {
        assert_ne!(read(line).goal(), Goal::Link, "{line}");
    }
}

#[test]
fn a_host_option_stays_with_its_value() {
    for line in
        ["-Xcompiler=-isystem,-Odd", "-Xcompiler -isystem -Xcompiler -Odd", "-Xcompiler '-isystem -Odd'"]
    {
        let invocation = read(&format!("a.cu {line}"));
        assert_eq!(
            invocation.options().collect::<Vec<_>>(),
            [(Scope::HostCompiler, &words!["-isystem", "-Odd"][..])]
        );
    }
}
