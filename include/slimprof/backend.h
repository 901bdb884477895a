// A backend is a way to hold a profile in memory, chosen at run time.
//
// Each has its own header under slimprof/backends/ and its own object file, so
// a program that names one links only that one. The two functions here link
// them all.
#ifndef SLIMPROF_BACKEND_H_
#define SLIMPROF_BACKEND_H_

#include <memory>
#include <string_view>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "slimprof/common.h"

namespace slimprof {

namespace internal {
class FunctionSource;
class NodeStore;
class Storage;
struct BuildOptions;
}  // namespace internal

class Backend {
 public:
  // Only the library calls these. slimprof/map_backend.h makes a backend of
  // your own.
  using Built = absl::StatusOr<std::shared_ptr<internal::Storage>>;
  using Builder =
      Built (*)(const std::shared_ptr<const internal::FunctionSource>&,
                const internal::BuildOptions&);
  constexpr Backend(std::string_view name, bool editable, Builder builder)
      : name_(name), editable_(editable), builder_(builder) {}
  static Built BuildEditable(
      const std::shared_ptr<const internal::FunctionSource>& source,
      const internal::BuildOptions& options,
      std::unique_ptr<internal::NodeStore> nodes);

  std::string_view name() const { return name_; }
  bool editable() const { return editable_; }

  friend bool operator==(const Backend& a, const Backend& b) {
    return a.builder_ == b.builder_ && a.name_ == b.name_;
  }
  SLIMPROF_DERIVE_NOT_EQUAL(Backend, Backend)

 private:
  friend class ProfileAccess;

  std::string_view name_;
  bool editable_;
  Builder builder_;
};

absl::Span<const Backend> AllBackends();

// The error lists the names that exist.
absl::StatusOr<Backend> BackendByName(std::string_view name);

}  // namespace slimprof

#endif  // SLIMPROF_BACKEND_H_
