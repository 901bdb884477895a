// Measures and scales records, for fractional weights and normalising.
#ifndef SLIMPROF_INSTR_OPS_SCALE_H_
#define SLIMPROF_INSTR_OPS_SCALE_H_

#include "file/factor.h"
#include "file/fixed_point.h"
#include "instr/store/records.h"

namespace slimprof::internal::instr {

// The samples of the result are the sum of the counters, without pseudo counts.
InputSize SizeOf(const RecordTable& table);

// Multiplies the counters, except pseudo counts, and the counts of values.
void Scale(RecordTable& table, Factor factor, bool& saturated);

}  // namespace slimprof::internal::instr

#endif  // SLIMPROF_INSTR_OPS_SCALE_H_
