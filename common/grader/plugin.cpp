// This file compiles an answer with exported pointers to its functions, and loads it with dlopen.
// It also loads the kind.

#include "common/grader/plugin.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <regex>
#include <set>

#include "common/device/check.hpp"
#include "common/support/files.hpp"
#include "common/support/text.hpp"

namespace course {
namespace {

namespace fs = std::filesystem;

// function_in() returns the name of the function to call. Learners often copy one answer to start
// the next. So if transpose_padded is wanted, and the file's only host function that starts with
// "transpose" has another name, that function is accepted.
std::string function_in(const std::string& source, const std::string& wanted) {
  const std::regex definition("(?:^|\n)(?:static )?void\\s+(" + split(wanted, '_').front() +
                              "\\w*)\\s*\\(");
  std::set<std::string> names;
  for (std::sregex_iterator match(source.begin(), source.end(), definition), end; match != end;
       ++match) {
    names.insert((*match)[1]);
  }
  return names.size() == 1 ? *names.begin() : wanted;
}

// cause_in() finds the cause of a failed build in the compiler's messages. ptxas mentions ".target"
// when an instruction needs another GPU.
BuildError::Cause cause_in(const std::string& messages, const fs::path& source) {
  const auto has = [&](const std::string& sign) { return messages.find(sign) != messages.npos; };
  if (!kSimulated && has(".target")) return BuildError::Cause::kNeedsOtherGpu;
  const std::string name = source.filename();
  return has(name + ':') || has(name + '(') ? BuildError::Cause::kAnswersLine
                                            : BuildError::Cause::kUnknown;
}

// words_of_rule() splits a dependency file into its names. In make's format, a backslash escapes a
// space or a #, and $$ stands for $.
std::vector<std::string> words_of_rule(const std::string& rule) {
  std::vector<std::string> words(1);
  for (std::size_t i = 0; i < rule.size(); ++i) {
    const std::string pair = rule.substr(i, 2);
    if (pair == "\\ " || pair == "\\#" || pair == "$$") {
      words.back() += rule[++i];
    } else if (rule[i] == ' ' || rule[i] == '\n') {
      words.emplace_back();
    } else {
      words.back() += rule[i];
    }
  }
  std::erase(words, "");
  return words;
}

void* entry_in(const fs::path& library, const Exercise::Part& part) {
  void* handle = dlopen(library.c_str(), RTLD_NOW);
  if (!handle) {
    const std::string reason = dlerror();
    if (reason.find("undefined symbol") == std::string::npos)
      throw InputError("the answer cannot be loaded (" + reason + "); check memory, and TMPDIR");
    const std::string symbol = reason.substr(reason.rfind(": ") + 2);
    if (symbol.starts_with("cublas"))
      throw BuildError("An exercise may not use cuBLAS; write the kernel yourself.");
    throw BuildError("Something is declared but not defined: " + symbol);
  }
  void* address = dlsym(handle, ("entry_" + part.function).c_str());
  if (!address) throw BuildError("The file ends in the middle of something, such as a namespace.");
  return address;
}

}  // namespace

Kind load_kind(const Exercise& exercise, const fs::path& folder) {
  const auto refusal = [&](const std::string& cause) {
    return InputError(fmt::format("{} {}; see docs/instructors.md", exercise.kind.string(), cause));
  };
  void* handle = RTLD_DEFAULT;  // The course's own kinds are in this program.
  if (exercise.has_own_kind) {
    const Finished compiler =
        capture_compiler({COURSE_CXX, "-std=c++20", "-O2", "-fPIC", "-shared", "-Wl,-Bsymbolic",
                          "-I", course_folder(), "-I", course_folder() / "common/include",
                          exercise.kind, "-o", folder / "kind.so"});
    if (compiler.status != 0) throw refusal("does not compile:\n" + trim(compiler.output));
    handle = dlopen((folder / "kind.so").c_str(), RTLD_NOW);
    if (!handle) throw refusal(fmt::format("cannot be loaded: {}", dlerror()));
  }
  const std::string name = exercise.kind.stem();
  const auto* make = static_cast<Kind (**)()>(dlsym(handle, ("course_kind_" + name).c_str()));
  if (!make) throw refusal(fmt::format("has no COURSE_KIND({})", name));
  Kind kind = (*make)();
  if (kind.problems.empty() || kind.problems.front()->ragged_shapes().empty())
    throw refusal("has no problem, or no ragged shape, to judge an answer by");
  if (!exercise.size.empty())
    kind.sizes.timed_on_gpu = kind.sizes.timed_on_cpu =
        kind.problems.front()->parse_size(exercise.size);
  // A mistake in this size is the instructor's, so it is refused before any answer is run.
  if (!exercise.budget_size.empty()) kind.problems.front()->parse_size(exercise.budget_size);
  return kind;
}

// The compiler reaches the answer and its folder through links with plain names. An #include cannot
// hold every file name, and nvcc passes its arguments to a shell.
Plugin::Plugin(const Exercise& exercise, const Kind& kind, fs::path source)
    : exercise_(exercise), kind_(kind), source_(std::move(source)) {
  fs::create_symlink(fs::absolute(source_), folder_ / "answer");
  fs::create_directory_symlink(fs::absolute(source_).parent_path(), folder_ / "beside");
}

std::string Plugin::entry_points() const {
  const std::string text = read_file(source_);
  std::string code = "#line 1 \"the grader\"\n";
  for (const Exercise::Part& part : exercise_.parts) {
    code += fmt::format(
        "extern \"C\" {{ [[gnu::visibility(\"default\")]] void (*entry_{})({}) = {}; }}\n",
        part.function, kind_.signature.parameters,
        exercise_.parts.size() == 1 ? function_in(text, part.function) : part.function);
  }
  return code;
}

std::string Plugin::build_with(const Compiler& compile) const {
  const fs::path wrapper = library_.string() + ".cu";
  write_file(wrapper, "#include \"answer\"\n" + entry_points());

  const Finished compiler = compile(wrapper, library_);
  std::string message;
  for (const std::string& line : split(compiler.output, '\n')) {
    // The appended lines fail only if the function is missing.
    if (line.starts_with("the grader")) break;
    if (line.find(library_.string()) != std::string::npos) continue;
    message += replace_all(replace_all(line, (folder_ / "answer").string(), source_.string()),
                           (folder_ / "beside").string(), source_.parent_path().string()) +
               '\n';
  }
  if (compiler.status == 0) return message;
  if (message.find("error") != std::string::npos || message.find("cannot run") != std::string::npos)
    throw BuildError(message, cause_in(message, source_));
  std::string wanted = "The file must define this, as in the starter:\n";
  for (const Exercise::Part& part : exercise_.parts)
    wanted += fmt::format("void {}({})\n", part.function, kind_.signature.parameters);
  throw BuildError(wanted);
}

// The dependency file also lists the answer's link or copy. Those are not headers, so they are left
// out.
std::set<fs::path> Plugin::headers() const {
  std::set<fs::path> files;
  for (const std::string& name : words_of_rule(read_file(library_.string() + ".d"))) {
    std::error_code absent;
    const fs::path file = fs::canonical(name, absent);
    if (!absent && !equivalent(file, source_) && !equivalent(file.parent_path(), folder_.path()))
      files.insert(file);
  }
  return files;
}

void* Plugin::entry(const Exercise::Part& part) const { return entry_in(library_, part); }

std::vector<Step> Plugin::load() const { return load_from(library_); }

// The system loads a file only once, so the copy has to be a file of its own.
std::vector<Step> Plugin::load_copy() const {
  static int copies = 0;
  const fs::path copy = folder_ / fmt::format("copy{}.so", ++copies);
  fs::copy_file(library_, copy);
  return load_from(copy);
}

std::vector<Step> Plugin::load_from(const fs::path& library) const {
  std::vector<Step> steps;
  steps.reserve(exercise_.parts.size());
  for (const Exercise::Part& part : exercise_.parts) {
    steps.push_back({.name = part.function,
                     .where = exercise_.where,
                     .call = kind_.signature.bind(entry_in(library, part)),
                     .limits = {.any_element = kind_.moves_pixels},
                     .workspace = kind_.workspace,
                     .arithmetic = kind_.arithmetic});
  }
  return steps;
}

}  // namespace course
