#include "instr/formats/correlation.h"

#include <algorithm>

#include "absl/strings/escaping.h"
#include "base/errors.h"
#include "instr/store/layout.h"

namespace slimprof::internal::instr {
namespace {

bool MayBeBuild(const CorrelatedProgram& program, const std::string& id) {
  return id.empty() || program.build_id.empty() || program.build_id == id;
}

}  // namespace

bool Correlation::MayHave(const std::string& build_id) const {
  return std::ranges::any_of(given_, [&](const ProgramPtr& program) {
    return MayBeBuild(*program, build_id);
  });
}

absl::StatusOr<ProgramPtr> Correlation::FindOnce(
    const std::string& build_id) const {
  if (!find_) return nullptr;
  const std::scoped_lock lock(mutex_);
  auto known = found_.find(build_id);
  if (known == found_.end())
    known = found_.emplace(build_id, find_(build_id)).first;
  return known->second;
}

absl::StatusOr<const CorrelatedProgram*> Correlation::ProgramOf(
    const std::string& build_id, uint64_t counters_size) const {
  if (!build_id.empty()) {
    for (const ProgramPtr& program : given_) {
      if (program->build_id == build_id) return program.get();
    }
    ASSIGN_OR_RETURN(const ProgramPtr found, FindOnce(build_id));
    if (found != nullptr) return found.get();
  }
  const CorrelatedProgram* fitting = nullptr;
  for (const ProgramPtr& program : given_) {
    if (!MayBeBuild(*program, build_id) ||
        PadTo8(program->counters_size) != PadTo8(counters_size))
      continue;
    if (fitting != nullptr) {
      return InvalidArgument("it fits both ", fitting->name, " and ",
                             program->name, "; link them with --build-id");
    }
    fitting = program.get();
  }
  if (fitting != nullptr) return fitting;
  if (MayHave(build_id)) {
    return InvalidArgument(
        "it has ", counters_size, " bytes of counters, unlike ",
        given_.size() == 1 ? given_[0]->name : "any program that was given");
  }
  if (build_id.empty()) {
    return FailedPrecondition(
        "it has no build id by which to find its program; give that with "
        "--binary-file or --debug-info");
  }
  const std::string origin =
      Cat("it is from the build ", absl::BytesToHexString(build_id));
  if (given_.size() == 1 && !find_) {
    return InvalidArgument(origin, ", but ", given_[0]->name, " is ",
                           absl::BytesToHexString(given_[0]->build_id));
  }
  return FailedPrecondition(origin, ", and no program that was given ",
                            find_ ? "or is in a --debug-file-directory " : "",
                            "has that id");
}

}  // namespace slimprof::internal::instr
