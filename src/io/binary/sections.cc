#include "io/binary/sections.h"

#include <algorithm>
#include <array>
#include <bit>
#include <optional>
#include <string>
#include <utility>

#include "base/counts.h"
#include "base/errors.h"
#include "base/memory.h"
#include "file/compression/zlib_block.h"
#include "io/binary/node_decoder.h"

namespace slimprof::internal {
namespace {

using enum SectionType;

// Deflate cannot shrink anything further than this.
constexpr uint64_t kMaxDeflateRatio = 1032;
constexpr uint64_t kMaxInflatedBytes = uint64_t{64} << 30U;

struct FlagInfo {
  SectionType type;
  uint64_t bit;
  const char* label;  // Null if llvm-profdata prints none.
};

// In the order that llvm-profdata prints them.
constexpr std::array<FlagInfo, 14> kFlags = {{
    {kSummary, kFlagPartial, "partial"},
    {kSummary, kFlagContext, "context"},
    {kSummary, kFlagPreinlined, "preInlined"},
    {kSummary, kFlagFlowSensitive, "fs-discriminator"},
    {kSummary, kFlagVtables, nullptr},
    {kNameTable, kFlagIndexedNames, "eytzinger"},
    {kNameTable, kFlagFixedMd5, "fixlenmd5"},
    {kNameTable, kFlagMd5, "md5"},
    {kNameTable, kFlagUnique, "uniq"},
    {kOffsetTable, kFlagOrdered, "ordered"},
    {kOffsetTable, kFlagIndexedOffsets, "eytzinger"},
    {kSymbolList, kFlagMd5Symbols, "md5"},
    {kMetadata, kFlagProbe, "probe"},
    {kMetadata, kFlagAttributes, "attr"},
}};

// Null if the type is unknown.
const char* NameOf(SectionType type) {
  constexpr std::array<const char*, 8> kFirstTypes = {
      nullptr,
      "ProfileSummarySection",
      "NameTableSection",
      "ProfileSymbolListSection",
      "FuncOffsetTableSection",
      "FunctionMetadata",
      "CSNameTableSection",
      "CompositeFuncOffsetTableSection"};
  const auto number = static_cast<uint64_t>(type);
  if (number < kFirstTypes.size()) return kFirstTypes[number];
  if (type == kCompositeProfile) return "CompositeProfileSection";
  return type == kProfile ? "LBRProfileSection" : nullptr;
}

SectionInfo Describe(const SectionHeader& header) {
  SectionInfo info{
      IsKnown(header.type) ? NameOf(header.type) : "UnknownSection",
      {},
      header.offset,
      header.size};
  if (header.type == SectionType{}) info.name = "InvalidSection";
  if ((header.flags & kFlagCompressed) != 0)
    info.flags.emplace_back("compressed");
  if ((header.flags & kFlagFlat) != 0) info.flags.emplace_back("flat");
  uint64_t flags = header.flags;
  if (header.type == kNameTable && (flags & kFlagFixedMd5) != 0)
    flags &= ~kFlagMd5;
  for (const FlagInfo& flag : kFlags) {
    if (flag.type == RoleOf(header.type) && (flags & flag.bit) != 0 &&
        flag.label != nullptr) {
      info.flags.emplace_back(flag.label);
    }
  }
  return info;
}

// Why the section cannot be read; empty if it can.
std::string Objection(const SectionHeader& header, const SectionInfo& info,
                      const FileInfo& file) {
  const uint64_t file_size = file.size;
  if (header.size == 0) return "";
  if (header.offset > file_size || header.size > file_size - header.offset) {
    return Cat("truncated: ", info.name, " has ", header.size,
               " bytes from byte ", header.offset,
               ", but the file ends at byte ", file_size);
  }
  if (header.type == kCompositeProfile && file.version < kLastBinaryVersion)
    return Cat("a composite profile needs version ", kLastBinaryVersion,
               ", and this file has ", file.version);
  if (header.type == kNameTable &&
      (header.flags & (kFlagIndexedNames | kFlagMd5)) == kFlagIndexedNames)
    return "the name table is indexed, but its names are not MD5";
  if (!IsKnown(header.type)) return "";
  uint64_t unknown = header.flags & ~(kFlagCompressed | kFlagFlat);
  for (const FlagInfo& flag : kFlags) {
    if (flag.type == RoleOf(header.type)) unknown &= ~flag.bit;
  }
  if (unknown == 0) return "";
  return Cat("unknown flag bit ", std::countr_zero(unknown), " of ", info.name);
}

// What the section claims to inflate to. OpenSection() reports a bad claim.
uint64_t InflatedSize(const Input& input, const SectionHeader& header) {
  if (header.size == 0 || (header.flags & kFlagCompressed) == 0 ||
      !IsKnown(header.type)) {
    return 0;
  }
  Cursor cursor({input.bytes().substr(header.offset, header.size), ""});
  return cursor.Uleb("a section's inflated size");
}

// The ratios of a compressed file and of its sections must not multiply.
absl::Status CheckInflatedTotal(const Input& input,
                                const std::vector<SectionHeader>& headers) {
  if (input.stored_size() >= input.bytes().size()) return absl::OkStatus();
  uint64_t total = 0;
  for (const SectionHeader& header : headers)
    total = SaturatingAdd(total, InflatedSize(input, header));
  const uint64_t limit =
      std::max(kDecompressionAllowance, input.stored_size() * kMaxDeflateRatio);
  if (total <= limit) return absl::OkStatus();
  return OutOfRange(input.name(), ": the sections in a compressed file of ",
                    input.stored_size(), " bytes claim to hold ", total,
                    "; the limit is ", limit,
                    ", so unpack it first if you trust it");
}

}  // namespace

bool IsKnown(SectionType type) { return NameOf(type) != nullptr; }

absl::StatusOr<std::vector<SectionHeader>> ReadSectionHeaders(
    const Input& input, FileInfo& info) {
  Cursor cursor({input.bytes(), input.name()});
  info.version = ReadVersion(cursor);
  const size_t start = cursor.position();
  const char* what = "the number of sections";
  std::vector<SectionHeader> headers(
      cursor.CheckCount(start, what, cursor.U64(what), kSectionHeaderBytes));
  const size_t first = cursor.position();
  for (SectionHeader& header : headers) {
    what = "a section header";
    header = {SectionType{cursor.U64(what)}, cursor.U64(what), cursor.U64(what),
              cursor.U64(what)};
    info.sections.push_back(Describe(header));
  }
  info.header_size = cursor.position();
  uint64_t covered = 0;
  for (size_t i = 0; i < headers.size() && cursor.ok(); ++i) {
    std::string objection = Objection(headers[i], info.sections[i], info);
    // Sections that overlap could make a small file take quadratic work.
    covered += headers[i].size;
    if (objection.empty() && covered > info.size)
      objection = "the sections overlap";
    if (!objection.empty()) {
      cursor.Fail(first + (i * kSectionHeaderBytes), objection);
    }
  }
  RETURN_IF_ERROR(cursor.status());
  RETURN_IF_ERROR(CheckInflatedTotal(input, headers));
  return headers;
}

absl::StatusOr<SectionBytes> OpenSection(const InputPtr& input,
                                         const SectionHeader& header) {
  const Region stored{header.size == 0
                          ? std::string_view()
                          : input->bytes().substr(header.offset, header.size),
                      input->name(), header.offset};
  if (header.size == 0 || (header.flags & kFlagCompressed) == 0) {
    return SectionBytes{input, stored};
  }
  Cursor cursor(stored);
  const uint64_t size = cursor.Uleb("a section's inflated size");
  const std::string_view stream = cursor.Take(
      cursor.Uleb("a section's compressed size"), "a compressed section");
  cursor.ExpectEnd("a compressed section");
  const uint64_t limit =
      std::min(stream.size() * kMaxDeflateRatio, kMaxInflatedBytes);
  if (size > limit) {
    cursor.Fail(0, "a compressed section of ", stream.size(),
                " bytes claims to hold ", size, "; the limit is ", limit);
  }
  RETURN_IF_ERROR(cursor.status());

  std::optional<HeapBlock> bytes = Inflate(stream, size);
  if (!bytes) {
    cursor.Fail(0,
                "a compressed section is damaged: it is not a "
                "zlib stream of ",
                size, " bytes");
    return cursor.status();
  }
  input->Release(stored.bytes);
  InputPtr owner = Input::FromBlock(*std::move(bytes), "");
  const Region inflated{owner->bytes(), input->name(), header.offset, true};
  return SectionBytes{std::move(owner), inflated};
}

}  // namespace slimprof::internal
