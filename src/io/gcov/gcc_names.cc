#include "io/gcov/gcc_names.h"

#include <algorithm>
#include <cstddef>

#include "absl/strings/str_cat.h"
#include "base/strings.h"

namespace slimprof::internal {

std::string_view GccName(std::string_view name) {
  return name.substr(0, name.find('.'));
}

GccNameClashes FindGccNameClashes(const NameTable& names,
                                  std::span<const NameId> ids) {
  GccNameClashes groups;
  NameReader reader(names);
  for (const NameId id : ids) {
    const std::string_view name = reader.Get(id).text();
    const std::string_view cut = GccName(name);
    // GCC never looks for the empty name.
    if (cut.empty() || cut.size() == name.size()) continue;
    std::vector<std::string>& group = groups[std::string(cut)];
    if (group.empty() || group.back() != name) group.emplace_back(name);
  }
  for (size_t i = 0; i < ids.size() && !groups.empty(); ++i) {
    const auto entry = groups.find(reader.Get(ids[i]).text());
    if (entry != groups.end() && entry->second.front() != entry->first)
      entry->second.insert(entry->second.begin(), entry->first);
  }
  std::erase_if(groups,
                [](const auto& entry) { return entry.second.size() < 2; });
  return groups;
}

std::string ListClashes(const GccNameClashes& clashes) {
  constexpr size_t kShownGroups = 20;
  constexpr size_t kShownNames = 4;
  std::string text;
  size_t shown = 0;
  for (const auto& [cut, group] : clashes) {
    if (shown == kShownGroups)
      return Cat(text, "; and ", clashes.size() - shown, " more");
    if (shown++ > 0) text += "; ";
    for (size_t i = 0; i < std::min(group.size(), kShownNames); ++i)
      absl::StrAppend(&text, i == 0 ? "" : ", ", Quote(group[i]));
    if (group.size() > kShownNames) text += ", ...";
  }
  return text;
}

std::optional<std::string> DescribeGccNameClashes(const NameTable& names) {
  const GccNameClashes clashes = FindGccNameClashes(names, names.SortedIds());
  if (clashes.empty()) return std::nullopt;
  return Cat(
      "GCC 12 cuts names at the first dot, and sees only one of each group "
      "that collides (merge --gcc adds them up): ",
      ListClashes(clashes));
}

}  // namespace slimprof::internal
