#include "conformance/model.h"

#include "base/strings.h"

namespace slimprof::bench {
namespace {

using internal::Cat;

std::string Start(size_t depth, LineLocation where) {
  return Cat(std::string(depth, ' '), where.line, ".", where.discriminator,
             ": ");
}

void AppendBody(const ModelNode& node, size_t depth, std::string& out) {
  for (const auto& [where, count] : node.records) {
    out += Cat(Start(depth, where), count);
    for (auto target = node.targets.lower_bound({where, ""});
         target != node.targets.end() && target->first.first == where; ++target)
      out += Cat(" ", target->first.second, ":", target->second);
    out += "\n";
  }
  for (const auto& [place, count] : node.vtables)
    out += Cat(Start(depth, place.first), "vtables ", place.second, ":", count,
               "\n");
  for (const auto& [place, inlinee] : node.inlinees) {
    out +=
        Cat(Start(depth, place.first), place.second, ":", inlinee.total, "\n");
    AppendBody(inlinee, depth + 1, out);
  }
}

void AppendBody(FunctionSamples node, size_t depth, std::string& out) {
  // No edit uses this discriminator.
  constexpr uint32_t kAbsent = 77;
  ptrdiff_t unvisited_targets = 0;
  node.ForEachCallTarget(
      [&](LineLocation, Name, uint64_t) { ++unvisited_targets; });
  node.ForEachRecord([&](LineLocation where, uint64_t count) {
    out += Cat(Start(depth, where), count);
    node.ForEachCallTargetAt(where,
                             [&](LineLocation, Name name, uint64_t calls) {
                               out += Cat(" ", name.ToString(), ":", calls);
                               --unvisited_targets;
                             });
    if (node.SamplesAt(where) != count || node.SamplesAt({where.line, kAbsent}))
      out += " (but Find() disagrees)";
    out += "\n";
  });
  if (unvisited_targets != 0) out += "(call targets without a record)\n";
  node.ForEachVtable([&](LineLocation where, Name name, uint64_t count) {
    out +=
        Cat(Start(depth, where), "vtables ", name.ToString(), ":", count, "\n");
  });
  node.ForEachInlinee([&](LineLocation where, FunctionSamples inlinee) {
    const std::string name = inlinee.name().ToString();
    const std::optional<FunctionSamples> found = node.FindInlinee(where, name);
    const bool agrees = found && found->total() == inlinee.total() &&
                        !node.FindInlinee({where.line, kAbsent}, name);
    out += Cat(Start(depth, where), name, ":", inlinee.total(),
               agrees ? "\n" : " (but Find() disagrees)\n");
    AppendBody(inlinee, depth + 1, out);
  });
}

// From the first location, where a call site wins a tie.
uint64_t EntryOf(const ModelNode& node) {
  uint64_t entry = 0;
  if (!node.records.empty() &&
      (node.inlinees.empty() ||
       node.records.begin()->first < node.inlinees.begin()->first.first)) {
    entry = node.records.begin()->second;
  } else {
    for (const auto& [place, inlinee] : node.inlinees) {
      if (place.first == node.inlinees.begin()->first.first)
        AddTo(entry, EntryOf(inlinee));
    }
  }
  return entry == 0 && node.total != 0 ? 1 : entry;
}

}  // namespace

void AddTo(uint64_t& sum, uint64_t count, uint64_t weight) {
  uint64_t product = 0;
  if (__builtin_mul_overflow(count, weight, &product) ||
      __builtin_add_overflow(sum, product, &sum))
    sum = UINT64_MAX;
}

void ModelNode::Add(const ModelNode& other, uint64_t weight) {
  AddTo(total, other.total, weight);
  AddTo(head, other.head, weight);
  for (const auto& [key, count] : other.records)
    AddTo(records[key], count, weight);
  for (const auto& [key, count] : other.targets)
    AddTo(targets[key], count, weight);
  for (const auto& [key, count] : other.vtables)
    AddTo(vtables[key], count, weight);
  for (const auto& [key, inlinee] : other.inlinees)
    inlinees[key].Add(inlinee, weight);
}

std::string ToText(const std::string& name, const ModelNode& function) {
  std::string text = Cat(name, ":", function.total, ":", function.head, "\n");
  AppendBody(function, 1, text);
  return Cat(text, "# entered ", EntryOf(function),
             " times, by the first key\n");
}

std::string ToText(FunctionSamples function) {
  std::string text = Cat(function.name().ToString(), ":", function.total(), ":",
                         function.head(), "\n");
  AppendBody(function, 1, text);
  return Cat(text, "# entered ", function.EntryEstimate(),
             " times, by the first key\n");
}

}  // namespace slimprof::bench
