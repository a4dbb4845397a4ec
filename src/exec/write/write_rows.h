// Takes a query's rows to files. The calling thread draws them in order, hands them out to the scheduler's
// threads to be encoded, and writes what comes back. So row groups do not depend on the number of threads,
// and they all take part even if the rows come from one.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "exec/scheduler.h"
#include "format/write/file_writer.h"

namespace rabbet {

struct WriteMeter;

struct WriteContext {
  // Gives batches with rows and without a selection, and nothing at the end.
  std::function<std::optional<Batch>()> next_batch;
  std::shared_ptr<Scheduler> scheduler;
  size_t tasks = 1;
  std::shared_ptr<MemoryPool> pool;
  WriteMeter* meter = nullptr;  // Null unless the statement is measured.
};

// Which rows go to which file.
struct FileDivision {
  // If any, each batch ends with a column of text for each, which picks the row's folder and is not written.
  std::vector<std::string> partition_keys;
  // A file that has reached this size is followed by another.
  std::optional<uint64_t> file_bytes;
  // Of each file in a folder, counting from 0.
  std::function<std::string(size_t number)> file_name;
};

// Returns the number of rows, and leaves `output` to be committed. Holds about a quarter of the memory limit
// at most.
uint64_t write_files(const OutputFormat& format, const FileDivision& division, Output& output,
                     const WriteContext& context);

// Writes each batch as soon as it has been encoded, for a reader who is waiting.
void stream_rows(const OutputFormat& format, ByteSink& sink, const WriteContext& context);

}  // namespace rabbet
