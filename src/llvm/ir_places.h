// How names and places of LLVM's IR are spelled in a profile.
#ifndef SLIMPROF_LLVM_IR_PLACES_H_
#define SLIMPROF_LLVM_IR_PLACES_H_

#include <optional>
#include <string_view>
#include <vector>

#include "slimprof/llvm/module_profile.h"

namespace slimprof::internal {

std::string_view CanonicalNameOf(const llvm::Function& function,
                                 const ProfileFlags& flags);
// The name of the function, or inlinee, whose line this is.
std::string_view OwnerOf(const llvm::DILocation& location,
                         const ProfileFlags& flags);
std::string_view OwnerOf(const llvm::Function& function,
                         const ProfileFlags& flags);

// PlaceOf() knows nothing of moved locations.
LineLocation PlaceOf(const llvm::DILocation& location,
                     const ProfileFlags& flags);
std::optional<LineLocation> PlaceOf(const llvm::Instruction& instruction,
                                    const ProfileFlags& flags);

struct InlinedCall {
  const llvm::DILocation* site;
  std::string_view callee;
};

// Outermost first.
std::vector<InlinedCall> InlineStack(const llvm::Instruction& instruction,
                                     const ProfileFlags& flags);

// The callee of a call that is not to an intrinsic; empty if it is indirect.
// None for any other instruction.
std::optional<std::string_view> CalleeOf(const llvm::Instruction& instruction,
                                         const ProfileFlags& flags);

}  // namespace slimprof::internal

#endif  // SLIMPROF_LLVM_IR_PLACES_H_
