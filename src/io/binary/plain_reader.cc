// Raw and compact binary: a summary, names and functions, with no sections.
#include <memory>
#include <span>

#include "base/errors.h"
#include "io/binary/binary_source.h"
#include "io/binary/file_names.h"
#include "io/readers.h"

namespace slimprof::internal {
namespace {

Region Slice(const Input& input, size_t begin, size_t end) {
  return {input.bytes().substr(begin, end - begin), input.name(), begin};
}

absl::Status IndexCompact(const Input& input, Cursor& cursor,
                          BinarySource& source) {
  const size_t start = cursor.position();
  const uint64_t table = cursor.U64("the place of the offset table");
  const size_t functions = cursor.position();
  if (table < functions || table >= input.bytes().size()) {
    cursor.Fail(start,
                "truncated or damaged: the offset table "
                "is said to be at byte ",
                table);
  }
  RETURN_IF_ERROR(cursor.status());
  const Region rest = Slice(input, table, input.bytes().size());
  absl::Status status = source.ScanTable({Slice(input, functions, table)},
                                         Cursor(rest), functions);
  if (status.ok()) return status;
  Cursor entries(rest);
  for (size_t left = 2 * entries.UlebCount("the number of function offsets", 2);
       left > 0; --left) {
    entries.Uleb("the offset table");
  }
  if (!entries.ok() || entries.at_end()) return status;
  return TrailingBytes(input, table + entries.position());
}

// Raw binary has no end mark: only the summary tells how many functions to
// expect. The magic number of a second file would pass for a head count.
absl::Status IndexRaw(const Input& input, size_t begin, uint64_t expected,
                      const ReadOptions& options, BinarySource& source) {
  const size_t size = input.bytes().size();
  absl::Status status = source.Scan({Slice(input, begin, size)},
                                    options.needed_functions.empty());
  if (status.ok() && source.size() == expected) return status;
  const std::span<const uint64_t> offsets = source.offsets();
  for (const uint64_t offset : offsets) {
    if (StartsLikeBinary(input.bytes().substr(begin + offset)))
      return TrailingBytes(input, begin + offset);
  }
  if (!status.ok() && expected > 0 && offsets.size() > expected)
    return TrailingBytes(input, begin + offsets[expected]);
  RETURN_IF_ERROR(status);
  if (source.size() > expected || options.assume_part) return absl::OkStatus();
  return DataLoss(input.name(), ": byte ", size,
                  ": truncated: the summary counts ", expected,
                  " functions, but the file ends after ", source.size(),
                  "; if slimprof 0.1.0 wrote it from a selection with "
                  "keep_summary, it is whole: read it with --assume-part or "
                  "ReadOptions::assume_part");
}

}  // namespace

absl::StatusOr<ProfileData> ReadPlainBinary(const InputPtr& input,
                                            const ReadOptions& options,
                                            FileInfo& info) {
  const bool compact = info.format == Format::kCompactBinary;
  Cursor cursor(Slice(*input, 0, info.size));
  info.version = ReadVersion(cursor);
  ProfileData data;
  data.properties.flags = {.flow_sensitive = options.assume_flow_sensitive,
                           .md5_names = compact,
                           .unique_suffixes = true};
  const Summary& summary = data.properties.summary.emplace(ReadSummary(cursor));
  const NameTablePtr names =
      compact ? ReadUlebGuidTable(cursor) : ReadStringTable(cursor, input);
  RETURN_IF_ERROR(cursor.status());

  const auto source = std::make_shared<BinarySource>(
      input, Tables{names},
      BinarySource::Encoding{
          .discriminator_mask = DiscriminatorMask(options.assume_flow_sensitive,
                                                  options.discriminator_pass)});
  RETURN_IF_ERROR(compact ? IndexCompact(*input, cursor, *source)
                          : IndexRaw(*input, cursor.position(),
                                     summary.num_functions, options, *source));
  data.functions = source;
  if (source->HasRepeats()) {
    ASSIGN_OR_RETURN(data.functions,
                     AddUpRepeats({source}, *input, options.warn));
  }
  return data;
}

}  // namespace slimprof::internal
