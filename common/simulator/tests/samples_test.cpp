#include "common/testing/testing.hpp"

using namespace course;
using namespace course::testing;

TEST_CASE("programs in the style of public samples pass, as they do on an H100") {
  const std::filesystem::path folder = outside_data("programs");
  if (folder.empty()) return;
  for (const auto& file : std::filesystem::directory_iterator(folder)) {
    const Finished finished = run("course-sim", {file.path()});
    CHECK_MESSAGE(finished.status == 0, file.path().string());
    CHECK(contains(finished.output, "PASS"));
  }
}
