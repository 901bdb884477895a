// Raw and compact binary.
#include <vector>

#include "base/errors.h"
#include "io/binary/node_encoder.h"
#include "io/write_job.h"

namespace slimprof::internal {

absl::Status WritePlainBinary(const WriteJob& job, Output& output) {
  const bool compact = job.options.format == Format::kCompactBinary;
  const NameNumbering names(job);
  const auto key_of = [&](uint32_t function) {
    return names[job.source().key(function).name];
  };
  std::vector<uint64_t> sizes(job.order.size());
  const auto encode = [&](uint32_t function, FunctionTree& tree, Encoded& out) {
    sizes[function] = EncodeFunction(tree, key_of(function), names,
                                     /*with_vtables=*/false, out.bytes);
  };

  Rope head;
  head.Append(compact ? kCompactMagic : kRawMagic);
  head.AppendUleb(kBinaryVersion);
  AppendSummary(job.summary, head);
  using enum NameNumbering::Form;
  RETURN_IF_ERROR(
      names.AppendTable(compact ? kUlebGuids : kStrings, head).status());
  if (!compact) {
    RETURN_IF_ERROR(head.WriteTo(output));
    return job.Encode(job.order, encode, [&](const Encoded& batch) {
      return output.Append(batch.bytes.view());
    });
  }

  Rope body;
  RETURN_IF_ERROR(job.Encode(job.order, encode, [&](const Encoded& batch) {
    body.Append(batch.bytes.view());
    return absl::OkStatus();
  }));
  uint64_t offset = head.size() + sizeof(uint64_t);
  head.AppendFixed(offset + body.size());
  body.AppendUleb(job.order.size());
  for (const uint32_t function : job.order) {
    body.AppendUleb(key_of(function), offset);
    offset += sizes[function];
  }
  RETURN_IF_ERROR(head.WriteTo(output));
  return body.WriteTo(output);
}

}  // namespace slimprof::internal
