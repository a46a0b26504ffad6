"""This package is the worker, the process in which the code of one loaded file runs.

A crash or an endless loop there cannot harm the user's interpreter. This package is apart from
kernel_course so that the process starts without importing NumPy.
"""
