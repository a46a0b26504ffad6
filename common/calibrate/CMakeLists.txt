# A probe is a small benchmark that measures one rate of a GPU. The probes need a real GPU. The code
# that turns their results into a file is tested in both builds.
course_library(course_gpu_description description.cpp LINK course_reports)
course_cold(course_gpu_description)

if(COURSE_BACKEND STREQUAL "gpu")
  course_glob(probes *.cu)
  course_program(course-calibrate main.cpp ${probes} LINK course_gpu_description course_device CLI11::CLI11)
endif()

course_tests(calibrate LINK course_gpu_description)
