#include "synthetic/synthetic_names.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "common/random.h"
#include "storage/tree/keys.h"

namespace slimprof::bench {
namespace {

constexpr uint64_t kLetters = 26;
constexpr uint64_t kClassesPerNamespace = 26;
constexpr uint64_t kFunctionsPerClass = 12;
constexpr uint64_t kParameterLists = 200;

// The letters of a word from `begin` to `end`.
void AppendLetters(Random& random, size_t begin, size_t end, std::string& out) {
  for (size_t i = begin; i < end; ++i) {
    const std::string_view letters = i % 2 == 1 ? "aeiou" : "bcdfglmnprstv";
    out += letters[random.Below(letters.size())];
  }
}

}  // namespace

SyntheticNames::SyntheticNames(const NameStyle& style, size_t size,
                               uint64_t seed)
    : style_(style), size_(size), seed_(seed) {
  for (size_t rest = size / kFunctionsPerClass / kClassesPerNamespace;
       rest >= kLetters; rest /= kLetters) {
    ++namespace_letters_;
  }
}

NameRef SyntheticNames::Get(internal::NameId id, std::string& scratch) const {
  const uint64_t function = internal::Index(id);
  scratch = style_.lead;
  AppendPart(0, function / kFunctionsPerClass / kClassesPerNamespace, scratch);
  AppendPart(1, function / kFunctionsPerClass, scratch);
  AppendPart(2, function, scratch);
  scratch += style_.trail;
  Random choice(Mix(seed_, function, 3, 1));
  if (style_.parameter_bytes == 0 || choice.Chance(50)) return scratch;
  Random list(Mix(seed_, choice.Below(kParameterLists), 4, 1));
  AppendLetters(list, 0, 1 + list.Below((2 * style_.parameter_bytes) - 1),
                scratch);
  return scratch;
}

// Siblings have one length and begin with their number, which keeps the order.
void SyntheticNames::AppendPart(size_t level, uint64_t number,
                                std::string& out) const {
  const uint64_t siblings = std::array{
      uint64_t{size_} + 1, kClassesPerNamespace, kFunctionsPerClass}[level];
  const size_t code_letters = level == 0 ? namespace_letters_ : 1;
  const uint64_t mean = style_.part_bytes[level];
  const size_t length = std::max<uint64_t>(
      code_letters, level == 0
                        ? mean
                        : 1 + Random(Mix(seed_, level, number / siblings))
                                  .Below((2 * mean) - 1));
  if (style_.mangled) {
    absl::StrAppend(&out, length);
  } else if (level != 0) {
    out += '_';
  }
  const size_t start = out.size();
  out.resize(start + code_letters);
  uint64_t code = number % siblings;
  for (size_t i = code_letters; i-- > 0; code /= kLetters)
    out[start + i] = static_cast<char>('a' + (code % kLetters));
  Random random(Mix(seed_, number, level, 1));
  AppendLetters(random, code_letters, length, out);
}

}  // namespace slimprof::bench
