// Planning the lookups, timing, counting the heap and profiling it each get a
// fresh process. So no pass warms or fragments the memory of another, hooks
// never slow a clock, and the peak RSS is that of one load.
#include <gperftools/heap-profiler.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <numeric>
#include <system_error>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "base/errors.h"
#include "base/strings.h"
#include "common/command_line.h"
#include "measure/child.h"
#include "measure/heap_meter.h"
#include "measure/read_benchmark.h"

namespace slimprof::bench {
namespace {

using Report = nlohmann::ordered_json;

constexpr const char* kDecodeOnly = "decode";

struct Flags {
  std::string backend;
  std::string functions_from;
  std::string heap_profile;
  std::string measure = "all";
  uint64_t threads = 1;
  uint64_t lookups = 1000000;
  bool json = false;
  bool merge = false;
};

// Stores in `seconds` how long `work` took, and returns its result.
template <typename Work>
auto Timed(Report& seconds, Work work) {
  const auto start = std::chrono::steady_clock::now();
  auto result = work();
  const auto end = std::chrono::steady_clock::now();
  seconds = std::chrono::duration<double>(end - start).count();
  return result;
}

// A string, since many JSON readers round large integers.
std::string Hex(uint64_t digest) { return absl::StrFormat("%016x", digest); }

void AddCounts(const Totals& totals, Report& report) {
  report["functions"] = totals.functions;
  report["inlinees"] = totals.inlinees;
  report["records"] = totals.records;
  report["call_targets"] = totals.call_targets;
}

// Copies the last dump in `directory` to the first PREFIX.NNNN.heap that is
// free, and returns that path.
absl::StatusOr<std::string> KeepLastDump(const std::string& directory,
                                         const std::string& prefix) {
  std::error_code error;
  std::filesystem::path last;
  for (const auto& dump :
       std::filesystem::directory_iterator(directory, error)) {
    last = std::max(last, dump.path());
  }
  // The profiler reports no failure.
  if (last.empty())
    return absl::UnavailableError(prefix + ": cannot write a heap profile");
  for (int number = 1;; ++number) {
    std::string path = absl::StrFormat("%s.%04d.heap", prefix, number);
    if (exists(std::filesystem::symlink_status(path, error))) continue;
    if (std::filesystem::copy_file(last, path, error)) return path;
    if (error != std::errc::file_exists)
      return absl::ErrnoToStatus(error.value(), path);
  }
}

// The passes over one subject. Each runs in a child, and adds to the report.
class Passes {
 public:
  Passes(const SubjectKind& kind, const Workload& workload, const Flags& flags,
         std::string_view plan)
      : kind_(kind), workload_(workload), flags_(flags), plan_(plan) {}

  absl::Status Time(Report& report) const {
    Subject& subject = NewSubject();
    RETURN_IF_ERROR(
        Timed(report["load_seconds"], [&] { return subject.Load(); }));
    // Only now, so that the plan adds to the RSS of the profile at rest and not
    // to the peak of loading it.
    const LookupPlan plan = PageInPlan();
    ASSIGN_OR_RETURN(const Answers answers,
                     Timed(report["lookup_seconds"], [&] {
                       return subject.Lookup(plan, flags_.lookups);
                     }));
    report["lookup_hits"] = answers.hits;
    report["lookup_digest"] = Hex(answers.digest);
    RETURN_IF_ERROR(Timed(report["walk_seconds"], [&] {
      return subject.Walk(WalkKind::kVisit).status();
    }));
    ASSIGN_OR_RETURN(const Totals totals, Timed(report["digest_seconds"], [&] {
                       return subject.Walk(WalkKind::kDigest);
                     }));
    AddCounts(totals, report);
    report["digest"] = Hex(totals.digest);
    report["peak_rss_bytes"] = PeakRssBytes();
    return absl::OkStatus();
  }

  absl::Status CountHeap(Report& report) const {
    Subject& subject = NewSubject();
    HeapFigures heap;
    {
      const HeapMeter meter;
      RETURN_IF_ERROR(LoadAndLookUp(subject));
      heap = meter.Read();
    }
    report["heap_bytes"] = heap.bytes;
    report["peak_heap_bytes"] = heap.peak_bytes;
    report["allocations"] = heap.allocations;
    report["mapped_bytes"] = MappedBytes(workload_.paths);
    if (const std::optional<MemoryUsage> usage = subject.Breakdown()) {
      report["names_bytes"] = usage->names;
      report["contexts_bytes"] = usage->contexts;
      report["nodes_bytes"] = usage->nodes;
      report["records_bytes"] = usage->records;
      report["index_bytes"] = usage->index;
      report["slack_bytes"] = usage->slack;
    }
    if (report.contains("digest")) return absl::OkStatus();
    ASSIGN_OR_RETURN(const Totals totals, subject.Walk(WalkKind::kDigest));
    AddCounts(totals, report);
    report["digest"] = Hex(totals.digest);
    return absl::OkStatus();
  }

