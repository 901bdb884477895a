#include "bench/browser.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <map>
#include <stdexcept>
#include <utility>
#include <vector>

#include "gtest/gtest.h"

namespace slimprof::test {
namespace {

// The read end and the write end, above the descriptors that Chromium is given.
std::array<int, 2> MakePipe() {
  std::array<int, 2> ends = {};
  EXPECT_EQ(pipe(ends.data()), 0);
  for (int& end : ends)
    close(std::exchange(end, fcntl(end, F_DUPFD_CLOEXEC, 5)));
  return ends;
}

std::string AllShown(const std::string& selector) {
  return "shown(" + nlohmann::json(selector).dump() + ")";
}

}  // namespace

Browser::Browser() {
  std::vector<std::string> words = {"chromium",
                                    "--headless",
                                    "--disable-gpu",
                                    "--disable-quic",
                                    "--no-first-run",
                                    "--disable-background-networking",
                                    "--disable-component-update",
                                    "--disable-sync",
                                    "--remote-debugging-pipe",
                                    "--user-data-dir=" + dir_.Path("data"),
                                    "about:blank"};
  if (geteuid() == 0) words.emplace_back("--no-sandbox");
  std::vector<char*> argv;
  argv.reserve(words.size() + 1);
  for (std::string& word : words) argv.push_back(word.data());
  argv.push_back(nullptr);

  const std::array<int, 2> commands = MakePipe();
  const std::array<int, 2> replies = MakePipe();
  const std::string log = dir_.Write("log", "");
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, 2, log.c_str(), O_WRONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, 2, 1);
  posix_spawn_file_actions_adddup2(&actions, commands[0], 3);
  posix_spawn_file_actions_adddup2(&actions, replies[1], 4);
  const int error =
      posix_spawnp(&process_, argv[0], &actions, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::runtime_error("cannot run chromium");
  close(commands[0]);
  close(replies[1]);
  commands_ = commands[1];
  replies_ = replies[0];

  const nlohmann::json tab =
      Call("Target.createTarget", {{"url", "about:blank"}}).at("targetId");
  session_ =
      Call("Target.attachToTarget", {{"targetId", tab}, {"flatten", true}})
          .at("sessionId");
  for (const std::string domain : {"Page", "Runtime", "Log", "Network"})
    Call(domain + ".enable", nlohmann::json::object());
  Resize(1200);
}

Browser::~Browser() {
  // Chromium ends when its commands do, and the pipe when it has ended.
  close(commands_);
  while (!Receive().is_null()) {
  }
  kill(process_, SIGKILL);
  waitpid(process_, nullptr, 0);
  close(replies_);
}

void Browser::Open(const std::string& path) {
  url_ = "file://" + path;
  loaded_ = false;
  Call("Page.navigate", {{"url", url_}});
  // The blank page that came before may yet say that it has loaded.
  do {
    while (!std::exchange(loaded_, false)) ASSERT_FALSE(Receive().is_null());
  } while (Evaluate("document.readyState + location.protocol") !=
           "completefile:");
}

nlohmann::json Browser::Evaluate(const std::string& expression) {
  const nlohmann::json reply = Call(
      "Runtime.evaluate",
      {{"expression",
        "{ const shown = (selector) => [...document.querySelectorAll(selector)]"
        ".filter((element) => element.checkVisibility()); " +
            expression + " }"},
       {"returnByValue", true}});
  EXPECT_FALSE(reply.contains("exceptionDetails")) << expression << reply;
  return reply.at("result").value("value", nlohmann::json());
}

std::string Browser::Text(const std::string& selector) {
  return Evaluate("(" + AllShown(selector) +
                  R"([0]?.innerText ?? '').replace(/\s+/g, ' ').trim())");
}

int Browser::Count(const std::string& selector) {
  return Evaluate(AllShown(selector) + ".length");
}

double Browser::Width(const std::string& selector) {
  return Evaluate(AllShown(selector) + "[0].getBoundingClientRect().width");
}

std::string Browser::Style(const std::string& selector,
                           const std::string& property) {
  return Evaluate("getComputedStyle(" + AllShown(selector) + "[0])." +
                  property);
}

void Browser::Click(const std::string& selector) {
  const nlohmann::json middle =
      Evaluate("const element = " + AllShown(selector) +
               "[0]; element.scrollIntoView({block: 'center'});"
               "const box = element.getBoundingClientRect();"
               "[box.x + box.width / 2, box.y + box.height / 2]");
  for (const char* type : {"mousePressed", "mouseReleased"}) {
    Call("Input.dispatchMouseEvent", {{"type", type},
                                      {"x", middle.at(0)},
                                      {"y", middle.at(1)},
                                      {"button", "left"},
                                      {"clickCount", 1}});
  }
}

void Browser::Press(const std::string& key) {
  const std::map<std::string, int> codes = {
      {"Backspace", 8},   {"Tab", 9},        {"Enter", 13},
      {"Escape", 27},     {"ArrowLeft", 37}, {"ArrowUp", 38},
      {"ArrowRight", 39}, {"ArrowDown", 40}, {"/", 191}};
  const std::string text = key == "Enter" ? "\r" : key.size() == 1 ? key : "";
  for (const char* type : {"keyDown", "keyUp"}) {
    Call("Input.dispatchKeyEvent", {{"type", type},
                                    {"key", key},
                                    {"text", text},
                                    {"windowsVirtualKeyCode", codes.at(key)}});
  }
}

void Browser::Type(const std::string& text) {
  Call("Input.insertText", {{"text", text}});
}

void Browser::Resize(int width) {
  Call("Emulation.setDeviceMetricsOverride", {{"width", width},
                                              {"height", 800},
                                              {"deviceScaleFactor", 1},
                                              {"mobile", false}});
}

void Browser::Emulate(const std::string& media, const std::string& feature,
                      const std::string& value) {
  const nlohmann::json setting = {{"name", feature}, {"value", value}};
  Call("Emulation.setEmulatedMedia",
       {{"media", media}, {"features", nlohmann::json::array({setting})}});
}

nlohmann::json Browser::Call(const std::string& method,
                             nlohmann::json parameters) {
  nlohmann::json command = {
      {"id", ++calls_}, {"method", method}, {"params", std::move(parameters)}};
  if (!session_.empty()) command["sessionId"] = session_;
  const std::string bytes = command.dump() + '\0';
  EXPECT_EQ(write(commands_, bytes.data(), bytes.size()), std::ssize(bytes));
  for (nlohmann::json message; !(message = Receive()).is_null();) {
    if (message.value("id", 0) != calls_) continue;
    if (message.contains("result")) return message["result"];
    throw std::runtime_error(method + ": " + message.dump());
  }
  throw std::runtime_error(method + ": no reply\n" +
                           ReadFile(dir_.Path("log")));
}

nlohmann::json Browser::Receive() {
  size_t end = 0;
  while ((end = unread_.find('\0')) == std::string::npos) {
    pollfd waited = {.fd = replies_, .events = POLLIN, .revents = 0};
    std::array<char, 4096> buffer;
    if (poll(&waited, 1, 60'000) != 1) return nullptr;
    const ssize_t size = read(replies_, buffer.data(), buffer.size());
    if (size <= 0) return nullptr;
    unread_.append(buffer.data(), size);
  }
  nlohmann::json message = nlohmann::json::parse(unread_.substr(0, end));
  unread_.erase(0, end + 1);
  const std::string event = message.value("method", "");
  loaded_ = loaded_ || event == "Page.loadEventFired";
  if (event == "Runtime.exceptionThrown" || event == "Log.entryAdded" ||
      (event == "Network.requestWillBeSent" &&
       message["params"]["request"]["url"] != url_))
    complaints_ += message.dump() + "\n";
  return message;
}

}  // namespace slimprof::test
