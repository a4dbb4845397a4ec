// Rows pass two queues. The first sorts them into folders, and copies them out of the pages and buffers that
// they would otherwise keep alive. Each folder then gathers its rows into blocks, which the second encodes.
#include "exec/write/write_rows.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "base/memory_pool.h"
#include "exec/write/ordered_jobs.h"
#include "exec/write/partitions.h"
#include "format/write/value_sizes.h"
#include "observe/write_meter.h"

namespace rabbet {
namespace {

// What a vector and a folder take beside their values, which counts where there are many small partitions.
constexpr size_t kVectorBytes = 512;
constexpr size_t kFolderBytes = 1024;

// Each thread that encodes has buffers of its own, which together should be a small part of the limit.
size_t affordable_tasks(const WriteContext& context) {
  constexpr size_t kLimitBytesPerTask = size_t{16} << 20;
  return std::min(context.tasks, context.pool->limit_bytes() / kLimitBytesPerTask + 2);
}

// Rows that hold on to nothing else.
struct KeptRows {
  std::string folder;
  Batch rows;
  size_t bytes = 0;
};

std::vector<KeptRows> keep(std::vector<Batch> batches, std::span<const std::string> keys, MemoryPool& pool) {
  size_t rows = 0;
  for (const Batch& batch : batches) rows += batch.rows;
  if (!keys.empty() || rows <= kDefaultBatchRows) batches = {concatenate(batches)};
  std::vector<KeptRows> kept;
  const auto add = [&](std::string folder, const Batch& batch) {
    KeptRows& entry = kept.emplace_back(std::move(folder), detach(batch, &pool));
    entry.bytes = flat_bytes(entry.rows) + kVectorBytes * batch.columns.size();
  };
  if (keys.empty()) {
    for (const Batch& batch : batches) add({}, batch);
  } else {
    for (PartitionRows& partition : divide_by_keys(batches[0], keys))
      add(std::move(partition.folder), partition.rows);
  }
  return kept;
}

// Each piece has a figure of its own, and the thread that delivers the job adds them up.
OrderedJobs::Job timed(OrderedJobs::Job job, WriteMeter* meter) {
  if (meter == nullptr) return job;
  const auto spent = std::make_shared<std::vector<std::chrono::nanoseconds>>(job.pieces);
  job.work = [spent, work = std::move(job.work)](size_t piece) {
    const CpuTimer timer(&(*spent)[piece]);
    work(piece);
  };
  job.deliver = [spent, meter, deliver = std::move(job.deliver)] {
    meter->cpu_time += std::reduce(spent->begin(), spent->end());
    deliver();
  };
  return job;
}

class FilesWriter {
 public:
  FilesWriter(const OutputFormat& format, const FileDivision& division, Output& output,
              const WriteContext& context)
      : format_(format),
        division_(division),
        output_(output),
        context_(context),
        share_bytes_(context.pool->limit_bytes() / 16),
        block_bytes_(std::clamp<size_t>(share_bytes_, 1, format.block_bytes)),
        folder_memory_(*context.pool),
        encoding_(*context.scheduler, affordable_tasks(context), share_bytes_),
        keeping_(*context.scheduler, affordable_tasks(context), share_bytes_ / 2) {}

  uint64_t write() {
    if (division_.partition_keys.empty()) folder_named({});  // Even no rows make a file.
    for (std::vector<Batch> batches; !(batches = draw_batches()).empty();) start_keeping(std::move(batches));
    keeping_.finish();
    for (auto& [name, folder] : folders_) start_encoding(folder);
    encoding_.finish();
    for (auto& [name, folder] : folders_) finish_file(folder);
    return rows_;
  }

 private:
  struct Folder {
    std::string name;
    std::unique_ptr<FileWriter> writer;
    ByteSink* file = nullptr;
    size_t files = 0;
    // The block that is being gathered.
    std::vector<Batch> batches;
    size_t rows = 0;
    size_t bytes = 0;
  };

  // Many at once where they are to be divided, so that each partition's part is worth its vectors; and only a
  // part of one if rows are large.
  std::vector<Batch> draw_batches() {
    const size_t max_batches = division_.partition_keys.empty() ? 4 : 32;
    std::vector<Batch> batches;
    for (size_t rows = 0; batches.size() < max_batches && has_rows();) {
      const size_t max_rows = std::max<size_t>(share_bytes_ / 4 / row_bytes_, 1);
      if (!batches.empty() && rows + undrawn_.rows > max_rows) break;
      const size_t taken = std::min(undrawn_.rows, max_rows);
      batches.push_back(undrawn_.slice(0, taken));
      undrawn_ = taken < undrawn_.rows ? undrawn_.slice(taken, undrawn_.rows - taken) : Batch();
      rows += taken;
    }
    return batches;
  }

  bool has_rows() {
    if (undrawn_.rows > 0 || has_ended_) return !has_ended_;
    undrawn_ = context_.next_batch().value_or(Batch());
    has_ended_ = undrawn_.rows == 0;
    if (!has_ended_ && row_bytes_ == 0) row_bytes_ = flat_bytes(undrawn_) / undrawn_.rows + 1;
    return !has_ended_;
  }

  void start_keeping(std::vector<Batch> batches) {
    size_t rows = 0;
    for (const Batch& batch : batches) rows += batch.rows;
    const auto kept = std::make_shared<std::vector<KeptRows>>();
    auto work = [this, kept, batches = std::move(batches)](size_t) mutable {
      *kept = keep(std::move(batches), division_.partition_keys, *context_.pool);
    };
    keeping_.add(
        timed({1, std::move(work), [this, kept] { gather(*kept); }, rows * row_bytes_}, context_.meter));
    encoding_.deliver_finished();
  }

