// As in nvcc, a call from host code is an error only if that code is used.
__attribute__((host, noreturn, error("only device code can call __trap"))) void __trap();
__attribute__((host, error("only device code can call __brkpt"))) void __brkpt();
