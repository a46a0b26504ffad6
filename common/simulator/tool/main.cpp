// ./course sim FILE.cu: builds a CUDA program for the simulator, and runs it.

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <future>

#include "common/simulator/compiler/annotate.hpp"
#include "common/simulator/compiler/nvcc.hpp"
#include "common/simulator/runtime/recording.hpp"
#include "common/simulator/tool/obstacles.hpp"
#include "common/simulator/tool/session.hpp"
#include "common/simulator/tool/toolchain.hpp"
#include "common/support/command_line.hpp"
#include "common/support/files.hpp"
#include "common/support/temporary.hpp"
#include "common/support/terminal.hpp"
#include "common/support/text.hpp"

namespace course::sim {
namespace {

struct Options {
  std::string source, csv, draw, report, gpu = "h100";
  std::vector<std::string> defines, include_folders;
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

bool parse(Options& options, int argc, char** argv) {
  CLI::App app(
      "Runs a CUDA program on the simulator, counts its memory traffic and finds its bugs.",
      "./course sim");
  app.footer("Arguments after -- go to the program.");
  app.add_option("FILE", options.source, "A .cu file with its own main")->required();
  auto* untraced = app.add_flag("--no-trace", options.untraced,
                                "Just run it, with no counters and few findings");
  auto* traces_all = app.add_flag("--trace-all", options.traces_all,
                                  "Trace every block, even of large and repeated launches")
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
               "Estimate each launch's time on a GPU, and say what holds it back")
      ->excludes(untraced);
  auto* gpu =
      app.add_option("--gpu", options.gpu, "Estimate for this GPU: " + join(gpu_names(), ", "))
          ->type_name("NAME")
          ->excludes(untraced);
  app.add_option("--report", options.report, "Estimate, and write it all as one web page")
      ->type_name("F.html")
      ->excludes(untraced);
  app.add_flag("--sass", options.sass,
               "Show the machine code beside the source; alone, it runs nothing");
  app.add_flag("--ptx", options.ptx, "The same for PTX");
  app.add_option("--loop-limit", options.loop_limit,
                 "Loop trips after which a block counts as stuck")
      ->check(whole_number())
      ->capture_default_str();
  app.add_option("-D", options.defines, "Define a macro: NAME or NAME=VALUE")
      ->allow_extra_args(false);
  app.add_option("-I", options.include_folders, "Look for headers here too")
      ->allow_extra_args(false);
  if (!parse_command_line(app, argc, argv)) return false;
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
    require_output(path, extension, {options.source});
    return std::filesystem::absolute(path).string();
  };
  pass(session::kCsv, checked(options.csv, ".csv"));
  pass(session::kDraw, checked(options.draw, ".svg"));
  pass(session::kLine, std::to_string(options.line));
  pass(session::kLoopLimit, std::to_string(options.loop_limit));
  pass(session::kProfile, options.profile ? "1" : "");
  pass(session::kReport, checked(options.report, ".html"));
  pass(session::kSource, std::filesystem::path(options.source).filename());
  pass(session::kGpu, std::string(gpu_named(options.gpu).name));
  pass(session::kListing, "");
  pass(session::kMode, options.untraced ? "" : std::to_string(options.mode()));
}

Source source_of(const Options& options) {
  return {options.source,
          {options.include_folders.begin(), options.include_folders.end()},
          options.defines};
}

InputError refusal(const Options& options, const Opinion& nvcc) {
  fmt::print(stderr, "{}", nvcc.messages);
  return InputError(fmt::format("'{}' does not build: nvcc refuses it; see above", options.source));
}

void show_code(const Options& options) {
  const Opinion nvcc = ask_nvcc(source_of(options), gpu_named(options.gpu));
  if (nvcc.validity == Opinion::kInvalid) throw refusal(options, nvcc);
  if (nvcc.validity == Opinion::kNotChecked)
    throw InputError(fmt::format("the code cannot be shown, because {}; ./course nvcc installs it",
                                 nvcc.messages));
  const Listing listing = parse_listing(nvcc.listing(options.sass ? Detail::kSass : Detail::kPtx));
  if (listing.kernels.empty())
    throw InputError(fmt::format(
        "'{}' has no kernel; a template has code only where it is launched", options.source));
  if (options.sass && listing.kernels.front().sass->empty())
    throw InputError("--sass needs a working nvdisasm; ./course nvcc installs it");
  for (const CompiledKernel& kernel : listing.kernels) {
    if (options.ptx) fmt::print("{}\n", annotate(kernel, kernel.ptx));
    if (options.sass) fmt::print("{}\n", annotate(kernel, *kernel.sass));
  }
}

void build(const Options& options, const std::filesystem::path& program) {
  const Compilation compilation{
      .source = source_of(options),
      .output = program,
      .traced = !options.untraced,
      .has_fast_host = !options.untraced && options.mode() == Recording::kSpotCheck};
  const auto [compiler, nvcc] = [&] {
    const Progress progress("compiling " + options.source);
    std::future<Opinion> opinion =
        std::async(std::launch::async, ask_nvcc, compilation.source, gpu_named(options.gpu));
    Finished compiled = compile_program(compilation);
    return std::pair(std::move(compiled), opinion.get());
  }();
  const std::string why =
      compiler.status == 0 ? nvcc.messages : why_it_does_not_build(compiler.output, nvcc);
  if (nvcc.validity == Opinion::kInvalid && why == nvcc.messages) throw refusal(options, nvcc);
  if (compiler.status != 0 && why.find("undefined reference to `main'") != std::string::npos) {
    throw InputError(
        fmt::format("'{}' has no main(); add one that launches the kernel", options.source));
  }
  if (compiler.status != 0) {
    fmt::print(stderr, "{}", why);
    throw InputError(
        fmt::format("'{}' does not build for the simulator; see above", options.source));
  }
  setenv(session::kTwin, join(command_for_twin(compilation), "\n").c_str(), 1);
  if (nvcc.validity == Opinion::kNotChecked) {
    fmt::print(stderr, "{}note: validity was not checked, because {}; see docs/simulator.md\n",
               compiler.output, nvcc.messages);
  } else {
    fmt::print(stderr, "{}", nvcc.messages);
    const std::string listing = program.string() + ".listing";
    write_file(listing,
               nvcc.listing(options.estimate || options.counts() ? Detail::kSass : Detail::kPtx));
    setenv(session::kListing, listing.c_str(), 1);
  }
}

int simulate(int argc, char** argv) {
  char** const end = argv + argc;
  char** const dashes = std::find(argv, end, std::string_view("--"));
  Options options;
  if (!parse(options, static_cast<int>(dashes - argv), argv)) return kSuccess;
  export_options(options);
  if (options.sass || options.ptx) {
    show_code(options);
    if (!options.estimate && !options.counts()) return kSuccess;
  }

  const TemporaryFolder folder;
  Command command{folder / std::filesystem::path(options.source).stem()};
  build(options, command[0]);
  if (dashes != end) command.insert(command.end(), dashes + 1, end);
  const Finished finished = run_program(command);
  if (finished.signal == 0) return finished.status;
  print_error(fmt::format("the program's host code crashed: {}", strsignal(finished.signal)));
  return kWrongResult;
}

}  // namespace
}  // namespace course::sim

int main(int argc, char** argv) {
  return course::report_errors([&] { return course::sim::simulate(argc, argv); });
}
