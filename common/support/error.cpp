// This file turns exceptions into error messages and exit statuses.

#include "common/support/error.hpp"

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <new>
#include <system_error>

#include "common/support/host.hpp"
#include "common/support/terminal.hpp"

namespace course {

std::string out_of_memory() {
  return "out of memory, of which " + describe_host_memory() + "; use a smaller size or file";
}

void explain_fatal_lack_of_memory() {
  static const std::terminate_handler usual = std::set_terminate([] {
    try {
      if (std::current_exception()) throw;
    } catch (const std::bad_alloc&) {
      print_error(out_of_memory());
      std::_Exit(kBadInput);
    } catch (...) {  // The usual handler prints the exception's type.
      usual();
    }
    usual();
  });
}

int report_errors(const std::function<int()>& body) {
  explain_fatal_lack_of_memory();
  // With this handler, a write beyond `ulimit -f` fails as on a full disk, and does not kill the
  // program.
  std::signal(SIGXFSZ, [](int) {});
  try {
    const int status = body();
    if (std::fflush(stdout) == 0 && !std::ferror(stdout)) return status;
    print_error("cannot write to standard output; check where it goes, and for a full disk");
    return kBadInput;
  } catch (const std::system_error& error) {
    print_error(error.what());
    return kBadInput;
  } catch (const InputError& error) {
    print_error(error.what());
    return kBadInput;
  } catch (const std::bad_alloc&) {
    print_error(out_of_memory());
    return kBadInput;
  } catch (const std::exception& error) {
    print_error(error.what());
    return kWrongResult;
  }
}

}  // namespace course
