#pragma once

#include "common/support/table.hpp"
#include "common/testing/testing.hpp"

namespace course::testing {

// The six that Nsight Compute has too.
inline Table counters_of(const std::filesystem::path& source) {
  const TemporaryFolder folder;
  const Finished finished = run("course-sim", {source, "--csv", folder / "counters.csv"});
  REQUIRE_MESSAGE(finished.status == 0, finished.output);
  Table table = Table::from_csv(read_file(folder / "counters.csv"));
  table.header.resize(7);
  for (Table::Row& row : table.rows) row.resize(7);
  return table;
}

}  // namespace course::testing
