#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "exit_code.h"
#include "formats.h"
#include "rabbet/database.h"

namespace rabbet::cli {

// One -c or -i.
struct Input {
  bool is_file = false;
  std::string text;  // The SQL, or the file's path.
};

struct Options {
  DatabaseOptions database;
  std::vector<Input> inputs;             // In the order given.
  std::vector<std::string> confined_to;  // Empty if SQL may reach any file.
  Appearance appearance;
  bool timing = false;
  std::string profile_path;  // Empty if none was asked for.
};

// The options, or how to exit after the help or complaint that has been printed instead.
std::variant<Options, ExitCode> parse_options(int argc, char** argv);

}  // namespace rabbet::cli
