// These tests check the estimated times, the advice and the medals that a grade shows.

#include "common/support/table.hpp"
#include "common/support/text.hpp"
#include "common/testing/testing.hpp"

using namespace course;
using namespace course::testing;

namespace {

struct Tuner {
  Finished hand_in(const std::string& exercise, const std::string& text, Command words = {}) const {
    std::filesystem::create_directories(my / "03_tiled_shared");
    write_file(my / "03_tiled_shared" / (exercise + ".cu"), text);
    words.insert(words.begin(),
                 {"check", "03", exercise, "--my", my.path(), "--csv", my / "marks.csv"});
    return run("course-exercises", words);
  }
  std::string cell(const std::string& column) const {
    return Table::from_csv(read_file(my / "marks.csv")).cell(0, column);
  }

  TemporaryFolder my;
  std::string tiled = read_file(in_source("03_tiled_shared/steps/1_tiled.cu"));
  std::string in_registers = read_file(in_source("03_tiled_shared/steps/3_register_tile.cu"));
};

}  // namespace

TEST_CASE_FIXTURE(Tuner, "an answer is estimated beside the worked one and the last try") {
  const Finished first = hand_in("tiled", tiled);
  const std::string ms = cell("estimated_ms");
  CHECK(contains(first.output, "The worked answer: about " + ms + " ms"));
  CHECK_FALSE(contains(first.output, "last try"));
  CHECK(cell("bytes_per_output") == "36");

  // It moves more bytes, and is much faster all the same.
  const Finished second =
      hand_in("tiled", in_registers, {"--profile", "--report", my / "page.html"});
  CHECK(cell("bytes_per_output") == "40");
  CHECK(std::stod(cell("estimated_ms")) < std::stod(ms) / 2);
  CHECK(contains(second.output, "The worked answer: about " + ms + " ms"));
  CHECK(contains(second.output, "Your last try: about " + ms + " ms"));
  CHECK(contains(second.output, "times as fast"));
  CHECK(contains(second.output, "shared load   b_tile"));
  CHECK(contains(read_file(my / "page.html"), "Held back by"));

  const Finished elsewhere = hand_in("tiled", tiled, {"--size", "512", "--gpu", "t4"});
  CHECK(contains(elsewhere.output, "at size 512x512x512 on a T4 (not validated)"));
  CHECK_FALSE(contains(elsewhere.output, "last try"));
}

TEST_CASE_FIXTURE(Tuner, "a wrong answer has no estimate, and its page says what is wrong") {
  const Command page = {"--report", my / "page.html"};
  CHECK(hand_in("tiled", replace_all(tiled, "__syncthreads();", ""), page).status == 1);
  CHECK(cell("estimated_ms").empty());
  CHECK(contains(read_file(my / "page.html"), "class=\"line finding\""));
  CHECK(hand_in("tiled", "<b>", page).status == 1);
  CHECK(contains(read_file(my / "page.html"), "&#60;b&#62;"));
  CHECK(hand_in("tiled", tiled, {"--size", "99999"}).status == 2);
}

TEST_CASE_FIXTURE(Tuner, "loads that the compiler keeps in registers do not count") {
  if (!has_nvcc_13_0()) return;
  const std::string direct =
      replace_all(in_registers, "a_values[r] * b_values[s]", "a_tile[y + r][i] * b_tile[i][x + s]");
  REQUIRE(direct != in_registers);
  CHECK(hand_in("register_tile", direct).status == 0);
  CHECK(cell("shared_loads_per_output") == "1");
}

TEST_CASE(
    "a challenge's second kernel gets the first one's results, and a medal may have a budget") {
  const TemporaryFolder own;
  std::filesystem::create_directories(own / "10_own");
  const auto set_medals = [&](const std::string& lines) {
    write_file(own / "10_own/1_fast.ini",
               "title = Fast\nproblem = transpose\nfunction = turn\nsize = 512\n" + lines);
  };
  write_file(own / "10_own/1_fast.cu", "");
  write_file(own / "answer.cu", R"(
__global__ void prepare(const int* in, int* copy, int* out, int count) {
  const int i = blockIdx.x * 256 + threadIdx.x;
  if (i < count) copy[i] = in[i], out[i] = 0;
}
__global__ void skip_zeros(const int* copy, int* out, int rows, int cols) {
  const int i = blockIdx.x * 256 + threadIdx.x;
  if (i < rows * cols && copy[i] != 0) out[i % cols * rows + i / cols] = copy[i];
}
void turn(const float* in, float* out, int rows, int cols) {
  int* copy;
  cudaMalloc(&copy, 4 * rows * cols);
  prepare<<<(rows * cols + 255) / 256, 256>>>((const int*)in, copy, (int*)out, rows * cols);
  skip_zeros<<<(rows * cols + 255) / 256, 256>>>(copy, (int*)out, rows, cols);
  cudaFree(copy);
})");

  // On zeros it would move 16 bytes for each output, and meet the budget.
  set_medals(
      "medal = silver: 2 ms\nmedal = gold: 1 ms\nmedal_budget = bytes_per_output <= 20: "
      "Coalesce.\n");
  const Finished grade = run("course-exercises", {"check", "10", "fast", "--quick", "--exercises",
                                                  own.path(), "--file", own / "answer.cu"});
  CHECK(contains(grade.output, "is worth silver"));
  CHECK(contains(grade.output, "For gold, it must also meet a budget."));
  CHECK(contains(grade.output, "(budget: at most 20), missed."));
  CHECK(contains(grade.output, "Coalesce."));

  const Command list = {"list", "--exercises", own.path()};
  set_medals("medal_budget = launches <= 1: Fuse.\n");
  check_refusal(run("course-help", list), "this budget is for no medal");
  set_medals("medal = gold: 1 ms\nmedal_budget = parallelism >= 9: Share.\n");
  check_refusal(run("course-help", list), "cannot have a budget for 'parallelism'");
}
