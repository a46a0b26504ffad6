#include "common/testing/testing.hpp"

using namespace course::testing;

TEST_CASE("every step is right on ragged shapes") { check_ragged_shapes("02_naive_gpu"); }

TEST_CASE("every step multiplies the user's own files") { check_worked_product("02_naive_gpu"); }

TEST_CASE("the first program") {
  CHECK(run("02_first_program").output == "100 of 100 entries are right\n");
}

TEST_CASE("the steps on vectors are right on ragged lengths") {
  check_ragged_tables("02_naive_gpu", {"vectors", "warps", "divergence"});
}
