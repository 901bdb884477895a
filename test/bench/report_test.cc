// The HTML report. Chromium is the judge of what it shows and does.

#include <cmath>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "bench/bench_test.h"
#include "bench/browser.h"

namespace slimprof::test {
namespace {

constexpr const char* kNewNode = ".frame[data-name$='MapStore::NewNode']";
constexpr const char* kRootFrame = ".flame > .box > .frame";

class ReportTest : public Bench {
 protected:
  std::string page() const { return dir_.Path("page.html"); }
  ProgramResult Report(Words words) const {
    words.insert(words.begin(), "--report=" + page());
    return BenchRead(words);
  }
  std::string Markup(const Words& words) const {
    const ProgramResult result = Report(words);
    EXPECT_EQ(result.status, 0) << result.err;
    return ReadFile(page());
  }
  std::string OneFunction(const std::string& file = "in") const {
    return dir_.Write(file, "f:1:1\n 1: 1\n");
  }

  // The exact figure in a table's row with that heading.
  static int64_t Figure(Browser& browser, const std::string& section,
                        const std::string& heading, int column) {
    return browser.Evaluate(absl::StrFormat(
        R"(parseInt(shown('#%s tr').find((row) =>
             row.cells[0].firstChild.textContent === '%s')
           .cells[%d].title.replaceAll(',', '')))",
        section, heading, column));
  }
  static int64_t RootBytes(Browser& browser) {
    return browser.Evaluate(
        absl::StrFormat("+shown('%s')[0].dataset.bytes", kRootFrame));
  }
  static bool FillsGraph(Browser& browser, const std::string& frame) {
    return std::abs(browser.Width(frame) - browser.Width(".flame")) < 1;
  }
  static std::string Focused(Browser& browser) {
    return browser.Evaluate(
        "document.activeElement.dataset.name ?? document.activeElement.id");
  }
  static bool FitsWindow(Browser& browser) {
    return browser.Evaluate(
        "document.documentElement.scrollWidth <= "
        "document.documentElement.clientWidth");
  }
  static void ChooseNext(Browser& browser, const std::string& list) {
    browser.Evaluate("shown('" + list + "')[0].focus()");
    browser.Press("ArrowDown");
  }

  // `rows` are of densemap, sortedvec and lazy.
  static void CheckFigures(Browser& browser, const std::vector<Json>& rows) {
    const int64_t dense = rows[0]["heap_bytes"];
    const int64_t sorted = rows[1]["heap_bytes"];
    const int64_t lazy = rows[2]["heap_bytes"].get<int64_t>() +
                         rows[2]["mapped_bytes"].get<int64_t>();
    EXPECT_EQ(browser.Text("h2"), "Result");
    EXPECT_TRUE(Holds(browser.Text(".verdict"), "lazy is the smallest"));
    const double ratio = static_cast<double>(dense) / static_cast<double>(lazy);
    EXPECT_NEAR(std::stod(browser.Text(".verdict b:nth-of-type(3)")) / ratio, 1,
                0.005);
    EXPECT_EQ(browser.Text(".totals > :last-child b"), "densemap");

    EXPECT_EQ(Figure(browser, "savings", "retained", 2), sorted - dense);
    const int64_t records = Figure(browser, "purposes", "records", 1);
    EXPECT_EQ(Figure(browser, "savings", "records", 1), records);
    EXPECT_EQ(Figure(browser, "savings", "records", 2),
              Figure(browser, "purposes", "records", 2) - records);
    // The boxes of each purpose's colour have the bytes of its row.
    for (const Json& key :
         browser.Evaluate("shown('.legend .key').map((key) => "
                          "[key.innerText, key.firstChild.classList[1]])")) {
      if (key[0] == "mapped") continue;
      EXPECT_EQ(browser.Evaluate(absl::StrFormat(
                    "shown('.mixed + .callees > .box > .%s').reduce("
                    "(sum, frame) => sum + +frame.dataset.bytes, 0)",
                    key[1].get<std::string>())),
                Figure(browser, "purposes", key[0], 1))
          << key;
    }
    // The empty buckets count for their map.
    EXPECT_GT(records, 10 * rows[0]["records_bytes"].get<int64_t>());
    ChooseNext(browser, "#reference");
    EXPECT_EQ(browser.Count(".comparison"), 1);
    EXPECT_EQ(Figure(browser, "savings", "retained", 3), lazy - sorted);
    EXPECT_TRUE(Holds(browser.Text(".comparison"), "densemap adds"));
    EXPECT_TRUE(Holds(browser.Text(".comparison"), "lazy saves"));

    ChooseNext(browser, "#backend");
    ChooseNext(browser, "#backend");
    EXPECT_EQ(browser.Count(".flame"), 1);
    EXPECT_TRUE(Holds(browser.Text("figcaption"), "of mapped file"));
    EXPECT_EQ(RootBytes(browser), rows[2]["heap_bytes"]);
    ChooseNext(browser, "#moment");
    EXPECT_EQ(RootBytes(browser), rows[2]["peak_heap_bytes"]);
    browser.Press("ArrowUp");
    browser.Evaluate("shown('#backend')[0].focus()");
    browser.Press("ArrowUp");
    EXPECT_EQ(RootBytes(browser), sorted);
  }

  static void CheckMouse(Browser& browser) {
    const int frames = browser.Count(".frame");
    EXPECT_FALSE(FillsGraph(browser, kNewNode));
    browser.Click(kNewNode);
    EXPECT_TRUE(FillsGraph(browser, kNewNode));
    EXPECT_LT(browser.Count(".frame"), frames);
    EXPECT_TRUE(Holds(browser.Text(".detail"),
                      "slimprof::internal::MapStore::NewNode"));
    browser.Click(kRootFrame);
    EXPECT_EQ(browser.Count(".frame"), frames);
    browser.Click("#back");
    EXPECT_TRUE(FillsGraph(browser, kNewNode));
    browser.Click("#back");
    EXPECT_EQ(browser.Count(".frame"), frames);
    EXPECT_EQ(browser.Count("#back:disabled"), 1);

    browser.Click(".site[data-name$=NewNode]");
    EXPECT_EQ(browser.Count(".match"), browser.Count(kNewNode));
    EXPECT_TRUE(Holds(browser.Text("#matches"),
                      browser.Text("tr:has(.site) > :nth-child(3)")));
    browser.Click(kNewNode);
    browser.Click("#reset");
    EXPECT_EQ(browser.Count(".match"), 0);
    EXPECT_EQ(browser.Count(".frame"), frames);
  }

  static void CheckKeyboard(Browser& browser) {
    const int frames = browser.Count(".frame");
    browser.Press("/");
    EXPECT_EQ(Focused(browser), "search");
    browser.Press("Tab");  // Reset, since Back is disabled.
    browser.Press("Tab");
    EXPECT_EQ(Focused(browser), "all");
    // Down to the first box that has a neighbour.
    for (int i = 0; i < frames && FillsGraph(browser, ":focus"); ++i)
      browser.Press("ArrowDown");
    const std::string widest = Focused(browser);
    browser.Press("ArrowRight");
    EXPECT_NE(Focused(browser), widest);
    browser.Press("ArrowLeft");
    EXPECT_EQ(Focused(browser), widest);
    browser.Press("Enter");
    EXPECT_TRUE(FillsGraph(browser, ":focus"));
    EXPECT_LT(browser.Count(".frame"), frames);
    browser.Press("ArrowUp");
    EXPECT_NE(Focused(browser), widest);
    browser.Press("Backspace");
    EXPECT_EQ(browser.Count(".frame"), frames);

    browser.Press("/");
    browser.Type(".");
    EXPECT_TRUE(Holds(browser.Text("#matches"), "(100.0%)"));
    browser.Type("(<img src=a>");
    EXPECT_EQ(browser.Text("#matches"), "No match in this graph.");
    browser.Press("Escape");
    browser.Press("/");
    browser.Type("mapstore::newn.de$!");
    browser.Press("Backspace");
    EXPECT_EQ(browser.Count(".match"), browser.Count(kNewNode));
    browser.Press("Enter");
    EXPECT_TRUE(FillsGraph(browser, kNewNode));
    browser.Press("Escape");
    EXPECT_EQ(browser.Count(".frame"), frames);
    EXPECT_EQ(browser.Count(".match"), 0);
  }

  static void CheckMedia(Browser& browser) {
    const std::string white = "rgb(255, 255, 255)";
    const std::string colour = browser.Style(kNewNode, "backgroundColor");
    const std::string ink = browser.Style("body", "color");
    browser.Resize(390);
    EXPECT_TRUE(FitsWindow(browser));
    EXPECT_GT(browser.Width(".totals .bar"), 120);
    browser.Click(kNewNode);
    EXPECT_TRUE(FillsGraph(browser, kNewNode));

    browser.Emulate("screen", "prefers-color-scheme", "dark");
    EXPECT_NE(browser.Style("body", "backgroundColor"), white);
    EXPECT_NE(browser.Style("body", "color"), ink);
    browser.Emulate("screen", "prefers-contrast", "more");
    EXPECT_EQ(browser.Style("small", "color"), ink);
    browser.Emulate("screen", "forced-colors", "active");
    EXPECT_EQ(browser.Style(kNewNode, "backgroundColor"), colour);
    EXPECT_EQ(browser.Style(".totals .c3", "backgroundColor"), colour);

    browser.Resize(700);
    browser.Emulate("print", "prefers-color-scheme", "dark");
    EXPECT_EQ(browser.Style("body", "backgroundColor"), white);
    EXPECT_EQ(browser.Style(kNewNode, "printColorAdjust"), "exact");
    EXPECT_EQ(browser.Count(".flame"), 3);
    EXPECT_EQ(browser.Count("select, input"), 0);
    EXPECT_TRUE(FitsWindow(browser));
    browser.Emulate("screen", "prefers-color-scheme", "light");
  }

  void CheckHostileNamesAndGate(Browser& browser) const {
    const std::string name =
        "\"></td></script><script>document.title='x'</script><img/src=a>&lt;";
    const std::string long_name(3000, 'w');
    const std::string path = dir_.Write(
        "<u>.prof", absl::StrCat(name, ":9:1\n 1: 4\n 2: g:5\n  1: 2\n  2: 3\n",
                                 "_Z1fv:1:1\n", long_name, "\x1b:1:1\n"));
    std::vector<Json> before =
        Rows("bench_read", {"--backend=sortedvec,flatmap", path});
    before[0]["heap_bytes"] = before[0]["heap_bytes"].get<int64_t>() / 2;
    before[1]["heap_bytes"] = before[1]["heap_bytes"].get<int64_t>() - 1;
    EXPECT_EQ(
        Report({"--backend=sortedvec,flatmap,arena",
                "--baseline=" + dir_.Write("<i>", Json(before).dump()), path})
            .status,
        1);
    browser.Resize(390);
    browser.Open(page());
    EXPECT_EQ(browser.Evaluate("document.title"), "Memory of <u>.prof");
    EXPECT_EQ(browser.Text("h1"), "Memory of <u>.prof");
    EXPECT_EQ(browser.Evaluate("document.querySelectorAll("
                               "'script, img, u, link, #gate i').length"),
              1);
    EXPECT_EQ(browser.Count("code"), 0);
    browser.Click("summary");
    EXPECT_EQ(browser.Text("code"), name);
    browser.Click("details:not([open]) summary");
    EXPECT_TRUE(Holds(browser.Text("#functions"), " f() "));
    EXPECT_TRUE(Holds(browser.Text("#functions"), long_name + "\\x1b"));
    EXPECT_LT(browser.Width("#functions table"), 800);
    EXPECT_TRUE(FitsWindow(browser));

    EXPECT_EQ(browser.Text(".verdict"),
              "The gate failed for sortedvec, arena.");
    EXPECT_TRUE(Holds(browser.Text("#gate"), "flatmap passed"));
    EXPECT_TRUE(
        Holds(browser.Text("#gate"), "there is no baseline of the backend"));
    EXPECT_EQ(browser.Evaluate(R"(shown('body *').filter((element) =>
        getComputedStyle(element).color === 'rgb(179, 38, 30)')
        .map((element) => element.innerText).join())"),
              "failed,failed,+100.0%,failed");
  }
};

