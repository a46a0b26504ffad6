#pragma once

// A TemporaryFolder is a place for files that are needed only for a while.

#include <filesystem>

namespace course {

// The constructor makes a new folder, or throws InputError. The folder and its contents are removed
// when the object is destroyed or the program ends, even by a signal.
class TemporaryFolder {
 public:
  TemporaryFolder();
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(const std::filesystem::path& name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
};

}  // namespace course
