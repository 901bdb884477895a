#include <cstdlib>
#include <utility>

#include "job.h"

// Like most large programs, this one brings its own allocator: free lists by
// size, with a header before each block.
struct alignas(16) Block {
  Block* next;
  size_t units;
};
static Block* free_lists[64];

void* operator new(size_t size) {
  const size_t units = (size + 15) / 16;
  Block* block = units < std::size(free_lists) ? free_lists[units] : nullptr;
  if (block)
    free_lists[units] = block->next;
  else
    block = static_cast<Block*>(std::malloc(16 * units + 16));
  block->units = units;
  return block + 1;
}
void operator delete(void* memory) noexcept {
  if (!memory) return;
  Block* block = static_cast<Block*>(memory) - 1;
  if (block->units >= std::size(free_lists)) return std::free(block);
  block->next = std::exchange(free_lists[block->units], block);
}
void operator delete(void* memory, size_t) noexcept { operator delete(memory); }

std::vector<Job>& Jobs() {
  static std::vector<Job> jobs;
  return jobs;
}
volatile uint64_t sink;

// Runs until the recorder has enough samples.
int main() {
  for (Random random;;) try {
      sink = Jobs()[random() % Jobs().size()](random);
    } catch (const std::exception& error) {
      sink = error.what()[0];
    }
}
