#include "program/gcc.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <string>
#include <tuple>

#include "absl/strings/ascii.h"
#include "base/strings.h"

namespace slimprof::internal::program {
namespace {

constexpr int kFirstToReadDiscriminators = 13;
constexpr int kFirstWithGcov3 = 16;

}  // namespace

// Such as "GNU C++17 12.2.0 -O2". The assembler's version is that of binutils.
int GccReleaseIn(std::string_view producer) {
  constexpr std::string_view kGnu = "GNU ";
  if (!producer.starts_with(kGnu) || producer.starts_with("GNU AS ")) return 0;
  const size_t space = producer.find(' ', kGnu.size());
  if (space == std::string_view::npos) return 0;
  producer.remove_prefix(space + 1);
  int release = 0;
  std::from_chars(producer.data(), producer.data() + producer.size(), release);
  return std::max(release, 0);
}

uint32_t GcovVersionFor(int release) {
  return release >= kFirstWithGcov3 ? 3 : 2;
}

GccDiscriminator DecodeGccDiscriminator(uint32_t bits, int release) {
  if (release < kFirstToReadDiscriminators) return {};
  if (release < kFirstWithGcov3) return {bits & 0xffffU};
  return {bits & 0xffU, std::max(bits >> 8U & 0x7fU, 1U), bits >> 15U & 0x7ffU};
}

std::string_view NameBeforeCloning(std::string_view symbol,
                                   uint32_t gcov_version) {
  if (gcov_version < 3) return symbol.substr(0, symbol.find('.', 1));
  // Others, such as that of "f._omp_fn.0", are there before the profile.
  constexpr std::array<std::string_view, 6> kLater = {
      ".cold", ".constprop", ".isra", ".localalias", ".lto_priv", ".part"};
  for (;;) {
    std::string_view rest = symbol;
    const size_t last = rest.find_last_not_of("0123456789");
    if (last != std::string_view::npos && rest[last] == '.')
      rest = rest.substr(0, last);
    const size_t dot = rest.rfind('.');
    if (dot == std::string_view::npos || dot == 0 ||
        std::ranges::count(kLater, rest.substr(dot)) == 0)
      return symbol;
    symbol = rest.substr(0, dot);
  }
}

bool IsColdPart(std::string_view symbol) {
  return symbol.ends_with(".cold") ||
         symbol.find(".cold.") != std::string_view::npos;
}

bool IsSplitBody(std::string_view symbol) {
  return symbol.find(".part.") != std::string_view::npos;
}

bool MayBeStructor(std::string_view symbol) {
  if (!symbol.starts_with("_Z")) return false;
  for (size_t at = 0;
       (at = symbol.find_first_of("CD", at + 1)) < symbol.size() - 2;) {
    if (symbol[at + 1] >= '0' && symbol[at + 1] <= '2' &&
        absl::ascii_isupper(symbol[at + 2]))
      return true;
  }
  return false;
}

const char* SymbolOfLocal(std::span<const CodeSymbol> symbols,
                          std::string_view plain) {
  std::string_view identifier = plain.substr(0, plain.find('<'));
  identifier.remove_prefix(identifier.starts_with('~') ? 1 : 0);
  const std::string mangled = Cat(identifier.size(), identifier);
  // The others are aliases, such as C1 of the constructor C2, or folded.
  const auto rank = [&](std::string_view name) {
    return std::tuple(name.substr(0, name.find('.')) == plain,
                      name.find(mangled) != std::string_view::npos, name);
  };
  const char* best = nullptr;
  for (const CodeSymbol& symbol : symbols) {
    if (symbol.size != 0 && (best == nullptr || rank(symbol.name) > rank(best)))
      best = symbol.name;
  }
  return best;
}

}  // namespace slimprof::internal::program
