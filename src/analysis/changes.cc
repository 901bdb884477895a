#include "analysis/changes.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "analysis/rows.h"
#include "base/errors.h"
#include "demangle/demangle.h"

namespace slimprof {
namespace internal::analysis {
namespace {

constexpr std::array kFunctionLists = {
    &Changes::hotter,      &Changes::colder,      &Changes::appeared,
    &Changes::vanished,    &Changes::now_inlined, &Changes::no_longer_inlined,
    &Changes::code_changed};

constexpr auto kSizeOfChange = [](const auto& row) {
  return std::abs(row.change.new_share - row.change.old_share);
};

// A row has a function's text if either profile does, and else its GUID.
void KeepOnly(const std::vector<NameRef>& functions, AnyProfile before,
              AnyProfile after, Changes& changes) {
  std::set<std::string, std::less<>> spellings;
  for (const NameRef name : functions) {
    for (const AnyProfile profile : {before, after}) {
      if (const auto text = TextOf(profile, name)) spellings.insert(*text);
    }
    spellings.insert(Cat(static_cast<uint64_t>(name.guid())));
  }
  for (const auto list : kFunctionLists) {
    std::erase_if(changes.*list, [&](const Changes::Function& row) {
      return !spellings.contains(LastFrame(row.name));
    });
  }
}

absl::StatusOr<Changes> Find(AnyProfile before, AnyProfile after,
                             const ChangeOptions& options) {
  if ((before.samples() == nullptr) != (after.samples() == nullptr))
    return InvalidArgument(
        "cannot compare a sample profile with an instrumentation profile");
  ASSIGN_OR_RETURN(
      Changes changes,
      before.samples() != nullptr
          ? AllChanges(*before.samples(), *after.samples(), options)
          : AllChanges(RecordsOf(before), RecordsOf(after), options));
  if (!options.functions.empty())
    KeepOnly(options.functions, before, after, changes);
  if (changes.lines)
    changes.lines =
        HeaviestRows(*changes.lines, options.line_limit, kSizeOfChange);
  return changes;
}

}  // namespace

std::vector<Changes::Function>* ListFor(const Change& change,
                                        Changes& changes) {
  if (change.old_share == change.new_share) return nullptr;
  if (change.old_count == 0) return &changes.appeared;
  if (change.new_count == 0) return &changes.vanished;
  return change.new_share > change.old_share ? &changes.hotter
                                             : &changes.colder;
}

void SortByChange(Changes& changes) {
  for (const auto list : kFunctionLists) {
    std::ranges::sort(changes.*list, [](const auto& a, const auto& b) {
      return kSizeOfChange(a) != kSizeOfChange(b)
                 ? kSizeOfChange(a) > kSizeOfChange(b)
                 : a.name < b.name;
    });
  }
}

}  // namespace internal::analysis

absl::StatusOr<Changes> FindChanges(AnyProfile before, AnyProfile after,
                                    const ChangeOptions& options) {
  return internal::CatchOutOfMemory(internal::analysis::Find, before, after,
                                    options);
}

}  // namespace slimprof
