if(NOT COURSE_TESTS)
  return()
endif()

course_glob(sources generator/*.cpp)
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
course_library(docs_generator ${sources} LINK course_results course_grader)
course_cold(docs_generator)
course_program(course-docs generator/main.cpp LINK docs_generator)
add_test(NAME docs/up_to_date COMMAND course-docs --check WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
set_tests_properties(docs/up_to_date PROPERTIES LABELS quick)

course_tests(docs LINK docs_generator RUNS course-exercises course-examiner ${chapters})
if(TARGET course-sim)
  add_dependencies(docs_tests course-sim)
endif()
target_compile_definitions(docs_tests PRIVATE COURSE_CMAKE="${CMAKE_COMMAND}" COURSE_CXX="${CMAKE_CXX_COMPILER}"
                                              COURSE_GENERATOR="${CMAKE_GENERATOR}"
                                              COURSE_BINARY_DIR="${PROJECT_BINARY_DIR}")

# The grader and the tests build these as they run. Here, the compiler's warnings and lint see them.
course_library(docs_examples instructor/03_tiled_shared/kinds/sum.cpp released/program/main.cpp LINK course_convolution)
course_cold(docs_examples)
