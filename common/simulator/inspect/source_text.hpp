#pragma once

// This file reads from the source's text what nvcc's debug information lacks. That is a bool that a
// comparison sets, a constant outside a function, or a template's parameter.

#include <optional>

#include "common/simulator/compiler/sources.hpp"

namespace course::sim::inspect {

// An Assignment is a `NAME = ...` whose value is not simply `true` or `false`.
struct Assignment {
  std::string name;
  bool declares_bool;
  bool is_in_plain_line;  // The line is one statement, which starts with an assignment.
};

class SourceText {
 public:
  std::string line(const SourceLine& where) { return sources_.line(where); }
  std::vector<Assignment> assignments_in(const SourceLine& where);
  // This finds the line of the `}` that closes the scope.
  int end_of_scope(const SourceLine& where);

  // The result is the text that a constant or a macro stands for. It is empty if that is in doubt.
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
  std::map<std::string, Constants> constants_;  // The key is the file.
  std::map<SourceLine, std::vector<std::string>> template_parameters_;
};

}  // namespace course::sim::inspect
