// Challenge: C = A·B, as fast as you can.
//
// A is m×k, B is k×n and C is m×n, all row-major and of any size.
//
// Any kernel that is right and safe passes. Its speed at 4096×4096×4096 earns bronze, silver or
// gold: measured if you have a GPU, and estimated if not. Start from an answer of your own, change
// one thing at a time, and read what holds it back.
//
// Grade it with: ./course check 03 fastest

void gemm_fastest(const float* a, const float* b, float* c, int m, int n, int k) {
  // TODO: launch a kernel of your own.
}
