// Aggregates over frames: chooses a method, and asks it for each distinct frame once.
#include <algorithm>

#include "base/interrupt.h"
#include "exec/window/aggregator.h"
#include "exec/window/function.h"
#include "function/aggregate/quantile.h"
#include "vector/reshape.h"

namespace rabbet {
namespace {

enum class Method : uint8_t { kFrameSize, kEndRows, kCombining, kRanks, kSliding, kEachFrame };

Method choose_method(const AggregateFunction& function, bool distinct) {
  const AggregateFunction::Signature& signature = function.signature();
  const std::string& name = signature.name;
  if (name == "approx_count_distinct" || name == "mode" || name == "entropy") return Method::kSliding;
  if (dynamic_cast<const OrderStatistic*>(&function) != nullptr) {
    return distinct ? Method::kSliding : Method::kRanks;
  }
  if (distinct) {
    return signature.uses_arena || signature.order_sensitive ? Method::kEachFrame : Method::kSliding;
  }
  if (name == "first" || name == "last" || name == "any_value") return Method::kEndRows;
  if (name == "count" || name == "count_star") return Method::kFrameSize;
  const bool keeps_every_row =
      signature.order_sensitive || dynamic_cast<const Collector*>(&function) != nullptr;
  return keeps_every_row ? Method::kEachFrame : Method::kCombining;
}

class FramedAggregate final : public WindowFunction {
 public:
  FramedAggregate(const WindowInput& window, const WindowCall& call)
      : call_(call), input_{window, *call.aggregate}, finder_(window, call.frame), distinct_(call.distinct) {
    for (const ExprPtr& argument : call.arguments) columns_.push_back(window.store().keep(argument));
    if (call.filter) filter_column_ = window.store().keep(call.filter);
  }

  [[nodiscard]] std::optional<Reach> reach() const override {
    using enum Reach::Need;
    const AggregateFunction::Signature& signature = input_.function.signature();
    const Method method = choose_method(input_.function, call_.distinct);
    const Reach::Need need = method == Method::kFrameSize || method == Method::kCombining ? kState
                             : method != Method::kEndRows                                 ? kAllRows
                             : signature.name == "last"                                   ? kLastRows
                                                                                          : kFirstRows;
    std::optional<Reach> reach = finder_.reach(need, 1);
    if (!reach) return reach;
    reach->filter_column = filter_column_;
    if (signature.ignores_nulls) reach->required_columns = columns_;
    reach->call = &call_;
    reach->argument_columns = columns_;
    return reach;
  }

  Phases prepare() override {
    const RowStore& store = input_.window.store();
    std::vector<Vector> required;
    if (input_.function.signature().ignores_nulls) {
      for (const size_t column : columns_) required.push_back(store.column(column));
    }
    co_yield finder_.prepare();
    co_yield input_.subset.select(
        input_.window, filter_column_ ? std::optional(store.column(*filter_column_)) : std::nullopt,
        std::move(required));
    if (distinct_ && finder_.is_prefix()) {
      co_yield keep_first_occurrences();
      distinct_ = false;
    }
    method_ = choose_method(input_.function, distinct_);
    if (const Slice* slice = input_.window.slice(); slice != nullptr && slice->outside.contains(&call_)) {
      input_.outside = &slice->outside.at(&call_);
      method_ = Method::kCombining;
    }
    if (method_ == Method::kFrameSize) co_return;
    co_yield gather_arguments();
    if (method_ != Method::kCombining && finder_.is_whole_partition()) {
      co_yield aggregate_partitions();
      co_return;
    }
    if (distinct_ || method_ == Method::kSliding) co_yield order_by_value();
    if (method_ == Method::kCombining) aggregator_ = make_combining_aggregator(input_);
    if (method_ == Method::kRanks) aggregator_ = make_rank_aggregator(input_, finder_);
    if (method_ == Method::kSliding) aggregator_ = make_sliding_aggregator(input_, distinct_);
    if (aggregator_) co_yield aggregator_->prepare();
  }

