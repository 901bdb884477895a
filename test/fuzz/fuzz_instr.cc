// The libFuzzer target for the reader of the instrumentation format
// SLIMPROF_FUZZ_FORMAT.

#include <cstdint>
#include <cstdlib>
#include <string>
#include <vector>

#include "base/losses.h"
#include "instr/formats/write.h"
#include "instr/ops/merge.h"

namespace slimprof::internal::instr {
namespace {

void Expect(bool holds) {
  if (!holds) std::abort();
}

// The bytes as `copies` inputs, merged and written.
absl::StatusOr<std::string> Merged(const std::string& bytes, size_t copies,
                                   bool text, bool by_renaming = false) {
  MergeSettings settings{.open = [&](const std::string& path) {
    return Input::FromBytes(bytes, path);
  }};
  // With any rule, no record is skipped.
  if (by_renaming) settings.renames["same"] = "same";
  const auto sum = MergeInstrProfiles(
      std::vector<InstrInput>(copies, {"input"}), {.warn = IgnoreWarning,
                                                   .first_always_wins = true,
                                                   .settings = &settings});
  if (!sum.ok()) return sum.status();
  StringOutput output;
  absl::Status status =
      Write(sum->sum(), output,
            {.common = {.text = text,
                        .indexed_version = kNewestIndexedVersion,
                        .warn = IgnoreWarning}});
  if (!status.ok()) return status;
  return output.bytes();
}

FileFormat Try(const std::string& bytes) {
  UnmergedFile lone;
  const bool read =
      ReadUnmergedFile(*Input::FromBytes(bytes, "input"), lone).ok();
  const absl::StatusOr<std::string> indexed = Merged(bytes, 1, false);
  if (!indexed.ok() || bytes.empty()) return lone.file.format;
  Expect(read);
  const absl::StatusOr<std::string> text = Merged(bytes, 1, true);
  Expect(Merged(*indexed, 1, false).ok());
  Expect(!text.ok() || text == Merged(*indexed, 1, true));
  Expect(!text.ok() || Merged(*text, 1, true).ok());
  Expect(Merged(bytes, 3, false) == Merged(bytes, 3, false, true));
  return lone.file.format;
}

}  // namespace
}  // namespace slimprof::internal::instr

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using slimprof::internal::instr::FileFormat;
  // -1 keeps other formats out of this reader's corpus.
  return slimprof::internal::instr::Try(
             {reinterpret_cast<const char*>(data), size}) ==
                 FileFormat::SLIMPROF_FUZZ_FORMAT
             ? 0
             : -1;
}
