# The tests' large programs are compiled with the build, so that a second run of the tests does not
# wait for nvcc again. prebuilt.hpp finds them.

add_custom_target(simulator_test_programs ALL)

# A program is compiled again when the simulator's nvcc changes. The runtime is a shared library, so
# a change there needs nothing.
course_glob(compiler_files ../compiler/* ../tool/building.* ../tool/nvcc_* ../runtime/include/*.h*)

# test_programs(gpus... FILES patterns... [OPTIONS options...])
# A file that an earlier call has built for a GPU is left out.
function(test_programs)
  cmake_parse_arguments(arg "" "" "FILES;OPTIONS" ${ARGN})
  course_glob(sources ${arg_FILES})
  list(FILTER sources EXCLUDE REGEX "/edge_values\\.cu$") # Its test writes a part of it.
  # CUDA 12 lacks some of Hopper's instructions. That should fail their tests, and not the build.
  if(nvcc_version VERSION_LESS 13)
    set(go_on || true)
  endif()
  foreach(gpu IN LISTS arg_UNPARSED_ARGUMENTS)
    file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/tests/${gpu}")
    set(compile "${CMAKE_COMMAND}" -E env COURSE_SIM_GPU=${gpu} ${CMAKE_CROSSCOMPILING_EMULATOR}
                $<TARGET_FILE:course-nvcc>)
    foreach(source IN LISTS sources)
      get_filename_component(name "${source}" NAME_WE)
      if(TARGET program_${gpu}_${name})
        continue()
      endif()
      set(program "${PROJECT_BINARY_DIR}/tests/${gpu}/${name}")
      add_custom_command(
        OUTPUT "${program}"
        COMMAND ${compile} -std=c++20 -w ${arg_OPTIONS} -c "${source}" -o "${program}.o"
                -MD -MT "${program}" -MF "${program}.d"
        COMMAND ${compile} "${program}.o" -lcublas -o "${program}" ${go_on}
        DEPENDS "${source}" "${nvcc}" ${compiler_files}
        DEPFILE "${program}.d"
        COMMENT "Compiling the test program ${name} for the simulated ${gpu}"
        VERBATIM)
      add_custom_target(program_${gpu}_${name} DEPENDS "${program}")
      add_dependencies(program_${gpu}_${name} course-nvcc course_runtime)
      add_dependencies(simulator_test_programs program_${gpu}_${name})
    endforeach()
  endforeach()
endfunction()

# No bugs are looked for in these.
set(unchecked OPTIONS --sim-no-debug-ptx)
test_programs(h100 t4 a100 rtx4090 FILES replayed.cu ${unchecked})
test_programs(h100 t4 rtx4090 FILES replayed_extras.cu ${unchecked})
test_programs(h100 FILES replayed_hopper.cu driver_values.cu matrix_values.cu surface_values.cu
                         texture_values.cu ${unchecked})

test_programs(h100 FILES device_runtime.cu OPTIONS -rdc=true)
test_programs(h100 FILES planted*.cu *_mistakes.cu *_values.cu blas_calls.cu groups_and_graphs.cu
                         header_libraries.cu language.cu runtime_calls.cu scheduling.cu)
