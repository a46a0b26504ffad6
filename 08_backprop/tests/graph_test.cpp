#include <algorithm>
#include <atomic>
#include <course/convolution.hpp>
#include <cstdlib>

#include "08_backprop/framework/training/data.hpp"
#include "08_backprop/steps/6_memory_plan.hpp"
#include "common/harness/random.hpp"
#include "common/testing/testing.hpp"

using namespace course;
using namespace course::backprop;

static std::atomic<int> allocations = 0;

[[gnu::noinline]] void* operator new(std::size_t bytes) {
  ++allocations;
  if (void* memory = std::malloc(std::max<std::size_t>(1, bytes))) return memory;
  throw std::bad_alloc();
}
[[gnu::noinline]] void* operator new(std::size_t bytes, std::align_val_t alignment) {
  ++allocations;
  const auto unit = static_cast<std::size_t>(alignment);
  if (void* memory = std::aligned_alloc(unit, (bytes / unit + 1) * unit)) return memory;
  throw std::bad_alloc();
}
[[gnu::noinline]] void operator delete(void* memory, std::align_val_t /*alignment*/) noexcept {
  std::free(memory);
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*bytes*/) noexcept {
  std::free(memory);
}

static int index_of(const Graph& graph, const std::string& name) {
  const auto task = std::ranges::find(graph.tasks, name, &Task::name);
  REQUIRE(task != graph.tasks.end());
  return static_cast<int>(task - graph.tasks.begin());
}

TEST_CASE("a weight gradient runs beside the next delta, and an update waits for both") {
  const Graph graph = training_step(cnn(), false);
  const Dependencies dependencies(graph.tasks);
  const int gradient = index_of(graph, "gradient conv2"), delta = index_of(graph, "delta conv1");
  CHECK_FALSE(dependencies.orders(delta, gradient));
  CHECK_FALSE(dependencies.orders(gradient, delta));
  CHECK(dependencies.waits_for(gradient) == std::vector{index_of(graph, "delta conv2")});
  CHECK(dependencies.waits_for(index_of(graph, "update conv2")) == std::vector{gradient, delta});
}

// It goes through every moment that a run can have: a set of finished tasks, with all the tasks
// that are then free to start running at once.
TEST_CASE("tensors that can be live together never overlap, and the arena is near their peak") {
  for (const bool on_gpu : {false, true}) {
    const Graph graph = training_step(cnn(), on_gpu);
    const MemoryPlan plan(graph);
    std::vector<unsigned> needs(graph.tasks.size()), users(graph.tensors.size());
    for (int task = 0; task < std::ssize(graph.tasks); ++task) {
      for (const int earlier : plan.dependencies.waits_for(task)) needs[task] |= 1U << earlier;
      for (const TensorId tensor : graph.tasks[task].reads) users[tensor] |= 1U << task;
      for (const TensorId tensor : graph.tasks[task].writes) users[tensor] |= 1U << task;
    }
    std::size_t peak = 0, overlaps = 0;
    for (unsigned finished = 0; finished < 1U << needs.size(); ++finished) {
      unsigned started = 0;
      for (std::size_t task = 0; task < needs.size(); ++task)
        started |= unsigned{(needs[task] & ~finished) == 0} << task;
      if (finished & ~started) continue;  // No run gets there.
      std::vector<std::pair<std::size_t, std::size_t>> live;
      std::size_t bytes = 0;
      for (const MemoryPlan::Slot& slot : plan.slots) {
        if (!(users[slot.tensor] & started) || !(users[slot.tensor] & ~finished)) continue;
        live.emplace_back(slot.offset,
                          slot.offset + graph.tensors[slot.tensor].floats * sizeof(float));
        bytes += slot.bytes;
      }
      std::ranges::sort(live);
      for (std::size_t i = 0; i < live.size(); ++i) {
        overlaps += live[i].second > (i + 1 < live.size() ? live[i + 1].first : plan.arena_bytes);
      }
      peak = std::max(peak, bytes);
    }
    CHECK(overlaps == 0);
    CHECK(peak == plan.peak_bytes());
    CHECK(10 * plan.arena_bytes <= 11 * peak);
    CHECK(plan.arena_bytes < plan.unshared_bytes);
  }
}

// The simulator's launches allocate, so without a GPU the test below cannot see the library's
// plans.
TEST_CASE("planning a convolution for the GPU allocates nothing") {
  const auto plan_all = [] {
    for (const int channels : {3, 8, 16}) {  // Each takes another way to the input's gradient.
      const ConvOptions options{.shape = {8, channels, 14, 14, 64, 3, 3, 2, 2, 1, 1},
                                .math = Math::kSplit};
      for (const ConvPass pass :
           {ConvPass::kForward, ConvPass::kInputGradient, ConvPass::kFilterGradient})
        conv_workspace_bytes(options, pass);
    }
  };
  plan_all();  // The first call of the runtime may allocate.
  const int before = allocations;
  plan_all();
  const int during = allocations - before;
  CHECK(during == 0);
}

TEST_CASE("every order that the graph allows gives the same bits, and a step allocates nothing") {
  const Network network = cnn(4);
  const Examples examples = generate_data().test;
  const auto train = [&](Method method, std::uint64_t seed) {
    Trainer trainer(network, random_parameters(network, 1), method);
    std::vector<Task>& tasks = trainer.graph().tasks;
    for (int swap = 0; swap < 500 && seed > 0; ++swap) {
      const int i = static_cast<int>(random_bits(seed, swap) % (tasks.size() - 1));
      if (!Dependencies(tasks).orders(i, i + 1)) std::swap(tasks[i], tasks[i + 1]);
    }
    Trainer::Dataset dataset = trainer.upload(examples);
    trainer.step(dataset, 0, 0.05F);
    const int before = allocations;
    for (int step = 1; step < 4; ++step) trainer.step(dataset, 4 * step, 0.05F);
    const int during = allocations - before;
    CHECK(during == 0);
    return trainer.parameters();
  };
  const Method plain = kSimulated ? Method::kCpu : Method::kLaunches;
  const Parameters expected = train(plain, 0);
  for (int seed = 1; seed < 9; ++seed)
    CHECK(train(kSimulated ? plain : Method::kPlanned, seed) == expected);
  if (!kSimulated) CHECK(train(Method::kGraph, 0) == expected);
}
