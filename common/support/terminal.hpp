#pragma once

#include <string>
#include <string_view>

namespace course {

enum class Colour { kPlain = 0, kBold = 1, kFaint = 2, kRed = 31, kGreen = 32, kYellow = 33 };

// The text in colour if stdout is a terminal and NO_COLOR is not set, else as it is.
std::string paint(std::string_view text, Colour colour);

// COLUMNS, which the tour sets. Without it, there is no limit.
std::size_t terminal_columns();

// Prints a line, broken so that it fits those.
void print_wrapped(std::string_view line, Colour colour = Colour::kPlain);

void print_heading(std::string_view title, std::string_view detail);
void print_error(std::string_view message);
void print_warning(std::string_view message);

// Shows what the program is busy with, on a terminal only, and wipes it when it goes out of scope.
class Progress {
 public:
  explicit Progress(std::string_view activity);
  ~Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
};

}  // namespace course
