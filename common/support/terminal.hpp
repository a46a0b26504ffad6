#pragma once

// These functions print headings, warnings, errors and progress in the same style in every program.

#include <string>
#include <string_view>

namespace course {

// The values are ANSI's codes.
enum class Colour { kPlain = 0, kBold = 1, kFaint = 2, kRed = 31, kGreen = 32, kYellow = 33 };

// This function colours the text, but only if stdout is a terminal and NO_COLOR is not set.
std::string paint(std::string_view text, Colour colour);

// This function returns the value of COLUMNS, which the launcher sets for the tour. Without that
// variable, there is no limit.
std::size_t terminal_columns();

// This function prints a line, and breaks it to fit terminal_columns().
void print_wrapped(std::string_view line, Colour colour = Colour::kPlain);

void print_heading(std::string_view title, std::string_view detail);
void print_error(std::string_view message);
void print_warning(std::string_view message);

// A Progress shows what the program is busy with, on a terminal only. Its destructor erases the
// message.
class Progress {
 public:
  explicit Progress(std::string_view activity);
  ~Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
};

}  // namespace course
