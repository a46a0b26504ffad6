// This file decides when to print a progress line. The pause between lines doubles, up to 30 s.

#include "common/simulator/runtime/progress.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <utility>

#include "common/simulator/runtime/announcements.hpp"
#include "common/support/text.hpp"

namespace course::sim {

void LaunchProgress::reached(std::uint64_t blocks_done, bool is_all) {
  if (Listener* listener = current_listener(); listener && is_all)
    listener->on_progress(static_cast<double>(blocks_done) / static_cast<double>(blocks_));
  if (!is_wanted) return;
  using Seconds = std::chrono::duration<double>;
  static double pause = isatty(STDERR_FILENO) ? 3 : 5, silence = 0;
  const Clock::time_point now = Clock::now();
  silence += Seconds(now - std::exchange(latest_, now)).count();
  if (silence < pause) return;
  silence = 0;
  pause = std::min(2 * pause, 30.0);

  // The remaining time is printed only when the speed has been measured for long enough.
  const double spent = Seconds(now - start_).count();
  const double left =
      spent * static_cast<double>(blocks_ - blocks_done) / static_cast<double>(blocks_done);
  const bool is_known = is_all && spent > 1 && left > 2;
  std::fflush(stdout);
  fmt::print(stderr, "simulator: in progress: launch {}, `{}`, {} block {} of {}{}\n",
             with_commas(launches), kernel_, doing_, with_commas(blocks_done), with_commas(blocks_),
             is_known ? fmt::format(", about {:.0f} s to go", left) : "");
}

}  // namespace course::sim
