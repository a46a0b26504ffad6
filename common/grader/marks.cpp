#include "common/grader/marks.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <iomanip>
#include <regex>
#include <sstream>

#include "common/support/files.hpp"
#include "common/support/text.hpp"

namespace course {

void Request::save(const std::filesystem::path& folder) const {
  std::ostringstream text;  // A stream puts paths in quotes.
  text << description << source << seed << picture_in << picture_out << sanitized
       << std::quoted(size) << std::quoted(gpu) << profile << report << confined;
  write_file(folder / "request", text.str());
}

Request Request::load(const std::filesystem::path& folder) {
  Request r;
  std::istringstream(read_file(folder / "request")) >> r.description >> r.source >> r.seed >>
      r.picture_in >> r.picture_out >> r.sanitized >> std::quoted(r.size) >> std::quoted(r.gpu) >>
      r.profile >> r.report >> r.confined;
  return r;
}

std::string_view to_string(Topic topic) {
  constexpr std::array kNames = {"builds", "right", "safe",  "efficient", "estimate",
                                 "gpu",    "time",  "medal", "picture"};
  return kNames.at(static_cast<std::size_t>(topic));
}

std::string called_with(const std::string& arguments) {
  if (arguments.empty()) return "";
  const std::string unbreakable = std::regex_replace(arguments, std::regex(" = "), "~=~");
  return join(split(wrap("It was called with " + unbreakable + ".", "  "), '~'), " ") + '\n';
}

MarkSheet::MarkSheet(const std::filesystem::path& folder)
    : file_(folder / "marks"), owner_(getpid()) {}

void MarkSheet::save() const {
  // An answer that calls fork() returns twice. The grade is the original process's to give.
  if (getpid() != owner_) std::_Exit(0);
  std::ostringstream text;
  text << static_cast<int>(state_) << std::quoted(remark_) << printed_from_ << ' ' << printed_to_
       << ' ';
  text << figures_.size() << ' ';
  for (const auto& [name, value] : figures_) text << std::quoted(name) << std::quoted(value);
  for (const Mark& mark : marks_) {
    text << static_cast<int>(mark.topic) << ' ' << mark.value << std::quoted(mark.summary)
         << std::quoted(mark.detail);
  }
  write_file(file_, text.str());
}

void MarkSheet::load() {
  if (!std::filesystem::exists(file_)) return;
  std::istringstream text(read_file(file_));
  int state = 0, topic = 0, value = 0;
  text >> state >> std::quoted(remark_) >> printed_from_ >> printed_to_;
  state_ = static_cast<State>(state);
  std::size_t figures = 0;
  text >> figures;
  for (std::string name; figures-- > 0 && text >> std::quoted(name);)
    text >> std::quoted(figures_[name]);
  for (std::string summary, detail;
       text >> topic >> value >> std::quoted(summary) >> std::quoted(detail);) {
    marks_.push_back({static_cast<Topic>(topic), static_cast<Mark::Value>(value), summary, detail});
  }
}

void MarkSheet::add(Mark mark) {
  marks_.push_back(std::move(mark));
  save();
}

void MarkSheet::add_figure(const std::string& name, const std::string& value) {
  figures_[name] = trim(figures_[name] + " " + value);
  save();
}

static std::int64_t printed_so_far() {
  std::fflush(stdout);
  return std::max<std::int64_t>(0, lseek(STDOUT_FILENO, 0, SEEK_CUR));
}

void MarkSheet::keep_printed() {
  if (printed_to_ < 0) printed_to_ = printed_so_far();
}

std::string MarkSheet::printed(const std::string& output) const {
  if (printed_to_ < 0 && state_ != State::kBusy) return output;
  return output.substr(0, printed_to_).substr(std::min<std::size_t>(printed_from_, output.size()));
}

void MarkSheet::enter(State state, std::string remark) {
  if (state == State::kBusy && printed_to_ < 0) printed_from_ = printed_so_far();
  if (state == State::kAdvising && printed_to_ < 0) {  // What it prints from now on means nothing.
    printed_from_ = 0;
    keep_printed();
  }
  state_ = state;
  remark_ = std::move(remark);
  save();
}

bool MarkSheet::passed() const {
  return std::none_of(marks_.begin(), marks_.end(),
                      [](const Mark& mark) { return mark.value == Mark::kNo; });
}

}  // namespace course
