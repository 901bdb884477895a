// The inside of a Profile, for the files that implement it.
#ifndef SLIMPROF_STORAGE_PROFILE_PROFILE_STATE_H_
#define SLIMPROF_STORAGE_PROFILE_PROFILE_STATE_H_

#include <memory>
#include <utility>

#include "base/once.h"
#include "slimprof/backend.h"
#include "slimprof/profile.h"
#include "slimprof/summary.h"
#include "storage/profile/profile_data.h"
#include "storage/profile/storage.h"

namespace slimprof {

struct Profile::State {
  Backend backend;
  std::shared_ptr<internal::Storage> storage;
  internal::ProfileProperties properties;
  // Used only while the storage is frozen.
  internal::Once<Summary> computed_summary = {};
};

class ProfileAccess {
 public:
  using State = Profile::State;

  static State& StateOf(const Profile& profile) { return *profile.state_; }
  static Profile Wrap(std::unique_ptr<State> state) {
    return Profile(std::move(state));
  }
  static Backend::Builder BuilderOf(Backend backend) {
    return backend.builder_;
  }
};

}  // namespace slimprof

#endif  // SLIMPROF_STORAGE_PROFILE_PROFILE_STATE_H_
