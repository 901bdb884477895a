#include "read/main.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <optional>
#include <set>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "base/errors.h"
#include "common/command_line.h"
#include "common/parse_json.h"
#include "heap/allocation_hooks.h"
#include "measure/child.h"
#include "read/passes.h"
#include "read/table.h"
#include "report/report.h"
#include "slimprof/bench/bench_read.h"

namespace slimprof::bench {
namespace {

namespace fs = std::filesystem;
using internal::InvalidArgument;

constexpr const char* kAll = "all";
constexpr const char* kDecodeOnly = "decode";
constexpr const char* kLlvm = "llvm";
constexpr const char* kLlvmModel = "llvm22";

// Beside this program, or else on the PATH. Empty if there is none.
std::string FindLlvmProgram() {
  std::error_code error;
  std::vector<std::string> folders = absl::StrSplit(
      absl::NullSafeStringView(std::getenv("PATH")), ':', absl::SkipEmpty());
  folders.insert(folders.begin(),
                 fs::read_symlink("/proc/self/exe", error).parent_path());
  for (const std::string& folder : folders) {
    std::string path = folder + "/bench_read_llvm";
    if (access(path.c_str(), X_OK) == 0) return path;
  }
  return "";
}

// Every pass opens the files again, so a pipe will not do.
absl::StatusOr<uint64_t> FileBytes(std::span<const std::string> paths) {
  uint64_t bytes = 0;
  for (const std::string& path : paths) {
    std::error_code error;
    bytes += fs::file_size(path, error);
    if (error)
      return InvalidArgument(internal::PrintablePath(path),
                             ": needs to be a regular file: ", error.message());
  }
  return bytes;
}

class Run {
 public:
  Run(std::vector<SubjectKind> kinds, std::string default_kind,
      Settings settings)
      : kinds_(std::move(kinds)),
        default_kind_(std::move(default_kind)),
        settings_(std::move(settings)) {}

  absl::Status Start() {
    RETURN_IF_ERROR(CheckNames());
    if (settings_.list_backends) {
      for (const SubjectKind& kind : kinds_) absl::PrintF("%s\n", kind.name);
      return absl::OkStatus();
    }
    RETURN_IF_ERROR(CheckSettings(settings_));
    RETURN_IF_ERROR(OpenFiles());
    ASSIGN_OR_RETURN(const std::vector<std::string> names, Choose());
    NoteLeftOut(names);
    for (const std::string& name : names) RETURN_IF_ERROR(AddRow(name));
    if (!settings_.json) PrintTables(rows_);
    CompareDigests();
    if (report_ != nullptr) RETURN_IF_ERROR(Report());
    return Conclude();
  }

 private:
  const SubjectKind* Find(std::string_view name) const {
    const auto kind = std::ranges::find(kinds_, name, &SubjectKind::name);
    return kind == kinds_.end() ? nullptr : &*kind;
  }

  // A name goes into flags and into the names of files.
  absl::Status CheckNames() const {
    for (const SubjectKind& kind : kinds_) {
      const std::string& name = kind.name;
      if (Find(name) != &kind || name == kAll || name == kDecodeOnly ||
          (name == kLlvm && kind.backend))
        return InvalidArgument("the backend name ", internal::Quote(name),
                               " is taken");
      if (name.empty() || name.find_first_of(",/") != std::string::npos ||
          internal::Printable(name) != name)
        return InvalidArgument(
            "the backend name ", internal::Quote(name),
            " must be plain text without a comma or a slash");
    }
    return absl::OkStatus();
  }

  absl::StatusOr<std::vector<std::string>> Choose() {
    if (Find(kLlvm) == nullptr) llvm_program_ = FindLlvmProgram();
    std::vector<std::string> known;
    known.reserve(kinds_.size() + 1);
    for (const SubjectKind& kind : kinds_) known.push_back(kind.name);
    if (!llvm_program_.empty()) known.emplace_back(kLlvm);
    std::vector<std::string> names;
    // bench_read_llvm can measure only its own row of any baseline.
    if (!settings_.backends && default_kind_ != kLlvm) {
      ASSIGN_OR_RETURN(names, BackendsToGate(known));
      if (!names.empty()) return names;
    }
    const std::string list = settings_.backends.value_or(default_kind_);
    for (const absl::string_view word : absl::StrSplit(list, ',')) {
      const std::string name(word);
      if (name != kAll && name != kDecodeOnly &&
          std::ranges::count(known, name) == 0) {
        return InvalidArgument("unknown backend ", internal::Quote(name),
                               "; there are ", absl::StrJoin(known, ", "),
                               ", all and ", kDecodeOnly);
      }
      named_.insert(name);
      for (const std::string& each : name == kAll ? known : std::vector{name}) {
        if (std::ranges::count(names, each) == 0) names.push_back(each);
      }
    }
    return names;
  }

