#include "08_backprop/sums/tables.hpp"

#include "08_backprop/problems/softmax.hpp"
#include "08_backprop/problems/sums.hpp"

using namespace course;

static std::vector<Step> sum_steps() {
  return {
      {.name = "atomics",
       .call = COURSE_STEP(Sums, sum_atomics),
       .idea = "an atomic for each value"},
      {.name = "tree", .call = COURSE_STEP(Sums, sum_tree), .idea = "a tree in shared memory"},
      {.name = "shuffles",
       .call = COURSE_STEP(Sums, sum_shuffles),
       .idea = "registers and shuffles"},
  };
}

static std::vector<Step> softmax_steps() {
  return {
      {.name = "thread_rows",
       .call = COURSE_STEP(Softmax, softmax_thread_rows),
       .idea = "a thread for each row"},
      {.name = "unfused",
       .call = COURSE_STEP(Softmax, softmax_unfused),
       .idea = "a warp for each row, in three kernels"},
      {.name = "fused", .call = COURSE_STEP(Softmax, softmax_fused), .idea = "one kernel"},
      {.name = "on_chip",
       .call = COURSE_STEP(Softmax, softmax_on_chip),
       .idea = "the row stays in registers"},
      cudnn_softmax(),
  };
}

Experiment backprop::sum_table() {
  return {.name = "sum",
          .title = "The sum of a vector",
          .problem = std::make_shared<Sums>(),
          .steps = sum_steps(),
          .sizes = {.usual = {1 << 25}, .simulated = {16'384}},
          .on_request = true};
}

Experiment backprop::softmax_table() {
  return {.name = "softmax",
          .title = "The softmax of each row",
          .problem = std::make_shared<Softmax>(),
          .steps = softmax_steps(),
          .sizes = {.usual = {8192, 4096}, .simulated = {32, 1024}},
          .on_request = true};
}
