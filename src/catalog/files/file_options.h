#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "catalog/catalog.h"

namespace rabbet {

// The named arguments of read_parquet and its like.
struct FileOptions {
  static FileOptions parse(std::span<const TableArgument> options);

  std::string filename = "filename";  // The column that gives each row's file, or empty for none.
  bool shows_filename = false;        // Whether `*` includes it.
  std::optional<bool> hive_partitioning;
  bool infers_hive_types = true;
  std::vector<Field> hive_types;
  std::vector<TableArgument> of_format;  // All others, by their names in lower case.
};

// The type that an option spells as SQL does. Throws an error that quotes any other text.
Type type_named(const std::string& name);

// Throws an error that names the option if it is neither true nor false.
bool as_switch(const TableArgument& option);

}  // namespace rabbet
