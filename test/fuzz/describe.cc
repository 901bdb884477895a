#include "fuzz/describe.h"

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace slimprof::test {
namespace {

std::string DescribePart(Name name, Names names) {
  const std::string text = name.ToString();
  if (names == Names::kExact)
    return absl::StrCat(name.has_text() ? "\"" : "#", text.size(), ":", text);
  uint64_t number = 0;
  const bool decimal = absl::SimpleAtoi(text, &number) &&
                       absl::StrCat(number) == text &&
                       (names == Names::kAsNumbers || number > UINT32_MAX);
  return absl::StrCat("#",
                      decimal ? number : static_cast<uint64_t>(name.guid()));
}

std::string Join(std::vector<std::string>& parts, Names names) {
  if (names != Names::kExact) std::ranges::sort(parts);
  return absl::StrJoin(parts, " ");
}

std::string DescribePart(FunctionSamples node, Names names) {
  std::vector<std::string> parts;
  const auto add = [&parts](const char* kind, LineLocation where,
                            uint64_t count, const std::string& what) {
    parts.push_back(absl::StrCat(kind, where.line, ".", where.discriminator,
                                 "=", count, what));
  };
  node.ForEachRecord(
      [&](LineLocation where, uint64_t count) { add("r", where, count, ""); });
  node.ForEachCallTarget([&](LineLocation where, Name name, uint64_t count) {
    add("t", where, count, DescribePart(name, names));
  });
  node.ForEachVtable([&](LineLocation where, Name name, uint64_t count) {
    add("v", where, count, DescribePart(name, names));
  });
  node.ForEachInlinee([&](LineLocation where, FunctionSamples inlinee) {
    add("i", where, 0, DescribePart(inlinee, names));
  });
  return absl::StrCat(DescribePart(node.name(), names), "{", node.total(), " ",
                      node.head(), " ", node.checksum(), " ", node.attributes(),
                      " ", Join(parts, names), "}");
}

}  // namespace

absl::StatusOr<std::string> DescribeFunctions(const Profile& profile,
                                              Names names) {
  std::vector<std::string> functions;
  absl::Status status = profile.ForEachFunction([&](FunctionSamples function) {
    std::string& out = functions.emplace_back();
    if (const auto context = function.context()) {
      context->ForEachFrame([&](Name name, LineLocation where) {
        absl::StrAppend(&out, DescribePart(name, names), "@", where.line, ".",
                        where.discriminator);
      });
    }
    out += DescribePart(function, names);
  });
  if (!status.ok()) return status;
  return Join(functions, names);
}

absl::StatusOr<std::string> Describe(const Profile& profile) {
  absl::StatusOr<std::string> out = DescribeFunctions(profile, Names::kExact);
  if (!out.ok()) return out;
  profile.ForEachSymbol(
      [&](std::string_view symbol) { out->append("\n").append(symbol); });
  return out;
}

absl::StatusOr<std::string> Describe(const absl::StatusOr<Profile>& profile) {
  if (!profile.ok()) return profile.status();
  return Describe(*profile);
}

}  // namespace slimprof::test
