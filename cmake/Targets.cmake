# This file defines the functions with which the course's CMakeLists.txt files make libraries,
# programs, tests and chapters.

add_library(course_options INTERFACE)
target_include_directories(course_options INTERFACE "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>"
                                                    "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/common/include>")
target_compile_features(course_options INTERFACE cxx_std_20)

set(COURSE_NVCC_WARNINGS -Xcompiler=-Wall,-Wextra,-Wno-unknown-pragmas)
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wno-unknown-pragmas;-fno-semantic-interposition>")
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION MATCHES "^12\\.")
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Wno-restrict>) # g++ 12 wrongly warns about "a" + string.
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU") # With a larger heap, g++ spends less time on collecting garbage.
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:--param=ggc-min-heapsize=400000>)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Wcomma>)
endif()
if(COURSE_WARNINGS_AS_ERRORS)
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Werror>)
  list(APPEND COURSE_NVCC_WARNINGS -Werror=all-warnings)
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:-lineinfo;${COURSE_NVCC_WARNINGS}>")

function(course_glob variable)
  file(GLOB files CONFIGURE_DEPENDS ${ARGN})
  set(${variable} "${files}" PARENT_SCOPE)
endfunction()

# These headers are precompiled, so that each file need not parse them again. Only g++ does that, so
# the build with clang++ still finds a missing #include.
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  set(COURSE_USUAL_HEADERS <algorithm> <array> <cmath> <filesystem> <fmt/format.h> <functional> <map>
                           <memory> <optional> <set> <sstream> <vector>)
endif()

# course_cold(targets... [BUT sources...])
# Cold code takes little of a run's time. This function optimises such targets only lightly, so that they
# build two or three times as fast. The sources after BUT are still fully optimised. The targets share
# course_support's precompiled headers, and so need the same flags.
function(course_cold)
  cmake_parse_arguments(arg "" "" BUT ${ARGN})
  foreach(target IN LISTS arg_UNPARSED_ARGUMENTS)
    target_compile_options(${target} PRIVATE "$<$<AND:$<CONFIG:Release>,$<COMPILE_LANGUAGE:CXX>>:-Og>")
    if(COURSE_USUAL_HEADERS AND NOT target STREQUAL "course_support")
      target_precompile_headers(${target} REUSE_FROM course_support)
      target_link_libraries(${target} PRIVATE course_support)
      target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-fPIC>)
    endif()
  endforeach()
  set_property(SOURCE ${arg_BUT} APPEND PROPERTY COMPILE_OPTIONS -O3)
  set_property(SOURCE ${arg_BUT} PROPERTY SKIP_PRECOMPILE_HEADERS ON) # Otherwise g++ 12 crashes.
endfunction()

# course_library(name sources... [LINK libraries...])
function(course_library name)
  cmake_parse_arguments(arg "" "" LINK ${ARGN})
  add_library(${name} STATIC)
  course_add_sources(${name} ${arg_UNPARSED_ARGUMENTS})
  target_link_libraries(${name} PUBLIC course_options ${arg_LINK})
endfunction()

