# This file says how a .cu file is compiled: by the real nvcc for a GPU, or else by the simulator's
# nvcc.

# course_compile_for_simulator(target source [options...])
function(course_compile_for_simulator target source)
  get_filename_component(source "${source}" ABSOLUTE)
  file(RELATIVE_PATH name "${PROJECT_SOURCE_DIR}" "${source}")
  set(object "${CMAKE_CURRENT_BINARY_DIR}/${target}.objects/${name}.o")
  get_filename_component(folder "${object}" DIRECTORY)
  file(MAKE_DIRECTORY "${folder}")

  # nvcc adds its own headers' folder itself.
  set(folders "$<FILTER:$<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>,EXCLUDE,^${cuda_headers}$>")
  set(macros "$<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>")
  set(options -std=c++20 -O2 $<$<NOT:$<CONFIG:Debug>>:-DNDEBUG> ${COURSE_NVCC_WARNINGS} --sim-course ${ARGN}
              "$<$<BOOL:${folders}>:-I$<JOIN:${folders},$<SEMICOLON>-I>>"
              "$<$<BOOL:${macros}>:-D$<JOIN:${macros},$<SEMICOLON>-D>>")
  add_custom_command(
    OUTPUT "${object}"
    COMMAND course-nvcc -c "${source}" -o "${object}" -MD -MF "${object}.d" ${options}
    DEPENDS "${source}" "${nvcc}" "${PROJECT_SOURCE_DIR}/common/simulator/compiler/device_code.cpp"
    DEPFILE "${object}.d"
    COMMENT "Compiling ${name} for the simulator"
    COMMAND_EXPAND_LISTS VERBATIM)
  target_sources(${target} PRIVATE "${object}")
  set_target_properties(${target} PROPERTIES LINKER_LANGUAGE CXX)

  # A command waits for the libraries that its target links, and the cores then stand idle. If two
  # targets share a command, Ninja waits only for what both need. So this second target needs nothing.
  if(NOT TARGET ${target}_kernels)
    add_custom_target(${target}_kernels)
  endif()
  target_sources(${target}_kernels PRIVATE "${object}")
endfunction()

# course_add_sources(target [NO_DEBUG_PTX | DEFERRED] sources...)
# This function adds .cpp and .cu files to a target, for either back end.
# With NO_DEBUG_PTX, kernels build sooner for the simulator, which then finds fewer kinds of bug in them.
# DEFERRED kernels have no debug PTX either, and the simulator compiles each only when it is first launched.
function(course_add_sources target)
  cmake_parse_arguments(arg "NO_DEBUG_PTX;DEFERRED" "" "" ${ARGN})
  set(options "")
  if(arg_NO_DEBUG_PTX OR arg_DEFERRED)
    list(APPEND options --sim-no-debug-ptx)
  endif()
  if(arg_DEFERRED AND nvcc_version VERSION_GREATER_EQUAL 13) # It needs nvcc's -fdevice-syntax-only.
    list(APPEND options --sim-defer)
  endif()
  foreach(source IN LISTS arg_UNPARSED_ARGUMENTS)
    if(NOT source MATCHES "\\.cu$")
      target_sources(${target} PRIVATE "${source}")
    elseif(COURSE_BACKEND STREQUAL "gpu")
      target_sources(${target} PRIVATE "${source}")
      set_property(SOURCE "${source}" PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)
    else()
      course_compile_for_simulator(${target} "${source}" ${options})
    endif()
  endforeach()
endfunction()
