// This file starts other programs with posix_spawn, and collects what they print.

#include "common/support/process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>

#include "common/support/error.hpp"
#include "common/support/files.hpp"
#include "common/support/host.hpp"
#include "common/support/temporary.hpp"
#include "common/support/text.hpp"

namespace course {
namespace {

// A MemoryFile is a file that exists only in memory. It has no path, and needs no disk.
class MemoryFile {
 public:
  explicit MemoryFile(std::string_view content = {}) {
    if (descriptor_ < 0 || pwrite(descriptor_, content.data(), content.size(), 0) < 0)
      throw std::system_error(errno, std::generic_category(), "cannot make a file in memory");
  }
  ~MemoryFile() { close(descriptor_); }
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;

  int descriptor() const { return descriptor_; }
  std::string content() const { return read_file(fmt::format("/proc/self/fd/{}", descriptor_)); }

 private:
  int descriptor_ = memfd_create("kernel-course", MFD_CLOEXEC);
};

// This function starts a program. The descriptors in `streams` replace its stdin, stdout and
// stderr, in that order, and the list may be shorter. With the flag POSIX_SPAWN_SETPGROUP, the
// program joins the process group `group`, or starts a new group if that is 0.
pid_t spawn(Command command, std::initializer_list<int> streams, short flags = 0, pid_t group = 0,
            char* const* environment = environ) {
  std::vector<char*> arguments;
  for (std::string& word : command) arguments.push_back(word.data());
  arguments.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  int place = STDIN_FILENO;
  for (const int stream : streams) posix_spawn_file_actions_adddup2(&actions, stream, place++);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, flags);
  posix_spawnattr_setpgroup(&attributes, group);
  std::fflush(stdout);
  pid_t child = 0;
  const int error =
      posix_spawnp(&child, arguments[0], &actions, &attributes, arguments.data(), environment);
  posix_spawn_file_actions_destroy(&actions);
  if (error) {
    throw InputError(fmt::format("cannot start '{}': {}; check that it is built or installed",
                                 command[0], std::strerror(error)));
  }
  return child;
}

// This function waits until a program ends. With the option WUNTRACED, it kills a program that has
// been suspended.
Finished wait_for(pid_t child, int options = 0) {
  int status = 0;
  while (waitpid(child, &status, options) < 0 && errno == EINTR) {
  }
  if (WIFSTOPPED(status)) {
    kill(child, SIGKILL);
    return wait_for(child);
  }
  if (WIFSIGNALED(status)) return {128 + WTERMSIG(status), WTERMSIG(status), ""};
  return {WEXITSTATUS(status), 0, ""};
}

Finished capture(const Command& command, void (*once_started)(pid_t),
                 char* const* environment = environ) {
  const MemoryFile nothing, log;
  const pid_t child =
      spawn(command, {nothing.descriptor(), log.descriptor(), log.descriptor()}, 0, 0, environment);
  once_started(child);
  Finished finished = wait_for(child);
  finished.output = log.content();
  return finished;
}

// The destructor of a ProcessGroup kills every process in the group. The group's leader is a shell
// that waits on a pipe from this process. If this process is killed, the pipe closes, and the shell
// kills the group.
class ProcessGroup {
 public:
  ProcessGroup() {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0)
      throw std::system_error(errno, std::generic_category(), "cannot open a pipe");
    leader_ = spawn({"/bin/sh", "-c", "exec >&- 2>&-; read -r _; kill -s KILL 0"}, {ends[0]},
                    POSIX_SPAWN_SETPGROUP);
    close(ends[0]);
    pipe_to_leader_ = ends[1];
  }
  ~ProcessGroup() {
    kill(-leader_, SIGKILL);
    close(pipe_to_leader_);
    wait_for(leader_);
  }
  ProcessGroup(const ProcessGroup&) = delete;
  ProcessGroup& operator=(const ProcessGroup&) = delete;

  pid_t id() const { return leader_; }

 private:
  pid_t leader_;
  int pipe_to_leader_;
};

// A compiler gets at most 8 GB of memory and ten minutes of processor time.
void limit_compiler(pid_t compiler) {
  constexpr rlimit kBytes = {8'000'000'000, 8'000'000'000}, kSeconds = {600, 600};
  if (!address_limit()) prlimit(compiler, RLIMIT_AS, &kBytes, nullptr);
  prlimit(compiler, RLIMIT_CPU, &kSeconds, nullptr);
}

// This function returns the first line of a compiler's output that blames the machine, such as a
// full disk. The result is empty if there is none.
std::string line_about_the_machine(const std::string& output) {
  for (const std::string& line : split(output, '\n')) {
    if (line.starts_with(' ')) continue;  // An indented line only quotes the source code.
    for (const char* sign :
         {"no space left", "quota exceeded", "file too large", "limit exceeded", "out of memory",
          "memory exhausted", "allocate memory", "allocation failure", "failed to map", "bad_alloc",
          "signal terminated", "died due to signal", "temporarily unavailable"}) {
      if (lower_case(line).find(sign) != std::string::npos) return line;
    }
  }
  return "";
}

}  // namespace

std::filesystem::path own_folder() {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path();
}

Finished run_program(const Command& command) { return wait_for(spawn(command, {})); }

Finished capture_program(const Command& command) {
  return capture(command, [](pid_t) {});
}

Finished capture_process_group(const Command& command) {
  const MemoryFile nothing, log;
  Finished finished;
  {
    const ProcessGroup group;
    finished = wait_for(spawn(command, {nothing.descriptor(), log.descriptor(), log.descriptor()},
                              POSIX_SPAWN_SETPGROUP, group.id()),
                        WUNTRACED);
  }
  finished.output = log.content();
  return finished;
}

Finished capture_compiler(const Command& command) {
  // When nvcc finds an error, it leaves a file in TMPDIR. So a compiler gets a folder of its own.
  const TemporaryFolder scratch;
  std::string own_setting = "TMPDIR=" + scratch.path().string();
  std::vector<char*> environment = {own_setting.data()};
  for (char** setting = environ; *setting; ++setting) {
    if (!std::string_view(*setting).starts_with("TMPDIR=")) environment.push_back(*setting);
  }
  environment.push_back(nullptr);

  Finished compiler = capture(command, limit_compiler, environment.data());
  if (compiler.status == 0) return compiler;
  const std::string cause =
      compiler.signal ? strsignal(compiler.signal) : line_about_the_machine(compiler.output);
  if (cause.empty()) return compiler;
  throw InputError(fmt::format("{} could not finish ({}); give it more disk or memory, of which {}",
                               command[0], cause, describe_host_memory()));
}

Finished filter_through(const Command& command, std::string_view input) {
  const MemoryFile in(input), out, errors;
  Finished finished =
      wait_for(spawn(command, {in.descriptor(), out.descriptor(), errors.descriptor()}));
  finished.output = (finished.status == 0 ? out : errors).content();
  return finished;
}

pid_t start_apart(const Command& command, int input) {
  return spawn(command, {input}, POSIX_SPAWN_SETSID);
}

}  // namespace course
