// This file knows nvcc's options, and decides for each whether the simulator passes it on, acts on
// it or drops it.

#include "common/simulator/tool/nvcc_arguments.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <span>

#include "common/support/error.hpp"
#include "common/support/files.hpp"
#include "common/support/text.hpp"

namespace course::sim {
namespace {

struct Spelling {
  std::string_view brief, full;
};

// These options of nvcc take a value, which may be the next word. Each row has the short name and
// the long name.
constexpr Spelling kOptionsWithValues[] = {
    {"-o", "--output-file"},
    {"-odir", "--output-directory"},
    {"-optf", "--options-file"},
    {"-x", "--x"},
    {"-std", "--std"},
    {"-m", "--machine"},
    {"-O", "--optimize"},
    {"-D", "--define-macro"},
    {"-U", "--undefine-macro"},
    {"-I", "--include-path"},
    {"-isystem", "--system-include"},
    {"-include", "--pre-include"},
    {"-l", "--library"},
    {"-L", "--library-path"},
    {"-MF", "--dependency-output"},
    {"-MT", "--dependency-target-name"},
    {"-Xcompiler", "--compiler-options"},
    {"-Xlinker", "--linker-options"},
    {"-Xptxas", "--ptxas-options"},
    {"-Xnvlink", "--nvlink-options"},
    {"-Xarchive", "--archive-options"},
    {"-Xcudafe", "--cudafe-options"},
    {"-Xcicc", "--cicc-options"},
    {"-Xfatbin", "--fatbin-options"},
    {"-arch", "--gpu-architecture"},
    {"-code", "--gpu-code"},
    {"-gencode", "--generate-code"},
    {"-rdc", "--relocatable-device-code"},
    {"-ccbin", "--compiler-bindir"},
    {"-cudart", "--cudart"},
    {"-cudadevrt", "--cudadevrt"},
    {"-t", "--threads"},
    {"-keep-dir", "--keep-dir"},
    {"-maxrregcount", "--maxrregcount"},
    {"-default-stream", "--default-stream"},
    {"-ftz", "--ftz"},
    {"-fmad", "--fmad"},
    {"-prec-div", "--prec-div"},
    {"-prec-sqrt", "--prec-sqrt"},
    {"-dopt", "--dopt"},
    {"-Werror", "--Werror"},
    {"-diag-error", "--diag-error"},
    {"-diag-warn", "--diag-warn"},
    {"-diag-suppress", "--diag-suppress"},
    {"-split-compile", "--split-compile"},
    {"-compress-mode", "--compress-mode"},
    {"-ftemplate-depth", "--ftemplate-depth"},
    {"-ftemplate-backtrace-limit", "--ftemplate-backtrace-limit"},
    {"-static-global-template-stub", "--static-global-template-stub"},
    {"-device-entity-has-hidden-visibility", "--device-entity-has-hidden-visibility"},
};

// These options take no value. Only those that matter to the simulator are listed.
constexpr Spelling kSwitches[] = {
    {"-c", "--compile"},
    {"-dc", "--device-c"},
    {"-dw", "--device-w"},
    {"-dlink", "--device-link"},
    {"-nodlink", "--no-device-link"},
    {"-link", "--link"},
    {"-lib", "--lib"},
    {"-run", "--run"},
    {"-shared", "--shared"},
    {"-v", "--verbose"},
    {"-w", "--disable-warnings"},
    {"-G", "--device-debug"},
    {"-lineinfo", "--generate-line-info"},
    {"-keep", "--keep"},
    {"-save-temps", "--save-temps"},
    {"-dlto", "--dlink-time-opt"},
    {"-res-usage", "--resource-usage"},
    {"-MD", "--generate-dependencies-with-compile"},
    {"-MMD", "--generate-nonsystem-dependencies-with-compile"},
    {"-MP", "--generate-dependency-targets"},
    {"-M", "--generate-dependencies"},
    {"-MM", "--generate-nonsystem-dependencies"},
    {"-E", "--preprocess"},
    {"-ptx", "--ptx"},
    {"-cubin", "--cubin"},
    {"-fatbin", "--fatbin"},
    {"-cuda", "--cuda"},
    {"-dryrun", "--dryrun"},
    {"-V", "--version"},
    {"-h", "--help"},
    {"-arch-ls", "--list-gpu-arch"},
    {"-code-ls", "--list-gpu-code"},
};

struct NvccOption {
  std::string name, value = {};
  bool has_value = false;

