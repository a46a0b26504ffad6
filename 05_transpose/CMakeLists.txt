add_chapter(LIBRARY course_transpose LIBRARY_LINK course_cuda course_threads
            LINK operation::transpose course_pictures)
