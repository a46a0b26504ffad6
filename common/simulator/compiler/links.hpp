#pragma once

// nvcc hands its arguments to a shell, which would act on a `$` or a quote in a path. So nvcc gets
// a link in the place of such a path, and the real path is put back into all that nvcc writes.

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace course::sim {

// Whether the text means the same to nvcc and to a shell as it does to us.
bool is_plain(std::string_view text);

std::string escape_for_make(std::string_view path);

class Links {
 public:
  struct Link {
    std::string name, real;
  };

  // Returns the path itself if it is plain, and otherwise a new link to it, in `folder`.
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
