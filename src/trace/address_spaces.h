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

// Two processes that are none: the kernel's mappings are in every process, and
// a sample that does not tell its process sees everyone's.
inline constexpr uint32_t kKernel = 0xffffffff;
inline constexpr uint32_t kAnyProcess = 0xfffffffe;

inline constexpr uint32_t kNoFile = 0xffffffff;

struct Mapping {
  uint32_t pid = 0;
  uint64_t begin = 0;
  uint64_t end = 0;
  uint64_t offset = 0;  // In the file.
  uint32_t file = kNoFile;
  // Set for the binary that is being profiled: what makes an address the
  // binary's own.
  std::optional<uint64_t> bias = {};
  bool anonymous = false;  // Memory, and no linked file.
};

// Some addresses of one process that mean the same for some time.
struct Window {
  uint64_t begin = 0;
  uint64_t size = 0;
  uint64_t since = 0;
  uint64_t until = 0;
  uint32_t file = kNoFile;
  bool in_binary = false;
  // Another process has since mapped another file here, and the sample may be
  // its.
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
  // Of the process itself, or null. It lasts until the next Map().
  const Mapping* MappingAt(uint32_t pid, uint64_t time, uint64_t address) const;

 private:
  static constexpr uint32_t kNoMapping = 0xffffffff;
  // As kAnyProcess, but with only the binary's mappings.
  static constexpr uint32_t kBinaryOfAny = 0xfffffffd;

  struct Content {
    uint32_t mapping = kNoMapping;
  };
  struct Use {
    uint64_t since;
    Content content;
  };
  using Snapshots = InheritedMaps<Content>;
  // Addresses that have had the same mappings.
  struct Segment {
    uint64_t end;
    absl::InlinedVector<Use, 1> uses;
  };
  // A process from its fork or exec on, or from when its segments had gathered
  // too much history.
  struct Image {
    uint64_t since;
    Snapshots::MapId inherited = 0;
    std::map<uint64_t, Segment> segments = {};
    // What its last child inherited, and the mappings that it has made since.
    Snapshots::MapId passed_on = inherited;
    absl::InlinedVector<uint32_t, 4> newer = {};
  };
  // The range that a search has narrowed to.
  struct Search;

  Image& Current(uint32_t pid);
  // What `image` has mapped by now.
  Snapshots::MapId Snapshot(Image& image);
  static bool IsCrowded(const Image& image, const Mapping& mapping);
  void Insert(uint64_t time, uint32_t mapping, uint32_t pid);
  const Mapping* FindIn(uint32_t pid, uint64_t time, Search& search) const;

  std::vector<Mapping> mappings_;
  Snapshots snapshots_;
  HashMap<uint32_t, std::vector<std::unique_ptr<Image>>> processes_;
};

// Answers for one process at one time, mostly from the last few windows. For
// one thread, and only until `spaces` changes.
class Locator {
 public:
  // With `unmapped_is_own`, an address outside every mapping is taken for one
  // of a binary that lies where it was linked.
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
