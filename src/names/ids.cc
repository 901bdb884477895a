#include "names/ids.h"

#include "absl/strings/str_cat.h"
#include "base/strings.h"

namespace slimprof::internal {

absl::Status OutOfIds(std::string_view things) {
  return absl::ResourceExhaustedError(
      absl::StrCat("more than ", kMaxIds, " ", ToAbsl(things)));
}

}  // namespace slimprof::internal
