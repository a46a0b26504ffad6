# This file writes the flags with which clangd, the editors' language server, reads the course's
# files. The file .clangd names the folders that hold those flags.
#
# The build's own compile_commands.json is not enough. It lacks the starters and the copies in my/,
# and clangd does not understand nvcc's options.

# This function writes compile_flags.txt into folder/cpp and into folder/cuda.
function(write_editor_flags folder cuda_headers)
  set(flags -std=c++20 -ferror-limit=0 "-I${PROJECT_SOURCE_DIR}" "-I${PROJECT_SOURCE_DIR}/common/include")
  file(GLOB libraries "${PROJECT_SOURCE_DIR}/[0-9][0-9]_*/lib/include")
  list(TRANSFORM libraries PREPEND -I)
  list(APPEND flags ${libraries})

  # Left to itself, clang takes the newest g++ that it finds, whose C++ headers may not be installed.
  foreach(headers IN LISTS CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES)
    if(headers MATCHES "/c\\+\\+/")
      list(APPEND flags -stdlib++-isystem "${headers}")
    endif()
  endforeach()
  foreach(headers IN LISTS cuda_headers)
    list(APPEND flags -isystem "${headers}" -isystem "${headers}/cccl")
  endforeach()

  set(cpp_flags -xc++ -include "${PROJECT_SOURCE_DIR}/common/grader/cpu/prelude.hpp")
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
    list(APPEND cpp_flags -march=native)
  endif()
  # clang does not look for a toolkit itself, since it would not recognise the wheels as one.
  set(cuda_flags -xcuda --cuda-host-only -nocudainc -nocudalib -Wno-unknown-cuda-version
                 -Xclang -fcuda-allow-variadic-functions -idirafter "${PROJECT_SOURCE_DIR}/cmake/clangd"
                 -include "${PROJECT_SOURCE_DIR}/cmake/clangd/cuda_prelude.h")
  foreach(language cpp cuda)
    string(JOIN "\n" lines ${${language}_flags} ${flags})
    file(CONFIGURE OUTPUT "${folder}/${language}/compile_flags.txt" CONTENT "@lines@\n" @ONLY)
  endforeach()
endfunction()

# A build outside build/sim and build/gpu writes nothing into the course's folder.
if(PROJECT_BINARY_DIR STREQUAL "${PROJECT_SOURCE_DIR}/build/sim")
  write_editor_flags("${PROJECT_SOURCE_DIR}/build/editor" "${cuda_headers}")
elseif(PROJECT_BINARY_DIR STREQUAL "${PROJECT_SOURCE_DIR}/build/gpu")
  write_editor_flags("${PROJECT_SOURCE_DIR}/build/editor" "${CUDAToolkit_INCLUDE_DIRS}")
endif()
