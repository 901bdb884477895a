#include <linux/limits.h>
#include <linux/posix_acl.h>
#include <linux/posix_acl_xattr.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <cstdint>

#include "base/bytes.h"
#include "file/file_output.h"

namespace slimprof::internal {
namespace {

constexpr const char* kAclName = "system.posix_acl_access";

bool MeansNoAcl(int error) { return error == ENODATA || error == ENOTSUP; }

template <typename Visit>
void EditEntries(std::string& acl, Visit visit) {
  using Entry = posix_acl_xattr_entry;
  for (size_t at = sizeof(posix_acl_xattr_header);
       at + sizeof(Entry) <= acl.size(); at += sizeof(Entry)) {
    auto entry = Load<Entry>(&acl[at]);
    visit(entry.e_tag, entry.e_perm);
    Store(&acl[at], entry);
  }
}

// With another group, people move between "group" and "other", so both get
// only what all of them had.
mode_t CommonRights(mode_t mode, std::string& acl) {
  mode_t common = mode & mode >> 3U & S_IRWXO;
  EditEntries(acl, [&](uint16_t tag, uint16_t rights) {
    if (tag == ACL_GROUP_OBJ || tag == ACL_GROUP) common &= rights;
  });
  return common;
}

}  // namespace

void CopyPermissions(const std::string& path, const struct stat& info,
                     mode_t most, const Descriptor& file) {
  std::string acl(XATTR_SIZE_MAX, '\0');
  const ssize_t size = getxattr(path.c_str(), kAclName, acl.data(), acl.size());
  if (size < 0 && !MeansNoAcl(errno)) return;
  acl.resize(size < 0 ? 0 : size);

  struct stat own = {};
  const bool same_group =
      (fstat(file.number(), &own) == 0 && own.st_gid == info.st_gid) ||
      fchown(file.number(), static_cast<uid_t>(-1), info.st_gid) == 0;
  const mode_t common = same_group ? S_IRWXO : CommonRights(info.st_mode, acl);
  const mode_t mode = info.st_mode & most;

  if (acl.empty()) {
    // The folder may have handed down a list, which the mode would unmask.
    if (fgetxattr(file.number(), kAclName, nullptr, 0) < 0 ||
        fremovexattr(file.number(), kAclName) == 0) {
      fchmod(file.number(), mode & (S_IRWXU | common << 3U | common));
    }
    return;
  }
  // Setting the list sets the mode too.
  EditEntries(acl, [&](uint16_t tag, uint16_t& rights) {
    const mode_t limit = tag == ACL_USER_OBJ    ? mode >> 6U
                         : tag == ACL_MASK      ? mode >> 3U
                         : tag == ACL_GROUP_OBJ ? common
                         : tag == ACL_OTHER     ? mode & common
                                                : S_IRWXO;
    rights = static_cast<uint16_t>(rights & limit);
  });
  fsetxattr(file.number(), kAclName, acl.data(), acl.size(), 0);
}

}  // namespace slimprof::internal
