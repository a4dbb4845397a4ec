#include "exec/sort/in_parts.h"

#include "exec/combinators.h"

namespace rabbet {
namespace {

class InParts final : public Sink, public Source {
 public:
  InParts(Spiller& spiller, std::unique_ptr<StoringOperator> whole)
      : spiller_(spiller), whole_(std::move(whole)), kept_(whole_->store().kept()) {
    kept_.allow_spilling();
  }

  StepPtr open_sink() override { return whole_->open_sink(); }
  std::optional<Work> next_work() override {
    return kept_.has_spilled() ? phases_.next() : whole_->next_work();
  }

  size_t start() override { return kept_.has_spilled() ? parts_.size() : whole_->start(); }

  StepPtr open_source() override {
    if (!kept_.has_spilled()) return whole_->open_source();
    return generate([this, running = std::make_shared<RunningPart>()] { return next_batch(*running); });
  }

 private:
  struct RunningPart {
    size_t index = 0;
    std::unique_ptr<StoringOperator> op;
    StepPtr source;
  };

  Phases divide() {
    SpilledRows rows = kept_.take_spilled();
    const size_t max_weight = spiller_.part_bytes(weight_of(rows));
    co_yield whole_->divide(std::move(rows), max_weight, parts_);
  }

  std::optional<Batch> next_batch(RunningPart& running) {
    if (!running.source) {
      running.index = next_part_++;
      if (running.index >= parts_.size()) return std::nullopt;
      open_part(running);
    }
    Progress progress = running.source->advance();
    if (progress.status == Progress::Status::kFinished) {
      running.source.reset();
      running.op.reset();
    }
    progress.batch.sequence = running.index;
    return std::move(progress.batch);
  }

  void open_part(RunningPart& running) {
    const StoringOperator::Part part = std::move(parts_[running.index]);
    running.op = part.make();
    for (const SpilledBatch& spilled : part.rows) {
      Batch batch = spilled.load(spiller_.pool());
      batch.sequence = 0;  // They are in order already.
      running.op->store().add(std::move(batch));
    }
    while (const std::optional<Work> work = running.op->next_work()) {
      for (size_t piece = 0; piece < work->pieces; ++piece) work->run(piece);
    }
    running.op->start();
    running.source = running.op->open_source();
  }

  Spiller& spiller_;
  std::unique_ptr<StoringOperator> whole_;
  KeptBatches& kept_;
  std::vector<StoringOperator::Part> parts_;
  std::atomic<size_t> next_part_ = 0;
  Phases phases_ = divide();
};

}  // namespace

OperatorPtr make_in_parts(Spiller& spiller, std::unique_ptr<StoringOperator> whole) {
  return std::make_unique<InParts>(spiller, std::move(whole));
}

KeysOf normalised_keys(StoredKeys keys) {
  if (keys.positions.empty()) return nullptr;
  return
      [keys = std::move(keys)](const Batch& batch) { return encode_sort_keys(keys.of(batch), keys.orders); };
}

}  // namespace rabbet
