# This file finds each copy of nvcc on this machine, and tries it on a small file. That trial is needed
# because an installed nvcc may not work: it may be too old for the C library, or lack its headers.
#
# choose_nvcc(names...) sets:
#   nvcc          the first of `names` that works, or "" if none does
#   nvcc_host     the host compiler to give it with -ccbin, or "" if its usual one will do
#   nvcc_version  such as 13.2
#   nvcc_trouble  what is wrong with the first one that was passed over, or ""
#
# The caller sets `nvcc_trials`, a folder in which the results are kept for later commands.

get_filename_component(nvcc_wheel "${CMAKE_CURRENT_LIST_DIR}/../build/nvcc/nvidia/cu13/bin/nvcc" ABSOLUTE)
set(nvcc_trial_source "${CMAKE_CURRENT_LIST_DIR}/nvcc_trial.cu")

# This function lists the nvcc of each CUDA Toolkit, in the order of preference.
function(list_toolkits variable)
  find_program(named NAMES "$ENV{CUDACXX}" NO_CACHE)
  string(REPLACE ":" "/nvcc;" on_path "$ENV{PATH}:")
  find_program(usual nvcc PATHS ENV CUDA_HOME ENV CUDA_PATH /usr/local/cuda PATH_SUFFIXES bin
               NO_DEFAULT_PATH NO_CACHE)
  set(found "")
  foreach(path IN LISTS named on_path usual)
    if(IS_ABSOLUTE "${path}" AND EXISTS "${path}" AND NOT IS_DIRECTORY "${path}")
      list(APPEND found "${path}")
    endif()
  endforeach()
  list(REMOVE_DUPLICATES found)
  set(${variable} "${found}" PARENT_SCOPE)
endfunction()

# This function names the file that caches the result of a trial. The name changes with anything
# that could change the result: nvcc, its host compiler, the C library and the options.
function(trial_file variable program host)
  find_program(used NAMES "${host}" gcc NO_CACHE)
  set(conditions "${host} $ENV{NVCC_PREPEND_FLAGS} $ENV{NVCC_APPEND_FLAGS}")
  foreach(file "${program}" "${used}" /usr/include/features.h "${nvcc_trial_source}")
    get_filename_component(real "${file}" REALPATH)
    file(TIMESTAMP "${real}" changed "%s" UTC)
    string(APPEND conditions " ${file} ${real} ${changed}")
  endforeach()
  string(MD5 name "${conditions}")
  set(${variable} "${nvcc_trials}/${name}" PARENT_SCOPE)
endfunction()

# This function sets `variable` to "works VERSION", or else to the reason why `program` does not
# work.
function(try_nvcc variable program host)
  execute_process(COMMAND "${program}" --version OUTPUT_VARIABLE about ERROR_QUIET TIMEOUT 60)
  if(NOT about MATCHES "release ([0-9]+\\.[0-9]+)")
    set(${variable} "${program} does not run" PARENT_SCOPE)
    return()
  endif()
  set(version "${CMAKE_MATCH_1}")
  if(version VERSION_LESS 12)
    set(${variable} "the CUDA Toolkit is ${version}, and 12 or later is needed" PARENT_SCOPE)
    return()
  endif()

  set(flags "")
  if(host)
    set(flags "-ccbin=${host}")
  endif()
  # nvcc hands its arguments to a shell, so it gets names that have no odd characters.
  string(RANDOM name)
  set(folder "${nvcc_trials}/${name}")
  file(COPY "${nvcc_trial_source}" DESTINATION "${folder}")
  execute_process(COMMAND "${program}" ${flags} -std=c++20 -c nvcc_trial.cu WORKING_DIRECTORY "${folder}"
                  OUTPUT_VARIABLE said ERROR_VARIABLE said RESULT_VARIABLE failed TIMEOUT 300)
  file(REMOVE_RECURSE "${folder}")
  if(failed)
    string(REGEX MATCH "(error|fatal) *:[^\n;]*" cause "${said}")
    string(REGEX REPLACE "! The nvcc flag.*" "" cause "${cause}")
    if(NOT cause)
      string(REGEX MATCH "[^\n;]+" cause "${said}\nit gave no reason")
    endif()
    set(${variable} "${program} cannot compile a small file (${cause})" PARENT_SCOPE)
  else()
    set(${variable} "works ${version}" PARENT_SCOPE)
  endif()
endfunction()

# nvcc refuses a g++ that is newer than itself. So this function lists the usual g++ first, and then
# each installed version from the newest to the oldest. If the user has named a compiler, the list
# has only that one.
function(list_host_compilers variable)
  set(hosts "$ENV{NVCC_CCBIN}")
  if(NOT hosts)
    set(hosts "$ENV{CUDAHOSTCXX}")
  endif()
  if(NOT hosts)
    set(hosts usual)
    foreach(version 15 14 13 12 11)
      find_program(gcc_${version} g++-${version} NO_CACHE)
      if(gcc_${version})
        list(APPEND hosts "${gcc_${version}}")
      endif()
    endforeach()
  endif()
  set(${variable} "${hosts}" PARENT_SCOPE)
endfunction()

function(choose_nvcc)
  set(nvcc "" PARENT_SCOPE)
  set(nvcc_host "" PARENT_SCOPE)
  set(nvcc_version "" PARENT_SCOPE)
  set(nvcc_trouble "" PARENT_SCOPE)
  set(failures "")
  list_host_compilers(hosts)
  foreach(host IN LISTS hosts)
    string(REGEX REPLACE "^usual$" "" host "${host}")
    foreach(program IN LISTS ARGN)
      trial_file(kept "${program}" "${host}")
      if(EXISTS "${kept}")
        file(READ "${kept}" result)
      else()
        try_nvcc(result "${program}" "${host}")
        file(WRITE "${kept}" "${result}")
      endif()
      if(result MATCHES "^works (.*)")
        set(nvcc "${program}" PARENT_SCOPE)
        set(nvcc_host "${host}" PARENT_SCOPE)
        set(nvcc_version "${CMAKE_MATCH_1}" PARENT_SCOPE)
        if(program STREQUAL ARGV0) # None was passed over.
          set(nvcc_trouble "" PARENT_SCOPE)
        endif()
        return()
      endif()
      if(NOT failures)
        set(nvcc_trouble "${result}" PARENT_SCOPE)
      endif()
      list(APPEND failures "${kept}")
    endforeach()
  endforeach()
  if(failures) # The cause may be temporary, such as a full disk, so failures are not cached.
    file(REMOVE ${failures})
  endif()
endfunction()
