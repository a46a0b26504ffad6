#include "common/simulator/ptx/wgmma_guards.hpp"

#include "common/simulator/ptx/async_state.hpp"
#include "common/simulator/ptx/block.hpp"

namespace course::sim::ptx {
namespace {

// With all zeros, the register is free.
struct Ticket {
  std::uint32_t group;
  Code wgmma;
};

bool is_wgmma_product(const Statement& statement) {
  return statement.name.starts_with("wgmma.mma_async") && statement.operands.size() > 1;
}

bool is_plain_move(const Statement& statement) {
  return statement.name.starts_with("mov.") && statement.operands.size() == 2 &&
         statement.operands[0].parts.empty() && statement.operands[1].parts.empty();
}

// These only put a value somewhere else, and the assembler sees to it that they wait.
bool only_moves(const Statement& statement) {
  return statement.name.starts_with("mov.") || statement.name.starts_with("st.local") ||
         statement.name.starts_with("st.param");
}

bool is_generic_store(const Statement& statement) {
  const auto names = [&](std::string_view space) {
    return statement.name.find(space) != std::string_view::npos;
  };
  return statement.name.starts_with("st.") && !names(".global") && !names(".shared");
}

std::span<const Term> terms_in(const Term& written) {
  return written.kind == Term::Kind::kList ? std::span(written.parts) : std::span(&written, 1);
}

void announce_if_in_use(const Warp& warp, const Operand& tickets, Mask lanes, Misuse::Kind kind) {
  if (!lanes) return;
  const auto ticket = std::bit_cast<Ticket>(warp.read<std::uint64_t>(tickets)[first_lane(lanes)]);
  const AsyncState::OfWarp& state = warp.block.async->warps[warp.number];
  if (ticket.group <= state.finished_wgmma_groups) return;
  const bool is_committed = ticket.group <= state.committed_wgmma_groups;
  warp.announce({.kind = kind,
                 .cause = is_committed ? "has been committed, but no wait has covered it"
                                       : "has not been committed",
                 .other = ticket.wgmma},
                lanes);
}

}  // namespace

WgmmaGuards::WgmmaGuards(Translator& translator) : translator_(translator) {
  if (translator.program.form != Form::kOptimised) return;
  for (const Statement& statement : translator.body.statements) {
    if (!is_wgmma_product(statement)) continue;
    for (const Term& accumulator : statement.operands[0].parts) {
      if (!accumulators_.contains(accumulator.name)) accumulators_[accumulator.name] = new_ticket();
    }
    for (const Term& operand : statement.operands[1].parts) {
      if (operand.kind != Term::Kind::kName || operands_.contains(operand.name)) continue;
      operands_[operand.name] = {new_ticket(), translator.new_register(Operand::Width::k32)};
    }
  }
  if (!accumulators_.empty()) add_tickets_for_copies();
}

Operand WgmmaGuards::new_ticket() {
  const Operand ticket = translator_.new_register(Operand::Width::k64);
  translator_.add_move(ticket, translator_.constant(0, ticket.width));
  return ticket;
}

// Each pass over the function finds the copies of the copies that the last one found.
void WgmmaGuards::add_tickets_for_copies() {
  for (std::size_t known = 0; std::exchange(known, accumulators_.size()) != accumulators_.size();) {
    for (const Statement& move : translator_.body.statements) {
      if (is_plain_move(move) && accumulators_.contains(move.operands[1].name) &&
          !accumulators_.contains(move.operands[0].name))
        accumulators_[move.operands[0].name] = new_ticket();
    }
  }
}

void WgmmaGuards::check_accumulator(const Statement& statement, const Term& term) {
  const auto found = accumulators_.find(term.name);
  if (found == accumulators_.end()) return;
  std::vector<Operand> inputs = {found->second};
  if (is_generic_store(statement))
    inputs.push_back(translator_.address(statement.operands[0], false));
  translator_.add({}, inputs, TaintRule::kOwn, [](Warp& warp, const Instruction& check) {
    // A generic address may lead to local memory, and then the store only moves the value.
    if (check.inputs().size() > 1 &&
        window_of(warp.addresses(check.in(1))[first_lane(warp.active)]) == kLocalWindow)
      return;
    announce_if_in_use(warp, check.in(0), warp.active, Misuse::Kind::kAccumulatorInUse);
  });
}

// The first operand is a result, or an address. One wgmma may add to the accumulators of another.
void WgmmaGuards::add_before(const Statement& statement) {
  if (accumulators_.empty() || only_moves(statement)) return;
  for (std::size_t i = 1; i < statement.operands.size(); ++i) {
    for (const Term& term : terms_in(statement.operands[i])) check_accumulator(statement, term);
  }
}

void WgmmaGuards::add_after(const Statement& statement) {
  if (accumulators_.empty() || statement.operands.empty()) return;
  if (is_wgmma_product(statement)) return issue_tickets(statement);
  for (const Term& result : terms_in(statement.operands[0])) {
    if (const auto to = accumulators_.find(result.name); to != accumulators_.end()) {
      const auto from = is_plain_move(statement) ? accumulators_.find(statement.operands[1].name)
                                                 : accumulators_.end();
      translator_.add_move(to->second, from != accumulators_.end()
                                           ? from->second
                                           : translator_.constant(0, Operand::Width::k64));
    }
    const auto operand = operands_.find(result.name);
    if (operand == operands_.end()) continue;
    const std::array inputs = {operand->second.ticket, operand->second.value,
                               translator_.input(result, Type::kB32)};
    translator_.add({}, inputs, TaintRule::kOwn, [](Warp& warp, const Instruction& check) {
      const Values<std::uint32_t> before = warp.read<std::uint32_t>(check.in(1)),
                                  now = warp.read<std::uint32_t>(check.in(2));
      const Mask changed = warp.active & lanes_where([&](int l) { return before[l] != now[l]; });
      announce_if_in_use(warp, check.in(0), changed, Misuse::Kind::kOperandInUse);
    });
  }
}

void WgmmaGuards::issue_tickets(const Statement& wgmma) {
  std::vector<Operand> tickets;
  for (const Term& accumulator : wgmma.operands[0].parts)
    tickets.push_back(accumulators_.at(accumulator.name));
  for (const Term& operand : wgmma.operands[1].parts) {
    if (operand.kind != Term::Kind::kName) continue;
    tickets.push_back(operands_.at(operand.name).ticket);
    translator_.add_move(operands_.at(operand.name).value, translator_.input(operand, Type::kB32));
  }
  translator_.add(tickets, {}, TaintRule::kOwn, [](Warp& warp, const Instruction& issue) {
    const Ticket ticket{warp.block.async->warps[warp.number].committed_wgmma_groups + 1,
                        warp.here(warp.active).code};
    for (const Operand& to : issue.outputs())
      warp.write_uniform(to, std::bit_cast<std::uint64_t>(ticket), warp.active);
  });
}

}  // namespace course::sim::ptx
