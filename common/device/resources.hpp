#pragma once

// These classes own device memory, a stream or an event, and free it in their destructors.

#include <cstddef>
#include <memory>
#include <span>
#include <type_traits>
#include <vector>

#include "common/device/check.hpp"

namespace course {

// This deleter makes a std::unique_ptr call a CUDA function, such as cudaFree.
template <auto kRelease>
struct Release {
  void operator()(auto* handle) const { kRelease(handle); }
};

template <class T>
class DeviceBuffer {
 public:
  DeviceBuffer() = default;
  explicit DeviceBuffer(std::size_t count) : size_(count) {
    if (count == 0) return;
    T* memory = nullptr;
    check(cudaMalloc(&memory, count * sizeof(T)), "allocating device memory");
    data_.reset(memory);
  }
  explicit DeviceBuffer(std::span<const T> values) : DeviceBuffer(values.size()) {
    if (values.empty()) return;
    check(cudaMemcpy(data(), values.data(), values.size_bytes(), cudaMemcpyHostToDevice),
          "copying to the device");
  }

  T* data() const { return data_.get(); }
  std::size_t size() const { return size_; }

  // copy_to() and to_vector() first wait for the work that was launched before them.
  void copy_to(T* host) const {
    if (size_ == 0) return;
    check(cudaMemcpy(host, data(), size_ * sizeof(T), cudaMemcpyDeviceToHost),
          "copying from the device");
  }
  std::vector<T> to_vector() const {
    std::vector<T> values(size_);
    copy_to(values.data());
    return values;
  }

 private:
  std::unique_ptr<T, Release<cudaFree>> data_;
  std::size_t size_ = 0;
};

class Stream {
 public:
  Stream() {
    cudaStream_t stream = nullptr;
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "creating a stream");
    stream_.reset(stream);
  }

  cudaStream_t get() const { return stream_.get(); }
  void wait() const { check(cudaStreamSynchronize(get()), "waiting for a stream"); }

 private:
  std::unique_ptr<std::remove_pointer_t<cudaStream_t>, Release<cudaStreamDestroy>> stream_;
};

// An event is a mark in a stream. The device records the time at which it reaches the mark.
class Event {
 public:
  Event() {
    cudaEvent_t event = nullptr;
    check(cudaEventCreate(&event), "creating an event");
    event_.reset(event);
  }

  cudaEvent_t get() const { return event_.get(); }

  void record(cudaStream_t stream = nullptr) {
    check(cudaEventRecord(event_.get(), stream), "recording an event");
  }

  double milliseconds_since(const Event& start) const {
    check(cudaEventSynchronize(event_.get()), "waiting for an event");
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, start.event_.get(), event_.get()),
          "reading an event");
    return milliseconds;
  }

 private:
  std::unique_ptr<std::remove_pointer_t<cudaEvent_t>, Release<cudaEventDestroy>> event_;
};

// After this call, new work in `stream` waits until the device has reached the event's last record.
inline void stream_wait_event(cudaStream_t stream, const Event& event) {
  check(cudaStreamWaitEvent(stream, event.get()), "making a stream wait");
}

}  // namespace course
