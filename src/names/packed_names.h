// An immutable table in name order, with its strings front-coded.
//
// Mangled names in order share about half their bytes with the one before. A
// block holds kBlockNames of them: the size of its lengths; for each name the
// length that it shares and the length of the rest; then all the rests. With
// the lengths together, a name is compared piece by piece without decoding it.
#ifndef SLIMPROF_NAMES_PACKED_NAMES_H_
#define SLIMPROF_NAMES_PACKED_NAMES_H_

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
 public:
  class Builder {
   public:
    // Texts come in ascending order. Tells whether this one was new.
    bool Add(std::string_view text);
    size_t text_count() const { return names_->text_count_; }
    // `guids` ascend strictly, and take the first ids. Call it once.
    std::shared_ptr<const PackedNames> Finish(std::vector<Guid> guids = {});

   private:
    void CloseBlock();
    void ClosePage();

    std::shared_ptr<PackedNames> names_ = std::make_shared<PackedNames>();
    std::string previous_;
    std::string lengths_;
    std::string suffixes_;
    ByteBuffer page_;
    std::vector<size_t> blocks_in_page_;
  };

  size_t size() const override { return guids_.size() + text_count_; }
  size_t guid_only_count() const override { return guids_.size(); }
  bool ordered() const override { return true; }
  NameRef Get(NameId id, std::string& scratch) const override;
  bool HasText(NameId id) const override { return Index(id) >= guids_.size(); }
  bool Equals(NameId id, NameRef name) const override;
  uint64_t HeapBytes() const override;

 private:
  friend class NameReader;
  struct Pieces;

  static constexpr size_t kBlockNames = 16;

  Pieces Locate(NameId id) const;

  std::vector<Guid> guids_;
  size_t text_count_ = 0;
  std::vector<const uint8_t*> blocks_;  // Into `pages_`.
  std::vector<ByteBuffer> pages_;
};

}  // namespace slimprof::internal

#endif  // SLIMPROF_NAMES_PACKED_NAMES_H_
