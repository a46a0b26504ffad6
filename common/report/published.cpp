// This file builds the benchmarks of docs/benchmarks into the program.

#include "common/report/published.hpp"

#include <algorithm>

namespace course {

const Records& published_figures() {
  // CMake writes each CSV file into published.inc as a string, so the program reads no file at run
  // time.
  const std::vector<std::string_view> files = {
#include "published.inc"
  };
  static const Records all = [&] {
    Records records;
    for (const std::string_view csv : files)
      std::ranges::move(records_from_csv(csv), std::back_inserter(records));
    return records;
  }();
  return all;
}

Records published_figures(std::string_view chapter, std::string_view problem) {
  Records figures = of_problem(published_figures(), problem);
  std::erase_if(figures, [&](const Record& figure) { return figure.chapter != chapter; });
  return figures;
}

}  // namespace course
