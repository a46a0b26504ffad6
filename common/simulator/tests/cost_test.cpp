#include "common/simulator/memory/cost.hpp"

#include "common/testing/testing.hpp"

using namespace course::sim;

// Lane i touches element first + i / sharing * stride.
static Cost price(Operation operation, int width, int stride, int first = 0, int sharing = 1,
                  std::uint32_t lanes = ~0U) {
  Request request{operation, width, lanes};
  for (int lane = 0; lane < kLanes; ++lane)
    request.addresses[lane] = (first + lane / sharing * stride) * width;
  return cost_of(request);
}

TEST_CASE("a global request costs its distinct sectors") {
  constexpr Operation kLoad = Operation::kGlobalLoad;
  CHECK(price(kLoad, 4, 1).transactions == 4);
  CHECK(price(kLoad, 4, 1).efficiency() == 1);
  CHECK(price(kLoad, 4, -1, 31).transactions == 4);
  CHECK(price(kLoad, 4, 1, 1).transactions == 5);
  CHECK(price(kLoad, 4, 0).transactions == 1);
  CHECK(price(kLoad, 4, 100).efficiency() == 0.125);
  CHECK(price(kLoad, 16, 1).transactions == 16);
  CHECK(price(kLoad, 4, 1, 0, 1, 0xFF).transactions == 1);
}

TEST_CASE("a shared request costs its busiest bank") {
  constexpr Operation kLoad = Operation::kSharedLoad;
  CHECK(price(kLoad, 4, 1).transactions == 1);
  CHECK(price(kLoad, 4, 0).transactions == 1);
  CHECK(price(kLoad, 4, 2).conflict_degree() == 2);
  CHECK(price(kLoad, 4, 32).conflict_degree() == 32);
  CHECK(price(kLoad, 4, 33).conflict_degree() == 1);
  CHECK(price(kLoad, 1, 1).transactions == 1);
}

TEST_CASE("wide shared accesses go in groups, which double for loads in pairs") {
  CHECK(price(Operation::kSharedLoad, 8, 1).transactions == 2);
  CHECK(price(Operation::kSharedLoad, 16, 1).transactions == 4);
  CHECK(price(Operation::kSharedLoad, 16, 1).conflict_degree() == 1);
  CHECK(price(Operation::kSharedLoad, 16, 1, 0, 2).transactions == 2);
  CHECK(price(Operation::kSharedStore, 16, 1, 0, 2).transactions == 4);
}