  absl::Status ProfileHeap(Report& report) const {
    Subject& subject = NewSubject();
    const std::string prefix = flags_.heap_profile + "." + kind_.name;
    // The profiler also dumps as the heap grows, and overwrites what it finds,
    // so it gets a directory of its own.
    std::string directory = prefix + ".XXXXXX";
    if (mkdtemp(directory.data()) == nullptr) {
      return absl::ErrnoToStatus(errno,
                                 prefix + ": cannot write a heap profile");
    }
    const absl::Cleanup remove_directory = [&] {
      std::error_code ignored;
      std::filesystem::remove_all(directory, ignored);
    };
    HeapProfilerStart((directory + "/dump").c_str());
    RETURN_IF_ERROR(LoadAndLookUp(subject));
    HeapProfilerDump("after the lookups");
    HeapProfilerStop();
    ASSIGN_OR_RETURN(report["heap_profile"], KeepLastDump(directory, prefix));
    return absl::OkStatus();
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
  const Flags& flags_;
  std::string_view plan_;
};

absl::Status RunPass(Report& report,
                     absl::FunctionRef<absl::Status(Report&)> pass) {
  ASSIGN_OR_RETURN(const internal::InputPtr result,
                   RunInChild([&]() -> absl::StatusOr<std::string> {
                     RETURN_IF_ERROR(pass(report));
                     return report.dump(-1, ' ', false,
                                        Report::error_handler_t::replace);
                   }));
  report = Report::parse(result->bytes());
  return absl::OkStatus();
}

absl::Status Measure(const Passes& passes, const Flags& flags, Report& report) {
  const auto run = [&](auto pass) {
    return RunPass(report, std::bind_front(pass, &passes));
  };
  if (flags.measure != "heap") RETURN_IF_ERROR(run(&Passes::Time));
  if (flags.measure != "time") RETURN_IF_ERROR(run(&Passes::CountHeap));
  if (!flags.heap_profile.empty()) RETURN_IF_ERROR(run(&Passes::ProfileHeap));
  return absl::OkStatus();
}

absl::Status TimeDecoding(const Workload& workload, Report& report) {
  ASSIGN_OR_RETURN(const Totals totals, Timed(report["load_seconds"], [&] {
                     return DecodeOnly(workload);
                   }));
  AddCounts(totals, report);
  report["peak_rss_bytes"] = PeakRssBytes();
  return absl::OkStatus();
}

struct Column {
  const char* title;
  const char* key;
  double scale;
  int decimals;
};

constexpr std::array<Column, 8> kColumns = {{
    {"load ms", "load_seconds", 1e3, 1},
    {"lookups ms", "lookup_seconds", 1e3, 1},
    {"walk ms", "walk_seconds", 1e3, 1},
    {"heap MB", "heap_bytes", 1e-6, 2},
    {"mapped MB", "mapped_bytes", 1e-6, 2},
    {"peak heap", "peak_heap_bytes", 1e-6, 2},
    {"peak RSS", "peak_rss_bytes", 1e-6, 1},
    {"allocations", "allocations", 1, 0},
}};

void PrintHeading(const Report& report) {
  const auto count = [&](const char* key) {
    return report[key].get<uint64_t>();
  };
  absl::PrintF(
      "%d bytes: %d functions, %d inlinees, %d records, %d call targets\n\n",
      count("file_bytes"), count("functions"), count("inlinees"),
      count("records"), count("call_targets"));
  absl::PrintF("%-9s", "backend");
  for (const Column& column : kColumns) absl::PrintF(" %11s", column.title);
  absl::PrintF("  digest\n");
}

void Print(const Report& report, const Flags& flags, bool first) {
  if (flags.json) {
    absl::PrintF("%s\n", report.dump());
    return;
  }
  if (first) PrintHeading(report);
  absl::PrintF("%-9s", report["backend"].get<std::string>());
  for (const Column& column : kColumns) {
    if (report.contains(column.key)) {
      absl::PrintF(" %11.*f", column.decimals,
                   report[column.key].get<double>() * column.scale);
    } else {
      absl::PrintF(" %11s", "-");
    }
  }
  absl::PrintF("  %s\n", report.value("digest", "-"));
}

absl::Status CheckFlags(const Flags& flags, size_t profiles) {
  const auto invalid = absl::InvalidArgumentError;
  if (profiles == 0) return invalid("no profile given; see --help");
  if (profiles > 1 && !flags.merge) {
    return invalid("give one profile, or --merge to add several together");
  }
  if (flags.merge && !flags.functions_from.empty()) {
    return invalid("--merge and --functions-from exclude each other");
  }
  if (flags.threads < 1 || flags.threads > 1024) {
    return invalid("--threads must be from 1 to 1024");
  }
  if (flags.measure != "all" && flags.measure != "time" &&
      flags.measure != "heap") {
    return invalid("--measure must be all, time or heap");
  }
  return absl::OkStatus();
}

// Every pass opens the files again, so a pipe will not do.
absl::StatusOr<uint64_t> FileBytes(std::span<const std::string> paths) {
  uint64_t bytes = 0;
  for (const std::string& path : paths) {
    std::error_code error;
    bytes += std::filesystem::file_size(path, error);
    if (error) {
      return absl::InvalidArgumentError(absl::StrCat(
          path, ": needs to be a regular file: ", error.message()));
    }
  }
  return bytes;
}

absl::StatusOr<std::span<const SubjectKind>> Choose(
    std::span<const SubjectKind> kinds, const std::string& name) {
  if (name == "all") return kinds;
  std::string known;
  for (const SubjectKind& kind : kinds) {
    if (kind.name == name) return std::span(&kind, 1);
    absl::StrAppend(&known, kind.name, ", ");
  }
  return absl::InvalidArgumentError(
      absl::StrCat("unknown backend ", internal::Quote(name), "; there are ",
                   known, "all and ", kDecodeOnly));
}

absl::Status Run(std::span<const SubjectKind> kinds, const Flags& flags,
                 Workload workload) {
  RETURN_IF_ERROR(CheckFlags(flags, workload.paths.size()));
  ASSIGN_OR_RETURN(const uint64_t file_bytes, FileBytes(workload.paths));
  workload.threads = static_cast<int>(flags.threads);
  if (!flags.functions_from.empty()) {
    ASSIGN_OR_RETURN(workload.functions,
                     ReadFunctionList(flags.functions_from));
  }
  Report report = {{"backend", flags.backend}, {"file_bytes", file_bytes}};
  if (flags.backend == kDecodeOnly) {
    RETURN_IF_ERROR(RunPass(report, std::bind_front(TimeDecoding, workload)));
    Print(report, flags, /*first=*/true);
    return absl::OkStatus();
  }

  ASSIGN_OR_RETURN(kinds, Choose(kinds, flags.backend));
  ASSIGN_OR_RETURN(const internal::InputPtr plan, RunInChild([&] {
                     return LookupPlan::Make(workload, LookupMix::kCompiler,
                                             flags.lookups);
                   }));
  for (const SubjectKind& kind : kinds) {
    Report next = {{"backend", kind.name}, {"file_bytes", file_bytes}};
    RETURN_IF_ERROR(
        Measure(Passes(kind, workload, flags, plan->bytes()), flags, next));
    Print(next, flags, &kind == &kinds.front());
    for (const char* key : {"digest", "lookup_digest"}) {
      if (report.contains(key) && report[key] != next[key]) {
        return absl::InternalError(
            absl::StrCat(kind.name, " has another ", key, " than the others"));
      }
    }
    report = std::move(next);
  }
  return absl::OkStatus();
}

}  // namespace

int ReadBenchmarkMain(int argc, char** argv, std::span<const SubjectKind> kinds,
                      const char* default_kind) {
  Flags flags = {.backend = default_kind};
  internal::cli::Flags options;
  options.Add("backend=NAME", &flags.backend,
              "a backend, all, or decode to store nothing");
  options.Add("functions-from=FILE", &flags.functions_from,
              "load only these functions, one name a line");
  options.Add("threads=N", &flags.threads, "threads for loading (1)");
  options.Add("heap-profile=PREFIX", &flags.heap_profile,
              "write PREFIX.BACKEND.NNNN.heap for pprof");
  options.Add("json", &flags.json, "print one JSON object for each backend");
  options.Add("merge", &flags.merge, "load the sum of several profiles");
  options.Add("measure=WHAT", &flags.measure, "time, heap or all (all)");
  options.Add("lookups=N", &flags.lookups,
              "how many lookups to make (1000000)");
  const std::string usage = absl::StrCat(
      "Usage: ", std::filesystem::path(argv[0]).filename().string(),
      " [OPTION]... PROFILE\n"
      "Loads, queries and walks a profile, and prints the time and memory.");
  const std::vector<std::string> paths =
      ParseCommandLine(argc, argv, usage.c_str(), options);
  return ExitCode(Run(kinds, flags, {paths}));
}

}  // namespace slimprof::bench
