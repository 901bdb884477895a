// Builds the InstrFile that a reader of any format fills.
//
// Runs of one program differ only in their counts, so most of a file is known
// from the files before it. A block of names is recognised by its bytes, and is
// not decompressed or hashed again. A record is looked for right after the one
// before, and is dropped if it would add nothing to the sum. What remains is
// small, so threads read files ahead while one thread adds them in order.
#ifndef SLIMPROF_INSTR_FORMATS_FILE_BUILDER_H_
#define SLIMPROF_INSTR_FORMATS_FILE_BUILDER_H_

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

// The sum of a merge as its reading threads share it, with the blocks of names
// that they have met.
struct SharedSum {
  struct Block {
    std::string stored;  // As the file has it, which may be compressed.
    uint64_t size;       // When it is not compressed.
    std::vector<NameId> names;
  };

  explicit SharedSum(Sum& target) : sum(target) {}

  // Guards `blocks`, and the names and keys of `sum`.
  std::shared_mutex mutex;
  Sum& sum;
  // The key is a hash of a block's last bytes.
  HashMap<uint64_t, std::vector<Block>> blocks = {};
  uint64_t block_bytes = 0;
};

// Holds the lock of the shared sum for reading while it lives.
class FileBuilder {
 public:
  // With `for_sum`, records that would add nothing to the shared sum are left
  // out of `file`.
  FileBuilder(const Input& input, SharedSum& shared_sum, bool for_sum,
              InstrFile& file);

  const Input& input() const { return input_; }
  InstrFile& file() { return file_; }
  RecordTable& table() { return file_.table; }
  const NamePool& names() const { return shared_sum_.sum.names(); }

  // Gives `use` the names of each block in `section`, which begins at `offset`.
  absl::Status ReadNameBlocks(
      std::string_view section, uint64_t offset,
      absl::FunctionRef<void(std::span<const NameId>)> use);
  // Adds the names in the blocks of `section` to the file's vtable names.
  absl::Status ReadVtableNames(std::string_view section, uint64_t offset);

  // The sum's record with this key, or null. It lasts until a name is added.
  const Record* FindKnown(Guid guid, uint64_t hash) {
    ++file_.record_count;
    if (!for_sum_) return nullptr;
    const std::vector<Record>& known = shared_sum_.sum.table().records;
    if (next_known_ >= known.size() || known[next_known_].guid != guid ||
        known[next_known_].hash != hash) [[unlikely]] {
      const uint32_t found = shared_sum_.sum.Find(guid, hash);
      if (found == kNone) return nullptr;
      next_known_ = found;
    }
    return &known[next_known_++];
  }
  // Returns true if a record without a bitmap would add no count to `known`, so
  // that the reader need not add it. `counters` and the value block `values`
  // are the file's bytes.
  bool DropIfZero(const Record* known, std::string_view counters,
                  std::string_view values) {
    if (known == nullptr ||
        known->counter_count * sizeof(uint64_t) != counters.size())
      return false;
    for (size_t i = 0; i < counters.size(); i += sizeof(uint64_t)) {
      if (Load<uint64_t>(counters.data() + i) != 0) return false;
    }
    return known->extras == kNone ? values.empty()
                                  : DropIfSitesEmpty(*known, values);
  }
  // Makes room for the first file of a merge, before any of it is read.
  void Reserve(size_t records, size_t names_in_file);
  // Starts to fetch what FindKnown() will need for these keys.
  void Prefetch(std::span<const std::pair<Guid, uint64_t>> keys) const;

  // Adds a record of the last `counter_count` counters of the table. `known` is
  // null, or what FindKnown() has just returned.
  Record& Add(Guid guid, uint64_t hash, NameId name, size_t counter_count,
              const Record* known);
  // As Add(), for a name that may be new. `name` must stay valid until
  // InternPending() gives it an id.
  Record& AddNamed(std::string_view name, Guid guid, uint64_t hash,
                   size_t counter_count);
  // Notes the name of a call target or vtable, for InternPending().
  void AddValueName(std::string_view name, Guid guid, size_t kind);
  // Interns the waiting names once there are enough, or with `last` at once.
  absl::Status InternPending(bool last);

 private:
  struct PendingName {
    std::string_view text;
    Guid guid;
    uint64_t hash = 0;  // Of `text`, by HashSpelling().
    size_t record = kNoRecord;
    NameId id = kNoName;
    bool is_vtable = false;
  };
  static constexpr size_t kNoRecord = ~size_t{0};

  absl::StatusOr<std::vector<NameId>> InternBlock(std::string_view stored,
                                                  uint64_t size,
                                                  bool compressed,
                                                  uint64_t offset);
  bool DropIfSitesEmpty(const Record& known, std::string_view values);
  // Runs `change` under the exclusive lock.
  absl::Status Exclusively(absl::FunctionRef<absl::Status()> change);
  absl::Status Intern(std::span<PendingName> names);

  const Input& input_;
  SharedSum& shared_sum_;
  bool for_sum_;
  InstrFile& file_;
  std::shared_lock<std::shared_mutex> lock_;
  // The record of the sum that follows the last match.
  size_t next_known_ = 0;
  std::vector<PendingName> pending_;
};

}  // namespace slimprof::internal::instr

#endif  // SLIMPROF_INSTR_FORMATS_FILE_BUILDER_H_
