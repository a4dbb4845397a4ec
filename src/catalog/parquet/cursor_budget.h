#pragma once

#include "catalog/parquet/scan_plan.h"

namespace rabbet {

// How many cursors the scan has work and memory for. However few rows its windows take, a cursor holds a page
// and a dictionary of each column, so wide tables and large pages get fewer threads where memory is short.
size_t affordable_cursors(const ParquetScanPlan& plan);

}  // namespace rabbet
