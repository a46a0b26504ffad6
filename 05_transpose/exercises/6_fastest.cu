// Challenge: the transpose, as fast as you can.
//
// `in` has `rows` rows of `cols` floats, of any number, and `out` has `cols` rows.
//
// Any kernel that is right and safe passes. Its speed at 8192×8192 earns bronze, silver or gold:
// measured if you have a GPU, and estimated if not. Start from an answer of your own, change one
// thing at a time, and read what holds it back.
//
// Grade it with: ./course check 05 fastest

void transpose_fastest(const float* in, float* out, int rows, int cols) {
  // TODO: launch a kernel of your own.
}
