#pragma once

// This file defines a kind of exercise. A kind gives the signature of the function that the learner
// writes, and the problems that the function must solve. The key `problem =` of an exercise names
// its kind. Each kind is one file, kinds/NAME.cpp, beside the exercises that use it.
// docs/instructors.md has an example.

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "common/files/picture/image.hpp"
#include "common/harness/step.hpp"

namespace course {

struct Kind {
  struct Signature {
    // These are the parameters of the learner's host function, as source code.
    std::string parameters;
    // This takes the address of a pointer to that function, and returns a Call that calls it.
    Call (*bind)(void* function);
  };
  struct Sizes {
    Shape budget;  // The budgets are checked at this size.
    Shape timed_on_cpu = budget, timed_on_gpu = timed_on_cpu;
  };
  // Such a function runs the step on a picture. It returns nothing if the step's result is wrong.
  using OnPicture = std::optional<Image>(Image, const Step&, const std::string& subject);

  Signature signature;
  // An answer must solve all of these problems. The first is also used for the budgets and for the
  // time.
  std::vector<std::shared_ptr<const Problem>> problems;
  // If this is true, each of the larger ragged sizes is run with only one of the problems, which
  // saves time. A ragged size is one that does not fill whole tiles.
  bool take_turns = false;
  Sizes sizes;
  WorkspaceSize workspace = {};     // The learner's function gets this much scratch memory.
  OnPicture* on_picture = nullptr;  // The option --picture calls this function.
  // This is true if the function moves whole pixels. A right answer is then also run on the test
  // card, a built-in picture.
  bool moves_pixels = false;
  Arithmetic arithmetic = Arithmetic::kFp32;
  // A real GPU must meet these requirements. If it does not, only the simulator grades the answer.
  std::vector<Requirement> needs = {};
  // A challenge's ladder shows this step, which calls NVIDIA's library.
  std::optional<Step> library = {};
  std::string picture_suffix = "output";  // With this, cat.jpg gives cat_output.png.
};

// each_of() returns one problem of type P for each form. A form is the argument of P's constructor.
template <class P, class Form>
std::vector<std::shared_ptr<const Problem>> each_of(const std::vector<Form>& forms) {
  std::vector<std::shared_ptr<const Problem>> problems;
  problems.reserve(forms.size());
  for (const Form& form : forms) problems.push_back(std::make_shared<P>(form));
  return problems;
}

}  // namespace course

// This macro starts the function that returns a kind. `name` must be the name of the file too.
#define COURSE_KIND(name)                                  \
  static course::Kind make_##name();                       \
  extern "C" const auto course_kind_##name = &make_##name; \
  static course::Kind make_##name()

// This macro makes a Signature from `bind` and the parameters of the learner's function. `bind`
// takes a pointer to that function, and returns a Call.
#define COURSE_SIGNATURE(bind, ...)                                                         \
  course::Kind::Signature {                                                                 \
#__VA_ARGS__,                                                                           \
        [](void* function) { return bind(*static_cast<void (**)(__VA_ARGS__)>(function)); } \
  }
