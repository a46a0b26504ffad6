// The estimate of a whole program: its copies, page faults, gaps and streams, and its advice.

#include <sstream>

#include "common/simulator/estimate/engine.hpp"
#include "common/simulator/tests/estimated_kernels.hpp"
#include "common/simulator/tool/session.hpp"

using namespace course;
using namespace course::testing;

namespace {

struct TimedProgram {
  std::string output, page;

  double number_after(const std::string& words) const {
    const std::string text = on_one_line(output);
    const std::size_t at = text.find(words);
    REQUIRE_MESSAGE(at != std::string::npos, words << " is not in:\n" << output);
    return std::stod(text.substr(at + words.size()));
  }
  double operator[](const std::string& name) const { return number_after(' ' + name + '='); }
  double whole_ms() const { return number_after("The whole program: about "); }
  Contains says(const std::string& words) const { return contains_words(output, words); }

  static std::string on_one_line(const std::string& text) {
    std::istringstream words(text);
    std::string line;
    for (std::string word; words >> word;) line += ' ' + word;
    return line;
  }
};

// The program is built and disassembled once. It is then run as `./course sim --estimate --report`
// would run it.
TimedProgram time_program(const Command& arguments, const std::string& gpu = "h100") {
  static const TemporaryFolder folder;
  static const Finished compiler =
      run("../toolkit/bin/nvcc", {in_source("common/simulator/tests/timed_programs.cu"),
                                  "--sim-cache-listings", "-o", folder / "program"});
  REQUIRE_MESSAGE(compiler.status == 0, compiler.output);
  Command command = {"env", sim::session::kMode + ('=' + std::to_string(sim::Recording::kEstimate)),
                     sim::session::kReport + ('=' + (folder / "page.html").string()),
                     sim::session::kGpu + ('=' + gpu), folder / "program"};
  command.insert(command.end(), arguments.begin(), arguments.end());
  const Finished finished = capture_program(command);
  REQUIRE_MESSAGE(finished.status == 0, finished.output);
  return {finished.output, read_file(folder / "page.html")};
}

// doctest's usual tolerance is partly absolute, and these times are far below 1.
doctest::Approx close_to(double ms, double share = 0.15) {
  return doctest::Approx(ms).epsilon(share).scale(0);
}

}  // namespace

TEST_CASE("an engine gives work the first stretch that has room for it") {
  sim::Engine engine;
  CHECK(engine.reserve(10, 5) == 10);
  CHECK(engine.reserve(0, 4) == 0);
  CHECK(engine.reserve(0, 7) == 15);  // The gap from 4 to 10 is too short.
  CHECK(engine.reserve(0, 6, 0.5) == 4);
  CHECK(engine.reserve(5, 2, 0.5) == 5);
  CHECK(engine.reserve(5, 2, 0.25) == 7);
  CHECK(engine.reserve(30, 0) == 30);
}

TEST_CASE("copies run at the bus's rates, and overlap only where a GPU lets them") {
  const TimedProgram ms = time_program({"copies"});
  const double pinned = 10 / sim::gpu_named().pinned_gigabytes;
  const double pageable = 10 / sim::gpu_named().pageable_gigabytes;
  for (const char* name : {"pinned", "both_ways", "non_blocking", "box", "clock_after_wait"})
    CHECK_MESSAGE(ms[name] == close_to(pinned), name);
  for (const char* name : {"one_way", "default_stream", "event"})
    CHECK_MESSAGE(ms[name] == close_to(2 * pinned), name);
  CHECK(ms["pageable"] == close_to(pageable));
  CHECK(ms["pageable_async"] == close_to(pageable + pinned, 0.05));
  CHECK(ms["narrow_rows"] > pinned);
  CHECK(ms["new_pages"] > 3 * pageable);
  CHECK(ms["clock_in_call"] < 0.01);
  CHECK(time_program({"copies"}, "t4")["pinned"] == close_to(10 / 12.0));
}

TEST_CASE("kernels are loaded once, share the GPU, and find in L2 what cudaMemset left there") {
  const TimedProgram ms = time_program({"kernels"});
  CHECK(ms["first"] > ms["alone"] + 0.1);
  CHECK(ms["in_turn"] > 1.7 * ms["alone"]);
  CHECK(ms["side_by_side"] < 1.2 * ms["alone"]);
  CHECK(ms["after_memset"] < ms["cold"] - 0.001);
  CHECK(ms["across_bus"] == close_to(16.8 / sim::gpu_named().pinned_gigabytes));
}

TEST_CASE("managed pages move to the side that uses them, and no others move") {
  const TimedProgram ms = time_program({"pages"});
  CHECK(ms["to_gpu"] == close_to(12.6 / sim::gpu_named().fault_gigabytes));
  CHECK(ms["to_host"] > ms["to_gpu"]);
  CHECK(ms["prefetched"] < ms["to_gpu"] / 4);
  for (const char* name : {"one_page", "one_page_back"}) {
    CHECK_MESSAGE(ms[name] > 0.02, name);
    CHECK_MESSAGE(ms[name] < ms["to_gpu"] / 8, name);
  }
  CHECK(ms["again"] < 0.02);
  CHECK(ms["read_mostly"] < 0.01);
}

TEST_CASE("advice names the cause and its line, and following it gives the time that it promised") {
  const std::pair<std::string, std::string> cases[] = {
      {"round_trips", "Keep the data on the GPU"},
      {"small_copies", "Gather the data into one copy"},
      {"looks", "fetch a result only in every tenth step"},
      {"faults", "Prefetch it with cudaMemPrefetchAsync"},
      {"turns", "the pages go back and forth"},
      {"allocations", "Allocate it once, before the loop"},
      {"waits", "wait only after the last"},
      {"launches", "in a CUDA graph"},
      {"chunks", "Cut the work into 8 chunks"}};
  for (const auto& each : cases) {
    CAPTURE(each.first);
    const TimedProgram slow = time_program({each.first}),
                       fixed = time_program({each.first, "fixed"});
    const TimedProgram summary{slow.output.substr(slow.output.find("The whole program")), ""};
    const std::string advice = summary.output.substr(0, summary.output.find("That"));
    CHECK(contains_words(advice, each.second));
    CHECK(contains(advice, marked_line(each.first, "timed_programs.cu")));
    CHECK(slow["all"] - fixed["all"] == close_to(summary.number_after("would save about "), 0.25));
    CHECK(fixed.whole_ms() == close_to(summary.number_after("and leave "), 0.25));
    CHECK_FALSE(fixed.says(each.second));
  }
}

TEST_CASE("the text and the page say that transfers dominate, and show the timeline") {
  const TimedProgram program = time_program({"round_trips"});
  CHECK(program.says("transfers: 20 copies between the host and the GPU move 83.9 MB"));
  for (const char* track : {"to the GPU", "on the GPU", "to the host"}) {
    CHECK(contains(program.output, std::string("\n  ") + track + "  "));
    CHECK(contains(program.page, std::string(track) + "</text><rect"));
  }
  CHECK(contains(program.page, "Keep the data on the GPU"));
}
