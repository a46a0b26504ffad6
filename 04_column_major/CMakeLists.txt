add_chapter(LIBRARY course_gemm LIBRARY_LINK course_cpu_gemm course_cuda
            LINK operation::gemm FOLDERS tensor_cores/steps COLD_FOLDERS tensor_cores)
if(COURSE_PROGRAMS)
  course_for_hopper(04_column_major_steps tensor_cores/steps/hopper LINK course_gemm)
  target_link_libraries(course-examiner PRIVATE course_gemm) # It says which tensor cores there are.
  course_offer(course_gemm course_cpu_gemm)
endif()

if(NOT COURSE_TESTS)
  return()
endif()

if(COURSE_BACKEND STREQUAL "sim")
  add_dependencies(04_column_major_tests course-exec) # It builds the lessons' mistakes.
  course_add_sources(04_column_major_tests NO_DEBUG_PTX tests/answers.cu)
endif()

# Netlib's tester is a Fortran program that calls sgemm_. This library, preloaded, answers it.
add_library(course_sgemm_adapter MODULE tests/netlib/sgemm_adapter.cpp)
target_link_libraries(course_sgemm_adapter PRIVATE course_gemm)
add_dependencies(04_column_major_tests course_sgemm_adapter)
target_compile_definitions(04_column_major_tests PRIVATE
  COURSE_ADAPTER="$<TARGET_FILE:course_sgemm_adapter>"
  COURSE_BLAS_TESTS="/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/blas")
