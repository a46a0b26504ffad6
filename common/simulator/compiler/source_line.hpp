#pragma once

// This file declares places in the source, and the lines of PTX or machine code that nvcc made of
// them.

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

// A CallStack starts with a line, and goes on with the calls that led to it, from the innermost
// outwards.
using CallStack = std::vector<SourceLine>;

// A system header belongs to the toolkit or to the system, and so is not the user's own.
bool is_system_header(const std::string& file);

// PTX writes a file's name as C writes a string. This function takes the text between the quotes.
std::string unescape_file_name(std::string_view escaped);

CallStack users_lines(CallStack stack);  // This drops the lines in system headers.

std::string to_string(const SourceLine& where);  // An example is "tiled.cu:19".

// The result is a text such as "my/03_tiled_shared/tiled.cu:19", which an editor's terminal can
// open. The path starts at the folder in which the user gave the command. It is absolute if the
// file lies outside that folder.
std::string clickable(const SourceLine& where);

// This environment variable holds the folder in which the user gave the command. It is needed when
// a program, or its parent, has changed to another folder.
inline constexpr char kCalledFrom[] = "COURSE_CALLED_FROM";

struct CodeLine {
  std::string text;  // An example is "@P0 LDG.E R2, desc[UR4][R2.64]".
  SourceLine where;
  std::uint64_t low_bits = 0, high_bits = 0;  // These bits encode a machine instruction.
};

}  // namespace course::sim
