void flip(const float* in, float* out, int n) {}
