#pragma once

#include "common/grader/kind.hpp"
#include "common/operations/convolution/problem.hpp"

namespace course {

// Returns a kind of exercise that convolves, with and without a bias. `workspace` gives the size of
// its workspace.
inline Kind convolution_kind(Layout layout, Convolution::WorkspaceBytes* workspace) {
  const auto plain = std::make_shared<Convolution>(layout);
  return {.signature = COURSE_SIGNATURE(Convolution::bind, course::ConvShape z, const float* in,
                                        const float* filters, const float* bias, float* out,
                                        void* workspace),
          .problems = {plain, std::make_shared<Convolution>(layout, true)},
          .take_turns = true,
          .sizes = {.budget = plain->parse_size("1x8x10x34x32x3x3"),
                    .timed_on_cpu = plain->parse_size("cv9/1"),
                    .timed_on_gpu = plain->parse_size("cv9")},
          .workspace = Convolution::bind_workspace(workspace)};
}

inline std::size_t no_workspace(ConvShape /*z*/) { return 0; }

inline std::size_t lowered_matrix_bytes(ConvShape z) {
  return sizeof(float) * z.patches() * z.taps();
}

}  // namespace course
