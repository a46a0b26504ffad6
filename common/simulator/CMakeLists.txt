# Counters and findings are plain data, which the runner of either build can print.
course_glob(sources report/*.cpp)
course_library(course_reports ${sources} LINK course_support)
course_cold(course_reports BUT report/cost.cpp)

# These also run on a GPU, which shows that what they expect of the simulator is true of hardware.
if(COURSE_TESTS)
  set(programs features patterns)
  if(COURSE_BACKEND STREQUAL "gpu") # On the simulator, ./course sim builds these.
    list(APPEND programs groups_and_graphs)
    if(TARGET CUDA::cublas)
      list(APPEND programs blas_calls)
    endif()
  endif()
  foreach(program IN LISTS programs)
    course_program(simulator_${program} tests/${program}.cu LINK course_cuda $<TARGET_NAME_IF_EXISTS:CUDA::cublas>)
    set_target_properties(simulator_${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
    add_test(NAME programs/${program} COMMAND simulator_${program})
  endforeach()
endif()

course_glob(sources rewriter/*.cpp)
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
course_library(course_rewriter ${sources} LINK course_lexer)
course_cold(course_rewriter)

if(NOT COURSE_BACKEND STREQUAL "sim")
  return()
endif()

course_program(course-rewrite rewriter/main.cpp LINK course_rewriter)

course_glob(sources compiler/listing.cpp diagnosis/*.cpp estimate/*.cpp memory/*.cpp replay/*.cpp runtime/*.cpp trace/*.cpp)
course_library(course_simulator ${sources} LINK course_reports ${COURSE_BACKTRACE_LIBRARY})
target_include_directories(course_simulator SYSTEM PUBLIC "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>"
                                                          $<INSTALL_INTERFACE:include/course-simulator>)
target_compile_definitions(course_simulator PRIVATE COURSE_BACKTRACE_HEADER="${COURSE_BACKTRACE_HEADER}")
target_compile_options(course_simulator PRIVATE -O3) # In a Debug build too: it runs at every access.
foreach(source IN LISTS sources) # A hook asks who called it, so it must not be inlined.
  file(STRINGS "${source}" hooks REGEX "COURSE_CALLER|__builtin_return_address|__tsan_")
  if(hooks)
    set_source_files_properties("${source}" PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  endif()
endforeach()

set(program_libraries
    -rdynamic $<TARGET_OBJECTS:course_sim_session> $<TARGET_FILE:course_sim_cublas>
    $<TARGET_FILE:course_simulator> $<TARGET_FILE:course_reports>
    $<TARGET_FILE:course_support> ${COURSE_BACKTRACE_LIBRARY} $<TARGET_FILE:fmt::fmt>
    ${OpenMP_CXX_LIBRARIES} -pthread -ldl)
if(TARGET Boost::context)
  target_link_libraries(course_simulator PUBLIC Boost::context)
  target_compile_definitions(course_simulator PUBLIC COURSE_HAS_BOOST_CONTEXT)
  list(APPEND program_libraries $<TARGET_FILE:Boost::context>
       -Wl,-rpath,$<TARGET_FILE_DIR:Boost::context>)
endif()
list(APPEND program_libraries -Wl,-rpath,$<TARGET_FILE_DIR:fmt::fmt>)

if(NOT COURSE_PROGRAMS)
  return()
endif()

course_library(course_no_simulator absent.cpp LINK course_reports)
target_include_directories(course_no_simulator SYSTEM PUBLIC include)

# ./course sim
add_library(course_sim_session OBJECT tool/session.cpp tool/twin.cpp)
target_link_libraries(course_sim_session PRIVATE course_simulator)
set_target_properties(course_sim_session PROPERTIES UNITY_BUILD OFF)
course_folder(course_sim_cublas cublas LINK course_simulator)
target_compile_definitions(course_sim_cublas PRIVATE COURSE_SIM_PROGRAM)
target_compile_options(course_sim_cublas PRIVATE -O3)

# Programs that people bring are often written for an older C++, and for a more lenient compiler.
set(program_flags -DCOURSE_SIM_PROGRAM -Wno-register -Wno-narrowing -Wno-write-strings -Wno-deprecated)
set(twin_flags -O3 -g1 -w -fno-math-errno -ffp-contract=off)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  list(APPEND twin_flags -march=native)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  list(APPEND twin_flags -fno-semantic-interposition)
  # Optimised, a function that lacks its `return` would run on into the next.
  set(fast_host_flags -O2 -DCOURSE_SIM_HOST_IS_OPTIMISED -Wno-attributes -fno-optimize-sibling-calls -fno-ipa-icf
                      -Werror=return-type)
endif()

set(plugin_flags ${COURSE_PLUGIN_FLAGS} "-I${COURSE_PRECOMPILED}")

file(READ tool/toolchain_settings.hpp.in settings)
string(CONFIGURE "${settings}" settings @ONLY)
file(GENERATE OUTPUT toolchain_settings.hpp CONTENT "${settings}")
course_library(course_toolchain compiler/annotate.cpp compiler/cache.cpp compiler/nvcc.cpp tool/obstacles.cpp tool/toolchain.cpp LINK course_rewriter course_simulator -pthread)
course_precompile_prelude(course_toolchain traced ${COURSE_TRACED_FLAGS})
target_include_directories(course_toolchain PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
course_cold(course_toolchain course_sim_session course_no_simulator)

course_program(course-sim tool/main.cpp LINK course_toolchain CLI11::CLI11)
add_dependencies(course-sim course_simulator course_sim_session course_sim_cublas)

course_tests(simulator LINK course_toolchain course_simulator RUNS course-sim)
