#include "common/simulator/runtime/progress.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "common/support/text.hpp"

namespace course::sim {

static std::uint64_t launches = 0;

LaunchProgress::LaunchProgress(const char* kernel, std::uint64_t blocks)
    : kernel_(kernel), blocks_(blocks) {
  ++launches;
}

void LaunchProgress::reached(std::uint64_t block) {
  if (!is_wanted) return;
  using Seconds = std::chrono::duration<double>;
  static double pause = isatty(STDERR_FILENO) ? 3 : 5, silence = 0;
  const Clock::time_point now = Clock::now();
  silence += Seconds(now - std::exchange(latest_, now)).count();
  if (silence < pause) return;
  silence = 0;
  pause = std::min(2 * pause, 30.0);
  const double left = Seconds(now - start_).count() * static_cast<double>(blocks_ - block) / block;
  std::fflush(stdout);
  fmt::print(stderr, "simulator: in progress: launch {}, `{}`, block {} of {}{}\n",
             with_commas(launches), kernel_, with_commas(block), with_commas(blocks_),
             left < 2 ? "" : fmt::format(", about {:.0f} s to go", left));
}

}  // namespace course::sim
