#pragma once

#include "rabbet/s3_access.h"

namespace rabbet {

// The keys, region and endpoint that Amazon's own tools would use: from the AWS_* variables, or else from a
// profile in ~/.aws/credentials and ~/.aws/config. No program is run and no server is asked.
S3Access s3_access_for_user();

}  // namespace rabbet
