// An immutable table in name order, whose strings share their two ends.
//
// Mangled names in order share about half their bytes with the one before, and
// many end alike, in a list of parameters. So a name is a prefix of the name
// before, bytes of its own, and perhaps a tail: bytes that lie earlier in the
// same page. It is compared piece by piece, without being put together.
//
//   block  = records  width of a start  kBlockNames links  their starts
//   link   = u16: the length of the prefix; the last name before that has a
//            shorter prefix; whether there is a tail
//   record = [u32: the tail's distance back, and its length]  own bytes
#ifndef SLIMPROF_NAMES_PACKED_NAMES_H_
#define SLIMPROF_NAMES_PACKED_NAMES_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/byte_buffer.h"
#include "names/name_table.h"

namespace slimprof::internal {

class PackedNames final : public NameTable {
  static constexpr size_t kBlockNames = 16;

 public:
  // Threads can pack slices of this size on their own.
  static constexpr size_t kSliceNames = 1024 * kBlockNames;
  class Builder {
   public:
    // Texts ascend strictly.
    void Add(std::string_view text);
    size_t text_count() const { return names_->text_count_; }
    // Ends a slice.
    void ClosePage();
    // Takes the slice that `later` has ended, so that it can begin another. All
    // the slices before must be full.
    void Append(Builder& later);
    // `guids` ascend strictly, and take the first ids. Call it once.
    std::shared_ptr<const PackedNames> Finish(std::vector<Guid> guids = {});

   private:
    void AddRecord(std::string_view rest, uint16_t& link);
    void CloseBlock();

    std::shared_ptr<PackedNames> names_ = std::make_shared<PackedNames>();
    std::string previous_;
    // The header of the open block, whose records are in the page already.
    std::array<uint16_t, kBlockNames> links_ = {};
    std::array<uint32_t, kBlockNames> starts_ = {};
    // Where some own bytes end in the page, by a hash of the last of them.
    std::vector<uint32_t> tails_;
    ByteBuffer page_;
    std::vector<size_t> blocks_in_page_;
  };

  size_t size() const override { return guids_.size() + text_count_; }
  size_t guid_only_count() const override { return guids_.size(); }
  bool ordered() const override { return true; }
  NameRef Get(NameId id, std::string& scratch) const override;
  NameRef GetAfter(NameId id, std::string_view previous,
                   std::string& scratch) const override;
  bool HasText(NameId id) const override { return Index(id) >= guids_.size(); }
  std::string_view GuidArray() const override {
    return {reinterpret_cast<const char*>(guids_.data()),
            text_count_ == 0 ? guids_.size() * sizeof(Guid) : 0};
  }
  bool Equals(NameId id, NameRef name) const override;
  uint64_t HeapBytes() const override;

 private:
  class Block;

  // The block of the string at `position`, on its way into the cache.
  Block Fetch(size_t position) const;

  std::vector<Guid> guids_;
  size_t text_count_ = 0;
  std::vector<const uint8_t*> blocks_;  // Into `pages_`.
  std::vector<ByteBuffer> pages_;
};

}  // namespace slimprof::internal

#endif  // SLIMPROF_NAMES_PACKED_NAMES_H_
