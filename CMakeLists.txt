cmake_minimum_required(VERSION 3.22)
project(kernel-course VERSION 0.3.0 LANGUAGES CXX)

option(COURSE_WARNINGS_AS_ERRORS "Fail on any compiler warning, as CI does" OFF)
option(COURSE_PROGRAMS "Build the chapters and tools, and not only the libraries" ${PROJECT_IS_TOP_LEVEL})
include(CMakeDependentOption)
cmake_dependent_option(COURSE_TESTS "Build the tests" ON COURSE_PROGRAMS OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Debug, Release or RelWithDebInfo" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON) # So that a shared library can hold ours.
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

if(NOT DEFINED CMAKE_UNITY_BUILD) # Compiling a few files as one spares time for headers.
  set(CMAKE_UNITY_BUILD ON)
endif()

set(CMAKE_OPTIMIZE_DEPENDENCIES ON) # A static library does not wait for those that it uses.

include(cmake/Backend.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Kernels.cmake)
include(cmake/Targets.cmake)
enable_testing()

add_subdirectory(common)
file(GLOB chapters CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" [0-9][0-9]_*)
foreach(chapter IN LISTS chapters)
  if(COURSE_PROGRAMS OR EXISTS "${PROJECT_SOURCE_DIR}/${chapter}/lib")
    add_subdirectory(${chapter})
  endif()
endforeach()
add_subdirectory(docs)

if(PROJECT_IS_TOP_LEVEL)
  include(cmake/Editors.cmake)
  include(cmake/Install.cmake)
endif()
