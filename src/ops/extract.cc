#include <algorithm>

#include "base/status_macros.h"
#include "slimprof/backends/arena.h"
#include "slimprof/select.h"
#include "slimprof/trim.h"
#include "storage/profile_data.h"

namespace slimprof {

absl::StatusOr<size_t> ExtractProfile(const Profile& whole,
                                      std::span<const std::string> functions,
                                      Output& output, WriteOptions options) {
  // The policy is an attribute of each function, which the list does not give.
  std::vector<std::string> spellings;
  for (const std::string& function : functions) {
    for (const auto policy :
         {SuffixPolicy::kNone, SuffixPolicy::kSelected, SuffixPolicy::kAll}) {
      spellings.emplace_back(CanonicalName(function, policy, whole.flags()));
    }
  }
  std::ranges::sort(spellings);
  spellings.erase(std::unique(spellings.begin(), spellings.end()),
                  spellings.end());
  ASSIGN_OR_RETURN(
      const Profile part,
      SelectFunctions(whole, {.functions = spellings}, ArenaBackend()));

  // Clang takes a symbol for cold unless the name table has it.
  const internal::SourcePtr source = internal::DataOf(whole).functions;
  std::erase_if(spellings, [&](const std::string& name) {
    return !source->names().Find(name);
  });
  options.format = Format::kExtendedBinary;
  options.extra_names = spellings;
  options.keep_summary = true;
  RETURN_IF_ERROR(WriteProfile(part, output, options));
  return part.size();
}

}  // namespace slimprof
