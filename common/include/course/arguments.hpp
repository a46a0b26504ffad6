#pragma once

// The calls of all the libraries use these types.

#include <cstddef>
#include <stdexcept>
#include <string>

namespace course {

// A workspace is scratch memory that the caller owns, so that a call never has to allocate.
struct Workspace {
  void* data = nullptr;
  std::size_t bytes = 0;
};

class BadArgument : public std::invalid_argument {
 public:
  BadArgument(const std::string& name, const std::string& problem)
      : std::invalid_argument("argument " + name + " " + problem), name(name) {}

  std::string name;
};

}  // namespace course
