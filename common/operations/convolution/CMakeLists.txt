add_operation(LINK course_pictures)
