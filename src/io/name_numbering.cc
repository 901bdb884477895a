#include <algorithm>
#include <atomic>
#include <string>

#include "base/errors.h"
#include "base/parallel.h"
#include "io/write_job.h"

namespace slimprof::internal {
namespace {

absl::Status AppendEntry(NameRef name, NameNumbering::Form form,
                         std::string& out) {
  if (form == NameNumbering::Form::kFixedGuids) {
    AppendFixed(out, name.guid());
  } else if (form == NameNumbering::Form::kUlebGuids) {
    AppendUleb(out, static_cast<uint64_t>(name.guid()));
  } else {
    RETURN_IF_ERROR(CheckNoNul(name.text()));
    AppendName(name, out);
    out.push_back('\0');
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

absl::StatusOr<bool> NameNumbering::AppendTable(Form form, Rope& out) const {
  const Slices slices{size(), 2048};
  out.AppendUleb(size());
  const Work work{slices.size(), threads_,
                  /*bytes_each=*/1 << 20, 128 * size()};
  PerWorker<std::string> buffers(work);
  std::atomic<bool> unique = false;
  RETURN_IF_ERROR(RunTasks(
      work,
      [&](size_t worker, size_t task) {
        buffers[worker].clear();
        NameReader reader(names_);
        for (auto [i, end] = slices[task]; i < end; ++i) {
          const NameRef name = reader.Get(ids_[i]);
          if (!unique &&
              name.text().find(kUniqueSuffix) != std::string_view::npos)
            unique = true;
          RETURN_IF_ERROR(AppendEntry(name, form, buffers[worker]));
        }
        return absl::OkStatus();
      },
      [&](size_t worker, size_t /*task*/) {
        out.Append(buffers[worker]);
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
