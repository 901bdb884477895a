#ifndef SLIMPROF_GENERATE_PREINLINE_CODE_SIZES_H_
#define SLIMPROF_GENERATE_PREINLINE_CODE_SIZES_H_

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "generate/sampled.h"

namespace slimprof::internal::generate {

// How many bytes of code each function has, where it is inlined and where not.
class CodeSizes {
 public:
  explicit CodeSizes(Sampled& sampled);

  // Gives the next caller of a context, and the call site in it, or else none.
  using NextCaller = absl::FunctionRef<std::optional<ContextFrame>()>;
  // Of the copy of `function` whose callers match the most. Names are those of
  // the program, or kNoName.
  uint32_t SizeOf(NameId function, NextCaller next_caller) const;

 private:
  void AddCode(program::Program& program, const program::Function& function);
  void AddCodeByProbes(const program::Code& code, const program::Probes& probes,
                       program::AddressRange range);
  ContextId VertexOf(const program::Probes& probes, uint32_t record);
  void AddRecords(const program::Probes& probes,
                  std::span<program::Function* const> functions);
  void Add(ContextId id, uint32_t bytes);

  // Read from the leaf outward: each vertex is a caller of its parent.
  ContextTrie trie_;
  std::vector<std::optional<uint32_t>> sizes_;
  std::vector<ContextId> first_caller_;
};

}  // namespace slimprof::internal::generate

#endif  // SLIMPROF_GENERATE_PREINLINE_CODE_SIZES_H_
