// This file compares an answer's arithmetic and memory traffic with what its problem needs. It also
// works out which kernels the learner wrote, so that only those get advice.

#include "common/grader/advice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "common/harness/project.hpp"
#include "common/source/canonical.hpp"
#include "common/support/files.hpp"
#include "common/support/text.hpp"

namespace course {
namespace {

namespace fs = std::filesystem;

// An answer gets advice only if it does at least this many times the work that is needed.
constexpr double kExcessFactor = 1.6;

bool uses_tensor_cores(const sim::LaunchCounters& launch) {
  const std::vector<sim::Floor>& floors = launch.estimate.value().floors;
  return std::ranges::count(floors, sim::Limiter::kTensorCores, &sim::Floor::limiter) > 0;
}

double sum_over_launches(const sim::Report& report, double sim::Estimate::*amount) {
  double sum = 0;
  for (const sim::LaunchCounters& launch : report.launches) sum += launch.estimate.value().*amount;
  return sum;
}

std::optional<OverallAdvice> excess_arithmetic(const sim::Report& report, double needed) {
  // Good kernels also do a little more than is needed, at the edges of their tiles.
  constexpr double kUnavoidable = 1.2;
  const double times = sum_over_launches(report, &sim::Estimate::flops) / needed;
  if (times < kExcessFactor) return std::nullopt;
  return OverallAdvice{
      fmt::format("It does {} times the arithmetic that the problem needs. Leave out work whose "
                  "result is thrown away, such as tiles that a mask hides. If all lanes of a warp "
                  "work out the same value, give each lane a value of its own.",
                  sim::two_digits(times)),
      report.estimated_ms() * kUnavoidable / times};
}

std::optional<OverallAdvice> traffic_between_launches(const sim::Report& report, double needed) {
  const double moved = sum_over_launches(report, &sim::Estimate::dram_bytes);
  // These bytes are stored by one launch, and are assumed to be loaded by the next.
  double handed_on = 0;
  for (std::size_t i = 0; i + 1 < report.launches.size(); ++i)
    handed_on +=
        static_cast<double>(total(report.launches[i], sim::Operation::kGlobalStore).needed);
  const double left = std::max(needed, moved - 2 * handed_on);
  if (moved < kExcessFactor * left || handed_on == 0) return std::nullopt;

  // Only a launch that is limited by DRAM would become faster.
  double ms = 0;
  for (const sim::LaunchCounters& launch : report.launches) {
    const sim::Estimate& estimate = launch.estimate.value();
    ms += estimate.ms * (estimate.floors.front().limiter == sim::Limiter::kDram ? left / moved : 1);
  }
  // Below this speed-up, tuning a single launch is likely to gain more.
  constexpr double kLeastGain = 1.2;
  if (kLeastGain * ms > report.estimated_ms()) return std::nullopt;
  return OverallAdvice{
      fmt::format("Its {} launches move {} times the bytes of the input and the output, since each "
                  "stores what the next one loads. Join them into one kernel.",
                  report.launches.size(), sim::two_digits(moved / needed)),
      ms};
}

// A kernel's author is judged by the source lines that the kernel runs. If the lines have several
// authors, the later value in this list wins.
enum class Author { kCourse, kStarter, kLearner };

// This class finds the author of each launch, by comparing the launch's lines with the starter.
class Authorship {
 public:
  Authorship(const Exercise& exercise, const fs::path& answer)
      : starter_(without_layout(read_file(exercise.starter))),
        answer_(fs::weakly_canonical(answer)) {}

  Author of(const sim::LaunchCounters& launch) {
    Author author = Author::kCourse;
    for (const sim::LineSteps& line : launch.steps) author = std::max(author, of(line.where));
    return author;
  }

 private:
  Author of(const sim::SourceLine& where) {
    const auto [file, is_new] = lines_.try_emplace(where.file);
    if (is_new && is_learners_file(where.file)) file->second = split(read_file(where.file), '\n');
    if (where.line < 1 || where.line > std::ssize(file->second)) return Author::kCourse;
    // Spacing and comments are ignored, so a starter's line is recognised after reformatting.
    const std::string code = without_layout(file->second[where.line - 1]);
    return starter_.find(code) == std::string::npos ? Author::kLearner : Author::kStarter;
  }

  // The answer's own headers lie beside it, or outside the course.
  bool is_learners_file(const fs::path& name) const {
    std::error_code absent;
    const fs::path file = fs::canonical(name, absent);
    if (absent) return false;
    const fs::path in_course = file.lexically_relative(fs::weakly_canonical(course_folder()));
    return file.parent_path() == answer_.parent_path() || *in_course.begin() == "..";
  }

  std::string starter_;
  fs::path answer_;
  // This maps a file's name to its lines. The entry is empty for a file of the course.
  std::map<std::string, std::vector<std::string>> lines_;
};

}  // namespace

std::optional<OverallAdvice> advise_overall(const sim::Report& report, const Problem& problem,
                                            const Shape& size) {
  const Extents arrays = problem.extents(size);
  if (problem.rate_unit() == "GFLOP/s") {
    const bool is_narrow = arrays.inputs.front().element_bytes < static_cast<int>(sizeof(float));
    const bool has_tensor_cores = std::ranges::any_of(report.launches, uses_tensor_cores);
    if (is_narrow && !has_tensor_cores) {
      return OverallAdvice{
          "It leaves the tensor cores idle, though they multiply such narrow numbers many times as "
          "fast as the other units do. Let them do the multiplying, through wmma or mma."};
    }
    // An answer that uses tensor cores on floats needs each product several times, to reach a
    // float's accuracy. That extra arithmetic gets no advice.
    const std::optional<OverallAdvice> advice = excess_arithmetic(report, problem.work(size));
    if (advice && is_narrow == has_tensor_cores) return advice;
  }
  return traffic_between_launches(report, arrays.bytes());
}

// The launches that keep their advice are normally the learner's. But an answer may change only a
// tile's size or a launch's shape, and no line of a kernel. Then the starter's kernels keep their
// advice, unless the exercise says that they must stay unchanged.
sim::Report keep_advice_for_learner(sim::Report& report, const Exercise& exercise,
                                    const fs::path& answer) {
  Authorship authorship(exercise, answer);
  std::vector<Author> authors;
  Author wanted = Author::kStarter;
  for (const sim::LaunchCounters& launch : report.launches) {
    authors.push_back(exercise.given_kernel.empty() ? authorship.of(launch) : Author::kCourse);
    wanted = std::max(wanted, authors.back());
  }
  sim::Report own;
  for (std::size_t i = 0; i < authors.size(); ++i) {
    sim::LaunchCounters& launch = report.launches[i];
    if (authors[i] == wanted) {
      own.launches.push_back(launch);
    } else if (launch.estimate) {
      launch.estimate->advice.clear();
      launch.estimate->remedies.clear();
    }
  }
  return own;
}

}  // namespace course
