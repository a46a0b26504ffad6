add_operation(LINK ${CMAKE_DL_LIBS})
course_cold(operation_gemm BUT reference.cpp)
