// What `info` prints, as a table or as JSON.
#ifndef SLIMPROF_CLI_PRINT_INFO_H_
#define SLIMPROF_CLI_PRINT_INFO_H_

#include <string>

#include "analysis/census.h"
#include "cli/framework/printer.h"
#include "trace/trace.h"

namespace slimprof::internal::cli {

struct SampleInfo {
  FileInfo file = {};
  ProfileFlags flags = {};
  Census census = {};
  size_t symbols = 0;
  Summary summary = {};
};

void PrintInfo(Printer& out, bool json, const std::string& path,
               const SampleInfo& info);
void PrintInfo(Printer& out, bool json, const std::string& path,
               const instr::InstrFile& file,
               const analysis::InstrCensus& census);
void PrintInfo(Printer& out, bool json, const std::string& path,
               const trace::TraceStats& stats);

}  // namespace slimprof::internal::cli

#endif  // SLIMPROF_CLI_PRINT_INFO_H_
