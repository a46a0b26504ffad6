#pragma once

// cpu_sgemm multiplies matrices of floats on the CPU. gemm_options.hpp explains the options.

#include "course/gemm_options.hpp"

namespace course {

struct CpuTuning {
  int threads = 0;       // This is a limit. 0 means as many as OpenMP offers.
  int micro_kernel = 0;  // 0 is the best for this processor; higher ones use narrower registers.
};

std::size_t cpu_sgemm_workspace_bytes(const GemmOptions& options, const CpuTuning& tuning = {});

// The result does not depend on the number of threads. Throws BadArgument.
void cpu_sgemm(const GemmOptions& options, const float* a, const float* b, float* c,
               Workspace workspace, const CpuTuning& tuning = {});

}  // namespace course
