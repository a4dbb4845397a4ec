#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "call.h"
#include "capsule.h"
#include "link.h"

namespace rabbet::python {

// A result's batches, by number, for any number of readers. Each batch is drawn when it is first wanted, and
// is then kept or not as that reader says. The first few are always kept.
class Rows {
 public:
  // Draws the first batch. Call it in the library.
  Rows(Result result, std::shared_ptr<Link> link, std::string sql, const RunOptions& options);
  Rows(const Rows&) = delete;
  Rows& operator=(const Rows&) = delete;
  ~Rows();

  // The rest require the GIL.
  [[nodiscard]] const std::vector<ResultColumn>& columns() const { return result_->columns(); }
  [[nodiscard]] uint64_t inserted_rows() const { return result_->inserted_rows(); }
  [[nodiscard]] Owned<ArrowSchema> schema(ArrowIntervals intervals) const;

  // Nothing at the end.
  std::optional<ArrowBatch> batch(size_t number, bool keep);
  // Draws and keeps what is left. Throws if an earlier batch has not been kept.
  std::vector<ArrowBatch> all();
  // These two draw and keep what is left, if the statement was run to have them.
  std::optional<uint64_t> total_rows();
  std::shared_ptr<const Snapshot> snapshot();
  // The first rows as text, and how many rows there are if that is known.
  using Text = std::vector<std::vector<std::optional<std::string>>>;
  std::pair<Text, std::optional<uint64_t>> preview();
  void close();

  // A stream of all batches, which any thread may read. `adapt`, if any, may change its schema.
  using AdaptSchema = std::function<void(ArrowSchema&)>;
  static Owned<ArrowArrayStream> stream(std::shared_ptr<Rows> rows, ArrowIntervals intervals,
                                        AdaptSchema adapt = {});

 private:
  class Stream;

  // Does `work` with the lock, which it takes in the library.
  template <typename Work>
  void locked(const Work& work);
  template <typename Work>
  void call_locked(const Work& work);

  std::optional<ArrowBatch> batch_at(size_t number, bool keep);
  std::optional<ArrowBatch> draw(bool keep);
  void draw_rest();
  [[nodiscard]] bool is_inherited() const { return generation_ != fork_generation(); }

  const std::string sql_;
  const SharedObject progress_;
  const int generation_ = fork_generation();
  bool has_total_;
  bool has_snapshot_;

  std::recursive_mutex mutex_;  // Guards the rest.
  bool is_in_use_ = false;
  std::shared_ptr<Link> link_;  // Null once the query has ended.
  std::unique_ptr<Result> result_;
  std::vector<std::optional<ArrowBatch>> batches_;
  std::vector<RowBatch> head_;  // For the preview.
  uint64_t drawn_rows_ = 0;
  bool has_ended_ = false;
};

}  // namespace rabbet::python
