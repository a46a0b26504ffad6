// Exercise: c = a + b, for vectors that are longer than the grid.
//
// Write the kernel. The grid has 16,384 threads, and n may be far more, or less. You may change the
// grid, but not to more than 270,336 threads, which is all that an H100 holds at once.
//
// Grade it with: ./course check 02 add

__global__ void add(const float* a, const float* b, float* c, int n) {
  // TODO
}

void vector_add(const float* a, const float* b, float* c, int n) { add<<<64, 256>>>(a, b, c, n); }