// One test, since starting the browser takes most of the time.
TEST_F(ReportTest, WorksInABrowser) {
  REQUIRE_PROGRAM("chromium");
  const std::vector<Json> rows =
      Rows("bench_read", {"--backend=densemap,sortedvec,lazy",
                          "--report=" + page(), Generate("cpp", "60")});
  ASSERT_EQ(rows.size(), 3U);
  Browser browser;
  browser.Open(page());
  CheckFigures(browser, rows);
  CheckMouse(browser);
  CheckKeyboard(browser);
  CheckMedia(browser);
  CheckHostileNamesAndGate(browser);
  EXPECT_EQ(browser.complaints(), "");
}

TEST_F(ReportTest, CountsTheEntriesOfEachKindOfContainer) {
  const std::string markup = Markup({dir_.Write("in",
                                                "f:9:1\n"
                                                " 1: 4 a:1 b:2 c:1\n"
                                                " 2: 1\n"
                                                " 3: g:2\n  1: 2\n"
                                                " 3: h:1\n  1: 1\n"
                                                " 4: g:1\n  1: 1\n")});
  const auto table = [&](const std::string& title) {
    const size_t start = markup.find("<h3>The " + title);
    return markup.substr(start, markup.find("</table>", start) - start);
  };
  EXPECT_TRUE(Holds(table("records"), ">1<td>3<td>75.0%"));
  EXPECT_TRUE(Holds(table("records"), ">2<td>1<td>25.0%"));
  EXPECT_TRUE(Holds(table("call sites"), ">0<td>3<td>75.0%"));
  EXPECT_TRUE(Holds(table("call sites"), ">2<td>1<td>25.0%"));
  EXPECT_TRUE(Holds(table("callees"), ">1<td>1<td>50.0%"));
  EXPECT_TRUE(Holds(table("callees"), ">2<td>1<td>50.0%"));
  EXPECT_TRUE(Holds(table("call targets"), ">0<td>4<td>80.0%"));
  EXPECT_TRUE(Holds(table("call targets"), ">3<td>1<td>20.0%"));
}

