#include "heap/baseline.h"

#include <cmath>
#include <sstream>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "base/errors.h"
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
    if (!row.contains(key) || !row[key].is_number_integer()) return key;
  }
  return nullptr;
}

Row Get(const Row& row, const char* key) { return row.value(key, Row()); }

// Why the two cannot be compared; empty if they can.
std::string Difference(const Row& before, const Row& now) {
  for (const char* key : {"file_bytes", "digest"}) {
    if (!before.contains(key))
      return Cat("has no \"", key, "\" to tell its profile by");
  }
  if (before["file_bytes"] != Get(now, "file_bytes"))
    return "is of another profile or selection";
  if (before["digest"] != Get(now, "digest"))
    return "is of another profile or selection, or else the contents that were "
           "read have changed";
  for (const char* key : {"threads", "lookups"}) {
    if (before.contains(key) && before[key] != Get(now, key))
      return Cat("was measured with --", key, "=", ToLine(before[key]));
  }
  return "";
}

std::string NameOf(const Row& row) {
  return row.contains("scope") ? "the scope " + ToLine(row["scope"])
                               : "the backend " + ToLine(Get(row, "backend"));
}

absl::StatusOr<Row> RowOf(const HeapScope& scope, const HeapFigures& figures) {
  uint64_t bytes = 0;
  std::string digests;
  for (const std::string& path : scope.inputs) {
    ASSIGN_OR_RETURN(const internal::InputPtr input,
                     internal::Input::Open(path, /*unpack=*/false));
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
  for (const auto& [key, field] : kFigures) row[key] = figures.*field;
}

std::string ToLine(const Row& row) {
  return row.dump(-1, ' ', /*ensure_ascii=*/true,
                  Row::error_handler_t::replace);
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
    return row[key].get<int64_t>();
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
    Row value;
    try {
      in >> value;
    } catch (const Row::exception&) {
      value = nullptr;
    }
    for (Row& row : value.is_array() ? value : Row::array({value})) {
      if (!row.is_object())
        return internal::ListError(
            path, line, "not a JSON object, as bench_read --json prints one");
      baseline.rows_.push_back(std::move(row));
    }
  }
  if (baseline.rows_.empty())
    return InvalidArgument(baseline.name_, ": the baseline is empty");
  return baseline;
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
        now.value("error", Cat("it has no figure \"", key, "\"")));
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
  return ToLine(row) + "\n";
}

absl::Status CheckHeap(const HeapScope& scope, const HeapFigures& figures,
                       const std::string& baseline, double tolerance_percent) {
  ASSIGN_OR_RETURN(const Baseline earlier, Baseline::Read(baseline));
  ASSIGN_OR_RETURN(const Row row, RowOf(scope, figures));
  return earlier.Check(row, tolerance_percent);
}

}  // namespace slimprof::bench
