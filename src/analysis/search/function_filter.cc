#include "analysis/search/function_filter.h"

#include <charconv>
#include <cstdint>
#include <utility>

#include "analysis/search/pattern.h"
#include "analysis/search/regex.h"
#include "base/errors.h"
#include "file/lists.h"
#include "slimprof/trim.h"
#include "storage/profile/view.h"

namespace slimprof::internal {
namespace {

Guid GuidOfListed(std::string_view name) {
  uint64_t number = 0;
  const char* const end = name.data() + name.size();
  const auto [stop, error] = std::from_chars(name.data(), end, number);
  return error == std::errc() && stop == end ? Guid{number} : GuidOf(name);
}

}  // namespace

absl::Status NameList::Read() {
  for (const std::string& file : files) {
    // ARM64EC's names begin with "#".
    ASSIGN_OR_RETURN(const auto lines, ReadList(file, Comments::kNone));
    for (const ListLine& line : lines) guids_.insert(GuidOfListed(line.text));
  }
  return absl::OkStatus();
}

bool NameList::Has(std::string_view name) const {
  return !guids_.empty() && !name.empty() &&
         guids_.contains(GuidOfListed(name));
}

absl::Status FunctionLists::Read() {
  RETURN_IF_ERROR(keep.Read());
  return drop.Read();
}

SourcePtr ViewSelected(const SourcePtr& source, const std::string& function,
                       const FunctionLists& lists) {
  if (function.empty() && !lists.given()) return source;
  const Pattern wanted = Pattern::Exactly(function);
  const bool bracketed = function.starts_with('[') && function.ends_with(']');
  const Pattern bare =
      bracketed ? Pattern::Exactly(function.substr(1, function.size() - 2))
                : wanted;
  bool exists = function.empty();
  SourcePtr found = ViewWhere(source, [&](uint32_t number) {
    const FunctionKey key = source->key(number);
    const std::string name = source->names().ToString(key.name);
    const std::string context =
        source->contexts() != nullptr ? source->KeyToString(key) : "";
    std::optional<bool> matches;
    if (!function.empty()) {
      matches =
          wanted.Matches(name) || (!context.empty() && bare.Matches(context));
      exists |= *matches;
    }
    return lists.Selects(matches, context, name);
  });
  return exists ? found : nullptr;
}

absl::StatusOr<Profile> MergeFilter::Apply(const Profile& profile,
                                           int threads) {
  RETURN_IF_ERROR(CompileFor(&profile));
  const auto stays = [this](const std::string& key) {
    return CountOne(key, FunctionOfContext(key));
  };
  return FilterFunctions(profile, stays, threads);
}

absl::Status MergeFilter::CompileFor(const Profile* samples) {
  for (const auto& [text, matches] :
       {std::pair(&keep, &keeps_), std::pair(&drop, &drops_)}) {
    if (text->empty()) continue;
    if (samples == nullptr) {
      ASSIGN_OR_RETURN(const Regex regex, Regex::Compile(*text));
      *matches = [regex](std::string_view key) { return regex.Matches(key); };
    } else {
      ASSIGN_OR_RETURN(const Pattern pattern, Pattern::Compile(*text));
      RETURN_IF_ERROR(pattern.CheckCanMatch(*samples));
      *matches = [pattern](std::string_view key) {
        return pattern.Matches(std::string(key));
      };
    }
  }
  return absl::OkStatus();
}

bool MergeFilter::Keeps(std::string_view name) const {
  return lists.Selects(keeps_ ? std::optional(keeps_(name)) : std::nullopt,
                       name) &&
         !(drops_ && drops_(name));
}

void MergeFilter::Count(const instr::Sum& sum) {
  std::vector<bool> seen(sum.names().size());
  for (const instr::Record& record : sum.table().records) {
    if (!seen[Index(record.name)]) CountOne(sum.NameOf(record));
    seen[Index(record.name)] = true;
  }
}

bool MergeFilter::CountOne(std::string_view key, std::string_view name) {
  const auto matches = keeps_ ? std::optional(keeps_(key)) : std::nullopt;
  const bool dropped = drops_ && drops_(key);
  report_.keep_matched |= matches == true;
  report_.drop_matched |= dropped;
  report_.keep_list_matched =
      report_.keep_list_matched || lists.Keeps(key, name);
  const bool stays = !dropped && lists.Selects(matches, key, name);
  ++report_.functions;
  report_.filtered += stays ? 0 : 1;
  return stays;
}

}  // namespace slimprof::internal