TEST_F(ReportTest, SaysWhatWasMeasuredAndExplainsOnlyThat) {
  const std::string path = OneFunction();
  const std::string whole = Markup({"--backend=sortedvec", path});
  EXPECT_TRUE(Holds(whole, "<b>The whole</b> of in (12&nbsp;B on disk)"));
  EXPECT_TRUE(Holds(whole, "1 thread and 2,000 lookups"));
  EXPECT_TRUE(Holds(whole, "<b>sortedvec</b> keeps"));
  for (const char* part : {"DenseMap", "densemap", "arena", ">0.00", "url("})
    EXPECT_EQ(whole.find(part), std::string::npos) << part;
  EXPECT_TRUE(
      Holds(Markup({"--functions-from=" + dir_.Write("list", "f\ng\n"), path}),
            "<b>A selection</b>, by the 2 names in list, of in"));
  const std::string merge =
      Markup({"--merge", "--measure=heap", path, OneFunction("two")});
  EXPECT_TRUE(Holds(merge, "<b>A merge</b> of 2 profiles: in, two"));
  EXPECT_TRUE(Holds(merge, "Nothing was timed."));
  EXPECT_TRUE(Holds(Markup({"--backend=decode", path}),
                    "No backend's heap was measured."));
}

TEST_F(ReportTest, SaysThatTheGatePassed) {
  const std::string path = OneFunction();
  const std::string markup =
      Markup({"--baseline=" +
                  dir_.Write("before", Rows("bench_read", {path})[0].dump()),
              path});
  EXPECT_TRUE(Holds(markup, "gate</a> <b class=better>passed"));
  EXPECT_EQ(markup.find("class=fails"), std::string::npos);
}

