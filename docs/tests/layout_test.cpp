// Dependencies point one way, as docs/architecture.md says.

#include <algorithm>
#include <regex>

#include "common/support/text.hpp"
#include "common/testing/testing.hpp"

using namespace course;
using namespace course::testing;
namespace fs = std::filesystem;

namespace {

// The folders inside `parent`, in the order of the page's tables.
std::vector<std::string> layers_in(const std::string& parent) {
  const std::string start = "| `" + parent;
  std::vector<std::string> folders;
  for (const std::string& line : split(read_file(in_source("docs/architecture.md")), '\n')) {
    if (!line.starts_with(start)) continue;
    const std::vector<std::string> parts =
        split(split(line.substr(start.size()), '`').front(), '/');
    if (parts.size() == 2) folders.push_back(parts.front());  // "name/", and nothing deeper.
  }
  return folders;
}

// A folder that is not in the order may include nothing, and nothing may include it.
bool comes_no_earlier(const std::string& from, const std::string& to,
                      const std::vector<std::string>& order) {
  const auto rank = [&](const std::string& folder) { return std::ranges::find(order, folder); };
  return rank(to) <= rank(from) && rank(from) != order.end();
}

// For a header of the simulator. The few files at its top may include any of its folders.
bool may_include_simulators(const std::vector<std::string>& from,
                            const std::vector<std::string>& to) {
  static const std::vector<std::string> order = layers_in("common/simulator/");
  if (from[0] != "common" || from[1] != "simulator") return to[2] == "simulator.hpp";
  return from.size() == 3 || from[2] == "tests" || comes_no_earlier(from[2], to[2], order);
}

// Both are paths from the top of the project.
bool may_include(const std::string& file, const std::string& header) {
  static const std::vector<std::string> order = layers_in("common/");
  const std::vector<std::string> from = split(file, '/'), to = split(header, '/');
  const bool is_test = contains(from, "tests") || file.ends_with("_tests.hpp");
  if (to[0] == "common") {
    if (to[1] == "simulator" && !may_include_simulators(from, to)) return false;
    if (is_test) return true;
    if (from[0] != "common") return to[1] != "testing";
    if (from[1] == "operations" && to[1] == "operations") return from[2] == to[2];
    return comes_no_earlier(from[1], to[1], order);
  }
  if (from[0] == to[0]) return true;
  const bool offered = to[1] == "shared" || (to[1] == "lib" && to[2] == "include");
  return offered && from[0] != "common" && to[0] < from[0];
}

// The project's own headers that a file includes, however it spells them.
std::vector<std::string> includes_of(const fs::path& file, const std::vector<fs::path>& tops) {
  static const std::regex directive(R"(^#\s*include\s*["<]([^">]+))");
  std::vector<fs::path> folders = {file.parent_path(), in_source("")};
  for (const fs::path& top : tops) folders.push_back(top / "lib/include");
  std::vector<std::string> headers;
  for (const std::string& line : split(read_file(file), '\n')) {
    std::smatch match;
    if (!line.starts_with('#') || !std::regex_search(line, match, directive)) continue;
    const auto has_it = [&](const fs::path& folder) {
      return fs::is_regular_file(folder / match.str(1));
    };
    const auto folder = std::ranges::find_if(folders, has_it);
    if (folder != folders.end())
      headers.push_back(fs::relative(*folder / match.str(1), in_source("")));
  }
  return headers;
}

}  // namespace

TEST_CASE("the rule refuses what it should") {
  CHECK(may_include("common/runner/a.cpp", "common/harness/b.hpp"));
  CHECK_FALSE(may_include("common/harness/a.cpp", "common/runner/b.hpp"));
  CHECK_FALSE(may_include("common/grader/a.cpp", "common/operations/gemm/b.hpp"));
  CHECK_FALSE(may_include("common/operations/transpose/a.cpp", "common/operations/gemm/b.hpp"));
  CHECK_FALSE(may_include("common/unlisted/a.cpp", "common/support/b.hpp"));
  CHECK_FALSE(may_include("common/testing/a.cpp", "01_cpu_gemm/shared/b.hpp"));
  CHECK(may_include("07_mec/a.cu", "04_column_major/shared/b.cuh"));
  CHECK_FALSE(may_include("07_mec/a.cu", "04_column_major/lib/b.cuh"));
  CHECK_FALSE(may_include("04_column_major/a.cu", "05_transpose/lib/include/course/b.hpp"));
}

TEST_CASE("the simulator has one public header, and layers of its own") {
  const std::string simulator = "common/simulator/";
  CHECK(may_include("common/grader/a.cpp", simulator + "simulator.hpp"));
  CHECK_FALSE(may_include("common/grader/a.cpp", simulator + "report/text.hpp"));
  CHECK_FALSE(may_include("03_tiled_shared/tests/a_test.cpp", simulator + "report/text.hpp"));
  CHECK_FALSE(may_include("common/support/a.cpp", simulator + "simulator.hpp"));
  CHECK(may_include(simulator + "ptx/instructions/a.cpp", simulator + "memory/b.hpp"));
  CHECK_FALSE(may_include(simulator + "memory/a.cpp", simulator + "ptx/b.hpp"));
  CHECK_FALSE(may_include(simulator + "tool/a.cpp", simulator + "simulator.hpp"));
  CHECK_FALSE(may_include(simulator + "unlisted/a.cpp", simulator + "gpus/b.hpp"));
  CHECK(may_include(simulator + "tests/a_test.cpp", simulator + "ptx/b.hpp"));
}

TEST_CASE("every file keeps to it") {
  std::vector<fs::path> tops = {in_source("common"), in_source("docs")};
  for (const auto& entry : fs::directory_iterator(in_source(""))) {
    if (fs::exists(entry.path() / "steps")) tops.push_back(entry.path());
  }
  int count = 0;
  for (const fs::path& top : tops) {
    for (const fs::path& path : fs::recursive_directory_iterator(top)) {
      if (!contains({".cpp", ".hpp", ".cu", ".cuh", ".h"}, path.extension())) continue;
      const std::string file = fs::relative(path, in_source(""));
      for (const std::string& header : includes_of(path, tops)) {
        CHECK_MESSAGE(may_include(file, header), file, " includes ", header);
        ++count;
      }
    }
  }
  CHECK(count > 500);
}
