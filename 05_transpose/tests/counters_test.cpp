#include "common/device/check.hpp"
#include "common/testing/testing.hpp"

using namespace course;
using namespace course::testing;

TEST_CASE("the counters tell the lesson's story") {
  if (!kSimulated) return skip("the sim build counts");
  const TemporaryFolder folder;
  REQUIRE(run("05_transpose", {"--table", "matrix", "--size", "32", "--counters", folder / "a.csv"})
              .status == 0);
  for (const char* row :
       {"\nread_coalesced,32,128,32,1024,0,0,", "\nwrite_coalesced,32,1024,32,128,0,0,",
        "\ntiled,32,128,32,128,1024,32,", "\npadded,32,128,32,128,32,32,"}) {
    CHECK(contains(read_file(folder / "a.csv"), row));
  }
}
