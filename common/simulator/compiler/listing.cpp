#include "common/simulator/compiler/listing.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <optional>
#include <set>
#include <utility>

#include "common/support/text.hpp"

namespace course::sim {
namespace {

using ListingLines = std::vector<std::string_view>;
constexpr std::size_t kNotFound = std::string_view::npos;

// The text from just after `before` up to the first of the characters `after`.
std::string_view between(std::string_view line, std::string_view before, const char* after) {
  const std::size_t found = line.find(before);
  if (found == kNotFound) return {};
  line.remove_prefix(found + before.size());
  return line.substr(0, line.find_first_of(after));
}

std::uint64_t leading_number(std::string_view text) {
  return std::strtoull(std::string(text).c_str(), nullptr, 0);
}

std::uint64_t number_before(std::string_view line, std::string_view words) {
  const std::size_t end = line.find(words);
  return end == kNotFound ? 0 : leading_number(line.substr(line.rfind(' ', end - 1) + 1));
}

CompiledKernel* kernel_with_symbol(Listing& listing, std::string_view symbol) {
  const auto kernel = std::ranges::find(listing.kernels, symbol, &CompiledKernel::symbol);
  return kernel == listing.kernels.end() ? nullptr : &*kernel;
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
      needs.registers = std::max(16, registers);  // A GPU gives no thread fewer.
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

// ".shared .align 4 .b8 name[4096];" or ".shared .f32 name;"
SharedDeclaration read_shared_declaration(std::string_view line) {
  const std::string_view head = line.substr(0, line.rfind(' '));
  const std::size_t element = leading_number(head.substr(head.rfind('.') + 2)) / 8;
  const std::size_t count = line.ends_with("];") ? leading_number(between(line, "[", "]")) : 1;
  return {std::string(between(line.substr(head.size()), " ", "[;")), element * count,
          std::max<std::size_t>({1, element, leading_number(between(line, ".align ", " "))}),
          line.starts_with(".extern")};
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

// The names of the user's own files, by their numbers. Code from NVIDIA's headers is charged to the
// line that called it.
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

// Returns every place in the user's files that the PTX names.
std::set<SourceLine> read_ptx(const ListingLines& lines, Listing& listing) {
  const std::map<std::uint64_t, std::string> files = users_files(lines);
  std::set<SourceLine> places;
  CompiledKernel* kernel = nullptr;
  std::vector<SharedDeclaration> shared;
  SourceLine where;
  for (const std::string_view line : lines) {
    if (line.starts_with(".loc ")) {
      for (const std::string_view from : {"inlined_at ", ".loc "}) {
        const std::string_view place = between(line, from, ",");  // A file, a line and a column.
        const auto file = files.find(leading_number(place));
        if (file == files.end()) continue;
        where = {file->second, static_cast<int>(leading_number(between(place, " ", " ")))};
        places.insert(where);
      }
    } else if (line.find(".entry ") != kNotFound) {
      kernel = kernel_with_symbol(listing, between(line, ".entry ", "("));
      where = {};
    } else if (line.starts_with(".func") || line.find(" .func ") != kNotFound) {
      kernel = nullptr;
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

void read_data(std::string_view line, DataSection& section) {
  std::vector<std::uint8_t>& bytes = section.bytes;
  if (line.ends_with(':')) section.symbols.emplace(line.substr(0, line.size() - 1), bytes.size());
  if (line.starts_with(".zero"))
    bytes.resize(bytes.size() + leading_number(between(line, " ", ";")));
  if (const std::string_view symbol = between(line, ".dword ", ";"); !symbol.empty()) {
    section.pointers[bytes.size()] = symbol;
    bytes.resize(bytes.size() + sizeof(void*));
  }
  for (const std::string& byte : split(between(line, ".byte ", ";"), ',')) {
    if (!byte.empty()) bytes.push_back(leading_number(byte));
  }
}

// Reads one kernel's machine code. Where an instruction is from another place in the source than
// the one before, its two lines follow the chain of inlining, of which the innermost comes first:
//   //## File "tile.cuh", line 5 inlined at "tiled.cu", line 19
//   //## File "tiled.cu", line 19
//   /*0420*/ @!P0 LDG.E R29, desc[UR8][R8.64] ; /* 0x00000008081d8981 */
//   /* 0x000ea2000c1e1900 */
class SassReader {
 public:
  SassReader(CompiledKernel& kernel, const std::set<SourceLine>& users_places)
      : kernel_(kernel), users_places_(users_places) {}

  void read(std::string_view line) {
    std::vector<CodeLine>& sass = *kernel_.sass;
    if (line.starts_with("//## File")) {
      add_place(line);
    } else if (line.starts_with("/* 0x") && !sass.empty()) {
      sass.back().high_bits = leading_number(line.substr(3));
    } else if (line.starts_with("/*")) {
      add_instruction(line);
    } else if (line.ends_with(':')) {
      const std::string label(line.substr(0, line.size() - 1));
      kernel_.labels[label] = sass.size();
      if (label.starts_with('$')) enter_function(label);
    }
  }

 private:
  // A function that is inlined in several files can have its line paired with the wrong one. Such a
  // place is not among the PTX's, and its caller's stands in.
  void add_place(std::string_view line) {
    const std::string_view file = line.substr(0, line.find("\", line ")).substr(line.find('"') + 1);
    const SourceLine place = {std::string(file),
                              static_cast<int>(leading_number(between(line, "\", line ", " ")))};
    if (!new_chain_) new_chain_.emplace();
    if (users_places_.contains(place) && (new_chain_->empty() || new_chain_->back() != place))
      new_chain_->push_back(place);
  }

  void add_instruction(std::string_view line) {
    // A library's own kernel has a line of the user's only where it calls a functor.
    if (new_chain_ && kernel_.sass->empty()) is_librarys_kernel_ = new_chain_->empty();
    if (new_chain_ && !new_chain_->empty()) {
      chain_ = *new_chain_;
      chain_.insert(chain_.end(), call_.begin(), call_.end());
    } else if (new_chain_ && is_librarys_kernel_) {
      chain_.clear();
    }
    new_chain_.reset();
    const std::string_view text = between(line, "*/", ";");
    kernel_.sass->push_back({trim(text.substr(0, text.find("(*"))),
                             chain_.empty() ? SourceLine{} : chain_.front(),
                             leading_number(line.substr(line.rfind("/*") + 2))});
    kernel_.called_from.emplace_back(chain_.begin() + !chain_.empty(), chain_.end());
    if (text.find("CALL") != kNotFound) first_calls_.emplace(between(text, "`(", ")"), chain_);
  }

  // A function that is not inlined follows the kernel. Its first call stands for all.
  void enter_function(const std::string& label) { call_ = first_calls_[label]; }

  CompiledKernel& kernel_;
  const std::set<SourceLine>& users_places_;
  CallStack chain_, call_;
  std::optional<CallStack> new_chain_;
  std::map<std::string, CallStack> first_calls_;
  bool is_librarys_kernel_ = false;
};

void read_sass(const ListingLines& lines, const std::set<SourceLine>& places, Listing& listing) {
  std::optional<SassReader> code;
  DataSection* data = nullptr;
  for (const std::string_view line : lines) {
    if (line.starts_with(".section ")) {
      const std::string name(between(line, " ", ","));
      code.reset();
      if (CompiledKernel* kernel = kernel_with_symbol(listing, between(name, ".text.", ",")))
        code.emplace(*kernel, places);
      const bool holds_data = name.starts_with(".nv.constant") || name.starts_with(".nv.global");
      data = holds_data ? &listing.data[name] : nullptr;
    } else if (data) {
      read_data(line, *data);
    } else if (code) {
      code->read(line);
    }
  }
}

// Rewrites the text with single spaces between its words, and returns its lines. A file's name in
// quotes stays as it is.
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

std::string full_name(std::string symbol) {
  // With -rdc, what is `static` gets a prefix: __nv_static_N_, then N characters, and then _.
  if (constexpr std::string_view kPrefix = "__nv_static_"; symbol.starts_with(kPrefix)) {
    const std::size_t length = leading_number(symbol.substr(kPrefix.size()));
    symbol.erase(0, symbol.find('_', kPrefix.size()) + 1 + length + 1);
  }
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
  constexpr std::size_t kLongest = 80;
  if (name.size() <= kLongest) return name;
  const std::vector<std::string> scopes = split(name.substr(0, name.find('<')), ':');
  return (scopes.size() > 1 ? scopes.front() + "::" : "") + scopes.back() +
         (name.ends_with('>') ? "<...>" : "");
}

}  // namespace course::sim
