#pragma once

// Zip files, and the other archives that students hand in: tar, 7z and rar.

#include <cstdint>
#include <filesystem>

namespace course {

// How much may be unpacked. A small archive can hold terabytes of zeros.
struct UnpackLimits {
  std::uint64_t bytes, entries;
};
inline constexpr UnpackLimits kLimitsForOneStudent = {100'000'000, 10'000};
inline constexpr UnpackLimits kLimitsForAClass = {2'000'000'000, 100'000};

bool is_archive(const std::filesystem::path& name);

// Unpacks archives, for as long as they keep to the limits between them.
class Unpacker {
 public:
  explicit Unpacker(UnpackLimits limits) : limits_(limits) {}

  // Makes only folders and plain files, and only under `folder`. A link becomes a link to nothing.
  // Throws InputError, whose message goes on from the archive's name: "is damaged ...".
  void unpack(const std::filesystem::path& file, const std::filesystem::path& folder);

 private:
  void count(std::uint64_t bytes, std::uint64_t entries);

  UnpackLimits limits_, used_ = {0, 0};
};

}  // namespace course
