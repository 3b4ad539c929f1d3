unsafe extern "C" {
    #[link_name = "_Z3runv"]
    safe fn run() -> i32;
}

fn main() {
    std::process::exit(run());
}
