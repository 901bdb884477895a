#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include <cerrno>
#include <cstddef>
#include <filesystem>
#include <map>
#include <string>
#include <thread>
#include <vector>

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

// RHEL 7 lists the controllers in one order, and mounts them in the other.
TEST(UsableCores, FindTheMountUnderAnotherName) {
  for (const std::string mount : {"cpu,cpuacct", "cpu", "cpuacct,cpu"}) {
    const std::string group = "sys/fs/cgroup/" + mount + "/job/";
    EXPECT_EQ(CoresWith({{"proc/self/cgroup", "3:cpuacct,cpu:/job\n"},
                         {group + "cpu.cfs_quota_us", "100000\n"},
                         {group + "cpu.cfs_period_us", "100000\n"}}),
              1)
        << mount;
  }
}

// The filter answers as the kernel of a machine with 4,096 possible CPUs does.
TEST(UsableCores, AreFoundAmongThousandsOfPossibleOnes) {
  std::vector<sock_filter> filter = {
      {BPF_LD | BPF_W | BPF_ABS, 0, 0, offsetof(seccomp_data, nr)},
      {BPF_JMP | BPF_JEQ | BPF_K, 0, 3, SYS_sched_getaffinity},
      {BPF_LD | BPF_W | BPF_ABS, 0, 0, offsetof(seccomp_data, args[1])},
      {BPF_JMP | BPF_JGE | BPF_K, 1, 0, 4096 / 8},
      {BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ERRNO | EINVAL},
      {BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ALLOW}};
  const sock_fprog program = {static_cast<uint16_t>(filter.size()),
                              filter.data()};
  int cores = 0;
  std::thread([&] {
    ASSERT_EQ(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), 0);
    ASSERT_EQ(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program), 0);
    cores = CoresWith({});
  }).join();
  EXPECT_EQ(cores, std::stoi(RunProgram({"nproc"}).out));
}

}  // namespace
}  // namespace slimprof::test
