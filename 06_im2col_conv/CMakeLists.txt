add_chapter(LIBRARY course_convolution LIBRARY_LINK course_gemm course_transpose
            LINK operation::convolution cudnn_convolution TEST_LINK method_tests)
if(COURSE_PROGRAMS)
  course_folder(cudnn_convolution cudnn LINK operation::convolution course_cudnn)
  course_lend(cudnn_convolution)
endif()
if(COURSE_TESTS)
  course_library(method_tests shared/method_tests.cpp LINK course_testing operation::convolution)
  course_cold(method_tests)
endif()

if(COURSE_TESTS AND COURSE_BACKEND STREQUAL "sim")
  course_add_sources(06_im2col_conv_tests NO_DEBUG_PTX tests/answers.cu)
endif()
