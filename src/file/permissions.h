#ifndef SLIMPROF_FILE_PERMISSIONS_H_
#define SLIMPROF_FILE_PERMISSIONS_H_

#include <sys/stat.h>

#include <string>

#include "file/descriptor.h"

namespace slimprof::internal {

// Gives the private `file` the group, mode and access control list of the file
// at `path`, which `info` describes, but no bit outside `most`. Where the
// system refuses a step, `file` ends up less open than that, and never more.
void CopyPermissions(const std::string& path, const struct stat& info,
                     mode_t most, const Descriptor& file);

}  // namespace slimprof::internal

#endif  // SLIMPROF_FILE_PERMISSIONS_H_
