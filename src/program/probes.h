// The pseudo probes that clang leaves in a binary: marks of blocks and calls
// that optimisation carries along.
#ifndef SLIMPROF_PROGRAM_PROBES_H_
#define SLIMPROF_PROGRAM_PROBES_H_

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "base/hash_table.h"
#include "file/cursor.h"
#include "names/name_pool.h"
#include "program/image.h"
#include "storage/tree/context_trie.h"

namespace slimprof::internal::program {

inline constexpr uint32_t kNoRecord = 0xffffffff;

struct Probe {
  // The types, as LLVM numbers them.
  enum : uint8_t { kBlock, kIndirectCall, kDirectCall };

  bool is_block() const { return type == kBlock; }
  LineLocation location() const { return {index, discriminator}; }

  Address address;
  uint32_t index;
  uint32_t discriminator;
  uint32_t record;
  uint8_t type;
};

// The index of the probe that a discriminator of a binary with probes holds.
constexpr uint32_t ProbeIndexOf(uint32_t discriminator) {
  return discriminator >> 3U &
         ((discriminator >> 28U & 1U) != 0 ? 0x1fffU : 0xffffU);
}

// A node of the inline tree: a function, or one inlined copy. Its inlinees
// follow it in the list.
struct ProbeRecord {
  Guid guid;
  uint32_t parent;
  uint32_t call_site;  // The index of a probe of the parent.
  uint32_t first_probe;
  uint32_t probe_count = 0;
  NameId name = kNoName;
};

struct ProbeSections {
  Region probes;
  Region descriptors;
  uint64_t base = 0;  // Image::base().
};

// Returns nullopt unless `image` has both sections.
absl::StatusOr<std::optional<ProbeSections>> FindProbeSections(
    const Image& image);

// A function that was compiled with probes, whether or not code of it is left.
struct ProbeDescriptor {
  Guid guid;
  uint64_t checksum;
  std::string_view name;
};
absl::Status ForEachProbeDescriptor(
    const Region& section,
    absl::FunctionRef<absl::Status(const ProbeDescriptor&)> visit);

// Which functions to keep the probes of.
struct ProbeFilter {
  HashSet<Guid> functions;
  HashMap<Guid, uint64_t> symbols;  // The linked address of each.
};

class Probes {
 public:
  static absl::StatusOr<Probes> Read(const ProbeSections& sections,
                                     const ProbeFilter& filter,
                                     NamePool& names);

  const std::vector<ProbeRecord>& records() const { return records_; }
  std::span<const Probe> OfRecord(uint32_t record) const {
    return std::span(in_file_order_)
        .subspan(records_[record].first_probe, records_[record].probe_count);
  }
  // The probes in `range`, by address and then in file order.
  std::span<const Probe> In(AddressRange range) const;
  // The probe of the call instruction at `address`, or null.
  const Probe* CallAt(Address address) const;
  // The checksum of a function's control flow, or 0 if it has no descriptor.
  uint64_t ChecksumOf(NameId name) const;
  // Whether any probe of the binary, kept or not, is of a call or is inlined.
  // Clang can tell neither unless it compiles with debug information.
  bool has_call_probes() const { return has_call_probes_; }

  // Appends the callers that `record` is inlined into, and then its own frame
  // at `index`. A call site that is not known discards all the frames before
  // it.
  void AppendFrames(uint32_t record, uint32_t index,
                    std::vector<ContextFrame>& frames) const;

 private:
  using NamesByGuid = HashMap<Guid, NameId>;  // kNoName without a descriptor.

  absl::Status ReadRecords(const ProbeSections& sections,
                           const ProbeFilter& filter);
  absl::StatusOr<NamesByGuid> ReadDescriptors(const Region& section,
                                              const ProbeFilter& filter,
                                              NamePool& names);
  void RestoreFolded(const ProbeFilter& filter, const NamesByGuid& names);

  std::vector<ProbeRecord> records_;
  std::vector<Probe> in_file_order_;
  std::vector<Probe> by_address_;
  HashMap<NameId, uint64_t> checksums_;
  bool has_call_probes_ = false;
};

}  // namespace slimprof::internal::program

#endif  // SLIMPROF_PROGRAM_PROBES_H_