  [[nodiscard]] Reader open() const override {
    if (partition_results_) {
      return [this](const Places& places) { return gather(*partition_results_, places.partitions); };
    }
    Aggregator::Reader aggregate =
        aggregator_ ? aggregator_->open() : std::bind_front(&FramedAggregate::compute_directly, this);
    // A large partition that is its rows' frame comes up batch after batch.
    return [this, aggregate = std::move(aggregate), last_frames = Frames(),
            results = Vector()](const Places& places) mutable {
      const Selection numbers(places.size);
      Frames frames = finder_.find_distinct(places, input_.subset, numbers.data());
      if (frames != last_frames) {
        results = aggregate(frames);
        last_frames = std::move(frames);
      }
      if (results.size() == places.size) return results;
      return results.size() == 1 ? Vector::constant(flatten(results), places.size) : gather(results, numbers);
    };
  }

 private:
  [[nodiscard]] Vector compute_directly(const Frames& frames) const {
    if (method_ == Method::kFrameSize) {
      return build_results(TypeId::kBigInt, frames.size(),
                           [&](size_t i) { return std::optional<int64_t>(frames.rows_in(i)); });
    }
    if (method_ == Method::kEachFrame) return aggregate_each_frame(input_, frames, distinct_);
    Frames ends = frames;
    const bool last = input_.function.signature().name == "last";
    for (Stretch& part : ends.stretches) {
      if (part.size() > 1) last ? part.begin = part.end - 1 : part.end = part.begin + 1;
    }
    return aggregate_each_frame(input_, ends, false);
  }

  // Each morsel takes the partitions that start in it.
  Phases aggregate_partitions() {
    const OperatorContext& context = input_.window.context();
    const Selection& starts = input_.window.partition_starts();
    const Morsels morsels = Morsels::of(input_.window.size(), context.options);
    std::vector<Vector> pieces(morsels.count());
    co_yield morsels.each([&](size_t begin, size_t end) {
      Frames frames;
      for (const uint32_t* start = std::ranges::lower_bound(starts, begin); *start < end; ++start) {
        frames.stretches.push_back({input_.subset.before(start[0]), input_.subset.before(start[1])});
      }
      if (frames.size() == 0) return;
      pieces[morsels.index_of(begin)] =
          detach(aggregate_each_frame(input_, frames, false), context.pool.get());
    });
    std::erase_if(pieces, [](const Vector& piece) { return piece.size() == 0; });
    co_yield concatenate_in_parallel(context, input_.function.signature().result, std::move(pieces),
                                     partition_results_.emplace());
  }

  Phases gather_arguments() {
    input_.arguments.resize(columns_.size());
    for (size_t i = 0; i < columns_.size(); ++i) {
      co_yield input_.window.arrange(input_.window.store().column(columns_[i]), input_.subset.rows(),
                                     input_.arguments[i]);
      // The subset has left out every NULL.
      if (input_.function.signature().ignores_nulls && input_.arguments[i].is_flat()) {
        input_.arguments[i].set_validity({});
      }
    }
  }

  Phases order_by_value() {
    const OperatorContext& context = input_.window.context();
    const size_t count = input_.subset.size();
    const Morsels morsels = Morsels::of(count, context.options);
    ValueOrder& order = input_.by_value;
    const Selection starts = allocate_rows(context, input_.window.partition_starts().size());
    std::ranges::transform(input_.window.partition_starts(), starts.begin(),
                           [&](uint32_t position) { return input_.subset.before(position); });
    const Selection partitions = allocate_rows(context, count);
    co_yield morsels.each(
        [&](size_t begin, size_t end) { number_runs(starts, begin, end, &partitions[begin]); });

    if (starts.size() > INT32_MAX) {
      throw Error(ErrorKind::kNotSupported,
                  "this window function is not supported on over 2,147,483,646 partitions");
    }
    SortRequest request{
        {Vector::flat(TypeId::kInteger, Physical::kInt32, count, partitions.buffer())}, {}, 0, true};
    request.keys[0].set_range({0, starts.size() - 2});
    request.keys.insert(request.keys.end(), input_.arguments.begin(), input_.arguments.end());
    request.orders.resize(request.keys.size());
    SortResult sorted;
    co_yield sort_in_parallel(context, std::move(request), sorted);
    order.indexes = sorted.rows;

    co_yield find_breaks(context, sorted.breaks.as<Break>(), count, Break::kKey, order.value_starts);
    order.values = allocate_rows(context, count);
    co_yield morsels.each([&](size_t begin, size_t end) {
      const Selection numbers(end - begin);
      number_runs(order.value_starts, begin, end, numbers.data());
      for (size_t i = begin; i < end; ++i) order.values[order.indexes[i]] = numbers[i - begin];
    });
  }

