// This file adds up the bytes of ldmatrix and TMA, and the multiply-adds of wgmma, warp by warp.

#include "common/simulator/runtime/unit_counter.hpp"

#include <utility>

namespace course::sim {

void UnitCounter::on_async_start(const WarpAt& who, const AsyncOperation& operation) {
  WarpJobs& warp = warps_[who.block.slot][who.warp];
  if (operation.kind == AsyncOperation::Kind::kWgmma) {
    warp.multiplies = is_in_wgmma_ = true;
    return;
  }
  for (const AsyncRange& range : operation.ranges) {
    if (!range.is_shared() && range.action == Action::kRead) warp.tma_bytes += range.bytes;
  }
}

void UnitCounter::on_counted_work(CountedWork kind, std::uint64_t count) {
  if (kind == CountedWork::kLdmatrixBytes) work_.ldmatrix_bytes += count;
  if (kind == CountedWork::kTensorMultiplyAdds && std::exchange(is_in_wgmma_, false))
    work_.wgmma_multiply_adds += count;
}

void UnitCounter::on_block_end(const BlockId& block) {
  for (const auto& [number, warp] : std::exchange(warps_[block.slot], {})) {
    work_.tma_bytes += warp.tma_bytes;
    if (!warp.multiplies) work_.producer_bytes += warp.tma_bytes;
  }
}

}  // namespace course::sim
