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

  // Returns a context's next caller with the call site in it, or nullopt at the
  // end.
  using NextCaller = absl::FunctionRef<std::optional<ContextFrame>()>;
  // The size of the copy of `function` whose callers match the context
  // furthest. Names are ids of the program's, or kNoName.
  uint32_t SizeOf(NameId function, NextCaller next_caller) const;

 private:
  void AddCode(program::Program& program, const program::Function& function);
  void AddCodeByProbes(const program::Code& code, const program::Probes& probes,
                       program::AddressRange range);
  ContextId VertexOf(const program::Probes& probes, uint32_t record);
  void AddRecords(const program::Probes& probes,
                  std::span<program::Function* const> functions);
  void Add(ContextId id, uint32_t bytes);

  // The trie runs from the leaf outward: each vertex is a caller of its parent.
  // The two vectors are indexed by vertex.
  ContextTrie trie_;
  std::vector<std::optional<uint32_t>> sizes_;
  std::vector<ContextId> first_caller_;
};

}  // namespace slimprof::internal::generate

#endif  // SLIMPROF_GENERATE_PREINLINE_CODE_SIZES_H_
