#include "trace/huge_pages.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <optional>

namespace slimprof::internal::trace {
namespace {

// Returns `copy` as a mapping of the binary, if it lies in one of the code
// segments as `original` places them.
std::optional<Mapping> AsMovedCode(const Mapping* copy, const Mapping* original,
                                   std::span<const CodeSegment> segments) {
  // A copy may be rounded to whole huge pages.
  constexpr uint64_t kHugePage = uint64_t{2} << 20U;
  if (copy == nullptr || !copy->anonymous || copy->bias ||
      original == nullptr || !original->bias)
    return std::nullopt;
  const uint64_t begin = copy->begin + *original->bias;
  const uint64_t end = copy->end + *original->bias;
  for (const CodeSegment segment : segments) {
    // Compares differences, since a copy may begin below the link-time address
    // 0.
    if (segment.end - begin - 1 < segment.end - segment.begin + kHugePage &&
        end - segment.begin - 1 < segment.end - segment.begin + kHugePage) {
      Mapping moved = *copy;
      moved.file = original->file;
      moved.bias = original->bias;
      return moved;
    }
  }
  return std::nullopt;
}

}  // namespace

bool IsAnonymous(std::string_view path) {
  constexpr std::array<std::string_view, 6> kStarts = {
      "//anon", "/anon_hugepage", "[anon", "/memfd:", "/dev/zero", "/SYSV"};
  // A trace does not tell a file system, so hugetlbfs is known by the usual
  // names of its mounts and files.
  constexpr std::array<std::string_view, 3> kParts = {"/huge/", "/hugepages",
                                                      "hugetlb"};
  return std::ranges::any_of(
             kStarts, [path](auto start) { return path.starts_with(start); }) ||
         std::ranges::any_of(kParts, [path](auto original) {
           return path.find(original) != std::string_view::npos;
         });
}

void MapWithMovedCode(uint64_t time, const Mapping& mapping,
                      bool for_any_process,
                      std::span<const CodeSegment> segments,
                      AddressSpaces& spaces) {
  const auto at = [&](uint64_t address) {
    return spaces.MappingAt(mapping.pid, time, address);
  };
  std::optional<Mapping> moved;
  if (mapping.anonymous && !segments.empty()) {
    for (const uint64_t address : {mapping.begin - 1, mapping.begin,
                                   std::midpoint(mapping.begin, mapping.end),
                                   mapping.end - 1, mapping.end}) {
      if (!moved) moved = AsMovedCode(&mapping, at(address), segments);
    }
  }
  const Mapping added = moved.value_or(mapping);
  spaces.Map(time, added, for_any_process);
  if (!added.bias) return;
  // A segment has no gaps, so its earlier copies adjoin, or adjoin each other.
  for (const bool upward : {false, true}) {
    for (moved = added; moved;) {
      moved = AsMovedCode(at(upward ? moved->end : moved->begin - 1), &added,
                          segments);
      if (!moved) break;
      // The process may have inherited the copy, with its parent's pid.
      moved->pid = added.pid;
      spaces.Map(time, *moved, for_any_process);
    }
  }
}

}  // namespace slimprof::internal::trace
