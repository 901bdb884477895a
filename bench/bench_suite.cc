// Google Benchmark suites for every backend and, if it is linked, LLVM.

#include <benchmark/benchmark.h>

#include <algorithm>
#include <cstdio>
#include <deque>

#include "absl/strings/str_cat.h"
#include "base/errors.h"
#include "base/losses.h"
#include "common/command_line.h"
#include "common/random.h"
#include "measure/subject.h"
#include "slimprof/backends/arena.h"
#include "slimprof/bench/heap_meter.h"
#include "slimprof/read.h"
#include "slimprof/write.h"

namespace slimprof::bench {
namespace {

using Digest = absl::StatusOr<uint64_t>;

Digest DigestOf(const Subject& subject) {
  ASSIGN_OR_RETURN(const Totals totals, subject.Walk(WalkKind::kDigest));
  return totals.digest;
}

struct Case {
  std::string name;
  Workload workload;
  // What is timed on a loaded subject. If there is none, loading is.
  std::function<absl::Status(Subject&)> work = {};
  // Called after the work. All subjects must give the same.
  std::function<Digest(const Subject&)> answer = DigestOf;
  bool edits = false;
  int64_t items = 0;
  std::optional<uint64_t> expected = {};
};

struct Trial {
  uint64_t answer;
  HeapFigures heap;
};

// Does the work once, untimed.
absl::StatusOr<Trial> Try(const Case& test, const SubjectKind& kind) {
  const std::unique_ptr<Subject> subject = kind.make(test.workload);
  if (test.work) RETURN_IF_ERROR(subject->Load());
  Trial trial = {};
  {
    const HeapMeter meter;
    RETURN_IF_ERROR(test.work ? test.work(*subject) : subject->Load());
    ASSIGN_OR_RETURN(trial.heap, meter.Read());
  }

  ASSIGN_OR_RETURN(trial.answer, test.answer(*subject));
  return trial;
}

absl::Status Time(benchmark::State& state, const Case& test,
                  const SubjectKind& kind) {
  std::unique_ptr<Subject> subject;
  while (state.KeepRunning()) {
    if (subject == nullptr || !test.work || test.edits) {
      state.PauseTiming();
      subject = nullptr;
      subject = kind.make(test.workload);
      if (test.work) RETURN_IF_ERROR(subject->Load());
      state.ResumeTiming();
    }
    RETURN_IF_ERROR(test.work ? test.work(*subject) : subject->Load());
  }
  if (test.items != 0) state.SetItemsProcessed(test.items * state.iterations());
  return absl::OkStatus();
}

class Suite {
 public:
  absl::Status Run(const std::vector<std::string>& paths) {
    if (paths.empty())
      return absl::InvalidArgumentError("no profile given; see --help");
    RETURN_IF_ERROR(AddCases(paths));
    kinds_ = BackendSubjects(AllBackends());
#ifdef SLIMPROF_BENCH_LLVM
    kinds_.insert(kinds_.begin(), LlvmSubject());
#endif
    for (Case& test : cases_) {
      for (const SubjectKind& kind : kinds_) {
        if (!test.edits || !kind.backend || kind.backend->editable())
          Register(test, kind);
      }
    }
    benchmark::RunSpecifiedBenchmarks();
    return status_;
  }

 private:
  void Register(Case& test, const SubjectKind& kind) {
    const auto trial = std::make_shared<std::optional<Trial>>();
    const auto run = [this, &test, &kind, trial](benchmark::State& state) {
      const absl::Status status = Measure(state, test, kind, *trial);
      if (!status.ok()) state.SkipWithError(status.ToString().c_str());
      status_.Update(status);
    };
    benchmark::RegisterBenchmark(
        absl::StrCat(test.name, "/", kind.name).c_str(), run)
        ->Unit(benchmark::kMillisecond)
        ->UseRealTime();
  }

  absl::Status Measure(benchmark::State& state, Case& test,
                       const SubjectKind& kind, std::optional<Trial>& trial) {
    if (!test.expected) {
      ASSIGN_OR_RETURN(const Trial reference, Try(test, kinds_.front()));
      test.expected = reference.answer;
    }
    if (!trial) {
      ASSIGN_OR_RETURN(trial, Try(test, kind));
    }
    if (trial->answer != test.expected) {
      return absl::InternalError(absl::StrCat(
          test.name, ": ", kind.name, " disagrees with ", kinds_.front().name));
    }
    trial->heap.AddTo(state.counters);
    return Time(state, test, kind);
  }

