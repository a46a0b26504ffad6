#pragma once

#include <course/cpu_gemm.hpp>
#include <string>

#include "common/harness/step.hpp"

// Returns this chapter's library as a step of a table, on one core or on all.
inline course::Step cpu_library_step(const std::string& name, course::Where where,
                                     course::Role role, const std::string& idea) {
  using namespace course;
  const CpuTuning tuning{.threads = where == kCpu ? 1 : 0};
  const auto options = [](const Operands& x) {
    return GemmOptions{.m = x.shape[0], .n = x.shape[1], .k = x.shape[2]};
  };
  const auto call = [=](const Operands& x) {
    cpu_sgemm(options(x), x.input<float>(0), x.input<float>(1), x.result<float>(),
              {x.workspace, x.workspace_bytes}, tuning);
  };
  const auto workspace = [=](const Operands& x) {
    return cpu_sgemm_workspace_bytes(options(x), tuning);
  };
  return {.name = name,
          .where = where,
          .role = role,
          .call = call,
          .idea = idea,
          .limits = {.huge = true},
          .workspace = workspace};
}
