// This file builds a Listing from the figures that ptxas prints and from the PTX. listing_sass.cpp
// adds the machine code.

#include "common/simulator/compiler/listing.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <utility>

#include "common/simulator/compiler/listing_text.hpp"
#include "common/support/text.hpp"

namespace course::sim {
namespace {

std::uint64_t number_before(std::string_view line, std::string_view words) {
  const std::size_t end = line.find(words);
  return end == kNotFound ? 0 : leading_number(line.substr(line.rfind(' ', end - 1) + 1));
}

void read_resources(const ListingLines& lines, Listing& listing) {
  CompiledKernel* kernel = nullptr;
  for (const std::string_view line : lines) {
    if (const std::string symbol(between(line, "entry function '", "'")); !symbol.empty()) {
      listing.architecture = static_cast<int>(leading_number(between(line, " for 'sm_", "'")));
      listing.kernels.push_back({symbol, full_name(symbol)});
    }
    if (const std::string_view symbol = between(line, "properties for ", " "); !symbol.empty())
      kernel = kernel_with_symbol(listing, symbol);
    if (!kernel) continue;
    Resources& needs = kernel->resources;
    if (const auto registers = static_cast<int>(number_before(line, " registers")))
      needs.registers = std::max(16, registers);  // A GPU gives a thread at least 16 registers.
    needs.shared_bytes += number_before(line, " bytes smem");
    needs.spill_bytes += number_before(line, " bytes spill stores");
    needs.stack_bytes = std::max({needs.stack_bytes, number_before(line, " bytes stack frame"),
                                  number_before(line, " bytes cumulative stack")});
  }
}

struct SharedDeclaration {
  std::string symbol;
  std::size_t bytes, alignment;
  bool is_dynamic;
};

// The line looks like ".shared .align 4 .b8 name[4096];" or ".shared .f32 name;".
SharedDeclaration read_shared_declaration(std::string_view line) {
  const std::string_view head = line.substr(0, line.rfind(' '));
  const std::size_t element = leading_number(head.substr(head.rfind('.') + 2)) / 8;
  const std::size_t count = line.ends_with("];") ? leading_number(between(line, "[", "]")) : 1;
  return {std::string(between(line.substr(head.size()), " ", "[;")), element * count,
          std::max<std::size_t>({1, element, leading_number(between(line, ".align ", " "))}),
          line.starts_with(".extern")};
}

// The line looks like ".param .align 64 .b8 name[128]," or ".param .u64 .ptr .align 1 name,".
std::size_t alignment_of_parameter(std::string_view line) {
  if (line.starts_with(".param .align ")) return leading_number(between(line, ".align ", " "));
  return leading_number(between(line, ".param .", " ").substr(1)) / 8;
}

// Shared arrays follow one another as they are declared, with the dynamic one last.
void place_shared_arrays(const std::vector<SharedDeclaration>& arrays, CompiledKernel& kernel) {
  std::string moves;  // An array is used through its address, which `mov` takes, or else by name.
  for (const CodeLine& code : kernel.ptx) {
    if (code.text.starts_with("mov.u") || code.text.find("shared") != kNotFound) moves += code.text;
  }
  std::size_t offset = 0;
  for (const bool dynamic : {false, true}) {
    for (const SharedDeclaration& array : arrays) {
      if (array.is_dynamic != dynamic || moves.find(array.symbol) == kNotFound) continue;
      offset = (offset + array.alignment - 1) / array.alignment * array.alignment;
      kernel.shared_arrays.emplace(offset, trim(split(full_name(array.symbol), ':').back()));
      offset += array.bytes;
    }
  }
}

// The result has the names of the user's own files, by their numbers. Code from NVIDIA's headers is
// charged to the line that called it.
std::map<std::uint64_t, std::string> users_files(const ListingLines& lines) {
  std::map<std::uint64_t, std::string> files;
  for (const std::string_view line : lines) {
    if (!line.starts_with(".file")) continue;
    const std::size_t start = line.find('"') + 1;  // The name may hold quotes itself.
    std::string name = unescape_file_name(line.substr(start, line.rfind('"') - start));
    if (!is_system_header(name)) files[leading_number(between(line, " ", " "))] = std::move(name);
  }
  return files;
}

PtxPlaces read_ptx(const ListingLines& lines, Listing& listing) {
  const std::map<std::uint64_t, std::string> files = users_files(lines);
  PtxPlaces places;
  // For each file, line and column, this has the calls that last led there.
  std::map<std::string_view, CallStack> latest_chain;
  CompiledKernel* kernel = nullptr;
  std::vector<SharedDeclaration> shared;
  SourceLine where;
  for (std::size_t number = 1; number <= lines.size(); ++number) {
    const std::string_view line = lines[number - 1];
    if (line.starts_with(".loc ")) {
      const std::string_view place = between(line, ".loc ", ",");
      CallStack chain = latest_chain[between(line, "inlined_at ", ",")];
      if (const auto file = files.find(leading_number(place)); file != files.end()) {
        chain.insert(chain.begin(),
                     {file->second, static_cast<int>(leading_number(between(place, " ", " ")))});
      }
      if (!chain.empty()) where = chain.front();
      places.all.insert(chain.begin(), chain.end());
      places.from_line[number] = latest_chain[place] = chain;
    } else if (line.find(".entry ") != kNotFound) {
      kernel = kernel_with_symbol(listing, between(line, ".entry ", "("));
      where = {};
    } else if (line.starts_with(".func") || line.find(" .func ") != kNotFound) {
      kernel = nullptr;
    } else if (kernel && kernel->ptx.empty() && line.starts_with(".param ") &&
               !line.ends_with(';')) {
      kernel->parameter_alignments.push_back(alignment_of_parameter(line));
    } else if (line.starts_with(".shared ") || line.starts_with(".extern .shared ")) {
      shared.push_back(read_shared_declaration(line));
    } else if (kernel && !line.starts_with('.') && !line.starts_with("//") &&
               (line.ends_with(';') || line.starts_with("$L__BB"))) {
      kernel->ptx.push_back({std::string(line), where});
    }
  }
  for (CompiledKernel& each : listing.kernels) place_shared_arrays(shared, each);
  return places;
}

// This function rewrites the text with single spaces between its words, and returns its lines. A
// file's name in quotes stays as it is.
ListingLines tidy_lines(std::string& text) {
  ListingLines lines;
  char *line = text.data(), *end = line;
  bool has_gap = false, has_quote = false;
  for (const char next : text) {
    if (next == '\n') {
      lines.emplace_back(line, end);
      line = end;
      has_gap = has_quote = false;
    } else if ((next == ' ' || next == '\t') && !has_quote) {
      has_gap = end != line;
    } else {
      if (std::exchange(has_gap, false)) *end++ = ' ';
      *end++ = next;
      has_quote = has_quote || next == '"';
    }
  }
  lines.emplace_back(line, end);
  return lines;
}

}  // namespace

Listing parse_listing(std::string_view text) {
  std::array<std::string, 3> parts;
  for (std::string& part : parts) {
    part = text.substr(0, text.find('\f'));
    text.remove_prefix(std::min(text.size(), part.size() + 1));
  }
  Listing listing;
  read_resources(tidy_lines(parts[0]), listing);
  const PtxPlaces places = read_ptx(tidy_lines(parts[1]), listing);
  read_sass(tidy_lines(parts[2]), places, listing);
  for (CompiledKernel& kernel : listing.kernels) {
    while (!kernel.sass->empty() && kernel.sass->back().text == "NOP")
      kernel.sass->pop_back();  // These NOPs are only padding.
  }
  return listing;
}

const CompiledKernel* Listing::find(const std::string& symbol) const {
  auto kernel = std::ranges::find(kernels, symbol, &CompiledKernel::symbol);
  if (kernel == kernels.end())
    kernel = std::ranges::find(kernels, full_name(symbol), &CompiledKernel::name);
  return kernel == kernels.end() ? nullptr : &*kernel;
}

std::string full_name(std::string symbol) {
  // With -rdc, a `static` name gets a prefix: __nv_static_N_, then N characters, and then _.
  if (constexpr std::string_view kPrefix = "__nv_static_"; symbol.starts_with(kPrefix)) {
    const std::size_t length = leading_number(symbol.substr(kPrefix.size()));
    symbol.erase(0, symbol.find('_', kPrefix.size()) + 1 + length + 1);
  }
  const std::unique_ptr<char, void (*)(void*)> plain(
      symbol.starts_with("_Z") ? abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr)
                               : nullptr,
      std::free);
  std::string name = replace_all(plain ? plain.get() : symbol, "(anonymous namespace)::", "");
  // nvcc puts `static` names in a namespace of its own.
  for (std::size_t start; (start = name.find("_INTERNAL_")) != std::string::npos;) {
    const std::size_t end = name.find("::", start);
    if (end == std::string::npos) break;
    name.erase(start, end + 2 - start);
  }
  name = replace_all(name, " >", ">");
  return name.starts_with("void ") ? name.substr(5) : name;
}

std::string kernel_name(const std::string& symbol) {
  std::string name = full_name(symbol);
  int depth = 0;
  for (std::size_t i = 0; i < name.size(); ++i) {
    depth += (name[i] == '<') - (name[i] == '>');
    if (name[i] == '(' && depth == 0) name.resize(i);
  }
  constexpr std::size_t kLongest = 80;  // A longer name is cut down.
  if (name.size() <= kLongest) return name;
  const std::vector<std::string> scopes = split(name.substr(0, name.find('<')), ':');
  return (scopes.size() > 1 ? scopes.front() + "::" : "") + scopes.back() +
         (name.ends_with('>') ? "<...>" : "");
}

}  // namespace course::sim
