#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

// Whole files in and out. Every failure is an InputError that names the file and the cause.

namespace course {

std::string read_file(const std::filesystem::path& path);

// The same for UTF-8, less the byte-order mark that some editors put first.
std::string read_text(const std::filesystem::path& path);

// Writes all of `content` or nothing: after a failure, a file that was there is still whole.
void write_file(const std::filesystem::path& path, std::string_view content);

// Refuses a path that write_file would refuse, so that a program can say so before long work.
void require_writable(const std::filesystem::path& path);

// The same for a file of the kind that `extension` names. It also refuses a path that is named as
// another kind, or that is one of the inputs: that is a slip, which would cost the user a file.
void require_output(const std::filesystem::path& path, std::string_view extension,
                    const std::vector<std::string>& inputs = {});

// As are the "._" files that a Mac puts beside each one that it copies.
inline bool is_hidden(const std::filesystem::path& path) {
  return path.filename().string().starts_with('.');
}

// Makes a folder, with its parents, unless it is there. Refuses one that cannot be written in.
void require_folder(const std::filesystem::path& path);

}  // namespace course
