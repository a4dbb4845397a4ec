#include "catalog/parquet_table.h"

#include <algorithm>
#include <atomic>
#include <map>
#include <mutex>
#include <set>

#include "catalog/files/file_options.h"
#include "catalog/parquet/estimates.h"
#include "catalog/parquet/fetch.h"
#include "catalog/parquet/read_ahead.h"
#include "catalog/parquet/scan.h"
#include "io/remote/remote_file.h"

namespace rabbet {
namespace {

constexpr size_t kSampleBytes = 16 << 10;  // Of one column, roughly.
constexpr uint64_t kMaxRemoteSampleBytes = 64 << 10;

void expect_another_scan(const FileSet& files) {
  for (size_t file = 0; file < files.size(); ++file) {
    const ByteSourcePtr source = files.open(file);
    if (const auto* remote = dynamic_cast<const RemoteFile*>(source.get())) remote->expect_another_scan();
  }
}

class ParquetTable final : public FileTable {
 public:
  ParquetTable(FileSet files, std::vector<ParquetFileSet::Footer> footers)
      : files_(std::move(files), std::move(footers)),
        statistics_(files_.schema().size()),
        samples_(files_.schema().size()) {}

  [[nodiscard]] const FileSet& files() const override { return files_.files(); }
  [[nodiscard]] std::optional<size_t> field_column(size_t column, size_t field) const override {
    return files_.field_column(column, field);
  }
  [[nodiscard]] size_t row_groups() const override { return files_.groups().size(); }
  [[nodiscard]] uint64_t row_count() const override { return files_.row_count(); }

  [[nodiscard]] ColumnStatistics statistics(size_t column) const override {
    const std::scoped_lock lock(mutex_);
    if (!statistics_[column]) statistics_[column] = footer_statistics(files_, column);
    return *statistics_[column];
  }

  [[nodiscard]] std::optional<double> distinct_by_dictionaries(size_t column) const override {
    const ColumnStatistics footers = statistics(column);
    const std::scoped_lock lock(mutex_);
    if (!distinct_.contains(column)) distinct_[column] = distinct_in_dictionaries(files_, column, footers);
    return distinct_[column];
  }

  [[nodiscard]] Batch sample(std::span<const size_t> columns) const override {
    const std::scoped_lock lock(mutex_);
    if (!std::ranges::all_of(columns, [&](size_t column) { return is_cheap_to_sample(column); })) return {};
    Batch batch = {.rows = sample_rows().size()};
    for (const size_t column : columns) batch.columns.push_back(sample_of(column));
    return batch;
  }

  [[nodiscard]] std::unique_ptr<TableScan> scan(ScanRequest request) const override {
    return scan_parquet(files_, std::move(request));
  }

  void expect(const ScanRequest& request) const override {
    const std::scoped_lock lock(mutex_);
    if (std::exchange(expects_scan_, true)) expect_another_scan(files());
    if (!ReadAhead::start(files_, request)) return;
    for (const ScanColumn& column : request.columns) expected_.insert(column.index);
  }

  [[nodiscard]] bool can_fetch() const override { return true; }

 private:
  // These three require the lock.
  bool is_cheap_to_sample(size_t column) const {
    return !files().is_remote() || expected_.contains(column) || files_.groups().empty() ||
           files_.size(files_.groups().front(), column).stored_bytes <= kMaxRemoteSampleBytes;
  }
  const std::vector<int64_t>& sample_rows() const {
    if (sample_rows_.empty()) sample_rows_ = choose_sample_rows(files_);
    return sample_rows_;
  }
  const Vector& sample_of(size_t column) const {
    if (!samples_[column]) {
      samples_[column] = fetch_rows(files_, {&column, 1}, sample_rows(), nullptr).front();
    }
    return *samples_[column];
  }

  ParquetFileSet files_;
  // Each of these is computed on first use.
  mutable std::mutex mutex_;
  mutable std::vector<std::optional<ColumnStatistics>> statistics_;
  mutable std::map<size_t, std::optional<double>> distinct_;
  mutable bool expects_scan_ = false;
  mutable std::set<size_t> expected_;  // The remote columns that are on their way.
  mutable std::vector<int64_t> sample_rows_;
  mutable std::vector<std::optional<Vector>> samples_;
};

// One that asks for what happens anyway is accepted.
void check_option(const TableArgument& option) {
  if ((option.name == "file_row_number" || option.name == "binary_as_string") && !as_switch(option)) return;
  throw Error(ErrorKind::kNotSupported,
              "the option " + quote(option.name) + " of read_parquet is not supported")
      .hint("It takes filename, hive_partitioning, hive_types and hive_types_autocast.");
}

// The bytes of a footer, and as much again for what is parsed from them.
size_t footer_memory(const parquet::File& footer, const ByteSource& source) {
  return 2 * (source.size() - footer.data_end()) +
         footer.schema().leaves.size() * (sizeof(parquet::Leaf) + sizeof(parquet::SchemaNode));
}

// It is charged for as long as a table or the cache holds it.
ParquetFileSet::Footer read_charged_footer(const ByteSource& source, MemoryPool& pool) {
  struct Charged {
    parquet::File footer;
    Reservation memory;
  };
  const auto charged = std::make_shared<Charged>(parquet::File(source), Reservation(pool));
  charged->memory.grow(footer_memory(charged->footer, source));
  return {charged, &charged->footer};
}

}  // namespace

// Its length is stored after it, so this has to guess.
void request_footer(const ByteSource& source) {
  const uint64_t guess = std::min(source.size(), kTailBytes);
  const ByteRange tail = {source.size() - guess, guess};
  static_cast<void>(source.request({&tail, 1}));
}

FileTablePtr open_parquet_table(FileSet files, std::span<const TableArgument> options,
                                const FileContext& context) {
  for (const TableArgument& option : options) check_option(option);
  std::vector<ParquetFileSet::Footer> footers(files.size());
  std::atomic<size_t> bytes = 0;
  FileCache& cache = *context.lasting_cache;
  const auto key_of = [&](size_t file) { return "footer " + files.path(file); };
  const auto read_footer = [&](size_t file, const ByteSourcePtr& source) {
    footers[file] = cache.find<parquet::File>(key_of(file), source->version());
    if (!footers[file]) {
      footers[file] = read_charged_footer(*source, *context.pool);
      cache.put(key_of(file), source->version(), footers[file], footer_memory(*footers[file], *source));
    }
    bytes += footer_memory(*footers[file], *source);
  };
  files.inspect(*context.workers, read_footer, [&](size_t file, const ByteSourcePtr& source) {
    if (!cache.find<parquet::File>(key_of(file), source->version())) request_footer(*source);
  });

  // The table holds its statistics and samples.
  std::string key = "parquet " + files.cache_key();
  const uint64_t version = files.version();
  if (FileTablePtr known = context.cache->find<ParquetTable>(key, version)) return known;
  auto table = std::make_shared<const ParquetTable>(std::move(files), std::move(footers));
  context.cache->put(std::move(key), version, table, bytes + table->schema().size() * kSampleBytes);
  return table;
}

}  // namespace rabbet
