#include <optional>
#include <utility>

#include "base/errors.h"
#include "cli/commands/commands.h"
#include "cli/shared/merge_steps.h"
#include "storage/profile/profile_data.h"

namespace slimprof::internal::cli {
namespace {

class Merge final : public MergingCommand {
 public:
  explicit Merge(const MergeFlags& inputs) : merge_(inputs) {}

 private:
  CommandHelp Help() const override {
    return {
        "FILE...", "Add profiles together, and convert between formats",
        "  slimprof merge -o all.prof runs/\n"
        "  slimprof merge -sparse *.profraw -o coverage.profdata\n"
        "  slimprof merge --weighted-input=3,new.prof old.prof -o old.prof\n"
        "  slimprof merge --normalize --weighted-input=0.5,old.prof new.prof "
        "-o old.prof\n"
        "  slimprof merge --text app.prof | less\n"
        "  slimprof merge --gcc --gcov-version=2 app.prof -o app.gcov\n"};
  }

  void Define(Flags& flags) override {
    DefineMergeSteps(flags);
    DefineFormatFlags(flags);
    flags.Add("recompute-summary", &recompute_summary_,
              "Summarise only what trimmed inputs still hold");
    flags.Add("supplement-instr-with-sample=FILE", &supplement_);
  }

  absl::Status Run(const Operands& /*operands*/) override {
    if (supplement_) {
      return InvalidArgument(
          "--supplement-instr-with-sample needs an instrumentation profile as "
          "its input");
    }
    RETURN_IF_ERROR(CheckMergeFlags({merge_.inputs.list_file}));
    std::vector<MergeInput> inputs;
    Words paths;
    uint32_t last_rank = 0;
    for (const WeightedFile& file : merge_.files) {
      const auto open = [this, &file](const ReadOptions& options) {
        return Read(file.name, options);
      };
      inputs.push_back({file.name, file.weight.numerator, open,
                        file.weight.denominator,
                        std::exchange(last_rank, file.rank) == file.rank});
      paths.push_back(file.name);
    }
    ASSIGN_OR_RETURN(Profile sum, AddUp(inputs, merge_));
    if (recompute_summary_) {
      ProfileProperties& properties = ProfileAccess::StateOf(sum).properties;
      properties.summary.reset();
      properties.known_part = false;
    }
    return ReshapeAndWrite(std::move(sum), paths);
  }

  const MergeFlags& merge_;
  bool recompute_summary_ = false;
  std::optional<std::string> supplement_;
};

}  // namespace

std::unique_ptr<Command> MakeSampleMerge(const MergeFlags& inputs) {
  return std::make_unique<Merge>(inputs);
}

}  // namespace slimprof::internal::cli