  std::vector<std::string> BackendsOfBaseline() const {
    return baseline_ ? baseline_->Backends(file_bytes_)
                     : std::vector<std::string>();
  }

  // LLVM's row is not among them: see Counts().
  absl::StatusOr<std::vector<std::string>> BackendsToGate(
      const std::vector<std::string>& known) const {
    std::vector<std::string> names = BackendsOfBaseline();
    std::erase(names, kLlvm);
    for (const std::string& name : names) {
      if (std::ranges::count(known, name) != 0) continue;
      return InvalidArgument(
          internal::PrintablePath(settings_.baseline), ": it has the backend ",
          internal::Quote(name),
          ", which this program lacks; choose the others with --backend");
    }
    return names;
  }

  void NoteLeftOut(const std::vector<std::string>& measured) const {
    std::vector<std::string> names = BackendsOfBaseline();
    for (const std::string& name : measured) std::erase(names, name);
    if (names.empty()) return;
    absl::FPrintF(stderr, "note: %s also has %s, which this run leaves out\n",
                  internal::PrintablePath(settings_.baseline),
                  internal::Printable(absl::StrJoin(names, ", ")));
  }

  // So that a mistake costs no time.
  absl::Status OpenFiles() {
    ASSIGN_OR_RETURN(file_bytes_, FileBytes(settings_.paths));
    workload_ = {.paths = settings_.paths,
                 .threads = static_cast<int>(settings_.threads)};
    if (!settings_.functions_from.empty()) {
      ASSIGN_OR_RETURN(workload_.functions,
                       ReadFunctionList(settings_.functions_from));
    }
    if (!settings_.baseline.empty()) {
      ASSIGN_OR_RETURN(baseline_, Baseline::Read(settings_.baseline));
    }
    if (!settings_.report.empty()) {
      ASSIGN_OR_RETURN(report_, OpenOutput(settings_.report));
    }
    return absl::OkStatus();
  }

  absl::Status AddRow(const std::string& name) {
    const Row start = {{"backend", name},
                       {"file_bytes", file_bytes_},
                       {"threads", settings_.threads},
                       {"lookups", settings_.lookups},
                       {"allocator", AllocatorName()}};
    Row row = start;
    absl::Status status;
    if (name == kDecodeOnly) {
      status = MeasureDecoding(workload_, row);
    } else if (const SubjectKind* kind = Find(name)) {
      if (plan_ == nullptr) {
        ASSIGN_OR_RETURN(plan_, RunInChild([&] {
                           return LookupPlan::Make(workload_,
                                                   LookupMix::kCompiler,
                                                   settings_.lookups);
                         }));
      }
      status = MeasureSubject(*kind, workload_, settings_, plan_->bytes(), row);
    } else {
      status = AskLlvm(row);
    }
    if (!status.ok()) {
      if (!absl::IsResourceExhausted(status) && !absl::IsAborted(status))
        return status;
      row = start;
      row.Set("error", std::string(status.message()));
      if (absl::IsAborted(status) && Counts(row))
        failures_.push_back(internal::WithPrefix(name, status));
    }
    if (!settings_.functions_from.empty() && row.Get("functions") == 0 &&
        name != kDecodeOnly)
      return InvalidArgument(internal::PrintablePath(settings_.functions_from),
                             ": the profile has none of these functions");
    rows_.push_back(row);
    if (!settings_.report.empty()) row.Erase("stacks");
    if (settings_.json) absl::PrintF("%s\n", row.DumpOnOneLine());
    return absl::OkStatus();
  }

