#include "io/gcov/source_files.h"

#include <algorithm>
#include <deque>
#include <iterator>
#include <utility>
#include <vector>

#include "base/errors.h"
#include "base/losses.h"
#include "io/write_job.h"
#include "storage/profile/tree_list.h"
#include "storage/profile/union_source.h"
#include "storage/profile/view.h"

namespace slimprof::internal {
namespace {

using Timestamps = decltype(GcovDetails::timestamps);

// The entries of `name` that have a file.
std::pair<Timestamps::const_iterator, Timestamps::const_iterator> FilesOf(
    const Timestamps& timestamps, std::string_view name) {
  return {timestamps.lower_bound(QualifyName(name, "")),
          timestamps.lower_bound(std::string(name) + '\1')};
}

uint64_t Earliest(uint64_t a, uint64_t b) {
  return a == 0 || b == 0 ? a | b : std::min(a, b);
}

void ForEachText(const NameTable& names,
                 absl::FunctionRef<void(NameId, std::string_view)> visit) {
  for (const auto [id, name] : NameReader(names)) {
    if (name.has_text()) visit(id, name.text());
  }
}

// GcovDetails::apart for the functions of `separate`.
absl::StatusOr<SourcePtr> CopyNamesakes(const FunctionSource& separate,
                                        const GcovDetails& details) {
  std::vector<bool> is_namesake(separate.names().size());
  ForEachText(separate.names(), [&](NameId id, std::string_view key) {
    is_namesake[Index(id)] = details.HasNamesakes(NameIn(key));
  });
  std::vector<uint32_t> functions;
  FunctionTree tree;
  for (uint32_t function = 0; function < separate.size(); ++function) {
    RETURN_IF_ERROR(separate.Decode(function, tree));
    bool found = false;
    tree.ForEachName([&](NameId id) { found |= is_namesake[Index(id)]; });
    if (found) functions.push_back(function);
  }
  return CopySubset(separate, functions);
}

// Takes the functions of `sums` apart as `apart` has them, and marks those.
absl::StatusOr<SourcePtr> SplitSums(const FunctionSource& sums,
                                    const FunctionSource& apart,
                                    std::vector<bool>& is_split,
                                    const WarningHandler& warn) {
  std::vector<NameId> sum_names(apart.names().size(), kNoName);
  ForEachText(apart.names(), [&](NameId id, std::string_view key) {
    sum_names[Index(id)] = sums.names().Find(NameIn(key)).value_or(kNoName);
  });
  std::map<size_t, std::vector<uint32_t>> terms_of;
  for (const uint32_t term : KeyOrder(apart)) {
    const std::string key = apart.KeyToString(apart.key(term));
    if (const auto function = sums.FindName(NameIn(key)))
      terms_of[*function].push_back(term);
  }
  auto list = std::make_shared<TreeList>(apart.tables());
  FunctionTree sum;
  std::vector<FunctionTree> terms;
  for (const auto& [function, numbers] : terms_of) {
    RETURN_IF_ERROR(sums.Decode(function, sum));
    terms.resize(numbers.size());
    for (size_t i = 0; i < terms.size(); ++i)
      RETURN_IF_ERROR(apart.Decode(numbers[i], terms[i]));
    is_split[function] = SplitSum(sum, sum_names, terms);
    if (!is_split[function]) {
      RETURN_IF_ERROR(ReportLoss(
          warn, "what function ", Quote(sums.KeyToString(sums.key(function))),
          " has under one name from several source files stays "
          "added up, since it has gained entries"));
      continue;
    }
    for (const FunctionTree& term : terms) RETURN_IF_ERROR(list->Add(term));
  }
  list->Finish(/*tables_frozen=*/true);
  return list;
}

}  // namespace

absl::StatusOr<GcovDetailsPtr> UniteGcovDetails(
    std::span<const ProfileData> terms, std::span<const uint64_t> weights,
    const RenameFunction& rename, const WarningHandler& warn) {
  const auto renamed = [&](std::string_view key) {
    const std::optional<NameRef> name =
        rename ? rename(NameIn(key)) : std::nullopt;
    if (!name || !name->has_text()) return std::string(key);
    return QualifyName(name->text(), FileIn(key));
  };
  auto all = std::make_shared<GcovDetails>();
  for (const ProfileData& term : terms) {
    if (const auto& details = term.properties.gcov_details) {
      for (const auto& [key, timestamp] : details->timestamps)
        all->Add(renamed(key), timestamp);
    }
  }
  if (all->timestamps.empty()) return nullptr;
  // A later input may bring a second file, so a name without one stays apart.
  for (const ProfileData& term : terms) {
    const auto& details = term.properties.gcov_details;
    ForEachText(term.functions->names(), [&](NameId, std::string_view name) {
      if (details == nullptr ||
          (details->Resolve(name) == name && !details->HasSeveralFiles(name))) {
        all->AddFileless(renamed(name));
      }
    });
  }
  if (!all->HasNamesakes()) return all;

  std::vector<UnionInput> separate;
  for (size_t i = 0; i < terms.size(); ++i) {
    if (terms[i].functions->size() == 0) continue;
    ASSIGN_OR_RETURN(SourcePtr term, SplitNamesakes(terms[i], warn));
    ASSIGN_OR_RETURN(term, ViewRenamed(std::move(term), renamed));
    separate.push_back({std::move(term), weights[i]});
  }
  ASSIGN_OR_RETURN(const SourcePtr sum,
                   UnionSource::Create(std::move(separate)));
  ASSIGN_OR_RETURN(all->apart, CopyNamesakes(*sum, *all));
  return all;
}

std::string QualifyName(std::string_view name,
                        std::optional<std::string_view> file) {
  std::string key(name);
  if (file) key.append(1, '\0').append(*file);
  return key;
}

std::string_view NameIn(std::string_view key) {
  return key.substr(0, key.find('\0'));
}

std::optional<std::string_view> FileIn(std::string_view key) {
  const size_t end = key.find('\0');
  if (end == std::string_view::npos) return std::nullopt;
  return key.substr(end + 1);
}

void GcovDetails::Add(std::string key, uint64_t timestamp) {
  uint64_t& held = timestamps[std::move(key)];
  held = Earliest(held, timestamp);
}

void GcovDetails::AddFileless(std::string_view name) {
  const auto [first, last] = FilesOf(timestamps, name);
  if (first != last) Add(std::string(name), 0);
}

bool GcovDetails::HasSeveralFiles(std::string_view name) const {
  const auto [first, last] = FilesOf(timestamps, name);
  return first != last && std::next(first) != last;
}

bool GcovDetails::HasNamesakes(std::string_view name) const {
  const auto [first, last] = FilesOf(timestamps, name);
  return first != last &&
         (std::next(first) != last || timestamps.contains(name));
}

bool GcovDetails::HasNamesakes() const {
  return std::ranges::adjacent_find(timestamps, {}, [](const auto& entry) {
           return NameIn(entry.first);
         }) != timestamps.end();
}

std::string_view GcovDetails::Resolve(std::string_view key) const {
  if (FileIn(key)) return key;
  const auto [first, last] = FilesOf(timestamps, key);
  if (first == last || std::next(first) != last) return key;
  return first->first;
}

uint64_t GcovDetails::TimestampOf(std::string_view resolved) const {
  uint64_t timestamp = 0;
  for (const std::string_view key : {resolved, NameIn(resolved)}) {
    const auto entry = timestamps.find(key);
    if (entry != timestamps.end() && Resolve(key) == resolved)
      timestamp = Earliest(timestamp, entry->second);
  }
  return timestamp;
}

absl::StatusOr<SourcePtr> ViewRenamed(
    SourcePtr source,
    absl::FunctionRef<std::string(std::string_view)> new_name) {
  std::deque<std::string> texts;
  const auto rename = [&](NameRef name) -> std::optional<NameRef> {
    if (!name.has_text()) return std::nullopt;
    std::string text = new_name(name.text());
    if (text == name.text()) return std::nullopt;
    return NameRef(texts.emplace_back(std::move(text)));
  };
  return UnionSource::Create({{std::move(source)}}, {.rename = rename});
}

absl::StatusOr<SourcePtr> SplitNamesakes(const ProfileData& data,
                                         const WarningHandler& warn) {
  const FunctionSource& sums = *data.functions;
  absl::Status names;
  ForEachText(sums.names(), [&](NameId, std::string_view name) {
    names.Update(CheckNoNul(name));
  });
  RETURN_IF_ERROR(names);
  const GcovDetails* details = data.properties.gcov_details.get();
  if (details == nullptr) return data.functions;

  std::vector<bool> is_split(sums.size());
  SourcePtr split = EmptySource(/*with_contexts=*/false);
  if (details->apart != nullptr) {
    ASSIGN_OR_RETURN(split, SplitSums(sums, *details->apart, is_split, warn));
  }
  const SourcePtr others =
      ViewWhere(data.functions, [&](uint32_t i) { return !is_split[i]; });
  ASSIGN_OR_RETURN(SourcePtr whole,
                   ViewRenamed(others, [&](std::string_view name) {
                     return std::string(details->Resolve(name));
                   }));
  return UnionSource::Create({{std::move(whole)}, {std::move(split)}});
}

absl::StatusOr<SourcePtr> SplitAndResolve(const ProfileData& data,
                                          const GcovDetails& details,
                                          const WarningHandler& warn) {
  ASSIGN_OR_RETURN(SourcePtr separate, SplitNamesakes(data, warn));
  return ViewRenamed(std::move(separate), [&](std::string_view key) {
    return std::string(details.Resolve(key));
  });
}

absl::StatusOr<ProfileData> AddUpNamesakes(const SourcePtr& separate,
                                           GcovDetails details,
                                           ProfileProperties properties) {
  ASSIGN_OR_RETURN(details.apart, CopyNamesakes(*separate, details));
  properties.gcov_details = std::make_shared<GcovDetails>(std::move(details));
  ASSIGN_OR_RETURN(SourcePtr sums,
                   ViewRenamed(separate, [](std::string_view key) {
                     return std::string(NameIn(key));
                   }));
  return ProfileData{std::move(sums), std::move(properties)};
}

}  // namespace slimprof::internal
