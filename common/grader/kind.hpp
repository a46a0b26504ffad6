#pragma once

// A kind of exercise is what `problem =` in a description names: the function that the learner
// writes, and the problems that it must solve. Each is one file, kinds/NAME.cpp, beside the
// exercises that use it. docs/instructors.md has an example.

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "common/files/picture/image.hpp"
#include "common/harness/step.hpp"

namespace course {

struct Kind {
  struct Signature {
    std::string parameters;        // Of the learner's host function, as source.
    Call (*bind)(void* function);  // Takes the address of a pointer to that function.
  };
  struct Sizes {
    Shape budget;  // Where the counters are read.
    Shape timed_on_cpu = budget, timed_on_gpu = timed_on_cpu;
  };
  // Gives nothing if the step spoilt the picture.
  using OnPicture = std::optional<Image>(Image, const Step&, const std::string& subject);

  Signature signature;
  // All must be solved. The first is also counted and timed.
  std::vector<std::shared_ptr<const Problem>> problems;
  bool take_turns = false;  // Whether they share out the larger ragged sizes, which saves time.
  Sizes sizes;
  WorkspaceSize workspace = {};     // What the learner is given.
  OnPicture* on_picture = nullptr;  // For --picture.
  bool moves_pixels = false;        // Whole ones. A right answer is then shown the test card.
  Arithmetic arithmetic = Arithmetic::kFp32;
  std::vector<Requirement> needs = {};  // Of a GPU. On another, the simulator's grade stands alone.
  std::optional<Step> library = {};     // The vendor's, for a challenge's ladder.
  std::string picture_suffix = "output";  // With this, cat.jpg gives cat_output.png.
};

// A problem for each of several forms.
template <class P, class Form>
std::vector<std::shared_ptr<const Problem>> each_of(const std::vector<Form>& forms) {
  std::vector<std::shared_ptr<const Problem>> problems;
  problems.reserve(forms.size());
  for (const Form& form : forms) problems.push_back(std::make_shared<P>(form));
  return problems;
}

}  // namespace course

// Starts the function that makes the kind of this name, which must also be the file's.
#define COURSE_KIND(name)                                  \
  static course::Kind make_##name();                       \
  extern "C" const auto course_kind_##name = &make_##name; \
  static course::Kind make_##name()

// A function with these parameters, and what turns it into a Call.
#define COURSE_SIGNATURE(bind, ...)                                                         \
  course::Kind::Signature {                                                                 \
#__VA_ARGS__,                                                                           \
        [](void* function) { return bind(*static_cast<void (**)(__VA_ARGS__)>(function)); } \
  }
