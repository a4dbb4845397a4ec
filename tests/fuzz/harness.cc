#include "fuzz/harness.h"

#include <cstdlib>
#include <fstream>
#include <sstream>

#include "fuzz/targets.h"

namespace rabbet::fuzz {

namespace fs = std::filesystem;

fs::path source_folder() { return RABBET_FUZZ_FOLDER; }

const fs::path& scratch_folder() {
  struct Folder {
    Folder() {
      std::string pattern = fs::temp_directory_path() / "rabbet-fuzz-XXXXXX";
      if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot make " + pattern);
      path = pattern;
    }
    ~Folder() { fs::remove_all(path); }

    fs::path path;
  };
  static const Folder folder;
  return folder.path;
}

std::string read_file(const fs::path& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return std::move(bytes).str();
}

void write_file(const fs::path& path, std::string_view bytes) {
  if (!(std::ofstream(path, std::ios::binary) << bytes << std::flush)) {
    throw std::runtime_error("cannot write " + path.string());
  }
}

Connection connect(const std::string& state_folder) {
  const Settings settings = {.memory_limit_bytes = size_t{32} << 20, .temp_directory = scratch_folder()};
  Connection connection =
      Database({.data_folder = scratch_folder(), .settings = settings, .state_folder = state_folder})
          .connect();
  connection.confine({scratch_folder()});
  return connection;
}

std::string rows_as_csv(Connection& connection, const std::string& sql, const Parameters& parameters) {
  std::string rows;
  connection.execute(sql, parameters).write_text(TextFormat::kCsv, [&](std::string_view text) {
    rows += text;
  });
  return rows;
}

void require_fair_blame(const Error& error, std::string_view file) {
  const bool names_file = error.message().find(file) != std::string::npos;
  if (error.kind() == ErrorKind::kInternal || (!names_file && error.kind() != ErrorKind::kBind)) {
    throw Finding(error.what());
  }
}

uint8_t take_byte(std::string_view& input) {
  if (input.empty()) return 0;
  const char byte = input.front();
  input.remove_prefix(1);
  return static_cast<uint8_t>(byte);
}

}  // namespace rabbet::fuzz
