#pragma once

// These helpers make all the course's programs use CLI11, the command-line library, in the same
// way.

#include <CLI/CLI.hpp>
#include <iostream>
#include <memory>
#include <string>

#include "common/support/error.hpp"
#include "common/support/text.hpp"

namespace course {

// This validator accepts only digits. Without it, CLI11 would wrap a negative value around into a
// large unsigned one.
inline CLI::Validator whole_number() {
  const auto complain = [](const std::string& text) {
    const bool digits = !text.empty() && text.find_first_not_of("0123456789") == std::string::npos;
    return digits ? "" : "'" + text + "' is not a whole number";
  };
  return {complain, ""};
}

// This formatter keeps --help short. It does not list the options that each option excludes.
struct BriefHelp : CLI::Formatter {
  std::string make_option_opts(const CLI::Option* option) const override {
    const bool takes_value = option->get_expected_min() > 0 && option->nonpositional();
    return takes_value ? " " + split(option->get_type_name(), ':').front() : "";
  }
};

// This function parses the arguments. If the user asked for help, it prints the help and returns
// false.
inline bool parse_command_line(CLI::App& app, int argc, const char* const* argv) {
  try {
    app.formatter(std::make_shared<BriefHelp>());
    app.parse(argc, argv);
    return true;
  } catch (const CLI::CallForHelp&) {
    std::cout << app.help();
    return false;
  } catch (const CLI::ParseError& error) {
    throw InputError(std::string(error.what()) + "; see --help");
  }
}

}  // namespace course
