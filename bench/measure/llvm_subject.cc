// The baseline: LLVM's SampleProfileReader, driven as its profile loader and
// llvm-profdata drive it. Where LLVM has two ways to ask, this takes the
// faster: it looks inlinees up in their map, without canonicalising the name
// again.
#include <fstream>
#include <span>
#include <system_error>
#include <utility>

#include "base/errors.h"
#include "file/compression/codec.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Function.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/IR/Module.h"
#include "llvm/ProfileData/SampleProfReader.h"
#include "llvm/ProfileData/SampleProfWriter.h"
#include "llvm/Support/ErrorHandling.h"
#include "llvm/Support/VirtualFileSystem.h"
#include "measure/child.h"
#include "measure/subject.h"

namespace slimprof::bench {
namespace {

namespace sp = llvm::sampleprof;
using Steps = std::span<const LookupPlan::Step>;

absl::Status ToStatus(const std::string& what, std::error_code error) {
  if (!error) return absl::OkStatus();
  return absl::InvalidArgumentError(what + ": " + error.message());
}

// LLVM calls a compressed file an unknown format.
absl::Status CannotOpen(const std::string& path, std::error_code error) {
  std::string start(internal::kCodecMagicBytes, '\0');
  std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  const auto codec = internal::CodecOfContent(start);
  if (!codec) return ToStatus(path, error);
  return absl::InvalidArgumentError(
      path + ": LLVM reads no file compressed with " +
      internal::CodecName(*codec) + "; unpack it first");
}

sp::LineLocation ToLlvm(LineLocation where) {
  return {where.line, where.discriminator};
}

sp::FunctionId ToLlvm(NameRef name) {
  if (name.has_text()) return sp::FunctionId(llvm::StringRef(name.text()));
  return sp::FunctionId(static_cast<uint64_t>(name.guid()));
}

template <WalkKind kKind>
class Walker {
 public:
  void AddFunction(const sp::FunctionSamples& function) {
    uint64_t key = 0;
    for (const auto& [name, at] : function.getContext().getContextFrames()) {
      key = Term<kKind>(Item::kFrame, key, Of(name), at.LineOffset,
                        at.Discriminator);
    }
    ++totals_.functions;
    totals_.digest += Term<kKind>(Item::kFunction, key,
                                  function.getHeadSamples(), Visit(function));
  }

  const Totals& totals() const { return totals_; }

 private:
  static uint64_t Of(sp::FunctionId name) {
    if (kKind == WalkKind::kSpell && name.isStringRef())
      return Spelled(name.stringRef());
    return kKind == WalkKind::kVisit ? 0 : name.getHashCode();
  }

  template <typename... Values>
  static uint64_t TermAt(Item item, sp::LineLocation at, Values... values) {
    return Term<kKind>(item, at.LineOffset, at.Discriminator, values...);
  }

  uint64_t Visit(const sp::FunctionSamples& node) {
    uint64_t sum = Term<kKind>(Item::kNode, Of(node.getFunction()),
                               node.getTotalSamples(), node.getFunctionHash(),
                               node.getContext().getAllAttributes());
    for (const auto& [at, record] : node.getBodySamples()) {
      ++totals_.records;
      sum += TermAt(Item::kRecord, at, record.getSamples());
      for (const auto& [name, count] : record.getCallTargets()) {
        ++totals_.call_targets;
        sum += TermAt(Item::kCallTarget, at, Of(name), count);
      }
    }
    for (const auto& [at, vtables] : node.getCallsiteTypeCounts()) {
      for (const auto& [name, count] : vtables) {
        sum += TermAt(Item::kVtable, at, Of(name), count);
      }
    }
    for (const auto& [at, inlinees] : node.getCallsiteSamples()) {
      for (const auto& inlinee : inlinees) {
        ++totals_.inlinees;
        sum += TermAt(Item::kInlinee, at, Visit(inlinee.second));
      }
    }
    return sum;
  }

