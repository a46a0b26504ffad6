// This file reads the machine code and the data that nvdisasm prints.

#include <optional>

#include "common/simulator/compiler/listing_text.hpp"
#include "common/support/text.hpp"

namespace course::sim {
namespace {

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

// A SassReader reads one kernel's machine code. Each instruction takes two lines. If it comes from
// a new place in the source, the chain of inlined calls stands before it, the innermost first:
//   //## File "tile.cuh", line 5 inlined at "tiled.cu", line 19
//   //## File "tiled.cu", line 19
//   /*0420*/ @!P0 LDG.E R29, desc[UR8][R8.64] ; /* 0x00000008081d8981 */
//   /* 0x000ea2000c1e1900 */
class SassReader {
 public:
  SassReader(CompiledKernel& kernel, const PtxPlaces& places) : kernel_(kernel), places_(places) {}

  void read(std::string_view line) {
    std::vector<CodeLine>& sass = *kernel_.sass;
    if (line.starts_with("//## File \".nv_debug_ptx_txt")) {
      use_ptx_line(leading_number(between(line, ", line ", " ")));
    } else if (line.starts_with("//## File")) {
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
  // A function that is inlined in several files can have its line paired with the wrong file. The
  // PTX does not name such a place, so the caller's place is used.
  void add_place(std::string_view line) {
    const std::string_view file = line.substr(0, line.find("\", line ")).substr(line.find('"') + 1);
    const SourceLine place = {std::string(file),
                              static_cast<int>(leading_number(between(line, "\", line ", " ")))};
    if (!new_chain_) new_chain_.emplace();
    if (places_.all.contains(place) && (new_chain_->empty() || new_chain_->back() != place))
      new_chain_->push_back(place);
  }

  // If two neighbouring calls go to one helper, ptxas keeps only the first call's chain. The PTX
  // has both.
  void use_ptx_line(std::size_t number) {
    const auto after = places_.from_line.upper_bound(number);
    if (after == places_.from_line.begin()) return;
    const CallStack& exact = std::prev(after)->second;
    const CallStack& present = new_chain_ ? *new_chain_ : chain_;
    if (!exact.empty() && !present.empty() && exact.front() == present.front()) new_chain_ = exact;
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
    CallStack& called_from =
        kernel_.called_from.emplace_back(chain_.begin() + !chain_.empty(), chain_.end());
    std::erase(called_from,
               kernel_.sass->back().where);  // A lambda may be on the line that calls it.
    if (text.find("CALL") != kNotFound) first_calls_.emplace(between(text, "`(", ")"), chain_);
  }

  // A function that is not inlined follows the kernel. Its first call stands for all of its calls.
  void enter_function(const std::string& label) { call_ = first_calls_[label]; }

  CompiledKernel& kernel_;
  const PtxPlaces& places_;
  CallStack chain_, call_;
  std::optional<CallStack> new_chain_;
  std::map<std::string, CallStack> first_calls_;
  bool is_librarys_kernel_ = false;
};

}  // namespace

void read_sass(const ListingLines& lines, const PtxPlaces& places, Listing& listing) {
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

}  // namespace course::sim
