add_chapter(LINK operation::gemm)

if(COURSE_TESTS AND COURSE_BACKEND STREQUAL "sim")
  course_add_sources(03_tiled_shared_tests NO_DEBUG_PTX tests/answers.cu)
endif()
