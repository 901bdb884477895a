// The functions of a file in one of LLVM's binary formats, decoded on request.
//
// Opening checks the tables and indexes the functions. Decoding checks one
// function, and that it fills exactly the bytes that the index gives it.
#ifndef SLIMPROF_IO_BINARY_BINARY_SOURCE_H_
#define SLIMPROF_IO_BINARY_BINARY_SOURCE_H_

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "base/throttle.h"
#include "file/cursor.h"
#include "file/input.h"
#include "io/binary/node_decoder.h"
#include "names/hash_index.h"
#include "storage/profile/function_source.h"
#include "storage/profile/packed_functions.h"

namespace slimprof::internal {

class BinarySource final : public FunctionSource, public DirectPacking {
 public:
  struct Encoding {
    // The trie's id for each entry of the file's context table.
    std::vector<ContextId> context_ids = {};
    bool has_vtables = false;
    uint32_t discriminator_mask = 0xffffffff;
  };

  struct Bodies {
    Region region;
    bool composite = false;
  };

  BinarySource(InputPtr input, Tables tables, Encoding encoding);

  // Holds on to bytes that regions or tables point into.
  void Keep(InputPtr inflated) { inflated_.push_back(std::move(inflated)); }
  // Finds the functions in `bodies` by reading through it. Unless
  // `most_are_needed`, it releases the pages behind it.
  absl::Status Scan(const Bodies& bodies, bool most_are_needed);
  // Where Scan() found each function, and the one that it failed in, if any.
  std::span<const uint64_t> offsets() const { return offsets_; }
  // Takes the functions from `table`, whose offsets give `base` for the
  // region's start.
  absl::Status ScanTable(const Bodies& bodies, Cursor table, uint64_t base);
  // ScanTable() for a table that has an offset for each name from `first_name`
  // on.
  absl::Status ScanIndexedTable(const Bodies& bodies, Cursor table,
                                size_t first_name);
  // ScanTable() for `needed` and a few other functions. It declines, and
  // changes nothing, unless the keys are names and the table is valid and in
  // file order.
  bool ScanTableFor(std::span<const std::string> needed, const Bodies& bodies,
                    Cursor table);
  // `region` is composite. Damage is left for decoding to report.
  size_t CountUnknownBlocks(const Region& region) const;
  // Returns how many entries belong to no function added so far.
  absl::StatusOr<size_t> AddMetadata(const Region& region,
                                     MetadataLayout layout);
  // Call it after the last AddMetadata() and the last scan.
  void EndMetadata();
  // Call it last. Tells whether two functions have the same key.
  bool HasRepeats() const;

  size_t size() const override { return keys_.size(); }
  FunctionKey key(size_t function) const override;
  absl::Status Decode(size_t function, FunctionTree& tree) const override;
  absl::StatusOr<size_t> Validate(size_t function,
                                  FunctionTree& scratch) const override;
  absl::StatusOr<uint64_t> Total(size_t function) const override;
  std::optional<uint32_t> Pack(size_t function,
                               std::span<const NameId> name_map,
                               NodePacker& packer) const override;
  std::optional<size_t> FindName(NameRef name) const override;
  bool frozen() const override { return true; }
  absl::Status CheckUnchanged() const override {
    return input_->CheckUnchanged();
  }
  void Prefetch(std::span<const uint32_t> functions) const override;
  void Release(size_t begin, size_t end) const override;
  void AddMemoryUsage(MemoryUsage& usage) const override;

 private:
  struct Section : Bodies {
    size_t end_function;
  };
  // A section of metadata. A "place" is a position in all of them, laid end to
  // end. An entry's place is past its key, so 0 stands for no entry.
  struct Metadata {
    size_t PositionOf(uint64_t place) const {
      return place - (end - region.bytes.size());
    }

    Region region;
    MetadataLayout layout;
    size_t functions = 0;  // It describes only these first ones.
    uint64_t end = 0;      // The place where it ends.
  };
  struct KeyMetadata {
    uint64_t place : 63 = 0;  // The key's last entry.
    bool has_function : 1 = false;
  };
  static_assert(sizeof(KeyMetadata) == 8);
  struct KeyIndex {
    HashIndex functions;
    bool repeats = false;
  };

  // A context id, or else a name id.
  uint32_t ReadKey(Cursor& cursor) const;
  size_t KeyLimit() const;
  const Section& SectionOf(size_t function) const;
  NodeEncoding EncodingOf(size_t function) const;
  Cursor CursorOn(size_t function) const;
  // Reads a function's head count and key. Returns where the key began.
  const uint8_t* ReadHead(Cursor& cursor, size_t function,
                          uint64_t& head) const;
  // Whether the nodes are all there is to a function: no metadata, and no mask.
  bool IsPlain(size_t function) const;
  absl::Status StatusIn(const Cursor& cursor, size_t function) const;
  uint64_t MetadataPlace(size_t function) const {
    return metadata_places_.empty() ? 0 : metadata_places_[function];
  }
  const Metadata& MetadataAt(uint64_t place) const;
  // Adds up the entries that repeat, and refuses a sum that does not fit.
  absl::Status AddUp(size_t function, FunctionTree& tree) const;
  absl::Status ApplyMetadata(size_t function, FunctionTree& tree) const;
  // Equal names get equal hashes.
  void HashKeys(std::span<const uint32_t> keys, uint64_t* hashes) const;
  // Ends a section whose functions, from `first` on, have come from `table`.
  absl::Status EndSection(const Bodies& bodies, size_t first, Cursor& table);
  void SortByOffset(size_t first);
  // Without contexts only.
  const KeyIndex& ByKey() const;

  InputPtr input_;
  // A loop that decodes for long hears of a changed file within a second. Any
  // sooner would slow a merge, which takes turns at thousands of files.
  Throttle file_checks_{/*pause_ms=*/1000};
  std::vector<InputPtr> inflated_;
  Encoding encoding_;
  std::vector<Section> sections_;
  // Both vectors are indexed by function number, which follows the file. An
  // offset is within its section.
  std::vector<uint32_t> keys_;
  std::vector<uint64_t> offsets_;
  std::vector<Metadata> metadata_;
  std::vector<KeyMetadata> key_metadata_;  // By key, until EndMetadata().
  std::vector<uint64_t> metadata_places_;  // By function, from then on.
  Once<KeyIndex> by_key_;
  mutable std::atomic<size_t> searches_ = 0;
};

}  // namespace slimprof::internal

#endif  // SLIMPROF_IO_BINARY_BINARY_SOURCE_H_
