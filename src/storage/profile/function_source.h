// Top-level functions that can be decoded one at a time, in any order: an open
// file, a backend, or a view of other sources. Loading, converting, merging and
// writing are all loops over one. Const methods may run concurrently.
#ifndef SLIMPROF_STORAGE_PROFILE_FUNCTION_SOURCE_H_
#define SLIMPROF_STORAGE_PROFILE_FUNCTION_SOURCE_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "base/once.h"
#include "base/packed_rows.h"
#include "names/name_index.h"
#include "names/name_table.h"
#include "slimprof/common.h"
#include "storage/tree/context_trie.h"
#include "storage/tree/function_tree.h"
#include "storage/tree/keys.h"

namespace slimprof::internal {

// A source's tables. They may hold entries that no function uses.
struct Tables {
  std::shared_ptr<const NameTable> names;
  // Null unless the functions are keyed by context.
  std::shared_ptr<const ContextTrie> contexts = nullptr;
};

class FunctionSource {
 public:
  explicit FunctionSource(Tables tables) : tables_(std::move(tables)) {}
  FunctionSource(const FunctionSource&) = delete;
  FunctionSource& operator=(const FunctionSource&) = delete;
  virtual ~FunctionSource() = default;

  const Tables& tables() const { return tables_; }
  const NameTable& names() const { return *tables_.names; }
  const ContextTrie* contexts() const { return tables_.contexts.get(); }

  // Functions are numbered in no particular order, and their keys differ.
  virtual size_t size() const = 0;
  virtual FunctionKey key(size_t function) const = 0;
  // Replaces `tree` with a canonical one. An error names the file and place.
  virtual absl::Status Decode(size_t function, FunctionTree& tree) const = 0;
  // Fails as Decode() would, and else gives the function's EntryCount(), more
  // cheaply where the source can. It may change `scratch`.
  virtual absl::StatusOr<size_t> Validate(size_t function,
                                          FunctionTree& scratch) const;
  // The root's total, cheaply where the source can.
  virtual absl::StatusOr<uint64_t> Total(size_t function) const;

  // In a source with contexts, finds the base context.
  virtual std::optional<size_t> FindName(NameRef name) const;
  virtual std::optional<size_t> FindContext(ContextId context) const;

  // Whether the functions and tables never change, so that others may keep a
  // reference in place of a copy.
  virtual bool frozen() const { return false; }
  // An error if a mapped file that the source reads has been changed in place.
  // It makes a system call for each file.
  virtual absl::Status CheckUnchanged() const { return absl::OkStatus(); }
  // A hint that these, up to kPrefetchBatch, are about to be decoded. For a
  // reader that takes functions out of their order, and would else wait for
  // each in turn.
  static constexpr size_t kPrefetchBatch = 64;
  virtual void Prefetch(std::span<const uint32_t> /*functions*/) const {}
  // For a loop that is about to decode `functions[next]`.
  void PrefetchFrom(std::span<const uint32_t> functions, size_t next) const {
    if (next % kPrefetchBatch != 0) return;
    Prefetch(functions.subspan(
        next, std::min(kPrefetchBatch, functions.size() - next)));
  }
  // A hint that the functions in [begin, end) will not be decoded again soon.
  virtual void Release(size_t /*begin*/, size_t /*end*/) const {}
  // Releases `count` functions from `first` to `last`, unless they lie so
  // far apart that others, still to be read, are among them.
  void ReleaseRun(size_t first, size_t last, size_t count) const {
    if (last - first < 2 * count) Release(first, last + 1);
  }
  // Adds what the source holds. An override calls this for tables and indexes.
  virtual void AddMemoryUsage(MemoryUsage& usage) const;

  // Replaces `frames` with those of a function's context, or with its name
  // alone.
  void GetFrames(size_t function, std::vector<ContextFrame>& frames) const;
  // The name, or the context without brackets.
  std::string KeyToString(FunctionKey key) const;

 protected:
  // What FindName() and FindContext() have built.
  uint64_t IndexBytes() const;

 private:
  Tables tables_;
  NameIndex by_name_;
  Once<PackedRows<1>> by_context_;
};

using SourcePtr = std::shared_ptr<const FunctionSource>;

// What `source` holds, on the heap and mapped.
uint64_t BytesOf(const FunctionSource& source);

// Every function's number, in name order or context order.
std::vector<uint32_t> KeyOrder(const FunctionSource& source);

// For each function, its place in that order.
std::vector<uint32_t> KeyRanks(const FunctionSource& source);

// The order of every output: total descending, then by key.
absl::StatusOr<std::vector<uint32_t>> OutputOrder(const FunctionSource& source);

}  // namespace slimprof::internal

#endif  // SLIMPROF_STORAGE_PROFILE_FUNCTION_SOURCE_H_
