#pragma once

// The environment variables by which course-sim passes its options to the program that it built.

namespace course::sim::session {

constexpr const char* kMode = "COURSE_SIM_MODE";  // A Recording's. Without one, nothing is traced.
constexpr const char* kLoopLimit = "COURSE_SIM_LOOP_LIMIT";
constexpr const char* kProfile = "COURSE_SIM_PROFILE";
constexpr const char* kCsv = "COURSE_SIM_CSV";
constexpr const char* kDraw = "COURSE_SIM_DRAW";
constexpr const char* kLine = "COURSE_SIM_LINE";
constexpr const char* kReport = "COURSE_SIM_REPORT";
constexpr const char* kGpu = "COURSE_SIM_GPU";
constexpr const char* kListing = "COURSE_SIM_LISTING";  // The file that has it.
constexpr const char* kTwin =
    "COURSE_SIM_TWIN";  // The command that builds it, a word on each line.
constexpr const char* kSource = "COURSE_SIM_SOURCE";

}  // namespace course::sim::session
