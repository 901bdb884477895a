#ifndef SLIMPROF_IO_TEXT_COUNTING_BUILDER_H_
#define SLIMPROF_IO_TEXT_COUNTING_BUILDER_H_

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "storage/tree/function_tree.h"

namespace slimprof::internal {

// The sink for a function that the reader leaves out. It keeps only what the
// summary needs, and takes names as text, so that none is looked up. It
// declines a function with repeats, whose counts would have to be added first,
// or with attributes, which may keep a count out of the summary. Reusable, for
// one thread.
class CountingBuilder {
 public:
  struct OpenNode {
    uint64_t least_record = 0;
    uint64_t last_call_site = 0;
    std::string_view last_callee = {};
    uint64_t checksum = 0;
    uint32_t attributes = 0;
  };

  void Start() {
    open_.assign(1, {});
    counts_.clear();
    declined_ = false;
  }
  [[gnu::always_inline]] void Open(LineLocation call_site,
                                   std::string_view name, uint64_t /*total*/) {
    OpenNode& caller = node();
    if (Ordinal(call_site) <= caller.last_call_site &&
        caller.last_callee.data() != nullptr) [[unlikely]]
      declined_ |= Ordinal(call_site) < caller.last_call_site ||
                   name <= caller.last_callee;
    caller.last_call_site = Ordinal(call_site);
    caller.last_callee = name;
    open_.emplace_back();
  }
  [[gnu::always_inline]] void Close() {
    declined_ |= node().attributes != 0;
    open_.pop_back();
  }
  // Closes every open node, and tells whether it took the function.
  bool Finish() {
    while (!open_.empty()) Close();
    return !declined_;
  }

  bool declined() const { return declined_; }
  size_t depth() const { return open_.size(); }
  OpenNode& node() { return open_.back(); }

  [[gnu::always_inline]] void Add(const Record& record) {
    declined_ |= Ordinal(record.where) < node().least_record;
    node().least_record = Ordinal(record.where) + 1;
    counts_.push_back(record.count);
  }
  void AddTarget(const NamedCount& /*target*/) {}
  void AddVtable(const NamedCount& /*vtable*/) {}

  // The counts of the function that was finished last.
  const std::vector<uint64_t>& counts() const { return counts_; }

 private:
  std::vector<OpenNode> open_;
  std::vector<uint64_t> counts_;

  bool declined_ = false;
};

}  // namespace slimprof::internal

#endif  // SLIMPROF_IO_TEXT_COUNTING_BUILDER_H_
