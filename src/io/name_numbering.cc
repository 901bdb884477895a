#include <string>

#include "base/errors.h"
#include "io/write_job.h"

namespace slimprof::internal {

NameNumbering::NameNumbering(const WriteJob& job, uint32_t first)
    : names_(job.names()), ids_(job.UsedNames()), numbers_(names_.size()) {
  const bool distinct = names_.ordered();
  size_t kept = 0;
  for (const NameId id : ids_) {
    if (distinct || kept == 0 || names_.Compare(ids_[kept - 1], id) != 0)
      ids_[kept++] = id;
    numbers_[Index(id)] = static_cast<uint32_t>(first + kept - 1);
  }
  ids_.resize(kept);
}

void NameNumbering::ForEachName(absl::FunctionRef<void(NameRef)> visit) const {
  NameReader reader(names_);
  for (const NameId id : ids_) visit(reader.Get(id));
}

absl::Status NameNumbering::ForEachString(
    absl::FunctionRef<void(std::string_view)> visit, bool spellings) const {
  absl::Status status;
  ForEachName([&](NameRef name) {
    if (!name.has_text())
      return visit(std::to_string(static_cast<uint64_t>(name.guid())));
    if (!spellings) status.Update(CheckNoNul(name.text()));
    visit(name.text());
  });
  return status;
}

absl::Status CheckNoNul(std::string_view name) {
  if (name.find('\0') == std::string_view::npos) return absl::OkStatus();
  return InvalidArgument("no format can hold the name ", Quote(name),
                         ", which has a NUL byte");
}

}  // namespace slimprof::internal
