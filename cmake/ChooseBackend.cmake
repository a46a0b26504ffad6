# This file decides where kernels run, and which nvcc compiles them. It sets COURSE_BACKEND,
# `reason`, `gpu_architectures`, `ptx_architecture` and the variables of ChooseNvcc.cmake.
#
# The launcher also runs this file as a script (cmake -P). It then prints the back end and the
# reason or, with -DPRINT=nvcc, the compiler.

cmake_policy(VERSION 3.22) # A script starts with the oldest rules.

include("${CMAKE_CURRENT_LIST_DIR}/ChooseNvcc.cmake")
if(NOT CMAKE_SCRIPT_MODE_FILE)
  set(nvcc_trials "${PROJECT_BINARY_DIR}/nvcc-trials")
elseif(NOT nvcc_trials)
  get_filename_component(nvcc_trials "${CMAKE_CURRENT_LIST_DIR}/../build/sim/nvcc-trials" ABSOLUTE)
endif()

find_program(nvidia_smi nvidia-smi PATHS /usr/lib/wsl/lib NO_CACHE)

set(gpu_architectures "")
if(nvidia_smi)
  execute_process(COMMAND "${nvidia_smi}" --query-gpu=compute_cap --format=csv,noheader
                  OUTPUT_VARIABLE capabilities RESULT_VARIABLE failed ERROR_QUIET TIMEOUT 20)
  if(NOT failed)
    string(REGEX MATCHALL "[0-9]+\\.[0-9]" capabilities "${capabilities}")
    foreach(capability IN LISTS capabilities)
      if(capability VERSION_GREATER_EQUAL 7.5)
        string(REPLACE "." "" capability "${capability}")
        list(APPEND gpu_architectures "${capability}")
      endif()
    endforeach()
    list(REMOVE_DUPLICATES gpu_architectures)
  endif()
endif()

set(reason "")
if(COURSE_BACKEND)
  set(reason "it was asked for")
elseif(NOT "$ENV{COURSE_BACKEND}" STREQUAL "")
  set(COURSE_BACKEND "$ENV{COURSE_BACKEND}")
  set(reason "COURSE_BACKEND says so")
elseif(NOT gpu_architectures)
  set(COURSE_BACKEND sim)
  set(reason "no working NVIDIA GPU of compute capability 7.5 or more was found")
endif()

if(CMAKE_CUDA_HOST_COMPILER)
  set(ENV{CUDAHOSTCXX} "${CMAKE_CUDA_HOST_COMPILER}")
endif()
if(CMAKE_CUDA_COMPILER)
  find_program(toolkits NAMES "${CMAKE_CUDA_COMPILER}" NO_CACHE)
else()
  list_toolkits(toolkits)
endif()

# The gpu build needs a whole toolkit, since NVIDIA's wheels of the compiler have no cuBLAS.
set(known "")
if(NOT COURSE_BACKEND STREQUAL "sim")
  choose_nvcc(${toolkits})
  if(nvcc)
    execute_process(COMMAND "${nvcc}" --list-gpu-arch OUTPUT_VARIABLE known ERROR_QUIET)
    string(REGEX MATCHALL "[0-9]+" known "${known}")
    list(SORT known COMPARE NATURAL)
  endif()
endif()

# If the toolkit does not know a GPU, the build makes PTX for an earlier GPU, which the driver then
# compiles.
set(ptx_architecture "")
foreach(gpu IN LISTS gpu_architectures)
  if(known AND NOT gpu IN_LIST known)
    foreach(architecture IN LISTS known)
      if(architecture LESS gpu)
        set(ptx_architecture ${architecture})
      endif()
    endforeach()
    list(TRANSFORM gpu_architectures REPLACE "^${gpu}$" "${ptx_architecture}-virtual")
  endif()
endforeach()

if(reason) # It was decided above.
elseif(NOT nvcc AND nvcc_trouble)
  set(COURSE_BACKEND sim)
  set(reason "there is a GPU, but ${nvcc_trouble}")
elseif(NOT nvcc)
  set(COURSE_BACKEND sim)
  set(reason "there is a GPU, but no CUDA Toolkit (nvcc)")
elseif(ptx_architecture)
  set(COURSE_BACKEND gpu)
  set(reason "there is a GPU; CUDA ${nvcc_version} is older, so it builds PTX for compute_${ptx_architecture}")
else()
  set(COURSE_BACKEND gpu)
  set(reason "there is a GPU and a CUDA Toolkit")
endif()

# The launcher sets COURSE_NVCC_LATER for a command that compiles no kernel. If that is the first
# command of all, it need not wait for a trial.
if(DEFINED ENV{COURSE_NVCC_LATER} AND COURSE_BACKEND STREQUAL "sim" AND NOT EXISTS "${nvcc_trials}"
   AND NOT CMAKE_SCRIPT_MODE_FILE)
  choose_nvcc()
elseif(COURSE_BACKEND STREQUAL "sim" AND (PRINT STREQUAL "nvcc" OR NOT CMAKE_SCRIPT_MODE_FILE))
  if(NOT "$ENV{COURSE_NVCC}" STREQUAL "")
    get_filename_component(toolkits "$ENV{COURSE_NVCC}" ABSOLUTE)
  elseif(EXISTS "${nvcc_wheel}")
    list(APPEND toolkits "${nvcc_wheel}")
  endif()
  choose_nvcc(${toolkits})
endif()

set(problem "")
if(NOT COURSE_BACKEND MATCHES "^(gpu|sim)$")
  set(problem "COURSE_BACKEND is '${COURSE_BACKEND}'; set it to gpu or sim")
elseif(COURSE_BACKEND STREQUAL "gpu" AND NOT nvcc AND nvcc_trouble)
  set(problem "${nvcc_trouble}; install a newer CUDA Toolkit, or set COURSE_BACKEND=sim")
elseif(COURSE_BACKEND STREQUAL "gpu" AND NOT nvcc)
  set(problem "the gpu build needs nvcc; install CUDA Toolkit 12 or 13, or set COURSE_BACKEND=sim")
endif()

if(PRINT STREQUAL "nvcc" AND CMAKE_SCRIPT_MODE_FILE)
  message("${nvcc}\n${nvcc_host}\n${nvcc_trouble}")
elseif(CMAKE_SCRIPT_MODE_FILE AND problem)
  message("error ${problem}")
elseif(CMAKE_SCRIPT_MODE_FILE AND PRINT STREQUAL "all") # The Python module reads these lines.
  message("${COURSE_BACKEND}\n${nvcc}\n${nvcc_host}\n${gpu_architectures}")
elseif(CMAKE_SCRIPT_MODE_FILE)
  message("${COURSE_BACKEND} ${reason}")
elseif(problem)
  message(FATAL_ERROR "${problem}")
endif()
