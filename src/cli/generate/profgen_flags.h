#ifndef SLIMPROF_CLI_GENERATE_PROFGEN_FLAGS_H_
#define SLIMPROF_CLI_GENERATE_PROFGEN_FLAGS_H_

#include "cli/framework/flags.h"
#include "generate/settings.h"

namespace slimprof::internal::cli {

// The flags of llvm-profgen that shape a profile, under their names there.
void DefineBinaryFlags(Flags& flags, generate::Settings& settings);
void DefineContextFlags(Flags& flags, generate::Settings& settings);

}  // namespace slimprof::internal::cli

#endif  // SLIMPROF_CLI_GENERATE_PROFGEN_FLAGS_H_
