#include "cli/shared/share_flag.h"

#include <cmath>

#include "absl/strings/numbers.h"
#include "absl/strings/strip.h"
#include "base/errors.h"

namespace slimprof::internal::cli {

void AddShareFlag(Flags& flags, std::string_view spec,
                  std::optional<double>* share, std::string_view help,
                  bool is_ceiling) {
  const auto set = [share, is_ceiling](std::string_view text) {
    absl::string_view digits = ToAbsl(text);
    const double whole = absl::ConsumeSuffix(&digits, "%") ? 100 : 1;
    double number = 0;
    if (!absl::SimpleAtod(digits, &number) || std::isnan(number) ||
        number < 0 || number > whole)
      return InvalidArgument(Quote(text),
                             " is not a share, such as 99.5% or 0.995");
    // Whoever has forgotten the sign would get a gate that cannot fail.
    if (is_ceiling && whole == 1 && number == 1)
      return InvalidArgument("write 1% or 100%");
    *share = number / whole;
    return absl::OkStatus();
  };
  flags.Add(spec, set, help);
}

}  // namespace slimprof::internal::cli
