# A library for each folder, in the order of docs/architecture.md: each uses only those before it.

if(COURSE_BACKEND STREQUAL "gpu" AND NOT COURSE_PROGRAMS) # The libraries need only headers from here.
  return()
endif()

course_folder(course_support support LINK fmt::fmt course_threads)
course_cold(course_support BUT support/strided.cpp)
target_precompile_headers(course_support PRIVATE ${COURSE_USUAL_HEADERS})
course_folder(course_lexer source LINK course_support) # It is not cold, since each grade lexes all the steps.
add_subdirectory(simulator)
if(NOT COURSE_PROGRAMS)
  return()
endif()

course_library(course_device device/device.cpp device/timing.cpp LINK course_support course_cuda
               $<TARGET_NAME_IF_EXISTS:CUDA::cublas> $<TARGET_NAME_IF_EXISTS:CUDA::cublasLt>)
if(COURSE_BACKEND STREQUAL "gpu")
  course_add_sources(course_device device/probe.cu)
endif()

course_folder(course_files files LINK course_support ZLIB::ZLIB)
course_folder(course_pictures files/picture LINK course_support PNG::PNG JPEG::JPEG GIF::GIF ZLIB::ZLIB)
target_include_directories(course_pictures SYSTEM PRIVATE "${STB_INCLUDE_DIR}")
set_source_files_properties(files/picture/stb.cpp PROPERTIES COMPILE_OPTIONS -w SKIP_UNITY_BUILD_INCLUSION ON)

# These stand alone, for the programs that read exercises and word grades, but run no step.
course_library(course_project harness/project.cpp harness/verdict.cpp LINK course_support)
target_compile_definitions(course_project PRIVATE COURSE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
course_glob(sources harness/*.cpp)
list(FILTER sources EXCLUDE REGEX "/(project|verdict)\\.cpp$")
course_library(course_harness ${sources} LINK course_device course_reports course_lexer course_project)

course_folder(course_results report LINK course_harness)
course_glob(benchmarks "${PROJECT_SOURCE_DIR}/docs/benchmarks/*.csv")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${benchmarks})
foreach(file IN LISTS benchmarks)
  file(READ "${file}" csv)
  string(APPEND published "R\"csv(${csv})csv\",\n")
endforeach()
file(CONFIGURE OUTPUT published.inc CONTENT "@published@" @ONLY)
target_include_directories(course_results PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")

course_folder(course_runner runner LINK course_results)
target_link_libraries(course_runner PRIVATE CLI11::CLI11)
course_cold(course_device course_files course_project course_harness course_results course_runner
            BUT harness/accuracy.cpp harness/random.cpp)

add_subdirectory(calibrate)
add_subdirectory(grader) # First, because the examiner lends each operation to exercises' kinds.
file(GLOB operations CONFIGURE_DEPENDS operations/*)
foreach(operation IN LISTS operations)
  add_subdirectory("${operation}")
endforeach()

if(NOT COURSE_TESTS)
  return()
endif()

add_subdirectory(python)

course_folder(course_testing testing LINK course_grader course_files course_pictures doctest::doctest)
course_cold(course_testing)
set_target_properties(course_testing PROPERTIES UNITY_BUILD OFF) # One file holds doctest itself.
target_compile_definitions(course_testing PRIVATE COURSE_BINARY_DIR="${PROJECT_BINARY_DIR}")
course_tests(common LINK operation::convolution operation::gemm operation::transpose)

if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  course_program(course-fuzz tests/fuzz/main.cpp tests/parsers.cpp LINK operation::convolution operation::gemm)
  set_target_properties(course-fuzz PROPERTIES EXCLUDE_FROM_ALL ON LINK_OPTIONS -fsanitize=fuzzer)
endif()
