// A learner types a hint's code into the starter as it stands, so it must compile there.
// typed_hints.txt has that code, with the little that a learner would write around it.

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <regex>

#include "common/grader/exercise.hpp"
#include "common/harness/project.hpp"
#include "common/support/text.hpp"
#include "common/testing/testing.hpp"

using namespace course;
using namespace course::testing;

namespace {

using Lines = std::vector<std::string>;

struct TypedCode {
  std::string before = "TODO";  // It goes before the starter's first line that has this text.
  std::string code = {};
};

// The key is the starter's path from the root of the project.
std::map<std::string, std::vector<TypedCode>> read_typed_hints() {
  std::map<std::string, std::vector<TypedCode>> typed;
  std::string starter;
  for (const std::string& line : split(read_file(in_source("docs/tests/typed_hints.txt")), '\n')) {
    if (line.starts_with("== ")) {
      starter = line.substr(3);
    } else if (line.starts_with("@ ")) {
      typed[starter].push_back({.before = line.substr(2)});
    } else if (!starter.empty() && !line.empty()) {
      if (typed[starter].empty()) typed[starter].emplace_back();
      typed[starter].back().code += line + '\n';
    }
  }
  return typed;
}

// The pieces between backquotes, the longest first, since a short one may be part of a long one.
Lines quotations_in(const std::vector<TypedCode>& typed) {
  Lines quotations;
  for (const TypedCode& one : typed) {
    const Lines pieces = split(one.code, '`');
    for (std::size_t i = 1; i < pieces.size(); i += 2) quotations.push_back(pieces[i]);
  }
  std::ranges::sort(quotations, std::greater(), &std::string::size);
  return quotations;
}

// The words that cannot be English: a call, an element, a member, or a name_likeThis.
Lines code_words_in(const std::string& text) {
  static const std::regex sign_of_code(R"(\w[(\[]|::|_|(^|\w)\.[a-z]|[a-z][A-Z][a-z])");
  Lines words;
  for (std::string word : split(replace_all(text, ")(", " "), ' ')) {
    word.erase(word.find_last_not_of(".,:;?)") + 1);
    word.erase(0, word.find_first_not_of('('));
    if (std::regex_search(word, sign_of_code)) words.push_back(word);
  }
  return words;
}

// A starter with the hints' code in it. Its library headers are kept apart from the rest.
struct Attempt {
  std::string headers, body;
  bool includes_our_files = false;
};

Attempt type_into(const std::string& starter, const std::vector<TypedCode>& typed) {
  std::string text = read_file(in_source(starter));
  for (const TypedCode& one : typed) {
    const std::size_t found = text.find(one.before);
    REQUIRE_MESSAGE(found != std::string::npos, starter, " lacks ", one.before);
    const std::size_t line = text.rfind('\n', found) + 1;
    const std::string code = replace_all(one.code, "`", "");
    const bool is_in_function = text[line] == ' ';
    text.insert(line, is_in_function ? "{\n" + code + "}\n" : code);
  }
  Attempt attempt{.headers = {}, .body = fmt::format("#line 1 \"{}\"\n", starter)};
  for (const std::string& line : split(text, '\n')) {
    (line.starts_with("#include <") ? attempt.headers : attempt.body) += line + '\n';
    if (line.starts_with("#include \"")) attempt.includes_our_files = true;
  }
  return attempt;
}

void check_that_it_compiles(const std::string& source) {
  const TemporaryFolder folder;
  write_file(folder / "typed.cu", source);
  // This file has the path of the build's nvcc, and that of its g++ if it needs a special one.
  const Lines compilers = split(read_file(COURSE_BINARY_DIR "/chosen_nvcc"), ' ');
  Command command = {compilers.at(0),     "-std=c++20", "-arch=compute_90a", "-ptx", "-w",
                     folder / "typed.cu", "-o",         folder / "typed.ptx"};
  if (!compilers.at(1).empty()) command.push_back("-ccbin=" + compilers[1]);
  for (const auto& headers : include_folders()) command.push_back("-I" + headers.string());
  const Finished nvcc = capture_compiler(command);
  CHECK_MESSAGE(nvcc.status == 0, nvcc.output);
}

}  // namespace

TEST_CASE("typed_hints.txt has all the code of every hint that the starter does not have") {
  auto typed = read_typed_hints();
  std::vector<Exercise> exercises = read_exercises(in_source("docs/instructor/03_tiled_shared"));
  for (const auto& folder : std::filesystem::directory_iterator(in_source("."))) {
    const std::string name = folder.path().filename();
    if (!name.starts_with('0')) continue;
    std::ranges::copy(exercises_of(name), std::back_inserter(exercises));
  }
  REQUIRE(exercises.size() > 60);

  for (const Exercise& exercise : exercises) {
    const std::string starter = std::filesystem::relative(exercise.starter, in_source("."));
    CAPTURE(starter);
    const std::string hints = replace_all(join(exercise.hints, " "), "`", "");
    std::string untyped = hints;
    for (const std::string& quotation : quotations_in(typed[starter])) {
      CHECK(contains(hints, quotation));
      untyped = replace_all(untyped, quotation, " ");
    }
    const std::string given = read_file(exercise.starter);
    Lines missing = code_words_in(untyped);
    std::erase_if(missing, [&](const std::string& word) { return contains(given, word); });
    CHECK_MESSAGE(missing.empty(), "add this to docs/tests/typed_hints.txt: ", join(missing, " "));
  }
}

TEST_CASE("the hints' code compiles in the starters") {
  if (!std::filesystem::exists(COURSE_BINARY_DIR "/chosen_nvcc"))
    return skip("it takes the sim build");
  // Starting nvcc is the main cost. So starters with the same headers share a file, in which each
  // has a namespace. Our own headers define kernels, and a starter that has one must be alone.
  std::map<std::string, std::string> bodies_by_headers;
  int count = 0;
  for (const auto& [starter, typed] : read_typed_hints()) {
    const Attempt attempt = type_into(starter, typed);
    if (attempt.includes_our_files) {
      check_that_it_compiles(attempt.headers + attempt.body);
    } else {
      bodies_by_headers[attempt.headers] +=
          fmt::format("namespace starter{} {{\n{}}}\n", ++count, attempt.body);
    }
  }
  for (const auto& [headers, bodies] : bodies_by_headers) check_that_it_compiles(headers + bodies);
}
