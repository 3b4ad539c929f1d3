// Must hold: a host function that nothing uses may hold an abort macro meant for device code.
// nvcc: 12.9 looks into the template, though nothing uses it.
template <class T> int unused(T value) {
  if (value < 0) __trap();
  return value;
}
int main() { return 0; }
