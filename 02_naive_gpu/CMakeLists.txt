add_chapter(LINK operation::gemm course_cpu_gemm)
course_program(02_first_program first_program.cu LINK operation::gemm course_cuda)
add_dependencies(02_naive_gpu 02_first_program)
course_program(02_timing timing.cu LINK course_cuda)
