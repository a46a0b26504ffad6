#include "08_backprop/mine/network.hpp"

#include <cmath>

#include "common/harness/random.hpp"

namespace course::backprop {
namespace {

// What lies between the exercises' kernels.

__global__ void lower(ConvShape z, const float* in, float* lowered) {
  const int patch = blockIdx.x * blockDim.x + threadIdx.x;
  if (patch >= z.patches()) return;
  const int q = patch % z.q(), p = patch / z.q() % z.p(), n = patch / z.q() / z.p();
  for (int tap = 0; tap < z.taps(); ++tap) {
    const int y = p * z.stride_h + tap / z.c / z.s - z.pad_h,
              x = q * z.stride_w + tap / z.c % z.s - z.pad_w;
    const bool inside = y >= 0 && y < z.h && x >= 0 && x < z.w;
    lowered[patch * z.taps() + tap] = inside ? in[((n * z.h + y) * z.w + x) * z.c + tap % z.c] : 0;
  }
}

__global__ void pool(ConvShape z, const float* full, float* pooled) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x, side = z.p() / 2;
  const int x = i / z.k % side, y = i / z.k / side % side, n = i / z.k / side / side;
  if (n >= z.n) return;
  const float* top = &full[((n * z.p() + 2 * y) * z.q() + 2 * x) * z.k + i % z.k];
  const float* bottom = top + z.q() * z.k;
  pooled[i] = fmaxf(fmaxf(top[0], top[z.k]), fmaxf(bottom[0], bottom[z.k]));
}

__global__ void sigmoid(const float* z, float* a, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) a[i] = 1 / (1 + expf(-z[i]));
}

__global__ void transpose(const float* in, float* out, int rows, int cols) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  for (int col = 0; row < rows && col < cols; ++col) out[col * rows + row] = in[row * cols + col];
}

__global__ void descend(const float* gradient, float* velocity, float* w, int count, float rate) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count) return;
  velocity[i] = 0.9F * velocity[i] + gradient[i];
  w[i] -= rate * velocity[i];
}

constexpr int kBlock = 128;
int blocks_for(std::size_t threads) { return static_cast<int>((threads + kBlock - 1) / kBlock); }

DeviceBuffer<float> zeros(int count) { return DeviceBuffer<float>(std::vector<float>(count)); }

void upload(std::span<const float> values, const DeviceBuffer<float>& to) {
  check(cudaMemcpy(to.data(), values.data(), values.size_bytes(), cudaMemcpyHostToDevice),
        "copying a batch");
}

int pooled_values(const ConvShape& z) { return z.p() / 2 * (z.q() / 2) * z.k; }  // For one picture.

}  // namespace

SmallNetwork::Layer::Layer(const ConvShape& shape, std::uint64_t seed)
    : shape(shape),
      x(rows * inputs),
      z(rows * outputs),
      delta(z.size()),
      x_gradient(x.size()),
      w_gradient(inputs * outputs),
      velocity(zeros(inputs * outputs)),
      transposed(std::max(rows, outputs) * inputs) {
  std::vector<float> weights(velocity.size());
  fill_random(weights, seed);
  for (float& weight : weights) weight *= std::sqrt(3.0F / inputs);
  w = DeviceBuffer<float>(weights);
}

SmallNetwork::SmallNetwork(const Kernels& kernels, int batch, int side, std::uint64_t seed)
    : kernels_(kernels),
      conv1_({.n = batch,
              .h = side,
              .w = side,
              .k = 8,
              .r = 5,
              .s = 5,
              .stride_h = 2,
              .stride_w = 2,
              .pad_h = 2,
              .pad_w = 2},
             random_bits(seed, 1)),
      conv2_({.n = batch,
              .c = 8,
              .h = conv1_.shape.p() / 2,
              .w = conv1_.shape.q() / 2,
              .k = 16,
              .r = 3,
              .s = 3,
              .pad_h = 1,
              .pad_w = 1},
             random_bits(seed, 2)),
      dense1_({.n = batch, .c = pooled_values(conv2_.shape), .k = 64}, random_bits(seed, 3)),
      dense2_({.n = batch, .c = 64, .k = kClasses}, random_bits(seed, 4)),
      pictures_(batch * side * side),
      pooled_(batch * pooled_values(conv1_.shape)),
      pooled_gradient_(pooled_.size()),
      y_(batch * kClasses) {}

