// What a FixedPoint needs to know of records, and to do to them.
#ifndef SLIMPROF_INSTR_OPS_SCALE_H_
#define SLIMPROF_INSTR_OPS_SCALE_H_

#include "file/factor.h"
#include "file/fixed_point.h"
#include "instr/store/records.h"

namespace slimprof::internal::instr {

// Its samples are the sum of its counters. Pseudo counts are left out.
InputSize SizeOf(const RecordTable& table);

// Multiplies the counters, except pseudo counts, and the counts of values.
void Scale(RecordTable& table, Factor factor, bool& saturated);

}  // namespace slimprof::internal::instr

#endif  // SLIMPROF_INSTR_OPS_SCALE_H_
