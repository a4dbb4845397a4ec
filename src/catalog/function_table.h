#pragma once

#include "catalog/catalog.h"

namespace rabbet {

// rabbet_functions(): a row for each overload of each built-in scalar, aggregate and window function.
TablePtr make_function_table();

// The functions and macros that can be called in FROM, in no order.
std::vector<std::string> table_function_names(const Catalog& catalog);

}  // namespace rabbet
