// The one part of the library that looks at the machine and the environment, and only when it is asked to.
#pragma once

#include "rabbet/database.h"

namespace rabbet {

// What the rabbet program starts from:
//  - the cores and 80% of the memory that the process may use, which affinity and cgroups can limit;
//  - the environment's time zone and folder for temporary files;
//  - "rabbet" in the user's state directory for statistics, or no folder for a user without a home;
//  - the S3 keys, region and endpoint that Amazon's own tools would use.
DatabaseOptions options_for_machine();

}  // namespace rabbet
