#pragma once

// For the programs that print a checksum of each case's results. The file of the same name that
// ends in .txt is what they printed on a Hopper GPU. After a change to the cases, make it again:
//
//   nvcc -std=c++20 -arch=sm_90 matrix_values.cu && ./a.out > matrix_values.txt

#include <cstdint>
#include <cstdio>
#include <random>
#include <span>
#include <string>
#include <vector>

using Words = std::vector<std::uint32_t>;

template <class T>
class DeviceArray {
 public:
  explicit DeviceArray(const std::vector<T>& values) : count_(values.size()) {
    cudaMalloc(&data_, count_ * sizeof(T));
    cudaMemcpy(data_, values.data(), count_ * sizeof(T), cudaMemcpyHostToDevice);
  }
  ~DeviceArray() { cudaFree(data_); }
  DeviceArray(const DeviceArray&) = delete;
  DeviceArray& operator=(const DeviceArray&) = delete;

  T* data() const { return data_; }
  std::vector<T> download() const {
    std::vector<T> values(count_);
    cudaMemcpy(values.data(), data_, count_ * sizeof(T), cudaMemcpyDeviceToHost);
    return values;
  }

 private:
  T* data_ = nullptr;
  std::size_t count_;
};

template <class T>
void record(const std::string& name, const std::vector<T>& results) {
  std::uint32_t checksum = 2166136261;  // This is FNV-1a.
  for (const std::byte byte : std::as_bytes(std::span(results)))
    checksum = (checksum ^ static_cast<std::uint32_t>(byte)) * 16777619;
  if (const cudaError_t error = cudaGetLastError()) {
    std::printf("%s = %s\n", name.c_str(), cudaGetErrorName(error));
  } else {
    std::printf("%s = %08x\n", name.c_str(), checksum);
  }
}
