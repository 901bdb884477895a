// Headless Chromium, driven as a user drives it. It speaks the DevTools
// protocol over two pipes, so no port is opened.
#ifndef SLIMPROF_TEST_BENCH_BROWSER_H_
#define SLIMPROF_TEST_BENCH_BROWSER_H_

#include <sys/types.h>

#include <nlohmann/json.hpp>
#include <string>

#include "support/files.h"

namespace slimprof::test {

// A method that goes wrong fails the test. A selector means the first element
// that matches it and is shown.
class Browser {
 public:
  Browser();
  Browser(const Browser&) = delete;
  Browser& operator=(const Browser&) = delete;
  ~Browser();

  void Open(const std::string& path);
  // The value of a JavaScript expression, in which shown(selector) lists the
  // elements that take room on the page.
  nlohmann::json Evaluate(const std::string& expression);
  // Empty if there is no such element.
  std::string Text(const std::string& selector);
  int Count(const std::string& selector);
  double Width(const std::string& selector);
  std::string Style(const std::string& selector, const std::string& property);

  void Click(const std::string& selector);
  // "Enter", "ArrowDown", "/" and so on.
  void Press(const std::string& key);
  void Type(const std::string& text);

  void Resize(int width);
  // `media` is "screen" or "print".
  void Emulate(const std::string& media, const std::string& feature,
               const std::string& value);

  // Exceptions, what a page's policy refused, and requests for anything but a
  // page that was opened.
  const std::string& complaints() const { return complaints_; }

 private:
  nlohmann::json Call(const std::string& method, nlohmann::json parameters);
  // Null if the browser has gone, or is silent for a minute.
  nlohmann::json Receive();

  TempDir dir_;
  pid_t process_ = 0;
  int commands_ = -1;
  int replies_ = -1;
  std::string unread_;
  std::string session_;
  std::string url_;
  std::string complaints_;
  int calls_ = 0;
  bool loaded_ = false;
};

}  // namespace slimprof::test

#endif  // SLIMPROF_TEST_BENCH_BROWSER_H_
