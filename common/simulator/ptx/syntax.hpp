#pragma once

// This file has PTX as it is written. The views point into its text, which lasts as long as the
// program.

#include <cstdint>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace course::sim::ptx {

// This is PTX that the simulator does not understand. The message names it: "the instruction
// `tex.2dms`".
struct Unsupported : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// This is an operand, or a value in an initialiser.
struct Term {
  enum class Kind : std::uint8_t {
    kName,     // Examples are %r1, !%p1 and table+4.
    kInteger,  // An example is 42.
    kFloat,    // An example is 0f3F800000. The value has its bits.
    kDouble,   // Examples are 0d3FF0000000000000 and 1.0.
    kList,     // Examples are {%f1, %f2}, (param0, param1) and %r1|%p1.
    kAddress,  // Examples are [%rd1+4] and a texture's [%rd1, {%r1}].
  };

  Kind kind = Kind::kName;
  std::string_view name = {};
  std::int64_t value = 0;  // For a name, this is what is added to it.
  bool is_negated = false;
  std::vector<Term> parts = {};
  int byte = -1;  // In an initialiser, 0xFF00(table) is byte 1 of an address.
};

// Examples are ".shared .align 4 .b8 tile[4096]" and ".reg .f32 %f<12>".
struct Declaration {
  std::string_view space = {}, type = {}, name = {};  // The first two are without their dots.
  std::size_t alignment = 1, element_bytes = 0, bytes = 0;
  int register_count = 0;  // It is 0 for a single register, whose name has no number.
  int vector_length = 1;   // It is 4 for `.v4`.
  bool is_extern = false, is_visible = false, is_managed = false;
  std::vector<Term> initialiser = {};
};

// This is a .loc directive.
struct Location {
  int file = 0, line = 0;
  int inlined_at = -1;  // This is the index of the caller's location.
};

struct Statement {
  enum class Kind : std::uint8_t {
    kInstruction,
    kLabel,
    kBranchTargets,  // This is a label for a list of labels, which are the operands.
    kDeclaration,
    kOpenScope,
    kCloseScope,
  };

  Kind kind = Kind::kInstruction;
  std::string_view name = {};  // It is "ld.global.v4.f32", or the label.
  std::optional<Term> guard = {};
  std::vector<Term> operands = {};
  Declaration declaration = {};
  int location = -1;  // This is an index into its body's locations.
};

struct Body {
  std::vector<Statement> statements;
  std::vector<Location> locations;
};

struct FunctionText {
  std::string_view name;
  bool is_kernel = false, is_visible = false;
  std::vector<Declaration> results = {}, parameters = {};
  // An example is maxntid with 256, 1, 1.
  std::map<std::string_view, std::vector<std::int64_t>> directives = {};
  std::string_view body = {};  // Thrust brings thousands, so each is parsed only when it is needed.
};

// This is one file's PTX.
struct Unit {
  std::map<std::string_view, FunctionText> functions;  // These are those that are defined here.
  std::map<std::string_view, Declaration> variables;
  std::map<std::string_view, std::string_view> aliases;  // These are other names for functions.
  std::map<int, std::string> files;
  // This has the text of each, such as "debug_info".
  std::map<std::string_view, std::string_view> sections;
};

// All three throw Unsupported.
Unit parse_unit(std::string_view text);
Body parse_body(std::string_view text);

// These are the bytes of a section of debug information. Where the address of a label or a variable
// belongs, there are zeros, and `names` has its name.
struct Section {
  std::vector<std::uint8_t> bytes;
  std::map<std::size_t, std::string_view> names;
};
Section parse_section(std::string_view text);

}  // namespace course::sim::ptx
