#pragma once

#include "common/simulator/ptx/syntax.hpp"

namespace course::sim::ptx {

class Translator;

// This adds instructions of its own to a program, while each of its functions is translated. The
// programs that check and run a kernel have no instrumenter, so they pay nothing for it.
class Instrumenter {
 public:
  Instrumenter() = default;
  virtual ~Instrumenter() = default;
  Instrumenter(const Instrumenter&) = delete;
  Instrumenter& operator=(const Instrumenter&) = delete;

  virtual void start_function(Translator& translator) = 0;
  virtual void add_at_label(const Statement& label) = 0;
  virtual void add_before(const Statement& instruction) = 0;
  virtual void add_after(const Statement& instruction) = 0;  // It must add nothing after a branch.
};

}  // namespace course::sim::ptx
