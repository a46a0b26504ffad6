add_chapter(LIBRARY course_cpu_gemm LIBRARY_LINK course_threads LINK operation::gemm)
if(COURSE_PROGRAMS)
  set_target_properties(01_cpu_gemm PROPERTIES COURSE_NO_KERNELS ON)
endif()
target_compile_options(course_cpu_gemm PRIVATE -ffp-contract=fast) # a * b + c as one instruction.
if(NOT OpenMP_CXX_FOUND) # Only a #pragma reads the number of threads.
  target_compile_options(course_cpu_gemm PRIVATE -Wno-unused-parameter)
endif()
