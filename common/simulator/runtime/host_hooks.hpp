#pragma once

// The user's host code is compiled with -fsanitize=thread, which makes the compiler call a function
// before every access to memory. We do not link ThreadSanitizer: we supply those functions
// ourselves.

namespace course::sim {

// The hooks remember which memory the host may use freely. That may change whenever the device is
// given work, and whenever memory is freed or registered.
void forget_harmless_memory();

// An access cannot be checked while another thread has the ApiLock, so it is put off. This checks
// all such accesses. It must be called with that lock, before the next call changes anything.
void check_deferred_host_accesses();

}  // namespace course::sim
