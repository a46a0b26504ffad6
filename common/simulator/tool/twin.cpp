#include "common/simulator/tool/twin.hpp"

#include <dlfcn.h>
#include <link.h>

#include <cstring>
#include <span>

#include "common/simulator/diagnosis/symbols.hpp"
#include "common/simulator/memory/global_memory.hpp"
#include "common/simulator/runtime/kept_call.hpp"
#include "common/support/terminal.hpp"
#include "common/support/text.hpp"

namespace course::sim {

// 0 if the address starts none of the symbols.
static Address counterpart(const std::map<std::string, Address>& symbols, Address original) {
  const Symbol symbol = symbol_at(original);
  const auto found = symbols.find(symbol.name);
  return found != symbols.end() && symbol.start == original ? found->second : 0;
}

Twin::Twin(const Command& command) {
  const Progress progress("optimising the kernels, for the blocks that are not traced");
  const Finished compiler = capture_program(command);
  void* library = compiler.status == 0 ? dlopen(command.back().c_str(), RTLD_NOW) : nullptr;
  const link_map* place = nullptr;
  if (!library || dlinfo(library, RTLD_DI_LINKMAP, &place) != 0) {
    print_warning("the kernels could not be optimised, so this will be slow: " +
                  (compiler.status == 0 ? dlerror() : split(compiler.output, '\n').front()));
    return;
  }
  for (const std::string& line :
       split(capture_program({"nm", "-P", "--defined-only", command.back()}).output, '\n')) {
    const std::vector<std::string> words = split(line, ' ');  // A name, its kind and its place.
    if (words.size() < 3 || words[1].find_first_of("tTWbd") == std::string::npos) continue;
    (words[1] == "b" || words[1] == "d" ? own_variables_ : functions_)[words[0]] =
        place->l_addr + std::stoull(words[2], nullptr, 16);
  }
}

void Twin::with_optimised(const KernelCall& call, const Recording::Use& use) const {
  KeptCall optimised(call);
  optimised.run = reinterpret_cast<decltype(call.run)>(
      counterpart(functions_, reinterpret_cast<Address>(call.run)));
  if (!optimised.run) return use(call);
  // The launch may name its kernel by a pointer.
  for (Address& word : std::span(static_cast<Address*>(optimised.own_closure()),
                                 call.closure_bytes / sizeof(Address))) {
    if (const Address function = counterpart(functions_, word)) word = function;
  }

  // The twin has a static variable's double, which is kept in step. A pointer would bypass that.
  std::vector<std::pair<Range, void*>> doubles;
  for (const Region& variable : GlobalMemory::instance().variables()) {
    const Address other = counterpart(own_variables_, variable.start);
    if (!other) continue;
    if (variable.address_is_known || variable.kind == MemoryKind::kManaged) return use(call);
    doubles.emplace_back(variable, reinterpret_cast<void*>(other));
  }
  const auto copy_if_changed = [](void* to, const void* from, std::size_t bytes) {
    if (std::memcmp(to, from, bytes) != 0) std::memcpy(to, from, bytes);  // A constant never is.
  };
  for (const auto& [own, other] : doubles)
    copy_if_changed(other, reinterpret_cast<void*>(own.start), own.bytes);
  use(optimised);
  for (const auto& [own, other] : doubles)
    copy_if_changed(reinterpret_cast<void*>(own.start), other, own.bytes);
}

}  // namespace course::sim
