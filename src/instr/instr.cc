// The public interface.

#include "slimprof/instr.h"

#include "base/counts.h"
#include "base/errors.h"
#include "instr/formats/write.h"
#include "instr/ops/merge.h"
#include "instr/store/sum.h"

namespace slimprof {

using internal::instr::Sum;

std::string_view InstrRecord::name() const {
  return sum_->NameOf(sum_->table().records[index_]);
}

uint64_t InstrRecord::hash() const {
  return sum_->table().records[index_].hash;
}

absl::Span<const uint64_t> InstrRecord::counters() const {
  const auto counters = sum_->table().CountersOf(sum_->table().records[index_]);
  return {counters.data(), counters.size()};
}

absl::Span<const uint8_t> InstrRecord::bitmap() const {
  const auto bitmap = sum_->table().BitmapOf(sum_->table().records[index_]);
  return {bitmap.data(), bitmap.size()};
}

size_t InstrRecord::site_count(ValueKind kind) const {
  const auto& table = sum_->table();
  return table.SitesOf(table.records[index_], static_cast<size_t>(kind)).size();
}

absl::Span<const ValueCount> InstrRecord::site(ValueKind kind,
                                               size_t index) const {
  const auto& table = sum_->table();
  const auto values = table.ValuesOf(
      table.SitesOf(table.records[index_], static_cast<size_t>(kind))[index]);
  return {values.data(), values.size()};
}

bool InstrProfile::is_ir() const {
  return (sum_->properties().flags & internal::instr::kIr) != 0;
}

size_t InstrProfile::size() const { return sum_->table().records.size(); }

std::optional<InstrRecord> InstrProfile::Find(std::string_view name,
                                              uint64_t hash) const {
  const uint32_t found = sum_->Find(name, hash);
  if (found == internal::instr::kNone) return std::nullopt;
  return (*this)[found];
}

absl::StatusOr<InstrProfile> ReadInstrProfile(const std::string& path,
                                              const WarningHandler& warn) {
  return internal::CatchOutOfMemory([&]() -> absl::StatusOr<InstrProfile> {
    ASSIGN_OR_RETURN(
        std::shared_ptr<Sum> sum,
        internal::instr::LoadSum(path, {.common = {.warn = warn},
                                        .keep_vtable_names = true,
                                        .max_trace_length = internal::kMaxCount,
                                        .max_traces = internal::kMaxCount}));
    return InstrProfile(std::move(sum));
  });
}

absl::Status WriteInstrProfile(const InstrProfile& profile, Output& output,
                               const InstrWriteOptions& options) {
  return internal::CatchOutOfMemory([&] {
    return internal::instr::Write(profile.sum(), output, {.common = options});
  });
}

}  // namespace slimprof