  absl::Status AskLlvm(Row& row) const {
    std::vector<std::string> command = ArgumentsForRow(settings_);
    command.insert(command.begin(), llvm_program_);
    ASSIGN_OR_RETURN(const std::string output, OutputOf(std::move(command)));
    std::string cause;
    for (const absl::string_view line :
         absl::StrSplit(output, '\n', absl::SkipEmpty())) {
      Row found = ParseJson(internal::ToStd(line));
      if (found.is_object()) {
        row = std::move(found);
        return absl::OkStatus();
      }
      if (cause.empty())
        cause = std::string(absl::StripPrefix(line, "error: "));
    }
    return absl::AbortedError("failed: " + internal::PrintablePath(cause));
  }

  // Whether the row can fail the run. LLVM's is only for comparison unless it
  // was asked for by name: a baseline may be from a machine without it, and it
  // cannot read every file.
  bool Counts(const Row& row) const {
    return row.Get("backend") != kLlvm || named_.contains(kLlvm);
  }

  // A baseline of `all` may be from a release that had no llvm22.
  bool IsGated(const Row& row) const {
    if (!baseline_ || !Counts(row)) return false;
    return row.Get("backend") != kLlvmModel || named_.contains(kLlvmModel) ||
           std::ranges::count(BackendsOfBaseline(), kLlvmModel) != 0;
  }

  // The majority is taken to be right.
  void CompareDigests() {
    const auto digests = [](const Row& row) {
      return row.Get("digest").text() + row.Get("lookup_digest").text();
    };
    const Row& usual =
        *std::ranges::max_element(rows_, {}, [&](const Row& row) {
          return row.Has("digest")
                     ? std::ranges::count(rows_, digests(row), digests)
                     : 0;
        });
    for (const Row& row : rows_) {
      if (!row.Has("digest") || digests(row) == digests(usual)) continue;
      const std::string message =
          internal::Cat(row.Get("backend").text(), " has another digest than ",
                        usual.Get("backend").text());
      if (Counts(row)) {
        failures_.push_back(absl::InternalError(message));
      } else {
        absl::FPrintF(stderr, "warning: %s\n", message);
      }
    }
  }

  absl::Status Report() const {
    const auto is_gated = [this](const Row& row) { return IsGated(row); };
    return WriteReport({.rows = rows_,
                        .kinds = kinds_,
                        .workload = workload_,
                        .settings = settings_,
                        .failures = failures_,
                        .baseline = baseline_ ? &*baseline_ : nullptr,
                        .is_gated = is_gated},
                       *report_);
  }

  absl::Status Conclude() {
    for (const Row& row : rows_) {
      if (IsGated(row))
        failures_.push_back(baseline_->Check(row, settings_.tolerance_percent));
    }
    std::erase(failures_, absl::OkStatus());
    if (failures_.empty() && std::ranges::all_of(rows_, [](const Row& row) {
          return row.Has("error");
        }))
      return internal::ResourceExhausted("no backend could be measured");
    std::fflush(stdout);
    if (failures_.empty()) {
      if (baseline_)
        absl::FPrintF(stderr, "Nothing grew by over %g%% since %s.\n",
                      settings_.tolerance_percent,
                      internal::PrintablePath(settings_.baseline));
      return absl::OkStatus();
    }
    for (const absl::Status& failure :
         std::span(failures_).first(failures_.size() - 1))
      ExitCode(failure);
    return failures_.back();
  }

  std::vector<SubjectKind> kinds_;
  std::string default_kind_;
  Settings settings_;
  std::string llvm_program_;
  std::set<std::string> named_;  // The words of --backend.
  Workload workload_;
  uint64_t file_bytes_ = 0;
  std::optional<Baseline> baseline_;
  std::unique_ptr<Output> report_;
  internal::InputPtr plan_;
  std::vector<Row> rows_;
  std::vector<absl::Status> failures_;
};

}  // namespace

int BenchReadMain(int argc, char** argv, std::vector<SubjectKind> kinds,
                  const std::string& default_kind) {
  return ExitCode(
      Run(std::move(kinds), default_kind, ParseSettings(argc, argv)).Start());
}

int BenchReadMain(int argc, char** argv, absl::Span<const Backend> backends) {
  std::vector<Backend> all(AllBackends().begin(), AllBackends().end());
  all.insert(all.end(), backends.begin(), backends.end());
  return BenchReadMain(
      argc, argv, BackendSubjects(all),
      backends.empty() ? "arena" : std::string(backends.front().name()));
}

}  // namespace slimprof::bench