  bool is(std::initializer_list<std::string_view> names) const {
    return std::ranges::find(names, name) != names.end();
  }
};

// This function splits at spaces, as a shell would. Quotes and backslashes keep a word together.
Command shell_words(std::string_view text) {
  Command words(1);
  char quote = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '\\' && quote != '\'' && i + 1 < text.size()) {
      words.back() += text[++i];
    } else if (c == quote || (!quote && (c == '"' || c == '\''))) {
      quote = quote ? '\0' : c;
    } else if (!quote && std::isspace(static_cast<unsigned char>(c))) {
      words.emplace_back();
    } else {
      words.back() += c;
    }
  }
  std::erase(words, "");
  return words;
}

// This function takes one option, with its value, from the front of the words.
NvccOption take_option(std::span<const std::string>& words) {
  const std::string word = words.front();
  words = words.subspan(1);
  const std::string name = word.substr(0, word.find('='));
  for (const auto& [brief, full] : kSwitches) {
    if (word == brief || word == full) return {std::string(brief)};
  }
  for (const auto& [brief, full] : kOptionsWithValues) {
    if (name != brief && name != full) continue;
    if (name != word) return {std::string(brief), word.substr(name.size() + 1), true};
    if (word == "-O" && (words.empty() || !std::isdigit(words.front()[0])))
      return {"-O", "1", true};
    if (words.empty()) throw InputError(fmt::format("{} needs a value; give one", word));
    const NvccOption option{std::string(brief), words.front(), true};
    words = words.subspan(1);
    return option;
  }
  for (const std::string joined : {"-D", "-U", "-I", "-L", "-l", "-O", "-isystem"}) {
    if (word.starts_with(joined)) return {joined, word.substr(joined.size()), true};
  }
  return {word};
}

void append(Command& command, const Command& more) {
  command.insert(command.end(), more.begin(), more.end());
}

// Each of the next three functions returns whether it has handled the option.

bool read_goal(const NvccOption& option, NvccArguments& arguments) {
  if (option.is({"-c", "-dc", "-dw"})) {
    arguments.goal = NvccArguments::kObjects;
    if (option.name == "-dc") arguments.compile_options.emplace_back("-rdc=true");
  } else if (option.name == "-dlink") {
    arguments.goal = NvccArguments::kDeviceLink;
  } else if (option.name == "-lib") {
    arguments.goal = NvccArguments::kArchive;
  } else if (option.is({"-M", "-MM", "-E", "-ptx", "-cubin", "-fatbin", "-cuda", "-dryrun", "-V",
                        "-h", "-arch-ls", "-code-ls"})) {
    arguments.goal = NvccArguments::kOther;
  } else {
    return false;
  }
  return true;
}

bool read_setting(const NvccOption& option, NvccArguments& arguments) {
  if (option.name == "-o") {
    arguments.output = option.value;
  } else if (option.name == "-odir") {
    arguments.output_folder = option.value;
  } else if (option.name == "-MF") {
    arguments.rule_file = option.value;
  } else if (option.name == "-MT") {
    arguments.rule_target = option.value;
  } else if (option.is({"-MD", "-MMD"})) {
    arguments.writes_rule = true;
  } else if (option.name == "-v") {
    arguments.is_verbose = true;
  } else if (option.name == "-run") {
    arguments.runs = true;
  } else if (option.name == "-res-usage" || (option.name == "-Xptxas" && option.value == "-v")) {
    arguments.shows_figures = true;
  } else if (option.name == "--sim-no-debug-ptx") {
    arguments.has_debug_ptx = false;
  } else if (option.name == "--sim-defer") {
    arguments.is_deferred = true;
  } else if (option.name == "--sim-cache-listings") {
    arguments.is_courses_own = true;
  } else if (option.name == "--sim-course") {
    arguments.is_courses_own = true;
    arguments.watches_host = false;
  } else {
    return false;
  }
  return true;
}

