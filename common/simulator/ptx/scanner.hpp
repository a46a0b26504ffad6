#pragma once

// The scanner cuts PTX into words and punctuation.

#include <string_view>

namespace course::sim::ptx {

class Scanner {
 public:
  explicit Scanner(std::string_view text) : text_(text) { advance(); }

  bool at_end() const { return token_.empty(); }
  // A token may be "ld.shared::cta.f32", "%r1" or "<<".
  std::string_view peek() const { return token_; }
  std::string_view next();
  bool take(std::string_view token);  // This returns whether it came next.
  void expect(std::string_view token);

  std::string_view rest_of_line();  // This gives what follows the token that peek() shows.
  std::string_view braced_text();   // At a {, this gives all up to the matching }.
  void skip_past(std::string_view token);

  [[noreturn]] void refuse() const;  // This throws Unsupported, with the line that it has reached.

 private:
  void skip_spaces_and_comments();
  void advance();

  std::string_view text_, token_;
  std::size_t end_ = 0;  // The token ends here.
};

}  // namespace course::sim::ptx
