#pragma once

// This file declares the command line that every chapter's program accepts.

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "common/simulator/simulator.hpp"
#include "common/support/text.hpp"

namespace course {

struct Chapter;
struct Mode;

// Each field holds the option of about the same name. A chapter's --help explains them.
struct Options {
  std::vector<std::string> steps, tables, sizes;
  const Mode* mode = nullptr;
  // This maps the names of the mode's arguments to their values.
  std::map<std::string, std::string> given;
  std::uint64_t seed = 1;
  bool all = false, list = false, bench = false, ragged = false, once = false, brief = false;
  std::string csv, plot;

  // The remaining options are for the simulator.
  bool profile = false, untraced = false;
  std::uint64_t loop_limit = 0;
  std::string counters, draw, report;
  std::string gpu = "h100";
  int line = 0;
  sim::InspectionOptions inspection;

  bool estimates() const { return !once && !ragged && !untraced; }
  bool asks_for_counters() const { return profile || !counters.empty() || !draw.empty(); }
  bool allows_table(const std::string& name) const {
    return tables.empty() || contains(tables, name);
  }
  std::string given_or(const std::string& name, const std::string& otherwise) const {
    return given.contains(name) ? given.at(name) : otherwise;
  }
};

// This function returns nothing if it has printed --help. It throws InputError for a bad option.
std::optional<Options> parse_options(const Chapter& chapter, int argc, const char* const* argv);

}  // namespace course
