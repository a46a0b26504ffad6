#pragma once

// For the programs here that check themselves.

#include <cstdio>

inline int failures = 0;
#define EXPECT(condition) \
  if (!(condition)) failures += std::printf("line %d: %s\n", __LINE__, #condition) > 0
