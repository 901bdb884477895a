#include "generate/count/binary_matcher.h"

#include <sys/stat.h>

#include <algorithm>
#include <filesystem>
#include <string_view>
#include <vector>

#include "file/lists.h"

namespace slimprof::internal::generate {
namespace {

namespace fs = std::filesystem;

WideSum Nanoseconds(const timespec& time) {
  return (WideSum{static_cast<uint64_t>(time.tv_sec)} * 1000000000) +
         time.tv_nsec;
}

// Linux adds this to the path of a file that has been replaced.
std::string WithoutDeleted(const std::string& path) {
  constexpr std::string_view kDeleted = " (deleted)";
  return path.substr(
      0, path.size() - (path.ends_with(kDeleted) ? kDeleted.size() : 0));
}

}  // namespace

bool BinaryMatcher::HasName(const std::string& path) const {
  const fs::path own = image_.file().path();
  std::error_code error;
  const fs::path real = fs::canonical(own, error);
  if (path.starts_with(trace::kKernelPath))
    return settings_.is_kernel ||
           real.filename().string().starts_with("vmlinux");
  const fs::path name = fs::path(WithoutDeleted(path)).filename();
  return !settings_.is_kernel &&
         (name == own.filename() || name == real.filename());
}

void BinaryMatcher::Start(const std::string& path) {
  struct stat info = {};
  const bool is_file =
      path != "-" && stat(path.c_str(), &info) == 0 && S_ISREG(info.st_mode);
  trace_time_ = is_file ? Nanoseconds(info.st_mtim) : 0;
  by_file_.clear();
  last_biases_.clear();
}

// If the trace has no build id, the mapped file gives it, provided that it has
// not changed since the trace was written.
std::string BinaryMatcher::BuildIdOf(const trace::MappedFile& file) const {
  struct stat info = {};
  if (!file.build_id.empty() || !file.path.starts_with('/') ||
      stat(file.path.c_str(), &info) != 0 || info.st_ino != file.inode ||
      Nanoseconds(info.st_ctim) >= trace_time_)
    return file.build_id;
  const auto mapped = program::ElfFile::Open(file.path);
  return mapped.ok() ? (*mapped)->build_id() : "";
}

std::string BinaryMatcher::OtherBuildOf(const trace::MappedFile& file) const {
  const std::string& id = image_.file().build_id();
  if (id.empty() || !HasName(file.path)) return "";
  std::string other = BuildIdOf(file);
  return program::SameBuildId(id, other) ? "" : other;
}

bool BinaryMatcher::Matches(const trace::MappedFile& file) {
  const std::string& id = image_.file().build_id();
  if (!id.empty() && !file.build_id.empty())
    return program::SameBuildId(id, file.build_id);
  const auto [known, is_new] = by_file_.try_emplace({file.path, file.inode});
  if (!is_new) return known->second;
  if (HasName(file.path)) return known->second = OtherBuildOf(file).empty();
  if (SameFile(file.path, image_.file().path())) return known->second = true;
  // The binary may be a copy, under another name, of a file that is still
  // there.
  if (id.empty() || !file.path.starts_with('/')) return false;
  const auto mapped = program::ElfFile::Open(file.path);
  return known->second = mapped.ok() && (*mapped)->build_id() == id;
}

// The symbol that follows the name of the mapping tells where the kernel lies.
uint64_t BinaryMatcher::KernelBias(const trace::MappedFile& file,
                                   const trace::Mapping& mapping) const {
  const std::string_view symbol =
      std::string_view(file.path).substr(trace::kKernelPath.size());
  const auto found = std::ranges::find_if(
      image_.symbols(), [symbol](const program::CodeSymbol& each) {
        return !symbol.empty() && each.name == symbol;
      });
  const uint64_t linked =
      image_.base() + (found == image_.symbols().end() ? 0 : found->address);
  // perf gives the symbol's address as the offset, and an old one begins the
  // mapping elsewhere. simpleperf leaves the offset 0.
  const bool has_address =
      mapping.offset >= mapping.begin && mapping.offset < mapping.end;
  return linked - (has_address ? mapping.offset : mapping.begin);
}

// All the segments of one load have one bias, and are mapped in their order.
std::optional<uint64_t> BinaryMatcher::ChooseBias(const trace::Mapping& mapping,
                                                  bool executable) {
  const std::vector<uint64_t> biases = image_.BiasesOf(
      mapping.begin, mapping.end - mapping.begin, mapping.offset, executable);
  if (biases.empty()) return std::nullopt;
  uint64_t& last =
      last_biases_.try_emplace(mapping.pid, biases[0]).first->second;
  if (std::ranges::count(biases, last) == 0) last = biases[0];
  return last;
}

std::optional<uint64_t> BinaryMatcher::BiasOf(const trace::MappedFile& file,
                                              const trace::Mapping& mapping,
                                              bool executable) {
  if (!Matches(file)) return std::nullopt;
  const std::optional<uint64_t> bias = file.path.starts_with(trace::kKernelPath)
                                           ? KernelBias(file, mapping)
                                           : ChooseBias(mapping, executable);
  if (bias && executable && settings_.on_mapping)
    settings_.on_mapping(file.path, mapping.begin);
  return bias;
}

}  // namespace slimprof::internal::generate
