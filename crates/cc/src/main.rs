fn main() -> std::process::ExitCode {
    cuclang_cc::main()
}
