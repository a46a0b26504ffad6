#pragma once

// This file lets the simulator see every memory access of the user's host code. That code is
// compiled with -fsanitize=thread, so it calls a function, a hook, before each access. The
// simulator supplies those hooks in place of ThreadSanitizer.

#include <cstddef>

namespace course::sim {

// The hooks cache the ranges that the host may use freely. Call this function whenever the device
// is given work, and whenever memory is freed or registered.
void forget_allowed_ranges();

// An access cannot be checked while another thread has the ApiLock, so its check is deferred. This
// function checks all such accesses. Call it with the lock held, before anything else changes.
void check_deferred_host_accesses();

// An atomic operation of the host is never reported, but it may read a flag that a kernel sets.
void observe_host_atomic(const void* address, std::size_t bytes, bool reads);

}  // namespace course::sim
