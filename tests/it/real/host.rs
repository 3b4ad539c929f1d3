//! The machine's own libraries and compiler.

use super::DEFAULT;
use super::projects::Site;

const LISTS: &str = "cmake_minimum_required(VERSION 3.24)\nproject(a CXX CUDA)\nfind_package(MPI REQUIRED)\n\
    find_package(Boost REQUIRED CONFIG COMPONENTS program_options)\nadd_executable(app main.cpp k.cu)\n\
    target_link_libraries(app MPI::MPI_CXX Boost::program_options)\n";
const MAIN: &str = "#include <iostream>\n#include <string>\nstd::string describe();\nint main() { std::cout << describe(); }";
const WITH_LIBRARIES: &str = r#"#include <mpi.h>
    #include <boost/program_options.hpp>
    __global__ void k() {}
    std::string describe() {
      int major, minor;
      MPI_Get_version(&major, &minor);
      boost::program_options::options_description options;
      options.add_options()("size", "MPI and Boost");
      return major >= 3 ? options.find("si", true).description() : "";
    }"#;
const BUILD: &str = "cuclang run -- cmake -G Ninja -B build; cuclang run -- cmake --build build; build/app";

fn with_libraries(manifest: &str) -> Site {
    let site = Site::new(manifest);
    for (name, text) in [("CMakeLists.txt", LISTS), ("main.cpp", MAIN), ("k.cu", WITH_LIBRARIES)] {
        site.0.write(name, text);
    }
    site
}

#[test]
fn debians_libraries_need_the_systems_sysroot_which_no_output_can_carry() {
    let site = with_libraries(DEFAULT);
    site.0.write("c.cpp", "#include <boost/version.hpp>");
    for command in ["clang++ -c c.cpp", "nvcc a.cu b.c -lboost_program_options"] {
        site.0.within(command, &[]).exits(1, &["`cuclang add NAME`", "sysroot = \"system\""]);
    }
    site.0.write("d.c", "#include <mpi.h>\nint main() { int a, b; return MPI_Get_version(&a, &b); }");
    site.shell("cuclang run -- clang d.c $(mpicc --showme:compile) $(mpicc --showme:link) -o d; ./d")
        .succeeds();
    site.0.write("cuclang.toml", &format!("host.sysroot = 'system'\n{}", site.0.read("cuclang.toml")));
    site.shell(BUILD).exits(0, &["MPI and Boost"]);
    site.shell(&format!("rm -r build; export CXX=g++; {BUILD}")).exits(0, &["is GNU", "MPI and Boost"]);
    for command in ["image --output out", "nix-cache out", "run --sandbox true"] {
        site.0.run(command.split(' ')).exits(2, &["cannot hold this machine's"]);
    }
}

#[test]
fn locked_libraries_are_found_before_debians() {
    let site = with_libraries("tests/libraries");
    let loaded = site.shell(&format!("{BUILD}; ldd build/app")).exits(0, &["MPI and Boost"]).stdout;
    let own = loaded.lines().filter(|line| line.contains("libmpi.") || line.contains("libboost_"));
    let own: Vec<_> = own.collect();
    assert!(own.len() >= 2 && own.iter().all(|line| line.contains("/environments/")), "{loaded}");
}

#[test]
fn gcc_compiles_the_host_files_beside_clang() {
    let site = Site::new(DEFAULT);
    let lists = "cmake_minimum_required(VERSION 3.24)\nproject(a CXX CUDA)\nfind_library(M m REQUIRED)\n\
        add_executable(app main.cpp k.cu)\ntarget_link_libraries(app ${M})";
    let kernel = "#include <iostream>\n__global__ void k() {}\nstd::string describe() { std::cout << 1.5; return \" both\"; }";
    for (name, text) in [("CMakeLists.txt", lists), ("main.cpp", MAIN), ("k.cu", kernel)] {
        site.0.write(name, text);
    }
    for cuda in ["clang++", "nvcc"] {
        site.shell(&format!("rm -rf build; export CC=gcc CXX=g++ CUDACXX={cuda}; {BUILD}"))
            .exits(0, &["is GNU", "1.5 both"]);
    }
}
