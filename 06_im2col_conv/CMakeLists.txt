add_chapter(LIBRARY course_convolution LIBRARY_LINK course_gemm course_transpose
            LINK operation::convolution cudnn_convolution TEST_LINK method_tests)
if(COURSE_PROGRAMS)
  course_folder(cudnn_convolution cudnn LINK operation::convolution course_cudnn)
  course_lend(cudnn_convolution)
endif()
if(COURSE_TESTS)
  course_library(method_tests shared/method_tests.cpp LINK course_testing operation::convolution)
endif()
