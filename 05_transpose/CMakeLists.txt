add_chapter(LIBRARY course_transpose LIBRARY_LINK course_cuda course_threads
            LINK operation::transpose course_pictures)

if(COURSE_TESTS AND COURSE_BACKEND STREQUAL "sim")
  course_add_sources(05_transpose_tests NO_DEBUG_PTX tests/answers.cu)
endif()
