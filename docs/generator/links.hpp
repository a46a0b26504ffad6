#pragma once

#include <filesystem>
#include <functional>
#include <string>

namespace course::docs {

// A page's text, with `change` applied to the target of each link or picture that is our own.
std::string with_links(const std::string& text,
                       const std::function<std::string(const std::string&)>& change);

// Complains of each link to a file, or to a heading, that is not there.
bool links_lead_somewhere(const std::filesystem::path& page, const std::string& text);

}  // namespace course::docs
