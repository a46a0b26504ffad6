#pragma once

// The device decides here whether two FP16 halves were enough for these matrices. The host never
// learns the answer. It launches both step 10 and step 9, and the kernels of one return at once.
//
// Take a line's largest value as 1. A value is *lossy* if its halves miss it by 2^-22 of itself or
// more. Only a value below 2^-17 can be lossy, and the halves never miss by more than 2^-39. A
// value is *small* if it is below 2^-8.
//
// In any entry of C, at least k − small_a − small_b terms have no small factor, and each of those
// terms is at least 2^-16. FP32 itself may be wrong by 2^-24 of each term. So the error that is
// allowed for two such terms covers what one lossy value has lost.

#include <cuda_runtime.h>

namespace course::hopper {

// These are the most small values, and the most lossy values, in any one line of an operand.
struct Losses {
  unsigned small, lossy;
};

struct IfLossy {
  // This points to A's and B's losses, in device memory. If it is null, holds() is always true.
  const Losses* of = nullptr;
  int k = 0;

  __device__ bool holds() const {
    if (!of) return true;
    const long long lossy = 0LL + of[0].lossy + of[1].lossy;
    return lossy > 0 && 0LL + k - of[0].small - of[1].small < 2 * lossy;
  }
};

}  // namespace course::hopper
