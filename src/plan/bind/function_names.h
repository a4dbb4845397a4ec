#pragma once

#include <string>
#include <vector>

#include "catalog/catalog.h"

namespace rabbet::bind {

// Every name that a call can have, in no order and some more than once.
std::vector<std::string> function_names(const Catalog& catalog);

}  // namespace rabbet::bind
