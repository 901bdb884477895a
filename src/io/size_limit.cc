
#include <algorithm>
#include <cmath>
#include <utility>

#include "base/errors.h"
#include "base/losses.h"
#include "io/write_job.h"
#include "storage/profile/view.h"

namespace slimprof::internal {
namespace {

class CountingOutput final : public Output {
 public:
  absl::Status Append(std::string_view bytes) override {
    size += bytes.size();
    return absl::OkStatus();
  }
  absl::Status Commit() override { return absl::OkStatus(); }

  uint64_t size = 0;
};

// Measures the outputs that hold only the hottest functions of a profile.
class Trials {
 public:
  Trials(const ProfileData& whole, const WriteOptions& options)
      : whole_(whole), options_(options) {
    options_.warn = IgnoreWarning;
    options_.progress = nullptr;
  }

  absl::Status Start() {
    ASSIGN_OR_RETURN(order_, OutputOrder(*whole_.functions));
    ASSIGN_OR_RETURN(
        part_,
        PropertiesOfPart(whole_, {.contextless = options_.contextless_summary,
                                  .threads = options_.threads}));
    return absl::OkStatus();
  }

  std::vector<uint32_t> Hottest(size_t count) const {
    return {order_.begin(), order_.begin() + static_cast<ptrdiff_t>(count)};
  }
  ProfileData Part(size_t count) const {
    if (count == order_.size()) return whole_;
    return {ViewSubset(whole_.functions, Hottest(count)), part_};
  }

  absl::StatusOr<uint64_t> SizeOf(ProfileData data) const {
    CountingOutput output;
    RETURN_IF_ERROR(WriteWhole(std::move(data), output, options_));
    return output.size;
  }

  // How many functions to keep, given that all take `size` bytes, too many.
  absl::StatusOr<size_t> Search(uint64_t size) const {
    return options_.llvm_size_search ? SearchAsLlvm(size)
                                     : SearchBelow(order_.size());
  }

 private:
  // The most functions that fit, given that `too_many` do not. Doubling
  // comes first, so that the cost follows the limit and not the profile.
  absl::StatusOr<size_t> SearchBelow(size_t too_many) const {
    size_t most = std::max<size_t>(too_many, 1) - 1;
    size_t fitting = 0;
    while (fitting < most) {
      const size_t count =
          std::min((2 * fitting) + 1, fitting + ((most - fitting + 1) / 2));
      ASSIGN_OR_RETURN(const uint64_t size, SizeOf(Part(count)));
      size <= options_.size_limit ? fitting = count : most = count - 1;
    }
    if (fitting == 0) return NothingFits();
    return fitting;
  }

  // How many llvm-profdata keeps, if all take `size` bytes. It takes the size
  // to grow with the square root of the number of functions, and tries again
  // until the output fits. Its outputs have a summary of their own and the
  // whole symbol list. That list is measured once, since it may be most of the
  // file, and each try then drops only a few functions.
  absl::StatusOr<size_t> SearchAsLlvm(uint64_t size) const {
    ProfileProperties bare = whole_.properties;
    bare.symbols = nullptr;
    uint64_t symbol_bytes = 0;
    if (whole_.properties.symbols != nullptr) {
      ASSIGN_OR_RETURN(const uint64_t rest, SizeOf({whole_.functions, bare}));
      symbol_bytes = size - rest;
    }
    size_t kept = order_.size();
    while (size > options_.size_limit) {
      const double share =
          static_cast<double>(options_.size_limit) / static_cast<double>(size);
      const auto fits = static_cast<size_t>(
          std::round(static_cast<double>(kept) * share * share));
      if (fits == 0 || kept <= 1) return NothingFits();
      kept = std::min(fits, kept - 1);
      ASSIGN_OR_RETURN(size, SizeOf({Part(kept).functions, bare}));
      size += symbol_bytes;
    }
    // The summary of the whole may be a few bytes longer.
    ASSIGN_OR_RETURN(size, SizeOf(Part(kept)));
    return size <= options_.size_limit ? kept : SearchBelow(kept);
  }

  absl::Status NothingFits() const {
    return OutOfRange(
        "Too much profile data: no function is left within the size limit of ",
        options_.size_limit, " bytes");
  }

  const ProfileData& whole_;
  WriteOptions options_;
  std::vector<uint32_t> order_;
  ProfileProperties part_;
};

}  // namespace

absl::StatusOr<ProfileData> CutToFit(const ProfileData& data,
                                     const WriteOptions& options) {
  Trials trials(data, options);
  ASSIGN_OR_RETURN(const uint64_t size, trials.SizeOf(data));
  if (size <= options.size_limit) return data;
  RETURN_IF_ERROR(trials.Start());
  const size_t all = data.functions->size();
  ASSIGN_OR_RETURN(const size_t kept, trials.Search(size));
  Warn(options.warn, "dropped the ", all - kept, " coldest of ", all,
       " functions to fit the size limit of ", options.size_limit, " bytes");
  return trials.Part(kept);
}

absl::StatusOr<std::vector<uint32_t>> MostThatFit(const ProfileData& data,
                                                  const WriteOptions& options) {
  Trials trials(data, options);
  RETURN_IF_ERROR(trials.Start());
  size_t count = data.functions->size();
  ASSIGN_OR_RETURN(const uint64_t size, trials.SizeOf(data));
  if (size > options.size_limit) {
    ASSIGN_OR_RETURN(count, trials.Search(size));
  }
  return trials.Hottest(count);
}

}  // namespace slimprof::internal
