#include "common/simulator/compiler/listing.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <set>

#include "common/support/text.hpp"

namespace course::sim {
namespace {

using Lines = std::vector<std::string>;

// The text from just after `before` up to the first of the characters `after`.
std::string between(const std::string& line, std::string_view before, const char* after) {
  const std::size_t found = line.find(before);
  if (found == std::string::npos) return {};
  const std::size_t start = found + before.size();
  return line.substr(start, line.find_first_of(after, start) - start);
}

std::uint64_t number(const std::string& text) { return std::strtoull(text.c_str(), nullptr, 0); }

std::uint64_t number_before(const std::string& line, std::string_view words) {
  const std::size_t end = line.find(words);
  return end == std::string::npos ? 0 : number(line.substr(line.rfind(' ', end - 1) + 1));
}

CompiledKernel* named(Listing& listing, const std::string& symbol) {
  const auto kernel = std::ranges::find(listing.kernels, symbol, &CompiledKernel::symbol);
  return kernel == listing.kernels.end() ? nullptr : &*kernel;
}

void read_resources(const Lines& lines, Listing& listing) {
  CompiledKernel* kernel = nullptr;
  for (const std::string& line : lines) {
    if (const std::string symbol = between(line, "entry function '", "'"); !symbol.empty()) {
      listing.architecture = static_cast<int>(number(between(line, " for 'sm_", "'")));
      listing.kernels.push_back({symbol, full_name(symbol)});
    }
    if (const std::string symbol = between(line, "properties for ", " "); !symbol.empty())
      kernel = named(listing, symbol);
    if (!kernel) continue;
    Resources& needs = kernel->resources;
    if (const auto registers = static_cast<int>(number_before(line, " registers")))
      needs.registers = std::max(16, registers);  // A GPU gives no thread fewer.
    needs.shared_bytes += number_before(line, " bytes smem");
    needs.spill_bytes += number_before(line, " bytes spill stores");
    needs.stack_bytes = std::max({needs.stack_bytes, number_before(line, " bytes stack frame"),
                                  number_before(line, " bytes cumulative stack")});
  }
}

struct SizeAndAlignment {
  std::size_t bytes, alignment;
};

// ".shared .align 4 .b8 name[4096];" or ".shared .f32 name;"
SizeAndAlignment read_declaration(const std::string& line) {
  const std::string type = split(line.substr(0, line.rfind(' ')), '.').back();
  const std::size_t bytes = std::max<std::size_t>(1, number(type.substr(1)) / 8);
  if (line.find('[') == std::string::npos) return {bytes, bytes};
  return {bytes * number(between(line, "[", "]")), number(between(line, ".align ", " "))};
}

// The "name" of ".global .align 4 .b8 name[8] = {1, 2};"
std::string declared_symbol(const std::string& line) {
  const std::string head = trim(line.substr(0, line.find_first_of("[=;")));
  return head.substr(head.rfind(' ') + 1);
}

bool declares_variable(const std::string& line) {
  const std::string rest = line.starts_with(".visible ") || line.starts_with(".weak ")
                               ? line.substr(line.find(' ') + 1)
                               : line;
  return rest.starts_with(".global ") || rest.starts_with(".const ");
}

// Shared arrays follow one another as they are declared, with the dynamic one last.
void place_shared_arrays(const Lines& declarations, CompiledKernel& kernel) {
  std::size_t offset = 0;
  for (const bool dynamic : {false, true}) {
    for (const std::string& line : declarations) {
      const std::string symbol = declared_symbol(line);
      const bool is_used = std::ranges::any_of(kernel.ptx, [&](const CodeLine& code) {
        return code.text.find(symbol) != std::string::npos;
      });
      if (!is_used || line.starts_with(".extern") != dynamic) continue;
      const SizeAndAlignment array = read_declaration(line);
      offset = (offset + array.alignment - 1) / array.alignment * array.alignment;
      kernel.shared_arrays.emplace(offset, trim(split(full_name(symbol), ':').back()));
      offset += array.bytes;
    }
  }
}

// Returns every place in the source that the PTX names.
std::set<SourceLine> read_ptx(const Lines& lines, Listing& listing) {
  std::set<SourceLine> places;
  std::map<std::string, std::string> files;
  for (const std::string& line : lines) {
    if (!line.starts_with(".file")) continue;
    const std::size_t name = line.find('"') + 1;  // It may hold quotes itself.
    files[between(line, ".file ", " ")] = line.substr(name, line.rfind('"') - name);
  }
  CompiledKernel* kernel = nullptr;
  Lines shared;
  SourceLine where;
  for (const std::string& line : lines) {
    if (line.find(".entry ") != std::string::npos) {
      kernel = named(listing, between(line, ".entry ", "("));
    } else if (line.starts_with(".func") || line.find(" .func ") != std::string::npos) {
      kernel = nullptr;
    } else if (line.starts_with(".shared ") || line.starts_with(".extern .shared ")) {
      shared.push_back(line);
    } else if (line.starts_with(".loc ")) {
      for (const std::string_view from : {"inlined_at ", ".loc "}) {
        const Lines place = split(between(line, from, ","), ' ');
        if (place.size() < 2 || is_system_header(files[place[0]])) continue;
        where = {files[place[0]], static_cast<int>(number(place[1]))};
        places.insert(where);
      }
    } else if (declares_variable(line)) {
      listing.variables.push_back(declared_symbol(line));
    } else if (kernel && !line.starts_with('.') && !line.starts_with("//") &&
               (line.ends_with(';') || line.starts_with("$L__BB"))) {
      kernel->ptx.push_back({line, where});
    }
  }
  for (CompiledKernel& each : listing.kernels) place_shared_arrays(shared, each);
  return places;
}

void read_data(const std::string& line, DataSection& section) {
  std::vector<std::uint8_t>& bytes = section.bytes;
  if (line.ends_with(':')) section.symbols[line.substr(0, line.size() - 1)] = bytes.size();
  if (line.starts_with(".zero")) bytes.resize(bytes.size() + number(between(line, " ", ";")));
  if (const std::string symbol = between(line, ".dword ", ";"); !symbol.empty()) {
    section.pointers[bytes.size()] = symbol;
    bytes.resize(bytes.size() + sizeof(void*));
  }
  for (const std::string& byte : split(between(line, ".byte ", ";"), ',')) {
    if (!byte.empty()) bytes.push_back(number(byte));
  }
}

// An instruction's two lines follow its places in the source, of which the innermost comes first:
//   //## File "tiled.cu", line 19
//   /*0420*/ @!P0 LDG.E R29, desc[UR8][R8.64] ; /* 0x00000008081d8981 */
//   /* 0x000ea2000c1e1900 */
// A function that is inlined in several files can have its line paired with the wrong one. Such a
// place is not among the PTX's, and its caller's stands in.
void read_sass(const Lines& lines, const std::set<SourceLine>& places, Listing& listing) {
  CompiledKernel* kernel = nullptr;
  DataSection* data = nullptr;
  SourceLine where;
  bool is_placed = false;
  for (const std::string& line : lines) {
    if (line.starts_with(".section ")) {
      const std::string name = between(line, " ", ",");
      kernel = named(listing, between(name, ".text.", ","));
      const bool holds_data = name.starts_with(".nv.constant") || name.starts_with(".nv.global");
      data = holds_data ? &listing.data[name] : nullptr;
    } else if (data) {
      read_data(line, *data);
    } else if (!kernel) {
      continue;
    } else if (line.starts_with("//## File")) {
      const std::string file = line.substr(0, line.find("\", line ")).substr(line.find('"') + 1);
      const SourceLine place = {file, static_cast<int>(number(between(line, "\", line ", " ")))};
      if (!is_placed && places.contains(place)) {
        where = place;
        is_placed = true;
      }
    } else if (line.starts_with("/* 0x") && !kernel->sass->empty()) {
      kernel->sass->back().high_bits = number(line.substr(3));
    } else if (line.starts_with("/*")) {
      const std::string text = between(line, "*/", ";");
      kernel->sass->push_back({trim(text.substr(0, text.find("(*"))), where,
                               number(line.substr(line.rfind("/*") + 2))});
      is_placed = false;
    } else if (line.ends_with(':')) {
      kernel->labels[line.substr(0, line.size() - 1)] = kernel->sass->size();
    }
  }
}

// Each with single spaces between its words.
Lines tidy_lines(std::string text) {
  std::ranges::replace(text, '\t', ' ');
  text.erase(
      std::unique(text.begin(), text.end(), [](char a, char b) { return a == ' ' && b == ' '; }),
      text.end());
  Lines lines = split(text, '\n');
  for (std::string& line : lines) line = trim(line);
  return lines;
}

}  // namespace

Listing parse_listing(std::string_view text) {
  Lines parts = split(text, '\f');
  parts.resize(3);
  Listing listing;
  read_resources(tidy_lines(parts[0]), listing);
  const std::set<SourceLine> places = read_ptx(tidy_lines(parts[1]), listing);
  read_sass(tidy_lines(parts[2]), places, listing);
  for (CompiledKernel& kernel : listing.kernels) {
    while (!kernel.sass->empty() && kernel.sass->back().text == "NOP")
      kernel.sass->pop_back();  // Padding.
  }
  return listing;
}

const CompiledKernel* Listing::find(const std::string& symbol) const {
  auto kernel = std::ranges::find(kernels, symbol, &CompiledKernel::symbol);
  if (kernel == kernels.end())
    kernel = std::ranges::find(kernels, full_name(symbol), &CompiledKernel::name);
  return kernel == kernels.end() ? nullptr : &*kernel;
}

const std::string* Listing::find_variable(const std::string& symbol) const {
  auto variable = std::ranges::find(variables, symbol);
  if (variable == variables.end())
    variable = std::ranges::find(variables, full_name(symbol), full_name);
  return variable == variables.end() ? nullptr : &*variable;
}

std::string full_name(const std::string& symbol) {
  const std::unique_ptr<char, void (*)(void*)> plain(
      symbol.starts_with("_Z") ? abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr)
                               : nullptr,
      std::free);
  std::string name = replace_all(plain ? plain.get() : symbol, "(anonymous namespace)::", "");
  // nvcc puts what is `static` in a namespace of its own making.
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
  return name;
}

}  // namespace course::sim
