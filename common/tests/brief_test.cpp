// The tour's short results.

#include "common/report/brief.hpp"

#include "common/support/text.hpp"
#include "common/testing/testing.hpp"

using namespace course;
using namespace course::testing;

static Record estimated(const std::string& step, const std::string& ms) {
  Record record;
  record.step = step;
  record.estimated_ms = ms;
  record.limiter = "shared memory";
  return record;
}

TEST_CASE("a brief table calls an estimate one, and compares each step with the first") {
  const Table table = brief_table({estimated("tiled", "0.40"), estimated("padded", "0.10")}, 80);
  CHECK(table.header[2] == "estimate");
  CHECK(table.rows[1][3] == "4.0×");
  CHECK(table.rows[0].back() == "████");
  CHECK(table.rows[1].back() == "████████████████");
}

TEST_CASE("in a narrow terminal it drops its last columns, and never the verdict") {
  const Records records = {estimated("tiled", "0.40"), estimated("padded", "0.10")};
  for (const std::size_t columns : {20, 40, 60}) {
    const std::string text = brief_table(records, columns).to_text();
    CHECK(contains(text, "correct"));
    CHECK((text.find("held back by") != std::string::npos) == (columns == 60));
    for (const std::string& line : split(text, '\n'))
      CHECK(replace_all(line, "×", "x").size() <= columns);
  }
}
