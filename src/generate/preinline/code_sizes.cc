#include "generate/preinline/code_sizes.h"

#include <utility>

#include "ops/frames.h"

namespace slimprof::internal::generate {

CodeSizes::CodeSizes(Sampled& sampled) {
  program::Program& program = sampled.program();
  for (const program::Function* function : sampled.functions()) {
    AddCode(program, *function);
    for (const program::AddressRange range : function->ranges) {
      if (sampled.probes() != nullptr &&
          !program.functions().PieceAt(range.begin)->subprogram)
        AddCodeByProbes(program.code(), *sampled.probes(), range);
    }
  }
  if (sampled.probes() != nullptr)
    AddRecords(*sampled.probes(), sampled.functions());
  sizes_.resize(trie_.size());
  first_caller_.resize(trie_.size());
  const auto order = [&](ContextId id) {
    return CalleeOrder(trie_.call_site(id),
                       program.names()->GuidAt(trie_.function(id)));
  };
  for (size_t i = 1; i < trie_.size(); ++i) {
    const ContextId id = ToContextId(i);
    ContextId& first = first_caller_[Index(trie_.caller(id))];
    if (first == kNoContext || order(id) < order(first)) first = id;
  }
}

void CodeSizes::Add(ContextId id, uint32_t bytes) {
  if (Index(id) >= sizes_.size()) sizes_.resize(trie_.size());
  sizes_[Index(id)] = sizes_[Index(id)].value_or(0) + bytes;
}

void CodeSizes::AddCode(program::Program& program,
                        const program::Function& function) {
  HashMap<ContextId, uint32_t> by_scope;
  for (const program::AddressRange range : function.ranges) {
    // As in LLVM, a function counts once for each unit that describes it.
    const auto copies =
        static_cast<uint32_t>(program.debug().CopiesAt(range.begin));
    program.code().ForEach(range,
                           [&](Address at, program::Instruction instruction) {
                             by_scope[program.functions().PlaceOf(at).scope] +=
                                 copies * instruction.size();
                             return true;
                           });
  }
  by_scope.erase(kNoContext);
  for (const auto& [innermost, bytes] : by_scope) {
    ContextId id = kNoContext;
    LineLocation site;
    for (ContextId scope = innermost; scope != kNoContext;) {
      const ContextTrie::Vertex vertex = program.debug().scopes().vertex(scope);
      id = Intern(trie_, ContextTrie::Vertex{id, vertex.name, site});
      site = program.has_probes() ? LineLocation{program::ProbeIndexOf(
                                        vertex.call_site.discriminator)}
                                  : vertex.call_site;
      scope = vertex.parent;
    }
    Add(id, bytes);
  }
}

ContextId CodeSizes::VertexOf(const program::Probes& probes, uint32_t record) {
  ContextId id = kNoContext;
  for (uint32_t site = 0; record != program::kNoRecord;) {
    const program::ProbeRecord& copy = probes.records()[record];
    id = Intern(trie_,
                ContextTrie::Vertex{
                    id, copy.name, {std::exchange(site, copy.call_site)}});
    record = copy.parent;
  }
  return id;
}

// Without debug information, an instruction is taken to be of the function of
// the last probe before it.
void CodeSizes::AddCodeByProbes(const program::Code& code,
                                const program::Probes& probes,
                                program::AddressRange range) {
  const std::span<const program::Probe> marks = probes.In(range);
  for (size_t i = 0; i < marks.size(); ++i) {
    uint32_t bytes = 0;
    code.ForEach({i == 0 ? range.begin : marks[i].address,
                  i + 1 < marks.size() ? marks[i + 1].address : range.end},
                 [&bytes](Address, program::Instruction instruction) {
                   bytes += instruction.size();
                   return true;
                 });
    Add(VertexOf(probes, marks[i].record), bytes);
  }
}

// An inlined copy that has probes and no code was optimised away, and is free.
void CodeSizes::AddRecords(const program::Probes& probes,
                           std::span<program::Function* const> functions) {
  const std::vector<program::ProbeRecord>& records = probes.records();
  HashMap<NameId, uint32_t> last_of_name;
  for (uint32_t i = 0; i < records.size(); ++i) {
    if (records[i].parent == program::kNoRecord)
      last_of_name[records[i].name] = i;
  }
  for (const program::Function* function : functions) {
    const auto top = last_of_name.find(function->name);
    if (top == last_of_name.end()) continue;
    for (uint32_t i = top->second;
         i < records.size() &&
         (i == top->second || records[i].parent != program::kNoRecord);
         ++i) {
      if (records[i].probe_count != 0) Add(VertexOf(probes, i), 0);
    }
  }
}

uint32_t CodeSizes::SizeOf(NameId function, NextCaller next_caller) const {
  ContextId id = kNoContext;
  std::optional<uint32_t> size;
  for (std::optional<ContextFrame> frame = ContextFrame{function}; frame;
       frame = next_caller()) {
    const std::optional<ContextId> found =
        trie_.Find({id, frame->name, frame->location});
    if (!found) break;
    id = *found;
    if (sizes_[Index(id)]) size = sizes_[Index(id)];
  }
  // If no copy matches, any other serves. As in LLVM, a function without code
  // then gets the size of another function.
  while (!size && first_caller_[Index(id)] != kNoContext) {
    id = first_caller_[Index(id)];
    size = sizes_[Index(id)];
  }
  return size.value_or(0);
}

}  // namespace slimprof::internal::generate
