#pragma once

#include "plan/node.h"

namespace rabbet {

// Returns whether it changed anything. What it adds to a join is in `conditions`.
bool limit_groups(Query& query);

}  // namespace rabbet