std::vector<float> SmallNetwork::forward(std::span<const float> pictures) {
  upload(pictures, pictures_);
  lower<<<blocks_for(conv1_.rows), kBlock>>>(conv1_.shape, pictures_.data(), conv1_.x.data());
  multiply(conv1_);
  pool<<<blocks_for(pooled_.size()), kBlock>>>(conv1_.shape, conv1_.z.data(), pooled_.data());
  lower<<<blocks_for(conv2_.rows), kBlock>>>(conv2_.shape, pooled_.data(), conv2_.x.data());
  multiply(conv2_);
  pool<<<blocks_for(dense1_.x.size()), kBlock>>>(conv2_.shape, conv2_.z.data(), dense1_.x.data());
  multiply(dense1_);
  sigmoid<<<blocks_for(dense1_.z.size()), kBlock>>>(dense1_.z.data(), dense2_.x.data(),
                                                    dense1_.rows * dense1_.outputs);
  multiply(dense2_);
  check_launch("a launch");
  return dense2_.z.to_vector();
}

void SmallNetwork::learn(std::span<const float> y, float rate) {
  upload(y, y_);
  kernels_.softmax(dense2_.z.data(), y_.data(), dense2_.delta.data(), dense2_.rows, kClasses);
  kernels_.delta(dense2_.delta.data(), dense2_.w.data(), dense1_.z.data(), dense1_.delta.data(),
                 dense2_.rows, dense2_.inputs, kClasses);
  pass_back(dense1_);
  unpool(conv2_, dense1_.x_gradient.data());
  pass_back(conv2_);
  kernels_.col2im(conv2_.shape, conv2_.x_gradient.data(), pooled_gradient_.data());
  unpool(conv1_, pooled_gradient_.data());
  for (Layer* layer : {&conv1_, &conv2_, &dense1_, &dense2_}) update(*layer, rate);
  check_launch("a launch");
}

// Z = X·W
void SmallNetwork::multiply(Layer& layer) const {
  kernels_.product(layer.x.data(), layer.w.data(), layer.z.data(), layer.rows, layer.outputs,
                   layer.inputs);
}

// ∂J/∂X = δ·Wᵀ. The exercises' product has no flag for a transpose, so that is a copy.
void SmallNetwork::pass_back(Layer& layer) const {
  transpose<<<blocks_for(layer.inputs), kBlock>>>(layer.w.data(), layer.transposed.data(),
                                                  layer.inputs, layer.outputs);
  kernels_.product(layer.delta.data(), layer.transposed.data(), layer.x_gradient.data(), layer.rows,
                   layer.inputs, layer.outputs);
}

// ∂J/∂W = Xᵀ·δ
void SmallNetwork::update(Layer& layer, float rate) const {
  transpose<<<blocks_for(layer.rows), kBlock>>>(layer.x.data(), layer.transposed.data(), layer.rows,
                                                layer.inputs);
  kernels_.product(layer.transposed.data(), layer.delta.data(), layer.w_gradient.data(),
                   layer.inputs, layer.outputs, layer.rows);
  descend<<<blocks_for(layer.w.size()), kBlock>>>(layer.w_gradient.data(), layer.velocity.data(),
                                                  layer.w.data(), layer.inputs * layer.outputs,
                                                  rate);
}

void SmallNetwork::unpool(Layer& layer, const float* pooled_gradient) const {
  const ConvShape& z = layer.shape;
  kernels_.unpool(layer.z.data(), pooled_gradient, layer.delta.data(), z.n, z.p(), z.q(), z.k);
}

}  // namespace course::backprop
