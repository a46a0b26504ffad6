# How a .cu file is compiled: by nvcc, or by the rewriter and then the C++ compiler.

set(COURSE_PLAIN_FLAGS -O2 -fno-strict-aliasing -fno-threadsafe-statics -Wno-unknown-pragmas)

# At -O0, each access in the source is one access in the program. docs/simulator.md has the rest.
set(COURSE_TRACED_FLAGS ${COURSE_PLAIN_FLAGS} -O0 -gdwarf-4 -fno-sanitize=all -fsanitize=thread,bounds -DCOURSE_SIM_TRACED
                        -U_FORTIFY_SOURCE)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  list(APPEND COURSE_PLAIN_FLAGS -fmax-errors=3)
  list(APPEND COURSE_TRACED_FLAGS -fmax-errors=3 -fsanitize-coverage=trace-pc
                                  --param=tsan-distinguish-volatile=1)
else()
  list(APPEND COURSE_PLAIN_FLAGS -ferror-limit=3 -Wno-pass-failed)
  list(APPEND COURSE_TRACED_FLAGS -ferror-limit=3 -fsanitize-coverage=bb,no-prune,trace-pc
                                  -mllvm -tsan-distinguish-volatile
                                  -mllvm -tsan-instrument-read-before-write)
endif()

set(COURSE_PLUGIN_FLAGS -fPIC -fvisibility=hidden) # For answers, which are loaded as a program runs.
set(COURSE_PRECOMPILED "${PROJECT_BINARY_DIR}/precompiled")

# course_precompile_prelude(target name flags...)
# Most of an answer's compile time would go to the prelude. g++ takes the version whose flags match.
function(course_precompile_prelude target name)
  if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    return()
  endif()
  set(versions "${COURSE_PRECOMPILED}/sim/prelude.hpp.gch")
  set(depfile "${COURSE_PRECOMPILED}/${name}.d")
  file(MAKE_DIRECTORY "${versions}")
  add_custom_command(OUTPUT "${versions}/${name}" DEPFILE "${depfile}" VERBATIM
                     COMMAND "${CMAKE_CXX_COMPILER}" -std=c++20 ${ARGN} ${COURSE_PLUGIN_FLAGS} -MD
                             -MT "${versions}/${name}" -MF "${depfile}" -o "${versions}/${name}"
                             -isystem "${PROJECT_SOURCE_DIR}/common/simulator/include"
                             -include sim/prelude.hpp -x c++-header /dev/null)
  target_sources(${target} PRIVATE "${versions}/${name}")
endfunction()

# course_add_sources(target [PLAIN] sources...)
# On the simulator, kernels are compiled so that they can be traced, unless PLAIN asks for speed.
function(course_add_sources target)
  cmake_parse_arguments(arg PLAIN "" "" ${ARGN})
  foreach(source IN LISTS arg_UNPARSED_ARGUMENTS)
    if(COURSE_BACKEND STREQUAL "gpu" OR NOT source MATCHES "\\.cu$")
      target_sources(${target} PRIVATE "${source}")
      if(source MATCHES "\\.cu$")
        set_property(SOURCE "${source}" PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)
      endif()
      continue()
    endif()
    get_filename_component(source "${source}" ABSOLUTE)
    get_filename_component(name "${source}" NAME)
    set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}.rewritten")
    file(MAKE_DIRECTORY "${folder}")
    add_custom_command(
      OUTPUT "${folder}/${name}.cpp"
      COMMAND course-rewrite "${source}" "${folder}/${name}.cpp" "${PROJECT_SOURCE_DIR}"
      DEPENDS "${source}" course-rewrite
      DEPFILE "${folder}/${name}.cpp.d"
      COMMENT "Rewriting ${name} for the simulator"
      VERBATIM)
    target_sources(${target} PRIVATE "${folder}/${name}.cpp")
    set_source_files_properties("${folder}/${name}.cpp" PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
                                                                   SKIP_PRECOMPILE_HEADERS ON)
    if(arg_PLAIN)
      set_property(SOURCE "${folder}/${name}.cpp" PROPERTY COMPILE_OPTIONS ${COURSE_PLAIN_FLAGS})
    else()
      set_property(SOURCE "${folder}/${name}.cpp" PROPERTY COMPILE_OPTIONS ${COURSE_TRACED_FLAGS})
    endif()
  endforeach()
endfunction()
