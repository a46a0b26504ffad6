#pragma once

// This file protects unusual paths from nvcc. nvcc hands its arguments to a shell, which would act
// on a `$` or a quote in a path. So nvcc gets a symbolic link in place of such a path, and the real
// path is put back into everything that nvcc writes.

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace course::sim {

// A text is plain if it has no character that is special to nvcc or to a shell.
bool is_plain(std::string_view text);

std::string escape_for_make(std::string_view path);

class Links {
 public:
  struct Link {
    std::string name, real;
  };

  // The result is the path itself if that is plain. Otherwise it is a new link to the path, in
  // `folder`.
  std::string plain_name(const std::filesystem::path& path, const std::filesystem::path& folder);

  const std::vector<Link>& all() const { return links_; }

  std::string restore_in_text(std::string text) const;
  std::string restore_in_ptx(std::string ptx) const;
  std::string restore_in_makefile(std::string rule) const;

  std::string pack() const;
  static Links unpack(std::string_view packed);

 private:
  std::vector<Link> links_;
};

}  // namespace course::sim
