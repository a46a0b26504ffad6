// The book's two toys, worked in a browser, must answer as the simulator does.

#include <fmt/format.h>

#include <cmath>
#include <random>

#include "common/simulator/simulator.hpp"
#include "common/support/text.hpp"
#include "common/testing/testing.hpp"
#include "docs/generator/book.hpp"

using namespace course;
using namespace course::testing;

namespace {

using Lines = std::vector<std::string>;

bool can_play() {
  const bool can = std::filesystem::exists(program("course-sim")) &&
                   capture_program({"sh", "-c", "chromium --version"}).status == 0;
  if (!can) skip("it takes chromium and the sim build");
  return can;
}

// Types each object's values into a toy's form, and returns what the toy then says in words.
Lines play(const std::string& toy, const Lines& objects) {
  const TemporaryFolder folder;
  std::string page = fmt::format("<div id={}></div><script>{}</script>", toy, docs::gpus_script());
  for (const char* script : {"hardware.js", "expression.js", "toy.js", "warp.js", "occupancy.js"})
    page += "<script>" + read_file(in_source("docs/book") / script) + "</script>";
  page += "<script>const objects = [" + join(objects, ",") + R"(], form = document.forms[0];
    const answers = objects.map(values => {
      for (const name in values) form.elements[name].value = values[name];
      form.dispatchEvent(new Event("input"));
      return [...document.querySelectorAll("output p")].map(p => p.textContent).join("; ");
    });
    document.documentElement.textContent = `@${answers.join("\n")}@`;</script>)";
  write_file(folder / "page.html", page);
  const Finished browser = filter_through(
      {"chromium", "--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking",
       "--user-data-dir=" + (folder / "profile").string(), "--dump-dom", folder / "page.html"},
      "");
  Lines answers = split(split(browser.output, '@').at(1), '\n');
  REQUIRE(answers.size() == objects.size());
  return answers;
}

struct Dice {
  int below(int limit) { return static_cast<int>(engine() % limit); }
  template <typename T>
  T among(std::initializer_list<T> choices) {
    return choices.begin()[below(static_cast<int>(choices.size()))];
  }
  std::mt19937 engine{20};
};

// With few brackets, so that precedence matters. It may go below zero, but cannot overflow.
std::string random_formula(Dice& dice) {
  std::string formula;
  for (int terms = 1 + dice.below(3); terms > 0; --terms) {
    formula += dice.among({"x", "y", "threadIdx.x", "threadIdx.y", "(x - 5)", "(threadIdx.x - 5)",
                           "(y * blockDim.x + x)", "~x", "-x"});
    formula += dice.among({"", " * n", " * 2", " * 0x20", " * 010", " / 2", " / 4u", " % 2", " % 3",
                           " / 4 * 2", " * blockDim.y"});
    if (terms > 1) formula += dice.among({" + ", " + ", " - ", " ^ ", " | ", " & "});
  }
  return fmt::format("({}{}) & 2047", formula, dice.among({"", "", " >> 1", " << 1"}));
}

}  // namespace

TEST_CASE("sectors and wavefronts are the simulator's") {
  if (!can_play()) return;
  Dice dice;
  Lines objects;
  std::string kernels, launches;
  for (int i = 0; i < 150; ++i) {
    const auto [type, width] = dice.among<std::pair<const char*, int>>(
        {{"char", 1}, {"short", 2}, {"float", 4}, {"float2", 8}, {"float4", 16}});
    const int across = dice.among({1, 2, 5, 8, 16, 32, 32, 48}), down = dice.among({3, 8, 16});
    const int warp = dice.below((across * down + 31) / 32), n = dice.among({7, 32, 33, 34, 64});
    const bool loads = dice.below(3) > 0;
    const std::string formula = random_formula(dice);
    objects.push_back(fmt::format(
        "{{formula: '{}', blockX: {}, blockY: {}, warp: {}, n: {}, width: {}, access: '{}'}}",
        formula, across, down, warp, n, width, loads ? "load" : "store"));
    kernels += fmt::format(R"(
      __global__ void kernel{0}({1}* data, int n) {{
        extern __shared__ float4 memory[];  // The compiler would drop a static tile as unused.
        {1}* tile = ({1}*)memory;
        const int x = threadIdx.x, y = threadIdx.y, index = {2};
        if ((y * blockDim.x + x) / 32 == {3}) {4};
      }})",
                           i, type, formula, warp,
                           loads ? "data[index] = tile[index]" : "tile[index] = data[index]");
    launches += fmt::format("kernel{}<<<1, dim3({}, {}), 32768>>>(({}*)data, {});\n", i, across,
                            down, type, n);
  }
  const TemporaryFolder folder;
  write_file(
      folder / "toy.cu",
      kernels + "\nint main() { void* data; cudaMallocManaged(&data, 32768);\n" + launches + "}");
  const Finished simulated =
      capture_program({program("course-sim"), folder / "toy.cu", "--csv", folder / "toy.csv"});
  REQUIRE_MESSAGE(simulated.status < 2, simulated.output);  // Lanes that share a place may race.
  const Lines rows = split(trim(read_file(folder / "toy.csv")), '\n');
  REQUIRE(rows.size() == objects.size() + 1);
  REQUIRE(
      rows[0].starts_with("kernel,gld_requests,gld_sectors,gst_requests,gst_sectors,"
                          "shared_ld_wavefronts,shared_st_wavefronts"));

  const Lines answers = play("warp-toy", objects);
  std::set<int> counts;
  for (std::size_t i = 0; i < objects.size(); ++i) {
    const auto sum = [cells = split(rows[i + 1], ',')](int a, int b) {
      return std::stoi(cells.at(a)) + std::stoi(cells.at(b));
    };
    CAPTURE(objects[i]);
    CHECK(contains(answers[i], fmt::format("global memory: {} sector", sum(2, 4))));
    CHECK(contains(answers[i], fmt::format("shared memory: {} wavefront", sum(5, 6))));
    counts.insert(sum(5, 6));
  }
  CHECK(counts.size() > 8);
}

