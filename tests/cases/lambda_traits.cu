// Must hold: nvcc's lambda traits exist.
// smoke: --extended-lambda
int main() {
  auto on_device = [] __device__() {};
  auto on_both = [] __host__ __device__(int) {};
  static_assert(__nv_is_extended_device_lambda_closure_type(decltype(on_device)), "");
  static_assert(!__nv_is_extended_device_lambda_closure_type(decltype(on_both)), "");
  static_assert(__nv_is_extended_host_device_lambda_closure_type(decltype(on_both)), "");
  return !__nv_is_extended_device_lambda_closure_type(decltype(on_device)) || __nv_is_extended_host_device_lambda_closure_type(int);
}
