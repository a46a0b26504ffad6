// This file lets the Python module's worker record each call by itself. An ordinary program is
// recorded once, from its start to its exit: see session.cpp. Both files are part of the shared
// library that users' code is linked with.

#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <utility>

#include "common/simulator/report/estimate_text.hpp"
#include "common/simulator/report/page.hpp"
#include "common/simulator/report/text.hpp"
#include "common/simulator/runtime/entry.hpp"
#include "common/simulator/runtime/events.hpp"
#include "common/simulator/runtime/host_crash.hpp"
#include "common/simulator/runtime/recording.hpp"

namespace course::sim::embedding {
namespace {

struct Settings {
  Recording::Options options;
  std::string outcome_path, title;
};

Settings& settings() {
  // The settings are never destroyed, because they are used at the exit.
  static auto& settings = *new Settings;
  return settings;
}

// Python reads this file as pairs of a key and a text. Each of them ends in a zero byte.
class OutcomeFile {
 public:
  void add(std::string_view key, std::string_view text) { file_ << key << '\0' << text << '\0'; }

 private:
  std::ofstream file_{settings().outcome_path, std::ios::binary};
};

// A sum would mislead if one of the launches had no estimate, so then no sum is given.
void add_total_time(OutcomeFile& outcome, const Report& report) {
  bool is_lower_bound = false;
  for (const LaunchCounters& launch : report.launches) {
    if (!launch.estimate) return;
    is_lower_bound = is_lower_bound || launch.estimate->is_lower_bound;
  }
  const Gpu& gpu = *settings().options.gpu;
  outcome.add("ms", fmt::format("{}", report.estimated_ms()));
  outcome.add("is_lower_bound", is_lower_bound ? "yes" : "no");
  outcome.add("gpu", gpu.name);
  outcome.add("limiter", to_string(slowest(report)->estimate.value().floors.front().limiter));
  if (report.launches.size() == 1) return;
  outcome.add("estimate", fmt::format("All launches: {} {}, estimated\n{}",
                                      about(report.estimated_ms(), is_lower_bound), on_gpu(gpu),
                                      estimate_table(report.launches).to_text()));
}

void add_launches(OutcomeFile& outcome, const Report& report) {
  // Only this many launches are described. The table has the others.
  constexpr std::size_t kMostInWords = 8;
  std::vector<LaunchGroup> groups = group_launches(report.launches);
  groups.resize(std::min(groups.size(), kMostInWords));
  for (const LaunchGroup& group : groups) {
    outcome.add("estimate", describe_estimate(*group.first));
    outcome.add("profile", profile(*group.first));
  }
  add_total_time(outcome, report);
  static bool has_said_so = false;
  if (has_timed_with_events() && !std::exchange(has_said_so, true))
    outcome.add("note", "times from CUDA events are the simulator's, not a GPU's.");
}

void write_outcome() {
  if (!Recording::current()) return;
  const Report& report = Recording::current()->report;
  OutcomeFile outcome;
  for (const Finding& finding : report.findings)
    outcome.add(finding.is_error() ? "error" : "warning", describe(finding));
  if (report.findings.empty()) outcome.add("verdict", describe_no_findings(report));
  if (!report.launches.empty()) add_launches(outcome, report);
  outcome.add("page", to_page(settings().title, report));
}

// A macro that checks CUDA's errors calls exit() or abort(). The findings then tell why it did so.
void write_outcome_at_exit(int status, void* /*unused*/) {
  is_in_runtime = true;
  write_outcome();
  std::fflush(nullptr);
  std::_Exit(status);
}

void write_outcome_at_abort(int signal) {
  is_in_runtime = true;
  write_outcome();
  std::signal(signal, SIG_DFL);
}

}  // namespace

extern "C" {

// This function takes over from session.cpp, and keeps the GPU that was chosen there. Call it once,
// before the user's library is loaded.
void course_sim_embed(const char* library, const char* outcome_path, std::uint64_t loop_limit,
                      bool traces_all, bool records_playback) {
  Recording::Options& options = settings().options;
  options.gpu = Recording::current()->options.gpu;
  options.mode = traces_all ? Recording::kCheck : Recording::kSpotCheck;
  options.also_estimates = true;
  options.inspection.records_playback = records_playback;
  if (loop_limit > 0) options.loop_limit = loop_limit;
  settings().outcome_path = outcome_path;
  delete Recording::current();

  show_only_lines_of(library);
  report_host_crashes(write_outcome);
  on_exit(write_outcome_at_exit, nullptr);
  std::signal(SIGABRT, write_outcome_at_abort);
}

void course_sim_begin_call(const char* title) {
  settings().title = title;
  new Recording(settings().options);
}

// The end of the recording also clears the sticky error, so that the next call can run after a
// fault.
void course_sim_end_call() {
  const ApiLock lock;
  write_outcome();
  delete Recording::current();
}

}  // extern "C"

}  // namespace course::sim::embedding
