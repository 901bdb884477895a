// Raw and compact binary: a summary, names and functions, with no sections.
#include <memory>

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
  return source.ScanTable({Slice(input, functions, table)},
                          Cursor(Slice(input, table, input.bytes().size())),
                          functions);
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
  RETURN_IF_ERROR(
      compact ? IndexCompact(*input, cursor, *source)
              : source->Scan({Slice(*input, cursor.position(), info.size)},
                             options.needed_functions.empty()));
  if (!compact && source->size() < summary.num_functions) {
    return DataLoss(input->name(), ": byte ", info.size,
                    ": truncated: the summary counts ", summary.num_functions,
                    " functions, but the file ends after ", source->size());
  }
  data.functions = source;
  if (source->HasRepeats()) {
    ASSIGN_OR_RETURN(data.functions,
                     AddUpRepeats({source}, *input, options.warn));
  }
  return data;
}

}  // namespace slimprof::internal
