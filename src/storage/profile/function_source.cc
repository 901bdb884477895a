#include "storage/profile/function_source.h"

#include <algorithm>

#include "base/errors.h"

namespace slimprof::internal {
namespace {

// For each context, or else each name, 1 + the function with that key, or 0.
PackedRows<1> FunctionsByKey(const FunctionSource& source) {
  const ContextTrie* contexts = source.contexts();
  PackedRows<1> functions(
      contexts != nullptr ? contexts->size() : source.names().size(),
      {static_cast<uint32_t>(source.size())});
  for (uint32_t i = 0; i < source.size(); ++i) {
    const FunctionKey key = source.key(i);
    functions.Set(contexts != nullptr ? Index(key.context) : Index(key.name), 0,
                  i + 1);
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
      by_context_.Get([this] { return FunctionsByKey(*this); })
          .At(Index(context), 0);
  if (function == 0) return std::nullopt;
  return function - 1;
}

void FunctionSource::AddMemoryUsage(MemoryUsage& usage) const {
  usage.names += names().HeapBytes();
  if (contexts() != nullptr) usage.contexts += contexts()->HeapBytes();
  usage.index += IndexBytes();
}

uint64_t FunctionSource::IndexBytes() const {
  const auto* functions = by_context_.Peek();
  return by_name_.HeapBytes() +
         (functions == nullptr ? 0 : functions->HeapBytes());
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
  const PackedRows<1> by_key = FunctionsByKey(source);
  std::vector<uint32_t> order;
  order.reserve(source.size());
  if (const ContextTrie* contexts = source.contexts()) {
    for (const ContextId id : contexts->SortedIds(source.names())) {
      if (const uint32_t found = by_key.At(Index(id), 0))
        order.push_back(found - 1);
    }
    return order;
  }
  std::vector<NameId> names;
  names.reserve(source.size());
  for (size_t i = 0; i < by_key.size(); ++i) {
    if (by_key.At(i, 0) != 0) names.push_back(ToNameId(i));
  }
  if (!source.names().ordered()) source.names().Sort(names);
  for (const NameId name : names)
    order.push_back(by_key.At(Index(name), 0) - 1);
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
  RETURN_IF_ERROR(source.CheckUnchanged());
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
