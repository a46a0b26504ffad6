#include "common/simulator/checks/findings.hpp"

#include <algorithm>
#include <cstdio>
#include <map>
#include <mutex>
#include <tuple>

namespace course::sim {
namespace {

struct FindingTable {
  struct Entry {
    std::size_t index;  // This is its place among the findings.
    std::uint64_t rank;
  };

  std::string kernel;
  std::map<std::tuple<Fault, Code, Code, int>, Entry> seen;
  std::vector<Finding>* collected = nullptr;
  std::vector<Finding> printed;

  std::vector<Finding>& findings() { return collected ? *collected : printed; }
};

constinit std::mutex one_at_a_time;

FindingTable& table() {
  // It is never destroyed, because static objects may still use CUDA.
  static auto& table = *new FindingTable;
  return table;
}

// The order of the lines does not matter: a race is the same race from either end.
bool is_same_bug(const Finding& a, const Finding& b) {
  const bool are_global_races = a.fault == Fault::kGlobalRace && b.fault == Fault::kGlobalRace;
  return (a.title == b.title || are_global_races) &&
         std::ranges::is_permutation(a.notes, b.notes, {}, &Note::where, &Note::where);
}

void reword(Finding& kept, Finding better) {
  better.count = kept.count;
  kept = std::move(better);
}

}  // namespace

void flag(const Signature& signature, const std::function<Finding()>& explain, std::uint64_t rank) {
  const std::lock_guard lock(one_at_a_time);
  std::vector<Finding>& all = table().findings();
  const std::tuple key(signature.fault, signature.here, signature.there, signature.variant);
  const auto explained = [&] {
    Finding finding = explain();
    finding.kernel = table().kernel;
    finding.count = signature.times;
    return finding;
  };
  if (const auto known = table().seen.find(key); known != table().seen.end()) {
    FindingTable::Entry& entry = known->second;
    all[entry.index].count += signature.times;
    if (rank < entry.rank) reword(all[entry.index], explained());
    entry.rank = std::min(entry.rank, rank);
    return;
  }
  Finding finding = explained();
  const auto same =
      std::ranges::find_if(all, [&](const Finding& f) { return is_same_bug(f, finding); });
  const auto index = static_cast<std::size_t>(same - all.begin());
  table().seen[key] = {index, same == all.end() ? rank : 0};
  if (same == all.end()) {
    if (!table().collected) std::fputs(describe(finding).c_str(), stderr);
    all.push_back(std::move(finding));
    return;
  }
  same->count += signature.times;
  if (same->provisional && !finding.provisional) reword(*same, finding);
}

Note note_at(Code code, std::string text) {
  CallStack callers = users_lines(call_stack(code));
  // A recursion repeats its lines.
  callers.erase(std::unique(callers.begin(), callers.end()), callers.end());
  if (!callers.empty()) callers.erase(callers.begin());
  return {line_of(code), std::move(text), std::move(callers)};
}

void collect_findings_in(std::vector<Finding>* findings) {
  table() = {};
  table().collected = findings;
}

bool has_found_errors() { return std::ranges::any_of(table().findings(), &Finding::is_error); }

void blame_kernel(std::string kernel) { table().kernel = std::move(kernel); }

}  // namespace course::sim
