// Where instructions begin, and which ranges can run straight through.

#include <random>
#include <string>
#include <vector>

#include "program/program_test.h"

namespace slimprof::test {
namespace {

using program::Address;
using program::Kind;
using Decoding = ProgramTest;

// Each has a symbol after it, so the assembler tells its size.
TEST_F(Decoding, InstructionsThatAreNewerThanZydis) {
  std::vector<std::pair<std::string, Kind>> cases = {
      {"call *%r17", Kind::kCall},
      {"jmp *8(%r20,%r21,8)", Kind::kBranch},
      {"jmpabs $0x123456789", Kind::kJump}};
  for (const char* plain : {"vpdpbssd %ymm1,%ymm2,%ymm3",
                            "vpdpwsud 8(%rsp),%ymm2,%ymm3",
                            "{vex} vpmadd52luq 1000(%rax),%ymm2,%ymm3",
                            "{vex} vcvtneps2bf16 %ymm1,%xmm2",
                            "vsha512rnds2 %xmm1,%ymm2,%ymm3",
                            "vsm3rnds2 $3,%xmm1,%xmm2,%xmm3",
                            "cmpbexadd %eax,%ecx,4(%rip)",
                            "tdpfp16ps %tmm1,%tmm2,%tmm3",
                            "vaddbf16 16(,%rax,4),%zmm2,%zmm3",
                            "vminmaxps $1,%zmm1,%zmm2,%zmm3",
                            "vpshufd $1,(%r16),%zmm3",
                            "urdmsr $5,%rax",
                            "aadd %rax,(%rbx)",
                            "movrs %fs:8(%rax),%cx",
                            "addq %r16,%r17",
                            "movabsq $0x123456789,%r31",
                            "movw $1,(%r16)",
                            "movzbl (%r16),%eax",
                            "pushp %rbx",
                            "addq %rax,%rbx,%rcx",
                            "addl $1,%eax,%ebx",
                            "addl $1000,%eax,%ebx",
                            "addw $1000,%ax,%bx",
                            "{nf} imulq $1000,%rax,%rbx",
                            "shlq $3,%rax,%rbx",
                            "negq %rax,%rbx",
                            "shldq $3,%rax,%rbx,%rcx",
                            "push2 %rbx,%rbp",
                            "ccmpeq {dfv=} %rax,%rbx",
                            "ctestel {dfv=} $1000,%eax",
                            "ctesteb {dfv=} $1,%al",
                            "setzue %al",
                            "cfcmoveq (%rax),%rbx"})
    cases.emplace_back(plain, Kind::kPlain);
  std::string text;
  for (size_t i = 0; i < cases.size(); ++i)
    absl::StrAppend(&text, "s", i, ": ", cases[i].first, "\nret\n");
  const auto app = Assemble(text + "last: ret\n");
  const auto symbols = app->image().symbols();
  ASSERT_EQ(symbols.size(), cases.size() + 1);
  for (size_t i = 0; i < cases.size(); ++i) {
    const program::Instruction found = app->code().At(symbols[i].address);
    EXPECT_EQ(found.kind(), cases[i].second) << cases[i].first;
    EXPECT_EQ(found.size(), symbols[i + 1].address - symbols[i].address - 1)
        << cases[i].first;
  }
  EXPECT_EQ(app->code().FirstUndecodable(), std::nullopt);
}

TEST_F(Decoding, BytesThatAreNoInstructionAreNoted) {
  const auto app = Assemble("f: nop; .byte 0x06; ret; .byte 0x62, 0xf4\n");
  EXPECT_FALSE(app->code().At(1).exists());
  EXPECT_EQ(app->code().At(2).kind(), Kind::kReturn);
  EXPECT_FALSE(app->code().At(3).exists());
  EXPECT_EQ(app->code().FirstUndecodable(), 1);
}

TEST_F(Decoding, ArmsCompareAndBranch) {
  const auto app = Assemble(
      "f: nop\ncbge w1, w0, f\ncbeq x1, #5, g\ncbbgt w1, w2, g\n"
      "cbheq w1, w2, f\ng: ret\n",
      "--target=aarch64-linux-gnu -march=armv9.6-a+cmpbr");
  for (const auto& [address, target] :
       {std::pair(4U, 0U), {8, 20}, {12, 20}, {16, 0}}) {
    EXPECT_EQ(app->code().At(address).kind(), Kind::kBranch);
    EXPECT_EQ(app->code().DetailsOf(address).target, target);
  }
}

TEST_F(Decoding, RangesPassWhatAKernelPatches) {
  const auto app = Assemble(R"(
f: call __fentry__
key: jmp g
  nop
  call g
  jmp g
g: ret
__fentry__: ret
.section .rodata
.quad 0
__start___jump_table: .long key - ., g - .; .quad 0
__stop___jump_table:
)");
  EXPECT_TRUE(app->code().IsStraight(0, 8));
  EXPECT_EQ(app->code().At(0).kind(), Kind::kCall);
  EXPECT_FALSE(app->code().IsStraight(8, 13));
  EXPECT_FALSE(app->code().IsStraight(13, 15));
}

// Walking each of these ranges would take minutes.
TEST_F(Decoding, LongRangesAreNotWalkedAgain) {
  constexpr Address kRun = 60000;  // Of branches with two bytes each.
  const std::string run = absl::StrCat(".fill ", kRun / 2, ", 2, 0x74\n");
  const auto app = Assemble("f:" + run + "jmp .\n" + run + "ret\n");
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  int straight = 0;
  for (int i = 0; i < 100000; ++i) {
    const auto first = static_cast<Address>(2 * (random() % (kRun + 2)));
    // At first they are short, so that there is much to join.
    const Address last = std::min<Address>(
        first + static_cast<Address>(
                    2 * (random() % std::min<Address>(1000 + i, kRun))),
        (2 * kRun) + 2);
    const bool expected = first > kRun || last <= kRun;
    ASSERT_EQ(app->code().IsStraight(first, last), expected)
        << first << "-" << last;
    straight += expected ? 1 : 0;
  }
  EXPECT_GT(straight, 1000);
  EXPECT_FALSE(app->code().IsStraight(4, 2));
}

}  // namespace
}  // namespace slimprof::test