bool read_link_option(const NvccOption& option, NvccArguments& arguments) {
  if (option.is({"-l", "-L"})) {
    for (const std::string& item : split(option.value, ','))
      arguments.link_inputs.push_back(option.name + item);
  } else if (option.name == "-Xlinker") {  // These options may be meant for the next library alone.
    for (const std::string& word : shell_words(option.value))
      arguments.link_inputs.push_back("-Wl," + word);
  } else if (option.name.starts_with("-Wl,")) {
    arguments.link_inputs.push_back(option.name);
  } else if (option.is({"-shared", "-rdynamic"})) {
    arguments.link_flags.push_back(option.name);
  } else {
    return false;
  }
  return true;
}

// The simulator itself chooses the GPU, the runtime, and the forms of the device code. So it drops
// these options.
bool is_overruled(const NvccOption& option) {
  return option.is({"-arch",     "-code",       "-gencode", "-cudart",   "-cudadevrt",
                    "-G",        "-dopt",       "-dlto",    "-lineinfo", "-keep",
                    "-keep-dir", "-save-temps", "-t",       "-link",     "-nodlink",
                    "-MP",       "-m",          "-m64",     "-Xnvlink",  "-Xarchive"});
}

void read_compile_option(const NvccOption& option, NvccArguments& arguments) {
  Command& options = arguments.compile_options;
  if (option.is({"-I", "-isystem", "-include"})) {
    // A comma separates two paths, unless it is part of a path. A header may be one of the
    // system's.
    const bool is_one = std::filesystem::exists(option.value);
    for (const std::string& path : is_one ? Command{option.value} : split(option.value, ',')) {
      if (option.name == "-include" && !std::filesystem::exists(path)) {
        options.push_back("--pre-include=" + path);
      } else if (!path.empty()) {
        options.push_back((option.name == "-I" ? "-I" : option.name + '=') +
                          std::filesystem::absolute(path).string());
      }
    }
  } else if (option.name == "-D" && option.value.find_first_of("=(") == std::string::npos) {
    for (const std::string& name : split(option.value, ',')) options.push_back("-D" + name);
  } else if (option.is({"-D", "-U", "-O"})) {
    options.push_back(option.name + replace_all(option.value, "\\,", ","));
  } else {
    options.push_back(option.has_value ? option.name + '=' + option.value : option.name);
  }
  if (option.name == "-Xcompiler") {
    for (const std::string& word : shell_words(option.value))
      append(arguments.link_flags, word.starts_with("-Wl,") ? Command{word} : split(word, ','));
  }
  if (option.is({"-fopenmp", "-pthread", "-pg"})) arguments.link_flags.push_back(option.name);
}

bool is_for_linker(const std::filesystem::path& file) {
  return file.extension() == ".o" || file.extension() == ".obj" || file.extension() == ".a" ||
         file.extension() == ".so" || file.filename().string().find(".so.") != std::string::npos;
}

void read_words(std::span<const std::string> words, NvccArguments& arguments, bool is_in_file) {
  while (!words.empty()) {
    if (!words.front().starts_with('-')) {
      (is_for_linker(words.front()) ? arguments.link_inputs : arguments.sources)
          .push_back(words.front());
      words = words.subspan(1);
      continue;
    }
    const NvccOption option = take_option(words);
    if (option.name == "-optf") {
      if (is_in_file) throw InputError("one options file names another; put their options in one");
      for (const std::string& file : split(option.value, ','))
        read_words(shell_words(read_text(file)), arguments, true);
    } else if (!read_goal(option, arguments) && !read_setting(option, arguments) &&
               !read_link_option(option, arguments) && !is_overruled(option)) {
      read_compile_option(option, arguments);
    }
  }
}

}  // namespace

bool NvccArguments::has_option(std::string_view prefix) const {
  return std::ranges::any_of(compile_options,
                             [&](const std::string& option) { return option.starts_with(prefix); });
}

NvccArguments read_nvcc_arguments(const Command& words) {
  NvccArguments arguments;
  read_words(words, arguments, false);
  return arguments;
}

}  // namespace course::sim
