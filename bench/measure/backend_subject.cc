// Our backends as subjects, through the public API alone.
#include <span>
#include <string_view>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "base/errors.h"
#include "base/losses.h"
#include "io/decimal_guids.h"
#include "measure/subject.h"
#include "slimprof/backends/lazy.h"
#include "slimprof/read.h"
#include "slimprof/write.h"

namespace slimprof::bench {
namespace {

using Steps = std::span<const LookupPlan::Step>;

template <WalkKind kKind>
class Walker {
 public:
  void AddFunction(FunctionSamples function) {
    uint64_t key = 0;
    if (const std::optional<Context> context = function.context()) {
      context->ForEachFrame([&](Name name, LineLocation at) {
        key =
            Term<kKind>(Item::kFrame, key, Of(name), at.line, at.discriminator);
      });
    }
    ++totals_.functions;
    totals_.digest +=
        Term<kKind>(Item::kFunction, key, function.head(), Visit(function));
  }

  const Totals& totals() const { return totals_; }

 private:
  uint64_t Of(Name name) {
    if constexpr (kKind == WalkKind::kSpell) {
      const NameRef spelling = name.Ref(scratch_);
      return spelling.has_text() ? Spelled(spelling.text())
                                 : static_cast<uint64_t>(spelling.guid());
    }
    return kKind == WalkKind::kDigest ? static_cast<uint64_t>(name.guid()) : 0;
  }

  uint64_t Visit(FunctionSamples node) {
    uint64_t sum = Term<kKind>(Item::kNode, Of(node.name()), node.total(),
                               node.checksum(), node.attributes());
    node.ForEachRecord([&](LineLocation at, uint64_t count) {
      ++totals_.records;
      sum += Term<kKind>(Item::kRecord, at.line, at.discriminator, count);
    });
    node.ForEachCallTarget([&](LineLocation at, Name name, uint64_t count) {
      ++totals_.call_targets;
      sum += Term<kKind>(Item::kCallTarget, at.line, at.discriminator, Of(name),
                         count);
    });
    node.ForEachVtable([&](LineLocation at, Name name, uint64_t count) {
      sum += Term<kKind>(Item::kVtable, at.line, at.discriminator, Of(name),
                         count);
    });
    node.ForEachInlinee([&](LineLocation at, FunctionSamples inlinee) {
      ++totals_.inlinees;
      sum += Term<kKind>(Item::kInlinee, at.line, at.discriminator,
                         Visit(inlinee));
    });
    return sum;
  }

  Totals totals_;
  std::string scratch_;
};

// Visits in place what SelectFunctions would copy.
class SelectionVisitor {
 public:
  SelectionVisitor(const Profile& profile, Profile::FunctionVisitor visit)
      : profile_(profile), visit_(visit) {}

  absl::Status Run(std::span<const std::string> names) {
    if (!profile_.flags().context_sensitive) {
      for (const std::string& name : names) Take(profile_.Find(name));
      return status_;
    }
    for (const std::string& name : names) wanted_.insert(GuidOf(name));
    for (const std::string& name : names) {
      RETURN_IF_ERROR(profile_.ForEachContextOf(name, [&](FunctionSamples f) {
        if (!HasSelectedCaller(*f.context())) TakeSubtree(*f.context());
      }));
    }
    return status_;
  }

 private:
  void Take(const Profile::Found& found) {
    status_.Update(found.status());
    if (found.ok() && *found) visit_(**found);
  }

  void TakeSubtree(Context context) {
    Take(profile_.Find(context));
    context.ForEachCallee([this](Context callee) { TakeSubtree(callee); });
  }

  bool HasSelectedCaller(Context context) {
    for (auto up = context.caller(); up; up = up->caller()) {
      if (!wanted_.contains(up->function().guid())) continue;
      const Profile::Found found = profile_.Find(*up);
      status_.Update(found.status());
      if (found.ok() && *found) return true;
    }
    return false;
  }

  const Profile& profile_;
  Profile::FunctionVisitor visit_;
  absl::flat_hash_set<Guid> wanted_;
  absl::Status status_;
};

class BackendSubject final : public Subject {
 public:
  BackendSubject(const Workload& workload, Backend backend)
      : workload_(workload),
        backend_(backend),
        selects_in_place_(workload.functions && backend == LazyBackend()) {}

