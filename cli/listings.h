// The commands .tables and .schema. A pattern is as ILIKE takes it, and an empty one matches every table.
#pragma once

#include <string>

namespace rabbet::cli {

class Runner;

void list_tables(const std::string& pattern, Runner& runner);

// A table that cannot be opened does not keep the others from being listed: its error is thrown at the end.
void list_schemas(const std::string& pattern, Runner& runner);

}  // namespace rabbet::cli
