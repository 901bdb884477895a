// A function as `show` prints it.

#ifndef SLIMPROF_CLI_SAMPLES_FUNCTION_PRINTERS_H_
#define SLIMPROF_CLI_SAMPLES_FUNCTION_PRINTERS_H_

#include <string>

#include "cli/framework/printer.h"
#include "slimprof/function_samples.h"

namespace slimprof::cli {

// The name, or the context without brackets.
std::string KeyOf(FunctionSamples function);

void PrintFunction(Printer& out, FunctionSamples function);

// An element of a top-level array, without a final newline.
void PrintFunctionJson(Printer& out, FunctionSamples function);

}  // namespace slimprof::cli

#endif  // SLIMPROF_CLI_SAMPLES_FUNCTION_PRINTERS_H_
