// The lines that start with a dot.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace rabbet::cli {

class Runner;

struct Command {
  enum class Takes : uint8_t { kNothing, kTable, kFile, kFormat, kSwitch, kRowCount };

  std::string_view name;  // With its dot.
  Takes takes;
  std::string_view argument;  // As .help shows it: in brackets if it can be left out.
  std::string_view help;
  void (*run)(const std::string& argument, Runner& runner);
};

std::span<const Command> commands();

// The command of which `name` is the name, or the start that no other shares. Null if there is none.
const Command* find_command(std::string_view name);

// Throws Error.
void run_command(std::string_view line, Runner& runner);

// `path`, with the home folder for a leading "~/".
std::string expand_home(const std::string& path);

}  // namespace rabbet::cli
