// This file prints colours and progress with ANSI escape codes.

#include "common/support/terminal.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>

#include "common/support/text.hpp"

namespace course {
namespace {

// This goes to the start of the line, and erases it.
constexpr std::string_view kWipeLine = "\r\033[K";

void print_labelled(std::string_view label, std::string_view message) {
  std::fflush(stdout);  // This keeps the two streams in order when they go to one file.
  fmt::print(stderr, "{}: {}\n", label, message);
}

}  // namespace

std::string paint(std::string_view text, Colour colour) {
  const char* no_colour = std::getenv("NO_COLOR");
  if (!isatty(STDOUT_FILENO) || (no_colour && *no_colour)) return std::string(text);
  return fmt::format("\033[{}m{}\033[0m", static_cast<int>(colour), text);
}

std::size_t terminal_columns() {
  const char* columns = std::getenv("COLUMNS");
  return columns && std::atoi(columns) > 0 ? std::atoi(columns) : SIZE_MAX;
}

void print_wrapped(std::string_view line, Colour colour) {
  fmt::print("{}\n", paint(wrap(line, "  ", terminal_columns()), colour));
}

void print_heading(std::string_view title, std::string_view detail) {
  const std::string line = wrap(fmt::format("{}: {}", title, detail), "  ", terminal_columns());
  fmt::print("\n{}{}\n", paint(line.substr(0, title.size()), Colour::kBold),
             line.substr(title.size()));
}

void print_error(std::string_view message) { print_labelled("error", message); }
void print_warning(std::string_view message) { print_labelled("warning", message); }

Progress::Progress(std::string_view activity) {
  std::fflush(stdout);
  if (isatty(STDERR_FILENO)) fmt::print(stderr, "{}  {} ...", kWipeLine, activity);
}

Progress::~Progress() {
  if (isatty(STDERR_FILENO)) std::fwrite(kWipeLine.data(), 1, kWipeLine.size(), stderr);
}

}  // namespace course
