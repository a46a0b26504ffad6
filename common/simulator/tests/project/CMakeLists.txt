cmake_minimum_required(VERSION 3.22)
project(scale LANGUAGES CXX CUDA)
find_package(CUDAToolkit REQUIRED)

add_library(kernels STATIC scale.cu factor.cu)
target_include_directories(kernels PUBLIC include)
target_compile_definitions(kernels PRIVATE FACTOR=3)

add_executable(app main.cpp)
target_link_libraries(app PRIVATE kernels CUDA::cudart CUDA::cublas)
set_target_properties(kernels app PROPERTIES CUDA_SEPARABLE_COMPILATION ON)
