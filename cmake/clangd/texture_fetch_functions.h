// CUDA 12 has dropped this header, but older versions of clang still include it.