  absl::Status AddCases(std::vector<std::string> paths) {
    const Workload whole{{paths[0]}};
    cases_.push_back({"load", whole});
    ASSIGN_OR_RETURN(auto names, SomeNames(whole));
    if (!names.empty())
      cases_.push_back({"select", {whole.paths, std::move(names)}});
    for (const auto& [name, mix] : {std::pair("lookup_hits", LookupMix::kHits),
                                    {"lookup_misses", LookupMix::kMisses},
                                    {"lookup_descents", LookupMix::kDescents},
                                    {"lookup_mix", LookupMix::kCompiler}}) {
      ASSIGN_OR_RETURN(plans_.emplace_back(),
                       LookupPlan::Make(whole, mix, kMaxPlannedLookups));
      AddLookups(name, whole, LookupPlan(plans_.back()));
    }
    cases_.push_back({"iterate", whole, [](Subject& subject) {
                        return subject.Walk(WalkKind::kVisit).status();
                      }});
    const LookupPlan plan(plans_.back());
    cases_.push_back(
        {.name = "edit",
         .workload = whole,
         .work = [plan](Subject& subject) { return subject.Edit(plan); },
         .edits = true,
         .items = static_cast<int64_t>(plan.size())});
    if (paths.size() == 1) paths.push_back(paths[0]);
    cases_.push_back({"merge", {paths}});
    AddWriting("write_text", whole, Format::kText);
    AddWriting("write_binary", whole, Format::kExtendedBinary);
    return absl::OkStatus();
  }

  // Up to 200, spread over the profile. None if it has only GUIDs.
  static absl::StatusOr<std::vector<std::string>> SomeNames(
      const Workload& workload) {
    ASSIGN_OR_RETURN(const Profile profile,
                     LoadWorkload(workload, ArenaBackend()));
    std::vector<std::string> names;
    size_t seen = 0;
    RETURN_IF_ERROR(profile.ForEachFunction([&](FunctionSamples function) {
      if (seen++ % (1 + (profile.size() / 200)) == 0 &&
          function.name().has_text())
        names.push_back(function.name().ToString());
    }));
    std::ranges::sort(names);
    names.erase(std::unique(names.begin(), names.end()), names.end());
    return names;
  }

  void AddLookups(const char* name, const Workload& workload,
                  const LookupPlan& plan) {
    cases_.push_back({.name = name,
                      .workload = workload,
                      .work =
                          [plan](Subject& subject) {
                            return subject.Lookup(plan, plan.size()).status();
                          },
                      .answer = [plan](const Subject& subject) -> Digest {
                        ASSIGN_OR_RETURN(const Answers answers,
                                         subject.Lookup(plan, plan.size()));
                        return Mix(answers.hits, answers.digest);
                      },
                      .items = static_cast<int64_t>(plan.size())});
  }

  // The answer is the output as text, since LLVM's metadata is in no fixed
  // order.
  void AddWriting(const char* name, const Workload& workload, Format format) {
    cases_.push_back(
        {name, workload,
         [format](Subject& subject) { return subject.Write(format).status(); },
         [format](const Subject& subject) -> Digest {
           ASSIGN_OR_RETURN(std::string bytes, subject.Write(format));
           if (format != Format::kText) {
             ASSIGN_OR_RETURN(
                 const Profile profile,
                 ParseProfile(std::move(bytes), "output", ArenaBackend()));
             ASSIGN_OR_RETURN(
                 bytes,
                 SerializeProfile(profile, {.format = Format::kText,
                                            .warn = internal::IgnoreWarning}));
           }
           return static_cast<uint64_t>(GuidOf(bytes));
         }});
  }

  // The first is the judge of the others' answers.
  std::vector<SubjectKind> kinds_;
  std::deque<std::string> plans_;
  std::deque<Case> cases_;
  absl::Status status_;
};

}  // namespace
}  // namespace slimprof::bench

int main(int argc, char** argv) {
  namespace bench = slimprof::bench;
  static constexpr const char* kUsage =
      "Usage: bench_suite [--benchmark_filter=REGEX ...] PROFILE [OTHER]...\n"
      "Times each operation on PROFILE. It is merged with the others, or with "
      "itself.";
  benchmark::Initialize(&argc, argv, [] {
    std::puts(kUsage);
    benchmark::PrintDefaultHelp();
  });
  return bench::ExitCode(
      bench::Suite().Run(bench::ParseCommandLine(argc, argv, kUsage, {})));
}
