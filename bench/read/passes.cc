#include "read/passes.h"

#include <sys/resource.h>

#include <chrono>
#include <functional>

#include "absl/strings/str_format.h"
#include "base/errors.h"
#include "common/parse_json.h"
#include "measure/child.h"
#include "read/sites.h"

namespace slimprof::bench {
namespace {

// Stores under `key` how long `work` took, and returns its result.
template <typename Work>
auto Timed(Row& row, const char* key, Work work) {
  const auto start = std::chrono::steady_clock::now();
  auto result = work();
  const auto end = std::chrono::steady_clock::now();
  row.Set(key, std::chrono::duration<double>(end - start).count());
  return result;
}

// A string, since many JSON readers round large integers.
std::string Hex(uint64_t digest) { return absl::StrFormat("%016x", digest); }

void AddCounts(const Totals& totals, Row& row) {
  row.Set("functions", totals.functions);
  row.Set("inlinees", totals.inlinees);
  row.Set("records", totals.records);
  row.Set("call_targets", totals.call_targets);
}

uint64_t PeakRssBytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<uint64_t>(usage.ru_maxrss) * 1024;
}

// The passes over one subject. Each runs in a child, and adds to the row.
class Passes {
 public:
  Passes(const SubjectKind& kind, const Workload& workload,
         const Settings& settings, std::string_view plan)
      : kind_(kind), workload_(workload), settings_(settings), plan_(plan) {}

  absl::Status Time(Row& row) const {
    Subject& subject = NewSubject();
    RETURN_IF_ERROR(Timed(row, "load_seconds", [&] { return subject.Load(); }));
    // Only now, so that the plan adds to the RSS of the profile at rest and not
    // to the peak of loading it.
    const LookupPlan plan = PageInPlan();
    RETURN_IF_ERROR(Timed(row, "index_seconds",
                          [&] { return subject.Lookup(plan, 1).status(); }));
    ASSIGN_OR_RETURN(const Answers answers, Timed(row, "lookup_seconds", [&] {
                       return subject.Lookup(plan, settings_.lookups);
                     }));
    row.Set("lookup_hits", answers.hits);
    row.Set("lookup_digest", Hex(answers.digest));
    RETURN_IF_ERROR(Timed(row, "walk_seconds", [&] {
      return subject.Walk(WalkKind::kVisit).status();
    }));
    RETURN_IF_ERROR(Timed(row, "names_seconds", [&] {
      return subject.Walk(WalkKind::kSpell).status();
    }));
    ASSIGN_OR_RETURN(const Totals totals, Timed(row, "digest_seconds", [&] {
                       return subject.Walk(WalkKind::kDigest);
                     }));
    AddCounts(totals, row);
    row.Set("digest", Hex(totals.digest));
    row.Set("peak_rss_bytes", PeakRssBytes());
    return absl::OkStatus();
  }

  absl::Status CountHeap(Row& row) const {
    Subject& subject = NewSubject();
    HeapFigures heap;
    {
      const HeapMeter meter;
      RETURN_IF_ERROR(LoadAndLookUp(subject));
      ASSIGN_OR_RETURN(heap, meter.Read());
    }
    AddFigures(heap, row);
    if (const std::optional<MemoryUsage> usage = subject.Breakdown()) {
      const uint64_t other = std::max<int64_t>(
          heap.heap_bytes - static_cast<int64_t>(usage->heap()), 0);
      for (size_t i = 0; const uint64_t bytes :
                         {usage->names, usage->contexts, usage->nodes,
                          usage->records, usage->index, usage->slack, other})
        row.Set(internal::Cat(kPurposes[i++], "_bytes"), bytes);
      if (kind_.backend && kind_.backend->editable()) {
        for (size_t i = 0;
             const uint64_t bytes : {usage->call_targets, usage->call_sites,
                                     usage->callees, usage->functions})
          row.Set(internal::Cat(kRoles[i++], "_bytes"), bytes);
      }
    }
    if (row.Has("digest")) return absl::OkStatus();
    ASSIGN_OR_RETURN(const Totals totals, subject.Walk(WalkKind::kDigest));
    AddCounts(totals, row);
    row.Set("digest", Hex(totals.digest));
    return absl::OkStatus();
  }

  absl::Status FindSites(Row& row) const {
    Subject& subject = NewSubject();
    ASSIGN_OR_RETURN(const HeapProfile profile,
                     ProfileHeap([&] { return LoadAndLookUp(subject); }));
    AddSites(profile, row);
    if (settings_.stacks) AddStacks(profile, row);
    if (settings_.heap_profile.empty()) return absl::OkStatus();
    return WriteHeapProfiles(profile, settings_.heap_profile + "." + kind_.name,
                             row);
  }

 private:
  // Never freed: the process is about to end, and freeing can take seconds.
  Subject& NewSubject() const { return *kind_.make(workload_).release(); }

  LookupPlan PageInPlan() const {
    for (size_t i = 0; i < plan_.size(); i += 4096) {
      [[maybe_unused]] const volatile char byte = plan_[i];
    }
    return LookupPlan(plan_);
  }

  // One round of the plan builds all that more rounds would.
  absl::Status LoadAndLookUp(Subject& subject) const {
    RETURN_IF_ERROR(subject.Load());
    const LookupPlan plan(plan_);
    return subject.Lookup(plan, plan.size()).status();
  }

  const SubjectKind& kind_;
  const Workload& workload_;
  const Settings& settings_;
  std::string_view plan_;
};

}  // namespace

absl::Status RunPass(Row& row, absl::FunctionRef<absl::Status(Row&)> pass) {
  ASSIGN_OR_RETURN(const internal::InputPtr result,
                   RunInChild([&]() -> absl::StatusOr<std::string> {
                     RETURN_IF_ERROR(pass(row));
                     return row.DumpOnOneLine();
                   }));
  Row grown = ParseJson(result->bytes());
  if (grown.is_null()) return absl::AbortedError("exited with status 0");
  row = std::move(grown);
  return absl::OkStatus();
}

absl::Status MeasureSubject(const SubjectKind& kind, const Workload& workload,
                            const Settings& settings, std::string_view plan,
                            Row& row) {
  const Passes passes(kind, workload, settings, plan);
  const auto run = [&](auto pass) {
    return RunPass(row, std::bind_front(pass, &passes));
  };
  if (settings.times()) RETURN_IF_ERROR(run(&Passes::Time));
  if (settings.counts_heap()) RETURN_IF_ERROR(run(&Passes::CountHeap));
  return settings.profiles_heap() ? run(&Passes::FindSites) : absl::OkStatus();
}

absl::Status MeasureDecoding(const Workload& workload, Row& row) {
  return RunPass(row, [&](Row& timed) {
    ASSIGN_OR_RETURN(const Totals totals, Timed(timed, "load_seconds", [&] {
                       return DecodeOnly(workload);
                     }));
    AddCounts(totals, timed);
    timed.Set("peak_rss_bytes", PeakRssBytes());
    return absl::OkStatus();
  });
}

}  // namespace slimprof::bench
