#include <unistd.h>

#include <array>
#include <utility>

#include "absl/strings/ascii.h"
#include "base/errors.h"
#include "file/byte_stream.h"
#include "file/compression/decompressor.h"
#include "file/magic.h"
#include "instr/formats/read.h"
#include "io/readers.h"
#include "slimprof/kind.h"
#include "trace/trace.h"

namespace slimprof {

FileKind KindOfContent(std::string_view start) {
  if (internal::instr::StartsLikeInstr(start)) return FileKind::kInstr;
  if (internal::CodecOfContent(start)) return FileKind::kUnknown;
  if (internal::trace::StartsLikeTrace(start)) return FileKind::kTrace;
  if (!internal::StartsLikeText(start) || internal::StartsLikeSampleText(start))
    return FileKind::kSample;
  return FileKind::kUnknown;
}

absl::StatusOr<FileKind> KindOfFile(const std::string& path) {
  ASSIGN_OR_RETURN(auto file, internal::Descriptor::OpenToRead(path));
  // A merge has thousands of binary files, whose magic number is enough.
  std::array<char, 8> magic = {};
  const ssize_t size = pread(file.number(), magic.data(), magic.size(), 0);
  if (size == 8 && !absl::ascii_isascii(magic[0]) &&
      internal::instr::StartsLikeInstr({magic.data(), magic.size()}))
    return FileKind::kInstr;
  if (size < 0 && internal::trace::IsPerfDirectory(path))
    return FileKind::kTrace;
  ASSIGN_OR_RETURN(auto stream, internal::StreamFile(std::move(file)));
  internal::Decompressor content(std::move(stream), path);
  return KindOfContent(content.Next().value_or(""));
}

}  // namespace slimprof
