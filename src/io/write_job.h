// What every writer starts from: the functions, their survey, and the decisions
// that follow from it. So a writer fails or warns before its first byte.
#ifndef SLIMPROF_IO_WRITE_JOB_H_
#define SLIMPROF_IO_WRITE_JOB_H_

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "file/rope.h"
#include "slimprof/output.h"
#include "slimprof/write.h"
#include "storage/profile/profile_data.h"
#include "storage/profile/survey.h"

namespace slimprof::internal {

// Something that the profile has and the output will not.
struct Loss {
  std::string_view what;
  // Whether only compilers miss it, and reading the output brings it back.
  bool recoverable = false;
  // Whether it is counts, names or symbols, and so falls under ReportLoss().
  bool is_data = false;
};

struct WriteJob {
  // `options` must outlive the job. `data` has a summary only if that is to be
  // written in place of one that follows from the functions.
  static absl::StatusOr<WriteJob> Prepare(ProfileData data,
                                          const WriteOptions& options);

  const FunctionSource& source() const { return *data.functions; }
  const NameTable& names() const { return source().names(); }
  const ProfileFlags& flags() const { return data.properties.flags; }
  bool Has(Feature feature) const { return (survey->features & feature) != 0; }
  // Whether a discriminator is so wide that it must be flow-sensitive.
  bool proves_flow_sensitive() const;
  bool writes_guids() const;
  bool writes_vtables() const;
  // Only an input can have brought a symbol list of GUIDs.
  bool writes_md5_symbols() const;
  bool writes_given_summary() const;
  uint32_t gcov_version() const;
  std::vector<Loss> Losses() const;

  // The ids of the names that are written, in name order. A name may have two.
  std::vector<NameId> UsedNames() const;

  // EncodeInOrder(), with the job's threads and progress.
  absl::Status Encode(std::span<const uint32_t> functions, Encoder encode,
                      Deliverer deliver) const;

  ProfileData data;
  const WriteOptions& options;
  std::shared_ptr<const Survey> survey = nullptr;
  std::vector<uint32_t> order = {};  // OutputOrder().
  std::vector<uint8_t> roles = {};   // The survey's, and those of extra names.
  bool uses_guids = false;           // A name in use is only a GUID.
  Summary summary = {};              // Unless the format has none.
};

// The data of `profile` as WriteJob::Prepare() wants it. Fails if the format
// cannot hold its kind.
absl::StatusOr<ProfileData> DataToWrite(const Profile& profile,
                                        const WriteOptions& options);
// Writes all of `data`, whatever the size limit.
absl::Status WriteWhole(ProfileData data, Output& output,
                        const WriteOptions& options);

// One for each family of formats.
absl::Status WriteText(const WriteJob& job, Output& output);
absl::Status WritePlainBinary(const WriteJob& job, Output& output);
absl::Status WriteExtendedBinary(const WriteJob& job, Output& output);
absl::Status WriteGcov(const WriteJob& job, Output& output);

// Clang keeps branch weights and call counts in 32 bits, and misreads larger
// ones.
inline constexpr uint64_t kLargeCount = uint64_t{1} << 32U;

// What to do about a profile whose largest count, on a line or of a call
// target, is at least kLargeCount.
std::string LargeCountAdvice(uint64_t largest);

// The name table of a binary output: each name in use once, in name order.
class NameNumbering {
 public:
  // The job must outlive this. The first name has the number `first`.
  explicit NameNumbering(const WriteJob& job, uint32_t first = 0);

  size_t size() const { return ids_.size(); }
  uint32_t operator[](NameId name) const { return numbers_[Index(name)]; }

  // By number.
  std::span<const NameId> ids() const { return ids_; }

  enum class Form : uint8_t { kStrings, kFixedGuids, kUlebGuids };
  // Appends the number of names and the names, as LLVM's formats have them.
  // Tells whether a name has kUniqueSuffix.
  absl::StatusOr<bool> AppendTable(Form form, Rope& out) const;

 private:
  const NameTable& names_;
  int threads_;
  std::vector<NameId> ids_;
  std::vector<uint32_t> numbers_;
};

// The error for a name or symbol with a NUL byte; OK for any other.
absl::Status CheckNoNul(std::string_view name);

// CutToFit() and MostThatFit() apply WriteOptions::size_limit to the result of
// DataToWrite(), and fail if not even one function fits.

// The part that is to be written. Warns of the functions that go.
absl::StatusOr<ProfileData> CutToFit(const ProfileData& data,
                                     const WriteOptions& options);

// The numbers of the most functions that fit, hottest first.
absl::StatusOr<std::vector<uint32_t>> MostThatFit(const ProfileData& data,
                                                  const WriteOptions& options);

}  // namespace slimprof::internal

#endif  // SLIMPROF_IO_WRITE_JOB_H_
