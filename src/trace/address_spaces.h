#ifndef SLIMPROF_TRACE_ADDRESS_SPACES_H_
#define SLIMPROF_TRACE_ADDRESS_SPACES_H_

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "base/hash_table.h"
#include "trace/persistent_maps.h"

namespace slimprof::internal::trace {

// Two pseudo pids. The mappings of kKernel are in every process. A sample that
// does not name its process has kAnyProcess, and sees the mappings of all.
inline constexpr uint32_t kKernel = 0xffffffff;
inline constexpr uint32_t kAnyProcess = 0xfffffffe;

inline constexpr uint32_t kNoFile = 0xffffffff;

struct Mapping {
  uint32_t pid = 0;
  uint64_t begin = 0;
  uint64_t end = 0;
  uint64_t offset = 0;  // In the file.
  uint32_t file = kNoFile;
  // Set only for the binary that is being profiled. A run-time address plus the
  // bias is the address at link time.
  std::optional<uint64_t> bias = {};
  bool anonymous = false;  // Whether it maps plain memory, and no ELF file.
};

// The answer to a look-up, with the addresses and the times for which it holds.
struct Window {
  uint64_t begin = 0;
  uint64_t size = 0;
  uint64_t since = 0;
  uint64_t until = 0;
  uint32_t file = kNoFile;
  bool in_binary = false;
  // Whether another process has since mapped another file here, so that a
  // sample without a pid may belong to either.
  bool contested = false;
  uint64_t bias = 0;
};

// What each process had mapped at each time. Events must come in order of time.
// Find() is safe from many threads.
class AddressSpaces {
 public:
  void Map(uint64_t time, const Mapping& mapping, bool for_any_process);
  void Fork(uint64_t time, uint32_t pid, uint32_t parent);
  void Exec(uint64_t time, uint32_t pid);

  bool Knows(uint32_t pid) const { return processes_.contains(pid); }
  Window Find(uint32_t pid, uint64_t time, uint64_t address) const;
  // The process's own mapping there, or null. It is valid until the next Map().
  const Mapping* MappingAt(uint32_t pid, uint64_t time, uint64_t address) const;

 private:
  // As kAnyProcess, but with only the binary's mappings.
  static constexpr uint32_t kBinaryOfAny = 0xfffffffd;

  // A mapping's number is its index in `mappings_` plus 1, and 0 means none.
  struct Version {
    uint64_t since;
    uint32_t mapping;
  };
  // Addresses that have had the same mappings, oldest first.
  struct Interval {
    uint64_t end;
    absl::InlinedVector<Version, 1> versions;
  };
  // A process from its fork or exec on, or from when its history was cut short.
  // `intervals` has the mappings made since, and `inherited` all older ones.
  struct Epoch {
    uint64_t since;
    PersistentMaps::MapId inherited = 0;
    std::map<uint64_t, Interval> intervals = {};
    // What its last child inherited, and the mappings that it has made since.
    PersistentMaps::MapId last_snapshot = inherited;
    absl::InlinedVector<uint32_t, 4> unsaved = {};
  };
  struct Search;

  Epoch& CurrentEpoch(uint32_t pid);
  // All that `epoch` has mapped by now, for a child to inherit.
  PersistentMaps::MapId Snapshot(Epoch& epoch);
  static bool IsCrowded(const Epoch& epoch, const Mapping& mapping);
  void Insert(uint64_t time, uint32_t mapping, uint32_t pid);
  const Mapping* FindIn(uint32_t pid, uint64_t time, Search& search) const;

  std::vector<Mapping> mappings_;
  PersistentMaps snapshots_;
  HashMap<uint32_t, std::vector<std::unique_ptr<Epoch>>> processes_;
};

// Looks up the addresses of one process at one time, with a cache of the last
// few windows. For one thread, and only until `spaces` changes.
class Locator {
 public:
  // With `unmapped_is_own`, an address outside every mapping is taken to be in
  // the binary, loaded at its link-time address.
  Locator(const AddressSpaces& spaces, bool unmapped_is_own)
      : spaces_(spaces), unmapped_is_own_(unmapped_is_own) {}

  void MoveTo(uint32_t pid, uint64_t time) {
    for (Window& window : windows_) {
      if (pid != pid_ || time < window.since || time >= window.until)
        window.size = 0;
    }
    pid_ = pid;
    time_ = time;
  }

  const Window& Find(uint64_t address) {
    for (const Window& window : windows_) {
      if (address - window.begin < window.size) [[likely]]
        return window;
    }
    return Fetch(address);
  }

 private:
  const Window& Fetch(uint64_t address);

  const AddressSpaces& spaces_;
  bool unmapped_is_own_;
  uint32_t pid_ = 0;
  uint64_t time_ = 0;
  std::array<Window, 4> windows_ = {};  // The first is for the binary.
  size_t next_ = 0;
};

}  // namespace slimprof::internal::trace

#endif  // SLIMPROF_TRACE_ADDRESS_SPACES_H_
