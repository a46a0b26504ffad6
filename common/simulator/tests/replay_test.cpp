// The replay only has to give counters. But if it gives the right results too, it has understood
// each instruction that the counters depend on.

#include "common/simulator/tests/prebuilt.hpp"

using namespace course;
using namespace course::sim;
using namespace course::testing;

namespace {

// A test program, as it was compiled for one kind of GPU.
class Program {
 public:
  Program(const std::string& source, const std::string& gpu)
      : path_(prebuilt(source, gpu)), gpu_(std::string(session::kGpu) + '=' + gpu) {}

  std::string output_from_ptx() const { return output(session::kBoundsOnly); }

  std::string output_from_machine_code() const {
    const std::string text = output(std::to_string(Recording::kReplay));
    CHECK_FALSE(contains(text, "counters of its PTX"));
    return text;
  }

 private:
  std::string output(const std::string& mode) const {
    const Finished finished =
        capture_program({"env", gpu_, std::string(session::kMode) + '=' + mode,
                         std::string(session::kProfile) + "=1", path_});
    CHECK_MESSAGE(finished.status == 0, finished.output);
    return finished.output;
  }

  std::string path_, gpu_;
};

}  // namespace

TEST_CASE("the machine code of each kind of GPU, replayed, gives the host's results") {
  for (const std::string gpu : {"h100", "t4", "a100", "rtx4090"}) {
    CAPTURE(gpu);
    const std::string output = Program("replayed.cu", gpu).output_from_machine_code();
    CHECK_MESSAGE(output.starts_with("0 wrong\n"), output);
  }
}

TEST_CASE("with clusters and TMA, it gives the host's results") {
  if (!has_nvcc_13_0()) return;
  const std::string output = Program("replayed_hopper.cu", "h100").output_from_machine_code();
  CHECK_MESSAGE(output.starts_with("0 wrong\n"), output);
}

TEST_CASE("with halves, textures, barriers and function pointers, it gives the PTX's results") {
  for (const std::string gpu : {"h100", "t4", "rtx4090"}) {
    CAPTURE(gpu);
    const Program program("replayed_extras.cu", gpu);
    const std::string expected = program.output_from_ptx();
    CHECK(contains(expected, "result 8 of textures"));
    CHECK(program.output_from_machine_code().substr(0, expected.size()) == expected);
  }
}
