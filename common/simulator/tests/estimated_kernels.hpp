#pragma once

// Launches some of the kernels in estimated_kernels.cu, which is linked with the tests.

#include "common/device/resources.hpp"
#include "common/simulator/simulator.hpp"
#include "common/support/text.hpp"
#include "common/testing/testing.hpp"

void launch_estimated_kernels(const char* name, float* a, float* b);

namespace course::testing {

// Lines may break anywhere, so the text is searched as one line.
inline Contains contains_words(const std::string& text, const std::string& words) {
  std::vector<std::string> all = split(replace_all(text, "\n", " "), ' ');
  std::erase(all, "");
  return contains(join(all, " "), words);
}

// The place of the line that ends in the comment "// MARK:", as the simulator writes it.
inline std::string marked_line(const std::string& mark,
                               const std::string& file = "estimated_kernels.cu") {
  const std::string text = read_file(in_source("common/simulator/tests") / file);
  const std::size_t at = text.find("// " + mark + ":\n");
  REQUIRE_MESSAGE(at != std::string::npos, mark);
  return file + ':' + std::to_string(split(text.substr(0, at) + '.', '\n').size());
}

class EstimatedKernels {
 public:
  explicit EstimatedKernels(const char* name, const sim::Recording::Options& options = {
                                                  .mode = sim::Recording::kOnlyEstimate}) {
    constexpr std::size_t kCount = 1 << 24;
    DeviceBuffer<float> a(kCount), b(kCount);
    for (float* array : {a.data(), b.data()}) cudaMemset(array, 0, kCount * sizeof(float));
    const sim::Recording recording(options);
    launch_estimated_kernels(name, a.data(), b.data());
    cudaDeviceSynchronize();
    report = recording.report;
    REQUIRE_MESSAGE(!report.launches.empty(), name);
  }

  const sim::Estimate& operator[](std::size_t launch) const {
    return report.launches.at(launch).estimate.value();
  }

  // A cell of the CSV file that `./course sim --csv` would write.
  std::string cell(std::size_t launch, const std::string& column) const {
    return counter_table(report.launches).cell(launch, column);
  }

  // Whether the words are in a launch's estimate or its profile.
  Contains says(const std::string& words) const {
    std::string text;
    for (const sim::LaunchCounters& launch : report.launches)
      text += describe_estimate(launch) + profile(launch);
    return contains_words(text, words);
  }

  sim::Report report;
};

}  // namespace course::testing
