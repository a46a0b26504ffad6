void flip(const float* in, float* out, int n) {
  for (int i = 0; i < n; ++i) out[i] = in[n - 1 - i];
}
