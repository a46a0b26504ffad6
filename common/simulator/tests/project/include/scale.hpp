#pragma once

// A small project of several files, as people bring them. One kernel calls a function in another
// file, so it needs relocatable device code.

void scale(float* data, int count);
