# A CPU answer may use all that this processor has. A variable that it does not set is absurd.
include(CheckCXXCompilerFlag)
set(cpu_flags -Wuninitialized)
foreach(flag -march=native -ftrivial-auto-var-init=pattern)
  string(MAKE_C_IDENTIFIER "COURSE_HAS${flag}" is_known)
  check_cxx_compiler_flag(${flag} ${is_known})
  if(${is_known})
    list(APPEND cpu_flags ${flag})
  endif()
endforeach()

set(sanitizer libasan.so)
if(CMAKE_CXX_COMPILER_ID MATCHES "Clang")
  set(sanitizer libclang_rt.asan-${CMAKE_SYSTEM_PROCESSOR}.so)
endif()
execute_process(COMMAND "${CMAKE_CXX_COMPILER}" -print-file-name=${sanitizer} OUTPUT_VARIABLE sanitizer
                OUTPUT_STRIP_TRAILING_WHITESPACE)
if(NOT IS_ABSOLUTE "${sanitizer}")
  set(sanitizer "")
endif()

course_library(course_grader blame.cpp budget.cpp catalogue.cpp exercise.cpp grade.cpp ladder.cpp marks.cpp my_work.cpp
               plugin.cpp settings.cpp LINK course_harness ${CMAKE_DL_LIBS})
course_cold(course_grader)
target_compile_definitions(course_grader PRIVATE COURSE_SANITIZER_LIBRARY="${sanitizer}" COURSE_CXX="${CMAKE_CXX_COMPILER}")

# The examiner loads a learner's code, and lends it the simulator. Whatever that code does, it does
# to this process, and not to the one that gives the grade. Chapters add their kinds to it.
course_program(course-examiner examiner.cpp estimates.cpp examination.cpp limits.cpp placement.cpp trials.cpp
               LINK course_grader course_results course_pictures)
course_lend(course_support course_harness)
if(COURSE_BACKEND STREQUAL "sim")
  target_sources(course-examiner PRIVATE sanitizer.cpp)
  set(FAST ${cpu_flags} -O3)
  set(SANITIZED ${cpu_flags} -O1 -gdwarf-4 -fno-inline -fsanitize=address)
  set(TRACED ${cpu_flags})
  foreach(build FAST SANITIZED TRACED)
    list(JOIN ${build} " " flags)
    target_compile_definitions(course_grader PRIVATE COURSE_${build}_CPU_FLAGS="${flags}")
  endforeach()
  course_lend(course_simulator)
else()
  target_compile_definitions(course_grader PRIVATE COURSE_CUDA_COMPILER="${CMAKE_CUDA_COMPILER}"
                             COURSE_PTX_ARCHITECTURE="${ptx_architecture}")
endif()

course_program(course-exercises main.cpp check.cpp hand_ins.cpp help.cpp mark.cpp mark_book.cpp tries.cpp
               LINK course_grader CLI11::CLI11)
add_dependencies(course-exercises course-examiner)

if(COURSE_BACKEND STREQUAL "sim")
  course_tests(grader RUNS course-exercises course-sim 03_tiled_shared)
endif()
