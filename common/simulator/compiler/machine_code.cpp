// This file makes each listing once. It runs nvdisasm, and first runs nvcc again if another
// architecture is wanted.

#include "common/simulator/compiler/machine_code.hpp"

#include <fmt/format.h>

#include <functional>
#include <map>
#include <mutex>
#include <optional>

#include "common/simulator/compiler/cache.hpp"
#include "common/simulator/compiler/messages.hpp"
#include "common/simulator/compiler/nvcc.hpp"
#include "common/simulator/compiler/private_names.hpp"
#include "common/simulator/compiler/programs.hpp"
#include "common/support/error.hpp"
#include "common/support/files.hpp"
#include "common/support/terminal.hpp"
#include "common/support/text.hpp"

namespace course::sim {
namespace {

// Only the course's own files are cached. Other files come and go, and would fill the cache.
std::string cached_if_ours(const DeviceCode& code, const std::string& what, std::string_view inputs,
                           const std::function<std::string()>& make) {
  return code.is_courses_own ? cached(fmt::format("{} {}", code.source, what), inputs, make)
                             : make();
}

std::string name_of_file(const DeviceCode& code) {
  return std::filesystem::path(code.source).filename();
}

// The result is a package for the other architecture.
std::string compile_again(const DeviceCode& code, int architecture) {
  Command options = split(code.options, '\0');
  options.pop_back();
  const Nvcc nvcc(code.source, options, architecture);
  const auto run = [&](const Command& further) {
    const Finished finished = nvcc.run(further);
    if (finished.status == 0) return finished.output;
    throw InputError(fmt::format("{} does not compile for sm_{}: {}", name_of_file(code),
                                 architecture,
                                 split(tidy_messages(finished.output), '\n').front()));
  };

  // The preprocessor is quick, and its output changes with any header that the file uses.
  run({"-E", "-Xcompiler=-P", "-o", nvcc.file("text")});
  const std::string inputs =
      fmt::format("{}{}{}", code.ptx, code.options, read_file(nvcc.file("text")));
  return cached_if_ours(code, std::to_string(architecture), inputs, [&] {
    const Progress progress("nvcc is compiling " + name_of_file(code));
    const std::string output =
        run({"-cubin", "-lineinfo", "-keep", "-Xptxas=-v", "-o", nvcc.file("kernels.cubin")});
    return pack({.source = code.source,
                 .options = code.options,
                 .ptx = nvcc.links().restore_in_ptx(nvcc.kept(".ptx")),
                 .debug_ptx = {},
                 .messages = ptxas_figures(output),
                 .cubin = nvcc.kept(".cubin"),
                 .links = nvcc.links().pack(),
                 .architecture = architecture,
                 .is_courses_own = code.is_courses_own});
  });
}

// nvdisasm uses the debug information to name each instruction's line. It also prints that
// information byte by byte. That is a third of its output, and nothing here reads it.
std::string without_debug_sections(std::string_view listing) {
  constexpr std::string_view kSection = "\t.section\t";
  std::string kept;
  while (!listing.empty()) {
    const std::string_view section = listing.substr(0, listing.find(kSection, 1));
    const std::string_view name = section.substr(std::min(kSection.size(), section.size()));
    if (!name.starts_with(".debug_") && !name.starts_with(".nv_debug_")) kept += section;
    listing.remove_prefix(section.size());
  }
  return kept;
}

std::string disassemble(const DeviceCode& code) {
  // These flags ask for each instruction's lines of source and of PTX, and for its encoding.
  const Command flags = {"-gi", "-gp", "-hex", "--no-dataflow"};
  const std::string what = fmt::format("SASS for {}", code.architecture);
  const std::string inputs = join(flags, " ").append(code.cubin);
  return Links::unpack(code.links).restore_in_text(cached_if_ours(code, what, inputs, [&] {
    const Progress progress("nvdisasm is listing " + name_of_file(code));
    const TemporaryFolder folder;
    write_file(folder / "kernels.cubin", code.cubin);
    Command command = {find_nvdisasm(), folder / "kernels.cubin"};
    command.insert(command.end(), flags.begin(), flags.end());
    const Finished finished = capture_program(command);
    if (finished.status == 0) return without_debug_sections(finished.output);
    throw InputError(fmt::format("nvdisasm cannot read the machine code of {}: {}",
                                 name_of_file(code), split(finished.output, '\n').front()));
  }));
}

Listing make_listing(const DeviceCode& own, int architecture, Detail detail) {
  const std::string other =
      architecture == own.architecture ? "" : compile_again(own, architecture);
  const DeviceCode code = other.empty() ? own : unpack(other.data());
  const std::string text = fmt::format("{}\f{}\f{}", code.messages, code.ptx,
                                       detail == Detail::kSass ? disassemble(code) : "");
  return parse_listing(change_module_id(text, module_id(code.ptx), module_id(own.ptx)));
}

// Each listing has its own lock, so that a thread that waits for nvdisasm holds up no other
// listing.
struct ListingSlot {
  std::mutex lock;
  std::optional<Listing> listing;
};

// A library may be unloaded, and another may take its address. So the key is a hash of the code.
ListingSlot& slot_for(const DeviceCode& code, int architecture, Detail detail) {
  using Key = std::tuple<std::size_t, int, Detail>;
  // The map is never destroyed, because static objects may still use CUDA.
  static auto& slots = *new std::map<Key, ListingSlot>;
  static std::mutex lock;
  const std::lock_guard one_at_a_time(lock);
  return slots[{std::hash<std::string_view>()(code.cubin), architecture, detail}];
}

}  // namespace

const Listing& listing_of(const DeviceCode& code, int architecture, Detail detail) {
  ListingSlot& slot = slot_for(code, architecture, detail);
  const std::lock_guard one_at_a_time(slot.lock);
  if (!slot.listing) slot.listing = make_listing(code, architecture, detail);
  return *slot.listing;
}

}  // namespace course::sim
