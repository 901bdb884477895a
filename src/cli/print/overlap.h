// What `overlap` prints, in the words of llvm-profdata. `paths` are those of
// the base and of the test profile.
#ifndef SLIMPROF_CLI_PRINT_OVERLAP_H_
#define SLIMPROF_CLI_PRINT_OVERLAP_H_

#include <cstdint>
#include <string>
#include <vector>

#include "cli/framework/flags.h"
#include "cli/framework/printer.h"
#include "instr/ops/overlap.h"
#include "slimprof/compare.h"

namespace slimprof::internal::cli {

void PrintSampleOverlap(Printer& out, const Words& paths,
                        const Overlap& overlap,
                        std::vector<FunctionOverlap> functions);

void PrintRecordOverlap(Printer& out, const std::string& name, uint64_t hash,
                        const instr::InstrOverlap& overlap);
void PrintInstrOverlap(Printer& out, const Words& paths,
                       const instr::InstrOverlap& overlap);

}  // namespace slimprof::internal::cli

#endif  // SLIMPROF_CLI_PRINT_OVERLAP_H_
