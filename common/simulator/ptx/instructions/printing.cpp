// This file has printf in a kernel. nvcc packs the arguments into local memory, each aligned to its
// size, and calls vprintf with the format and that address.

#include <cstdio>
#include <cstring>

#include "common/simulator/ptx/block.hpp"
#include "common/simulator/ptx/instructions/system_calls.hpp"

namespace course::sim::ptx {
namespace {

class PrintfArguments {
 public:
  PrintfArguments(Warp& warp, int lane, Address next) : warp_(warp), lane_(lane), next_(next) {}

  // One that is missing is 0. A GPU would print rubbish.
  template <class T>
  T take() {
    ++count;
    next_ = round_up(next_, sizeof(T));
    const Address address = std::exchange(next_, next_ + sizeof(T));
    const AccessKind kind{Action::kRead, sizeof(T)};
    T value{};
    if (warp_.block.memory.check(kind, address, lane_)) return value;
    const Lanes<Address> addresses = for_lanes([&](int) { return address; });
    std::memcpy(&value, warp_.locate(kind, addresses, kLaneBit[lane_])[lane_], sizeof value);
    return value;
  }

  std::string take_string() {
    const auto address = take<Address>();
    const bool is_readable = !warp_.block.memory.check({Action::kRead, 1}, address, lane_);
    return is_readable ? read_string(warp_, lane_, address) : "(null)";
  }

  int count = 0;

 private:
  Warp& warp_;
  int lane_;
  Address next_;
};

template <class T>
std::string printed(const std::string& conversion, T value) {
  std::string text(std::max(0, std::snprintf(nullptr, 0, conversion.c_str(), value)), '\0');
  std::snprintf(text.data(), text.size() + 1, conversion.c_str(), value);
  return text;
}

// An example is "%-8.3f".
std::string convert(std::string conversion, PrintfArguments& arguments) {
  if (conversion == "%%") return "%";
  for (std::size_t star = 0; (star = conversion.find('*')) != std::string::npos;)
    conversion.replace(star, 1, std::to_string(arguments.take<int>()));
  const char letter = conversion.back();
  if (std::strchr("aAeEfFgG", letter)) return printed(conversion, arguments.take<double>());
  if (letter == 's') return printed(conversion, arguments.take_string().c_str());
  if (letter == 'p') return printed(conversion, arguments.take<void*>());
  if (!std::strchr("cdiouxX", letter)) return conversion;
  if (conversion.find_first_of("lzjt") == std::string::npos)
    return printed(conversion, arguments.take<int>());
  return printed(conversion, arguments.take<std::int64_t>());
}

}  // namespace

std::string read_string(Warp& warp, int lane, Address address) {
  std::string text;
  for (Lanes<Address> next = for_lanes([&](int) { return address; });; ++next[lane]) {
    const auto letter =
        static_cast<char>(*warp.locate({Action::kRead, 1}, next, kLaneBit[lane])[lane]);
    if (letter == '\0') return text;
    text += letter;
  }
}

int print_for_lane(Warp& warp, int lane, Address format_address, Address first_argument) {
  const std::string format = read_string(warp, lane, format_address);
  PrintfArguments arguments(warp, lane, first_argument);
  std::string text;
  for (std::size_t at = 0; at < format.size(); ++at) {
    const std::size_t end = format.find_first_not_of("-+ #0123456789.*hlzjt", at + 1);
    if (format[at] != '%' || end == std::string::npos) {
      text += format[at];
    } else {
      text += convert(format.substr(at, end + 1 - at), arguments);
      at = end;
    }
  }
  warp.block.has_printed = true;
  if (!warp.block.is_checked()) std::fwrite(text.data(), 1, text.size(), stdout);
  return arguments.count;
}

}  // namespace course::sim::ptx
