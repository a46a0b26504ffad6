#pragma once

// One call of a GEMM library, with everything that it must not read or write made to show.

#include <course/gemm.hpp>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace course::testing {

struct Trial {
  // Makes matrices for these options, whose leading dimensions must be set. Whatever may not be
  // read holds NaN. Each matrix starts `offset` floats into its array.
  Trial(const GemmOptions& options, int offset, std::uint64_t seed);

  struct Recipe {
    int alignment = 4;              // Half of the trials have every stride a multiple of this,
    bool sides_are_ragged = false;  // and, unless this is set, every side.
    int least_k = 0;
  };

  // Random sizes up to `largest`, orders, scalars, gaps, alignments and batches.
  static Trial random(std::uint64_t seed, int largest, const Recipe& recipe);
  static Trial random(std::uint64_t seed, int largest) { return random(seed, largest, {}); }

  // Where an entry of C lies in `c`, and its first factors in `a` and `b`.
  struct Entry {
    std::int64_t c, a, b;
    std::int64_t a_step, b_step;  // To the next factors.
  };
  // Calls `use` for those of every product, from several threads.
  void for_each_entry(const std::function<void(const Entry&)>& use) const;

  // Empty if `result`, a copy of `c` after the call, has the right products and no other change.
  std::string complaint(const std::vector<float>& result) const;
  std::string description() const;

  GemmOptions options;
  int offset;
  std::vector<float> a, b, c;
};

// What `c` becomes under sgemm, on a stream of its own and with a workspace that is off alignment.
std::vector<float> on_gpu(const Trial& trial, const GpuTuning& tuning);

}  // namespace course::testing
