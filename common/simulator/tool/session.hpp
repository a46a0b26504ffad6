#pragma once

// This file names the environment variables by which `./course sim` and `./course exec` pass their
// options to a program that was built for the simulator. Each variable may be unset.

namespace course::sim::session {

// The value is a Recording::Mode as a number, or kBoundsOnly.
constexpr const char* kMode = "COURSE_SIM_MODE";
constexpr const char* kBoundsOnly = "bounds";
constexpr const char* kLoopLimit = "COURSE_SIM_LOOP_LIMIT";
constexpr const char* kProfile = "COURSE_SIM_PROFILE";
constexpr const char* kCsv = "COURSE_SIM_CSV";
constexpr const char* kDraw = "COURSE_SIM_DRAW";
constexpr const char* kLine = "COURSE_SIM_LINE";
constexpr const char* kReport = "COURSE_SIM_REPORT";
constexpr const char* kShow = "COURSE_SIM_SHOW";  // Each --show is one line of the value.
constexpr const char* kBlock = "COURSE_SIM_BLOCK";
constexpr const char* kThread = "COURSE_SIM_THREAD";
constexpr const char* kVisit = "COURSE_SIM_VISIT";
constexpr const char* kLaunch = "COURSE_SIM_LAUNCH";
constexpr const char* kGpu = "COURSE_SIM_GPU";
constexpr const char* kSource = "COURSE_SIM_SOURCE";  // Only `./course sim` sets this.

}  // namespace course::sim::session
