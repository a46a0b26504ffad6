# This file finds the third-party libraries. packages.txt names the package of each.

function(course_require found name)
  if(NOT ${found})
    message(FATAL_ERROR "${name} was not found. Install its package, which cmake/packages.txt names, "
                        "or add its folder to CMAKE_PREFIX_PATH")
  endif()
endfunction()

function(course_optional found package loss)
  if(NOT ${found})
    message(STATUS "Without ${package}, ${loss}")
  endif()
endfunction()

# The course's libraries need the following.

find_package(OpenMP QUIET COMPONENTS CXX)
course_optional(OpenMP_CXX_FOUND OpenMP "CPU code runs on one thread")
add_library(course_threads INTERFACE)
if(OpenMP_CXX_FOUND)
  target_link_libraries(course_threads INTERFACE OpenMP::OpenMP_CXX)
endif()

if(COURSE_PROGRAMS OR COURSE_BACKEND STREQUAL "sim")
  find_package(fmt 8 QUIET)
  course_require(fmt_FOUND {fmt})
endif()

if(COURSE_BACKEND STREQUAL "sim")
  find_library(COURSE_DW_LIBRARY dw)
  course_require(COURSE_DW_LIBRARY libdw)
  find_path(COURSE_DW_INCLUDE_DIR elfutils/libdwfl.h)
  course_require(COURSE_DW_INCLUDE_DIR libdw)
endif()

if(NOT COURSE_PROGRAMS)
  return()
endif()

# Only the course's programs need the rest.

find_package(CLI11 2 QUIET)
course_require(CLI11_FOUND CLI11)
find_package(PNG QUIET)
course_require(PNG_FOUND libpng)
find_package(JPEG QUIET)
course_require(JPEG_FOUND libjpeg)
find_package(GIF 5.1 QUIET)
course_require(GIF_FOUND giflib)
find_package(ZLIB QUIET)
course_require(ZLIB_FOUND zlib)
find_path(STB_INCLUDE_DIR stb_image.h PATH_SUFFIXES stb)
course_require(STB_INCLUDE_DIR stb)
find_package(nlohmann_json 3.9 QUIET)
course_require(nlohmann_json_FOUND nlohmann-json)

if(COURSE_BACKEND STREQUAL "sim") # The sim build marks classes, even where there is a GPU.
  find_package(LibArchive QUIET)
  course_require(LibArchive_FOUND libarchive)
endif()

if(COURSE_TESTS)
  find_package(doctest 2.4 QUIET)
  course_require(doctest_FOUND doctest)
endif()

add_library(course_cudnn INTERFACE)
if(COURSE_BACKEND STREQUAL "gpu")
  find_path(COURSE_CUDNN_INCLUDE_DIR cudnn.h HINTS ${CUDAToolkit_INCLUDE_DIRS})
  find_library(COURSE_CUDNN_LIBRARY NAMES cudnn libcudnn.so.9 HINTS "${CUDAToolkit_LIBRARY_DIR}")
  course_optional(COURSE_CUDNN_LIBRARY cuDNN "convolution and softmax have no baseline")
  if(COURSE_CUDNN_LIBRARY AND COURSE_CUDNN_INCLUDE_DIR)
    target_link_libraries(course_cudnn INTERFACE "${COURSE_CUDNN_LIBRARY}")
    target_include_directories(course_cudnn SYSTEM INTERFACE "${COURSE_CUDNN_INCLUDE_DIR}")
    target_compile_definitions(course_cudnn INTERFACE COURSE_HAS_CUDNN)
  endif()
endif()
