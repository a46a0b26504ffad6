#pragma once

// These functions read and write whole files. Every failure is an InputError that names the file
// and the cause.

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace course {

std::string read_file(const std::filesystem::path& path);

// This function reads UTF-8 text, and drops the byte-order mark that some editors put first.
std::string read_text(const std::filesystem::path& path);

// This function writes all of `content` or nothing. After a failure, the old file is unchanged.
void write_file(const std::filesystem::path& path, std::string_view content);

// This function refuses a path that write_file() would refuse. A program calls it before it starts
// long work.
void require_writable(const std::filesystem::path& path);

// This function is require_writable() for a file that should end in `extension`. It also refuses a
// path with another known extension, and one of the `inputs`. Such a path is probably a mistake,
// and writing to it would destroy one of the user's files.
void require_output(const std::filesystem::path& path, std::string_view extension,
                    const std::vector<std::string>& inputs = {});

// A hidden file's name starts with a dot. An example is the "._" file that a Mac puts beside each
// file that it copies.
inline bool is_hidden(const std::filesystem::path& path) {
  return path.filename().string().starts_with('.');
}

// This function makes a folder and its parents, unless they exist. It refuses a folder that cannot
// be written in.
void require_folder(const std::filesystem::path& path);

}  // namespace course
