#pragma once

// This file finds the pointers among the parameters of the learner's function. The grader uses them
// to name the arrays in its messages, and to tell the inputs from the output.

#include <string>
#include <vector>

namespace course {

struct PointerParameter {
  std::string name;
  bool is_const, is_void;  // These describe the type that the pointer points to.
};

// pointer_parameters() returns the pointers in a list of parameters, which is source code such as
// "const float* in, int n".
std::vector<PointerParameter> pointer_parameters(const std::string& parameters);

}  // namespace course
