#pragma once

// This file unpacks the archives that students hand in: zip, tar, 7z and rar.

#include <cstdint>
#include <filesystem>

namespace course {

// These limit how much is unpacked, because a small archive can hold terabytes of zeros.
struct UnpackLimits {
  std::uint64_t bytes, entries;
};
inline constexpr UnpackLimits kLimitsForOneStudent = {100'000'000, 10'000};
inline constexpr UnpackLimits kLimitsForAClass = {2'000'000'000, 100'000};

bool is_archive(const std::filesystem::path& name);

// This class unpacks archives. The limits apply to the total of all archives that one object
// unpacks.
class Unpacker {
 public:
  explicit Unpacker(UnpackLimits limits) : limits_(limits) {}

  // unpack() creates only folders and plain files, and only under `folder`. A link in the archive
  // becomes a broken link. It throws InputError with a message that is meant to follow the
  // archive's name, such as "cannot be unpacked ...".
  void unpack(const std::filesystem::path& file, const std::filesystem::path& folder);

 private:
  void count(std::uint64_t bytes, std::uint64_t entries);

  UnpackLimits limits_, used_ = {0, 0};
};

}  // namespace course
