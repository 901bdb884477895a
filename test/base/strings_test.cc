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

// The first twelve have Unicode's property Bidi_Control.
TEST(Strings, ControlsOfDirectionAreEscaped) {
  for (const char* control :
       {"\u061c", "\u200e", "\u200f", "\u202a", "\u202b", "\u202c", "\u202d",
        "\u202e", "\u2066", "\u2067", "\u2068", "\u2069", "\u2028", "\u2029"}) {
    EXPECT_FALSE(IsPlainText(Cat("x", control))) << Printable(control);
    EXPECT_EQ(PrintablePath(control), Printable(control));
  }
  EXPECT_TRUE(IsPlainText("\u05d0\u0627\u200d\u2027\u202f\U0001f600"));
}

}  // namespace
}  // namespace slimprof::internal
