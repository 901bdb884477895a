// A .profraw file: its profiles in turn, and what they say of the whole file.

#include <algorithm>
#include <utility>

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

absl::Status ReadNames(const RawProfile& profile, RawFile& raw) {
  for (const NameId id : raw.names) raw.is_named[Index(id)] = 0;
  raw.names.clear();
  RETURN_IF_ERROR(raw.builder.ReadNameBlocks(
      profile.names,
      profile.program != nullptr ? 0 : profile.OffsetOf(profile.names),
      [&raw](std::span<const NameId> ids) {
        raw.is_named.resize(raw.builder.names().size());
        uint8_t* const marks = raw.is_named.data();
        for (const NameId id : ids) marks[Index(id)] = 1;
        // The list serves only to clear the marks for a later profile.
        if (!raw.rest.empty())
          raw.names.insert(raw.names.end(), ids.begin(), ids.end());
      }));
  return raw.builder.ReadVtableNames(profile.vtable_names,
                                     profile.OffsetOf(profile.vtable_names));
}

absl::Status ReadNextProfile(const Correlation* correlation, RawFile& raw) {
  InstrFile& file = raw.builder.file();
  const std::string_view start = raw.rest;
  ASSIGN_OR_RETURN(RawProfile profile,
                   TakeRawProfile(raw.builder.input(), raw.rest));
  RETURN_IF_ERROR(AddFlagsAndVersion(profile, profile.OffsetOf(start), file));
  RETURN_IF_ERROR(ReadBinaryIds(profile.input, profile.binary_ids,
                                profile.order, /*padded=*/profile.version > 7,
                                file.properties.binary_ids));
  RETURN_IF_ERROR(Correlate(correlation, file, profile));
  const size_t records =
      (profile.data.size() / profile.layout().size) +
      (profile.program != nullptr ? profile.program->records.size() : 0);
  // Functions that the linker has dropped keep their names.
  raw.builder.Reserve(records, 2 * records);
  RETURN_IF_ERROR(ReadNames(profile, raw));
  profile.Release(profile.names);
  const size_t first_extras = file.table.extras.size();
  RETURN_IF_ERROR(ReadRawRecords(profile, raw));
  ResolveRawAddresses(profile, first_extras, file.table);
  return absl::OkStatus();
}

}  // namespace

absl::Status ReadRaw(FileBuilder& builder, const Correlation* correlation) {
  InstrFile& file = builder.file();
  file.format = FileFormat::kRaw;
  RawFile raw{builder, builder.input().bytes()};
  while (!raw.rest.empty()) {
    RETURN_IF_ERROR(ReadNextProfile(correlation, raw));
    raw.rest.remove_prefix(
        std::min(raw.rest.find_first_not_of('\0'), raw.rest.size()));
  }
  if (raw.timestamps.empty()) return absl::OkStatus();
  std::ranges::sort(raw.timestamps);
  Trace& trace = file.properties.traces.emplace_back();
  for (const auto& [time, guid] : raw.timestamps)
    trace.functions.push_back(guid);
  file.properties.traces_seen = 1;
  return absl::OkStatus();
}

}  // namespace slimprof::internal::instr
