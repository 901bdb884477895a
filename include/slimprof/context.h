// Calling contexts, the keys of a context-sensitive profile.
#ifndef SLIMPROF_CONTEXT_H_
#define SLIMPROF_CONTEXT_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "absl/functional/function_ref.h"
#include "slimprof/name.h"
#include "slimprof/types.h"

namespace slimprof {

namespace internal {
class FunctionSource;
enum class ContextId : uint32_t {};
}  // namespace internal

// A function and the place in it that calls the next frame. A context is
// spelled as a span of frames, outermost caller first; the last has no call
// site. `[main:3 @ f]` is {{"main", {3}}, {"f"}}.
struct Frame {
  NameRef function;
  LineLocation call_site = {};
};

// A vertex of a profile's calling tree, valid for as long as the profile. It
// need not have samples: Profile::Find tells.
class Context {
 public:
  Context(const internal::FunctionSource* source, internal::ContextId id)
      : source_(source), id_(id) {}

  // The last frame's function.
  Name function() const;
  // The number of frames.
  size_t depth() const;

  // This context without its last frame; none for a base context.
  std::optional<Context> caller() const;
  // Where the caller calls function(); zero for a base context.
  LineLocation call_site() const;

  std::optional<Context> FindCallee(LineLocation call_site,
                                    NameRef function) const;
  // By call site, then name.
  void ForEachCallee(absl::FunctionRef<void(Context)> visit) const;
  // Outermost first.
  void ForEachFrame(
      absl::FunctionRef<void(Name, LineLocation call_site)> visit) const;

  // "main:3 @ f".
  std::string ToString() const;

  friend bool operator==(const Context& a, const Context& b) {
    return a.source_ == b.source_ && a.id_ == b.id_;
  }
  SLIMPROF_DERIVE_NOT_EQUAL(Context, Context)
  // For Abseil's hash containers.
  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, const Context& context) {
    return Hash::combine(std::move(hash), context.id_);
  }

 private:
  friend class Profile;

  const internal::FunctionSource* source_;
  internal::ContextId id_;
};

}  // namespace slimprof

#endif  // SLIMPROF_CONTEXT_H_
