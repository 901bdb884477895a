#include <algorithm>
#include <atomic>
#include <string>

#include "base/errors.h"
#include "base/parallel.h"
#include "io/write_job.h"

namespace slimprof::internal {
namespace {

std::string_view AsString(NameRef name, std::string& digits) {
  if (name.has_text()) return name.text();
  return digits = std::to_string(static_cast<uint64_t>(name.guid()));
}

absl::Status AppendName(NameRef name, NameNumbering::Form form,
                        std::string& out) {
  if (form == NameNumbering::Form::kFixedGuids) {
    AppendFixed(out, name.guid());
  } else if (form == NameNumbering::Form::kUlebGuids) {
    AppendUleb(out, static_cast<uint64_t>(name.guid()));
  } else {
    RETURN_IF_ERROR(CheckNoNul(name.text()));
    std::string digits;
    out.append(AsString(name, digits)).push_back('\0');
  }
  return absl::OkStatus();
}

}  // namespace

NameNumbering::NameNumbering(const WriteJob& job, uint32_t first)
    : names_(job.names()),
      threads_(job.options.threads),
      ids_(job.UsedNames()),
      numbers_(names_.size()) {
  const bool distinct = names_.ordered();
  size_t kept = 0;
  for (const NameId id : ids_) {
    if (distinct || kept == 0 || names_.Compare(ids_[kept - 1], id) != 0)
      ids_[kept++] = id;
    numbers_[Index(id)] = static_cast<uint32_t>(first + kept - 1);
  }
  ids_.resize(kept);
}

absl::Status NameNumbering::ForEachString(
    absl::FunctionRef<void(std::string_view)> visit, bool spellings) const {
  NameReader reader(names_);
  std::string digits;
  for (const NameId id : ids_) {
    const std::string_view text = AsString(reader.Get(id), digits);
    if (!spellings) RETURN_IF_ERROR(CheckNoNul(text));
    visit(text);
  }
  return absl::OkStatus();
}

absl::StatusOr<bool> NameNumbering::AppendTable(Form form, Rope& out) const {
  constexpr size_t kPart = 2048;
  out.AppendUleb(size());
  const Work work{(size() + kPart - 1) / kPart, threads_,
                  /*bytes_each=*/1 << 20, 128 * size()};
  PerWorker<std::string> parts(work);
  std::atomic<bool> unique = false;
  RETURN_IF_ERROR(RunTasks(
      work,
      [&](size_t worker, size_t part) {
        parts[worker].clear();
        NameReader reader(names_);
        for (size_t i = part * kPart; i < std::min(size(), (part + 1) * kPart);
             ++i) {
          const NameRef name = reader.Get(ids_[i]);
          if (!unique &&
              name.text().find(kUniqueSuffix) != std::string_view::npos)
            unique = true;
          RETURN_IF_ERROR(AppendName(name, form, parts[worker]));
        }
        return absl::OkStatus();
      },
      [&](size_t worker, size_t /*part*/) {
        out.Append(parts[worker]);
        return absl::OkStatus();
      }));
  return unique.load();
}

absl::Status CheckNoNul(std::string_view name) {
  if (name.find('\0') == std::string_view::npos) return absl::OkStatus();
  return InvalidArgument("no format can hold the name ", Quote(name),
                         ", which has a NUL byte");
}

}  // namespace slimprof::internal
