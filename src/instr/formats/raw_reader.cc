// A .profraw file: its profiles in turn, and what they say of the whole file.

#include <algorithm>
#include <utility>
#include <vector>

#include "instr/formats/errors.h"
#include "instr/formats/raw_profile.h"

namespace slimprof::internal::instr {
namespace {

// The first profile's flags are the file's, but any profile may bring traces.
// `offset` is where `profile` begins.
absl::Status AddFlagsAndVersion(const RawProfile& profile, uint64_t offset,
                                InstrFile& file) {
  uint64_t& flags = file.properties.flags;
  if (file.version == 0) {
    flags = profile.flags;
    file.oldest_version = profile.version;
  }
  file.version = std::max(file.version, profile.version);
  file.oldest_version = std::min(file.oldest_version, profile.version);
  const uint64_t edges = profile.flags & (kEntryFirst | kLoopEntries);
  if ((profile.flags & kIr) != 0 &&
      std::exchange(file.edge_flags, edges).value_or(edges) != edges) {
    return InvalidArgument(
        profile.input.name(), ": byte ", offset,
        ": this profile counts other edges than one before "
        "it in the file; build all parts with the same flags");
  }
  flags |= profile.flags & kTemporal;
  if (((flags ^ profile.flags) & ~kTemporal) != 0 && file.warnings.empty()) {
    file.warnings.push_back(
        Cat(profile.input.name(), ": byte ", offset,
            ": this profile is instrumented in another way than the first "
            "in the file, and is taken for one of that kind"));
  }
  return absl::OkStatus();
}

// Gives a profile that has only counters the records and names of its program.
absl::Status Correlate(const Correlation* correlation, const InstrFile& file,
                       RawProfile& profile) {
  const std::string id = correlation == nullptr || profile.binary_ids.empty()
                             ? std::string()
                             : file.properties.binary_ids.back();
  if (!profile.data.empty() || !profile.names.empty() ||
      profile.counters.empty()) {
    if (profile.data.empty() ||
        (!profile.needs_debug_info &&
         (correlation == nullptr || !correlation->MayHave(id))))
      return absl::OkStatus();
    return InvalidArgument(profile.input.name(),
                           ": unexpected correlation information for "
                           "profile: it has its own names; ",
                           profile.needs_debug_info
                               ? "build all objects of its program with the "
                                 "same -profile-correlate"
                               : "drop --binary-file and --debug-info");
  }
  if (correlation == nullptr) {
    return FailedPrecondition(
        profile.input.name(),
        ": debug info/binary for correlation is required: it has counters "
        "and no names; give its program with ",
        profile.needs_debug_info ? "--debug-info"
                                 : "--binary-file or --debug-info");
  }
  if (!profile.uniform.empty())
    return Unsupported(profile.input, "uniform counters cannot be correlated");
  const absl::StatusOr<const CorrelatedProgram*> program =
      correlation->ProgramOf(id, profile.counters.size());
  if (!program.ok()) return WithPrefix(profile.input.name(), program.status());
  profile.program = *program;
  profile.data = profile.program->data;
  profile.names = profile.program->names;
  profile.counters_delta = profile.program->counters_address;
  profile.bitmap_delta = profile.program->bitmap_address;
  return absl::OkStatus();
}

class RawReader {
 public:
  RawReader(Collector& collector, const Correlation* correlation)
      : collector_(collector),
        file_(collector.file()),
        correlation_(correlation),
        rest_(collector.input().bytes()) {}

  absl::Status Read() {
    file_.format = FileFormat::kRaw;
    while (!rest_.empty()) {
      RETURN_IF_ERROR(ReadProfile());
      rest_.remove_prefix(
          std::min(rest_.find_first_not_of('\0'), rest_.size()));
    }
    if (timestamps_.empty()) return absl::OkStatus();
    std::ranges::sort(timestamps_);
    Trace& trace = file_.properties.traces.emplace_back();
    for (const auto& [stamp, guid] : timestamps_)
      trace.functions.push_back(guid);
    file_.properties.traces_seen = 1;
    return absl::OkStatus();
  }

 private:
  absl::Status ReadProfile() {
    const std::string_view start = rest_;
    ASSIGN_OR_RETURN(RawProfile profile,
                     TakeRawProfile(collector_.input(), rest_));
    RETURN_IF_ERROR(
        AddFlagsAndVersion(profile, profile.OffsetOf(start), file_));
    RETURN_IF_ERROR(ReadBinaryIds(profile.input, profile.binary_ids,
                                  profile.order, /*padded=*/profile.version > 7,
                                  file_.properties.binary_ids));
    RETURN_IF_ERROR(Correlate(correlation_, file_, profile));
    const size_t records =
        (profile.data.size() / profile.layout().size) +
        (profile.program != nullptr ? profile.program->records.size() : 0);
    // Functions that the linker has dropped keep their names.
    collector_.Reserve(records, 2 * records);
    RETURN_IF_ERROR(ReadNames(profile));
    profile.Release(profile.names);
    const size_t first_extras = file_.table.extras.size();
    RETURN_IF_ERROR(
        ReadRawRecords(profile, is_named_, rest_, timestamps_, collector_));
    ResolveRawAddresses(profile, first_extras, file_.table);
    return absl::OkStatus();
  }

  absl::Status ReadNames(const RawProfile& profile) {
    for (const NameId id : named_ids_) is_named_[Index(id)] = 0;
    named_ids_.clear();
    RETURN_IF_ERROR(collector_.ReadNameBlocks(
        profile.names,
        profile.program != nullptr ? 0 : profile.OffsetOf(profile.names),
        [this](std::span<const NameId> ids) {
          is_named_.resize(collector_.names().size());
          uint8_t* const marks = is_named_.data();
          for (const NameId id : ids) marks[Index(id)] = 1;
          // The list serves only to clear the marks for a later profile.
          if (!rest_.empty())
            named_ids_.insert(named_ids_.end(), ids.begin(), ids.end());
        }));
    return collector_.ReadVtableNames(profile.vtable_names,
                                      profile.OffsetOf(profile.vtable_names));
  }

  Collector& collector_;
  InstrFile& file_;
  const Correlation* correlation_;
  std::string_view rest_;  // The bytes of the file that are not yet read.
  Timestamps timestamps_;
  // The names of the current profile, as marks by name id and as a list.
  std::vector<uint8_t> is_named_;
  std::vector<NameId> named_ids_;
};

}  // namespace

absl::Status ReadRaw(Collector& collector, const Correlation* correlation) {
  return RawReader(collector, correlation).Read();
}

}  // namespace slimprof::internal::instr
