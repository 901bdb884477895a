#include "cli/reports/name_column.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>

#include "cli/framework/printer.h"

namespace slimprof::internal::cli {

void NameColumn::Define(Flags& flags) {
  flags.Add("demangle", &demangle_,
            "With =false, print names as they are stored");
  flags.Add("width=N", &width_,
            "Cut lines here; 0 for never (default: the terminal's)");
}

void NameColumn::FitTerminal() {
  winsize size = {};
  if (!width_ && ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0)
    width_ = size.ws_col;
}

std::string NameColumn::Frame(const std::string& name) const {
  std::string frame = Visible(Readable(name));
  std::ranges::replace(frame, ';', ':');
  return frame;
}

std::string NameColumn::Cell(const std::string& name, size_t used) const {
  constexpr std::string_view kCut = "...";
  constexpr size_t kLeastRoom = 8;
  std::string text = Visible(Readable(name));
  const size_t width = width_.value_or(0);
  const size_t room = std::max(width, used + kLeastRoom) - used;
  // No character is wider than its bytes.
  if (width == 0 || text.size() <= room) return text;
  size_t kept = room - kCut.size();
  while ((static_cast<unsigned char>(text[kept]) & 0xc0U) == 0x80) --kept;
  return text.replace(kept, std::string::npos, kCut);
}

}  // namespace slimprof::internal::cli
