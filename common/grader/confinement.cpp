// This file makes the Landlock and seccomp system calls that restrict an examiner.

#include "common/grader/confinement.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "common/support/error.hpp"
#include "common/support/terminal.hpp"

namespace course {
namespace {

// These definitions are Landlock's interface, from the manual page landlock(7). They are repeated
// here because a system's headers are often older than its Linux kernel.
namespace landlock {

// These are the numbers of Landlock's three system calls.
constexpr long kCreateRuleset = 444, kAddRule = 445, kRestrictSelf = 446;
// These are LANDLOCK_CREATE_RULESET_VERSION and LANDLOCK_RULE_PATH_BENEATH.
constexpr int kAskVersion = 1, kRulePathBeneath = 1;

// Each right is one bit. Bits 4 to 12 are the rights to remove and to create each type of file.
constexpr std::uint64_t kWriteFile = 1 << 1;
constexpr std::uint64_t kRemoveOrMakeAnything = 0x1FF << 4;
constexpr std::uint64_t kMoveBetweenFolders = 1 << 13;  // Landlock has this since version 2.
constexpr std::uint64_t kTruncate = 1 << 14;            // Landlock has this since version 3.
constexpr std::uint64_t kScopeSignals = 1 << 1;         // Landlock has this since version 6.

struct Ruleset {
  std::uint64_t file_rights, network_rights, scopes;
};
struct [[gnu::packed]] PathBeneath {
  std::uint64_t rights;
  std::int32_t descriptor;
};

// version() returns Landlock's version, or -1 if Linux has no Landlock here.
long version() { return syscall(kCreateRuleset, nullptr, 0, kAskVersion); }

}  // namespace landlock

long checked(long result) {
  if (result >= 0) return result;
  throw InputError(fmt::format("the answer cannot be confined ({}); --unconfined does without",
                               std::strerror(errno)));
}

}  // namespace

bool can_confine() { return landlock::version() > 0; }

void confine_writes_to(const std::vector<std::filesystem::path>& paths) {
  using namespace landlock;
  const long known = version();
  const std::uint64_t on_file = kWriteFile | (known >= 3 ? kTruncate : 0);
  const std::uint64_t on_folder =
      on_file | kRemoveOrMakeAnything | (known >= 2 ? kMoveBetweenFolders : 0);
  // Where it can, the rule set also keeps the answer from sending signals to other programs.
  const Ruleset denied{on_folder, 0, known >= 6 ? kScopeSignals : 0};
  const auto ruleset =
      static_cast<int>(checked(syscall(kCreateRuleset, &denied, sizeof denied, 0)));
  for (const std::filesystem::path& path : paths) {
    const int descriptor = open(path.c_str(), O_PATH | O_CLOEXEC);
    if (descriptor < 0) continue;
    const PathBeneath allowed{is_directory(path) ? on_folder : on_file, descriptor};
    checked(syscall(kAddRule, ruleset, kRulePathBeneath, &allowed, 0));
    close(descriptor);
  }
  checked(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0));
  checked(syscall(kRestrictSelf, ruleset, 0));
  close(ruleset);
}

// A seccomp filter makes setsid() and setpgid() do nothing, and report success.
void pin_process_group() {
  std::array<sock_filter, 5> filter = {{
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_setsid, 2, 0),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_setpgid, 1, 0),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO),
  }};
  const sock_fprog program{filter.size(), filter.data()};
  prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  // On some versions of Linux, a filter also switches on a defence against speculative execution.
  // That defence would slow the answer's timed run, so SPEC_ALLOW keeps it off.
  syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW, &program);
}

void warn_unless_confined(bool asked_not_to) {
  if (!asked_not_to && can_confine()) return;
  print_warning(fmt::format(
      "answers are not confined, because {}; they start in a scratch folder, but can write "
      "wherever you can",
      asked_not_to ? "of --unconfined" : "this system has no Landlock"));
}

}  // namespace course
