#include "exec/combinators.h"

#include <algorithm>

#include "exec/small_batches.h"
#include "observe/step_meter.h"
#include "vector/reshape.h"

namespace rabbet {
namespace {

class Generate final : public Step {
 public:
  explicit Generate(Generator next) : next_(std::move(next)) {}

  Progress advance() override {
    std::optional<Batch> batch = next_();
    return batch ? Progress::give(*std::move(batch)) : Progress::finished();
  }

 private:
  Generator next_;
};

// What every step with an input has in common.
class Receiver : public Step {
 public:
  explicit Receiver(Input input) : input_(input) {}

  void close() override { closed_ = true; }
  [[nodiscard]] bool takes_selection() const override { return input_ == Input::kSelected; }
  void measure(StepMeter& meter) override { meter_ = &meter; }

 protected:
  [[nodiscard]] StepMeter* meter() const { return meter_; }
  [[nodiscard]] bool closed() const { return closed_; }
  [[nodiscard]] Progress idle() const { return closed_ ? Progress::finished() : Progress::needs_input(); }

 private:
  Input input_;
  bool closed_ = false;
  StepMeter* meter_ = nullptr;
};

class Transform final : public Receiver {
 public:
  Transform(Input input, std::function<Batch(Batch)> apply, std::function<bool()> wanted = nullptr)
      : Receiver(input), apply_(std::move(apply)), wanted_(std::move(wanted)) {}

  void push(Batch batch) override { pending_ = std::move(batch); }

  Progress advance() override {
    if (!pending_) return wanted_ && !wanted_() ? Progress::finished() : idle();
    const uint64_t sequence = pending_->sequence;
    Batch output = apply_(*std::exchange(pending_, std::nullopt));
    output.sequence = sequence;
    return Progress::give(std::move(output));
  }

 private:
  std::function<Batch(Batch)> apply_;
  std::function<bool()> wanted_;
  std::optional<Batch> pending_;
};

class FlatMap final : public Receiver {
 public:
  FlatMap(Input input, std::function<Generator(Batch)> expand)
      : Receiver(input), expand_(std::move(expand)) {}

  void push(Batch batch) override {
    sequence_ = batch.sequence;
    next_ = expand_(std::move(batch));
  }

  Progress advance() override {
    std::optional<Batch> output = next_ ? next_() : std::nullopt;
    if (!output) {
      next_ = nullptr;
      return idle();
    }
    output->sequence = sequence_;
    return Progress::give(*std::move(output));
  }

 private:
  std::function<Generator(Batch)> expand_;
  Generator next_;
  uint64_t sequence_ = 0;
};

class Merge final : public Receiver {
 public:
  explicit Merge(size_t batch_rows) : Receiver(Input::kSelected), batch_rows_(batch_rows) {}

  void push(Batch batch) override {
    sequence_ = batch.sequence;
    if (!is_small_batch(batch.selected_rows(), batch_rows_)) {
      passing_ = std::move(batch);
      return;
    }
    batch.compact();
    if (meter() != nullptr) meter()->held.keep(batch);
    held_rows_ += batch.rows;
    for (const Vector& column : batch.columns) held_bytes_ += estimate_bytes(column);
    held_.push_back(std::move(batch));
  }

  Progress advance() override {
    if (passing_) return Progress::give(*std::exchange(passing_, std::nullopt));
    const bool full = is_small_batch(batch_rows_ - held_rows_ + 1, batch_rows_) || held_.size() == kMaxHeld ||
                      held_bytes_ > kMaxHeldBytes;
    if (held_.empty() || !(full || closed())) return idle();
    Batch merged = concatenate(held_);
    merged.sequence = sequence_;
    if (meter() != nullptr) meter()->held.let_go();
    held_.clear();
    held_rows_ = held_bytes_ = 0;
    return Progress::give(std::move(merged));
  }

 private:
  // Each may keep a page alive.
  static constexpr size_t kMaxHeld = 64;
  static constexpr size_t kMaxHeldBytes = size_t{256} << 10;

  size_t batch_rows_;
  std::optional<Batch> passing_;
  std::vector<Batch> held_;
  size_t held_rows_ = 0;
  size_t held_bytes_ = 0;
  uint64_t sequence_ = 0;
};

class Consume final : public Receiver {
 public:
  Consume(Input input, std::function<void(Batch)> add, std::function<void()> finish,
          std::function<void(StepMeter&)> measure)
      : Receiver(input), add_(std::move(add)), finish_(std::move(finish)), measure_(std::move(measure)) {}

  void measure(StepMeter& meter) override {
    if (measure_) measure_(meter);
  }

  void push(Batch batch) override { add_(std::move(batch)); }

  Progress advance() override {
    if (closed()) finish_();
    return idle();
  }

 private:
  std::function<void(Batch)> add_;
  std::function<void()> finish_;
  std::function<void(StepMeter&)> measure_;
};

class Collect final : public Receiver {
 public:
  explicit Collect(std::function<void(Batch, StepMeter*)> add)
      : Receiver(Input::kSelected), add_(std::move(add)) {}

  void push(Batch batch) override { add_(std::move(batch), meter()); }
  Progress advance() override { return idle(); }

 private:
  std::function<void(Batch, StepMeter*)> add_;
};

}  // namespace

StepPtr generate(Generator next) { return std::make_unique<Generate>(std::move(next)); }

StepPtr batch_rows_of(std::vector<Type> types, size_t batch_rows,
                      std::function<bool(std::vector<Value>&)> next) {
  return generate([types = std::move(types), batch_rows, next = std::move(next), more = true]() mutable {
    std::vector<std::vector<Value>> columns(types.size());
    std::vector<Value> row(types.size());
    Batch batch;
    for (; more && batch.rows < batch_rows; ++batch.rows) {
      more = next(row);
      if (!more) break;
      for (size_t c = 0; c < types.size(); ++c) columns[c].push_back(std::move(row[c]));
    }
    for (size_t c = 0; c < types.size(); ++c) {
      batch.columns.push_back(Vector::from_values(types[c], columns[c]));
    }
    return batch.rows > 0 ? std::optional(std::move(batch)) : std::nullopt;
  });
}

StepPtr transform(Input input, std::function<Batch(Batch)> apply) {
  return std::make_unique<Transform>(input, std::move(apply));
}

StepPtr transform_while(std::function<bool()> wanted, std::function<Batch(Batch)> apply) {
  return std::make_unique<Transform>(Input::kCompact, std::move(apply), std::move(wanted));
}

StepPtr flat_map(Input input, std::function<Generator(Batch)> expand) {
  return std::make_unique<FlatMap>(input, std::move(expand));
}

StepPtr merge(size_t batch_rows) { return std::make_unique<Merge>(batch_rows); }

StepPtr consume(Input input, std::function<void(Batch)> add, std::function<void()> finish,
                std::function<void(StepMeter&)> measure) {
  return std::make_unique<Consume>(input, std::move(add), std::move(finish), std::move(measure));
}

StepPtr collect(std::function<void(Batch, StepMeter*)> add) {
  return std::make_unique<Collect>(std::move(add));
}

Generator split(Batch batch, size_t batch_rows) {
  return [batch = std::move(batch), batch_rows, offset = size_t{0}]() mutable -> std::optional<Batch> {
    if (offset == batch.rows) return std::nullopt;
    const size_t count = std::min(batch_rows, batch.rows - offset);
    return batch.slice(std::exchange(offset, offset + count), count);
  };
}

}  // namespace rabbet
