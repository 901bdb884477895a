#ifndef SLIMPROF_BISECT_SEARCH_ID_H_
#define SLIMPROF_BISECT_SEARCH_ID_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "slimprof/profile.h"
#include "slimprof/write.h"

namespace slimprof::internal {

// Names a search, so that only the same search resumes from its verdicts.
// An id is 16 hexadecimal digits: 8 for the profiles and the command, and 8 for
// the options that shape a candidate.
struct SearchId {
  // Whether `id` is of these profiles and command, whatever the options.
  bool SharesInputsWith(std::string_view id) const;

  const std::string& own() const { return resumable.front(); }

  // own(), and then the ids that the first release could have given this
  // search. Those cover no option but the format, which was extended binary
  // unless a flag said otherwise.
  std::vector<std::string> resumable;
};

absl::StatusOr<SearchId> IdentifySearch(const Profile& good, const Profile& bad,
                                        const std::vector<std::string>& command,
                                        const WriteOptions& options,
                                        Format good_format);

}  // namespace slimprof::internal

#endif  // SLIMPROF_BISECT_SEARCH_ID_H_
