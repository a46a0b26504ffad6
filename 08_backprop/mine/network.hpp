#pragma once

// A small network, all of whose products and deltas come from the exercises' kernels:
//
//   5×5 convolution → pooling → 3×3 convolution → pooling → dense, sigmoid → dense → softmax
//
// It has no biases, and pooling serves as the convolutions' activation.

#include <span>

#include "08_backprop/framework/network.hpp"
#include "08_backprop/mine/kernels.hpp"
#include "common/device/resources.hpp"

namespace course::backprop {

class SmallNetwork {
 public:
  SmallNetwork(const Kernels& kernels, int batch, int side, std::uint64_t seed);

  std::vector<float> forward(std::span<const float> pictures);  // Gives each picture's scores.
  void learn(std::span<const float> y, float rate);             // From the latest forward().

 private:
  // Z = X·W. For a convolution, X is the lowered input.
  struct Layer {
    Layer(const ConvShape& shape, std::uint64_t seed);

    ConvShape shape;
    int rows = shape.patches(), inputs = shape.taps(), outputs = shape.k;
    DeviceBuffer<float> x, w, z, delta, x_gradient, w_gradient, velocity, transposed;
  };

  void multiply(Layer& layer) const;
  void pass_back(Layer& layer) const;
  void update(Layer& layer, float rate) const;
  void unpool(Layer& layer, const float* pooled_gradient) const;

  Kernels kernels_;
  Layer conv1_, conv2_, dense1_, dense2_;
  DeviceBuffer<float> pictures_, pooled_, pooled_gradient_, y_;
};

}  // namespace course::backprop
