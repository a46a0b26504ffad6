// This file starts a Recording before a user's program reaches main(), and prints the report at the
// program's exit. It is part of the shared library that users' programs are linked with.

#include "common/simulator/tool/session.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "common/simulator/checks/findings.hpp"
#include "common/simulator/report/drawing.hpp"
#include "common/simulator/report/estimate_text.hpp"
#include "common/simulator/report/page.hpp"
#include "common/simulator/report/program_text.hpp"
#include "common/simulator/report/text.hpp"
#include "common/simulator/runtime/errors.hpp"
#include "common/simulator/runtime/events.hpp"
#include "common/simulator/runtime/host_crash.hpp"
#include "common/simulator/runtime/progress.hpp"
#include "common/simulator/runtime/recording.hpp"
#include "common/simulator/runtime/stream_order.hpp"
#include "common/support/error.hpp"
#include "common/support/files.hpp"
#include "common/support/terminal.hpp"
#include "common/support/text.hpp"

namespace course::sim::session {
namespace {

std::uint64_t number(const char* variable, std::uint64_t usual) {
  const char* value = std::getenv(variable);
  return value ? std::strtoull(value, nullptr, 10) : usual;
}

InspectionOptions inspection_options() {
  const auto text = [](const char* variable) {
    const char* value = std::getenv(variable);
    return std::string(value ? value : "");
  };
  return {.shows = std::getenv(kShow) ? split(text(kShow), '\n') : std::vector<std::string>{},
          .block = text(kBlock),
          .thread = text(kThread),
          .visit = text(kVisit),
          .launch = text(kLaunch),
          .records_playback = std::getenv(kReport) != nullptr};
}

// With bounds checks alone there is no Recording, and only the findings are kept.
Report& the_report() {
  static Report& findings_only = *new Report;
  return Recording::current() ? Recording::current()->report : findings_only;
}

void note(const std::string& text) {
  std::fflush(stdout);
  fmt::print(stderr, "\n{}\n", wrap("note: " + text, "      "));
}

bool is_estimating() {
  return Recording::current() && Recording::current()->options.mode == Recording::kEstimate;
}

// Each estimate is shown at once, since the host may then spend long on checking the results.
void show_estimate(const LaunchCounters& launch) {
  // A program whose results mean nothing is stopped after this many launches.
  constexpr std::size_t kMostLaunches = 3000;
  const Report& report = the_report();
  if (report.is_partial && report.launches.size() >= kMostLaunches) {
    note(
        fmt::format("the program was stopped after {} launches. A loop that waits for a result may "
                    "never see it.",
                    with_commas(kMostLaunches)));
    std::exit(kSuccess);
  }
  static auto& shown = *new std::vector<LaunchCounters>;
  const auto is_alike = [&](const LaunchCounters& other) { return are_alike(launch, other); };
  if (!is_estimating() || std::ranges::any_of(shown, is_alike)) return;
  shown.push_back(launch);
  fmt::print("\n{}{}\n", describe_estimate(launch), std::getenv(kProfile) ? profile(launch) : "");
  std::fflush(stdout);
}

void print_notes(const Report& report, bool estimates) {
  if (has_timed_with_events()) {
    note(estimates
             ? "times from CUDA events are the estimates of all that lies between them: kernels, "
               "copies, page faults, gaps, and the loading at a kernel's first launch."
             : "times from CUDA events are the simulator's, not a GPU's. Add --estimate.");
  }
  if (estimates && has_read_a_clock()) {
    note(
        "across CUDA's calls, the host's clock gives their estimated time alone. Any other stretch "
        "is timed on this machine, where the simulator's checks slow it down.");
  }
  if (report.is_partial) {
    note(
        "large launches were only sampled, so the program's results mean nothing. Nor do its own "
        "checks, its exit status, or the length of a loop that waits for a result.");
  }
}

void print_coverage(const Report& report) {
  struct Coverage {
    std::uint64_t launches = 0, traced_launches = 0, blocks = 0, traced_blocks = 0;
  };
  std::map<std::string, Coverage> kernels;
  for (const LaunchCounters& launch : report.launches) {
    Coverage& kernel = kernels[launch.kernel];
    ++kernel.launches;
    kernel.traced_launches += launch.traced_blocks != 0U;
    kernel.blocks += launch.blocks;
    kernel.traced_blocks += launch.traced_blocks.value_or(launch.blocks);
  }
  std::erase_if(kernels, [](const auto& kernel) {
    return kernel.second.traced_blocks == kernel.second.blocks;
  });
  if (kernels.empty() || has_sticky_error()) return;
  note(
      "every block ran, and had its bounds checked. In large and repeated launches, only a sample "
      "of "
      "the blocks was traced for races, unset values and barriers. --trace-all traces them all.");
  for (const auto& [name, kernel] : kernels) {
    fmt::print(stderr, "      {}: traced {} of {} blocks{}\n", name,
               with_commas(kernel.traced_blocks), with_commas(kernel.blocks),
               kernel.launches == 1
                   ? ""
                   : fmt::format(", in {} of {} launches", with_commas(kernel.traced_launches),
                                 with_commas(kernel.launches)));
  }
}

// This function prints the report, writes the files that were asked for, and returns an exit
// status.
int summarise(const Report& report) {
  const bool estimates = is_estimating() && !report.launches.empty();
  if (slowest(report) && report.launches.size() > 1) {
    fmt::print(
        "All launches: {} {}, estimated\n{}",
        about(report.estimated_ms(), std::ranges::any_of(report.launches,
                                                         [](const auto& launch) {
                                                           return launch.estimate &&
                                                                  launch.estimate->is_lower_bound;
                                                         })),
        on_gpu(*Recording::current()->options.gpu), estimate_table(report.launches).to_text());
  }
  if (const std::string program = describe_program(report); !program.empty())
    fmt::print("\n{}", program);
  if (std::getenv(kProfile) && !estimates) {
    for (const LaunchCounters& launch : report.launches) fmt::print("\n{}", profile(launch));
  }
  const ShownText shown = describe_shown(inspection_options(), report.shown);
  fmt::print("{}", shown.tables);
  std::fflush(stdout);
  print_notes(report, is_estimating());
  if (!estimates) print_coverage(report);
  for (const Finding& finding : report.findings) fmt::print(stderr, "\n{}", describe(finding));
  // CMake runs small programs of its own that launch nothing, and reads all that they print.
  const bool has_something_to_say = !report.launches.empty() || std::getenv(kSource);
  if (Recording::current() && report.findings.empty() && has_something_to_say) {
    const std::size_t count = report.launches.size();
    fmt::print(stderr, "\nsimulator: {} launch{}, {}\n", count, count == 1 ? "" : "es",
               describe_no_findings(report));
  } else if (report.findings.empty() && std::getenv(kSource)) {
    fmt::print(stderr, "\nsimulator: no findings, but --no-trace checks only bounds\n");
  }
  if (const char* path = std::getenv(kCsv))
    write_file(path, counter_table(report.launches).to_csv());
  if (const char* path = std::getenv(kReport)) {
    const char* source = std::getenv(kSource);
    write_file(path, to_page(source ? source : program_invocation_short_name, report));
    fmt::print(stderr, "{}", describe_written_page(path));
  }
  if (const char* path = std::getenv(kDraw)) {
    write_file(path, draw(report.launches, static_cast<int>(number(kLine, 0))));
  }
  std::ranges::for_each(shown.errors, print_error);
  if (!shown.errors.empty()) return kBadInput;
  if (std::ranges::count(report.findings, Fault::kUnsupported, &Finding::fault)) return kBadInput;
  return report.has_errors() ? kWrongResult : kSuccess;
}

// This function is registered first, so it runs last, after the program's own static objects have
// been destroyed.
void finish() {
  StreamOrder::instance().host_exits();
  if (Recording::current()) Recording::current()->finish();
  const int status = report_errors([] { return summarise(the_report()); });
  std::fflush(nullptr);
  // If the simulator has no complaint, the program's own exit status stands.
  if (status != kSuccess || the_report().is_partial) std::_Exit(status);
}

// A program may check its results with assert(). A finding then tells why the check failed.
void finish_at_abort(int signal) {
  if (the_report().is_partial || the_report().has_errors()) finish();
  std::signal(signal, SIG_DFL);
}

// The priority 101 is the earliest that a program may use. So this function runs before the
// constructors of the user's static objects.
[[gnu::constructor(101)]] void start() {
  std::atexit(finish);
  std::signal(SIGABRT, finish_at_abort);
  report_host_crashes(finish);
  explain_fatal_lack_of_memory();
  LaunchProgress::is_wanted = true;
  const char *mode = std::getenv(kMode), *gpu = std::getenv(kGpu);
  if (mode && mode == std::string_view(kBoundsOnly))
    return collect_findings_in(&the_report().findings);
  new Recording({.loop_limit = number(kLoopLimit, Recording::kDefaultLoopLimit),
                 .mode = static_cast<Recording::Mode>(number(kMode, Recording::kSpotCheck)),
                 .gpu = gpu ? &gpu_named(gpu) : &gpu_named(),
                 .after_launch = show_estimate,
                 .inspection = inspection_options()});
}

}  // namespace
}  // namespace course::sim::session