  Totals totals_;
};

class ReaderSubject final : public Subject {
 public:
  // The reader learns which functions are wanted from a module.
  explicit ReaderSubject(const Workload& workload) : workload_(workload) {
    llvm::remove_bad_alloc_error_handler();
    llvm::install_bad_alloc_error_handler(
        [](void*, const char*, bool) { ExitOutOfMemory(); });
    if (!workload.functions) return;
    auto* type = llvm::FunctionType::get(llvm::Type::getVoidTy(context_),
                                         /*isVarArg=*/false);
    for (const std::string& name : *workload.functions) {
      llvm::cast<llvm::Function>(
          module_.getOrInsertFunction(name, type).getCallee())
          ->addFnAttr("sample-profile-suffix-elision-policy", "none");
      wanted_.insert(llvm::MD5Hash(name));
    }
  }

  absl::Status Load() override {
    for (const std::string& path : workload_.paths) {
      auto reader = sp::SampleProfileReader::create(
          path, context_, *files_, sp::FSDiscriminatorPass::PassLast);
      if (!reader) return CannotOpen(path, reader.getError());
      // A merged profile's names point into the readers, so all are kept.
      sp::SampleProfileReader& input =
          *readers_.emplace_back(std::move(*reader));
      if (workload_.functions) input.setModule(&module_);
      RETURN_IF_ERROR(ToStatus(path, input.read()));
      AddInput(input);
    }
    return absl::OkStatus();
  }

  absl::StatusOr<Answers> Lookup(const LookupPlan& plan,
                                 size_t count) const override {
    Answers answers;
    sp::SampleContextFrameVector context;
    plan.ForEach(count, [&](Steps frames, Steps inlinees, LineLocation where) {
      const sp::FunctionSamples* node = Find(ToKey(plan, frames, context));
      for (const LookupPlan::Step& step : inlinees) {
        if (node == nullptr) break;
        node = FindInlinee(*node, step.where, plan.NameOf(step));
      }
      if (node == nullptr) return answers.Add(std::nullopt);
      const auto samples = node->findSamplesAt(where.line, where.discriminator);
      answers.Add(samples ? std::optional(*samples) : std::nullopt);
    });
    return answers;
  }

  absl::StatusOr<Totals> Walk(WalkKind kind) const override {
    if (kind == WalkKind::kVisit) return WalkFunctions<WalkKind::kVisit>();
    if (kind == WalkKind::kSpell) return WalkFunctions<WalkKind::kSpell>();
    Totals totals = WalkFunctions<WalkKind::kDigest>();
    if (symbols_ == nullptr) return totals;
    std::string list;
    llvm::raw_string_ostream stream(list);
    RETURN_IF_ERROR(ToStatus("symbol list", symbols_->write(stream)));
    for (llvm::StringRef rest = list, symbol; !rest.empty();) {
      std::tie(symbol, rest) = rest.split('\0');
      totals.digest +=
          Term<WalkKind::kDigest>(Item::kSymbol, llvm::MD5Hash(symbol));
    }
    return totals;
  }

  absl::Status Edit(const LookupPlan& plan) override {
    sp::SampleContextFrameVector context;
    plan.ForEach(
        plan.size(), [&](Steps frames, Steps inlinees, LineLocation where) {
          const auto [entry, is_new] =
              profiles_->try_emplace(ToKey(plan, frames, context));
          sp::FunctionSamples* node = &entry->second;
          // A key only points at its frames.
          if (is_new)
            node->setContext(ToKey(plan, frames, keys_.emplace_back()));
          for (const LookupPlan::Step& step : inlinees) {
            const sp::FunctionId name = ToLlvm(plan.NameOf(step));
            node = &node->functionSamplesAt(ToLlvm(step.where))[name];
            node->setFunction(name);
          }
          node->addBodySamples(where.line, where.discriminator, 1);
        });
    return absl::OkStatus();
  }

