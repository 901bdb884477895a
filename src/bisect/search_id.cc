#include "bisect/search_id.h"

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "base/errors.h"
#include "base/losses.h"
#include "io/write_job.h"
#include "storage/profile/profile_data.h"
#include "storage/profile/union_source.h"
#include "storage/profile/view.h"

namespace slimprof::internal {
namespace {

constexpr size_t kHalf = 8;

std::string Digest(std::string_view text) {
  return absl::StrFormat("%016x", static_cast<uint64_t>(GuidOf(text)));
}

// Hashes the profile as extended binary, with nothing inferred, pruned or
// carried over from a larger whole. State files depend on these bytes.
absl::StatusOr<uint64_t> HashOf(const Profile& profile, int threads) {
  ProfileData data = DataOf(profile);
  data.properties.summary.reset();
  data.properties.known_part = false;
  if (data.properties.guids_were_decimal) {
    std::deque<std::string> texts;
    const auto decimal = [&](NameRef name) -> std::optional<NameRef> {
      if (name.has_text()) return std::nullopt;
      return texts.emplace_back(Cat(static_cast<uint64_t>(name.guid())));
    };
    ASSIGN_OR_RETURN(data.functions, UnionSource::Create({{data.functions}},
                                                         {.rename = decimal}));
    data.properties.flags.md5_names = false;
  }
  if (data.properties.symbols != nullptr) {
    // A name that the table holds and no function uses would leave the list.
    ASSIGN_OR_RETURN(data.functions,
                     CopySubset(*data.functions, KeyOrder(*data.functions)));
  }
  StringOutput output;
  RETURN_IF_ERROR(WriteWhole(std::move(data), output,
                             {.threads = threads,
                              .warn = IgnoreWarning,
                              .infer_flow_sensitive = false}));
  return static_cast<uint64_t>(GuidOf(output.bytes()));
}

std::string DescribeOptions(const WriteOptions& options) {
  const auto choice = [](std::optional<bool> on) { return on ? 1 + *on : 0; };
  return absl::StrFormat(
      "%d %d %d %d %d %d %d %d%s", static_cast<int>(options.format),
      choice(options.use_md5), options.compress, options.split_layout,
      choice(options.vtables), options.gcov_version, options.size_limit,
      options.infer_flow_sensitive,
      options.size_limit == 0 || options.llvm_size_search ? "" : " most");
}

}  // namespace

bool SearchId::SharesInputsWith(std::string_view id) const {
  return id.starts_with(own().substr(0, kHalf));
}

absl::StatusOr<SearchId> IdentifySearch(const Profile& good, const Profile& bad,
                                        const std::vector<std::string>& command,
                                        const WriteOptions& options,
                                        Format good_format) {
  std::string inputs;
  for (const Profile* profile : {&good, &bad}) {
    ASSIGN_OR_RETURN(const uint64_t hash, HashOf(*profile, options.threads));
    absl::StrAppend(&inputs, " ", hash);
  }
  for (const std::string& word : command)
    absl::StrAppend(&inputs, " ", word.size(), ":", word);
  SearchId id{{Digest(inputs).substr(0, kHalf) +
               Digest(DescribeOptions(options) + inputs).substr(kHalf)}};
  const auto add = [&](Format format) {
    id.resumable.push_back(Digest(Cat(static_cast<int>(format), inputs)));
  };
  add(options.format);
  if (options.format == good_format) add(Format::kExtendedBinary);
  return id;
}

}  // namespace slimprof::internal
