// Written by cuclang, and linked into shared libraries, which use the system's libstdc++.
//
// From GCC 13 <iostream> asks the library to start the standard streams, by a symbol that older
// ones lack. This answers for it, so that no second std::cout is taken from the static library.
extern "C" {
__attribute__((visibility("hidden"), weak)) void _ZSt21ios_base_library_initv() {}

// The constructor and destructor of std::ios_base::Init, if the library uses libstdc++ at all.
__attribute__((weak)) void _ZNSt8ios_base4InitC1Ev(void *);
__attribute__((weak)) void _ZNSt8ios_base4InitD1Ev(void *);
}

static char streams;

__attribute__((constructor(101))) static void start() {
  if (_ZNSt8ios_base4InitC1Ev) _ZNSt8ios_base4InitC1Ev(&streams);
}

__attribute__((destructor(101))) static void flush() {
  if (_ZNSt8ios_base4InitD1Ev) _ZNSt8ios_base4InitD1Ev(&streams);
}
