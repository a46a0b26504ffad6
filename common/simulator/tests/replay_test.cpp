#include "common/simulator/runtime/recording.hpp"
#include "common/simulator/tool/session.hpp"
#include "common/simulator/tool/toolchain.hpp"
#include "common/testing/testing.hpp"

using namespace course;
using namespace course::sim;
using namespace course::testing;

TEST_CASE("the machine code of each kind of GPU, replayed, gives the source's results") {
  if (!has_compiled_code()) return;
  const TemporaryFolder folder;
  const Source source{in_source("common/simulator/tests/replayed.cu")};
  const Finished built = compile_program({source, folder / "program"});
  REQUIRE_MESSAGE(built.status == 0, built.output);

  const auto set = [](const std::string& variable, const std::string& value) {
    return variable + '=' + value;
  };
  for (const std::string gpu : {"h100", "t4", "a100", "rtx4090"}) {
    CAPTURE(gpu);
    write_file(folder / "listing", ask_nvcc(source, gpu_named(gpu)).listing(Detail::kSass));
    const Finished finished =
        capture_program({"env", set(session::kMode, std::to_string(Recording::kReplay)),
                         set(session::kLoopLimit, "1000000"), set(session::kGpu, gpu),
                         set(session::kListing, folder / "listing"), set(session::kProfile, "1"),
                         folder / "program"});
    CHECK_MESSAGE(finished.output.starts_with("0 wrong\n"), finished.output);
    CHECK_FALSE(contains(finished.output, "counted as written"));
  }
}
