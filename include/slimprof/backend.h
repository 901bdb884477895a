// A backend is a way to hold a profile in memory, chosen at run time.
//
// Each has its own header under slimprof/backends/ and its own object file, so
// a program that names one links only that one. The two functions here link
// them all.
#ifndef SLIMPROF_BACKEND_H_
#define SLIMPROF_BACKEND_H_

#include <memory>
#include <span>
#include <string_view>

#include "absl/status/statusor.h"

namespace slimprof {

namespace internal {
class FunctionSource;
class Storage;
struct BuildOptions;
}  // namespace internal

class Backend {
 public:
  using Builder = absl::StatusOr<std::shared_ptr<internal::Storage>> (*)(
      const std::shared_ptr<const internal::FunctionSource>&,
      const internal::BuildOptions&);

  constexpr Backend(std::string_view name, bool editable, Builder builder)
      : name_(name), editable_(editable), builder_(builder) {}

  std::string_view name() const { return name_; }
  bool editable() const { return editable_; }

 private:
  friend class ProfileAccess;

  std::string_view name_;
  bool editable_;
  Builder builder_;
};

std::span<const Backend> AllBackends();

// The error lists the names that exist.
absl::StatusOr<Backend> BackendByName(std::string_view name);

}  // namespace slimprof

#endif  // SLIMPROF_BACKEND_H_
