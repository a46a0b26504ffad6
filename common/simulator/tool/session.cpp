// Linked into each program that course-sim builds. It records from before the program's main until
// its exit, and then reports.

#include "common/simulator/tool/session.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "common/simulator/checks/findings.hpp"
#include "common/simulator/runtime/recording.hpp"
#include "common/simulator/report/drawing.hpp"
#include "common/simulator/report/estimate_text.hpp"
#include "common/simulator/report/page.hpp"
#include "common/simulator/report/text.hpp"
#include "common/simulator/runtime/errors.hpp"
#include "common/simulator/runtime/events.hpp"
#include "common/simulator/runtime/launch.hpp"
#include "common/simulator/runtime/repeats.hpp"
#include "common/simulator/runtime/timeline.hpp"
#include "common/simulator/tool/twin.hpp"
#include "common/support/error.hpp"
#include "common/support/files.hpp"
#include "common/support/text.hpp"

namespace course::sim::session {
namespace {

std::uint64_t number(const char* variable) {
  const char* value = std::getenv(variable);
  return value ? std::strtoull(value, nullptr, 10) : 0;
}

void note(const std::string& text) {
  std::fflush(stdout);
  fmt::print(stderr, "\n{}\n", wrap("note: " + text, "      "));
}

// Each estimate is shown at once, since the host may then spend long on checking the results.
void show_estimate(const LaunchCounters& launch) {
  constexpr std::size_t kMostLaunches = 3000;
  const Report& report = Recording::current()->report;
  if (report.is_partial && report.launches.size() >= kMostLaunches) {
    note(
        fmt::format("the program was stopped after {} launches. A loop that waits for a result may "
                    "never see it.",
                    with_commas(kMostLaunches)));
    std::exit(kSuccess);
  }
  static auto& shown = *new std::vector<LaunchCounters>;
  const auto is_alike = [&](const LaunchCounters& other) { return are_alike(launch, other); };
  if (!launch.estimate || std::ranges::any_of(shown, is_alike)) return;
  shown.push_back(launch);
  fmt::print("\n{}{}\n", describe_estimate(launch), std::getenv(kProfile) ? profile(launch) : "");
  std::fflush(stdout);
}

void print_notes(const Report& report, bool estimates) {
  if (has_timed_with_events()) {
    note(estimates ? "times from CUDA events are the estimates of the kernels between them."
                   : "times from CUDA events are the simulator's, not a GPU's. Add --estimate.");
  }
  if (estimates && has_read_a_clock())
    note("times from the host's clock are the simulator's, not a GPU's.");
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
  if (kernels.empty() || is_broken()) return;
  note(
      "large and repeated launches were traced only in part. The rest ran optimised, so their "
      "results count, but a bug in them may go unseen. --trace-all checks everything.");
  for (const auto& [name, kernel] : kernels) {
    fmt::print(stderr, "      {}: traced {} of {} blocks{}\n", name,
               with_commas(kernel.traced_blocks), with_commas(kernel.blocks),
               kernel.launches == 1
                   ? ""
                   : fmt::format(", in {} of {} launches", with_commas(kernel.traced_launches),
                                 with_commas(kernel.launches)));
  }
  if (repeats_in_vain > 0)
    fmt::print(stderr, "      {} repeats were left out, since they would have changed nothing\n",
               with_commas(repeats_in_vain));
}

int summarise(const Report& report) {
  const bool estimates = slowest(report) != nullptr;
  if (estimates && report.launches.size() > 1) {
    fmt::print("All launches: {} {}, estimated\n{}",
               about(report.estimated_ms(), std::ranges::any_of(report.launches,
                                                                [](const auto& launch) {
                                                                  return launch.estimate &&
                                                                         launch.estimate->is_least;
                                                                })),
               on_gpu(*Recording::current()->options.gpu),
               estimate_table(report.launches).to_text());
  }
  if (std::getenv(kProfile) && !estimates) {
    for (const LaunchCounters& launch : report.launches) fmt::print("\n{}", profile(launch));
  }
  std::fflush(stdout);
  print_notes(report, estimates);
  if (!estimates) print_coverage(report);
  for (const Finding& finding : report.findings) fmt::print(stderr, "\n{}", describe(finding));
  if (Recording::current() && report.findings.empty()) {
    const std::size_t count = report.launches.size();
    fmt::print(stderr, "\nsimulator: {} launch{}, {}\n", count, count == 1 ? "" : "es",
               describe_no_findings(report));
  }
  if (const char* path = std::getenv(kCsv))
    write_file(path, counter_table(report.launches).to_csv());
  if (const char* path = std::getenv(kReport))
    write_file(path, to_page(std::getenv(kSource), report));
  if (const char* path = std::getenv(kDraw)) {
    write_file(path, draw(report.launches, static_cast<int>(number(kLine))));
  }
  return has_found_errors() ? kWrongResult : kSuccess;
}

// Registered first, so it runs last, after the program's own static objects have been destroyed.
void finish() {
  Timeline::instance().host_exits();
  const Recording* recording = Recording::current();
  const int status =
      report_errors([&] { return summarise(recording ? recording->report : Report{}); });
  std::fflush(nullptr);
  // Otherwise the program's own status stands.
  if (status != kSuccess || (recording && recording->report.is_partial)) std::_Exit(status);
}

// A program's check of its results may be an assert().
void finish_if_partial(int signal) {
  if (Recording::current()->report.is_partial) finish();
  std::signal(signal, SIG_DFL);
}

void with_optimised(const KernelCall& call, const Recording::Use& use) {
  static const Twin& twin = *new Twin(split(std::getenv(kTwin), '\n'));
  twin.with_optimised(call, use);
}

[[gnu::constructor(101)]] void start() {
  std::atexit(finish);
  explain_fatal_lack_of_memory();
  LaunchProgress::is_wanted = true;
  all_code_is_optimised = !std::getenv(kMode);
  if (all_code_is_optimised) return;
  const char* file = std::getenv(kListing);
  const Listing* listing = file ? new Listing(parse_listing(read_file(file))) : nullptr;
  new Recording({.loop_limit = number(kLoopLimit),
                 .mode = static_cast<Recording::Mode>(number(kMode)),
                 .gpu = &gpu_named(std::getenv(kGpu)),
                 .listing_of = [=](const char* /*unit*/) { return listing; },
                 .after_launch = show_estimate,
                 .with_optimised = with_optimised});
  std::signal(SIGABRT, finish_if_partial);
}

}  // namespace
}  // namespace course::sim::session
