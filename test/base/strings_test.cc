#include "base/strings.h"

#include "gtest/gtest.h"

namespace slimprof::internal {
namespace {

TEST(Strings, Utf8IsThatOfRfc3629) {
  for (const char* text : {"", "a", "\xc2\x80", "\xe0\xa0\x80", "\xed\x9f\xbf",
                           "\xf0\x90\x80\x80", "\xf4\x8f\xbf\xbf"}) {
    EXPECT_TRUE(IsUtf8(text)) << Printable(text);
  }
  for (const char* text :
       {"\x80", "\xc1\xbf", "\xc2", "\xe0\x9f\xbf", "\xe1\x80z", "\xed\xa0\x80",
        "\xf0\x8f\xbf\xbf", "\xf4\x90\x80\x80", "\xf5\x80\x80\x80"}) {
    EXPECT_FALSE(IsUtf8(text)) << Printable(text);
  }
}

TEST(Strings, APathKeepsOnlyWhatATerminalWillNotObey) {
  EXPECT_EQ(PrintablePath("größe/\u00a0.prof"), "größe/\u00a0.prof");
  EXPECT_EQ(PrintablePath("ö\xc2\x9bJ\x9bJ\x1b\n\xc3"),
            R"(ö\xc2\x9bJ\x9bJ\x1b\n\xc3)");
}

}  // namespace
}  // namespace slimprof::internal
