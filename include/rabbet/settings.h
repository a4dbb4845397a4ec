#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace rabbet {

// The reports on a statement: see docs/instrumentation.md.
struct Instrumentation {
  bool operators = false;        // A table of every stage and its tasks.
  bool group_predicate = false;  // The verdict on each row group.
  bool io = false;               // The bytes read.

  [[nodiscard]] bool any() const { return operators || group_predicate || io; }
};

// What SET changes. The first three belong to a database, and the rest to each connection.
//
// The library does not look at the machine: a front end works out the threads, memory and folder to use.
struct Settings {
  enum class Choice : uint8_t { kAuto, kOn, kOff };
  enum class AnalyzeColumns : uint8_t { kPredicate, kAll };
  static constexpr size_t kMaxThreads = 1024;

  size_t threads = 1;
  size_t memory_limit_bytes = size_t{4} << 30;
  std::string temp_directory = "/tmp";

  std::string timezone = "UTC";
  bool integer_division = false;
  bool total = false;  // Queries also find Result::total_rows.

  // None of these changes an answer.
  bool single_scheduler = false;
  size_t partitions = 0;  // With 0, each operator chooses.
  size_t batch_rows = 4096;
  bool optimizer = true;
  Choice late_materialization = Choice::kAuto;
  bool force_spilling = false;  // Every operator that can spill does, however small its input.
  std::optional<AnalyzeColumns> analyze_columns;  // If not set, the statistics store says.

  // With a report or `profile` on, statements are measured and their results have a snapshot.
  Instrumentation instrumentation;
  bool profile = false;
  // If set, is given the reports when a statement ends, on the thread that reads its result. It has no name.
  std::function<void(std::string_view text)> print_report;

  // By the names and spellings that SET takes, such as "memory_limit" and "500MB". An unknown name or a bad
  // value throws ErrorKind::kInvalidInput and changes nothing.
  void set(std::string_view name, std::string_view value);
  [[nodiscard]] std::string get(std::string_view name) const;
  static std::vector<std::string> names();
};

}  // namespace rabbet
