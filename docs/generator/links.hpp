#pragma once

// These functions rewrite and check the links of a Markdown page.

#include <filesystem>
#include <functional>
#include <string>

namespace course::docs {

// This function applies `change` to the target of each link or picture, apart from web addresses.
// It returns the new text.
std::string with_links(const std::string& text,
                       const std::function<std::string(const std::string&)>& change);

// This function prints an error for each link to a missing file or heading. It returns true if
// there is none.
bool check_links(const std::filesystem::path& page, const std::string& text);

}  // namespace course::docs
