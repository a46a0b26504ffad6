# Counters and findings are plain data, which the runner of either build can print.
course_glob(plain_data gpus/*.cpp compiler/source_line.cpp memory/cost.cpp checks/finding.cpp estimate/counters.cpp
                       estimate/counter_text.cpp report/*.cpp)
course_library(course_reports ${plain_data} LINK course_support)
course_cold(course_reports BUT memory/cost.cpp)

# The GPUs' files are compiled in, so that an installed program needs no folder of data.
course_glob(gpu_files gpus/data/*.ini)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${gpu_files})
set(gpu_texts "")
foreach(file IN LISTS gpu_files)
  get_filename_component(gpu "${file}" NAME_WE)
  file(READ "${file}" text)
  string(APPEND gpu_texts "{\"${gpu}\", R\"ini(${text})ini\"},\n")
endforeach()
file(CONFIGURE OUTPUT gpu_files.inc CONTENT "@gpu_texts@" @ONLY)
set_source_files_properties(gpus/gpus.cpp PROPERTIES INCLUDE_DIRECTORIES "${CMAKE_CURRENT_BINARY_DIR}")

# So are the style and the scripts of the playback, which go inside the page of --report.
function(embed_playback_files name)
  list(TRANSFORM ARGN PREPEND "${CMAKE_CURRENT_SOURCE_DIR}/report/playback/" OUTPUT_VARIABLE files)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
  set(texts "")
  foreach(file IN LISTS files)
    file(READ "${file}" text)
    string(APPEND texts "R\"embedded(${text})embedded\"\n")
  endforeach()
  file(CONFIGURE OUTPUT ${name} CONTENT "@texts@" @ONLY)
endfunction()
embed_playback_files(playback_style.inc playback.css)
embed_playback_files(playback_script.inc state.js elements.js source.js grids.js lanes.js controls.js player.js)
set_source_files_properties(report/playback_view.cpp PROPERTIES INCLUDE_DIRECTORIES "${CMAKE_CURRENT_BINARY_DIR}")

# These also run on a GPU, which shows that what they expect of the simulator is true of hardware.
if(COURSE_TESTS AND COURSE_BACKEND STREQUAL "gpu") # On the simulator, ./course sim builds them.
  set(programs features language scheduling patterns groups_and_graphs runtime_calls)
  if(TARGET CUDA::cublas)
    list(APPEND programs blas_calls)
  endif()
  foreach(program IN LISTS programs)
    course_program(simulator_${program} tests/${program}.cu LINK course_cuda $<TARGET_NAME_IF_EXISTS:CUDA::cublas>)
    set_target_properties(simulator_${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
    add_test(NAME programs/${program} COMMAND simulator_${program})
  endforeach()
  # These recurse, call through pointers or use alloca on purpose, so ptxas cannot know the size of their stacks.
  foreach(program language scheduling)
    target_compile_options(simulator_${program} PRIVATE -Xptxas=-suppress-stack-size-warning)
  endforeach()

  course_glob(sources tests/edge_*.cpp)
  course_program(simulator_edge_values ${sources} LINK course_testing)
  target_compile_definitions(simulator_edge_values PRIVATE COURSE_GPU_NVCC="${CMAKE_CUDA_COMPILER}")
  set_target_properties(simulator_edge_values PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
  add_test(NAME simulator/edge_values COMMAND simulator_edge_values)
endif()

if(COURSE_BACKEND STREQUAL "gpu")
  return()
endif()

if(CMAKE_CROSSCOMPILING) # nvcc's usual host compiler builds for this machine.
  set(nvcc_host "${CMAKE_CXX_COMPILER}")
endif()
configure_file(compiler/settings.hpp.in simulator_settings.hpp @ONLY)
set(taken ${plain_data})

# simulator_part(name HOT|COLD patterns...)
# Makes course_sim_NAME of the files that match, less those that an earlier part has taken.
# HOT code runs for every instruction, so it is optimised in a Debug build too.
function(simulator_part name heat)
  course_glob(sources ${ARGN})
  list(REMOVE_ITEM sources ${taken})
  set(taken ${taken} ${sources} PARENT_SCOPE)
  add_library(course_sim_${name} OBJECT ${sources})
  target_link_libraries(course_sim_${name} PRIVATE course_options course_support course_cuda_headers)
  target_include_directories(course_sim_${name} PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
  if(heat STREQUAL "HOT") # Whether a * b + c rounds once or twice is for the PTX to say.
    target_compile_options(course_sim_${name} PRIVATE -O3 -ffp-contract=off -fno-math-errno -fno-trapping-math)
  else()
    course_cold(course_sim_${name})
  endif()
endfunction()

# The simulator's nvcc compiles every .cu file of the build, so it needs little else.
simulator_part(listings COLD compiler/annotate.cpp compiler/listing*.cpp compiler/machine_code.cpp)
simulator_part(building COLD compiler/lean_headers.cpp compiler/object_file.cpp tool/building.cpp
                             tool/nvcc_arguments.cpp tool/obstacles.cpp)
target_link_libraries(course_sim_building PUBLIC course_lexer)
simulator_part(compiler COLD compiler/*.cpp)
course_program(course-nvcc tool/nvcc_main.cpp LINK course_sim_building course_sim_compiler course_reports -pthread)
target_include_directories(course-nvcc PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
set_target_properties(course-nvcc PROPERTIES OUTPUT_NAME nvcc RUNTIME_OUTPUT_DIRECTORY "${COURSE_TOOLKIT}/bin")

simulator_part(memory HOT memory/*.cpp)
simulator_part(ptx HOT ptx/accesses.cpp ptx/block*.cpp ptx/calls.cpp ptx/cluster.cpp
                       ptx/taint_flow.cpp ptx/warp*.cpp ptx/non_finite.cpp ptx/row_checks.cpp)
simulator_part(translation COLD ptx/*.cpp)
simulator_part(instructions HOT ptx/instructions/*.cpp)
simulator_part(sass HOT sass/*.cpp)
simulator_part(checks HOT checks/*.cpp)
simulator_part(advice COLD estimate/*advice.cpp estimate/*_causes.cpp estimate/charge_sum.cpp estimate/*remedies.cpp)
simulator_part(estimate HOT estimate/*.cpp)
simulator_part(inspect COLD inspect/*.cpp runtime/inspect_phase.cpp)
simulator_part(hooks HOT runtime/*hooks.cpp)
simulator_part(runtime COLD runtime/*.cpp)
target_include_directories(course_sim_runtime SYSTEM PRIVATE "${COURSE_DW_INCLUDE_DIR}")

# These two see every character of a program's PTX and of its debugging information.
course_cold(BUT ptx/scanner.cpp ptx/terms.cpp)

# A hook asks who called it, so it must not be inlined.
set_target_properties(course_sim_hooks PROPERTIES UNITY_BUILD OFF)

set(parts compiler listings memory ptx translation instructions sass checks estimate advice inspect hooks runtime)
list(TRANSFORM parts REPLACE ".+" "$<TARGET_OBJECTS:course_sim_\\0>")
course_library(course_simulator ${parts} LINK course_reports course_lexer course_cuda_headers "${COURSE_DW_LIBRARY}"
                                             ${CMAKE_DL_LIBS} -pthread)

if(NOT COURSE_PROGRAMS)
  return()
endif()

course_library(course_no_simulator absent.cpp LINK course_reports course_cuda_headers)
course_cold(course_no_simulator)

# Users' programs are linked with this one library, under the names that Toolkit.cmake gives it.
simulator_part(cublas HOT runtime/cublas/*.cpp)
simulator_part(session COLD tool/session.cpp tool/embedding.cpp)
add_library(course_runtime SHARED ${parts})
target_link_libraries(course_runtime PRIVATE course_sim_cublas course_sim_session course_reports course_lexer
                                             "${COURSE_DW_LIBRARY}" ${CMAKE_DL_LIBS} -pthread)
target_link_options(course_runtime PRIVATE LINKER:--no-undefined)
set_target_properties(course_runtime PROPERTIES NO_SONAME ON LIBRARY_OUTPUT_DIRECTORY "${COURSE_TOOLKIT}/lib64")

simulator_part(plugins COLD tool/plugins.cpp)
course_library(course_toolchain $<TARGET_OBJECTS:course_sim_building> $<TARGET_OBJECTS:course_sim_plugins>
               LINK course_simulator course_lexer)

course_program(course-sim tool/main.cpp LINK course_sim_building course_sim_compiler course_sim_listings course_reports
                                             CLI11::CLI11 -pthread)
course_program(course-exec tool/exec_main.cpp LINK course_sim_compiler course_reports CLI11::CLI11 -pthread)
target_include_directories(course-exec PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
add_dependencies(course-sim course_runtime)
add_dependencies(course-exec course_runtime course-nvcc)

if(COURSE_TESTS)
  add_subdirectory(tests)
endif()
course_tests(simulator LINK course_toolchain course_cuda RUNS course-sim course-exec)
if(COURSE_TESTS) # The tests of the estimate and its advice launch these kernels.
  course_add_sources(simulator_tests tests/estimated_kernels.cu)
endif()
