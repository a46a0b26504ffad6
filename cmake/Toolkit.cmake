# This file makes the simulator's toolkit: a folder in the build that make and CMake take for NVIDIA's.
#
#   bin/nvcc  calls the real nvcc, and builds for the simulator
#   include   the real toolkit's headers
#   lib64     the simulator, under the name of each of NVIDIA's libraries
#   empty     an empty file for each header of a closed library, which NVIDIA's wheels lack

set(COURSE_TOOLKIT "${PROJECT_BINARY_DIR}/toolkit")
file(MAKE_DIRECTORY "${COURSE_TOOLKIT}/nvvm/libdevice") # CMake knows a toolkit by this folder.

# Only nvcc knows where its headers are. Debian's are among the system's, and then it names none.
if(nvcc)
  execute_process(COMMAND "${nvcc}" -v -x cu -E /dev/null --dryrun OUTPUT_QUIET ERROR_VARIABLE steps)
  string(REGEX MATCH "INCLUDES=\"-I([^\"]*)\"" named "${steps}")
  get_filename_component(beside "${nvcc}/../../include" ABSOLUTE)
  find_path(cuda_headers cuda_runtime.h HINTS "${CMAKE_MATCH_1}" "${beside}" NO_CACHE REQUIRED)
  file(REAL_PATH "${cuda_headers}" cuda_headers)
  file(CREATE_LINK "${cuda_headers}" "${COURSE_TOOLKIT}/include" SYMBOLIC)
else()
  message(STATUS "There is no working nvcc, so no chapter can be built yet; ./course nvcc installs one")
endif()

add_library(course_cuda_headers INTERFACE)
target_include_directories(course_cuda_headers SYSTEM INTERFACE "$<BUILD_INTERFACE:${cuda_headers}>")

# Each of these libraries is a linker script that points to the simulator by its whole path, so a
# linked program runs from any folder. If a program calls a closed library's function that the
# simulator lacks, the linker names that function.
foreach(library cuda cudart cudart_static cudadevrt culibos cublas cublas_static cublasLt cublasLt_static nvToolsExt
                cudnn cufft curand cusolver cusparse nccl nvidia-ml nvrtc)
  foreach(extension a so)
    file(CONFIGURE OUTPUT "${COURSE_TOOLKIT}/lib64/lib${library}.${extension}"
         CONTENT "INPUT(\"@COURSE_TOOLKIT@/lib64/libcourse_runtime.so\")\n" @ONLY)
  endforeach()
endforeach()

foreach(header cublasXt cudnn cufft curand curand_kernel cusolverDn cusparse cusparse_v2 nccl npp nvml nvrtc)
  file(CONFIGURE OUTPUT "${COURSE_TOOLKIT}/empty/${header}.h" CONTENT "")
endforeach()
