#pragma once

// Places in the source, and the lines of PTX or machine code that nvcc made of them.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace course::sim {

struct SourceLine {
  std::string file;
  int line = 0;
  auto operator<=>(const SourceLine&) const = default;  // NOLINT(modernize-use-nullptr)
};

// A line, and then the lines that called the function it is in: the innermost comes first.
using CallStack = std::vector<SourceLine>;

// Whether the file is a header of the toolkit or of the system, and so not the user's own.
bool is_system_header(const std::string& file);

// PTX writes a file's name as C writes a string. This takes what stands between the quotes.
std::string unescape_file_name(std::string_view escaped);

CallStack users_lines(CallStack stack);  // Without those in system headers.

std::string to_string(const SourceLine& where);  // "tiled.cu:19"

// This gives "my/03_tiled_shared/tiled.cu:19", which an editor's terminal can open. The path starts
// at the folder in which the user gave the command, and is absolute if the file lies outside that.
std::string clickable(const SourceLine& where);

// A program that changes its folder, or is started by one that does, finds the user's in this
// variable of the environment.
inline constexpr char kCalledFrom[] = "COURSE_CALLED_FROM";

struct CodeLine {
  std::string text;  // "@P0 LDG.E R2, desc[UR4][R2.64]"
  SourceLine where;
  std::uint64_t low_bits = 0, high_bits = 0;  // A machine instruction's encoding.
};

}  // namespace course::sim