  void gather(std::span<const KeptRows> parts) {
    size_t rows = 0;
    size_t bytes = 0;
    for (const KeptRows& part : parts) {
      add_to_block(folder_named(part.folder), part);
      rows += part.rows.rows;
      bytes += part.bytes - kVectorBytes * part.rows.columns.size();
    }
    rows_ += rows;
    if (context_.meter != nullptr) context_.meter->rows = rows_;
    row_bytes_ = std::max(bytes / rows + 1, row_bytes_ - row_bytes_ / 8);
    if (gathered_bytes_ > 2 * share_bytes_) encode_largest();
  }

  void add_to_block(Folder& folder, const KeptRows& part) {
    const size_t row_bytes = ceil_div(part.bytes, part.rows.rows);
    for (size_t done = 0; done < part.rows.rows;) {
      const size_t rows = std::min({part.rows.rows - done, format_.block_rows - folder.rows,
                                    ceil_div(block_bytes_ - folder.bytes, row_bytes)});
      folder.batches.push_back(part.rows.slice(done, rows));
      folder.rows += rows;
      folder.bytes += rows * row_bytes;
      gathered_bytes_ += rows * row_bytes;
      done += rows;
      if (folder.rows == format_.block_rows || folder.bytes >= block_bytes_) start_encoding(folder);
    }
  }

  // Ends blocks early to make room: the largest, so that as few as possible are small.
  void encode_largest() {
    std::vector<Folder*> by_size;
    for (auto& [name, folder] : folders_) {
      if (folder.rows > 0) by_size.push_back(&folder);
    }
    std::ranges::stable_sort(by_size, std::greater(), &Folder::bytes);
    for (size_t i = 0; gathered_bytes_ > share_bytes_; ++i) start_encoding(*by_size[i]);
  }

  void start_encoding(Folder& folder) {
    if (std::exchange(folder.rows, 0) == 0) return;
    WriteBlock block = folder.writer->make_block(std::exchange(folder.batches, {}));
    gathered_bytes_ -= folder.bytes;
    auto deliver = [this, &folder, append = std::move(block.append)] {
      if (division_.file_bytes && folder.file->size() >= *division_.file_bytes) {
        finish_file(folder);
        start_file(folder);
      }
      const CpuTimer timer = time_own_work();
      append(*folder.file);
    };
    encoding_.add(
        timed({block.pieces, std::move(block.encode), std::move(deliver), std::exchange(folder.bytes, 0)},
              context_.meter));
  }

  Folder& folder_named(const std::string& name) {
    const auto [entry, is_new] = folders_.try_emplace(name);
    Folder& folder = entry->second;
    if (is_new) {
      folder.name = name;
      folder.writer = format_.make_writer(*context_.pool);
      start_file(folder);
    }
    return folder;
  }

  void start_file(Folder& folder) {
    folder_memory_.grow(kFolderBytes);
    folder.file = &output_.add_file(folder.name + division_.file_name(folder.files++));
  }

  void finish_file(Folder& folder) const {
    const CpuTimer timer = time_own_work();
    folder.writer->finish(*folder.file);
    if (context_.meter == nullptr) return;
    ++context_.meter->files;
    context_.meter->bytes += folder.file->size();
  }

  [[nodiscard]] CpuTimer time_own_work() const {
    return CpuTimer(context_.meter != nullptr ? &context_.meter->cpu_time : nullptr);
  }

  const OutputFormat& format_;
  const FileDivision& division_;
  Output& output_;
  const WriteContext& context_;
  const size_t share_bytes_;  // Of memory. Gathering takes two shares, and each queue about one.
  const size_t block_bytes_;

  std::map<std::string, Folder> folders_;
  Reservation folder_memory_;
  size_t gathered_bytes_ = 0;
  uint64_t rows_ = 0;
  size_t row_bytes_ = 0;  // Of late. It falls slowly, since large rows may come again.
  Batch undrawn_;
  bool has_ended_ = false;

  // Last, since their jobs refer to the rest.
  OrderedJobs encoding_;
  OrderedJobs keeping_;
};

}  // namespace

uint64_t write_files(const OutputFormat& format, const FileDivision& division, Output& output,
                     const WriteContext& context) {
  return FilesWriter(format, division, output, context).write();
}

void stream_rows(const OutputFormat& format, ByteSink& sink, const WriteContext& context) {
  // Fewer are not worth starting a thread for, and may be all that comes for a long time.
  constexpr size_t kMinSharedRows = 1024;
  const std::unique_ptr<FileWriter> writer = format.make_writer(*context.pool);
  OrderedJobs encoding(*context.scheduler, affordable_tasks(context), context.pool->limit_bytes() / 16);
  while (std::optional<Batch> batch = context.next_batch()) {
    const size_t bytes = flat_bytes(*batch);
    const bool is_small = batch->rows < kMinSharedRows && bytes < format.block_bytes;
    WriteBlock block = writer->make_block({*std::move(batch)});
    if (is_small && encoding.empty()) {
      for (size_t piece = 0; piece < block.pieces; ++piece) block.encode(piece);
      block.append(sink);
    } else {
      encoding.add({block.pieces, std::move(block.encode),
                    [&sink, append = std::move(block.append)] { append(sink); }, bytes});
    }
  }
  encoding.finish();
  writer->finish(sink);
}

}  // namespace rabbet
