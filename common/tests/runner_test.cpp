#include "common/device/timing.hpp"
#include "common/operations/gemm/problem.hpp"
#include "common/report/plots.hpp"
#include "common/runner/code.hpp"
#include "common/support/files.hpp"
#include "common/support/temporary.hpp"
#include "common/support/text.hpp"
#include "common/testing/testing.hpp"

using namespace course;
using testing::contains;

TEST_CASE("sizes") {
  const Gemm gemm;
  CHECK(gemm.parse_size("7") == Shape{7, 7, 7});
  CHECK(gemm.parse_size("2X3 × 5") == Shape{2, 3, 5});
  CHECK_THROWS_WITH(gemm.parse_size("-4"), doctest::Contains("is negative"));
  CHECK_THROWS_WITH(gemm.parse_size("2x0x2"), doctest::Contains("is empty"));
  CHECK_THROWS_WITH(gemm.parse_size("2x3"), doctest::Contains("has 2 sides"));
  CHECK_THROWS_WITH(gemm.parse_size("99999999999"), doctest::Contains("too large"));
  for (const char* text : {"", "x", "2x3x", "1e3", "4k", "1,000", "2.5", "+"}) {
    CHECK_THROWS_WITH(gemm.parse_size(text), doctest::Contains("is malformed"));
  }
}

TEST_CASE("a timing is the median, so one slow sample does not move it") {
  const Timing timing = summarise({11, 500, 9, 10, 8});
  CHECK(timing.milliseconds == 10);
  CHECK(timing.spread == doctest::Approx(0.2));
}

TEST_CASE("records survive CSV, and give the table and the plot") {
  const Records records = {
      {"c", "slow", "p <1>", "a \"GPU\", big", 8, 1, "GB/s", "copy", 0.125, 0, Status::kCorrect,
       5'000'000'001},
      {"c", "fast", "p <1>", "a \"GPU\", big", 2, 4, "GB/s", "copy", 0.5, 0, Status::kCorrect},
      {"c", "copy", "p <1>", "a \"GPU\", big", 1, 8, "GB/s", "copy", 1, 0, Status::kCorrect}};
  const std::string csv = to_csv(records);
  CHECK(csv.starts_with(
      "chapter,step,problem,device,ms,rate,unit,baseline,ratio,error,status,workspace,"));
  CHECK(records_from_csv(csv)[1].device == records[1].device);
  CHECK(records_from_csv(csv)[0].workspace == 5'000'000'001);
  CHECK(to_csv(records_from_csv(csv)) == csv);

  const Table::Row fast = timing_table(records).rows[1];
  CHECK(Table::Row(fast.begin() + 2, fast.end()) ==
        Table::Row{"2.00 ms", "", "4.00 GB/s", "4.00×", "50.0%", "", "", ""});
  CHECK(contains(plot(records), "p &#60;1&#62;"));
}

TEST_CASE("numbers for people") {
  CHECK(three_digits(0.012345) == "0.0123");
  CHECK(three_digits(99.96) == "100");
  CHECK(with_commas(1002003) == "1,002,003");
  CHECK(as_bytes(1.5e9) == "1.50 GB");
}

TEST_CASE("a write that fails says so") {
  CHECK_THROWS_WITH(write_file("/dev/full", "text"), doctest::Contains("No space left"));
  CHECK_THROWS_WITH(write_file("/no/such/folder/file", "text"),
                    doctest::Contains("check the path"));
}

TEST_CASE(
    "a published figure's fingerprint follows the code and its headers, but not the comments") {
  const TemporaryFolder folder;
  const auto of = [&](const std::string& source, const std::string& header) {
    write_file(folder / "step.cu", "#include \"tile.cuh\"\n" + source);
    write_file(folder / "tile.cuh", header);
    return fingerprint_of({folder / "step.cu"});
  };
  const std::string first = of("int x = kTile;", "#define kTile 32");
  CHECK(of("// Mine.\r\nint x =\r\n    kTile;", "#define kTile 32") == first);
  CHECK(of("int x = kTile + 1;", "#define kTile 32") != first);
  CHECK(of("int x = kTile;", "#define kTile 16") != first);
}
