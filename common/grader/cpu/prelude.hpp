#pragma once

// What a CPU answer has without an #include. It is what nvcc gives a kernel of C's library, so that
// printf and sqrt work in both.

#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <cstddef>
#include <cstdint>
#include <limits>
#include <new>
#include <utility>
