#include "common/simulator/tests/prebuilt.hpp"

using namespace course;
using namespace course::testing;

TEST_CASE("CUB, Thrust, libcu++ and cuRAND give the right results, and get no finding") {
  const Finished finished = run_prebuilt("header_libraries.cu");
  CHECK(finished.status == 0);
  CHECK(contains(finished.output, "0 failures"));
  CHECK(contains(finished.output, "no findings"));
  if (!contains(finished.output, "cuRAND has been tried")) skip("this toolkit has no cuRAND");
}
