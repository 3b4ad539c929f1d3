fn main() {
    cc::Build::new().cuda(true).define("main", "run").files(["main.cu", "triple.cu"]).compile("kernels");
}
