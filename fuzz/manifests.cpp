#include "batch/glob.h"
#include "batch/manifest.h"
#include "files.h"
#include "fuzz.h"
#include "output_choice.h"

void texbake::fuzz::consume(Bytes input) {
  using namespace cli;
  const Manifest manifest = parse_manifest(as_text(input), "fuzzed.toml");
  Settings settings;
  for (const Placed& option : manifest.defaults) apply_setting(settings, option.assignment);
  for (const Rule& rule : manifest.rules) {
    for (const std::string& pattern : rule.patterns) match_glob(pattern, "ui/r\u00F6ck.v2/wall_normal.PNG");
    for (const Placed& option : rule.options) apply_setting(settings, option.assignment);
  }
  checked_settings(settings, "out.ktx2");
}
