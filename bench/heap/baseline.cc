#include "heap/baseline.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <sstream>
#include <utility>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "base/errors.h"
#include "common/parse_json.h"
#include "file/input.h"
#include "file/lists.h"
#include "slimprof/name.h"

namespace slimprof::bench {
namespace {

using internal::Cat;
using internal::InvalidArgument;

constexpr std::array<std::pair<const char*, int64_t HeapFigures::*>, 4>
    kFigures = {{{"heap_bytes", &HeapFigures::heap_bytes},
                 {"peak_heap_bytes", &HeapFigures::peak_heap_bytes},
                 {"allocations", &HeapFigures::allocations},
                 {"mapped_bytes", &HeapFigures::mapped_bytes}}};

// Null if they are all there.
const char* MissingFigure(const Row& row) {
  for (const auto& [key, field] : kFigures) {
    if (!row.Get(key).is_integer()) return key;
  }
  return nullptr;
}

// Why the two cannot be compared; empty if they can.
std::string Difference(const Row& before, const Row& now) {
  for (const char* key : {"file_bytes", "digest"}) {
    if (!before.Has(key))
      return Cat("has no \"", key, "\" to tell its profile by");
  }
  if (before.Get("file_bytes") != now.Get("file_bytes"))
    return "is of another profile or selection";
  if (before.Get("digest") != now.Get("digest"))
    return "is of another profile or selection, or else the contents that were "
           "read have changed";
  for (const char* key : {"threads", "lookups"}) {
    if (before.Has(key) && before.Get(key) != now.Get(key))
      return Cat("was measured with --", key, "=",
                 before.Get(key).DumpOnOneLine());
  }
  return "";
}

std::string NameOf(const Row& row) {
  return row.Has("scope") ? "the scope " + row.Get("scope").DumpOnOneLine()
                          : "the backend " + row.Get("backend").DumpOnOneLine();
}

absl::StatusOr<Row> RowOf(const HeapScope& scope, const HeapFigures& figures) {
  uint64_t bytes = 0;
  std::string digests;
  for (const std::string& path : scope.inputs) {
    ASSIGN_OR_RETURN(const internal::InputPtr input,
                     internal::Input::Open(path, /*decompress=*/false));
    bytes += input->bytes().size();
    absl::StrAppendFormat(&digests, "%016x",
                          static_cast<uint64_t>(GuidOf(input->bytes())));
  }
  Row row = {{"scope", scope.name},
             {"file_bytes", bytes},
             {"digest", absl::StrFormat(
                            "%016x", static_cast<uint64_t>(GuidOf(digests)))}};
  AddFigures(figures, row);
  return row;
}

}  // namespace

void AddFigures(const HeapFigures& figures, Row& row) {
  for (const auto& [key, field] : kFigures) row.Set(key, figures.*field);
}

std::string Change::Percent() const {
  if (before == 0) return now == 0 ? "+0.0%" : "from nothing";
  return absl::StrFormat("%+.1f%%", 100.0 * static_cast<double>(now - before) /
                                        std::abs(static_cast<double>(before)));
}

bool Change::Exceeds(double tolerance_percent) const {
  return 100.0 * static_cast<double>(now - before) >
         tolerance_percent * std::abs(static_cast<double>(before));
}

std::array<Change, 3> ChangesBetween(const Row& before, const Row& now) {
  const auto of = [](const Row& row, const char* key) {
    return row.Get(key).integer();
  };
  const auto retained = [&](const Row& row) {
    return of(row, "heap_bytes") + of(row, "mapped_bytes");
  };
  return {{{"retained bytes", retained(before), retained(now)},
           {"peak bytes", of(before, "peak_heap_bytes"),
            of(now, "peak_heap_bytes")},
           {"allocations", of(before, "allocations"), of(now, "allocations")}}};
}

absl::StatusOr<Baseline> Baseline::Read(const std::string& path) {
  ASSIGN_OR_RETURN(const std::string text, internal::ReadTextFile(path));
  Baseline baseline;
  baseline.name_ = internal::PrintablePath(path);
  for (std::istringstream in(text); !(in >> std::ws).eof();) {
    const size_t line =
        1 + std::count(text.begin(),
                       text.begin() + static_cast<ptrdiff_t>(in.tellg()), '\n');
    const Row value = ParseNextJson(in);
    for (const Row& row :
         value.is_array() ? value.elements() : std::span(&value, 1)) {
      if (!row.is_object())
        return internal::ListError(
            path, line, "not a JSON object, as bench_read --json prints one");
      baseline.rows_.push_back(row);
    }
  }
  if (baseline.rows_.empty())
    return InvalidArgument(baseline.name_, ": the baseline is empty");
  return baseline;
}

std::vector<std::string> Baseline::Backends(uint64_t file_bytes) const {
  std::vector<std::string> names;
  for (const Row& row : rows_) {
    const std::string name(row.Get("backend").text());
    if (!name.empty() && row.Get("file_bytes") == file_bytes &&
        std::ranges::any_of(
            kFigures,
            [&row](const auto& figure) { return row.Has(figure.first); }) &&
        std::ranges::count(names, name) == 0)
      names.push_back(name);
  }
  return names;
}

absl::StatusOr<Row> Baseline::Find(const Row& now) const {
  const Row* found = nullptr;
  std::string difference;
  for (const Row& row : rows_) {
    if (NameOf(row) != NameOf(now)) continue;
    if (std::string why = Difference(row, now); !why.empty()) {
      difference = std::move(why);
    } else if (const char* key = MissingFigure(row)) {
      return InvalidArgument(name_, ": the baseline of ", NameOf(now),
                             " has no figure \"", key, "\"");
    } else if (std::exchange(found, &row) != nullptr) {
      return InvalidArgument(name_, ": there are two baselines of ",
                             NameOf(now), " on this profile");
    }
  }
  if (found != nullptr) return *found;
  if (difference.empty())
    return InvalidArgument(name_, ": there is no baseline of ", NameOf(now));
  return InvalidArgument(name_, ": the baseline of ", NameOf(now), " ",
                         difference);
}

absl::Status Baseline::Check(const Row& now, double tolerance_percent) const {
  if (!std::isfinite(tolerance_percent) || tolerance_percent < 0)
    return InvalidArgument("the tolerance must be a percentage of 0 or more");
  if (const char* key = MissingFigure(now)) {
    return internal::FailedPrecondition(
        NameOf(now), " cannot be gated: ",
        now.Has("error") ? now.Get("error").text()
                         : Cat("it has no figure \"", key, "\""));
  }
  ASSIGN_OR_RETURN(const Row before, Find(now));
  std::vector<std::string> grown;
  for (const Change& change : ChangesBetween(before, now)) {
    if (change.Exceeds(tolerance_percent))
      grown.push_back(Cat(change.what, " from ", change.before, " to ",
                          change.now, " (", change.Percent(), ")"));
  }
  if (grown.empty()) return absl::OkStatus();
  return internal::OutOfRange(NameOf(now), " grew past the tolerance of ",
                              tolerance_percent,
                              "%: ", absl::StrJoin(grown, "; "));
}

absl::StatusOr<std::string> BaselineLine(const HeapScope& scope,
                                         const HeapFigures& figures) {
  ASSIGN_OR_RETURN(const Row row, RowOf(scope, figures));
  return row.DumpOnOneLine() + "\n";
}

absl::Status CheckHeap(const HeapScope& scope, const HeapFigures& figures,
                       const std::string& baseline, double tolerance_percent) {
  ASSIGN_OR_RETURN(const Baseline earlier, Baseline::Read(baseline));
  ASSIGN_OR_RETURN(const Row row, RowOf(scope, figures));
  return earlier.Check(row, tolerance_percent);
}

}  // namespace slimprof::bench
