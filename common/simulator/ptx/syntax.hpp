#pragma once

// PTX as it is written. The views point into its text, which lasts as long as the program.

#include <cstdint>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace course::sim::ptx {

// PTX that the simulator does not understand. The message names it: "the instruction `tex.2dms`".
struct Unsupported : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// An operand, or a value in an initialiser.
struct Term {
  enum class Kind : std::uint8_t {
    kName,     // %r1, !%p1, table+4
    kInteger,  // 42
    kFloat,    // 0f3F800000. The value has its bits.
    kDouble,   // 0d3FF0000000000000, or 1.0
    kList,     // {%f1, %f2}, (param0, param1) or %r1|%p1
    kAddress,  // [%rd1+4], or a texture's [%rd1, {%r1}]
  };

  Kind kind = Kind::kName;
  std::string_view name = {};
  std::int64_t value = 0;  // For a name, what is added to it.
  bool is_negated = false;
  std::vector<Term> parts = {};
  int byte = -1;  // In an initialiser, 0xFF00(table) is byte 1 of an address.
};

// ".shared .align 4 .b8 tile[4096]" or ".reg .f32 %f<12>"
struct Declaration {
  std::string_view space = {}, type = {}, name = {};  // The first two are without their dots.
  std::size_t alignment = 1, element_bytes = 0, bytes = 0;
  int register_count = 0;  // 0 for a single register, whose name has no number.
  bool is_extern = false, is_visible = false, is_managed = false;
  std::vector<Term> initialiser = {};
};

// A .loc directive.
struct Location {
  int file = 0, line = 0;
  int inlined_at = -1;  // The index of the caller's location.
};

struct Statement {
  enum class Kind : std::uint8_t {
    kInstruction,
    kLabel,
    kBranchTargets,  // A label for a list of labels, which are the operands.
    kDeclaration,
    kOpenScope,
    kCloseScope,
  };

  Kind kind = Kind::kInstruction;
  std::string_view name = {};  // "ld.global.v4.f32", or the label.
  std::optional<Term> guard = {};
  std::vector<Term> operands = {};
  Declaration declaration = {};
  int location = -1;  // An index into its body's.
};

struct Body {
  std::vector<Statement> statements;
  std::vector<Location> locations;
};

struct FunctionText {
  std::string_view name;
  bool is_kernel = false, is_visible = false;
  std::vector<Declaration> results = {}, parameters = {};
  std::map<std::string_view, std::vector<std::int64_t>> directives = {};  // maxntid: 256, 1, 1
  std::string_view body = {};  // Thrust brings thousands, so each is parsed only when it is needed.
};

// One file's PTX.
struct Unit {
  std::map<std::string_view, FunctionText> functions;  // Those that are defined here.
  std::map<std::string_view, Declaration> variables;
  std::map<std::string_view, std::string_view> aliases;  // Other names for functions.
  std::map<int, std::string> files;
  std::map<std::string_view, std::string_view> sections;  // "debug_info", and its text.
};

// All three throw Unsupported.
Unit parse_unit(std::string_view text);
Body parse_body(std::string_view text);

// The bytes of a section of debug information. Where the address of a label or a variable belongs,
// there are zeros, and `names` has its name.
struct Section {
  std::vector<std::uint8_t> bytes;
  std::map<std::size_t, std::string_view> names;
};
Section parse_section(std::string_view text);

}  // namespace course::sim::ptx
