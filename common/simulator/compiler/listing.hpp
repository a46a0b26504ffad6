#pragma once

// This file declares a listing, which holds what nvcc made of one source file. nvcc first compiles
// to PTX, a portable assembly language. Then it compiles the PTX to SASS, the machine code of one
// kind of GPU.

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "common/simulator/compiler/source_line.hpp"
#include "common/simulator/gpus/gpus.hpp"

namespace course::sim {

struct CompiledKernel {
  std::string symbol, name;
  Resources resources = {};
  std::map<std::size_t, std::string> shared_arrays = {};  // The key is the array's offset.
  std::vector<CodeLine> ptx = {};
  // The machine code is empty for Detail::kResources.
  std::shared_ptr<std::vector<CodeLine>> sass = std::make_shared<std::vector<CodeLine>>();
  // For each instruction in `sass`, this has the user's lines that led to it.
  std::vector<CallStack> called_from = {};
  std::map<std::string, std::size_t> labels = {};  // The values are indices into `sass`.
  std::vector<std::size_t> parameter_alignments = {};
};

// A DataSection holds constants, or the first values of variables.
struct DataSection {
  std::vector<std::uint8_t> bytes;
  std::map<std::string, std::size_t> symbols;   // The value is the symbol's offset.
  std::map<std::size_t, std::string> pointers;  // The address of a symbol belongs at each offset.
};

struct Listing {
  int architecture = 0;
  std::vector<CompiledKernel> kernels;
  std::map<std::string, DataSection> data;  // The key is a name such as ".nv.constant3".

  // The result is null if there is no such kernel. The symbols of an unnamed namespace contain a
  // hash, which may change when the file is compiled again. So a kernel with the same full name
  // matches too.
  const CompiledKernel* find(const std::string& symbol) const;
};

// The text has three parts, separated by form feeds: what ptxas printed, the PTX, and the output of
// `nvdisasm -gi -gp -hex`.
Listing parse_listing(std::string_view text);

// These functions demangle a symbol. The first gives "ns::tiled<16>(float const*, int)", and the
// second "ns::tiled<16>". The second cuts a very long name down, as in
// "cub::DeviceScanKernel<...>".
std::string full_name(std::string symbol);
std::string kernel_name(const std::string& symbol);

}  // namespace course::sim
