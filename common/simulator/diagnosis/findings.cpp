#include "common/simulator/diagnosis/findings.hpp"

#include <algorithm>
#include <cstdio>
#include <map>

#include "common/simulator/diagnosis/symbols.hpp"
#include "common/simulator/recording.hpp"
#include "common/simulator/report/text.hpp"

namespace course::sim {
namespace {

struct Ledger {
  std::string kernel;
  std::vector<std::string> arguments, parameters;
  Code kernel_code = 0;
  std::map<Signature, std::size_t> seen;  // An index into the findings.
  Report unrecorded;
  bool ignores = false;
};

Ledger& ledger() {
  static auto& ledger = *new Ledger;
  return ledger;
}

Report& report() {
  return Recording::current() ? Recording::current()->report : ledger().unrecorded;
}

// The order does not matter: a race is the same race from either end.
bool same_lines(const Finding& a, const Finding& b) {
  return std::is_permutation(a.notes.begin(), a.notes.end(), b.notes.begin(), b.notes.end(),
                             [](const Note& x, const Note& y) { return x.where == y.where; });
}

void add_parameter_name(Finding& finding) {
  const Ledger& now = ledger();
  if (now.kernel.empty() || now.arguments.size() != now.parameters.size()) return;
  for (std::size_t i = 0; i < now.arguments.size(); ++i) {
    if (now.arguments[i] != now.parameters[i] &&
        finding.title.find("global array `" + now.arguments[i] + "`") != std::string::npos) {
      return finding.notes.push_back(
          {line_of(now.kernel_code), "the kernel calls it `" + now.parameters[i] + "`"});
    }
  }
}

}  // namespace

void forget_findings() { ledger() = {}; }

void ignore_findings(bool ignores) { ledger().ignores = ignores; }
bool ignores_findings() { return ledger().ignores; }

bool count_if_repeated(const Signature& signature) {
  if (ledger().ignores) return true;
  const auto entry = ledger().seen.find(signature);
  if (entry == ledger().seen.end()) return false;
  ++report().findings[entry->second].count;
  return true;
}

void add_finding(const Signature& signature, Finding finding) {
  finding.kernel = ledger().kernel;
  add_parameter_name(finding);
  std::vector<Finding>& all = report().findings;
  const auto twin = std::find_if(all.begin(), all.end(), [&](const Finding& other) {
    return (other.title == finding.title ||
            (other.fault == Fault::kGlobalRace && finding.fault == other.fault)) &&
           same_lines(other, finding);
  });
  ledger().seen[signature] = twin - all.begin();
  if (twin != all.end()) {
    finding.count += twin->count;
    if (twin->provisional && !finding.provisional) *twin = finding;
    twin->count = finding.count;
    return;
  }
  if (!Recording::current()) std::fputs(describe(finding).c_str(), stderr);
  all.push_back(std::move(finding));
}

bool has_found_errors() { return report().has_errors(); }

void blame_kernel(std::string kernel) {
  ledger().kernel = std::move(kernel);
  ledger().parameters.clear();
}

void name_parameters(std::vector<std::string> arguments, std::vector<std::string> parameters,
                     Code kernel) {
  ledger().arguments = std::move(arguments);
  ledger().parameters = std::move(parameters);
  ledger().kernel_code = kernel;
}

}  // namespace course::sim
