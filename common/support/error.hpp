#pragma once

// This file defines how every program of the course reports an error, and which status it exits
// with.

#include <functional>
#include <stdexcept>
#include <string>

namespace course {

// Every program of the course returns one of these from main().
enum ExitStatus : int { kSuccess = 0, kWrongResult = 1, kBadInput = 2 };

// An InputError is one that the user can correct. Its message is one line: the cause, and then what
// to do.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

std::string out_of_memory();  // This function returns the message, which names the limit.

// Some places cannot catch a std::bad_alloc, such as the inside of a kernel. After this call, the
// program prints out_of_memory() in that case, and exits.
void explain_fatal_lack_of_memory();

// This function runs the body of a main(). It turns an exception, or a failed write to stdout, into
// a line on stderr and an exit status.
int report_errors(const std::function<int()>& body);

}  // namespace course
