// The rewriter as CMake runs it. Beside OUTPUT it writes OUTPUT.d, which lists what it read.

#include <vector>

#include "common/simulator/rewriter/translate.hpp"
#include "common/support/error.hpp"
#include "common/support/files.hpp"
#include "common/support/text.hpp"

int main(int argc, char** argv) {
  using namespace course;
  return report_errors([&] {
    if (argc < 3)
      throw InputError("usage: course-rewrite SOURCE.cu OUTPUT.cpp [INCLUDE_FOLDER...]");
    const auto for_make = [](const std::string& path) { return join(split(path, ' '), "\\ "); };
    const std::string output = argv[2];
    std::string rule = for_make(output) + ":";
    for (const auto& file : sim::translate({argv[1], {argv + 3, argv + argc}}, output)) {
      rule += " " + for_make(file);
    }
    write_file(output + ".d", rule + "\n");
    return kSuccess;
  });
}
