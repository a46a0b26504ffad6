add_chapter(FOLDERS framework framework/checking sums/steps attention/steps
            COLD_FOLDERS framework/training sums attention attention/baselines
            LINK course_convolution course_files course_pictures cudnn_convolution my_kernels)
course_for_hopper(08_backprop_steps attention/steps/hopper LINK course_gemm)
course_cold(BUT framework/training/data.cpp) # It converts every pixel of the data.
foreach(part steps cold)
  target_compile_definitions(08_backprop_${part} PRIVATE COURSE_PYTORCH_SCRIPT="${CMAKE_CURRENT_SOURCE_DIR}/in_pytorch.py")
endforeach()
target_link_libraries(08_backprop_problems PRIVATE course_cudnn)

# --mine builds the learner's answers, and loads them.
course_library(my_kernels NO_DEBUG_PTX mine/kernels.cpp mine/network.cu mine/training.cpp LINK course_kernel_compiler)
course_cold(my_kernels)
if(COURSE_BACKEND STREQUAL "sim")
  course_lend(course_simulator TO 08_backprop)
endif()

if(COURSE_TESTS AND COURSE_BACKEND STREQUAL "sim")
  course_add_sources(08_backprop_tests NO_DEBUG_PTX tests/answers.cu)
endif()
