// Nothing here uses the templates, so Python has to ask for each instance.

__constant__ int offset;

namespace maths {

template <typename T>
__global__ void __launch_bounds__(64) multiply(T* x, T factor) {
  x[threadIdx.x] = x[threadIdx.x] * factor + offset;
}

}  // namespace maths

template <int kValue>
__global__ void constant(int* out) {
  *out = kValue;
}

int next_number() {
  static int calls = 0;
  return ++calls;
}
