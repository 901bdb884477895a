#ifndef SLIMPROF_BASE_HEAP_BLOCK_H_
#define SLIMPROF_BASE_HEAP_BLOCK_H_

#include <cstddef>
#include <cstdlib>
#include <memory>
#include <new>

namespace slimprof::internal {

// A block that takes no memory until it is written to. A large one grows by
// remapping its pages, where a string would need room for two copies.
class HeapBlock {
 public:
  char* data() const { return bytes_.get(); }
  size_t size() const { return bytes_ == nullptr ? 0 : size_; }

  // Keeps the contents, and clears nothing.
  void Resize(size_t size) {
    char* const old = bytes_.release();
    void* const moved = std::realloc(old, size == 0 ? 1 : size);
    bytes_.reset(moved == nullptr ? old : static_cast<char*>(moved));
    if (moved == nullptr) throw std::bad_alloc();
    size_ = size;
  }

 private:
  struct Free {
    void operator()(char* bytes) const { std::free(bytes); }
  };

  std::unique_ptr<char, Free> bytes_;
  size_t size_ = 0;
};

}  // namespace slimprof::internal

#endif  // SLIMPROF_BASE_HEAP_BLOCK_H_
