#include "common/simulator/ptx/grid.hpp"

#include <algorithm>
#include <cfenv>

namespace course::sim::ptx {
namespace {

// The program may have changed how its processor rounds, or been linked with -ffast-math.
class DefaultFloatingPoint {
 public:
  DefaultFloatingPoint() {
    std::fegetenv(&programs_);
    std::fesetenv(FE_DFL_ENV);
  }
  ~DefaultFloatingPoint() { std::fesetenv(&programs_); }
  DefaultFloatingPoint(const DefaultFloatingPoint&) = delete;
  DefaultFloatingPoint& operator=(const DefaultFloatingPoint&) = delete;

 private:
  std::fenv_t programs_{};
};

std::size_t most_resident_blocks(const RunSettings& settings) {
  const int warps = static_cast<int>(threads_in(settings.shape) + kLanes - 1) / kLanes;
  const Gpu& gpu = settings.gpu;
  return std::size_t(gpu.sms) * std::min(gpu.most_blocks, gpu.most_warps / warps);
}

class Grid {
 public:
  Grid(const RunSettings& settings, BlockSource& source) : settings_(settings), source_(source) {}

  GridResult run() {
    GridResult result;
    try {
      while (!resident_.empty() || start_block()) {
        const bool all_poll = run_round();
        if (resident_.empty()) continue;
        const bool is_stuck = all_poll && !start_more_blocks();
        if (source_.wants_to_stop(instructions_, is_stuck)) break;
      }
    } catch (const Failure& failure) {
      result.failure = failure;
    }
    result.instructions = instructions_;
    result.has_printed = std::ranges::any_of(blocks_, &Block::has_printed);
    return result;
  }

 private:
  bool start_block() {
    const std::optional<std::uint64_t> number = source_.next_block();
    if (!number) return false;
    if (idle_.empty()) idle_.push_back(&blocks_.emplace_back(settings_, blocks_.size()));
    resident_.push_back(idle_.back());
    idle_.pop_back();
    resident_.back()->start(*number);
    return true;
  }

  // Twice as many, so that a grid-wide barrier does not take a round for each block.
  bool start_more_blocks() {
    const std::size_t before = resident_.size();
    const std::size_t wanted = std::min(2 * before, most_resident_blocks(settings_));
    while (resident_.size() < wanted && start_block()) {
    }
    return resident_.size() > before;
  }

  bool run_round() {
    bool all_poll = true;
    std::erase_if(resident_, [&](Block* block) {
      const std::uint64_t before = block->instructions;
      const Block::Status status = block->run_round();
      instructions_ += block->instructions - before;
      all_poll = all_poll && status == Block::Status::kPolling;
      if (status != Block::Status::kFinished) return false;
      source_.on_finished(*block);
      idle_.push_back(block);
      return true;
    });
    return all_poll;
  }

  const RunSettings& settings_;
  BlockSource& source_;
  std::deque<Block> blocks_;  // By their slots.
  std::vector<Block*> resident_, idle_;
  std::uint64_t instructions_ = 0;
};

}  // namespace

GridResult run_blocks(const RunSettings& settings, BlockSource& source) {
  const DefaultFloatingPoint arithmetic;
  return Grid(settings, source).run();
}

}  // namespace course::sim::ptx
