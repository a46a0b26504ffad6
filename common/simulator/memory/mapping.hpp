#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <cstdint>
#include <new>
#include <utility>

namespace course::sim {

using Address = std::uintptr_t;

struct Range {
  Address start = 0;
  std::size_t bytes = 0;

  Address end() const { return start + bytes; }
  bool operator==(const Range&) const = default;
  bool contains(Address address) const { return address - start < bytes; }
};

// This is a range of zeroed addresses. Only the pages that are touched take up memory, so it can be
// huge.
class Mapping : public Range {
 public:
  explicit Mapping(std::size_t size) {
    if (size == 0) return;
    void* memory = mmap(nullptr, size, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED) throw std::bad_alloc();
    start = reinterpret_cast<Address>(memory);
    bytes = size;
  }
  ~Mapping() {
    if (bytes > 0) munmap(reinterpret_cast<void*>(start), bytes);
  }
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;
};

// These are addresses far from all that the system hands out. Only the parts that are opened count
// against `ulimit -v`. Each part must be a whole number of pages.
class Arena : public Range {
 public:
  explicit Arena(std::size_t size) {
    static Address next = Mapping(1).start / 4 >> 32 << 32;
    start = std::exchange(next, next + ((size >> 32) + 1) * (Address{1} << 32));
    bytes = size;
  }

  static bool open(const Range& part) {
    void* const wanted = reinterpret_cast<void*>(part.start);
    return wanted == mmap(wanted, part.bytes, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE, -1, 0);
  }
  static void close(const Range& part) { munmap(reinterpret_cast<void*>(part.start), part.bytes); }
};

}  // namespace course::sim