  // In frames that all start together, DISTINCT is a filter.
  Phases keep_first_occurrences() {
    const OperatorContext& context = input_.window.context();
    co_yield gather_arguments();
    co_yield order_by_value();
    const ValueOrder order = std::exchange(input_.by_value, {});
    const Buffer mask = Buffer::zeroed(input_.subset.size(), context.pool.get());
    co_yield Morsels::of(order.value_starts.size() - 1, context.options).each([&](size_t begin, size_t end) {
      for (size_t value = begin; value < end; ++value) {
        mask.as<uint8_t>()[order.indexes[order.value_starts[value]]] = 1;
      }
    });
    co_yield input_.subset.narrow(input_.window, mask.as<uint8_t>());
  }

  const WindowCall& call_;
  AggregateInput input_;
  FrameFinder finder_;
  std::vector<size_t> columns_;
  std::optional<size_t> filter_column_;
  bool distinct_;
  Method method_ = Method::kEachFrame;
  AggregatorPtr aggregator_;
  std::optional<Vector> partition_results_;
};

}  // namespace

void AggregateInput::update(States states, size_t count, Rows indexes, const uint32_t* ids,
                            Arena& arena) const {
  if (indexes.empty()) return;
  std::vector<Vector> gathered;
  gathered.reserve(arguments.size());
  for (const Vector& argument : arguments) gathered.push_back(gather(argument, indexes));
  function.update(states, {ids, indexes.size(), count}, gathered, arena);
}

Vector aggregate_each_frame(const AggregateInput& input, const Frames& frames, bool distinct) {
  const OperatorContext& context = input.window.context();
  const StateArray states(input.function, frames.size());
  Arena arena(context.pool.get());
  const Selection indexes(kDefaultBatchRows);
  const Selection ids(kDefaultBatchRows);
  size_t waiting = 0;
  const auto flush = [&] {
    check_interrupt();
    input.update(states.states(), frames.size(), Rows(indexes).first(std::exchange(waiting, 0)), ids.data(),
                 arena);
  };
  // Whether the frame holds the row's value at an earlier index.
  const ValueOrder& order = input.by_value;
  const auto repeats = [&](uint32_t index, std::span<const Stretch> frame) {
    const uint32_t* first = &order.indexes[order.value_starts[order.values[index]]];
    const uint32_t* last = &order.indexes[order.value_starts[order.values[index] + 1]];
    return std::ranges::any_of(frame, [&](const Stretch& part) {
      const uint32_t* found = std::lower_bound(first, last, part.begin);
      return found != last && *found < std::min(index, part.end);
    });
  };
  for (size_t frame = 0; frame < frames.size(); ++frame) {
    for (const Stretch& part : frames[frame]) {
      for (uint32_t index = part.begin; index < part.end; ++index) {
        if (distinct && repeats(index, frames[frame])) continue;
        indexes[waiting] = index;
        ids[waiting] = frame;
        if (++waiting == kDefaultBatchRows) flush();
      }
    }
  }
  flush();
  return input.function.finalize(states.states(), frames.size());
}

WindowFunctionPtr make_framed_aggregate(const WindowInput& input, const WindowCall& call) {
  return std::make_unique<FramedAggregate>(input, call);
}

}  // namespace rabbet
