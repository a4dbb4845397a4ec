// The records of a test file. Blank lines part them, and a line before one that starts with # is a comment.
//
//   statement ok          statement error              query IT rowsort
//   CREATE TABLE ...      SELECT nothing               SELECT 1, ''
//                         ----                         ----
//                         part of the message          1<tab>(empty)
//
// A query has a letter for each column, then perhaps nosort, rowsort or valuesort, then perhaps a label.
// Queries with the same label have the same answer. Cells are spelled as a cast to VARCHAR spells them, but
// for NULL, (empty), and \t, \n and \r for those three characters. A column with the letter F is spelled
// without the sign of a zero or a NaN, since either of two equal values may stand for a group.
//
// Two more lines may come before that of a query:
//
//   types INTEGER<tab>VARCHAR     The types of its columns.
//   total 512                     Its rows without the outermost LIMIT, where the setting `total` is on.
#pragma once

#include <cstdint>
#include <istream>
#include <optional>
#include <string>
#include <vector>

namespace rabbet::sqllogictest {

struct Record {
  enum class Kind : uint8_t { kStatement, kError, kQuery };
  enum class Sort : uint8_t { kNone, kRows, kValues };

  size_t line = 0;
  Kind kind = Kind::kStatement;
  std::string sql;
  std::string column_letters;
  Sort sort = Sort::kNone;
  std::string label;
  std::optional<std::string> types;
  std::optional<std::string> total;
  std::vector<std::string> expected;
};

// Throws std::runtime_error, which starts with the line's number, for a record that makes no sense.
std::vector<Record> read_records(std::istream& file);

}  // namespace rabbet::sqllogictest
