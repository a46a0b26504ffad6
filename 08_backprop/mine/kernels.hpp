#pragma once

// The five kernels that the course's exercises ask for, and that training needs.

#include <course/conv_shape.hpp>
#include <filesystem>

namespace course::backprop {

struct Kernels {
  // c (m×n) = a (m×k) · b (k×n)
  void (*product)(const float* a, const float* b, float* c, int m, int n, int k);
  // delta (m×n) = (next_delta (m×k) · wᵀ) ⊙ sigmoid'(z)
  void (*delta)(const float* next_delta, const float* w, const float* z, float* delta, int m, int n,
                int k);
  void (*unpool)(const float* in, const float* out_gradient, float* in_gradient, int n, int h,
                 int w, int c);
  void (*col2im)(ConvShape z, const float* lowered, float* in_gradient);
  // delta = (softmax(scores) − y) / batch
  void (*softmax)(const float* scores, const float* y, float* delta, int batch, int classes);
};

// Builds the answers that are solved in the learner's folder, and the worked ones for the rest. It
// prints whose each is. An empty path means my/. Throws InputError.
Kernels build_kernels(const std::filesystem::path& my);

}  // namespace course::backprop
