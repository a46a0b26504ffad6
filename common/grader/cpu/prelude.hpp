#pragma once

// This file is included before every CPU answer. It has the parts of C's library that nvcc gives a
// kernel without an #include, so that printf and sqrt work in both.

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
