#ifndef READER_OPEN_PROFILE_H_
#define READER_OPEN_PROFILE_H_

#include <string>

#include "slimprof/read.h"

// Reads the file at `path` into the backend `kind`, and makes sure that it has
// the function `name`.
inline absl::StatusOr<slimprof::Profile> OpenProfile(const char* kind,
                                                     const char* path,
                                                     const std::string& name) {
  const auto backend = slimprof::BackendByName(kind);
  if (!backend.ok()) return backend.status();
  auto profile = slimprof::ReadProfile(path, *backend);
  if (!profile.ok()) return profile.status();
  const auto found = profile->Find(name);
  if (!found.ok()) return found.status();
  if (!*found) return absl::NotFoundError("no function " + name);
  return profile;
}

#endif  // READER_OPEN_PROFILE_H_
