#include "common/simulator/ptx/instructions/float_modifiers.hpp"

#ifdef __x86_64__
#include <xmmintrin.h>
#else
#include <cfenv>
#endif

namespace course::sim::ptx {

void RoundingScope::set(Rounding rounding) {
  const auto mode = static_cast<std::size_t>(rounding);
#ifdef __x86_64__
  // fesetround() would set the x87 unit's mode too, which is slow. Each expf() comes here twice.
  constexpr std::array kModes{_MM_ROUND_NEAREST, _MM_ROUND_TOWARD_ZERO, _MM_ROUND_DOWN,
                              _MM_ROUND_UP};
  _MM_SET_ROUNDING_MODE(kModes[mode]);
#else
  constexpr std::array kModes{FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
  std::fesetround(kModes[mode]);
#endif
}

}  // namespace course::sim::ptx
