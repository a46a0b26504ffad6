#pragma once

// The tests of every chapter share these helpers.

#include <doctest/doctest.h>

#include <filesystem>
#include <set>
#include <string>
#include <string_view>

#include "common/support/files.hpp"
#include "common/support/process.hpp"
#include "common/support/temporary.hpp"

namespace course::testing {

std::filesystem::path in_source(const std::filesystem::path& relative);

// program() returns the path of a program in the build's bin/. run() starts that program and
// collects its output.
std::string program(const std::string& name);
Finished run(const std::string& name, Command arguments = {});

// A test calls this function if it cannot be done on this machine. The test's whole file then
// counts as skipped, so give such a test a file of its own.
void skip(std::string_view reason);

// This function returns the path of third-party test data, in the folder that COURSE_TEST_DATA
// names. If the data is missing, it calls skip() and returns an empty path.
std::filesystem::path outside_data(const std::filesystem::path& relative);

// Some tests expect exactly the instructions or registers that nvcc 13.0 makes, such as those that
// compare with figures from a GPU. With another version, or in the gpu build, this function calls
// skip() and returns false.
bool has_nvcc_13_0();

// CHECK(contains(text, part)) shows the text when it fails.
struct Contains {
  std::string text, part;
  explicit operator bool() const { return text.find(part) != std::string::npos; }
};
inline Contains contains(std::string text, std::string part) {
  return {std::move(text), std::move(part)};
}
doctest::String toString(const Contains& search);

// This function checks that a program exited with status 2, and printed one line that mentions
// `cause`.
void check_refusal(const Finished& finished, const std::string& cause);

// This function checks that every step of a chapter is right, with no finding, on every ragged
// shape. There must be `least` runs or more.
void check_ragged_shapes(const std::string& chapter, std::size_t least = 50);

// This function does the same for tables that run only when they are named.
void check_ragged_tables(const std::string& chapter, const std::vector<std::string>& tables);

// This function checks that every step of a chapter multiplies the lessons' worked example, given
// as .npy files.
void check_worked_product(const std::string& chapter, const std::set<std::string>& except = {});

}  // namespace course::testing
