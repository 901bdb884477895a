#include "traces/random_program.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"
#include "common/random.h"

namespace slimprof::bench {
namespace {

// Function i calls later ones freely, and any only while `depth` lasts.
std::string Statement(Random& random, size_t self, size_t functions) {
  const uint64_t number = 2 + random.Below(5);
  const uint64_t any = random.Below(functions);
  const uint64_t later = self + 1 + random.Below(functions - self);
  switch (random.Below(later < functions ? 9 : 5)) {
    case 0:
      return absl::Substitute(
          "  for (unsigned i = 0; i < x % $0; ++i)\n    sink += i ^ x;\n",
          number);
    case 1:
      return absl::Substitute(
          "  switch (x >> $0 & 7) {\n  case 0: sink ^= 9; break;\n  case 1: x "
          "+= sink; break;\n"
          "  case 2: sink += 5; x *= 3; break;\n  case 3: x = mix(x); break;\n "
          " case 4: sink = x;\n  }\n",
          number);
    case 2:
      return absl::Substitute(
          "  if (depth > 0 && x % $0 == 0)\n    x += f$1(mix(x), depth - 1);\n",
          number, any);
    case 3:
      return absl::Substitute(
          "  if (depth > 0 && x % $0 == 1) x ^= table[x >> 4 & 3](x + 1, depth "
          "- 1);\n",
          number);
    case 4:
      return absl::Substitute(
          "  if (__builtin_expect(x % 61 == $0, 0)) rare(x);\n  "
          "__sync_fetch_and_add(&sink, 1);\n",
          number);
    case 5:
      return absl::Substitute(
          "  if (x % $0 == 2)\n    return f$1(x / 3, depth);\n", number, later);
    default:
      return absl::Substitute(
          "  x = x % $0 ? mix(x) : f$1(x + 7, depth) + 1;\n", number, later);
  }
}

}  // namespace

std::string RandomProgram(uint64_t seed, size_t functions) {
  Random random(seed);
  std::string text =
      "volatile unsigned sink;\n"
      "static inline unsigned mix(unsigned x) {\n  x = x * 2654435761u + 1;\n  "
      "return x ^ x >> 13;\n}\n"
      "__attribute__((cold, noinline)) static void rare(unsigned x) { sink = "
      "x; }\n";
  for (size_t i = 0; i < functions; ++i) {
    const bool is_static = random.Chance(50);
    absl::StrAppend(&text, is_static ? "static " : "",
                    random.Chance(45) ? "__attribute__((noinline)) " : "",
                    "unsigned f", i, "(unsigned x, int depth);\n");
  }
  text += "unsigned (*volatile table[])(unsigned, int) = {";
  for (int i = 0; i < 4; ++i)
    absl::StrAppend(&text, "f", random.Below(functions), ", ");
  text += "};\n";
  for (size_t i = 0; i < functions; ++i) {
    absl::StrAppend(&text, "unsigned f", i, "(unsigned x, int depth) {\n");
    for (uint64_t left = 1 + random.Below(4); left > 0; --left)
      text += Statement(random, i, functions);
    const bool ends_in_call = i + 1 < functions && random.Chance(40);
    text += ends_in_call
                ? absl::StrCat("  return f", i + 1, "(mix(x), depth);\n}\n")
                : "  return x;\n}\n";
  }
  text += "int run(void) {\n  for (unsigned x = 1; x != 0; ++x) {\n";
  for (size_t i = 0; i < functions; i += 4)
    absl::StrAppend(&text, "    sink += f", i, "(mix(x + ", i, "), 3);\n");
  return text +
         "  }\n  return 0;\n}\n#ifndef LIBRARY\nint main(void) { return run(); "
         "}\n#endif\n";
}

}  // namespace slimprof::bench
