// Where the readers put what they read.
//
// Runs of one program differ only in their counts, so most of a file is known
// from the files before it. A block of names is recognised by its bytes, and is
// not unpacked or hashed again. A record is looked for right after the one
// before, and is dropped if it would add nothing to the sum. What remains is
// small, so threads read files ahead while one thread adds them in order.
#ifndef SLIMPROF_INSTR_FORMATS_COLLECTOR_H_
#define SLIMPROF_INSTR_FORMATS_COLLECTOR_H_

#include <cstdint>
#include <memory>
#include <mutex>
#include <shared_mutex>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "base/hash_table.h"
#include "file/input.h"
#include "instr/store/records.h"
#include "instr/store/sum.h"

namespace slimprof::internal::instr {

// What the collectors of one merge share.
struct Catalog {
  struct Block {
    std::string stored;
    uint64_t size;
    std::vector<NameId> names;
  };

  explicit Catalog(Sum& target) : sum(target) {}

  // Shared to read, and exclusive to change, the blocks and the names and keys
  // of `sum`.
  std::shared_mutex mutex;
  Sum& sum;
  // By a hash of their last bytes.
  HashMap<uint64_t, std::vector<Block>> blocks = {};
  uint64_t block_bytes = 0;
};

// Fills one file, and holds the catalog's lock while it lives.
class Collector {
 public:
  // With `for_sum`, the file is fit only to be added to the catalog's sum.
  Collector(const Input& input, Catalog& catalog, bool for_sum,
            InstrFile& file);

  const Input& input() const { return input_; }
  InstrFile& file() { return file_; }
  RecordTable& table() { return file_.table; }
  const NamePool& names() const { return catalog_.sum.names(); }

  // Gives `use` the names of each block in `section`, which begins at `offset`.
  absl::Status ReadNameBlocks(
      std::string_view section, uint64_t offset,
      absl::FunctionRef<void(std::span<const NameId>)> use);

  // The sum's record with this key, or null. It lasts until a name is added.
  const Record* FindKnown(Guid guid, uint64_t hash) {
    ++file_.record_count;
    if (!for_sum_) return nullptr;
    const std::vector<Record>& known = catalog_.sum.table().records;
    if (guess_ >= known.size() || known[guess_].guid != guid ||
        known[guess_].hash != hash) [[unlikely]] {
      const uint32_t found = catalog_.sum.Find(guid, hash);
      if (found == kNone) return nullptr;
      guess_ = found;
    }
    return &known[guess_++];
  }
  // Whether a record without a bitmap has no count to add to `known`, and is
  // dealt with. `counters` and the block `values` are as a file has them.
  bool Skip(const Record* known, std::string_view counters,
            std::string_view values) {
    if (known == nullptr ||
        known->counter_count * sizeof(uint64_t) != counters.size())
      return false;
    for (size_t i = 0; i < counters.size(); i += sizeof(uint64_t)) {
      if (Load<uint64_t>(counters.data() + i) != 0) return false;
    }
    return known->extras == kNone ? values.empty() : SkipSites(*known, values);
  }
  // Hints. The first is for a file with so many records, before any is read.
  void Expect(size_t records, size_t names_in_file);
  void Prefetch(std::span<const std::pair<Guid, uint64_t>> keys) const;

  // Adds a record of the last `counter_count` counters of the table. `known` is
  // null, or what FindKnown() has just returned.
  Record& Add(Guid guid, uint64_t hash, NameId name, size_t counter_count,
              const Record* known);
  // The same for a name that may be new. It gets its id from InternPending(),
  // and must last until then.
  Record& AddNamed(std::string_view name, Guid guid, uint64_t hash,
                   size_t counter_count);
  // Likewise for the name of a value of that kind.
  void AddValueName(std::string_view name, Guid guid, size_t kind);
  // Call it now and then, and with `last` at the end.
  absl::Status InternPending(bool last);

 private:
  struct Pending {
    std::string_view text;
    Guid guid;
    uint64_t hash = 0;  // HashSpelling().
    size_t record = kNoRecord;
    NameId id = kNoName;
    bool is_vtable = false;
  };
  static constexpr size_t kNoRecord = ~size_t{0};

  absl::StatusOr<std::vector<NameId>> InternBlock(std::string_view stored,
                                                  uint64_t size, bool packed,
                                                  uint64_t offset);
  bool SkipSites(const Record& known, std::string_view values);
  // Runs `change` under the exclusive lock.
  absl::Status Exclusively(absl::FunctionRef<absl::Status()> change);
  absl::Status Intern(std::span<Pending> names);

  const Input& input_;
  Catalog& catalog_;
  bool for_sum_;
  InstrFile& file_;
  std::shared_lock<std::shared_mutex> lock_;
  size_t guess_ = 0;
  std::vector<Pending> pending_;
};

}  // namespace slimprof::internal::instr

#endif  // SLIMPROF_INSTR_FORMATS_COLLECTOR_H_
