#include "common/simulator/ptx/special_registers.hpp"

#include <array>

#include "common/simulator/gpus/hardware.hpp"

namespace course::sim::ptx {
namespace {

using Place = const ThreadPlace&;
using Word = std::uint32_t;
constexpr auto kByThread = SpecialRegister::kByThread, kByBlock = SpecialRegister::kByBlock;

template <unsigned uint3::*kAxis>
Word thread_index(Place place) {
  return coordinates(place.thread, place.shape.block).*kAxis;
}
template <unsigned uint3::*kAxis>
Word block_index(Place place) {
  return block_at(place.shape, place.block).*kAxis;
}
template <unsigned dim3::*kAxis>
Word block_size(Place place) {
  return place.shape.block.*kAxis;
}
template <unsigned dim3::*kAxis>
Word grid_size(Place place) {
  return place.shape.grid.*kAxis;
}
template <unsigned uint3::*kAxis>
Word cluster_index(Place place) {
  return block_at(place.shape, place.block).*kAxis / uint3(place.shape.cluster).*kAxis;
}
template <unsigned dim3::*kAxis>
Word cluster_count(Place place) {
  return grid_of_clusters(place.shape).*kAxis;
}
template <unsigned uint3::*kAxis>
Word index_in_cluster(Place place) {
  return coordinates(place.rank, place.shape.cluster).*kAxis;
}
template <unsigned dim3::*kAxis>
Word cluster_size(Place place) {
  return place.shape.cluster.*kAxis;
}
template <Word kValue>
Word always(Place /*place*/) {
  return kValue;
}
Word own_bit(Place place) { return 1U << place.thread % kLanes; }

// Shared memory is given out in multiples of 256 or 128 bytes.
Word total_shared_bytes(Place place) {
  const std::size_t unit = place.gpu.architecture < 80 ? 256 : 128;
  return (place.static_shared_bytes + place.shape.dynamic_shared_bytes + unit - 1) / unit * unit;
}

constexpr auto kSpecialRegisters = std::to_array<SpecialRegister>({
    {"%tid.x", kByThread, thread_index<&uint3::x>},
    {"%tid.y", kByThread, thread_index<&uint3::y>},
    {"%tid.z", kByThread, thread_index<&uint3::z>},
    {"%ctaid.x", kByBlock, block_index<&uint3::x>},
    {"%ctaid.y", kByBlock, block_index<&uint3::y>},
    {"%ctaid.z", kByBlock, block_index<&uint3::z>},
    {"%ntid.x", kByThread, block_size<&dim3::x>},
    {"%ntid.y", kByThread, block_size<&dim3::y>},
    {"%ntid.z", kByThread, block_size<&dim3::z>},
    {"%nctaid.x", kByThread, grid_size<&dim3::x>},
    {"%nctaid.y", kByThread, grid_size<&dim3::y>},
    {"%nctaid.z", kByThread, grid_size<&dim3::z>},
    {"%clusterid.x", kByBlock, cluster_index<&uint3::x>},
    {"%clusterid.y", kByBlock, cluster_index<&uint3::y>},
    {"%clusterid.z", kByBlock, cluster_index<&uint3::z>},
    {"%nclusterid.x", kByThread, cluster_count<&dim3::x>},
    {"%nclusterid.y", kByThread, cluster_count<&dim3::y>},
    {"%nclusterid.z", kByThread, cluster_count<&dim3::z>},
    {"%cluster_ctaid.x", kByBlock, index_in_cluster<&uint3::x>},
    {"%cluster_ctaid.y", kByBlock, index_in_cluster<&uint3::y>},
    {"%cluster_ctaid.z", kByBlock, index_in_cluster<&uint3::z>},
    {"%cluster_nctaid.x", kByThread, cluster_size<&dim3::x>},
    {"%cluster_nctaid.y", kByThread, cluster_size<&dim3::y>},
    {"%cluster_nctaid.z", kByThread, cluster_size<&dim3::z>},
    {"%cluster_ctarank", kByBlock, [](Place p) -> Word { return p.rank; }},
    {"%cluster_nctarank", kByThread, [](Place p) -> Word { return blocks_in_cluster(p.shape); }},
    {"%laneid", kByThread, [](Place p) -> Word { return p.thread % kLanes; }},
    {"%warpid", kByThread, [](Place p) -> Word { return p.thread / kLanes; }},
    {"%nwarpid", kByThread, [](Place p) -> Word { return p.gpu.most_warps; }},
    {"%smid", kByBlock, [](Place p) -> Word { return p.block % p.gpu.sms; }},
    {"%nsmid", kByThread, [](Place p) -> Word { return p.gpu.sms; }},
    {"%gridid", kByThread, always<1>},
    {"%lanemask_eq", kByThread, own_bit},
    {"%lanemask_lt", kByThread, [](Place p) -> Word { return own_bit(p) - 1; }},
    {"%lanemask_le", kByThread, [](Place p) -> Word { return 2 * own_bit(p) - 1; }},
    {"%lanemask_ge", kByThread, [](Place p) -> Word { return -own_bit(p); }},
    {"%lanemask_gt", kByThread, [](Place p) -> Word { return -(2 * own_bit(p)); }},
    {"%dynamic_smem_size", kByThread, [](Place p) -> Word { return p.shape.dynamic_shared_bytes; }},
    {"%total_smem_size", kByThread, total_shared_bytes},
    {"%envreg1", kByThread, [](Place p) -> Word { return p.grid_barrier >> 32; }},
    {"%envreg2", kByThread, [](Place p) -> Word { return p.grid_barrier; }},
});

}  // namespace

int find_special_register(std::string_view name) {
  for (int which = 0; which < std::ssize(kSpecialRegisters); ++which) {
    if (special_register(which).name == name) return which;
  }
  return -1;
}

const SpecialRegister& special_register(int which) { return kSpecialRegisters.at(which); }

}  // namespace course::sim::ptx
