#pragma once

// nvcc's debug information has nothing on a bool that a comparison sets, on a constant outside a
// function, or on a template's parameter. These are read from the source's own text.

#include <optional>

#include "common/simulator/compiler/sources.hpp"

namespace course::sim::inspect {

// A `NAME = ...` whose value is no plain `true` or `false`.
struct Assignment {
  std::string name;
  bool declares_bool;
  bool is_in_plain_line;  // The line is one statement, which starts with an assignment.
};

class SourceText {
 public:
  std::string line(const SourceLine& where) { return sources_.line(where); }
  std::vector<Assignment> assignments_in(const SourceLine& where);
  int end_of_scope(const SourceLine& where);  // The line of the `}` that closes the scope.

  // The text that a constant or a macro stands for, unless that is in doubt.
  std::optional<std::string> constant(const std::string& file, const std::string& name);

  // `function` is a name such as "tiled<16, float>".
  std::optional<std::string> template_argument(const SourceLine& declared_at,
                                               const std::string& function,
                                               const std::string& name);

 private:
  using Constants = std::multimap<std::string, std::optional<std::string>>;

  std::string text_of(const std::string& file, int first_line, int last_line);
  Constants find_constants(const std::string& file);

  Sources sources_;
  std::map<std::string, Constants> constants_;  // By their files.
  std::map<SourceLine, std::vector<std::string>> template_parameters_;
};

}  // namespace course::sim::inspect
