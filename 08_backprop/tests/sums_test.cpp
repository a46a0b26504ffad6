#include "common/testing/testing.hpp"

using namespace course::testing;

TEST_CASE("the steps of sums and of softmax are right on ragged shapes") {
  check_ragged_tables("08_backprop", {"sum", "softmax"});
}
