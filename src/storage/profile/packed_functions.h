#ifndef SLIMPROF_STORAGE_PROFILE_PACKED_FUNCTIONS_H_
#define SLIMPROF_STORAGE_PROFILE_PACKED_FUNCTIONS_H_

#include <cassert>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "absl/status/status.h"
#include "base/byte_buffer.h"
#include "storage/profile/survey.h"
#include "storage/tree/node_format.h"
#include "storage/tree/node_packer.h"

namespace slimprof::internal {

// Numbered functions in packed blocks. Each run of kFunctionsPerRun lies in one
// block, so a function costs a 32-bit offset and not a pointer.
class PackedFunctions {
 public:
  // Subtrees are shared only within a block, but each writer keeps one open.
  static constexpr size_t kBlockBytes = size_t{3} << 20U;

  // Fills whole runs, each in order. Writers may work concurrently.
  class Writer {
   public:
    // `sealed` hears of each run whose block has been closed.
    explicit Writer(PackedFunctions& functions,
                    std::function<void(size_t run)> sealed = {})
        : functions_(&functions),
          packer_(functions.name_bits_),
          sealed_(std::move(sealed)) {}

    absl::Status Add(size_t function, const FunctionTree& tree,
                     ContextId context);
    // For a caller that packs the function itself: it gives the offset to
    // Set().
    NodePacker& Start(size_t function);
    void Set(size_t function, uint32_t offset) {
      assert(function < functions_->size() && offset < packer_.open_bytes());
      functions_->offsets_[function] = offset;
    }
    // Hands over the blocks. No other writer may be at work.
    void Finish();

   private:
    void Seal();

    PackedFunctions* functions_;
    NodePacker packer_;
    std::function<void(size_t run)> sealed_;
    std::vector<size_t> open_runs_;
    std::vector<ByteBuffer> blocks_;
  };

  explicit PackedFunctions(unsigned name_bits) : name_bits_(name_bits) {}

  void Resize(size_t functions);

  size_t size() const { return offsets_.size(); }
  unsigned name_bits() const { return name_bits_; }
  PackedFunction operator[](size_t function) const {
    assert(function < size() && runs_[function / kFunctionsPerRun] != nullptr);
    return PackedFunction(runs_[function / kFunctionsPerRun] +
                          offsets_[function]);
  }
  FunctionKey key(size_t function) const {
    const PackedFunction packed = (*this)[function];
    return {packed.Name(name_bits_), packed.context};
  }
  uint64_t total(size_t function) const {
    return PackedNode((*this)[function].root, name_bits_).total;
  }
  void Prefetch(std::span<const uint32_t> functions) const;
  // Changes every name in place. The map keeps names distinct and in order.
  void MapNames(std::span<const NameId> name_map);

  void AddMemoryUsage(MemoryUsage& usage) const;

 private:
  unsigned name_bits_;
  std::vector<ByteBuffer> blocks_;
  std::vector<const uint8_t*> runs_;  // The block of each.
  std::vector<uint32_t> offsets_;
  uint64_t record_bytes_ = 0;
};

// A source whose functions lie in a PackedFunctions.
class PackedSource : public FunctionSource {
 public:
  PackedSource(Tables tables, std::shared_ptr<const PackedFunctions> functions)
      : FunctionSource(std::move(tables)), functions_(std::move(functions)) {}

  const std::shared_ptr<const PackedFunctions>& functions() const {
    return functions_;
  }
  // Null unless the functions were surveyed while they were packed.
  const std::shared_ptr<const Survey>& survey() const { return survey_; }
  void set_survey(std::shared_ptr<const Survey> survey) {
    survey_ = std::move(survey);
  }

  size_t size() const final { return functions_->size(); }
  FunctionKey key(size_t function) const final {
    return functions_->key(function);
  }
  absl::Status Decode(size_t function, FunctionTree& tree) const final {
    (*functions_)[function].Unpack(functions_->name_bits(), tree);
    return absl::OkStatus();
  }
  absl::StatusOr<uint64_t> Total(size_t function) const final {
    return functions_->total(function);
  }
  void Prefetch(std::span<const uint32_t> functions) const final {
    functions_->Prefetch(functions);
  }
  bool frozen() const override { return true; }
  void AddMemoryUsage(MemoryUsage& usage) const final {
    FunctionSource::AddMemoryUsage(usage);
    functions_->AddMemoryUsage(usage);
    if (survey_ != nullptr) usage.index += survey_->HeapBytes();
  }

 protected:
  std::shared_ptr<const PackedFunctions> functions_;

 private:
  std::shared_ptr<const Survey> survey_;
};

// An optional second interface of a source, which can then be packed without
// being decoded into trees.
class DirectPacking {
 public:
  // Null if `source` does not have the interface.
  static const DirectPacking* Of(const FunctionSource& source) {
    return dynamic_cast<const DirectPacking*>(&source);
  }

  // Adds a function to `packer` and returns its offset, or else declines.
  // `name_map` leads to an ordered table.
  virtual std::optional<uint32_t> Pack(size_t function,
                                       std::span<const NameId> name_map,
                                       NodePacker& packer) const = 0;

 protected:
  ~DirectPacking() = default;
};

}  // namespace slimprof::internal

#endif  // SLIMPROF_STORAGE_PROFILE_PACKED_FUNCTIONS_H_
