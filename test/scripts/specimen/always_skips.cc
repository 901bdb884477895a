// scripts/run_tests.sh reads what GoogleTest prints, so its test needs a real
// skip.

#include "gtest/gtest.h"

TEST(Specimen, Skips) { GTEST_SKIP() << "needs a judge"; }
