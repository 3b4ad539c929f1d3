// Starts ../lib/cuclang through the loader beside it.
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int main(int count, char** words) {
  char lib[4096], loader[4200], program[4200];
  snprintf(lib, sizeof lib, "%s/../lib", dirname(realpath("/proc/self/exe", NULL)));
  snprintf(loader, sizeof loader, "%s/ld-linux-x86-64.so.2", lib);
  snprintf(program, sizeof program, "%s/cuclang", lib);
  char** line = calloc(count + 4, sizeof *line);
  memcpy(line, (char*[]){loader, "--library-path", lib, program}, 4 * sizeof *line);
  memcpy(line + 4, words + 1, (count - 1) * sizeof *line);
  return execv(loader, line);
}