  absl::Status Load() override {
    if (!selects_in_place_) {
      ASSIGN_OR_RETURN(profile_, LoadWorkload(workload_, backend_));
      return absl::OkStatus();
    }
    ASSIGN_OR_RETURN(profile_, ReadProfile(workload_.paths.front(), backend_,
                                           workload_.read_options()));
    return ForEachFunction([](FunctionSamples /*function*/) {});
  }

  absl::StatusOr<Answers> Lookup(const LookupPlan& plan,
                                 size_t count) const override {
    const bool by_context = profile_->flags().context_sensitive;
    Answers answers;
    absl::Status status;
    std::vector<Frame> context;
    plan.ForEach(count, [&](Steps frames, Steps inlinees, LineLocation where) {
      const Profile::Found found =
          by_context ? profile_->Find(ToContext(plan, frames, context))
                     : profile_->Find(plan.NameOf(frames.front()));
      if (!found.ok()) return status.Update(found.status());
      std::optional<FunctionSamples> node = *found;
      for (const LookupPlan::Step& step : inlinees) {
        if (!node) break;
        node = node->FindInlinee(step.where, plan.NameOf(step));
      }
      answers.Add(node ? node->SamplesAt(where) : std::nullopt);
    });
    RETURN_IF_ERROR(status);
    return answers;
  }

  absl::StatusOr<Totals> Walk(WalkKind kind) const override {
    if (kind == WalkKind::kVisit) return WalkFunctions<WalkKind::kVisit>();
    if (kind == WalkKind::kSpell) return WalkFunctions<WalkKind::kSpell>();
    ASSIGN_OR_RETURN(Totals totals, WalkFunctions<WalkKind::kDigest>());
    profile_->ForEachSymbol([&](std::string_view symbol) {
      totals.digest += Term<WalkKind::kDigest>(
          Item::kSymbol, internal::ParseGuid(symbol).value_or(GuidOf(symbol)));
    });
    return totals;
  }

  absl::Status Edit(const LookupPlan& plan) override {
    const bool by_context = profile_->flags().context_sensitive;
    absl::Status status;
    std::vector<Frame> context;
    plan.ForEach(
        plan.size(), [&](Steps frames, Steps inlinees, LineLocation where) {
          absl::StatusOr<FunctionEditor> node =
              by_context ? profile_->Edit(ToContext(plan, frames, context))
                         : profile_->Edit(plan.NameOf(frames.front()));
          for (const LookupPlan::Step& step : inlinees) {
            if (node.ok()) node = node->Inlinee(step.where, plan.NameOf(step));
          }
          if (!node.ok()) return status.Update(node.status());
          node->AddSamples(where, 1);
        });
    return status;
  }

  absl::StatusOr<std::string> Write(Format format) const override {
    return SerializeProfile(*profile_, {.format = format,
                                        .threads = workload_.threads,
                                        .warn = internal::IgnoreWarning});
  }

  std::optional<MemoryUsage> Breakdown() const override {
    return profile_->GetMemoryUsage();
  }

 private:
  static std::span<const Frame> ToContext(const LookupPlan& plan, Steps frames,
                                          std::vector<Frame>& context) {
    context.clear();
    for (const LookupPlan::Step& step : frames) {
      context.push_back({plan.NameOf(step), step.where});
    }
    return context;
  }

  absl::Status ForEachFunction(Profile::FunctionVisitor visit) const {
    if (!selects_in_place_) return profile_->ForEachFunction(visit);
    return SelectionVisitor(*profile_, visit).Run(*workload_.functions);
  }

  template <WalkKind kKind>
  absl::StatusOr<Totals> WalkFunctions() const {
    Walker<kKind> walker;
    RETURN_IF_ERROR(ForEachFunction(
        [&](FunctionSamples function) { walker.AddFunction(function); }));
    return walker.totals();
  }

  const Workload& workload_;
  Backend backend_;
  bool selects_in_place_;
  std::optional<Profile> profile_;
};

}  // namespace

std::vector<SubjectKind> BackendSubjects(absl::Span<const Backend> backends) {
  std::vector<SubjectKind> kinds;
  for (const Backend backend : backends) {
    kinds.push_back({std::string(backend.name()), backend,
                     [backend](const Workload& workload) {
                       return std::make_unique<BackendSubject>(workload,
                                                               backend);
                     }});
  }
  return kinds;
}

}  // namespace slimprof::bench
