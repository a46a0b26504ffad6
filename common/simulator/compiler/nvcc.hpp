#pragma once

// The C++ compiler accepts much that is not CUDA, so NVIDIA's compiler has the last word. It also
// shows what a GPU would really run. No GPU is needed.

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "common/simulator/gpus/gpus.hpp"
#include "common/simulator/rewriter/translate.hpp"

namespace course::sim {

enum class Detail { kPtx, kSass };  // The second takes half a second more.

struct Opinion {
  enum Validity { kNotChecked, kValid, kInvalid };

  Validity validity = kNotChecked;
  std::string messages = {};  // Its errors and warnings, or why it was not asked.
  std::function<std::string(Detail)> listing = [](Detail) { return ""; };  // For parse_listing().
};

Opinion ask_nvcc(const Source& source, const Gpu& gpu = gpu_named());

// The paths of nvcc and nvdisasm, each empty if there is none.
std::filesystem::path find_nvcc();
std::filesystem::path find_nvdisasm();

}  // namespace course::sim
