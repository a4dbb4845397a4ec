// The functions that give another row's value: lag, lead, first_value, last_value and nth_value.
#include <algorithm>

#include "exec/window/frame_order.h"
#include "exec/window/function.h"
#include "expr/window_order.h"
#include "vector/reshape.h"

namespace rabbet {
namespace {

// The row whose value each place gets, where it has one.
struct Targets {
  explicit Targets(size_t size)
      : rows(Buffer::zeroed(size * sizeof(uint32_t)), size), found(Buffer::zeroed(size)) {}

  void set(size_t place, uint32_t row) const {
    rows[place] = row;
    found.as<uint8_t>()[place] = 1;
  }

  Selection rows;
  Buffer found;
};

class Navigation final : public WindowFunction {
 public:
  Navigation(const WindowInput& input, const WindowCall& call) : input_(input), call_(call) {
    for (const ExprPtr& argument : call.arguments) columns_.push_back(input.store().keep(argument));
    if (const ExprPtr key = argument_order_of(call)) {
      order_.emplace(input, key);
      columns_.pop_back();
    }
    if (order_ || !is_offset()) frames_.emplace(input, call.frame);
  }

  [[nodiscard]] std::optional<Reach> reach() const override {
    using enum Reach::Need;
    const std::optional<int64_t> count = columns_.size() > 1 ? fixed_count(call_.arguments[1]) : 1;
    std::optional<Reach> reach;
    if (frames_) {
      const Reach::Need end_rows = call_.kind == WindowKind::kLastValue ? kLastRows : kFirstRows;
      reach = frames_->reach(order_ || !count ? kAllRows : end_rows, std::max<int64_t>(count.value_or(0), 0));
    } else if (count) {
      const Reach::Edge far{Reach::Edge::Kind::kPartition};
      const uint64_t rows = std::abs(*count);
      reach = rows_ahead(*count) > 0 ? Reach{.need = kFirstRows, .end = far, .count = rows}
                                     : Reach{.need = kLastRows, .start = far, .count = rows};
    }
    if (reach && call_.ignore_nulls) reach->required_columns = {columns_[0]};
    return reach;
  }

  Phases prepare() override {
    std::vector<Vector> required;
    if (call_.ignore_nulls) required.push_back(values());
    co_yield subset_.select(input_, std::nullopt, std::move(required));
    if (frames_) co_yield frames_->prepare();
    if (order_) co_yield order_->prepare(subset_);
  }

  [[nodiscard]] Reader open() const override {
    return [this](const Places& places) { return compute(places); };
  }

 private:
  [[nodiscard]] bool is_offset() const {
    return call_.kind == WindowKind::kLag || call_.kind == WindowKind::kLead;
  }
  [[nodiscard]] int64_t rows_ahead(int64_t count) const {
    return (call_.kind == WindowKind::kLead ? 1 : -1) *
           std::clamp<int64_t>(count, -int64_t{UINT32_MAX}, UINT32_MAX);
  }
  [[nodiscard]] const Vector& values() const { return input_.store().column(columns_[0]); }

  [[nodiscard]] Vector compute(const Places& places) const {
    const Vector counts =
        to_full_width(columns_.size() > 1 ? input_.column_at(columns_[1], places)
                                          : Vector::constant(Value::bigint(1), places.size));
    const Targets targets(places.size);
    if (!frames_) {
      find_in_partitions(places, counts.data<int64_t>(), targets);
    } else if (order_) {
      find_in_order(*order_, places, frames_->find(places, subset_), counts.data<int64_t>(), targets);
    } else {
      find_in_frames(frames_->find(places, subset_), counts.data<int64_t>(), targets);
    }
    Vector result = gather(values(), targets.rows);
    const Selection missing = Selection::where(targets.found.as<uint8_t>(), places.size, false);
    if (!missing.empty()) {
      result =
          columns_.size() > 2 ? with_defaults(result, missing, places) : with_validity(result, targets.found);
    }
    return with_validity(result, counts.validity_buffer());
  }

  [[nodiscard]] Vector with_defaults(const Vector& found, const Selection& missing,
                                     const Places& places) const {
    const Selection rows = input_.rows().pick(shifted(missing, places.begin));
    const Vector pieces[] = {found, gather(input_.store().column(columns_[2]), rows)};
    const Selection sources = Selection::sequence(places.size);
    for (size_t i = 0; i < missing.size(); ++i) sources[missing[i]] = places.size + i;
    return gather(concatenate(call_.output.type, pieces), sources);
  }

  static Selection shifted(const Selection& places, size_t begin) {
    Selection positions(places.size());
    std::ranges::transform(places, positions.begin(), [=](uint32_t place) { return begin + place; });
    return positions;
  }

  void find_in_partitions(const Places& places, const int64_t* counts, const Targets& targets) const {
    for (size_t i = 0; i < places.size; ++i) {
      const size_t position = places.begin + i;
      const int64_t ahead = rows_ahead(counts[i]);
      const int64_t index =
          ahead > 0 ? subset_.before(position + 1) + ahead - 1 : subset_.before(position) + ahead;
      const uint32_t* partition = &input_.partition_starts()[places.partitions[i]];
      if (ahead == 0) {
        targets.set(i, input_.rows()[position]);
      } else if (index >= subset_.before(partition[0]) && index < subset_.before(partition[1])) {
        targets.set(i, subset_.rows()[index]);
      }
    }
  }

  void find_in_frames(const Frames& frames, const int64_t* counts, const Targets& targets) const {
    for (size_t i = 0; i < frames.size(); ++i) {
      int64_t count = call_.kind == WindowKind::kLastValue ? frames.rows_in(i) : counts[i];
      for (const Stretch& part : frames[i]) {
        if (count < 1) break;
        if (count <= part.size()) targets.set(i, subset_.rows()[part.begin + count - 1]);
        count -= part.size();
      }
    }
  }

  void find_in_order(const FrameOrder& order, const Places& places, const Frames& frames,
                     const int64_t* counts, const Targets& targets) const {
    const Selection before =
        is_offset() ? order.count(FrameOrder::Count::kBeforeRow, places, frames) : Selection();
    const Selection through =
        is_offset() ? order.count(FrameOrder::Count::kThroughRow, places, frames) : Selection();
    std::vector<uint32_t> askers;
    std::vector<uint32_t> ranks;
    for (size_t i = 0; i < places.size; ++i) {
      const int64_t size = frames.rows_in(i);
      int64_t rank = (call_.kind == WindowKind::kLastValue ? size : std::max<int64_t>(counts[i], 0)) - 1;
      if (is_offset()) {
        const int64_t ahead = rows_ahead(counts[i]);
        if (ahead == 0) {
          targets.set(i, input_.rows()[places.begin + i]);
          continue;
        }
        rank = ahead > 0 ? through[i] + ahead - 1 : before[i] + ahead;
      }
      if (rank < 0 || rank >= size) continue;
      askers.push_back(i);
      ranks.push_back(rank);
    }
    if (askers.empty()) return;
    const Selection rows = order.select(frames.pick(askers), ranks);
    for (size_t k = 0; k < askers.size(); ++k) targets.set(askers[k], rows[k]);
  }

  const WindowInput& input_;
  const WindowCall& call_;
  std::vector<size_t> columns_;
  std::optional<FrameFinder> frames_;
  std::optional<FrameOrder> order_;
  Subset subset_;
};

}  // namespace

WindowFunctionPtr make_navigation(const WindowInput& input, const WindowCall& call) {
  return std::make_unique<Navigation>(input, call);
}

}  // namespace rabbet