TEST_F(ReportTest, AContextIsDemangledAndKnownByItsLastFrame) {
  EXPECT_TRUE(Holds(
      Markup({dir_.Write("in", "[main:3 @ _Z1fv:2 @ _ZN1A1gEi]:1:1\n 1: 1\n")}),
      "<summary>A::g <span class=faint>under 2 callers</span></summary>"
      "<code>main:3</code><code>f():2</code><code>A::g(int)</code>"));
}

TEST_F(ReportTest, APlainNameHasNoCallers) {
  EXPECT_TRUE(Holds(Markup({dir_.Write("in", "a @ b:1:1\n 1: 1\n")}),
                    "<th scope=row>a @ b<td>"));
}

TEST_F(ReportTest, NoFrameIsLeftMangled) {
  const std::string markup = Markup({"--backend=llvm22", OneFunction()});
  EXPECT_TRUE(Holds(markup, "data-name=\"slimprof::"));
  EXPECT_EQ(markup.find("data-name=\"_Z"), std::string::npos);
}

// Without lookups lazy has little but its mapped file, which exceeds arena.
TEST_F(ReportTest, ExplainsAPartThatExceedsTheWholeSaving) {
  const std::string markup =
      Markup({"--backend=lazy,arena", "--lookups=0", Generate("cpp", "60")});
  EXPECT_TRUE(Holds(markup, "arena</b> saves"));
  EXPECT_TRUE(Holds(markup, "), though it adds in "));
}

TEST_F(ReportTest, NoNameReversesItsLine) {
  const std::string markup =
      Markup({dir_.Write("p\u202eq", "x\u202ey:1:1\n 1: 1\n")});
  EXPECT_EQ(markup.find("\u202e"), std::string::npos);
  EXPECT_TRUE(Holds(markup, R"(x\xe2\x80\xaey)"));
}

TEST_F(ReportTest, NeverReplacesAnInput) {
  const std::string path = OneFunction();
  EXPECT_TRUE(Holds(BenchRead({"--report=" + path, path}).err,
                    "would replace its input"));
  EXPECT_EQ(ReadFile(path), "f:1:1\n 1: 1\n");
}

TEST_F(ReportTest, NeedsAName) {
  const ProgramResult result = BenchRead({"--report=", OneFunction()});
  EXPECT_EQ(result.status, 1);
  EXPECT_TRUE(Holds(result.err, "the file's name is empty"));
}

}  // namespace
}  // namespace slimprof::test
