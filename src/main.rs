fn main() -> std::process::ExitCode {
    cuclang::cli::main()
}
