# This file builds the grader's programs: course-help, course-exercises, course-mark and the two
# examiners. grade.hpp explains how they work together.
#
# A CPU answer may use every instruction that this processor has. The compiler fills each unset
# variable with a pattern, so that an answer which reads such a variable gives a wrong result.
include(CheckCXXCompilerFlag)
set(cpu_flags -std=c++20 -fPIC -fvisibility=hidden -fno-strict-aliasing -Wno-unknown-pragmas -Wuninitialized)
foreach(flag -march=native -ftrivial-auto-var-init=pattern)
  string(MAKE_C_IDENTIFIER "COURSE_HAS${flag}" is_known)
  check_cxx_compiler_flag(${flag} ${is_known})
  if(${is_known})
    list(APPEND cpu_flags ${flag})
  endif()
endforeach()

set(sanitizer libasan.so)
set(calls_at_each_access --param=asan-instrumentation-with-call-threshold=0 --param=asan-stack=0 --param=asan-globals=0)
if(CMAKE_CXX_COMPILER_ID MATCHES "Clang")
  set(sanitizer libclang_rt.asan-${CMAKE_SYSTEM_PROCESSOR}.so)
  set(calls_at_each_access "-mllvm -asan-instrumentation-with-call-threshold=0 -mllvm -asan-stack=0 -mllvm -asan-globals=0")
  list(APPEND cpu_flags -ferror-limit=3)
else()
  list(APPEND cpu_flags -fmax-errors=3)
endif()
execute_process(COMMAND "${CMAKE_CXX_COMPILER}" -print-file-name=${sanitizer} OUTPUT_VARIABLE sanitizer
                OUTPUT_STRIP_TRAILING_WHITESPACE)
if(NOT IS_ABSOLUTE "${sanitizer}")
  set(sanitizer "")
endif()

# A learner's first commands build only the first few of these targets, so each is kept small.

course_library(course_catalogue budget.cpp catalogue.cpp exercise.cpp my_work.cpp settings.cpp
               LINK course_project course_reports)
course_library(course_commands help.cpp options.cpp LINK course_catalogue CLI11::CLI11)
course_program(course-help help_main.cpp LINK course_commands)

course_library(course_grading blame.cpp confinement.cpp encoding.cpp examine.cpp excerpt_text.cpp grade.cpp
               grade_text.cpp scratch_paths.cpp ladder.cpp results.cpp same_as.cpp examiner_state.cpp wording.cpp
               LINK course_catalogue course_lexer nlohmann_json::nlohmann_json)
# The slow file encoding.cpp is compiled by itself, in parallel with the other files.
set_source_files_properties(encoding.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_compile_definitions(course_grading PRIVATE COURSE_SANITIZER_LIBRARY="${sanitizer}")
course_program(course-exercises main.cpp check.cpp rerun.cpp tries.cpp waiting.cpp LINK course_commands course_grading)

# These two build and load an answer. They stand alone, because chapter 08 needs no more of the grader.
course_library(course_plugin plugin.cpp LINK course_catalogue course_harness ${CMAKE_DL_LIBS})
target_compile_definitions(course_plugin PRIVATE COURSE_CXX="${CMAKE_CXX_COMPILER}")
course_library(course_kernel_compiler kernel_compiler.cpp LINK course_plugin)

# The examiner loads a learner's code as a shared library, and exports the simulator's functions to
# it. If that code crashes, only the examiner ends, and the grader can still give a grade. The
# chapters add their kinds to the examiner.
course_glob(rules rules/*.cpp)
course_library(course_examination cases.cpp cpu/answer_lines.cpp cpu/cache_model.cpp cpu/store_watcher.cpp
               efficiency.cpp examination.cpp examiner_process.cpp limits.cpp own_work.cpp placement.cpp
               signature.cpp sizes.cpp timing.cpp case_list.cpp writers.cpp ${rules}
               LINK course_grading course_plugin)
target_compile_definitions(course_examination PRIVATE COURSE_CXX="${CMAKE_CXX_COMPILER}")
course_library(course_grader advice.cpp LINK course_examination course_kernel_compiler)
course_program(course-examiner examiner.cpp picture.cpp LINK course_grader course_results course_pictures)
course_lend(course_support course_harness)
course_cold(course_catalogue course_commands course_grading course_plugin course_kernel_compiler course_examination
            course_grader)

if(COURSE_BACKEND STREQUAL "gpu")
  course_add_sources(course-examiner on_gpu.cpp)
  target_compile_definitions(course_kernel_compiler PRIVATE COURSE_CUDA_COMPILER="${CMAKE_CUDA_COMPILER}"
                             COURSE_PTX_ARCHITECTURE="${ptx_architecture}")
  return()
endif()

course_glob(sources marking/*.cpp)
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
course_library(course_marking ${sources} LINK course_grading LibArchive::LibArchive nlohmann_json::nlohmann_json)
course_program(course-mark marking/main.cpp LINK course_marking course_commands)
course_cold(course_marking)

course_add_sources(course-examiner estimates.cpp inspection.cpp large_sizes.cpp on_simulator.cpp)
course_lend(course_simulator)
target_link_libraries(course_kernel_compiler PUBLIC course_toolchain)

course_add_sources(course_examination cpu/cpu_answer.cpp cpu/sanitizer.cpp)
set(FAST -O3)
set(SANITIZED -O1 -gdwarf-4 -fno-inline -fsanitize=address)
set(COUNTED -O0 -gdwarf-4 -fsanitize=kernel-address ${calls_at_each_access})
foreach(build FAST SANITIZED COUNTED)
  string(JOIN " " flags ${cpu_flags} ${${build}})
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/precompiled/${build}")
  target_compile_definitions(course_examination PRIVATE COURSE_${build}_CPU_FLAGS="${flags}"
                                                        COURSE_${build}_PRELUDE="${folder}")
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU") # The prelude takes longer to compile than most answers.
    file(MAKE_DIRECTORY "${folder}/common/grader/cpu")
    set(prelude "${folder}/common/grader/cpu/prelude.hpp.gch")
    add_custom_command(
      OUTPUT "${prelude}"
      COMMAND "${CMAKE_CXX_COMPILER}" ${cpu_flags} ${${build}} -w -x c++-header
              "${CMAKE_CURRENT_SOURCE_DIR}/cpu/prelude.hpp" -o "${prelude}"
      DEPENDS cpu/prelude.hpp
      COMMENT "Precompiling the prelude of CPU answers (${build})"
      VERBATIM)
    target_sources(course_examination PRIVATE "${prelude}")
  endif()
endforeach()

# A chapter without kernels adds its kinds to this smaller examiner too.
course_program(course-cpu-examiner cpu/main.cpp LINK course_examination)
set_target_properties(course-cpu-examiner PROPERTIES COURSE_NO_KERNELS ON ENABLE_EXPORTS ON)

course_tests(grader LINK course_marking
             RUNS course-exercises course-examiner course-cpu-examiner course-help course-mark course-sim 03_tiled_shared)
# The host code of doublers.cu calls the simulator at each access, as an answer's does.
if(COURSE_TESTS)
  course_compile_for_simulator(grader_tests tests/doublers.cu -Xcompiler=-fsanitize=thread)
endif()
