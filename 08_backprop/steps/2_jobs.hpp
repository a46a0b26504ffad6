#pragma once

// Step 2: all that training does besides GEMMs and convolutions.
//
// Each job says what to do for one index. for_each() then runs it as a kernel with a thread for
// each index, or as a loop on the CPU's cores. Pictures are NHWC.

#include <cuda_runtime.h>

#include <cmath>
#include <course/conv_shape.hpp>

namespace course::backprop {

// A layer's output before pooling is side×side×channels for each picture. A dense layer has side 1.
struct Pooling {
  int side, channels;
  int window;  // Also the stride, so windows do not overlap. 1 means no pooling.

  COURSE_ANYWHERE int pooled_side() const { return side / window; }

  // The index of the largest value in a window. Of equals it is the first, as in PyTorch.
  COURSE_ANYWHERE int winner(const float* z, int n, int p, int q, int c) const {
    const int corner = ((n * side + p * window) * side + q * window) * channels + c;
    int best = corner;
    for (int y = 0; y < window; ++y) {
      for (int x = 0; x < window; ++x) {
        const int at = corner + (y * side + x) * channels;
        if (z[at] > z[best]) best = at;
      }
    }
    return best;
  }
};

// A = pool(ReLU(Z + bias)), for each entry of A. Pooling can go first: the others keep the order.
struct Activate {
  Pooling pooling;
  bool relu;
  const float *z, *bias;
  float* a;

  COURSE_ANYWHERE void operator()(int i) const {
    const int side = pooling.pooled_side(), c = i % pooling.channels, pixel = i / pooling.channels;
    const float value =
        z[pooling.winner(z, pixel / side / side, pixel / side % side, pixel % side, c)] + bias[c];
    a[i] = relu && value < 0 ? 0 : value;
  }
};

// The way back through Activate, for each window. Its gradient goes to the entry of Z that won it,
// if that passed the ReLU. Any other had no effect on the loss, and nor had a window that the edge
// cuts short.
struct RouteBack {
  Pooling pooling;
  const float *z, *a, *a_gradient;
  float* delta;

  COURSE_ANYWHERE int windows_across() const { return (pooling.side - 1) / pooling.window + 1; }

  COURSE_ANYWHERE void operator()(int i) const {
    const auto [side, channels, window] = pooling;
    const int across = windows_across(), c = i % channels, pixel = i / channels;
    const int n = pixel / across / across, p = pixel / across % across, q = pixel % across;
    const int pooled = pooling.pooled_side(), out = ((n * pooled + p) * pooled + q) * channels + c;
    const bool counted = p < pooled && q < pooled && a[out] > 0;
    const int winner = counted ? pooling.winner(z, n, p, q, c) : -1;
    const float gradient = counted ? a_gradient[out] : 0;
    for (int y = p * window; y < (p + 1) * window && y < side; ++y) {
      for (int x = q * window; x < (q + 1) * window && x < side; ++x) {
        const int at = ((n * side + y) * side + x) * channels + c;
        delta[at] = at == winner ? gradient : 0;
      }
    }
  }
};

// For each picture: its cross-entropy loss, and the delta of the batch's mean loss.
struct SoftmaxLoss {
  int batch, classes;
  const float *scores, *y;  // A row of Y is 1 for the right class, and 0 for the others.
  float *losses, *delta;

  COURSE_ANYWHERE void operator()(int n) const {
    const int first = n * classes, end = first + classes;
    float largest = scores[first], total = 0, loss = 0;
    for (int i = first; i < end; ++i) largest = fmaxf(largest, scores[i]);
    for (int i = first; i < end; ++i) total += expf(scores[i] - largest);  // So it cannot overflow.
    for (int i = first; i < end; ++i) {
      const float log_probability = scores[i] - largest - logf(total);
      loss -= y[i] * log_probability;
      delta[i] = (expf(log_probability) - y[i]) / batch;  // O − Y once more.
    }
    losses[n] = loss;
  }
};

// Gradient descent with momentum, for each weight.
struct Update {
  static constexpr float kMomentum = 0.9F;
  const float *gradient,
      *rate;  // A graph fixes its arguments, so what changes has to be in memory.
  float *velocity, *weights;

  COURSE_ANYWHERE void operator()(int i) const {
    const float v = kMomentum * velocity[i] + gradient[i];
    velocity[i] = v;
    weights[i] -= *rate * v;
  }
};

// Gathers a batch from the whole data set, for each entry of X.
struct LoadBatch {
  int pixels, classes;
  const float* pictures;
  const int *labels, *chosen;
  float new_rate;
  float *x, *y, *rate;

  COURSE_ANYWHERE void operator()(int i) const {
    const int n = i / pixels, pixel = i % pixels;
    x[i] = pictures[std::size_t{1} * chosen[n] * pixels + pixel];
    for (int c = pixel; c < classes; c += pixels)
      y[n * classes + c] = labels[chosen[n]] == c ? 1 : 0;
    if (i == 0) *rate = new_rate;
  }
};

// Where work is done: in a stream of the GPU, or at once on the CPU.
struct Place {
  bool on_gpu;
  cudaStream_t stream = nullptr;
};

template <class Job>
void launch_for_each(int count, const Job& job, cudaStream_t stream);  // In 2_jobs.cu.

template <class Job>
void for_each(Place place, int count, const Job& job) {
  if (place.on_gpu) return launch_for_each(count, job, place.stream);
#pragma omp parallel for if (count > 10000)
  for (int i = 0; i < count; ++i) job(i);
}

}  // namespace course::backprop
