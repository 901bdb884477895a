// A sample profile in memory: functions in one backend, with the names,
// contexts, flags, summary and symbol list that go with them.
//
// Const methods may run concurrently; the others need exclusive access. Handles
// into a profile survive its move. A moved-from profile may only be assigned to
// or destroyed.
#ifndef SLIMPROF_PROFILE_H_
#define SLIMPROF_PROFILE_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "slimprof/backend.h"
#include "slimprof/context.h"
#include "slimprof/function_editor.h"
#include "slimprof/function_samples.h"
#include "slimprof/name.h"
#include "slimprof/summary.h"
#include "slimprof/types.h"

namespace slimprof {

class Profile {
 public:
  // None if the profile has no such function; an error only if `lazy` finds the
  // function damaged.
  using Found = absl::StatusOr<std::optional<FunctionSamples>>;
  using FunctionVisitor = absl::FunctionRef<void(FunctionSamples)>;

  // An empty profile.
  static absl::StatusOr<Profile> Create(Backend backend,
                                        ProfileFlags flags = {});

  Profile(Profile&&) noexcept;
  Profile& operator=(Profile&&) noexcept;
  ~Profile();

  // An independent copy in `backend`.
  absl::StatusOr<Profile> ConvertTo(Backend backend, int threads = 1) const;

  Backend backend() const;
  const ProfileFlags& flags() const;
  // Fails if that would change context_sensitive under existing functions.
  absl::Status SetFlags(ProfileFlags flags);

  // The number of top-level functions or contexts.
  size_t size() const;

  // The summary of the whole file that the profile came from. If the file held
  // none, the profile has been edited or `options` asks for other cutoffs, it
  // is computed from the counts. A part of a larger profile, such as a
  // selection, keeps the summary of the whole even through edits.
  absl::StatusOr<Summary> GetSummary(const SummaryOptions& options = {}) const;
  // A summary of the counts that the profile holds now.
  absl::StatusOr<Summary> ComputeSummary(
      const SummaryOptions& options = {}) const;

  // By name or GUID; in a context-sensitive profile, the base context.
  Found Find(NameRef function) const;
  Found Find(absl::Span<const Frame> context) const;
  // `context` must belong to this profile.
  Found Find(Context context) const;
  // The vertex for `context`, which exists if it or a longer context does.
  std::optional<Context> FindContext(absl::Span<const Frame> context) const;

  // In name order or context order.
  absl::Status ForEachFunction(FunctionVisitor visit) const;
  // Every context whose last frame is `function`, in context order.
  absl::Status ForEachContextOf(NameRef function, FunctionVisitor visit) const;

  // Every name that the profile mentions, once and in name order, without
  // decoding a function. `is_function` tells whether it has samples at the top
  // level. The list may have names that an edit or a selection has left unused.
  void ForEachName(absl::FunctionRef<void(Name, bool is_function)> visit) const;

  // The symbol list: names in the profiled binary, sampled or not.
  size_t symbol_count() const;
  bool HasSymbol(std::string_view symbol) const;
  // In name order, and a GUID in decimal. The view lasts for the call.
  void ForEachSymbol(absl::FunctionRef<void(std::string_view)> visit) const;
  absl::Status AddSymbols(absl::Span<const std::string_view> symbols);
  void ClearSymbols();

  // Gets or creates a function. These four need an editable backend. A name
  // stands for its base context in a context-sensitive profile, and frames are
  // an error in any other.
  absl::StatusOr<FunctionEditor> Edit(NameRef function);
  absl::StatusOr<FunctionEditor> Edit(absl::Span<const Frame> context);
  // Tells whether there was such a function.
  absl::StatusOr<bool> Erase(NameRef function);
  absl::StatusOr<bool> Erase(absl::Span<const Frame> context);

  MemoryUsage GetMemoryUsage() const;

 private:
  friend class ProfileAccess;
  struct State;

  explicit Profile(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace slimprof

#endif  // SLIMPROF_PROFILE_H_
