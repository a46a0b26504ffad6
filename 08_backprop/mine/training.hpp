#pragma once

// ./course run 08 --mine

#include "08_backprop/framework/training/data.hpp"
#include "08_backprop/mine/kernels.hpp"

namespace course::backprop {

struct Schedule {
  int epochs;
  double first_rate;
  std::uint64_t seed;
};

void train_small_network(const Kernels& kernels, const Data& data, const Schedule& schedule);

}  // namespace course::backprop
