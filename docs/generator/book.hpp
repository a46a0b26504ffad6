#pragma once

#include <filesystem>
#include <string>

namespace course::docs {

// The simulator's GPUs, as JavaScript for the playground.
std::string gpus_script();

// Writes what mdBook builds the book from: the pages and their pictures, a page for each step and
// for each file that they link to, the simulator's reports, the contents, and docs/book.
void write_book(const std::filesystem::path& folder);

}  // namespace course::docs
