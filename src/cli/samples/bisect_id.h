// Names a search, so that only the same search resumes from its verdicts.
#ifndef SLIMPROF_CLI_SAMPLES_BISECT_ID_H_
#define SLIMPROF_CLI_SAMPLES_BISECT_ID_H_

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "cli/framework/flags.h"
#include "slimprof/profile.h"
#include "slimprof/write.h"

namespace slimprof::cli {

// Ids are 16 hexadecimal digits.
struct SearchId {
  // Whether `id` is of these profiles and command, whatever the output flags.
  bool SharesInputsWith(std::string_view id) const;

  // Its first half follows the profiles and the command, and the second every
  // option that shapes a candidate.
  const std::string& own() const { return resumable.front(); }

  // Then come the ids that the first release could have given this command
  // line. They follow no option but the format, which was extended binary
  // unless a flag said otherwise.
  Words resumable;
};

absl::StatusOr<SearchId> IdentifySearch(const Profile& good, const Profile& bad,
                                        const Words& command,
                                        const WriteOptions& options,
                                        Format good_format);

}  // namespace slimprof::cli

#endif  // SLIMPROF_CLI_SAMPLES_BISECT_ID_H_
