#pragma once

// This file converts a Request, an ExaminerState or LargeSizes to bytes and back. The grader and
// the examiner are separate processes, and they pass these bytes in files.

#include <string>

namespace course {

template <class Message>
std::string encode(const Message& message);

template <class Message>
Message decode(const std::string& bytes);

}  // namespace course
