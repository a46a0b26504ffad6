#include "08_backprop/framework/trainer.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>

#include "08_backprop/steps/5_cuda_graph.hpp"
#include "08_backprop/steps/6_memory_plan.hpp"
#include "common/harness/random.hpp"

namespace course::backprop {

Trainer::Trainer(const Network& network, const Parameters& parameters, Method method)
    : network_(network),
      place_{method != Method::kCpu},
      graph_(training_step(network, place_.on_gpu)) {
  const auto allocate = [&](std::size_t floats) {
    return memory_.emplace_back(floats, place_.on_gpu).data();
  };
  const bool planned = method != Method::kLaunches;
  for (const TensorInfo& tensor : graph_.tensors) {
    addresses_.push_back(tensor.kept || !planned ? allocate(tensor.floats) : nullptr);
  }
  if (planned) {
    const MemoryPlan plan(graph_);
    float* arena = allocate(plan.arena_bytes / sizeof(float));
    for (const auto& slot : plan.slots)
      addresses_[slot.tensor] = arena + slot.offset / sizeof(float);
  }

  const auto write = [&](TensorId tensor, const std::vector<float>& values) {
    copy(addresses_[tensor], values.data(), values.size() * sizeof(float));
  };
  write(graph_.ones, std::vector<float>(graph_.tensors[graph_.ones].floats, 1));
  for (std::size_t layer = 0; layer < parameters.size(); ++layer) {
    write(graph_.parameters[layer], parameters[layer]);
    write(graph_.velocities[layer], std::vector<float>(parameters[layer].size(), 0));
  }
  if (method == Method::kGraph) launch_graph_ = capture(graph_.tasks, addresses_);
}

Trainer::Dataset Trainer::upload(const Examples& examples) const {
  std::vector<int> order(examples.count() + network_.batch);
  for (int i = 0; i < std::ssize(order); ++i) order[i] = i % examples.count();
  return {{examples.pictures, place_.on_gpu},
          {examples.labels, place_.on_gpu},
          {order, place_.on_gpu},
          examples.count()};
}

void Trainer::shuffle(Dataset& dataset, std::uint64_t seed) const {
  std::vector<int> order(dataset.count);
  std::iota(order.begin(), order.end(), 0);
  for (int i = dataset.count - 1; i > 0; --i)
    std::swap(order[i], order[random_bits(seed, i) % (i + 1)]);
  copy(dataset.order.data(), order.data(), order.size() * sizeof(int));
}

void Trainer::load_batch(Dataset& dataset, int first, float rate) {
  const int pixels = network_.side * network_.side;
  for_each(place_, network_.batch * pixels,
           LoadBatch{pixels, kClasses, dataset.pictures.data(), dataset.labels.data(),
                     dataset.order.data() + first, rate, addresses_[graph_.x], addresses_[graph_.y],
                     addresses_[graph_.rate]});
}

void Trainer::step(Dataset& dataset, int first, float rate) {
  load_batch(dataset, first, rate);
  if (launch_graph_) return launch_graph_(place_.stream);
  for (const Task& task : graph_.tasks) task.run(addresses_, place_);
}

std::vector<int> Trainer::classify(Dataset& dataset) {
  std::vector<int> classes;
  for (int first = 0; first < dataset.count; first += network_.batch) {
    load_batch(dataset, first, 0);
    for (const Task& task : graph_.tasks) {
      if (task.kind == Task::Kind::kForward) task.run(addresses_, place_);
    }
    const std::vector<float> scores = read(graph_.scores);
    for (auto row = scores.begin(); row != scores.end(); row += kClasses) {
      classes.push_back(static_cast<int>(std::max_element(row, row + kClasses) - row));
    }
  }
  classes.resize(dataset.count);
  return classes;
}

bool Trainer::scores_are_finite() const {
  return std::ranges::all_of(read(graph_.scores), [](float x) { return std::isfinite(x); });
}

double Trainer::loss() const {
  const std::vector<float> losses = read(graph_.losses);
  return std::accumulate(losses.begin(), losses.end(), 0.0) / network_.batch;
}

void Trainer::copy(void* to, const void* from, std::size_t bytes) const {
  if (place_.on_gpu)
    return check(cudaMemcpy(to, from, bytes, cudaMemcpyDefault), "copying a tensor");
  std::memcpy(to, from, bytes);
}

std::vector<float> Trainer::read(TensorId tensor) const {
  std::vector<float> values(graph_.tensors[tensor].floats);
  copy(values.data(), addresses_[tensor], values.size() * sizeof(float));
  return values;
}

Parameters Trainer::read_all(const std::vector<TensorId>& tensors) const {
  Parameters all;
  for (const TensorId tensor : tensors) all.push_back(read(tensor));
  return all;
}

}  // namespace course::backprop
