# This file says what `cmake --install` and CPack install: the chapters' programs, and the libraries
# for find_package.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

if(COURSE_PROGRAMS)
  set_target_properties(${chapters} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS ${chapters})
endif()
install(FILES LICENSE TYPE DOC)

set(libraries cpu_gemm gemm transpose convolution options threads cuda)
if(COURSE_BACKEND STREQUAL "sim")
  list(APPEND libraries simulator reports lexer support cuda_headers)
endif()
foreach(library IN LISTS libraries)
  set_target_properties(course_${library} PROPERTIES EXPORT_NAME ${library})
  install(TARGETS course_${library} EXPORT libraries INCLUDES DESTINATION include)
endforeach()

# `./course build` makes this target, so that everything that can be installed has been built.
list(TRANSFORM libraries PREPEND course_)
add_custom_target(installed)
add_dependencies(installed ${libraries})
if(COURSE_PROGRAMS)
  add_dependencies(installed ${chapters})
endif()

file(GLOB headers */lib/include/course common/include/course)
install(DIRECTORY ${headers} DESTINATION include)

set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/kernel-course")
install(EXPORT libraries NAMESPACE course:: DESTINATION "${package_folder}")
configure_file(cmake/kernel-course-config.cmake.in kernel-course-config.cmake @ONLY)
write_basic_package_version_file(kernel-course-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES "${PROJECT_BINARY_DIR}/kernel-course-config.cmake"
              "${PROJECT_BINARY_DIR}/kernel-course-config-version.cmake" DESTINATION "${package_folder}")

set(CPACK_GENERATOR TGZ)
set(CPACK_STRIP_FILES OFF) # The simulator finds a source line in the debugging information.
set(CPACK_PACKAGE_FILE_NAME "kernel-course-${PROJECT_VERSION}-${COURSE_BACKEND}-${CMAKE_SYSTEM_PROCESSOR}")
include(CPack)
