// The playback in the page of --report, as a reader uses it.

#include <fmt/format.h>

#include "common/simulator/tests/inspected.hpp"

namespace course::testing::inspected {
namespace {

using namespace sim::session;

// Opens the page in chromium, and returns the answers to playback_probe.js's questions.
std::string ask_browser(const std::string& kernels, const std::string& questions,
                        Settings settings = {}, const std::string& width = "1300") {
  const TemporaryFolder folder;
  const std::string page = folder / "page.html";
  settings[kReport] = page;
  run_inspected(kernels, settings);
  write_file(page, fmt::format("{}<script>{}\nanswer(() => {{ {} }});</script>", read_file(page),
                               read_file(test_file("playback_probe.js")), questions));
  const std::string dom =
      capture_program({"chromium", "--headless", "--no-sandbox", "--disable-gpu",
                       "--disable-background-networking", "--window-size=" + width + ",900",
                       "--user-data-dir=" + (folder / "profile").string(), "--dump-dom",
                       "file://" + page})
          .output;
  const std::size_t answers = dom.rfind("<output>");
  REQUIRE_MESSAGE(answers != std::string::npos, dom.substr(0, 1000));
  return dom.substr(answers);
}

}  // namespace

TEST_CASE("the playback in a browser") {
  if (capture_program({"sh", "-c", "chromium --version"}).status != 0)
    return skip("there is no chromium");

  SUBCASE("opens at a race far into the finding's block, and keeps the source as text") {
    const std::string seen = ask_browser("late_race", R"(
      say(text(".subject"), story(), count(".finding-card button"), text("[data-marks=AB]"), text(".readout"));
      say(text(".marked"));
      click(".finding-card li:first-child button");
      say(story(), text(".marked"), count(".ticks .letter"), text(".help").includes("around the finding"));
      say(text(".listing").includes("<img src=x"), count("img"), document.title);)");
    CHECK(contains(seen, "block 2 of launch 1 | Warp 1 has run line " + line("race_store") +
                             ". 32 lanes write copy. | 2 | 531 | copy[1][0] = 531, in bank 0. Last "
                             "written by thread 32 at line " +
                             line("race_store") + ". Last read by thread 0 at line " +
                             line("race_load")));
    CHECK(contains(seen, "32 B copy[1][0] bank 0"));
    CHECK(contains(seen, "Warp 0 has run line " + line("race_load")));
    CHECK(contains(seen, "0 A copy[1][0] bank 0 data[128] 0 | 2 | true | true | 0 | inspected"));
  }

  SUBCASE("moves by keyboard, and fits a narrow window") {
    const std::string seen = ask_browser("long", R"(
      say(text(".count"), count(".grid .unset"));
      press("PageDown"); say(story(), count(".grid .written"), text(".warp-label"));
      press("ArrowRight"); press("ArrowDown"); say(story(), count(".grid .read"), text(".uniform"));
      press("End"); say(text(".count"));
      press("Home"); press("ArrowLeft"); say(text(".count"), document.documentElement.scrollWidth <= innerWidth);)",
                                         {}, "500");
    CHECK(contains(seen, "1 of 4,000+ | 64 | The barrier at line"));
    CHECK(contains(seen, "opens, and all warps go on. | 64 | warps 0–1 |"));
    CHECK(contains(seen, ", and waits. | 32 | In all lanes: rounds = 500"));
    CHECK(contains(seen, "4,000 of 4,000+ | 1 of 4,000+ | true"));
  }

  SUBCASE("shows a bad access, a bank conflict, and each kernel") {
    const std::string seen = ask_browser("two_kernels", R"(
      say(count("option"), story(), text(".marked"), text(".uniform"));
      press("Home"); say(story());
      click("[name=banks]"); say([...new Set(all(".grid .now").map(cell => cell.textContent))]);
      choose(1); press("End"); say(story());)");
    CHECK(contains(seen, "2 | Warp 0 has run line " + line("overrun")));
    CHECK(contains(seen, "28 lanes write out at a bad address."));
    CHECK(contains(seen, "4 A tile[4][3] bank 3 out[100]"));
    CHECK(contains(seen, "i = 3"));
    CHECK(contains(seen,
                   "32 lanes write tile, all in bank 3: a bank conflict, 32 wavefronts. | 3 |"));
    CHECK(contains(seen, "and is done."));
  }
}

}  // namespace course::testing::inspected
