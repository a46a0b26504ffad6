// These tests check the grade of an answer that ends the examiner early, for example by a crash.

#include "common/testing/exercises.hpp"

using namespace course;
using namespace course::testing;

// This uses the worked CPU transpose, with `code` added at the start of its function.
static Finished starting_with(const std::string& code) {
  return grade_edited("05_transpose", "cpu", "steps/1_cpu_naive.cpp",
                      {{"int cols) {", "int cols) { " + code}});
}

TEST_CASE("whatever ends the learner's code is a failed grade, with its reason") {
  check_mistake(starting_with("exit(0);"), "the program was ended, with status 0, at size 1x1");
  check_mistake(starting_with("if (rows == 37) exit(2);"), "with status 2, at size 37x1");
  check_mistake(starting_with("abort();"), "it crashed");
  check_mistake(starting_with("throw 1;"), "it crashed");
  check_mistake(starting_with("for (volatile bool forever = true; forever;) {}"), "endless loop");
  check_mistake(starting_with("while (puts(\"here\")) {}"), "it printed megabytes");
  check_mistake(
      grade_edited("05_transpose", "tiled", "steps/5_tiled.cu", {{"pass += kBlockY", "pass += 0"}}),
      "endless loop");
}

TEST_CASE("a file that does not build says why") {
  check_mistake(starting_with("oops;"), "answer.cpp:6:");
  check_mistake(
      grade_edited("05_transpose", "cpu", "steps/1_cpu_naive.cpp", {{"int cols", "long cols"}}),
      "void transpose_cpu(const float* in, float* out, int rows, int cols)");
  check_mistake(starting_with("void helper(); helper();"), "declared but not defined");
}

TEST_CASE("host code must free what it allocates") {
  check_mistake(grade_edited("02_naive_gpu", "host", "exercises/solutions/host.cu",
                             {{"check(cudaFree(device_b));", ""}}),
                "were not freed");
}
