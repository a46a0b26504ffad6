#pragma once

// This header wraps cuDNN's graph interface, which its manual calls the backend API. Link with
// cudnn_convolution.

#include <cudnn.h>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <vector>

namespace course::cudnn {

void check(cudnnStatus_t status);
cudnnHandle_t handle();

using Descriptor = std::shared_ptr<void>;
using Numbers = std::vector<std::int64_t>;

// cuDNN describes everything as a list of attributes.
class Described {
 public:
  explicit Described(cudnnBackendDescriptorType_t type) {
    void* made = nullptr;
    check(cudnnBackendCreateDescriptor(type, &made));
    descriptor = Descriptor(made, cudnnBackendDestroyDescriptor);
  }

  template <class T>
  Described& set(cudnnBackendAttributeName_t name, cudnnBackendAttributeType_t type, const T& value,
                 std::int64_t count = 1) {
    check(cudnnBackendSetAttribute(descriptor.get(), name, type, count, &value));
    return *this;
  }
  Described& set(cudnnBackendAttributeName_t name, const Numbers& numbers) {
    return set(name, CUDNN_TYPE_INT64, numbers.front(), std::ssize(numbers));
  }
  Described& set(cudnnBackendAttributeName_t name, const Described& other) {
    return set(name, CUDNN_TYPE_BACKEND_DESCRIPTOR, other.descriptor.get());
  }
  bool is_accepted() const {
    return cudnnBackendFinalize(descriptor.get()) == CUDNN_STATUS_SUCCESS;
  }
  Described done() const {
    check(cudnnBackendFinalize(descriptor.get()));
    return *this;
  }

  // Returns how many values there are.
  std::int64_t get(cudnnBackendAttributeName_t name, cudnnBackendAttributeType_t type, void* values,
                   std::int64_t most = 1) const {
    std::int64_t count = 0;
    check(cudnnBackendGetAttribute(descriptor.get(), name, type, most, &count, values));
    return count;
  }
  std::int64_t number(cudnnBackendAttributeName_t name) const {
    std::int64_t value = 0;
    get(name, CUDNN_TYPE_INT64, &value);
    return value;
  }
  std::vector<Described> parts(cudnnBackendAttributeName_t name, cudnnBackendDescriptorType_t type,
                               std::int64_t most) const {
    std::vector<Described> parts;
    std::vector<void*> handles;
    while (std::ssize(parts) < most) handles.push_back(parts.emplace_back(type).descriptor.get());
    const std::int64_t count = get(name, CUDNN_TYPE_BACKEND_DESCRIPTOR, handles.data(), most);
    return {parts.begin(), parts.begin() + std::min(count, most)};
  }

  Descriptor descriptor;
};

// A Proposal is one way of running a graph.
struct Proposal {
  Described engine, plan;
};

// Returns the plans that cuDNN's heuristics propose for a graph, except those that cuDNN then
// refuses.
std::vector<Proposal> proposals_for(const Described& graph,
                                    bool (*is_wanted)(const Described& engine));

}  // namespace course::cudnn
