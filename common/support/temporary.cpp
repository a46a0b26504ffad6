// A process that is killed cannot clear up. So all its folders are in one, which a shell removes as
// soon as a pipe from the process is closed.

#include "common/support/temporary.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "common/support/error.hpp"
#include "common/support/process.hpp"

namespace course {
namespace {

std::filesystem::path new_folder_in(const std::filesystem::path& parent) {
  std::string name = absolute(parent / "kernel-course-XXXXXX");
  if (mkdtemp(name.data())) return name;
  throw InputError(fmt::format("cannot create a folder in '{}': {}; set TMPDIR to another place",
                               parent.string(), std::strerror(errno)));
}

pid_t sweeper = 0;
std::array<int, 2> pipe_to_sweeper = {-1, -1};

void close_pipe() { close(std::exchange(pipe_to_sweeper[1], -1)); }

void sweep() {
  close_pipe();
  waitpid(sweeper, nullptr, 0);
}

void sweep_and_end(int signal) {
  sweep();
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

std::filesystem::path new_swept_folder() {
  const char* chosen = std::getenv("TMPDIR");
  const bool suits_compilers = chosen && *chosen && !std::strpbrk(chosen, "\"'`$\\\n");
  std::filesystem::path folder = new_folder_in(suits_compilers ? chosen : "/tmp");
  if (pipe2(pipe_to_sweeper.data(), O_CLOEXEC) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot open a pipe");
  // It tries twice, as a compiler may still be writing there.
  const char* script = R"(exec >&- 2>&-; read -r _; rm -rf "$0" || rm -rf "$0")";
  sweeper = start_apart({"/bin/sh", "-c", script, folder}, pipe_to_sweeper[0]);
  std::atexit(sweep);
  pthread_atfork(nullptr, nullptr, close_pipe);  // Or sweep() would wait for a forked child too.
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    if (const auto before = std::signal(signal, sweep_and_end); before != SIG_DFL)
      std::signal(signal, before);
  }
  return folder;
}

}  // namespace

TemporaryFolder::TemporaryFolder() {
  static const std::filesystem::path swept = new_swept_folder();
  path_ = new_folder_in(swept);
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace course
