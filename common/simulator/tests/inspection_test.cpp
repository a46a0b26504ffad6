// The tables of --show.

#include <algorithm>
#include <sstream>

#include "common/simulator/runtime/recording.hpp"
#include "common/simulator/tests/inspected.hpp"
#include "common/support/error.hpp"

namespace course::testing::inspected {
namespace {

using namespace sim::session;

// Each gap becomes one space, and the lines are joined with " | ".
std::string squeeze(const std::string& text) {
  std::vector<std::string> lines;
  for (const std::string& one : split(text, '\n')) {
    std::istringstream stream(one);
    std::vector<std::string> words;
    for (std::string word; stream >> word;) words.push_back(word);
    if (!words.empty()) lines.push_back(join(words, " "));
  }
  return join(lines, " | ") + " |";
}

std::string show(const std::string& kernels, const std::string& mark, const std::string& names,
                 Settings settings = {}) {
  settings[kShow] = line(mark) + ':' + names;
  const Finished finished = run_inspected(kernels, settings);
  CHECK_MESSAGE(finished.status == 0, finished.output);
  return squeeze(finished.output);
}

std::string refusal(const std::string& kernels, const Settings& settings) {
  const Finished finished = run_inspected(kernels, settings);
  CHECK(finished.status == kBadInput);
  return finished.output;
}

}  // namespace

TEST_CASE("each kind of variable is shown as the source would write it") {
  const std::map<std::string, std::string> tables = {
      {"i,n,wrapped,big", "0 0 1 4294967295 0 | 1 1 1 0 -8589934592 | 2 2 1 1 -17179869184"},
      {"is_odd,is_low,is_inside", "0 false true false | 1 true true true | 2 false false false"},
      {"letter,byte", "0 97 'a' 254 | 1 98 'b' 255 | 2 99 'c' 0"},
      {"half,brain,quarter", "0 0.5 -1 0 | 1 1.5 0 0.25 | 2 2.5 1 0.5"},
      {"mine,before,cell,nothing", "2 out + 2 out - 2 &tile[1][2] null"},
      {"vector,vector.x", "2 {x=0.2, y=2, z=3, w=4} 0.2"},
      {"view,view.rows,mode", "2 {data=view.data + 0, rows=6} 6 kOn"},
      {"flags,some,some[1]", "2 {low=3, high=-2} {?, 6, ?} 6"},
      {"*cell,tile[1][i],tile[0][0],in[i].x,in->y", "2 20 20 ? 0.2 2"},
      {"in[i+2].y,some[3],*nothing", "2 out of bounds out of bounds out of bounds"},
      {"kLocal,kTile,kPadded,kScale,ROWS,kFactor,g_counter", "2 -5 8 9 0.5f 4 3 11"},
      {"threadIdx.x,blockDim,(i+1)*kTile%5,-i/2,1/(i-2)", "2 2 {x=3, y=1, z=1} 4 -1 division by 0"},
  };
  for (const auto& [names, rows] : tables)
    CHECK(contains(show("kinds", "kinds", names), rows + " |"));
  CHECK(contains(show("kinds", "later", "is_odd,*mine"), "0 true 353.5 | 1 false 358.5 |"));
}

TEST_CASE("values are from before the line, and a line without code stands for the next") {
  const std::string declared = show("kinds", "declaration", "i,n");
  CHECK(contains(declared, "just before it runs. | thread i n | 0 ? 2 | 1 ? 2 |"));
  CHECK(contains(declared, "This line declares `i`"));
  const std::string moved = show("kinds", "comment", "i,is_odd");
  CHECK(contains(moved, "starts at line " + line("comment")));
  CHECK(contains(moved, "| 1 1 ? |"));
}

TEST_CASE("each thread's values follow its own way through branches and loops") {
  CHECK(contains(show("flow", "inner", "round,x"),
                 "| 1 1 0 1 | 2 0 2 | 3 0 3 | 2 2 1 12 | 3 1 13 | 3 3 2 23 |"));
  CHECK(contains(show("flow", "inner_declaration", "x", {{kThread, "3"}}),
                 "| 1 3 ? | 2 3 ? | 3 3 ? |"));
  CHECK(contains(show("flow", "loop", "round,x", {{kThread, "2"}}),
                 "| 1 2 0 100 | 2 2 1 100 | 3 2 2 100 |"));
  CHECK(contains(show("flow", "joined", "x,chosen"),
                 "| 0 100 ? | 1 200 1.5 | 2 100 2.5 | 3 200 1.5 |"));
  CHECK(contains(show("flow", "odd", "t"), "2 of its 4 threads reach the line once."));
  CHECK(contains(show("flow", "never", "t"), "No thread of this block reaches the line."));

  const std::string first_visits = show("flow", "one_line", "k,sum", {{kThread, "0"}});
  CHECK(contains(first_visits, "| 7 0 6 15 | 8 0 7 21 | These are the first 8 visits."));
  CHECK(contains(show("flow", "one_line", "k,sum", {{kThread, "0"}, {kVisit, "12-99"}}),
                 "sum | 12 0 11 55 | 13 0 12 66 |"));
}

TEST_CASE("helpers have their own variables") {
  CHECK(contains(show("flow", "plus", "a,b,both"), "| 3 3 7 10 |"));
  CHECK(contains(show("flow", "member", "amount,sum,this->sum"), "| 3 10 3 3 |"));
  CHECK(contains(show("flow", "bump", "total,view.rows"), "| 3 0.5 3 |"));
  CHECK(contains(show("flow", "factorial", "n,rest", {{kThread, "0"}}),
                 "| 1 0 1 1 | 2 0 2 1 | 3 0 3 2 |"));
  const std::string in_header =
      "inspected.cuh:" + line("twice", "inspected.cuh") + ":value,doubled,T";
  CHECK(contains(squeeze(run_inspected("flow", {{kShow, in_header}, {kThread, "1"}}).output),
                 "| 1 1 100 200 int | 2 1 0.25 0.5 float |"));
}

TEST_CASE("any block can be chosen, and its table stays short") {
  const std::string folded = show("places", "places", "row,col,out[at]", {{kBlock, "2,1,1"}});
  CHECK(contains(folded, "Block (2,1,1) of launch 1, places<<<(3,2,2), (32,32)>>>."));
  CHECK(contains(folded, "| (0..31,0) 32 64..95 0 | (0..31,1) 33 64..95 0 |"));
  CHECK(contains(folded, "| (0..31,31) 63 64..95 0 |"));
  CHECK(folded == show("places", "places", "row,col,out[at]", {{kBlock, "11"}}));
  CHECK(contains(show("places", "places", "4*at"), "| (0..31,0) 0, 4..124 |"));

  const std::string cut = show("places", "places", "mixed");
  CHECK(contains(cut, "| (31,0) 88 | ... | (31,31) 0 | Threads are left out"));
  CHECK(std::ranges::count(show("places", "places", "mixed", {{kThread, "all"}}), '|') > 1024);
  CHECK(contains(show("places", "places", "at", {{kThread, "(3,2)"}}), "thread at | (3,2) 195 |"));

  // An estimate traces only a few blocks of this launch.
  const Settings estimates = {{kBlock, "37,21"},
                              {kMode, std::to_string(sim::Recording::kEstimate)}};
  CHECK(contains(show("large", "places", "row,col", estimates), "| (0..15,0) 336 592..607 |"));
  CHECK(contains(show("waits", "waited", "arrived[0]", {{kBlock, "1"}}), "| 0 3 |"));
}

TEST_CASE("several lines and launches are shown, and the results stay as they were") {
  const std::string both = line("places") + ":out[at]\n" + line("joined") + ":x";
  const std::string text = squeeze(run_inspected("launches", {{kShow, both}}).output);
  for (const char* part :
       {"launch 1, places<<<1, 2>>>", "launch 2, flow", "launch 5, places<<<3, 2>>>",
        "leaves out 3 more launches of places. --launch 7", "results: 0 100"})
    CHECK(contains(text, part));
  CHECK(contains(show("launches", "places", "out[at]", {{kLaunch, "9"}}), "| 0 0 | 1 4 |"));
  const std::string later = show("launches", "places", "col", {{kBlock, "4"}});
  CHECK(contains(later, "Block 4 of launch 9"));
  CHECK(contains(later, "shows nothing of launch 1"));
}

TEST_CASE("./course sim passes each of its options on") {
  const Finished finished =
      run("course-sim", {in_source("docs/examples/small_tiles.cu"), "--show", "23:row,col",
                         "--show=small_tiles.cu:15:a[row*kSide+start+x]", "--block", "1,1",
                         "--thread", "2,3", "--visit", "1-2", "--launch", "1"});
  CHECK(finished.status == 0);
  CHECK(contains(squeeze(finished.output), "thread row col | (2,3) 11 10 |"));
  CHECK(contains(squeeze(finished.output), "| 1 (2,3) 178 | 2 (2,3) 186 |"));
}

TEST_CASE("what cannot be shown is refused by name") {
  const auto at = [](const std::string& mark, const std::string& names) {
    return line(mark) + ':' + names;
  };
  CHECK(contains(refusal("flow", {{kShow, at("never", "chosn")}}),
                 "`chosn` is not known at inspected.cu:" + line("never") +
                     "; the variables there are out, n, t, x, chosen, g_counter, threadIdx"));
  CHECK(contains(refusal("flow", {{kShow, at("joined", "round")}}), "`round` is not known"));
  CHECK(
      contains(refusal("kinds", {{kShow, at("kinds", "vector.q")}}), "the members are x, y, z, w"));
  CHECK(contains(refusal("kinds", {{kShow, at("kinds", "some[1")}}), "a `]` is missing"));
  CHECK(contains(refusal("kinds", {{kShow, at("kinds", "half+")}}), "the end is missing"));
  CHECK(contains(refusal("kinds", {{kShow, at("kinds", "some[half]")}}), "only whole numbers"));
  CHECK(contains(refusal("flow", {{kShow, at("places", "at")}}), "no launch runs a function"));
  CHECK(contains(refusal("flow", {{kShow, "other.cu:5:t"}}), "other.cu:5"));
  CHECK(contains(refusal("flow", {{kShow, at("odd", "t")}, {kLaunch, "2"}}), "no launch 2"));
  CHECK(contains(refusal("flow", {{kShow, at("odd", "t")}, {kThread, "4"}}), "no such thread"));
  CHECK(contains(refusal("places", {{kShow, at("places", "at")}, {kBlock, "3,0"}}),
                 "has no such block; its last is (2,1,1)"));

  const std::vector<std::pair<Command, std::string>> malformed = {
      {{"--show", "12"}, "LINE:NAME,NAME"},
      {{"--show", "row:12"}, "LINE:NAME,NAME"},
      {{"--show", "12:a,,b"}, "LINE:NAME,NAME"},
      {{"--show", "1:a", "--block", "1-2"}, "one block"},
      {{"--show", "1:a", "--visit", "0"}, "from 1"},
      {{"--show", "1:a", "--no-trace"}, "excludes"},
      {{"--block", "1"}, "--show or --report"}};
  for (auto [arguments, cause] : malformed) {
    arguments.push_back(test_file("inspected.cu"));
    check_refusal(run("course-sim", arguments), cause);
  }
}

}  // namespace course::testing::inspected
