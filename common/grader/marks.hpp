#pragma once

// What the grader and the examiner tell each other, through two files in a folder that they share.

#include <sys/types.h>

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace course {

struct Request {
  std::filesystem::path description, source;
  std::uint64_t seed = 1;
  // No picture without the second. Without the first, the test card, if the kind shows it.
  std::filesystem::path picture_in = {}, picture_out = {};
  bool sanitized = false;               // For CPU code: only look for bad accesses.
  std::string size = {}, gpu = "h100";  // For its speed.
  bool profile = false;
  std::filesystem::path report = {};
  bool confined = true;  // Whether it may write only in its scratch folder, if the system allows.

  void save(const std::filesystem::path& folder) const;
  static Request load(const std::filesystem::path& folder);
};

enum class Topic { kBuilds, kRight, kSafe, kEfficient, kEstimate, kGpu, kTime, kMedal, kPicture };
std::string_view to_string(Topic topic);

struct Mark {
  enum Value { kYes, kNo, kAdvice };

  Topic topic;
  Value value;
  std::string summary;
  std::string detail = {};
};

// What was measured, by name: each budget's counter, and these.
using Figures = std::map<std::string, std::string>;
inline constexpr const char *kEstimatedMs = "estimated_ms", *kEstimatedFor = "estimated_for";
inline constexpr const char *kEstimatedLadder = "estimated_ladder",
                            *kMeasuredLadder = "measured_ladder";
inline constexpr const char *kMedal = "medal", *kWhyNoMedal = "why_no_medal";

std::string called_with(const std::string& arguments);  // The last line of a failure's detail.

// The examiner saves it after every entry, because the code under examination may end the examiner
// at any moment.
class MarkSheet {
 public:
  enum class State {
    kPreparing,  // None of the learner's code has run yet.
    kBusy,       // If the examiner has ended, it ended in the learner's code.
    kAdvising,   // The same, but the grade is known already.
    kFinished,
    kRefused,  // The fault is in the request.
  };

  explicit MarkSheet(const std::filesystem::path& folder);
  void load();

  void add(Mark mark);
  void add_figure(const std::string& name, const std::string& value);  // After any of that name.
  void enter(State state, std::string remark = {});

  // The learner's code prints into the examiner's output, at every size. If it fails, only what it
  // printed at the first size that fails is of use. keep_printed() marks the size that just ran.
  void keep_printed();
  std::string printed(const std::string& output) const;

  const std::vector<Mark>& marks() const { return marks_; }
  const Figures& figures() const { return figures_; }
  State state() const { return state_; }
  const std::string& remark() const { return remark_; }  // "at size 3x2", or why it refused.
  bool passed() const;

 private:
  void save() const;

  std::filesystem::path file_;
  pid_t owner_;
  std::vector<Mark> marks_;
  Figures figures_;
  State state_ = State::kPreparing;
  std::string remark_;
  std::int64_t printed_from_ = 0, printed_to_ = -1;  // -1 until a size has failed.
};

}  // namespace course
