#pragma once

// This header adds a check to the sizes in conv_sizes.hpp.

#include <climits>
#include <course/arguments.hpp>
#include <course/conv_sizes.hpp>
#include <string>

namespace course {

// Throws BadArgument unless the sizes make sense, and each tensor can be indexed with an int.
inline void require_valid(const ConvShape& z) {
  const auto at_least = [](const char* name, int value, int least) {
    if (value >= least) return;
    throw BadArgument(
        name, "is " + std::to_string(value) + ", but must be at least " + std::to_string(least));
  };
  const auto axis = [&](const char* name, long long filter, int input, int pad,
                        const char* larger) {
    const long long padded = input + 2LL * pad;
    if (padded > INT_MAX) throw BadArgument("pad", "is too large");
    if (filter <= padded) return;
    throw BadArgument(name, "makes the filter " + std::string(larger) + " (" +
                                std::to_string(filter) + ") than the padded input (" +
                                std::to_string(padded) + ")");
  };
  at_least("n", z.n, 1);
  at_least("c", z.c, 1);
  at_least("h", z.h, 1);
  at_least("w", z.w, 1);
  at_least("k", z.k, 1);
  at_least("r", z.r, 1);
  at_least("s", z.s, 1);
  at_least("stride_h", z.stride_h, 1);
  at_least("stride_w", z.stride_w, 1);
  at_least("pad_h", z.pad_h, 0);
  at_least("pad_w", z.pad_w, 0);
  at_least("dilation_h", z.dilation_h, 1);
  at_least("dilation_w", z.dilation_w, 1);
  axis("r", (z.r - 1LL) * z.dilation_h + 1, z.h, z.pad_h, "taller");
  axis("s", (z.s - 1LL) * z.dilation_w + 1, z.w, z.pad_w, "wider");
  constexpr double kMost = INT_MAX - 65536;  // The margin lets an index run a little past the end.
  if (1.0 * z.n * z.c * z.h * z.w > kMost || 1.0 * z.n * z.k * z.p() * z.q() > kMost ||
      1.0 * z.k * z.c * z.r * z.s > kMost) {
    throw BadArgument("shape", "makes a tensor of 2^31 values or more");
  }
}

}  // namespace course
