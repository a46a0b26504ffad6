// Exercise: the bias's gradient, which is the sum of each column of δ.
//
// `delta` is row-major. It has a row for each pixel of the batch, so there may be a million, and a
// column for each filter, so there may be only 32. `sums` starts as rubbish.
//
// Grade it with: ./course check 08 bias

void sum_bias(const float* delta, float* sums, int rows, int cols) {
  // TODO: launch a kernel of your own.
}
