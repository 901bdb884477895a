// Takes the place of the other files here in a build without the generator.

#include "base/errors.h"
#include "cli/generate/commands.h"

namespace slimprof::internal::cli {
namespace {

absl::Status AbsentError() {
  return absl::UnimplementedError(
      "this slimprof was built without the generator, which reads traces and "
      "ELF files; "
      "install libdw-dev and libzydis-dev, and build it again");
}

class Absent final : public Command {
  CommandHelp Help() const override { return {.summary = "Not in this build"}; }
  void Define(Flags& /*flags*/) override {}
  void DefineShared(Flags& /*flags*/) override {}
  absl::Status CheckShared() const override { return AbsentError(); }
  absl::Status Run(const Operands& /*operands*/) override {
    return AbsentError();
  }
};

}  // namespace

std::unique_ptr<Command> MakeGenerate() { return std::make_unique<Absent>(); }
std::unique_ptr<Command> MakeTraceInfo() { return std::make_unique<Absent>(); }

bool IsTraceDirectory(const std::string& /*path*/) { return false; }
bool StartsLikeTrace(std::string_view start) {
  return start.starts_with("PERFILE2");
}

absl::StatusOr<Words> ReadObjectNames(const std::string& path,
                                      const WarningHandler& /*warn*/) {
  return WithPrefix(PrintablePath(path), AbsentError());
}

absl::StatusOr<std::shared_ptr<const instr::Correlation>> ReadCorrelation(
    const instr::ProgramPlaces& /*places*/) {
  return AbsentError();
}

}  // namespace slimprof::internal::cli
