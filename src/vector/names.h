#pragma once

#include <span>

#include "vector/type.h"

namespace rabbet {

// Names a field that has no name after its place, as "column2", and gives a suffix such as "_1" to one whose
// name is taken, in any letter case.
void make_names_distinct(std::span<Field> fields);

}  // namespace rabbet
