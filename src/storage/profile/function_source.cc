#include "storage/profile/function_source.h"

#include <algorithm>

#include "base/errors.h"
#include "base/memory.h"

namespace slimprof::internal {
namespace {

constexpr uint32_t kNoFunction = 0xffffffff;

// For each context, or else each name, the function with that key.
std::vector<uint32_t> FunctionsByKey(const FunctionSource& source) {
  const ContextTrie* contexts = source.contexts();
  std::vector<uint32_t> functions(
      contexts != nullptr ? contexts->size() : source.names().size(),
      kNoFunction);
  for (uint32_t i = 0; i < source.size(); ++i) {
    const FunctionKey key = source.key(i);
    functions[contexts != nullptr ? Index(key.context) : Index(key.name)] = i;
  }
  return functions;
}

}  // namespace

absl::StatusOr<size_t> FunctionSource::Validate(size_t function,
                                                FunctionTree& scratch) const {
  RETURN_IF_ERROR(Decode(function, scratch));
  return scratch.EntryCount();
}

absl::StatusOr<uint64_t> FunctionSource::Total(size_t function) const {
  FunctionTree tree;
  RETURN_IF_ERROR(Decode(function, tree));
  return tree.root().total;
}

std::optional<size_t> FunctionSource::FindName(NameRef name) const {
  if (contexts() == nullptr) {
    return by_name_.Find(
        names(), size(), [this](size_t i) { return key(i).name; }, name);
  }
  const auto id = names().Find(name);
  if (!id) return std::nullopt;
  const auto base = contexts()->Find({kNoContext, *id, {}});
  return base ? FindContext(*base) : std::nullopt;
}

std::optional<size_t> FunctionSource::FindContext(ContextId context) const {
  if (contexts() == nullptr) return std::nullopt;
  const uint32_t function =
      by_context_.Get([this] { return FunctionsByKey(*this); })[Index(context)];
  if (function == kNoFunction) return std::nullopt;
  return function;
}

void FunctionSource::AddMemoryUsage(MemoryUsage& usage) const {
  usage.names += names().HeapBytes();
  if (contexts() != nullptr) usage.contexts += contexts()->HeapBytes();
  usage.index += IndexBytes();
}

uint64_t FunctionSource::IndexBytes() const {
  const auto* functions = by_context_.Peek();
  return by_name_.HeapBytes() +
         (functions == nullptr ? 0 : AllocatedBytes(*functions));
}

void FunctionSource::GetFrames(size_t function,
                               std::vector<ContextFrame>& frames) const {
  const FunctionKey of = key(function);
  contexts() == nullptr ? frames.assign({{of.name, {}}})
                        : contexts()->GetFrames(of.context, frames);
}

std::string FunctionSource::KeyToString(FunctionKey key) const {
  if (key.context == kNoContext) return names().ToString(key.name);
  std::string text;
  contexts()->AppendTo(key.context, names(), text);
  return text;
}

uint64_t BytesOf(const FunctionSource& source) {
  MemoryUsage usage;
  source.AddMemoryUsage(usage);
  return usage.heap() + usage.mapped;
}

std::vector<uint32_t> KeyOrder(const FunctionSource& source) {
  std::vector<uint32_t> by_key = FunctionsByKey(source);
  std::vector<uint32_t> order;
  order.reserve(source.size());
  if (const ContextTrie* contexts = source.contexts()) {
    for (const ContextId id : contexts->SortedIds(source.names())) {
      if (by_key[Index(id)] != kNoFunction) order.push_back(by_key[Index(id)]);
    }
    return order;
  }
  std::vector<NameId> names;
  names.reserve(source.size());
  for (size_t i = 0; i < by_key.size(); ++i) {
    if (by_key[i] != kNoFunction) names.push_back(ToNameId(i));
  }
  if (!source.names().ordered()) source.names().Sort(names);
  for (const NameId name : names) order.push_back(by_key[Index(name)]);
  return order;
}

std::vector<uint32_t> KeyRanks(const FunctionSource& source) {
  std::vector<uint32_t> ranks(source.size());
  for (uint32_t next = 0; const uint32_t i : KeyOrder(source))
    ranks[i] = next++;
  return ranks;
}

absl::StatusOr<std::vector<uint32_t>> OutputOrder(
    const FunctionSource& source) {
  RETURN_IF_ERROR(source.CheckUnchanged(Freshness::kNow));
  std::vector<uint64_t> totals(source.size());
  for (size_t i = 0; i < totals.size(); ++i) {
    ASSIGN_OR_RETURN(totals[i], source.Total(i));
  }
  std::vector<uint32_t> order = KeyOrder(source);
  std::ranges::stable_sort(order, std::greater(),
                           [&](uint32_t i) { return totals[i]; });
  return order;
}

}  // namespace slimprof::internal
