#pragma once

#include <cstdint>

namespace course {

// An integer division takes some twenty instructions. If the host knows the divisor beforehand, a
// multiplication and a shift can replace it (Granlund and Montgomery, 1994). The number that is
// divided must be below 2^31.
class Divisor {
 public:
  explicit Divisor(unsigned divisor) : divisor_(divisor) {
    while (std::uint64_t{1} << shift_ < divisor) ++shift_;
    magic_ = static_cast<unsigned>((((std::uint64_t{1} << shift_) - divisor) << 32) / divisor + 1);
  }

  // Divides `number` in place, and returns the remainder.
  __device__ unsigned divmod(unsigned& number) const {
    const unsigned whole = number;
    number = (__umulhi(whole, magic_) + whole) >> shift_;
    return whole - number * divisor_;
  }

 private:
  unsigned divisor_, magic_ = 0, shift_ = 0;
};

}  // namespace course
