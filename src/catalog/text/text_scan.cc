#include "catalog/text/text_scan.h"

#include <algorithm>
#include <utility>

#include "expr/evaluator.h"
#include "expr/positions.h"
#include "observe/step_meter.h"

namespace rabbet {
namespace {

struct OpenFile {
  OpenFile(size_t file, ByteSourcePtr source, const TextTable& table)
      : index(file),
        reader(
            std::move(source),
            [&table, file](ByteSourcePtr view) { return table.corpus()->text_of(file, std::move(view)); },
            table.corpus()->records(file), table.corpus()->block_bytes()) {}

  size_t index;
  ChunkReader reader;
};

struct Morsel {
  size_t block = 0;
  uint64_t sequence = 0;
};

size_t count_vectors(const Type& type) {
  size_t count = 1;
  for (const Field& field : type.fields()) count += count_vectors(field.type);
  return count;
}

// How much of `text` to parse at once. A record of a few bytes can be NULL in thousands of columns, so in a
// wide table the cells have to be counted. A record has a line break or a brace of its own.
size_t bytes_to_parse(std::string_view text, size_t width, const RecordLayout& records) {
  constexpr size_t kWide = 128;
  constexpr size_t kUsualCells = size_t{1} << 20;
  if (width < kWide) return text.size();
  const auto marks_record = [](char c) { return c == '\n' || c == '\r' || c == '{'; };
  const size_t most_rows = std::max(kUsualCells, text.size()) / width + 1;
  size_t end = 0;
  // A stretch is counted without a branch, and is too short to add many rows.
  for (size_t rows = 0; rows < most_rows && end < text.size(); end += most_rows) {
    rows += std::ranges::count_if(text.substr(end, most_rows), marks_record);
  }
  for (; end < text.size(); end *= 2) {
    if (const size_t whole = records.cut(text.substr(0, end)); whole > 0) return whole;
  }
  return text.size();
}

class TextScan final : public TableScan {
 public:
  TextScan(const TextTable& table, ScanRequest request, std::vector<size_t> columns, ParsePurpose purpose)
      : table_(table),
        request_(std::move(request)),
        columns_(std::move(columns)),
        purpose_(purpose),
        files_(table.files().files_for(request_)) {}

  [[nodiscard]] size_t max_cursors() const override {
    // A cursor holds a block and its parsed rows, and all of them may have a quarter of the free memory.
    constexpr size_t kFreeBytesPerCursor = size_t{8} << 20;
    return std::min<size_t>(table_.corpus()->block_count(),
                            request_.pool->free_bytes() / kFreeBytesPerCursor + 1);
  }
  std::unique_ptr<ScanCursor> open() override { return std::make_unique<Cursor>(*this); }

 private:
  class Cursor final : public ScanCursor {
   public:
    explicit Cursor(TextScan& scan) : scan_(scan), parser_(scan.table_.parser(scan.columns_, scan.purpose_)) {
      Layout layout;
      for (const ScanColumn& column : scan.request_.columns) layout.push_back(column.column);
      for (const Column& column : layout) width_ += count_vectors(column.type);
      output_ = positions_of(scan.request_.output, layout);
      if (!scan.request_.filters.empty()) predicate_.emplace(scan.request_.filters, layout);
    }

    void measure(StepMeter& meter) override { io_ = &meter.open_io(); }

    std::variant<Batch, EventPtr, Finished> next() override {
      if (given_ == rows_.rows) {
        rows_ = {};  // So that its memory serves the next.
        given_ = 0;
        if (!unparsed_) {
          auto claimed = scan_.claim(file_, io_);
          if (auto* arrival = std::get_if<EventPtr>(&claimed)) return std::move(*arrival);
          if (!std::holds_alternative<Morsel>(claimed)) return Finished{};
          morsel_ = std::get<Morsel>(claimed);
        }
        load();
        if (rows_.rows == 0) return Batch{.sequence = rows_.sequence};
      }
      // Batches of equal size, rather than full ones and a remnant.
      const size_t left = rows_.rows - given_;
      Batch batch = rows_.slice(given_, ceil_div(left, ceil_div(left, scan_.request_.batch_rows)));
      given_ += batch.rows;
      if (predicate_) {
        if (Selection passing = predicate_->select(batch); passing.size() < batch.rows)
          batch.selection = std::move(passing);
      }
      batch = batch.pick(output_);
      batch.sequence = rows_.sequence;
      return batch;
    }

