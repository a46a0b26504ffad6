#pragma once

// This file lets the simulator see every memory access of the user's host code. That code is
// compiled with -fsanitize=thread, so it calls a function, a hook, before each access. The
// simulator supplies those hooks in place of ThreadSanitizer.

namespace course::sim {

// The hooks cache the ranges that the host may use freely. Call this function whenever the device
// is given work, and whenever memory is freed or registered.
void forget_allowed_ranges();

// An access cannot be checked while another thread has the ApiLock, so its check is deferred. This
// function checks all such accesses. Call it with the lock held, before anything else changes.
void check_deferred_host_accesses();

}  // namespace course::sim
