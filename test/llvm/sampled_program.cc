#include "llvm/sampled_program.h"

#include <map>

#include "absl/strings/str_cat.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PseudoProbe.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/ProfileData/SampleProf.h"
#include "llvm/Support/SourceMgr.h"
#include "support/checks.h"
#include "support/process.h"
#include "support/random_text.h"

namespace slimprof::test {
namespace {

namespace sp = llvm::sampleprof;

struct Samples {
  std::map<sp::LineLocation, std::string> lines;
  std::map<std::pair<sp::LineLocation, std::string>, Samples> inlinees;
};

class ProfileMaker {
 public:
  ProfileMaker(const llvm::Module& module, const ProfileKind& kind)
      : kind_(kind) {
    sp::FunctionSamples::ProfileIsProbeBased = kind.probes;
    if (!kind.probes) return;
    for (const llvm::MDNode* entry :
         module.getNamedMetadata(llvm::PseudoProbeDescMetadataName)
             ->operands()) {
      checksums_[llvm::cast<llvm::MDString>(entry->getOperand(2))
                     ->getString()
                     .str()] =
          llvm::mdconst::extract<llvm::ConstantInt>(entry->getOperand(1))
              ->getZExtValue();
    }
  }

  std::string Print(const llvm::Function& function,
                    const std::string& callers) {
    Samples root;
    for (const llvm::Instruction& instruction : llvm::instructions(function))
      Add(instruction, root);
    return Print(root, callers, function.getName().str());
  }

 private:
  Samples& Descend(const llvm::DILocation* location, Samples& root) const {
    if (location == nullptr || location->getInlinedAt() == nullptr) return root;
    const llvm::DILocation* site = location->getInlinedAt();
    return Descend(site, root)
        .inlinees[{sp::FunctionSamples::getCallSiteIdentifier(
                       site, kind_.flow_sensitive),
                   location->getSubprogramLinkageName().str()}];
  }

  void Add(const llvm::Instruction& instruction, Samples& root) {
    const llvm::DILocation* location = instruction.getDebugLoc();
    const auto probe = llvm::extractProbe(instruction);
    if (kind_.probes ? !probe : location == nullptr || location->getLine() == 0)
      return;
    const sp::LineLocation where =
        kind_.probes ? sp::LineLocation(probe->Id, probe->Discriminator)
                     : sp::FunctionSamples::getCallSiteIdentifier(
                           location, kind_.flow_sensitive);
    Samples& node = Descend(location, root);
    const bool calls = llvm::isa<llvm::CallBase>(instruction) &&
                       !llvm::isa<llvm::IntrinsicInst>(instruction);
    if (!calls && dice_.OneIn(8)) return;
    std::string& line =
        node.lines.try_emplace(where, absl::StrCat(dice_.Below(5000)))
            .first->second;
    if (!calls || line.find(' ') != std::string::npos) return;
    const llvm::Function* callee =
        llvm::cast<llvm::CallBase>(instruction).getCalledFunction();
    absl::StrAppend(&line, " ",
                    callee != nullptr ? callee->getName().str()
                                      : "cold:3 tie_b:700 tie_a:700 hot",
                    ":", 1000 + dice_.Below(3000));
    // The profiled program had inlined this call.
    if (callee != nullptr && callee->getName() == "_Z4oncei" &&
        !kind_.contexts && !kind_.probes)
      node.inlinees[{where, "_Z4oncei"}].lines[{1, 0}] = "9";
  }

  std::string Body(const Samples& node, const std::string& name,
                   const std::string& indent) {
    std::string text;
    for (const auto& [where, line] : node.lines)
      absl::StrAppend(&text, indent, where.LineOffset, ".", where.Discriminator,
                      ": ", line, "\n");
    for (const auto& [call, inlinee] : node.inlinees) {
      if (kind_.contexts) break;
      absl::StrAppend(&text, indent, call.first.LineOffset, ".",
                      call.first.Discriminator, ": ", call.second, ":",
                      dice_.Below(8000), "\n");
      text += Body(inlinee, call.second, indent + " ");
    }
    if (kind_.probes)
      absl::StrAppend(&text, indent, "!CFGChecksum: ", checksums_.at(name),
                      "\n");
    return text;
  }

  std::string Print(const Samples& node, const std::string& callers,
                    const std::string& name) {
    std::string text =
        absl::StrCat(kind_.contexts ? "[" + callers + name + "]" : name, ":",
                     20000 + dice_.Below(100), ":");
    absl::StrAppend(&text, 1 + dice_.Below(100), "\n");
    text += Body(node, name, " ");
    for (const auto& [call, inlinee] : node.inlinees) {
      if (kind_.contexts)
        text += Print(inlinee,
                      absl::StrCat(callers, name, ":", call.first.LineOffset,
                                   ".", call.first.Discriminator, " @ "),
                      call.second);
    }
    return text;
  }

  const ProfileKind& kind_;
  std::map<std::string, uint64_t> checksums_;
  Dice dice_{1};
};

}  // namespace

// Callers come after their callees.
const char* const kProgram = R"(int outside(int);
int once(int);
static int leaf(int x) {
  if (x & 1) return outside(x) * 3;
  return x / 7;
}
[[gnu::noinline]] static int work(int x, int (*through)(int)) {
  if (x > 9) x = through(x);
  return leaf(x) + outside(x);
}
int area(int side) {
  int sum = 0;
  for (int i = 0; i < side; ++i) sum += leaf(i);
  return sum;
}
int total(int* sides, int count, int (*through)(int)) {
  int sum = once(count);
  for (int i = 0; i < count; ++i)
    sum += area(sides[i]);
  if (sum > 1000)
    sum = work(sum, through);
  return sum;
}
)";

std::unique_ptr<llvm::Module> Compile(const TempDir& dir,
                                      llvm::LLVMContext& context,
                                      const std::string& source,
                                      std::vector<std::string> flags) {
  flags.insert(flags.begin(),
               {"clang++-22", "-O2", "-fno-unroll-loops", "-g", "-S",
                "-emit-llvm", "-xc++", "-", "-o", dir.Path("in.ll")});
  const ProgramResult clang = RunProgram(flags, source);
  EXPECT_EQ(clang.status, 0) << clang.err;
  llvm::SMDiagnostic error;
  return llvm::parseIRFile(dir.Path("in.ll"), error, context);
}

void AddFlowDiscriminators(llvm::Module& module) {
  for (llvm::Function& function : module) {
    for (unsigned next = 0;
         llvm::Instruction& instruction : llvm::instructions(function)) {
      if (const llvm::DILocation* location = instruction.getDebugLoc())
        instruction.setDebugLoc(location->cloneWithDiscriminator(
            location->getDiscriminator() | (next++ % 3) << 14U));
    }
  }
}

std::string MakeProfile(const llvm::Module& module, const ProfileKind& kind) {
  ProfileMaker maker(module, kind);
  std::string text;
  for (bool with_base = true; const llvm::Function& function : module) {
    if (function.isDeclaration()) continue;
    if (!kind.contexts || std::exchange(with_base, false))
      text += maker.Print(function, "");
    if (!kind.contexts) continue;
    for (const char* callers : {"main:3 @ ", "other:1 @ "})
      text += maker.Print(function, callers);
  }
  return text + (kind.contexts ? "[main]" : "main") + ":90000:1\n 1: 90000\n" +
         (kind.probes ? " !CFGChecksum: 1\n" : "");
}

}  // namespace slimprof::test
