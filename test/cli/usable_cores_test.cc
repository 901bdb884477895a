#include <filesystem>
#include <map>
#include <string>

#include "cli/framework/process.h"
#include "support/checks.h"

namespace slimprof::test {
namespace {

int CoresWith(const std::map<std::string, std::string>& files) {
  const TempDir root;
  for (const auto& [name, text] : files) {
    std::filesystem::create_directories(
        std::filesystem::path(root.path() + "/" + name).parent_path());
    root.Write(name, text);
  }
  return internal::cli::UsableCores(root.path());
}

TEST(UsableCores, FollowTheQuotaOfAnyEnclosingGroup) {
  const int all = CoresWith({});
  EXPECT_EQ(all, std::stoi(RunProgram({"nproc"}).out));
  const auto with_quotas = [](const char* outer, const char* inner) {
    return CoresWith({{"proc/self/cgroup", "0::/jobs/ours\n"},
                      {"sys/fs/cgroup/jobs/cpu.max", outer},
                      {"sys/fs/cgroup/jobs/ours/cpu.max", inner}});
  };
  EXPECT_EQ(with_quotas("max 100000\n", "max 100000\n"), all);
  EXPECT_EQ(with_quotas("50000 100000\n", "max 100000\n"), 1);
  EXPECT_EQ(with_quotas("max 100000\n", "100000 100000\n"), 1);
  EXPECT_EQ(with_quotas("max 100000\n", "110000 100000\n"), std::min(all, 2));
  EXPECT_EQ(with_quotas("max 100000\n", "999999999 1000\n"), all);
}

// A container sees its own group at the top, whatever path it is told.
TEST(UsableCores, FollowAQuotaOfVersion1) {
  const auto with_quota = [](const char* quota) {
    return CoresWith(
        {{"proc/self/cgroup", "5:memory:/box\n3:cpu,cpuacct:/box\n"},
         {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", quota},
         {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n"}});
  };
  EXPECT_EQ(with_quota("100000\n"), 1);
  EXPECT_EQ(with_quota("-1\n"), CoresWith({}));
}

}  // namespace
}  // namespace slimprof::test
