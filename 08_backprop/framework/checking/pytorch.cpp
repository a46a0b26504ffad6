#include "08_backprop/framework/checking/pytorch.hpp"

#include "08_backprop/framework/training/weights.hpp"
#include "common/files/npy.hpp"
#include "common/support/files.hpp"
#include "common/support/process.hpp"
#include "common/support/temporary.hpp"
#include "common/support/text.hpp"

namespace course::backprop {

static bool python_runs(const std::string& code) {
  return capture_program({"env", "python3", "-c", code}).status == 0;
}

// Starting PyTorch takes seconds, so each question is asked once.
Requirement pytorch() {
  const auto is_there = [] {
    static const bool answer =
        std::filesystem::exists(COURSE_PYTORCH_SCRIPT) && python_runs("import torch");
    return answer;
  };
  return {is_there, "it needs the course's sources, and PyTorch in python3"};
}

Requirement pytorch_on_gpu() {
  const auto has_gpu = [] {
    static const bool answer = python_runs("import torch; assert torch.cuda.is_available()");
    return answer;
  };
  return {has_gpu, "PyTorch has no GPU"};
}

PyTorchStep step_in_pytorch(const Network& network, const Parameters& parameters,
                            const Examples& batch, bool on_gpu) {
  const TemporaryFolder folder;
  save_weights(folder / "weights", network, parameters);
  write_npy(folder / "pictures.npy", {batch.count(), 1, batch.side, batch.side}, batch.pictures);
  write_npy(folder / "labels.npy", {batch.count()},
            std::vector<float>(batch.labels.begin(), batch.labels.end()));
  const Finished finished =
      capture_program({"python3", COURSE_PYTORCH_SCRIPT, folder.path(), on_gpu ? "cuda" : "cpu"});
  if (finished.status != 0)
    throw std::runtime_error("PyTorch failed: " + split(trim(finished.output), '\n').back());
  const std::vector<float> results = read_npy(folder / "results.npy").values;
  return {results.at(0), load_weights(folder / "gradient", network), results.at(1)};
}

}  // namespace course::backprop
