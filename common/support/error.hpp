#pragma once

#include <functional>
#include <stdexcept>
#include <string>

namespace course {

// What every program of the course returns from main.
enum ExitStatus : int { kSuccess = 0, kWrongResult = 1, kBadInput = 2 };

// Something that the user can put right. The message is one line: the cause, then the cure.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

std::string out_of_memory();  // The message, which names the limit.

// From now on, a std::bad_alloc that nothing can catch, as in a kernel, ends with that message.
void explain_fatal_lack_of_memory();

// Runs the body of a main(), turning an exception, or a failed write to stdout, into a line on
// stderr and an exit status.
int report_errors(const std::function<int()>& body);

}  // namespace course
