#pragma once

#include <cstdint>
#include <functional>
#include <map>

#include "common/simulator/compiler/listing.hpp"
#include "common/simulator/report/report.hpp"

namespace course::sim {

struct KernelCall;

// While a Recording exists, launches are traced and what they reveal is collected in its report.
// Without one, kernels just run, several times faster. Only one may exist at a time.
class Recording {
 public:
  static constexpr std::uint64_t kDefaultLoopLimit = 100'000'000;

  // What is done with a launch.
  enum Mode {
    kCheck,         // Every block is traced.
    kProfile,       // And counted more closely: from the compiled code, if there is any.
    kEstimate,      // Its time is estimated. Of a large launch, only a few blocks are traced.
    kOnlyEstimate,  // Nobody wants its results or its findings.
    kRehearse,      // It is only held to the device's limits.
    kReplay,        // The compiled code runs in the source's place, if it can.
    kSpotCheck,     // It runs whole. If it is large or often repeated, only a part is traced.
  };

  using Use = std::function<void(const KernelCall&)>;

  struct Options {
    // A block is taken to be stuck after so many trips round its threads' loops, or accesses.
    std::uint64_t loop_limit = kDefaultLoopLimit, access_limit = UINT64_MAX;
    Mode mode = kCheck;
    bool models_host_cache = false;
    const Gpu* gpu = &gpu_named();
    // What nvcc made of a .cu file, for that GPU. Null if it made nothing.
    std::function<const Listing*(const char* unit)> listing_of = {};
    std::function<void(const LaunchCounters&)> after_launch = {};
    // For kSpotCheck: hands over the same call of optimised code, if there is any.
    std::function<void(const KernelCall&, const Use&)> with_optimised = {};
  };

  Recording();
  explicit Recording(Options options);
  ~Recording();
  Recording(const Recording&) = delete;
  Recording& operator=(const Recording&) = delete;

  static Recording* current() { return current_; }

  const Options options;
  Report report;

  // What spot checks have learnt of a kernel.
  struct History {
    std::uint64_t launches = 0;
    double effort = 0, latest_effort = 0;  // Spent on tracing it.
    double whole_launch = 0;               // The effort that all of a launch would take.
    bool is_optimised = false, has_printed = false, reads_clock = false;
    bool polls = false;  // Optimised, a thread that spins on a flag would never give way.
  };

  // So that a program of many launches still takes only seconds.
  struct Thrift {
    std::map<std::string, std::size_t>
        same_as;                              // From a kernel and its arguments, into the report.
    std::map<std::string, int> estimates_of;  // A kernel.
    std::map<std::string, History> histories;
    double effort_on_results = 0;
  } thrift;

 private:
  static inline Recording* current_ = nullptr;
};

}  // namespace course::sim
