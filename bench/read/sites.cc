#include "read/sites.h"

#include <algorithm>
#include <filesystem>
#include <map>

#include "absl/strings/str_format.h"
#include "base/errors.h"
#include "file/compression/codec.h"
#include "slimprof/output.h"

namespace slimprof::bench {
namespace {

absl::Status WritePprof(const HeapProfile& profile, Moment moment,
                        const std::string& path) {
  ASSIGN_OR_RETURN(std::unique_ptr<Output> file, OpenOutput(path));
  const auto output =
      CompressInto(std::move(file), internal::Codec::kGzip, path);
  RETURN_IF_ERROR(output->Append(EncodePprof(profile, moment)));
  return output->Commit();
}

}  // namespace

void AddSites(const HeapProfile& profile, Row& row) {
  using Site =
      std::pair<std::pair<std::string_view, std::string_view>, HeapStack>;
  std::map<Site::first_type, HeapStack> by_site;
  for (const HeapStack& stack : profile)
    by_site[{stack.frames.front(), PurposeOf(stack.frames)}].Add(stack);
  std::vector<Site> sites(by_site.begin(), by_site.end());
  // Each measure chooses a few more of those that are left.
  size_t chosen = 0;
  const auto choose = [&](size_t most, auto measure) {
    int64_t whole = 0;
    for (const Site& site : sites) whole += measure(site.second);
    std::stable_sort(sites.begin() + static_cast<ptrdiff_t>(chosen),
                     sites.end(), [&](const Site& a, const Site& b) {
                       return measure(a.second) > measure(b.second);
                     });
    while (most-- > 0 && chosen < sites.size() &&
           measure(sites[chosen].second) > whole / 500)
      ++chosen;
  };
  choose(8, [](const HeapStack& site) { return site.retained.bytes; });
  choose(2, [](const HeapStack& site) { return site.peak.bytes; });
  choose(2, [](const HeapStack& site) { return site.allocated.count; });
  sites.resize(chosen);
  Row& list = row.Set("sites", Row::Array());
  for (const auto& [key, site] : sites) {
    list.Append({{"function", key.first},
                 {"purpose", key.second},
                 {"retained_bytes", site.retained.bytes},
                 {"peak_bytes", site.peak.bytes},
                 {"allocations", site.allocated.count}});
  }
}

void AddStacks(const HeapProfile& profile, Row& row) {
  Row& list = row.Set("stacks", Row::Array());
  for (const HeapStack& stack : profile) {
    if (stack.retained.bytes + stack.peak.bytes != 0)
      list.Append(Row::Array(std::array<Row, 3>{
          Row::Array(stack.frames), stack.retained.bytes, stack.peak.bytes}));
  }
}

absl::Status WriteHeapProfiles(const HeapProfile& profile,
                               const std::string& stem, Row& row) {
  const auto exists = [](const std::string& path) {
    std::error_code error;
    return std::filesystem::exists(
        std::filesystem::symlink_status(path, error));
  };
  std::string path;
  for (int number = 1;
       path.empty() || exists(path + ".heap") || exists(path + ".peak");
       ++number)
    path = absl::StrFormat("%s.%04d", stem, number);
  RETURN_IF_ERROR(WritePprof(profile, Moment::kEnd, path + ".heap"));
  RETURN_IF_ERROR(WritePprof(profile, Moment::kPeak, path + ".peak"));
  row.Set("heap_profile", path + ".heap");
  row.Set("peak_heap_profile", path + ".peak");
  return absl::OkStatus();
}

}  // namespace slimprof::bench
