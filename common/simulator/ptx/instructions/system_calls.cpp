#include "common/simulator/ptx/instructions/system_calls.hpp"

#include <fmt/format.h>

#include "common/simulator/memory/global_memory.hpp"
#include "common/simulator/ptx/block.hpp"
#include "common/simulator/ptx/device_runtime.hpp"
#include "common/simulator/ptx/translator.hpp"

namespace course::sim::ptx {
namespace {

Address pointer_in(const Warp& warp, const Instruction& call, int argument, int lane) {
  return warp.read<Address>(call.in(argument))[lane];
}

// The arguments' types are gone by now, but nvcc has warned if they do not fit the format. It names
// the argument's line, which may be any before the next statement.
std::string misfit_of_format(Decoder& decoder) {
  Translator& translator = decoder.translator();
  const SourceLine call = translator.source_line(decoder.statement().location);
  for (const Warning& warning : translator.file.warnings()) {
    if (warning.where.file != call.file || warning.where < call ||
        warning.text.find("format string") == std::string::npos)
      continue;
    int next_line = 0;
    for (int i = decoder.statement().location;
         i < std::ssize(translator.body.locations) && !next_line; ++i) {
      const SourceLine later = translator.source_line(i);
      if (later.file == call.file && later.line > call.line) next_line = later.line;
    }
    if (warning.where == call || warning.where.line < next_line) return warning.text;
  }
  return {};
}

void call_vprintf(Warp& warp, const Instruction& call) {
  for (const int lane : EachLane(warp.active)) {
    const int used = print_for_lane(warp, lane, pointer_in(warp, call, 0, lane),
                                    pointer_in(warp, call, 1, lane));
    if (call.output_count > 0) warp.write_lane(call.out(0), lane, used);
  }
}

// This runs __assertfail(condition, file, line, function, size of a character).
void call_assertfail(Warp& warp, const Instruction& call) {
  const int lane = first_lane(warp.active);
  warp.fail(Failure::Kind::kAssertion, read_string(warp, lane, pointer_in(warp, call, 0, lane)));
}

void call_malloc(Warp& warp, const Instruction& call) {
  for (const int lane : EachLane(warp.active)) {
    const Address start = take_from_heap(warp, warp.read<std::uint64_t>(call.in(0))[lane]);
    if (call.output_count > 0) warp.write_lane(call.out(0), lane, start);
  }
}

void call_free(Warp& warp, const Instruction& call) {
  for (const int lane : EachLane(warp.active))
    return_to_heap(warp, lane, pointer_in(warp, call, 0, lane));
}

}  // namespace

Address allocate_in_kernel(const Warp& warp, std::size_t bytes) {
  const Region* region =
      GlobalMemory::instance().allocate(bytes, MemoryKind::kDevice, warp.here(warp.active).code);
  if (!region) return 0;
  if (warp.block.is_checked()) warp.block.settings.undo_log->allocations.push_back(region->start);
  return region->start;
}

// A run that will be undone frees nothing.
std::size_t free_in_kernel(Warp& warp, int lane, Address pointer) {
  if (!pointer) return 0;
  const Region* region = GlobalMemory::instance().find(pointer);
  if (!region || region->start != pointer || region->freed_at || region->is_variable()) {
    warp.active = kLaneBit[lane];
    warp.fail(Failure::Kind::kCrash, "frees a pointer that malloc did not give, or frees it again");
  }
  const std::size_t bytes = region->bytes;
  if (!warp.block.is_checked())
    GlobalMemory::instance().release(pointer, warp.here(warp.active).code);
  return bytes;
}

// A GPU's heap also holds its own records, so it is full a little sooner than this one.
Address take_from_heap(const Warp& warp, std::size_t bytes) {
  DeviceRuntime& runtime = *warp.block.settings.device_runtime;
  if (bytes > runtime.heap_room) {
    runtime.report_full_heap(bytes, warp.here(warp.active).code);
    return 0;
  }
  const Address start = allocate_in_kernel(warp, bytes);
  if (start) runtime.heap_room -= bytes;
  return start;
}

void return_to_heap(Warp& warp, int lane, Address pointer) {
  warp.block.settings.device_runtime->heap_room += free_in_kernel(warp, lane, pointer);
}

void decode_system_call(Decoder& decoder, std::string_view function) {
  if (const std::string misfit = function == "vprintf" ? misfit_of_format(decoder) : "";
      !misfit.empty()) {
    decoder.translator().add({}, {}, TaintRule::kOwn, [misfit](Warp& warp, const Instruction&) {
      warp.announce({Misuse::Kind::kPrintfFormat, 0, misfit}, warp.active);
    });
  }
  constexpr std::array<std::pair<std::string_view, Handler>, 4> kCalls = {
      {{"vprintf", call_vprintf},
       {"malloc", call_malloc},
       {"free", call_free},
       {"__assertfail", call_assertfail}}};
  for (const auto& [name, handler] : kCalls) {
    if (name != function) continue;
    if (handler != call_assertfail) decoder.translator().program.depends_on_order = true;
    return decoder.run(handler);
  }
  if (!decode_device_runtime_call(decoder, function))
    throw Unsupported(fmt::format("`{}` in a kernel", function));
}

}  // namespace course::sim::ptx
