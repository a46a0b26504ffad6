// Challenge: the softmax of each row, as fast as you can.
//
// `scores` and `out` are row-major and of any size, and so are the scores themselves.
//
// Any kernel that is right and safe passes. Its speed at 8192×4096 earns bronze, silver or gold:
// measured if you have a GPU, and estimated if not. Start from an answer of your own, change one
// thing at a time, and read what holds it back. Gold also needs each score to be loaded only once.
//
// Grade it with: ./course check 08 fastest

void softmax_fastest(const float* scores, float* out, int rows, int cols) {
  // TODO: launch a kernel of your own.
}