# course_folder(name folders... [LINK libraries...])
# This function makes a library from all the .cpp and .cu files in the folders.
function(course_folder name)
  cmake_parse_arguments(arg "" "" LINK ${ARGN})
  set(files "")
  foreach(folder IN LISTS arg_UNPARSED_ARGUMENTS)
    course_glob(found ${folder}/*.cpp ${folder}/*.cu)
    list(APPEND files ${found})
  endforeach()
  course_library(${name} ${files} LINK ${arg_LINK})
endfunction()

# course_lend(libraries... [TO program])
# This function links the whole of each library into the examiner, or into another program, and exports
# its symbols. Code that the program loads at run time, such as an instructor's kind, can then call it.
function(course_lend)
  cmake_parse_arguments(arg "" TO "" ${ARGN})
  if(NOT arg_TO)
    set(arg_TO course-examiner)
  endif()
  set_target_properties(${arg_TO} PROPERTIES ENABLE_EXPORTS ON)
  foreach(library IN LISTS arg_UNPARSED_ARGUMENTS)
    target_link_libraries(${arg_TO} PRIVATE ${library})
    target_link_options(${arg_TO} PRIVATE "LINKER:--whole-archive,$<TARGET_FILE:${library}>,--no-whole-archive")
  endforeach()
endfunction()

# course_offer(libraries...)
# The grader links each learner's answer with these libraries, so an answer may call them.
function(course_offer)
  foreach(library IN LISTS ARGN)
    string(APPEND files "\"$<TARGET_FILE:${library}>\",")
    add_dependencies(course-examiner ${library})
  endforeach()
  target_compile_definitions(course_kernel_compiler PRIVATE "COURSE_OFFERED_LIBRARIES=${files}")
endfunction()

# add_operation([LINK libraries...])
# This function makes the library operation::NAME from the current folder of common/operations.
function(add_operation)
  cmake_parse_arguments(arg "" "" LINK ${ARGN})
  get_filename_component(name "${CMAKE_CURRENT_SOURCE_DIR}" NAME)
  course_folder(operation_${name} "${CMAKE_CURRENT_SOURCE_DIR}" LINK course_runner course_files ${arg_LINK})
  add_library(operation::${name} ALIAS operation_${name})
  course_lend(operation_${name})
endfunction()

# course_program(name sources... [LINK libraries...])
function(course_program name)
  cmake_parse_arguments(arg "" "" LINK ${ARGN})
  add_executable(${name})
  course_add_sources(${name} ${arg_UNPARSED_ARGUMENTS})
  target_link_libraries(${name} PRIVATE course_options ${arg_LINK})
  course_cold(${name})
endfunction()

file(STRINGS "${CMAKE_CURRENT_LIST_DIR}/quick_tests.txt" COURSE_QUICK_TESTS REGEX "^[^#]")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${CMAKE_CURRENT_LIST_DIR}/quick_tests.txt")

# CTest starts these long tests first, so that none of them is left to run alone at the end. The tests of
# exercises also put the worked answers' estimates into the cache, where later tests find them.
set(COURSE_FIRST_TESTS "/exercises$|^08_backprop/mistakes$|^docs/(estimate|hints)$")

# course_tests(name [LINK libraries...] [RUNS programs...])
# This function makes one doctest program from tests/*.cpp and tests/*_test.cu. To CTest, each *_test
# file is one test.
function(course_tests name)
  cmake_parse_arguments(arg "" "" "LINK;RUNS" ${ARGN})
  course_glob(sources tests/*_test.cpp tests/*_test.cu)
  if(NOT COURSE_TESTS OR NOT sources)
    return()
  endif()
  course_glob(all_sources tests/*.cpp tests/*_test.cu)
  course_program(${name}_tests ${all_sources} LINK course_testing ${arg_LINK})
  set_target_properties(${name}_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
  if(arg_RUNS)
    add_dependencies(${name}_tests ${arg_RUNS})
  endif()
  foreach(source IN LISTS sources)
    get_filename_component(file "${source}" NAME)
    string(REGEX REPLACE "_test\\..*" "" topic "${file}")
    add_test(NAME ${name}/${topic} COMMAND ${name}_tests "--source-file=*/${file}")
    set_tests_properties(${name}/${topic} PROPERTIES SKIP_RETURN_CODE 77)
    if("${name}/${topic}" IN_LIST COURSE_QUICK_TESTS)
      set_tests_properties(${name}/${topic} PROPERTIES LABELS quick)
    endif()
    if("${name}/${topic}" MATCHES "${COURSE_FIRST_TESTS}")
      set_tests_properties(${name}/${topic} PROPERTIES COST 1000)
    endif()
  endforeach()
endfunction()

# course_for_hopper(target folder [DEFERRED] [LINK libraries...])
# This function compiles the folder's kernels for sm_90a (Hopper) only, whatever the rest is built for.
# The simulator builds all kernels for sm_90a anyway. course_add_sources() explains DEFERRED.
function(course_for_hopper target folder)
  cmake_parse_arguments(arg DEFERRED "" LINK ${ARGN})
  course_glob(sources ${folder}/*.cu)
  if(COURSE_BACKEND STREQUAL "sim")
    if(arg_DEFERRED)
      list(PREPEND sources DEFERRED)
    endif()
    course_add_sources(${target} ${sources})
  elseif(sources)
    add_library(${target}_hopper OBJECT ${sources})
    set_target_properties(${target}_hopper PROPERTIES CUDA_ARCHITECTURES OFF UNITY_BUILD OFF)
    target_compile_options(${target}_hopper PRIVATE -gencode=arch=compute_90a,code=sm_90a)
    target_include_directories(${target}_hopper PRIVATE lib/include)
    target_link_libraries(${target}_hopper PRIVATE course_options ${arg_LINK})
    target_sources(${target} PRIVATE $<TARGET_OBJECTS:${target}_hopper>)
  endif()
endfunction()

# course_chapter_library(name [LINK libraries...])
# This function makes a library from the chapter's lib/, for later chapters and other projects.
function(course_chapter_library name)
  cmake_parse_arguments(arg "" "" LINK ${ARGN})
  course_glob(sources lib/*.cpp lib/*.cu)
  course_library(${name} NO_DEBUG_PTX ${sources} ${ARGN})
  target_include_directories(${name} PUBLIC "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/lib/include>")
  string(REPLACE course_ course:: public_name ${name})
  add_library(${public_name} ALIAS ${name})
  course_for_hopper(${name} lib/hopper DEFERRED LINK ${arg_LINK})
endfunction()

# add_chapter([LIBRARY name [LIBRARY_LINK libraries...]] [LINK libraries...] [TEST_LINK libraries...]
#             [FOLDERS folders...] [COLD_FOLDERS folders...])
# This function builds the chapter in the current folder:
#   - a program, from steps/ and FOLDERS, and from the cold code in *.cpp and COLD_FOLDERS;
#   - the library in lib/, if LIBRARY names it;
#   - the exercises' kinds, and the problems/ that they share with the program;
#   - the tests, which can call everything except main().
function(add_chapter)
  cmake_parse_arguments(arg "" LIBRARY "LIBRARY_LINK;LINK;TEST_LINK;FOLDERS;COLD_FOLDERS" ${ARGN})
  get_filename_component(chapter "${CMAKE_CURRENT_SOURCE_DIR}" NAME)
  if(arg_LIBRARY)
    course_chapter_library(${arg_LIBRARY} LINK ${arg_LIBRARY_LINK})
    list(APPEND arg_LINK ${arg_LIBRARY})
  endif()
  if(NOT COURSE_PROGRAMS)
    return()
  endif()

  course_glob(problems problems/*.cpp)
  if(problems)
    set(operations ${arg_LINK})
    list(FILTER operations INCLUDE REGEX "^operation::|^course_pictures$")
    course_library(${chapter}_problems ${problems} LINK course_harness ${operations})
    course_lend(${chapter}_problems)
    list(APPEND arg_LINK ${chapter}_problems)
  endif()
  course_glob(kinds exercises/kinds/*.cpp)
  target_sources(course-examiner PRIVATE ${kinds})

  # Steps reuse one another's names, so they cannot share a unity build.
  course_glob(steps steps/*.cpp)
  set_source_files_properties(${steps} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  course_folder(${chapter}_steps steps ${arg_FOLDERS} LINK course_runner ${arg_LINK})

  course_glob(cold *.cpp)
  list(FILTER cold EXCLUDE REGEX "/main\\.cpp$")
  foreach(folder IN LISTS arg_COLD_FOLDERS)
    course_glob(found ${folder}/*.cpp)
    course_glob(kernels ${folder}/*.cu)
    list(APPEND cold ${found})
    course_add_sources(${chapter}_steps ${kernels})
  endforeach()
  if(cold)
    add_library(${chapter}_cold OBJECT ${cold})
    target_link_libraries(${chapter}_cold PRIVATE course_runner ${arg_LINK})
    course_cold(${chapter}_cold)
    target_sources(${chapter}_steps PRIVATE $<TARGET_OBJECTS:${chapter}_cold>)
  endif()
  course_program(${chapter} main.cpp LINK ${chapter}_steps)
  course_tests(${chapter} LINK ${chapter}_steps ${arg_TEST_LINK} RUNS ${chapter} course-exercises course-examiner)
endfunction()
