# This file sets up the chosen back end, which is where kernels run: on a GPU, or on the simulator.
# With either one, linking the target `course_cuda` gives a program CUDA's runtime.

include("${CMAKE_CURRENT_LIST_DIR}/ChooseBackend.cmake")
set(COURSE_BACKEND "${COURSE_BACKEND}" CACHE STRING "Where kernels run: gpu or sim")
message(STATUS "Building for ${COURSE_BACKEND}, because ${reason}")

add_library(course_cuda INTERFACE)

if(COURSE_BACKEND STREQUAL "sim")
  include("${CMAKE_CURRENT_LIST_DIR}/Toolkit.cmake")

  # `./course list` configures before there is an nvcc. From this file, the launcher later learns
  # that it must configure again.
  file(WRITE "${PROJECT_BINARY_DIR}/chosen_nvcc" "${nvcc} ${nvcc_host}")

  # The simulator takes minutes to build. A program with this property does not wait for it.
  set(has_no_kernels "$<BOOL:$<TARGET_PROPERTY:COURSE_NO_KERNELS>>")
  target_link_libraries(course_cuda INTERFACE "$<BUILD_INTERFACE:$<IF:${has_no_kernels},course_no_simulator,course_simulator>>"
                                              $<INSTALL_INTERFACE:course::simulator>)
  target_compile_definitions(course_cuda INTERFACE COURSE_SIMULATED)
  return()
endif()

if(NOT CMAKE_CUDA_COMPILER)
  set(CMAKE_CUDA_COMPILER "${nvcc}")
endif()
if(nvcc_host AND NOT CMAKE_CUDA_HOST_COMPILER)
  set(CMAKE_CUDA_HOST_COMPILER "${nvcc_host}" CACHE FILEPATH "The C++ compiler that nvcc calls")
endif()
if(NOT CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  if(NOT gpu_architectures)
    set(gpu_architectures 75-real 80-real 86-real 90) # The last also as PTX, for later GPUs.
  endif()
  set(CMAKE_CUDA_ARCHITECTURES "${gpu_architectures}")
endif()
enable_language(CUDA)
find_package(CUDAToolkit 12 REQUIRED)
# The list is cached only now, when it is known to work.
set(CMAKE_CUDA_ARCHITECTURES "${CMAKE_CUDA_ARCHITECTURES}" CACHE STRING "GPUs to compile for")

if(CMAKE_VERSION VERSION_LESS 3.25.2) # An older CMake does not know that nvcc has C++20.
  set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
  set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
endif()
set(CMAKE_CUDA_STANDARD 20)
target_link_libraries(course_cuda INTERFACE CUDA::cudart_static)