  absl::StatusOr<std::string> Write(Format format) const override {
    llvm::SmallString<0> bytes;
    std::unique_ptr<llvm::raw_ostream> stream =
        std::make_unique<llvm::raw_svector_ostream>(bytes);
    auto writer = sp::SampleProfileWriter::create(
        stream, format == Format::kText ? sp::SPF_Text : sp::SPF_Ext_Binary);
    RETURN_IF_ERROR(ToStatus("writer", writer.getError()));
    if (format != Format::kText) {
      if (readers_.front()->useMD5()) (*writer)->setUseMD5();
      (*writer)->setProfileSymbolList(symbols_.get());
    }
    RETURN_IF_ERROR(ToStatus("writer", (*writer)->write(*profiles_)));
    return std::string(bytes);
  }

 private:
  void AddInput(sp::SampleProfileReader& input) {
    if (std::unique_ptr<sp::ProfileSymbolList> symbols =
            input.getProfileSymbolList()) {
      if (symbols_ == nullptr) {
        symbols_ = std::move(symbols);
      } else {
        symbols_->merge(*symbols);
      }
    }
    if (workload_.paths.size() == 1) {
      profiles_ = &input.getProfiles();
      return;
    }
    for (const auto& [hash, function] : input.getProfiles()) {
      merged_[function.getContext()].merge(function);
    }
  }

  sp::SampleContext ToKey(const LookupPlan& plan, Steps frames,
                          sp::SampleContextFrameVector& context) const {
    if (!readers_.front()->profileIsCS()) {
      return {ToLlvm(plan.NameOf(frames.front()))};
    }
    context.clear();
    for (const LookupPlan::Step& step : frames) {
      context.emplace_back(ToLlvm(plan.NameOf(step)), ToLlvm(step.where));
    }
    return {context};
  }

  const sp::FunctionSamples* Find(const sp::SampleContext& key) const {
    const auto entry = profiles_->find(key);
    return entry == profiles_->end() ? nullptr : &entry->second;
  }

  static const sp::FunctionSamples* FindInlinee(const sp::FunctionSamples& node,
                                                LineLocation where,
                                                NameRef callee) {
    const auto* inlinees = node.findFunctionSamplesMapAt(ToLlvm(where));
    if (inlinees == nullptr) return nullptr;
    const auto entry = inlinees->find(ToLlvm(callee));
    return entry == inlinees->end() ? nullptr : &entry->second;
  }

  // Whether a selective load would have taken this function or context.
  bool IsWanted(const sp::SampleContext& key) const {
    if (wanted_.contains(key.getFunction().getHashCode())) return true;
    sp::SampleContextFrameVector caller(key.getContextFrames());
    for (; !caller.empty(); caller.pop_back()) {
      caller.back().Location = {0, 0};
      if (wanted_.contains(caller.back().Func.getHashCode()) &&
          Find({caller}) != nullptr) {
        return true;
      }
    }
    return false;
  }

  template <WalkKind kKind>
  Totals WalkFunctions() const {
    const bool loaded_too_much =
        workload_.functions &&
        readers_.front()->getFormat() != sp::SPF_Ext_Binary;
    Walker<kKind> walker;
    for (const auto& [hash, function] : *profiles_) {
      if (loaded_too_much && !IsWanted(function.getContext())) continue;
      walker.AddFunction(function);
    }
    return walker.totals();
  }

  const Workload& workload_;
  llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> files_ =
      llvm::vfs::getRealFileSystem();
  llvm::LLVMContext context_;
  llvm::Module module_{"bench", context_};
  llvm::DenseSet<uint64_t> wanted_;

  std::vector<std::unique_ptr<sp::SampleProfileReader>> readers_;
  std::unique_ptr<sp::ProfileSymbolList> symbols_;
  std::list<sp::SampleContextFrameVector> keys_;
  sp::SampleProfileMap merged_;
  sp::SampleProfileMap* profiles_ = &merged_;
};

}  // namespace

SubjectKind LlvmSubject() {
  return {"llvm", std::nullopt, [](const Workload& workload) {
            return std::make_unique<ReaderSubject>(workload);
          }};
}

}  // namespace slimprof::bench
