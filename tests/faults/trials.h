#pragma once

#include <string>
#include <vector>

namespace rabbet::faults {

// A statement to break in every way. It runs in a folder with the files of `kFiles` and an empty folder
// `out`.
struct Trial {
  std::string name;
  std::string sql;
  std::string answer;  // Its rows and those of `effect`, as "a,b;c,d;".
  std::string setup;   // Runs first, on a new database.
  std::string effect;  // A query for what the statement changes, if anything.
};

extern const char* const kFiles;

// Between them they use every operator, and each reader and writer.
const std::vector<Trial>& all_trials();

}  // namespace rabbet::faults