TEST_CASE("occupancy is the simulator's") {
  if (!can_play()) return;
  Dice dice;
  Lines objects, wanted;
  std::set<std::string_view> limits;
  for (const std::string& gpu : sim::gpu_names()) {
    for (int i = 0; i < 60; ++i) {
      const int threads = 1 + dice.below(dice.among({64, 1024}));
      const sim::Resources needs{
          .registers = 1 + dice.below(dice.among({40, 255})),
          .shared_bytes = static_cast<std::size_t>(dice.below(dice.among({1, 20000, 233472})))};
      const sim::Occupancy fit = sim::occupancy(sim::gpu_named(gpu), needs, threads);
      objects.push_back(fmt::format("{{gpu: '{}', threads: {}, registers: {}, sharedBytes: {}}}",
                                    gpu, threads, needs.registers, needs.shared_bytes));
      wanted.push_back(fmt::format("Occupancy {}%: {} block{} an SM, limited by {};",
                                   std::round(10 * fit.percent) / 10, fit.blocks,
                                   fit.blocks == 1 ? "" : "s", fit.limit));
      limits.insert(fit.limit);
    }
  }
  const Lines answers = play("occupancy-toy", objects);
  for (std::size_t i = 0; i < objects.size(); ++i)
    CHECK_MESSAGE(contains(answers[i], wanted[i]), objects[i]);
  CHECK(limits.size() == 4);
}

TEST_CASE("the toy says what the page does, and what is wrong with bad input") {
  if (!can_play()) return;
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"{}", "4 sectors, 100% used; In shared memory: 1 wavefront, no bank conflict"},
      {"{width: 16}", "4 wavefronts, no bank conflict"},
      {"{formula: '2 * x;'}", "8 wavefronts, 2-way"},
      {"{formula: 'y * n + x', width: 4, blockX: 4, blockY: 64, n: 1024}", "8 sectors, 50% used"},
      {"{formula: 'blockIdx.x * blockDim.x + threadIdx.x', blockX: 100, blockY: 1}", "4 sectors"},
      {"{blockIdxX: 1}", "5 sectors, 80% used"},  // Block 1 starts at byte 400, inside a sector.
      {"{formula: 'const int i = blockIdx.y * gridDim.x + x;  // Pasted.', gridX: 8}", "4 sectors"},
      {"{blockIdxY: 1, gridX: 9}", "5 sectors"},
      {"{blockIdxX: 9}", "A grid of 9"},
      {"{formula: 'x * warpSize * blockDim.z + blockIdx.z', blockX: 4, blockY: 64}", "4-way"},
      {"{formula: 'x - 1'}", "lane 0 gets -1, which is before the array"},
      {"{formula: 'threadIdx.x - 1'}", "wrapped round"},
      {"{formula: 'n / x'}", "divides by zero"},
      {"{formula: 'n * n * n * n'}", "overflows an int"},
      {"{formula: 'x << 32'}", "shifts by 32"},
      {"{formula: 'x * 1.5'}", "1.5 is not a whole number"},
      {"{formula: '(x'}", "brackets do not match"},
      {"{formula: 'x)'}", "brackets do not match"},
      {"{formula: ''}", "ends where a value should follow"},
      {"{formula: 'x constructor x'}", "constructor stands where"},
      {"{formula: 'alert(1)'}", "alert is not a value"},
      {"{formula: 'x', warp: 8}", "the last is number 7"},
      {"{blockX: 32}", "2048 threads"},
      {"{blockX: ''}", "blockDim.x: give a whole number from 1 to 1024"}};
  Lines objects;
  for (const auto& one : cases) objects.push_back(one.first);
  const Lines answers = play("warp-toy", objects);
  for (std::size_t i = 0; i < cases.size(); ++i) CHECK(contains(answers[i], cases[i].second));
}
