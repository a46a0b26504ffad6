#pragma once

// Gives a graph its memory, and runs it on batches of pictures.

#include <span>

#include "08_backprop/framework/graph.hpp"
#include "common/device/resources.hpp"

namespace course::backprop {

struct Examples {
  int side = 0;
  std::vector<float> pictures;  // From 0, black, to 1.
  std::vector<int> labels;

  int count() const { return static_cast<int>(labels.size()); }
};

enum class Method {
  kCpu,       // With the memory plan.
  kLaunches,  // On the GPU, task after task, with an allocation for each tensor.
  kPlanned,   // The same with the memory plan.
  kGraph,     // As a CUDA graph, with the memory plan.
};

// An array in the host's memory or in the device's.
template <class T>
class Array {
 public:
  Array(std::size_t count, bool on_gpu) : host_(on_gpu ? 0 : count), device_(on_gpu ? count : 0) {}
  Array(std::span<const T> values, bool on_gpu)
      : host_(values.begin(), on_gpu ? values.begin() : values.end()),
        device_(on_gpu ? values : std::span<const T>{}) {}

  T* data() { return host_.empty() ? device_.data() : host_.data(); }

 private:
  std::vector<T> host_;
  DeviceBuffer<T> device_;
};

class Trainer {
 public:
  // Examples, copied to where the trainer works, and the order in which to take them.
  struct Dataset {
    Array<float> pictures;
    Array<int> labels, order;
    int count;
  };

  Trainer(const Network& network, const Parameters& parameters, Method method);

  Dataset upload(
      const Examples& examples) const;  // In their own order, which wraps round at the end.
  void shuffle(Dataset& dataset, std::uint64_t seed) const;

  // Trains on one batch, from place `first` of the dataset. It allocates nothing, and does not
  // wait.
  void step(Dataset& dataset, int first, float rate);
  std::vector<int> classify(Dataset& dataset);

  double loss() const;  // The mean of the latest step's batch.
  bool scores_are_finite() const;
  Parameters parameters() const { return read_all(graph_.parameters); }
  Parameters velocities() const {
    return read_all(graph_.velocities);
  }  // After one step: its gradient.

  // For experiments, such as another order of the tasks. A CUDA graph would not notice.
  Graph& graph() { return graph_; }

 private:
  void load_batch(Dataset& dataset, int first, float rate);
  void copy(void* to, const void* from, std::size_t bytes) const;
  std::vector<float> read(TensorId tensor) const;
  Parameters read_all(const std::vector<TensorId>& tensors) const;

  Network network_;
  Place place_;
  Graph graph_;
  std::vector<Array<float>> memory_;
  Addresses addresses_;
  std::function<void(cudaStream_t)> launch_graph_;
};

}  // namespace course::backprop
