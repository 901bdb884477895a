#include "cli/print/name_column.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>

#include "cli/framework/printer.h"

namespace slimprof::internal::cli {

void NameColumn::Define(Flags& flags) {
  flags.Add("demangle", &demangle_,
            "With =false, print names as they are stored");
  flags.Add("short-names", &short_,
            "No parameters or templates (default: on a terminal)");
  flags.Add("width=N", &width_,
            "Cut lines here; 0 for never (default: the terminal's)");
}

void NameColumn::FitTerminal() {
  PreferShortNames();
  winsize size = {};
  if (!width_ && ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0)
    width_ = size.ws_col;
}

std::string NameColumn::Readable(std::string_view name) const {
  if (!demangle_) return std::string(name);
  return short_ == true ? ShortName(name) : Demangle(name);
}

std::string NameColumn::Frame(std::string_view name) const {
  std::string frame = Visible(Readable(name));
  std::ranges::replace(frame, ';', ':');
  return frame;
}

std::string NameColumn::Cell(std::string_view name, size_t used) const {
  // A short name ends in what tells it from others.
  const std::string text = Readable(name);
  return Clip(text, used, short_ == true && text != name);
}

std::string NameColumn::Clip(std::string_view text, size_t used,
                             bool keep_end) const {
  constexpr std::string_view kCut = "...";
  constexpr size_t kLeastRoom = 8;
  std::string shown = Visible(text);
  const size_t width = width_.value_or(0);
  const size_t room = std::max(width, used + kLeastRoom) - used;
  // No character is wider than its bytes.
  if (width == 0 || shown.size() <= room) return shown;
  const size_t kept = room - kCut.size();
  size_t cut = keep_end ? shown.size() - kept : kept;
  while ((static_cast<unsigned char>(shown[cut]) & 0xc0U) == 0x80)
    keep_end ? ++cut : --cut;
  return keep_end ? shown.replace(0, cut, kCut)
                  : shown.replace(cut, std::string::npos, kCut);
}

}  // namespace slimprof::internal::cli
