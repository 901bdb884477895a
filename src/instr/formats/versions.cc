#include "instr/formats/versions.h"

#include <algorithm>
#include <array>
#include <utility>

namespace slimprof::internal::instr {
namespace {

// The indexed versions of the compilers that write one raw version. All of them
// take an IR profile in the earliest.
struct Compilers {
  uint32_t earliest;
  uint32_t for_front_end;
  uint32_t latest;
};

Compilers CompilersOf(uint32_t raw_version) {
  switch (raw_version) {
    case 4:  // LLVM 3.9 to 9.
      return {4, 5, 5};
    case 5:  // LLVM 10 to 12.
      return {5, 6, 7};
    case 7:  // LLVM 13.
      return {7, 7, 7};
    case 8:  // LLVM 14 to 17.
      return {7, 7, 10};
    case 9:  // LLVM 18.
      return {11, 11, 11};
    case 10:  // LLVM 19 to 22.
      return {12, 12, 13};
    default:
      return {14, 14, 14};
  }
}

Compilers CompilersOf(const InstrFile& file) {
  Compilers compilers = CompilersOf(file.version);
  // Of those that write raw 8, only LLVM 17 has traces.
  if ((file.properties.flags & kTemporal) != 0) {
    compilers.earliest = std::max(compilers.earliest, kTracesVersion);
    compilers.for_front_end = std::max(compilers.for_front_end, kTracesVersion);
  }
  return compilers;
}

// Clang's hash of a small function is a list of statement kinds, in six bits
// each. That of a larger one is a digest.
bool IsListOfKinds(uint64_t hash) {
  constexpr uint64_t kLastKind = 32;
  for (; hash != 0; hash >>= 6U) {
    if (hash % 64 == 0 || hash % 64 > kLastKind) return false;
  }
  return true;
}

// Clang 22 clears the top four bits of a digest. Clang 19 to 21 and rustc leave
// them, so a long digest outweighs any number of short ones, unless its
// function has the short one too: then the program's compiler has changed.
bool HasHashesOfClang22(const Sum& sum, size_t enough_digests) {
  constexpr uint64_t kShortBits = ~uint64_t{0} >> 4U;
  size_t short_digests = 0;
  bool any_long = false;
  for (const Record& record : sum.table().records) {
    if (record.hash > kShortBits) {
      any_long = true;
      if (sum.Find(record.guid, record.hash & kShortBits, record.name) != kNone)
        return true;
    } else if (!any_long && short_digests < enough_digests &&
               !IsListOfKinds(record.hash) &&
               // A digest of rustc's is short only by chance.
               !sum.NameOf(record).starts_with("_R")) {
      ++short_digests;
    }
  }
  return !any_long && short_digests == enough_digests;
}

uint32_t FirstVersionToHold(const InstrFile& file) {
  uint32_t version = (file.properties.flags & kTemporal) != 0
                         ? kTracesVersion
                         : kOldestWrittenVersion;
  for (const Extras& extras : file.table.extras) {
    if (extras.sites[kVtables].size != 0) return kVtablesVersion;
    if (extras.bitmap.size != 0) version = kBitmapsVersion;
  }
  return version;
}

}  // namespace

uint32_t IndexedVersionOfLlvm(int release) {
  // Pairs of an LLVM release and the indexed version that it introduced.
  constexpr std::array<std::pair<int, uint32_t>, 10> kFirstReleases = {
      {{23, 14},
       {22, 13},
       {19, 12},
       {18, 11},
       {17, 10},
       {16, 9},
       {15, 8},
       {12, 7},
       {11, 6},
       {6, 5}}};
  for (const auto& [first, version] : kFirstReleases) {
    if (release >= first) return version;
  }
  return kOldestWrittenVersion;
}

void VersionChoice::Note(const std::string& path, const InstrFile& file) {
  if (file.format == FileFormat::kText) {
    for_text_ = std::max(for_text_, FirstVersionToHold(file));
    return;
  }
  const bool ir = (file.properties.flags & kIr) != 0;
  uint32_t limit = std::max(file.version, kOldestWrittenVersion);
  if (file.format == FileFormat::kIndexed) {
    indexed_ = std::max(indexed_, limit);
  } else {
    const Compilers compilers = CompilersOf(file);
    has_front_end_10_ |= !ir && file.version == 10;
    uint32_t& safest = for_raw_[compilers.earliest];
    safest =
        std::max(safest, ir ? compilers.earliest : compilers.for_front_end);
    limit = CompilersOf(file.oldest_version).latest;
  }
  if (!ir && limit < front_end_limit_) {
    front_end_limit_ = limit;
    oldest_front_end_ = path;
  }
}

uint32_t VersionChoice::VersionFor(const Sum& sum) const {
  uint32_t version = indexed_;
  // An indexed input tells which of several compilers wrote the raw ones.
  for (const auto& [earliest, safest] : for_raw_) {
    if (indexed_ < earliest) version = std::max(version, safest);
  }
  // An indexed input of version 12 may date from when the program had no
  // digest. Only more short digests than chance would give overrule it.
  constexpr size_t kDigestsBeyondChance = 4;
  const size_t proof = indexed_ == kVtablesVersion ? kDigestsBeyondChance : 1;
  if (has_front_end_10_ && HasHashesOfClang22(sum, proof))
    version = std::max(version, kShortHashesVersion);
  return version == 0 ? kUsualIndexedVersion : std::max(version, for_text_);
}

std::string VersionChoice::InputOlderThan(uint32_t version) const {
  return front_end_limit_ < version ? oldest_front_end_ : "";
}

}  // namespace slimprof::internal::instr
