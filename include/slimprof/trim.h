// Makes a smaller profile from a larger one, in the same backend.
//
// A name that the result does not mention leaves its symbol list, or a compiler
// would take that function for never run. A list that loses its last name holds
// "<none>", since clang inlines by other rules without a list.

#ifndef SLIMPROF_TRIM_H_
#define SLIMPROF_TRIM_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "slimprof/inspect.h"
#include "slimprof/profile.h"
#include "slimprof/summary.h"
#include "slimprof/write.h"

namespace slimprof {

// Keeps the top-level functions whose name, or context without brackets,
// `keep` accepts. A GUID is given in decimal. If any goes, the summary is
// computed anew.
absl::StatusOr<Profile> FilterFunctions(
    const Profile& profile,
    absl::FunctionRef<bool(const std::string& key)> keep, int threads = 1);

// The steps apply in this order.
struct TrimOptions {
  // If not 0, drops each group of at least this many functions whose bodies are
  // equal and not empty. Their names, totals and head counts may differ.
  size_t identical_bodies = 0;
  // Names to remove as functions, context frames, inlinees, call targets,
  // vtables and symbols. A GUID is given in decimal. Called on the caller's
  // thread.
  std::function<bool(const std::string& name)> remove = {};
  // Inlinees below this depth go; 0 leaves none.
  std::optional<size_t> max_inline_depth = {};
  // Keeps the hottest call targets of each line, this many at most.
  std::optional<size_t> max_call_targets = {};
  // Keeps the fewest functions whose totals reach this share of all, from 0
  // to 1.
  std::optional<double> share = {};
  // Keeps this many functions at most, the hottest.
  std::optional<size_t> top = {};
  int threads = 1;
  // Keeps the inlinees with the largest totals at each location, this many at
  // most. It applies along with `max_inline_depth`.
  std::optional<size_t> max_inlinees = {};
};

struct Trimmed {
  Profile profile;
  Census before;
  Census after;
  // The top-level functions that went, by cause.
  size_t identical_functions = 0;
  size_t named_functions = 0;
  size_t cold_functions = 0;
};

// The total of an inlinee that goes comes off the totals that held it. A line
// keeps its count when it loses call targets. What the limits on inlinees,
// `share` and `top` leave is a part, which keeps the summary of the profile as
// the earlier steps left it.
absl::StatusOr<Trimmed> TrimProfile(const Profile& profile,
                                    const TrimOptions& options);

// Each option lets an extract stay the same while the rest of the profile
// changes.
struct ExtractOptions {
  // Keeps only the module's functions on the symbol list.
  bool cut_symbols = false;
  // Takes the place of the summary of the whole.
  std::optional<Summary> summary = {};
};

// Appends an extended binary that a compiler reads as it would read `whole` in
// that format and with the flags that it has, for a module that defines or
// calls only `functions`. It also holds all that those call or inline, directly
// or not. Returns how many functions or contexts that makes. Sets the format,
// extra_names, keep_summary and infer_flow_sensitive of `options`.
absl::StatusOr<size_t> ExtractProfile(const Profile& whole,
                                      absl::Span<const std::string> functions,
                                      Output& output, WriteOptions options = {},
                                      const ExtractOptions& extract = {});

}  // namespace slimprof

#endif  // SLIMPROF_TRIM_H_
