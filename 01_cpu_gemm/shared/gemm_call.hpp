#pragma once

// This header checks a GEMM's arguments. The libraries of later chapters use it too.

#include <course/gemm_options.hpp>

namespace course {

// A GemmCall has arguments that are checked and in one form: row-major, with every leading
// dimension set.
struct GemmCall : GemmOptions {
  const float* a = nullptr;
  const float* b = nullptr;
  float* c = nullptr;

  std::int64_t products() const { return std::int64_t{batch.count} * outer_batch.count; }
  bool has_output() const { return m > 0 && n > 0 && products() > 0; }
  bool reads_inputs() const { return has_output() && k > 0 && alpha != 0; }
};

// Both throw BadArgument. The first is for planning, before there are matrices.
GemmCall prepare(const GemmOptions& options);
GemmCall prepare(const GemmOptions& options, const float* a, const float* b, float* c);

void require_aligned(const char* name, const void* pointer, std::size_t bytes = sizeof(float));
void require_workspace(const Workspace& workspace, std::size_t needed);

// Returns how many values CpuTuning::micro_kernel can take on this processor.
int micro_kernel_count();

}  // namespace course
