#include "program/program.h"

#include <algorithm>

#include "base/errors.h"
#include "program/gcc.h"

namespace slimprof::internal::program {
namespace {

// LLVM encodes up to three numbers in a discriminator. This decodes the first.
uint32_t FirstComponent(uint32_t bits) {
  if ((bits & 1U) != 0) return 0;
  bits >>= 1U;
  return (bits & 31U) | ((bits & 32U) != 0 ? bits >> 1U & 0xfe0U : 0);
}

// Returns 0 if the profile is for LLVM. A program from clang or rustc has
// start-up code and libraries from GCC, so only one that is all GCC's is taken
// to be for GCC.
absl::StatusOr<uint32_t> ChooseGcovVersion(DebugInfo& debug,
                                           const ProgramOptions& options) {
  if (options.for_gcc == false) return 0;
  const bool auto_detect = !options.for_gcc.has_value();
  ASSIGN_OR_RETURN(const Producers producers,
                   debug.FindProducers(/*until_other=*/auto_detect));
  if (auto_detect && (producers.has_others || producers.newest_gcc == 0))
    return 0;
  return options.gcov_version != 0 ? options.gcov_version
                                   : GcovVersionFor(producers.newest_gcc);
}

}  // namespace

Program::Program(std::unique_ptr<Image> image, std::shared_ptr<NamePool> names,
                 std::unique_ptr<DebugInfo> debug,
                 std::optional<ProbeSections> probes,
                 const ProgramOptions& options)
    : image_(std::move(image)),
      names_(std::move(names)),
      debug_(std::move(debug)),
      probes_(probes),
      code_(*image_),
      functions_(*image_, *debug_, *names_,
                 has_probes() && options.functions_from_symbols) {}

absl::StatusOr<std::unique_ptr<Program>> Program::Open(
    const std::string& path, const ProgramOptions& options) {
  ASSIGN_OR_RETURN(std::unique_ptr<Image> image,
                   Image::Open(path, options.debug));
  auto names = std::make_shared<NamePool>();
  ASSIGN_OR_RETURN(std::unique_ptr<DebugInfo> debug,
                   DebugInfo::Open(*image, *names));
  std::optional<ProbeSections> probes;
  if (!options.ignore_probes && options.for_gcc != true) {
    ASSIGN_OR_RETURN(probes, FindProbeSections(*image));
  }
  // Probes have the names from before any splitting.
  Naming naming{.joins_coroutines = !probes};
  if (!probes) {
    ASSIGN_OR_RETURN(naming.gcov_version, ChooseGcovVersion(*debug, options));
  }
  debug->SetNaming(naming);
  return std::unique_ptr<Program>(new Program(
      std::move(image), std::move(names), std::move(debug), probes, options));
}

absl::StatusOr<Probes> Program::ReadProbes(
    std::span<Function* const> functions) {
  ProbeFilter filter;
  for (const Function* function : functions) {
    filter.functions.insert(names_->Get(function->name).guid());
    for (const NameId alias : function->aliases)
      filter.functions.insert(names_->Get(alias).guid());
    for (const AddressRange range : function->ranges) {
      for (const CodeSymbol& symbol :
           image_->SymbolsIn({range.begin, range.begin + 1})) {
        // Static functions may share a name. The last in the binary takes it.
        uint64_t& address = filter.symbols[GuidOf(symbol.name)];
        address = std::max(address, image_->base() + symbol.address);
      }
    }
  }
  absl::StatusOr<Probes> result = Probes::Read(*probes_, filter, *names_);
  image_->Release();
  return result;
}

LineLocation Program::ToProfileLocation(LineLocation where) const {
  const uint32_t bits = where.discriminator;
  if (image_->flow_sensitive()) return where;
  if (bits <= 7 || (bits & 7U) != 7) return {where.line, FirstComponent(bits)};
  return {where.line,
          (bits >> 28U & 1U) != 0 ? bits >> 16U & 7U : ProbeIndexOf(bits)};
}

uint32_t Program::DuplicationFactorOf(LineLocation where) const {
  if (image_->flow_sensitive()) return 1;
  const uint32_t bits = where.discriminator;
  const unsigned first_bits = (bits & 1U) != 0 ? 1 : (bits & 64U) != 0 ? 14 : 7;
  return std::max(FirstComponent(bits >> first_bits), 1U);
}

absl::Status Program::CheckLookups(const WarningHandler& warn) const {
  RETURN_IF_ERROR(functions_.status());
  if (const auto& unusable = debug_->unusable_units(); !unusable.empty()) {
    Warn(warn, std::ranges::min(unusable), "; its functions get no lines",
         unusable.size() > 1 ? Cat(", nor do those of ", unusable.size() - 1,
                                   " more split units that cannot be read")
                             : "");
  }
  const std::vector<std::string>& missing = debug_->missing_units();
  if (missing.empty()) return absl::OkStatus();
  Warn(warn, name(), ": the split debug information ",
       Quote(std::ranges::min(missing)),
       missing.size() > 1 ? Cat(" and ", missing.size() - 1, " more") : "",
       " cannot be found, so its functions get no lines");
  return absl::OkStatus();
}

}  // namespace slimprof::internal::program
