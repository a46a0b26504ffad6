#pragma once

// These functions prepare the web book, which the tool mdBook then builds.

#include <filesystem>
#include <string>

namespace course::docs {

// This function returns the simulator's list of GPUs, as JavaScript for the playground.
std::string gpus_script();

// This function writes mdBook's input into `folder`. That is the pages with their pictures, a page
// for each step and for each linked file, the simulator's reports, the contents, and a copy of
// docs/book.
void write_book(const std::filesystem::path& folder);

}  // namespace course::docs
