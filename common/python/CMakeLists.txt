# The Python module needs no building. Its test is skipped where python3 has no NumPy.

if(COURSE_BACKEND STREQUAL "sim")
  set(exec $<TARGET_FILE:course-exec>)
endif()
add_test(NAME python/module
         COMMAND sh -c "python3 -c 'import numpy' || exit 77; exec \"$@\"" sh
                 "${CMAKE_COMMAND}" -E env "COURSE_BACKEND=${COURSE_BACKEND}"
                 ${exec} python3 -B -m unittest discover --start-directory tests --pattern *_test.py
         WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
set_tests_properties(python/module PROPERTIES SKIP_RETURN_CODE 77)
