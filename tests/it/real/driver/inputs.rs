//! Files and arguments of every kind.

use super::{Bench, COMPILERS, KERNEL};

#[test]
fn the_same_command_in_two_folders_makes_two_modules() {
    let bench = Bench::new();
    bench.project.write("main.cpp", "int main() {}");
    for name in ["one", "two"] {
        bench.project.write(&format!("{name}/b.cu"), "#include \"b.h\"\nstatic __global__ void k(int* p) { *p = VALUE; }\nvoid NAME() { k<<<1, 1>>>(0); }");
        bench
            .project
            .write(&format!("{name}/b.h"), &format!("#define NAME {name}\n#define VALUE '{}'", &name[..1]));
    }
    for compile in ["nvcc -dc", "clang++ -fgpu-rdc -c"] {
        let script = format!(
            "for it in one two; do (cd $it; {compile} b.cu); done; nvcc */b.o main.cpp; cuobjdump -res-usage a.out"
        );
        assert_eq!(bench.output(&script).matches("Function _ZL1k").count(), 2, "{compile}");
    }
}

#[test]
fn every_pass_reads_standard_input() {
    let bench = Bench::new();
    for compile in ["nvcc -x cu", "clang++ -x cuda"] {
        let script = format!("echo '#include \"a.cu\"' | {compile} -c - -o a.o; cuobjdump -ptx a.o; nm a.o");
        bench.shell(&script).exits(0, &[".entry _Z1kPi", "T _Z1kPi"]);
    }
}

#[test]
fn a_source_is_known_by_its_own_name() {
    let bench = Bench::new();
    bench.project.write("lib.so.d/b.so.cu", KERNEL);
    bench.shell("nvcc -c lib.so.d/b.so.cu; cuobjdump -lelf b.so.o").exits(0, &["sm_90"]);
    bench.shell("nvcc -c a.cu -o ./a.cu").exits(1, &["would overwrite a source"]);
}

#[test]
fn a_link_reads_no_input_whole() {
    let bench = Bench::new();
    bench.project.write("main.cpp", "int main() {}");
    bench.shell("nvcc -c main.cpp; truncate -s 3G main.o; ulimit -d 1000000; nvcc main.o").succeeds();
}

#[test]
fn arguments_are_bytes_of_any_length() {
    let bench = Bench::new();
    bench.project.write("b.cu", "static_assert(sizeof TEXT == 2 && TEXT[0] == '\\xe9' && sizeof LONG == 200001 && M99999);\n#include \"a.cu\"");
    let write = r#"{ seq -f '-DM%.0f=000000000000000001' 99999; printf -- '-DLONG=\\\\\\"%0200000d\\\\\\"' 0; } > nvcc.rsp
        sed 's/\\\\\\/\\/g' nvcc.rsp > clang.rsp; cp b.cu $'\xe9.cu'"#;
    bench.shell(write).succeeds();
    for command in ["nvcc -optf nvcc.rsp", "clang++ @clang.rsp"] {
        let script = format!(
            r#"{command} -w $'-DTEXT="\xe9"' -MD -c $'\xe9.cu'; grep -a $'\xe9.cu' $'\xe9.d'; cuobjdump -lelf $'\xe9.o'"#
        );
        bench.shell(&script).exits(0, &["sm_90"]);
    }
}

#[test]
fn links_of_other_names_are_compilers_too() {
    let bench = Bench::new();
    bench
        .project
        .write("b.cpp", "#include <string>\nint main() { return std::string(40, 'a').size() != 40; }");
    bench.project.write("c.c", "int main(void) { int class = 0; return class; }");
    let script = "for it in c++ cc; do ln -s \"$(which clang)\" $it; done; ./c++ b.cpp a.cu; ./a.out; ./cc c.c; ./a.out";
    bench.shell(script).succeeds();
}

#[test]
fn a_shared_library_throws_in_a_process_without_libstdcxx() {
    let bench = Bench::new();
    let library = r#"#include <iostream>
        #include <vector>
        extern "C" int call() try { return std::vector<int>().at(1); }
        catch (const std::out_of_range&) { std::ios::sync_with_stdio(false); std::cout << 2.5; return 0; }"#;
    bench.project.write("b.cu", library);
    bench.project.write("host.c", "#include <dlfcn.h>\nint main() { return ((int (*)())dlsym(dlopen(\"./b.so\", RTLD_NOW), \"call\"))(); }");
    for compiler in COMPILERS {
        let script = format!("{compiler} -shared -Xcompiler -fPIC b.cu -o b.so; cc host.c -ldl; ./a.out");
        assert_eq!(bench.output(&script), "2.5");
        let newest =
            bench.output("readelf -V b.so | grep -o 'GLIBCXX_3.4.[0-9]*' | cut -d. -f3 | sort -n | tail -1");
        assert!(newest.trim().parse::<u32>().unwrap() <= 25);
    }
}
