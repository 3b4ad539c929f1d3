// Must hold: a host function that nothing uses may hold an abort macro meant for device code.
static int unused(int value) {
  if (value < 0) __trap();
  return value;
}
int main() { return 0; }
