// This file is `./course sim FILE.cu...`. It builds a CUDA program for the simulator, and runs it.
// The options reach the program through the environment variables of session.hpp.

#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <span>

#include "common/simulator/compiler/annotate.hpp"
#include "common/simulator/compiler/machine_code.hpp"
#include "common/simulator/compiler/messages.hpp"
#include "common/simulator/runtime/recording.hpp"
#include "common/simulator/tool/building.hpp"
#include "common/simulator/tool/obstacles.hpp"
#include "common/simulator/tool/session.hpp"
#include "common/support/command_line.hpp"
#include "common/support/files.hpp"
#include "common/support/temporary.hpp"
#include "common/support/terminal.hpp"
#include "common/support/text.hpp"

namespace course::sim {
namespace {

struct Options {
  NvccArguments nvcc;
  InspectionOptions inspection;
  std::string csv, draw, report, gpu = "h100";
  std::uint64_t loop_limit = Recording::kDefaultLoopLimit;
  int line = 0;
  bool profile = false, untraced = false, traces_all = false, estimate = false, sass = false,
       ptx = false;

  bool counts() const { return profile || !csv.empty() || !draw.empty(); }
  Recording::Mode mode() const {
    return estimate     ? Recording::kEstimate
           : counts()   ? Recording::kProfile
           : traces_all ? Recording::kCheck
                        : Recording::kSpotCheck;
  }
};

struct SortedWords {
  std::vector<const char*> ours;  // The program's name comes first, as CLI11 expects.
  Command for_nvcc;
};

// This function separates the options of `./course sim` from the words that go to nvcc.
SortedWords sort_words(const CLI::App& app, std::span<char*> words) {
  SortedWords sorted{.ours = {words[0]}, .for_nvcc = {}};
  for (std::size_t i = 1; i < words.size(); ++i) {
    const std::string word = words[i], name = word.substr(0, word.find('='));
    const CLI::Option* option = word.starts_with('-') ? app.get_option_no_throw(name) : nullptr;
    if (!option) {
      sorted.for_nvcc.push_back(word);
      continue;
    }
    sorted.ours.push_back(words[i]);
    if (option->get_expected_min() > 0 && name == word && i + 1 < words.size())
      sorted.ours.push_back(words[++i]);
  }
  return sorted;
}

// The result is false if there is nothing to run, as after --help.
bool parse(Options& options, std::span<char*> words) {
  CLI::App app(
      "Runs a CUDA program on the simulator, counts its memory traffic and finds its bugs.",
      "./course sim FILE...");
  app.footer(
      "Each FILE is a .cu, .cpp or .c file, and one of them has main(). Other options go to nvcc,\n"
      "such as -D NAME=VALUE, -I DIR, -std=c++17, -rdc=true and --use_fast_math.\n"
      "Arguments after -- go to the program.");
  auto* untraced =
      app.add_flag("--no-trace", options.untraced, "Check only bounds, which is the quickest");
  auto* traces_all = app.add_flag("--trace-all", options.traces_all,
                                  "Make every check in every block, even of large launches")
                         ->excludes(untraced);
  app.add_flag("--profile", options.profile, "Show the counters of each launch, line by line")
      ->excludes(untraced);
  app.add_option("--csv", options.csv, "Write the counters here, a row for each launch")
      ->excludes(untraced);
  auto* draw =
      app.add_option("--draw", options.draw, "Draw each line's sectors or banks into this SVG")
          ->excludes(untraced);
  app.add_option("--line", options.line, "Draw this line only")->needs(draw);
  app.add_flag("--estimate", options.estimate,
               "Estimate the time of each launch and of the program, and what holds them back")
      ->excludes(untraced);
  auto* gpu =
      app.add_option("--gpu", options.gpu, "Estimate for this GPU: " + join(gpu_names(), ", "))
          ->type_name("NAME")
          ->excludes(untraced);
  app.add_option("--report", options.report,
                 "Estimate, and write it all as one web page, with a playback of a block")
      ->type_name("F.html")
      ->excludes(untraced);
  add_inspection_options(app, options.inspection)->excludes(untraced);
  app.add_flag("--sass", options.sass,
               "Show the machine code beside the source; alone, it runs nothing");
  app.add_flag("--ptx", options.ptx, "The same for PTX");
  app.add_option("--loop-limit", options.loop_limit,
                 "Loop trips after which a block counts as stuck")
      ->check(whole_number())
      ->capture_default_str();
  const SortedWords sorted = sort_words(app, words);
  if (!parse_command_line(app, static_cast<int>(sorted.ours.size()), sorted.ours.data()))
    return false;

  options.inspection.records_playback = !options.report.empty();
  require_valid(options.inspection);
  options.nvcc = read_nvcc_arguments(sorted.for_nvcc);
  if (options.nvcc.goal != NvccArguments::kProgram)
    throw InputError(
        "sim builds and runs a whole program; for nvcc's other goals, use ./course exec nvcc");
  if (options.nvcc.sources.empty()) throw InputError("FILE is required; see --help");
  options.nvcc.compile_options.emplace_back("--extended-lambda");
  if (options.untraced) options.nvcc.has_debug_ptx = options.nvcc.watches_host = false;
  const bool only_compiles = (options.sass || options.ptx) && !options.counts();
  options.estimate = options.estimate || !options.report.empty() || (*gpu && !only_compiles);
  if (options.estimate && *traces_all)
    throw InputError("an estimate traces only a sample; use --trace-all in a run of its own");
  return true;
}

void export_options(const Options& options) {
  const auto pass = [](const char* variable, const std::string& value) {
    value.empty() ? unsetenv(variable) : setenv(variable, value.c_str(), 1);
  };
  const auto checked = [&](const std::string& path, std::string_view extension) {
    if (path.empty()) return path;
    require_output(path, extension, options.nvcc.sources);
    return std::filesystem::absolute(path).string();
  };
  pass(session::kCsv, checked(options.csv, ".csv"));
  pass(session::kDraw, checked(options.draw, ".svg"));
  pass(session::kLine, std::to_string(options.line));
  pass(session::kLoopLimit, std::to_string(options.loop_limit));
  pass(session::kProfile, options.profile ? "1" : "");
  pass(session::kReport, checked(options.report, ".html"));
  pass(session::kShow, join(options.inspection.shows, "\n"));
  pass(session::kBlock, options.inspection.block);
  pass(session::kThread, options.inspection.thread);
  pass(session::kVisit, options.inspection.visit);
  pass(session::kLaunch, options.inspection.launch);
  pass(session::kSource, std::filesystem::path(options.nvcc.sources[0]).filename());
  pass(session::kGpu, std::string(gpu_named(options.gpu).name));
  pass(session::kMode, options.untraced ? session::kBoundsOnly : std::to_string(options.mode()));
}

struct Built {
  Command objects;
  std::vector<std::string> packages;
};

Built compile_all(const Options& options, const TemporaryFolder& folder) {
  Built built;
  for (const std::string& source : options.nvcc.sources) {
    built.objects.push_back(folder / fmt::format("{}.o", built.objects.size()));
    const Compilation compilation = compilation_for(options.nvcc, source, built.objects.back(),
                                                    gpu_named(options.gpu).architecture);
    const Compiled compiled = [&] {
      const Progress progress("compiling " + source);
      return compile_with_retries(compilation, /*prefers_cpp20=*/true);
    }();
    fmt::print(stderr, "{}", compiled.messages);
    if (!compiled.succeeded) {
      throw InputError(fmt::format(
          "'{}' does not build{}; see above", source,
          mentions(compiled.messages, kCannotRun) ? " for the simulator" : ": nvcc refuses it"));
    }
    if (compiled.package.empty()) continue;
    built.packages.push_back(compiled.package);
    if (options.nvcc.shows_figures)
      fmt::print(stderr, "{}",
                 ptxas_figures(std::string(unpack(compiled.package.data()).messages)));
  }
  return built;
}

void show_code(const Options& options, const Built& built) {
  bool has_kernels = false;
  for (const std::string& package : built.packages) {
    const DeviceCode code = unpack(package.data());
    const Detail detail = options.sass ? Detail::kSass : Detail::kResources;
    for (const CompiledKernel& kernel : listing_of(code, code.architecture, detail).kernels) {
      has_kernels = true;
      if (options.ptx) fmt::print("{}\n", annotate(kernel, kernel.ptx));
      if (options.sass) fmt::print("{}\n", annotate(kernel, *kernel.sass));
    }
  }
  if (!has_kernels) {
    throw InputError(
        fmt::format("'{}' has no kernel; a template has code only where it is launched",
                    options.nvcc.sources[0]));
  }
}

void require_linked(const Finished& linker, const std::string& source) {
  if (linker.status == 0) return fmt::print(stderr, "{}", linker.output);
  if (mentions(linker.output, "undefined reference to `main'"))
    throw InputError(
        fmt::format("'{0}' has no main(); add one, or launch its kernels from Python with "
                    "kernel_course.load(\"{0}\"): see docs/python.md",
                    source));
  const std::string lacking = what_is_lacking(linker.output);
  fmt::print(stderr, "{}", lacking.empty() ? linker.output : lacking);
  if (lacking.empty() && mentions(linker.output, "ndefined reference to"))
    fmt::print(stderr,
               "Hint: name each of the program's files, as in ./course sim main.cu kernels.cu\n");
  throw InputError(fmt::format("'{}' does not build for the simulator; see above", source));
}

void link_program(const Options& options, Command inputs, const std::filesystem::path& program) {
  const NvccArguments& nvcc = options.nvcc;
  inputs.insert(inputs.end(), nvcc.link_inputs.begin(), nvcc.link_inputs.end());
  if (nvcc.has_option("-rdc=true")) {
    const std::string linked = program.parent_path() / "device.o";
    require_linked(link_device_code(inputs, linked, gpu_named(options.gpu).architecture),
                   nvcc.sources[0]);
    inputs.push_back(linked);
  }
  require_linked(capture_compiler(link_command(inputs, nvcc.link_flags, program)), nvcc.sources[0]);
}

std::string describe_signal(int signal) {
  if (signal == SIGKILL)
    return "the program was killed. The system may have run out of memory, so try a smaller size";
  const bool is_crash = signal == SIGSEGV || signal == SIGBUS || signal == SIGFPE ||
                        signal == SIGILL || signal == SIGTRAP || signal == SIGABRT;
  return fmt::format("{}: {}",
                     is_crash ? "the program's host code crashed" : "a signal stopped the program",
                     strsignal(signal));
}

int simulate(std::span<char*> words) {
  const auto dashes = std::find(words.begin(), words.end(), std::string_view("--"));
  Options options;
  if (!parse(options, {words.begin(), dashes})) return kSuccess;
  export_options(options);

  const TemporaryFolder folder;
  const Built built = compile_all(options, folder);
  if (options.sass || options.ptx) {
    show_code(options, built);
    if (!options.estimate && !options.counts() && !options.inspection.is_wanted()) return kSuccess;
  }

  Command command{folder / std::filesystem::path(options.nvcc.sources[0]).stem()};
  link_program(options, built.objects, command[0]);
  if (dashes != words.end()) command.insert(command.end(), dashes + 1, words.end());
  const Finished finished = run_program(command);
  if (finished.signal == 0) return finished.status;
  print_error(describe_signal(finished.signal));
  return kWrongResult;
}

}  // namespace
}  // namespace course::sim

int main(int argc, char** argv) {
  return course::report_errors([&] { return course::sim::simulate({argv, argv + argc}); });
}
