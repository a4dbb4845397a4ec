// The input is a byte that picks a call of read_csv or read_json, one that gives a size of blocks, and then a
// file. Blocks of that size must give the same rows as one block that holds the whole file.
#include "fuzz/harness.h"
#include "fuzz/targets.h"

namespace rabbet::fuzz {
namespace {

struct Reading {
  const char* function;
  const char* options;
};

// Even bytes read CSV, and odd ones JSON.
constexpr auto kReadings = std::to_array<Reading>({
    {"read_csv", ""},
    {"read_json", ""},
    {"read_csv", "null_padding = true, normalize_names = true, skip_totals = true, "},
    {"read_json", "ignore_errors = true, "},
    {"read_csv", "ignore_errors = true, comment = '#', nullstr = ['NA', ''], trim = false, "},
    {"read_json", "format = 'unstructured', records = false, maximum_depth = 2, "},
    {"read_csv",
     "header = false, skip = 1, delim = ';', escape = '\\', thousands = ' ', dateformat = '%d%b%y', "},
    {"read_json",
     "columns = {a: 'DECIMAL(20,4)', b: 'STRUCT(c DATE, d BIGINT[])', c: 'MAP(VARCHAR, UUID)'}, "},
    {"read_csv", "types = ['DECIMAL(9,2)', 'TIMESTAMPTZ', 'INTEGER[]'], ignore_errors = true, "},
    {"read_json", "format = 'array', "},
    {"read_csv", "encoding = 'utf-16', "},
    {"read_json", "encoding = 'shift_jis', "},
});

}  // namespace

void check_text(std::string_view input) {
  const char* file = "input.txt";
  const Reading& reading = kReadings[take_byte(input) % kReadings.size()];
  const size_t block_bytes = 16 + take_byte(input);
  write_file(scratch_folder() / file, input);
  const auto read = [&](size_t buffer_size) -> std::optional<std::string> {
    Connection connection = connect();
    try {
      return rows_as_csv(
          connection,
          std::string("FROM ") + reading.function + "($1, " + reading.options +
              "buffer_size = $2) LIMIT 10000",
          {{Cell{(scratch_folder() / file).string()}, Cell{static_cast<int64_t>(buffer_size)}}});
    } catch (const Error& error) {
      require_fair_blame(error, file);
      return std::nullopt;
    }
  };
  constexpr size_t kWholeFile = 16 << 10;
  const std::optional<std::string> whole = read(kWholeFile);
  const std::optional<std::string> in_blocks = read(block_bytes);
  if (whole != in_blocks) {
    throw Finding("one block gives\n" + whole.value_or("an error\n") + "but several give\n" +
                  in_blocks.value_or("an error\n"));
  }
}

}  // namespace rabbet::fuzz
