#!/usr/bin/env bash
# Gradescope runs this once, as root, when it builds the autograder's image.
set -e
# Even for its help, `mark` first installs the packages and nvcc, and builds the grader.
bash /autograder/source/kernel-course/course mark --help
