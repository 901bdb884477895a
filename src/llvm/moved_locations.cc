// A stale profile is of older source, in which the same code had other lines or
// probes.
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/LongestCommonSequence.h"
#include "llvm/ir_places.h"
#include "llvm/module_state.h"

namespace slimprof {
namespace {

// What an indirect call is compared by, and a line with several callees.
constexpr Guid kSeveral{0};
// A wrapped offset is of a line above its function, so it has no place in the
// order.
constexpr uint32_t kFirstWrappedLine = 0x8000;

// Each place, with its callee if it has one.
using Places = std::map<LineLocation, std::optional<Guid>>;

void AddPlace(LineLocation where, std::optional<Guid> callee, Places& places) {
  if (where.line >= kFirstWrappedLine) return;
  std::optional<Guid>& held = places[where];
  if (callee) held = held && held != callee ? kSeveral : *callee;
}

Places PlacesIn(const llvm::Function& function, const ProfileFlags& flags) {
  Places places;
  for (const llvm::Instruction& instruction : llvm::instructions(function)) {
    if (const auto calls = internal::InlineStack(instruction, flags);
        !calls.empty()) {
      AddPlace(internal::PlaceOf(*calls[0].site, flags),
               GuidOf(calls[0].callee), places);
    } else if (const auto where = internal::PlaceOf(instruction, flags)) {
      const std::optional<std::string_view> callee =
          internal::CalleeOf(instruction, flags);
      AddPlace(*where,
               callee
                   ? std::optional(callee->empty() ? kSeveral : GuidOf(*callee))
                   : std::nullopt,
               places);
    }
  }
  return places;
}

std::vector<std::pair<LineLocation, Guid>> CallsAmong(const Places& places) {
  std::vector<std::pair<LineLocation, Guid>> calls;
  for (const auto& [where, callee] : places) {
    if (callee) calls.emplace_back(where, *callee);
  }
  return calls;
}

}  // namespace

// The longest sequence of calls that both sides share gives the anchors. Of the
// places between two anchors, the first half moves as the one before does, and
// the rest as the one after.
MovedLocations ModuleProfile::MatchLocations(
    const llvm::Function& function) const {
  const Places now = PlacesIn(function, state_->flags());
  Places then;
  if (const auto samples = Find(function).value_or(std::nullopt)) {
    samples->ForEachCallTarget([&](LineLocation where, Name callee, uint64_t) {
      AddPlace(where, callee.guid(), then);
    });
    samples->ForEachInlinee([&](LineLocation where, FunctionSamples inlinee) {
      AddPlace(where, inlinee.name().guid(), then);
    });
  }
  if (state_->flags().context_sensitive) {
    for (const auto& [call, contexts] :
         State::CalleesOf(state_->ContextsOf(function)))
      AddPlace(call.first, call.second.guid(), then);
  }
  MovedLocations moved;
  llvm::longestCommonSequence<LineLocation, Guid,
                              llvm::ArrayRef<std::pair<LineLocation, Guid>>>(
      CallsAmong(now), CallsAmong(then), std::equal_to<Guid>(),
      [&](LineLocation from, LineLocation to) { moved[from] = to; });

  std::vector<LineLocation> between;
  uint32_t shift = 0;  // It wraps if it is negative.
  for (const auto& [where, callee] : now) {
    const auto [entry, is_new] = moved.try_emplace(
        where, LineLocation{where.line + shift, where.discriminator});
    if (is_new) {
      between.push_back(where);
      continue;
    }
    shift = entry->second.line - where.line;
    for (size_t i = (between.size() + 1) / 2; i < between.size(); ++i)
      moved[between[i]].line = between[i].line + shift;
    between.clear();
  }
  std::erase_if(moved,
                [](const auto& entry) { return entry.first == entry.second; });
  return moved;
}

void ModuleProfile::SetMovedLocations(const llvm::Function& function,
                                      MovedLocations moved) {
  state_->moved[std::string(internal::OwnerOf(function, state_->flags()))] =
      std::move(moved);
  // The module's inlined calls may now stand for other contexts.
  state_->expanded.clear();
  state_->inlined_as.clear();
  state_->contexts_by_name.clear();
}

}  // namespace slimprof