   private:
    void load() {
      std::optional<TextChunk> chunk = std::exchange(unparsed_, {});
      try {
        if (!chunk) chunk = file_->reader.read(morsel_.block, io_);
        if (chunk) {
          const size_t bytes =
              bytes_to_parse(chunk->text(), width_, scan_.table_.corpus()->records(file_->index));
          if (bytes < chunk->bytes.size()) unparsed_ = chunk->after(bytes);
          rows_ = parser_->parse(file_->index, chunk->first(bytes));
        }
      } catch (const TextFault& fault) {
        throw file_->reader.file().report(fault);
      }
      if (rows_.rows > 0) scan_.table_.add_constants(file_->index, scan_.columns_, rows_);
      rows_.sequence = morsel_.sequence;
      if (!unparsed_) scan_.finish_morsel(chunk && chunk->is_last);
    }

    TextScan& scan_;
    std::unique_ptr<ChunkParser> parser_;
    std::vector<size_t> output_;
    std::optional<Predicate> predicate_;
    std::shared_ptr<OpenFile> file_;
    size_t width_ = 0;
    Morsel morsel_;
    Batch rows_;                         // Of the morsel.
    std::optional<TextChunk> unparsed_;  // What follows them in it.
    size_t given_ = 0;
    IoFigures* io_ = nullptr;
  };

  // Claims a block of the cursor's `file`, or of another that then takes its place.
  std::variant<Morsel, EventPtr, ScanCursor::Finished> claim(std::shared_ptr<OpenFile>& file, IoFigures* io) {
    const std::scoped_lock lock(mutex_);
    if (!file || !file->reader.has_unclaimed()) {
      const bool can_join = latest_ && latest_->reader.has_unclaimed();
      // One thread at a time can decompress a file, so where order allows, each takes its own.
      if (next_file_ < files_.size() &&
          (!can_join || (!request_.ordered && !latest_->reader.file().is_plain()))) {
        ByteSourcePtr source = table_.files().open(files_[next_file_]);
        latest_ = std::make_shared<OpenFile>(files_[next_file_], std::move(source), table_);
        ++next_file_;
      } else if (!can_join) {
        return ScanCursor::Finished{};
      }
      file = latest_;
    }
    if (EventPtr arrival = file->reader.request(io)) return arrival;
    return Morsel{file->reader.claim(), next_sequence_++};
  }

  // A morsel has been parsed, which may have been the end of its file.
  void finish_morsel(bool ended_file) {
    const std::scoped_lock lock(mutex_);
    ended_files_ += ended_file ? 1 : 0;
    if (++finished_morsels_ == next_sequence_ && ended_files_ == table_.files().size())
      table_.finish_pass(columns_, purpose_);
  }

  const TextTable& table_;
  ScanRequest request_;
  std::vector<size_t> columns_;
  ParsePurpose purpose_;
  std::vector<size_t> files_;

  std::mutex mutex_;
  std::shared_ptr<OpenFile> latest_;
  size_t next_file_ = 0;
  uint64_t next_sequence_ = 0;
  uint64_t finished_morsels_ = 0;
  size_t ended_files_ = 0;
};

}  // namespace

std::unique_ptr<TableScan> scan_text(const TextTable& table, ScanRequest request, std::vector<size_t> columns,
                                     ParsePurpose purpose) {
  return std::make_unique<TextScan>(table, std::move(request), std::move(columns), purpose);
}

}  // namespace rabbet
