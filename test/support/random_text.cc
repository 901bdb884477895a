#include "support/random_text.h"

#include <set>

#include "absl/strings/str_cat.h"

namespace slimprof::test {
namespace {

class Writer {
 public:
  Writer(Dice& dice, const TextShape& shape) : dice_(dice), shape_(shape) {}

  std::string Write() {
    std::vector<std::string> callers = {""};
    for (int i = 0; i < shape_.functions; ++i) {
      const uint64_t name = dice_.Below(shape_.names);
      std::string key = RandomName(name);
      if (shape_.contexts) {
        key.insert(0, dice_.Pick(callers));
        callers.push_back(absl::StrCat(key, ":", Location(), " @ "));
        key = absl::StrCat("[", key, "]");
      }
      if (!keys_.insert(key).second) continue;
      absl::StrAppend(&text_, key, ":", Count() + Count(), ":", Count(), "\n");
      Body(name, 1);
    }
    return text_;
  }

 private:
  uint64_t Count() {
    if (dice_.OneIn(5)) return 0;
    const uint64_t bits = dice_.OneIn(20) && !shape_.plausible ? 36 : 14;
    return dice_.Below(uint64_t{2} << dice_.Below(bits));
  }

  std::string Location() {
    const uint64_t line = dice_.OneIn(40) && !shape_.plausible
                              ? 65535 - dice_.Below(3)
                              : dice_.Below(6);
    if (shape_.probes || !dice_.OneIn(4)) return absl::StrCat(line);
    return absl::StrCat(line, ".",
                        1 + dice_.Below(dice_.OneIn(3) ? 0xfffffffe : 3));
  }

  std::string NamedCounts(const char* prefix) {
    std::set<uint64_t> names;
    for (uint64_t i = dice_.Below(3); i < 3; ++i)
      names.insert(dice_.Below(shape_.names));
    std::string text;
    for (const uint64_t name : names)
      absl::StrAppend(&text, " ", prefix, RandomName(name), ":", 1 + Count());
    return text;
  }

  void Body(uint64_t name, size_t depth) {
    const std::string indent(depth, ' ');
    for (uint64_t i = dice_.Below(7); i > 0; --i) {
      const std::string start = absl::StrCat(indent, Location(), ": ");
      absl::StrAppend(&text_, start, Count());
      absl::StrAppend(&text_, dice_.OneIn(3) ? NamedCounts("") : "", "\n");
      if (shape_.vtables && dice_.OneIn(3))
        absl::StrAppend(&text_, start, "vtables", NamedCounts("_ZTV"), "\n");
    }
    for (uint64_t i = shape_.contexts || depth > 3 ? 0 : dice_.Below(3); i > 0;
         --i) {
      const uint64_t callee = dice_.Below(shape_.names);
      // Vtables stay off the lines of inlinees, where LLVM prints them twice.
      const std::string where =
          shape_.vtables ? absl::StrCat(7 + dice_.Below(2)) : Location();
      absl::StrAppend(&text_, indent, where, ": ", RandomName(callee), ":",
                      Count(), "\n");
      Body(callee, depth + 1);
    }
    if (shape_.probes)
      absl::StrAppend(&text_, indent, "!CFGChecksum: ", 1000003 * (name + 1),
                      "\n");
    if (shape_.attributes && name % 3 != 0)
      absl::StrAppend(&text_, indent, "!Attributes: 1\n");
  }

  Dice& dice_;
  const TextShape& shape_;
  std::set<std::string> keys_;
  std::string text_;
};

}  // namespace

std::string RandomName(uint64_t number) {
  switch (number % 4) {
    case 0:
      return absl::StrCat("f", number);
    case 1:
      return absl::StrCat("_ZN5shape6Circle4drawILi", number, "EEEvv");
    case 2:
      return absl::StrCat("_ZL4stepi.__uniq.", 7919 * number);
    default:
      return absl::StrCat("Grind_", number, ".part.0");
  }
}

std::string RandomText(Dice& dice, const TextShape& shape) {
  return Writer(dice, shape).Write();
}

}  // namespace slimprof::test
