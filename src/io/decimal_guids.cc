#include "io/decimal_guids.h"

#include <cstdint>

#include "base/errors.h"
#include "io/text/grammar.h"
#include "storage/profile/union_source.h"

namespace slimprof::internal {
namespace {

// The least number that stands for a GUID in `names`; none if no name does.
std::optional<Guid> LeastGuid(const NameTable& names) {
  const size_t strings = names.size() - names.guid_only_count();
  if (strings == 0) return std::nullopt;
  // The colon follows the digits.
  const size_t begin = names.ordered() ? names.CountBefore("0") : 0;
  const size_t end = names.ordered() ? names.CountBefore(":") : names.size();
  size_t numbers = 0;
  bool any_large = false;
  NameReader reader(names);
  for (size_t i = begin; i < end; ++i) {
    if (const auto guid = ParseGuid(reader.Get(ToNameId(i)).text())) {
      ++numbers;
      any_large = any_large || *guid >= Guid{kLeastLargeGuid};
    }
  }
  if (numbers == strings) return Guid{0};
  return any_large ? std::optional(Guid{kLeastLargeGuid}) : std::nullopt;
}

}  // namespace

std::optional<Guid> ParseGuid(std::string_view text) {
  uint64_t value = 0;
  if ((text.size() > 1 && text.front() == '0') || !ParseNumber(text, value)) {
    return std::nullopt;
  }
  return Guid{value};
}

bool HasDecimalGuids(const NameTable& names) {
  return LeastGuid(names).has_value();
}

absl::Status ResolveDecimalGuids(ProfileData& data) {
  const std::optional<Guid> least = LeastGuid(data.functions->names());
  if (!least) return absl::OkStatus();
  const auto rename = [&](NameRef name) -> std::optional<NameRef> {
    const std::optional<Guid> guid = ParseGuid(name.text());
    if (!guid || *guid < *least) return std::nullopt;
    return *guid;
  };
  ASSIGN_OR_RETURN(
      data.functions,
      UnionSource::Create({{data.functions}}, {.collision = Collision::kHottest,
                                               .rename = rename}));
  data.properties.flags.md5_names |=
      data.functions->names().guid_only_count() != 0;
  data.properties.guids_were_decimal = true;
  // Text has no flag to say that no hashed name had the suffix.
  data.properties.hashed_unique_suffixes |=
      data.properties.flags.unique_suffixes;
  return absl::OkStatus();
}

}  // namespace slimprof::internal
