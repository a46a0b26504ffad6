// Exercise: the softmax of long rows, in one kernel.
//
// out[row][col] is exp(scores[row][col]), over that row's sum of them. A row may have any length,
// and scores any size. Let several threads share each row.
//
// Grade it with: ./course check 08 softmax

void softmax_rows(const float* scores, float* out, int rows, int cols) {
  // TODO: launch a kernel of your own.
}
