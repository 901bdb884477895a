#include "instr/formats/read.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "file/compression/codec.h"
#include "file/lists.h"
#include "file/magic.h"
#include "instr/formats/errors.h"
#include "instr/formats/readers.h"
#include "instr/formats/text_syntax.h"

namespace slimprof::internal::instr {
namespace {

// A file may end inside its magic number.
bool HasMagic(std::string_view bytes, uint64_t magic) {
  return !bytes.empty() &&
         std::string_view(reinterpret_cast<const char*>(&magic), sizeof(magic))
             .starts_with(bytes.substr(0, sizeof(magic)));
}

bool IsRaw(std::string_view bytes) {
  return std::ranges::any_of(std::array{kRawMagic64, kRawMagic32},
                             [bytes](uint64_t magic) {
                               return HasMagic(bytes, magic) ||
                                      HasMagic(bytes, __builtin_bswap64(magic));
                             });
}

// The message for a MemProf or contextual profile, or else null.
const char* RefusalOf(std::string_view bytes) {
  if (bytes.starts_with("\x81rforpm\xff") || bytes.starts_with("---\n"))
    return kMemProfRefusal;
  if (bytes.starts_with("CTXP") && bytes.size() > 4 &&
      !absl::ascii_isgraph(bytes[4]) && !absl::ascii_isspace(bytes[4]))
    return "contextual profiles are not supported; use llvm-ctxprof-util";
  return nullptr;
}

// Whether `bytes` begin as a binary format does, or as one that is refused.
bool HasKnownMagic(std::string_view bytes) {
  return IsRaw(bytes) || HasMagic(bytes, kIndexedMagic) ||
         RefusalOf(bytes) != nullptr;
}

bool IsText(std::string_view bytes) {
  return std::ranges::none_of(bytes.substr(0, 8), [](char c) {
    return absl::ascii_iscntrl(c) && !absl::ascii_isspace(c);
  });
}

// Such a file still goes to the text reader, whose error names the NUL.
bool HasEarlyNul(std::string_view bytes) {
  return bytes.substr(0, 8).find('\0') != std::string_view::npos;
}

absl::Status ReadAnyFormat(FileBuilder& builder,
                           const Correlation* correlation) {
  const Input& input = builder.input();
  const std::string_view bytes = input.bytes();
  if (bytes.empty()) return absl::OkStatus();
  if (IsRaw(bytes)) return ReadRaw(builder, correlation);
  if (HasMagic(bytes, kIndexedMagic)) return ReadIndexed(builder);
  if (const char* refusal = RefusalOf(bytes))
    return Unsupported(input, refusal);
  absl::Status status;
  if (IsText(bytes) || (HasEarlyNul(bytes) && StartsLikeInstrText(bytes))) {
    status = ReadText(builder);
    if (status.ok() || StartsLikeInstrText(bytes)) return status;
  }
  const char* other = DescribeOtherFile(bytes);
  if (other == nullptr && StartsLikeSampleProfile(bytes))
    other = "a sample profile";
  if (other == nullptr && !status.ok()) return status;
  return InvalidArgument(
      input.name(), ": unrecognized instrumentation profile encoding format: ",
      other != nullptr ? Cat("it is ", other)
                       : Cat("it begins with ", Quote(bytes.substr(0, 8))));
}

}  // namespace

absl::Status ReadInstrFile(FileBuilder& builder,
                           const Correlation* correlation) {
  absl::Status status = ReadAnyFormat(builder, correlation);
  if (status.ok()) status = builder.InternPending(/*last=*/true);
  RETURN_IF_ERROR(builder.input().CheckUnchanged());
  return status;
}

absl::Status ReadUnmergedFile(const Input& input, UnmergedFile& unmerged,
                              const Correlation* correlation) {
  SharedSum shared_sum(unmerged.names);
  FileBuilder builder(input, shared_sum, /*for_sum=*/false, unmerged.file);
  RETURN_IF_ERROR(ReadInstrFile(builder, correlation));
  if (unmerged.file.format != FileFormat::kEmpty) return absl::OkStatus();
  return OutOfRange(input.name(), ": empty raw profile file");
}

bool LooksLikeOtherFormat(std::string_view line) {
  const std::string start =
      std::string(line.substr(0, kCodecMagicBytes + 8)) + "\n";
  return !IsText(start) || HasKnownMagic(start) || CodecOfContent(start);
}

bool StartsLikeInstr(std::string_view start) {
  return HasKnownMagic(start) || (IsText(start) && StartsLikeInstrText(start));
}

}  // namespace slimprof::internal::instr
